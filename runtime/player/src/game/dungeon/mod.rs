//! The dungeon: pick a room from a hand of cards, turn it, put it where its doorways fit, and watch
//! it drawn.
//!
//! [`rooms`] is the art, [`map`] the rules of placement, [`page`] the graph paper that it is seen on,
//! and [`hand`] the cards. The effects themselves are the runtime's.

mod hand;
mod map;
mod page;
mod rooms;
mod stress;

use anyhow::Result;
use deckle_runtime::scribble::{Highlights, Scribble, Sides};
use egui::{Align, Align2, CursorIcon, Key, Layout, Modifiers, Pos2, Rect, Ui, UiBuilder, Vec2, vec2};

use self::hand::{Gesture, Hand};
use self::map::{Map, Piece, Place};
use self::page::Page;
use self::rooms::Rooms;
use self::stress::Crowd;
use crate::look::lettering::letter;
use crate::look::widgets::{Button, CONTROL, heading};
use crate::look::{FAINT, INK, RED, SHEET, mark, pencil};
use crate::shell::{Entry, Scene, Stage, Stress};

pub const ENTRY: Entry = Entry {
    name: "dungeon",
    title: "Dungeon",
    suits: |blob| blob.iter::<Scribble>().flatten().any(|scribble| scribble.doors != Sides::NONE),
    open,
};

/// The smallest window that the hand and the buttons fit in at full size.
const LEAST_WINDOW: Vec2 = vec2(760.0, 560.0);

const BAR_HEIGHT: f32 = 56.0;

/// A time from before the scene opened, for what is drawn already.
const LONG_AGO: f64 = -1e3;

struct Dungeon {
    rooms: Rooms,
    map: Map,
    hand: Hand,
    page: Page,
    highlights: Highlights<(Place, Piece)>,
    /// Each room that was put down, with the slot of the hand that it came from.
    history: Vec<(Place, usize)>,
    crowd: Option<Crowd>,
}

fn open(stage: &mut Stage) -> Result<Box<dyn Scene>> {
    Ok(Box::new(begin(stage)?))
}

fn begin(stage: &mut Stage) -> Result<Dungeon> {
    let (rooms, mut map) = (Rooms::load(stage)?, Map::default());
    if let Some(room) = (0..rooms.all.len()).max_by_key(|&room| rooms.all[room].doors.iter().count()) {
        map.put([0, 0], rooms.piece(room), LONG_AGO);
    }
    let mut dungeon = Dungeon {
        hand: Hand::new(&rooms, LONG_AGO),
        rooms,
        map,
        page: Page::default(),
        highlights: Highlights::default(),
        history: Vec::new(),
        crowd: None,
    };
    dungeon.offer(stage.time());
    Ok(dungeon)
}

impl Dungeon {
    /// Where the picked room fits, with the doorways that it would join.
    fn places(&self) -> Vec<(Place, Sides)> {
        self.hand.picked().map(|piece| self.map.places_for(piece)).unwrap_or_default()
    }

    /// Brings the highlights into line with the picked room, and returns where that fits.
    fn offer(&mut self, now: f64) -> Vec<Place> {
        let (places, piece) = (self.places(), self.hand.picked());
        let highlight = |&(place, joined): &(Place, Sides)| {
            piece.map(|piece| ((place, piece), joined.turned(-piece.turns)))
        };
        self.highlights.offer(places.iter().filter_map(highlight), now);
        places.into_iter().map(|(place, _)| place).collect()
    }

    /// Puts the picked room down. If it fits there only another way round, it is turned to show that first.
    fn put(&mut self, place: Place, now: f64) {
        let fits = |piece| self.map.places_for(piece).iter().any(|(fitting, _)| *fitting == place);
        let turns = self
            .hand
            .picked()
            .and_then(|piece| [0, 1, -1, 2].into_iter().find(|&turns| fits(piece.turned(turns))));
        self.hand.turn(turns.unwrap_or(0));
        if turns == Some(0)
            && let Some((slot, piece)) = self.hand.play(&self.rooms, now)
        {
            let tile = self.map.put(place, piece, now);
            self.highlights.choose(&(place, piece), now, self.rooms.of(piece).pace.end(tile.room));
            self.history.push((place, slot));
        }
    }

