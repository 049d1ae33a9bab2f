//! What gestures, the wheel and the keys do.

use egui::{Event, Id, Key, Modifiers, MouseWheelUnit, Pos2, Ui};

use super::Builder;
use super::dialogs::Dialog;
use super::gesture::{Gesture, Spot, Surface, Zone};
use super::layout::{Grid, Layout};
use super::rules::{CardId, Verdict};
use crate::shell::Stage;

impl Builder {
    /// Acts on the frame's input, and returns the card under the pointer.
    pub(super) fn read_input(
        &mut self,
        ui: &Ui,
        stage: &mut Stage,
        layout: &Layout,
        grid: &Grid,
    ) -> Option<Spot> {
        if self.dialog.is_some() || ui.memory(|memory| memory.top_modal_layer().is_some()) {
            self.pointer.cancel();
            self.scroll.release();
            return None;
        }
        let (events, hover) = ui.input(|input| (input.events.clone(), input.pointer.hover_pos()));
        let surface = Surface { spots: &self.spots, shelf: grid.area, axis: grid.axis };
        let gestures = self.pointer.read(&events, self.now, &surface);
        let hovered = hover.filter(|_| !self.pointer.is_down()).and_then(|at| surface.spot_at(at));
        gestures.into_iter().for_each(|gesture| self.gesture(gesture, layout, grid));
        for event in events {
            match event {
                Event::MouseWheel { unit, delta, .. } => {
                    let steps = if unit == MouseWheelUnit::Point { grid.stride() } else { 1.0 };
                    self.scroll.nudge(f64::from(-(delta.x + delta.y) / steps));
                }
                Event::Key { key, pressed: true, modifiers, .. } if !self.typing && self.dialog.is_none() => {
                    self.key(key, modifiers, ui, stage, grid);
                }
                _ => {}
            }
        }
        if !self.typing {
            // The keys have had their effect: a field or a dialog that they opened must not see them too.
            ui.input_mut(|input| {
                input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_)))
            });
        }
        hovered
    }

    fn gesture(&mut self, gesture: Gesture, layout: &Layout, grid: &Grid) {
        self.cursor = None;
        match gesture {
            Gesture::Scroll(by) => self.scroll.drag(f64::from(by / grid.stride())),
            Gesture::Release => self.scroll.release(),
            Gesture::Inspect(spot) => self.preview(spot.card),
            Gesture::Click(Spot { card, zone, .. }) => match zone {
                Zone::Caption => self.preview(card),
                Zone::Shelf if self.game.holding(card).owned == 0 => self.preview(card),
                Zone::Shelf | Zone::Suggested => self.add(card),
                Zone::Deck => self.game.remove(card),
                Zone::Party => self.game.dismiss(card),
            },
            Gesture::Drop(Spot { card, zone, .. }, at) => match (zone, drop_zone(layout, at)) {
                (from, to) if from == to => {}
                (_, Zone::Party) => self.enlist(card),
                (_, Zone::Deck) => self.add(card),
                (Zone::Deck, _) => self.game.remove(card),
                (Zone::Party, _) => self.game.dismiss(card),
                _ => {}
            },
        }
    }

    fn key(&mut self, key: Key, modifiers: Modifiers, ui: &Ui, stage: &mut Stage, grid: &Grid) {
        let (columns, page) = (grid.columns as isize, grid.page() as isize);
        let visible = grid.visible(self.scroll.target(), self.found.len());
        let place = self.cursor.filter(|place| visible.contains(place));
        let card = self.found.get(place.unwrap_or(visible.start)).copied();
        match (key, card) {
            (Key::Slash, _) => ui.memory_mut(|memory| memory.request_focus(Id::unique("search"))),
            (Key::F, _) if modifiers.command => {
                ui.memory_mut(|memory| memory.request_focus(Id::unique("search")))
            }
            _ if modifiers.command || modifiers.alt => {}
            (Key::Escape, _) if self.pointer.is_down() => {
                self.pointer.cancel();
                self.scroll.release();
            }
            (Key::Escape, _) if !self.query.search.is_empty() => self.query.search.clear(),
            (Key::Escape, _) => stage.back(),
            (Key::F, _) => self.dialog = Some(Dialog::Filter),
            (Key::D, _) => self.dialog = Some(Dialog::Decks { doomed: None }),
            (Key::S, _) => self.toggle_suggestions(),
            (Key::PageDown, _) => self.turn_page(grid, 1.0),
            (Key::PageUp, _) => self.turn_page(grid, -1.0),
            (Key::Home, _) => self.point_at(0, grid),
            (Key::End, _) => self.point_at(usize::MAX, grid),
            (Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown, _) => {
                // Where pages lie side by side, a row carries on in the next page.
                let at_edge =
                    |column| grid.axis == 0 && place.is_some_and(|place| place % grid.columns == column);
                let by = match key {
                    Key::ArrowLeft if at_edge(0) && visible.start > 0 => columns - page - 1,
                    Key::ArrowRight if at_edge(grid.columns - 1) && visible.end < self.found.len() => {
                        page - columns + 1
                    }
                    Key::ArrowLeft => -1,
                    Key::ArrowRight => 1,
                    Key::ArrowUp => -columns,
                    _ => columns,
                };
                self.point_at(
                    place.map_or(visible.start, |place| place.checked_add_signed(by).unwrap_or(place)),
                    grid,
                );
            }
            (key, Some(card)) => {
                match key {
                    Key::Enter | Key::Plus | Key::Equals => self.add(card),
                    Key::Delete | Key::Backspace | Key::Minus => self.game.remove(card),
                    Key::Space => self.preview(card),
                    Key::P => self.toggle_member(card),
                    _ => return,
                }
                self.cursor = Some(place.unwrap_or(visible.start));
            }
            _ => {}
        }
    }

    /// Puts the cursor on a place, and scrolls no further than shows it.
    fn point_at(&mut self, place: usize, grid: &Grid) {
        self.cursor = self.found.len().checked_sub(1).map(|last| place.min(last));
        let step = (self.cursor.unwrap_or(0) / grid.step()) as f64;
        let steps_shown = (grid.page() / grid.step()) as f64;
        self.scroll.glide_to(self.scroll.target().clamp(step + 1.0 - steps_shown, step));
    }

    pub(super) fn turn_page(&mut self, grid: &Grid, pages: f64) {
        self.scroll.glide_to(self.scroll.target() + pages * (grid.page() / grid.step()) as f64);
    }

    pub(super) fn add(&mut self, card: CardId) {
        let verdict = self.game.add(card);
        self.land(verdict, card, Zone::Deck);
    }

    fn enlist(&mut self, card: CardId) {
        let verdict = self.game.enlist(card);
        self.land(verdict, card, Zone::Party);
    }

    pub(super) fn toggle_member(&mut self, card: CardId) {
        if self.game.deck().party.contains(&card) { self.game.dismiss(card) } else { self.enlist(card) }
    }

    pub(super) fn toggle_suggestions(&mut self) {
        if self.suggested.take().is_some() {
            return;
        }
        match self.game.suggest() {
            cards if cards.is_empty() => self.say("There is nothing more that this deck can take"),
            cards => self.suggested = Some((self.game.revision(), cards)),
        }
    }

    pub(super) fn preview(&mut self, card: CardId) {
        self.game.mark_seen(card);
        self.dialog = Some(Dialog::Preview(card));
    }

    fn land(&mut self, verdict: Verdict, card: CardId, zone: Zone) {
        match verdict {
            Ok(()) => (self.landed, self.note) = (Some((card, zone, self.now)), None),
            Err(refusal) => self.say(refusal),
        }
    }
}

/// What a card that is let go here is dropped on.
pub fn drop_zone(layout: &Layout, at: Pos2) -> Zone {
    match (layout.party.contains(at), layout.sheet.contains(at)) {
        (true, _) => Zone::Party,
        (_, true) => Zone::Deck,
        _ => Zone::Shelf,
    }
}
