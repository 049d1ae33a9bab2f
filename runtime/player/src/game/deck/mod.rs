//! The deck builder: a collection of cards on graph paper, and a sheet with the deck on it.
//!
//! [`rules`] decides everything, and knows nothing of the screen. [`input`] turns gestures and keys
//! into its moves. [`shelf`], [`sheet`], [`tools`] and [`dialogs`] draw the result.

mod dialogs;
mod gesture;
mod idler;
mod input;
mod layout;
mod library;
mod rules;
mod save;
mod scroll;
mod sheet;
mod shelf;
mod stress;
mod tools;

use anyhow::Result;
use egui::{Align2, Color32, Id, LayerId, Order, Painter, Rect, Ui, Vec2, vec2};

use self::dialogs::Dialog;
use self::gesture::{Pointer, Spot, Zone};
use self::layout::{Grid, Layout};
use self::rules::{CardId, Collection, Query};
use self::save::Save;
use self::scroll::Scroll;
use super::saves;
use crate::look::lettering::Lettering;
use crate::look::{HIGHLIGHT, INK, mark, pencil};
use crate::shell::{Entry, Scene, Stage, Stress, warn};

pub const ENTRY: Entry = Entry {
    name: "deck",
    title: "Deck builder",
    suits: |blob| blob.count::<deckle_runtime::Card>() > 0,
    open: |stage| Ok(Box::new(Builder::open(stage)?)),
};

/// How long a note stays up, in seconds.
const NOTE_TIME: f64 = 2.5;

struct Builder {
    game: Collection,
    save: Save,
    /// The revision of `game` that was loaded, before any change.
    loaded: u64,
    query: Query,
    /// The cards on the shelf, and the query that found them. A move in the game does not ask
    /// again, so that no card slips away from under the pointer.
    found: Vec<CardId>,
    asked: Option<Query>,
    /// The cards suggested for the empty slots, and the revision they were worked out for.
    suggested: Option<(u64, Vec<CardId>)>,
    aspect: f32,
    scroll: Scroll,
    /// The cards in a step of the scroll, when it was last laid out.
    step: usize,
    /// The place on the shelf that the keys act on, once one has been pressed.
    cursor: Option<usize>,
    pointer: Pointer,
    /// Where the last frame showed cards.
    spots: Vec<Spot>,
    /// Whether a field or a button had the keys in the last frame.
    typing: bool,
    dialog: Option<Dialog>,
    /// The card that was last previewed, and its character if it has one.
    idler: Option<(CardId, Option<idler::Idler>)>,
    /// A few words for the player, and when they came.
    note: Option<(String, f64)>,
    /// The card that last joined the deck or the party, and when.
    landed: Option<(CardId, Zone, f64)>,
    now: f64,
}

/// What the parts of the scene draw with. All art is one layer, between the two painters.
struct Canvas<'a> {
    stage: &'a mut Stage,
    under: Painter,
    over: Painter,
    layout: Layout,
    grid: Grid,
    /// The card under the pointer.
    hovered: Option<Spot>,
}

/// The shape that the shelf is laid out for: that of the first card.
fn aspect(stage: &mut Stage, game: &Collection) -> Result<f32> {
    let first = game.catalog().cards.iter().find(|card| !card.missing);
    first.map_or(Ok(1.0), |card| library::aspect(stage, card))
}

impl Builder {
    fn open(stage: &mut Stage) -> Result<Self> {
        let (save, record) =
            saves::folder(stage)?.map(|folder| Save::open(folder.join(saves::DECKS))).unwrap_or_default();
        let game = library::collect(stage, &record)?;
        let aspect = aspect(stage, &game)?;
        save.trouble().into_iter().for_each(warn);
        Ok(Self {
            loaded: game.revision(),
            dialog: save.trouble().map(|_| Dialog::Trouble),
            game,
            save,
            query: Query::default(),
            found: Vec::new(),
            asked: None,
            suggested: None,
            aspect,
            scroll: Scroll::default(),
            step: 1,
            cursor: None,
            pointer: Pointer::default(),
            spots: Vec::new(),
            typing: false,
            idler: None,
            note: None,
            landed: None,
            now: 0.0,
        })
    }

    /// Brings the shelf and the suggestions up to date with the query, the game and the window.
    fn refresh(&mut self, grid: &Grid) {
        if self.asked.as_ref() != Some(&self.query) {
            self.found = self.game.find(&self.query);
            self.asked = Some(self.query.clone());
            self.cursor = None;
            self.scroll.jump_to(0.0);
        }
        let first = self.scroll.target() as usize * self.step;
        self.scroll.set_end(self.found.len().saturating_sub(grid.page()).div_ceil(grid.step()));
        if std::mem::replace(&mut self.step, grid.step()) != grid.step() {
            self.scroll.jump_to((first / grid.step()) as f64);
        }
        if let Some(suggested) =
            self.suggested.as_mut().filter(|(revision, _)| *revision != self.game.revision())
        {
            *suggested = (self.game.revision(), self.game.suggest());
        }
    }

    fn say(&mut self, note: impl ToString) {
        self.note = Some((note.to_string(), self.now));
    }