    fn undo(&mut self, now: f64) {
        if let Some((place, slot)) = self.history.pop()
            && let Some(piece) = self.map.erase(place, now)
        {
            self.hand.take_back(slot, piece, now);
            self.hand.renew(&self.rooms, now);
            self.highlights.clear(now);
        }
    }

    fn keys(&mut self, ui: &Ui, stage: &mut Stage) {
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        for (slot, key) in [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5].into_iter().enumerate() {
            if pressed(Modifiers::NONE, key) {
                self.hand.pick(Some(slot));
            }
        }
        for (modifiers, turns) in [(Modifiers::SHIFT, -1), (Modifiers::NONE, 1)] {
            if pressed(modifiers, Key::R) {
                self.hand.turn(turns);
            }
        }
        if pressed(Modifiers::COMMAND, Key::Z) || pressed(Modifiers::NONE, Key::Backspace) {
            self.undo(stage.time());
        }
        if pressed(Modifiers::NONE, Key::Escape) {
            match self.hand.picked() {
                None if stage.can_go_back() => stage.back(),
                _ => self.hand.pick(None),
            }
        }
    }

    fn bar(&mut self, ui: &mut Ui, stage: &mut Stage, rect: Rect) {
        ui.painter().rect_filled(rect, 0.0, SHEET);
        pencil::line(ui.painter(), [rect.left_bottom(), rect.right_bottom()], 1.3, INK);
        let row = Rect::from_center_size(rect.center(), vec2(rect.width() - 32.0, CONTROL));
        let ui =
            &mut ui.new_child(UiBuilder::new().max_rect(row).layout(Layout::right_to_left(Align::Center)));
        if stage.back_button(ui) {
            stage.back();
        }
        if Button::new("fit", "See all").show(ui).clicked() || ui.input(|input| input.key_pressed(Key::F)) {
            self.page.follow();
        }
        if Button::new("deal", "New hand").show(ui).clicked() {
            self.hand.deal(&self.rooms, stage.time());
        }
        if Button::new("undo", "Undo").enabled(!self.history.is_empty()).show(ui).clicked() {
            self.undo(stage.time());
        }
        if Button::new("turn", "Turn").enabled(self.hand.picked().is_some()).show(ui).clicked() {
            self.hand.turn(1);
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            heading(ui, "Dungeon", 30.0, INK);
            let count = self.map.standing().count();
            heading(ui, &format!("{count} room{}", if count == 1 { "" } else { "s" }), 18.0, FAINT);
            mark(ui.ctx(), "rooms", ui.min_rect(), count);
        });
    }

    /// What to do next, and whether that is a warning.
    fn advice(&self, fits: bool) -> (&'static str, bool) {
        match self.hand.picked() {
            _ if self.map.open_places().next().is_none() => {
                ("Every doorway is joined: the dungeon is finished.", false)
            }
            None => ("Pick a room.", false),
            Some(_) if fits => ("Put it on one of its sketches. R turns it.", false),
            Some(piece) if (1..4).any(|turns| !self.map.places_for(piece.turned(turns)).is_empty()) => {
                ("Its doorways fit nowhere this way round. R turns it.", true)
            }
            Some(_) => ("It fits nowhere. Pick another.", true),
        }
    }

    /// Draws the map, and returns whether any of it is still changing.
    fn draw(&mut self, stage: &mut Stage, pointed_at: Option<Place>) -> bool {
        let (now, rooms, page) = (stage.time(), &self.rooms, &self.page);
        self.highlights.forget(now, |(_, piece)| rooms.of(*piece).pace);
        let mut end = now;
        stage.paint(stage.screen(), |renderer| {
            for (place, piece, tile) in self.map.tiles() {
                for (side, border) in self.map.borders(place, rooms.of(piece).pace) {
                    rooms.draw_border(renderer, piece, page.square(place), side, border.at(now));
                    end = end.max(rooms.of(piece).pace.end(border));
                }
                end = [tile.room, tile.hatching]
                    .map(|pass| rooms.of(piece).pace.end(pass))
                    .into_iter()
                    .fold(end, f64::max);
            }
            for (&(place, piece), effect) in self.highlights.iter() {
                let lit = pointed_at == Some(place) && effect.erased.is_none();
                rooms.of(piece).draw_highlight(
                    renderer,
                    page.square(place),
                    piece.turns,
                    lit,
                    effect.at(now),
                );
                end = end.max(rooms.of(piece).pace.end(effect));
            }
            for (place, piece, tile) in self.map.tiles() {
                rooms.of(piece).draw(renderer, page.square(place), piece.turns as f32, tile, now);
            }
        });
        end > now
    }

    fn mark_map(&self, ui: &Ui, places: &[Place]) {
        for &place @ [x, y] in places {
            mark(ui.ctx(), format_args!("place:{x}_{y}"), self.page.square(place), "");
        }
        for (place @ [x, y], piece) in self.map.standing() {
            mark(
                ui.ctx(),
                format_args!("room:{x}_{y}"),
                self.page.square(place),
                &self.rooms.of(piece).title,
            );
        }
    }
}

