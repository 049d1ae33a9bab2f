//! The hand of room cards, which is dealt from one shuffled pack after another.

use deckle_runtime::scribble::{Effect, Origin, Sides, Tile};
use egui::{Align2, Color32, CursorIcon, Id, Rect, Sense, Ui, Vec2, pos2, vec2};

use super::map::Piece;
use super::rooms::Rooms;
use crate::look::lettering::Lettering;
use crate::look::{HIGHLIGHT, INK, SHEET, mark, pencil};
use crate::shell::Stage;

const SLOTS: usize = 5;
const CARD: Vec2 = vec2(116.0, 138.0);
const GAP: f32 = 16.0;
const TABLE: Color32 = Color32::from_rgb(233, 220, 186);

/// What the pointer is doing with the picked card.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gesture {
    None,
    Carrying,
    Dropped,
}

struct Card {
    piece: Piece,
    /// All the turns that it has had, so that it is seen to turn the short way.
    spin: i32,
    /// When its picture began to be drawn.
    dealt: f64,
}

pub struct Hand {
    cards: Vec<Card>,
    picked: Option<usize>,
    pack: Vec<usize>,
    random: fastrand::Rng,
}

impl Hand {
    /// The height of the table that it lies on.
    pub const HEIGHT: f32 = 196.0;

    pub fn new(rooms: &Rooms, now: f64) -> Self {
        let mut hand =
            Self { cards: Vec::new(), picked: None, pack: Vec::new(), random: fastrand::Rng::with_seed(3) };
        hand.deal(rooms, now);
        hand.pick(Some(0));
        hand
    }

    /// Replaces every card.
    pub fn deal(&mut self, rooms: &Rooms, now: f64) {
        self.cards = (0..SLOTS).filter_map(|_| self.next(rooms, now)).collect();
        self.picked = None;
    }

    pub fn picked(&self) -> Option<Piece> {
        Some(self.cards.get(self.picked?)?.piece)
    }

    pub fn pick(&mut self, slot: Option<usize>) {
        self.picked = slot;
    }

    /// Turns the picked card.
    pub fn turn(&mut self, turns: i32) {
        if let Some(card) = self.picked.and_then(|slot| self.cards.get_mut(slot)) {
            (card.piece, card.spin) = (card.piece.turned(turns), card.spin + turns);
        }
    }

    /// Gives up the picked card, with its slot, and deals another there.
    pub fn play(&mut self, rooms: &Rooms, now: f64) -> Option<(usize, Piece)> {
        let (slot, card) = (self.picked.take()?, self.next(rooms, now)?);
        Some((slot, std::mem::replace(&mut self.cards[slot], card).piece))
    }

    /// Takes a card back, and returns the one in its slot to the top of the pack.
    pub fn take_back(&mut self, slot: usize, piece: Piece, now: f64) {
        let card = Card { piece, spin: piece.turns, dealt: now };
        self.pack.push(std::mem::replace(&mut self.cards[slot], card).piece.room);
        self.picked = None;
    }

    /// Brings the cards into line with `rooms`, and deals others for those whose rooms are gone.
    pub fn renew(&mut self, rooms: &Rooms, now: f64) {
        self.pack.retain(|&room| !rooms.all[room].is_gone);
        for slot in 0..self.cards.len() {
            let piece = rooms.renewed(self.cards[slot].piece);
            self.cards[slot].piece = piece;
            if rooms.of(piece).is_gone
                && let Some(card) = self.next(rooms, now)
            {
                self.cards[slot] = card;
            }
        }
    }

    fn next(&mut self, rooms: &Rooms, dealt: f64) -> Option<Card> {
        if self.pack.is_empty() {
            self.pack.extend((0..rooms.all.len()).filter(|&room| !rooms.all[room].is_gone));
            // The library's own shuffle deals another hand where `usize` is narrower, as in a browser.
            (1..self.pack.len())
                .for_each(|card| self.pack.swap(card, self.random.u64(..=card as u64) as usize));
        }
        Some(Card { piece: rooms.piece(self.pack.pop()?), spin: 0, dealt })
    }

    /// A click picks a card, or turns the one that is picked. A drag carries it.
    pub fn take_input(&mut self, ui: &Ui, table: Rect) -> Gesture {
        let mut gesture = Gesture::None;
        for slot in 0..self.cards.len() {
            let response = ui.interact(place(table, slot), ui.scope_id().with(slot), Sense::click_and_drag());
            let response = response.on_hover_cursor(CursorIcon::Grab);
            if response.clicked() && self.picked == Some(slot) {
                self.turn(1);
            } else if response.clicked() || response.drag_started() {
                self.picked = Some(slot);
            }
            if response.drag_stopped() {
                gesture = Gesture::Dropped;
            } else if response.dragged() {
                gesture = Gesture::Carrying;
            }
        }
        gesture
    }

    /// Draws the table and the cards, and returns whether any is still being drawn.
    pub fn draw(&self, ui: &Ui, stage: &mut Stage, rooms: &Rooms, table: Rect, gesture: Gesture) -> bool {
        let (painter, now, mut dealing) = (ui.painter(), stage.time(), false);
        painter.rect_filled(table, 0.0, TABLE);
        pencil::line(painter, [table.left_top(), table.right_top()], 1.3, INK);
        let pointer = ui.input(|input| input.pointer.interact_pos()).filter(|_| gesture == Gesture::Carrying);
        for (slot, card) in self.cards.iter().enumerate() {
            let (room, picked) = (rooms.of(card.piece), self.picked == Some(slot));
            let eased =
                |key: u64, value| ui.ctx().animate_value_with_time(Id::unique((slot, key)), value, 0.14);
            let lift = eased(u64::MAX, f32::from(picked));
            let rect = place(table, slot).translate(vec2(0.0, -9.0 * lift));
            mark(ui.ctx(), format_args!("card:{}", slot + 1), rect, &room.title);
            painter.rect_filled(rect.translate(Vec2::splat(2.5 + 3.0 * lift)), 2.0, INK.gamma_multiply(0.2));
            painter.rect_filled(rect, 0.0, SHEET.lerp_to_gamma(HIGHLIGHT, lift));
            pencil::outline(painter, rect, 1.3 + 0.7 * lift, INK);
            let title = Lettering::fitted(painter, &room.title, 18.0, CARD.x - 12.0);
            title.paint(painter, rect.center_bottom() - vec2(0.0, 15.0), Align2::CENTER_CENTER, INK);

            let mut square = Rect::from_min_size(rect.min + Vec2::splat(8.0), Vec2::splat(CARD.x - 16.0));
            painter.rect_filled(square, 0.0, SHEET);
            if let Some(pointer) = pointer.filter(|_| picked) {
                square.set_center(pointer);
            }
            let door = room.doors.iter().take(1).collect::<Sides>();
            let tile = Tile {
                room: Effect::new(door, card.dealt),
                hatching: Effect::new(Origin::NorthWest, card.dealt),
            };
            let spin = eased(card.dealt.to_bits(), card.spin as f32);
            stage.paint(stage.screen(), |renderer| room.draw(renderer, square, spin, &tile, now));
            dealing |= now < room.pace.end(tile.room).max(room.pace.end(tile.hatching));
        }
        stage.flush(painter);
        dealing
    }
}

fn place(table: Rect, slot: usize) -> Rect {
    let across = (slot as f32 - (SLOTS - 1) as f32 / 2.0) * (CARD.x + GAP);
    Rect::from_center_size(pos2(table.center().x + across, table.bottom() - 13.0 - CARD.y / 2.0), CARD)
}