    /// The card that is being dragged, over everything else.
    fn draw_carried(&self, canvas: &mut Canvas) -> Result<()> {
        let Some((spot, at)) = self.pointer.carried() else { return Ok(()) };
        let card = self.game.card(spot.card);
        if spot.zone == Zone::Shelf {
            let size = canvas.grid.card * if canvas.layout.sheet.contains(at) { 0.6 } else { 0.85 };
            library::face(
                canvas.stage,
                &canvas.over,
                card,
                Rect::from_center_size(at, size),
                Color32::WHITE,
            )?;
        } else {
            library::icon(
                canvas.stage,
                &canvas.over,
                card,
                Rect::from_center_size(at, spot.rect.size() * 1.2),
                Color32::WHITE,
            )?;
        }
        mark(canvas.over.ctx(), "carried", Rect::from_pos(at), &card.key);
        canvas.over.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
        canvas.stage.flush(&canvas.over);
        Ok(())
    }

    fn draw_note(&mut self, context: &egui::Context, layout: &Layout) {
        self.note.take_if(|(_, since)| self.now - *since > NOTE_TIME);
        let Some((note, since)) = &self.note else { return };
        context.request_repaint_after_secs((NOTE_TIME - (self.now - since)) as f32);
        let painter = context.layer_painter(LayerId::new(Order::Tooltip, Id::unique("note")));
        let text = Lettering::fitted(&painter, note, 20.0, layout.shelf.width() - 40.0);
        let rect =
            Rect::from_center_size(layout.pager.center() - vec2(0.0, 10.0), vec2(text.width() + 40.0, 44.0));
        painter.rect_filled(rect, 0.0, HIGHLIGHT);
        pencil::outline(&painter, rect, 1.5, INK);
        text.paint(&painter, rect.center(), Align2::CENTER_CENTER, INK);
        mark(context, "note", rect, note);
    }
}

impl Scene for Builder {
    fn frame(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let layout = Layout::new(ui.max_rect());
        let grid = Grid::new(&layout, self.aspect);
        self.now = stage.time();
        self.refresh(&grid);
        let hovered = self.read_input(ui, stage, &layout, &grid);
        if self.scroll.advance(stage.elapsed()) || self.pointer.is_down() {
            ui.ctx().request_repaint();
        }

        let under = ui.painter().clone();
        let over = ui.ctx().layer_painter(LayerId::new(Order::Middle, Id::unique("over the art")));
        pencil::grid(&under, ui.max_rect(), 20.0);
        self.draw_tools(ui, stage, &layout, &grid);
        self.refresh(&grid);
        self.spots.clear();
        let mut canvas = Canvas { stage, under, over, layout, grid, hovered };
        self.draw_shelf(&mut canvas)?;
        self.draw_sheet(ui, &mut canvas)?;
        canvas.stage.flush(&canvas.under);
        self.draw_carried(&mut canvas)?;
        self.draw_dialog(ui.ctx(), stage, &layout)?;
        self.draw_note(ui.ctx(), &layout);

        self.typing = ui.ctx().egui_wants_keyboard_input();
        self.save.keep(&self.game);
        if self.save.is_writing() {
            ui.ctx().request_repaint_after_secs(0.05);
        }
        Ok(())
    }

    /// The collection passes through its record, as if it were saved and loaded.
    fn reload(&mut self, stage: &mut Stage) -> Result<()> {
        let game = library::collect(stage, &self.game.record())?.succeeding(&self.game);
        self.aspect = aspect(stage, &game)?;
        let before = std::mem::replace(&mut self.game, game);
        if self.loaded == before.revision() {
            self.loaded = self.game.revision();
        }
        let (old, new) = (before.catalog(), self.game.catalog());
        let same = |card: CardId| new.cards.iter().position(|other| other.key == old.cards[card].key);
        let was_asked = self.asked.as_ref() == Some(&self.query);
        let kind = self.query.kind.map(|kind| &old.kinds[kind]);
        self.query.kind = new.kinds.iter().position(|other| Some(other) == kind);
        self.asked = was_asked.then(|| self.query.clone());
        let pointed_at = self.cursor.and_then(|place| same(*self.found.get(place)?));
        self.found = self.game.find(&self.query);
        self.cursor = self.found.iter().position(|&card| Some(card) == pointed_at);
        if let Some(Dialog::Preview(card)) = self.dialog {
            self.dialog = same(card).map(Dialog::Preview);
        }
        (self.idler, self.landed) = (None, None);
        self.spots.clear();
        self.pointer.cancel();
        self.scroll.release();
        Ok(())
    }

    fn stress(&mut self, ui: &mut Ui, stage: &mut Stage, stress: Stress) -> Result<()> {
        self.fling(stage, stress);
        self.frame(ui, stage)
    }

    fn figures(&mut self) -> Vec<(&'static str, f64)> {
        stress::figures(&self.game)
    }

    fn settle(&mut self) -> Option<String> {
        let lost = !self.save.flush(&self.game) && self.game.revision() != self.loaded;
        self.save.trouble().filter(|_| lost).map(ToString::to_string)
    }

    fn zoom(&self, window: Vec2) -> f32 {
        layout::zoom(window)
    }
}