impl Scene for Dungeon {
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let (screen, now) = (stage.screen(), stage.time());
        if self.rooms.all.is_empty() {
            let words = "These blobs have no rooms: list some under [[scribbles.rooms]]";
            letter(ui.painter(), screen.center(), Align2::CENTER_CENTER, words, 22.0, FAINT);
            return Ok(());
        }
        let (bar, rest) = screen.split_top_bottom_at_y(BAR_HEIGHT);
        let (paper, table) = rest.split_top_bottom_at_y(screen.bottom() - Hand::HEIGHT);

        self.keys(ui, stage);
        let around = self.map.standing().map(|(place, _)| place).chain(self.map.open_places());
        let response = self.page.take_input(ui, stage, paper, around);
        let place_at =
            |at: Option<Pos2>| at.filter(|&at| paper.contains(at)).map(|at| self.page.place_at(at));
        let pointed_at = place_at(ui.input(|input| input.pointer.interact_pos()));
        if response.secondary_clicked() {
            self.hand.turn(1);
        }
        let gesture = self.hand.take_input(ui, table);
        if let Some(place) = pointed_at.filter(|_| response.clicked() || gesture == Gesture::Dropped) {
            self.put(place, now);
        }

        let places = self.offer(now);
        if pointed_at.is_some_and(|place| places.contains(&place)) {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        self.page.draw(ui.painter());
        for (place, _) in self.map.standing().filter(|&(_, piece)| self.rooms.of(piece).is_gone) {
            pencil::hatch(ui.painter(), self.page.square(place), 9.0, RED.gamma_multiply(0.25));
            pencil::dashed(ui.painter(), self.page.square(place), RED);
        }
        let drawing = self.draw(stage, pointed_at);
        stage.flush(ui.painter());
        self.mark_map(ui, &places);
        mark(ui.ctx(), "drawing", paper, drawing);

        let (advice, warning) = self.advice(!places.is_empty());
        let dealing = self.hand.draw(ui, stage, &self.rooms, table, gesture);
        let color = if warning { RED } else { FAINT };
        let at = letter(
            ui.painter(),
            table.center_top() + vec2(0.0, 17.0),
            Align2::CENTER_CENTER,
            advice,
            17.0,
            color,
        );
        mark(ui.ctx(), "advice", at, advice);
        let before = (self.hand.picked(), self.history.len());
        self.bar(ui, stage, bar);
        if drawing || dealing || before != (self.hand.picked(), self.history.len()) {
            ui.ctx().request_repaint();
        }
        Ok(())
    }

    fn reload(&mut self, stage: &mut Stage) -> Result<()> {
        if self.rooms.all.is_empty() {
            return begin(stage).map(|begun| *self = begun);
        }
        self.rooms.reload(stage)?;
        self.map.renew(|piece| self.rooms.renewed(piece));
        self.hand.renew(&self.rooms, stage.time());
        self.crowd = None;
        Ok(())
    }

    fn stress(&mut self, ui: &mut Ui, stage: &mut Stage, stress: Stress) -> Result<()> {
        let crowd = match &mut self.crowd {
            Some(crowd) => crowd,
            empty => empty.insert(Crowd::new(stage, &self.rooms, stress.count)?),
        };
        crowd.draw(stage, stress.frame);
        stage.flush(ui.painter());
        Ok(())
    }

    fn figures(&mut self) -> Vec<(&'static str, f64)> {
        self.crowd.iter().flat_map(Crowd::figures).collect()
    }

    fn zoom(&self, window: Vec2) -> f32 {
        (window / LEAST_WINDOW).min_elem().clamp(0.4, 1.0)
    }
}
