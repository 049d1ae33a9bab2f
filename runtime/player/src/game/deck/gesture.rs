//! Tells clicks, drags, swipes and long presses apart.
//!
//! It reads the events one by one, so a drag that begins and ends within one slow frame still counts.

use egui::{Event, PointerButton, Pos2, Rect, TouchPhase};

use super::rules::CardId;

/// How far the pointer may stray and still click.
const SLOP: f32 = 8.0;
/// The seconds that a finger must rest for a long press.
const LONG_PRESS: f64 = 0.45;

/// Where a card is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Shelf,
    /// The line under a card on the shelf.
    Caption,
    Deck,
    Suggested,
    Party,
}

/// A card at a place on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub card: CardId,
    pub zone: Zone,
    pub rect: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Click(Spot),
    /// A right click or a long press.
    Inspect(Spot),
    Drop(Spot, Pos2),
    /// The shelf is dragged this far along its axis.
    Scroll(f32),
    /// The shelf is let go.
    Release,
}

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Idle,
    Pressed {
        spot: Option<Spot>,
        origin: Pos2,
        since: f64,
    },
    Carrying(Spot),
    Scrolling,
}

/// What there is to point at.
pub struct Surface<'a> {
    pub spots: &'a [Spot],
    pub shelf: Rect,
    /// The axis along which the shelf scrolls.
    pub axis: usize,
}

impl Surface<'_> {
    pub fn spot_at(&self, at: Pos2) -> Option<Spot> {
        self.spots.iter().find(|spot| spot.rect.contains(at)).copied()
    }
}

#[derive(Debug, Default)]
pub struct Pointer {
    state: State,
    at: Pos2,
    /// Whether it is a finger.
    touch: bool,
}

impl Pointer {
    /// The card that is being dragged, and where it is.
    pub fn carried(&self) -> Option<(Spot, Pos2)> {
        match self.state {
            State::Carrying(spot) => Some((spot, self.at)),
            _ => None,
        }
    }

    pub fn is_down(&self) -> bool {
        !matches!(self.state, State::Idle)
    }

    /// Abandons the gesture under way.
    pub fn cancel(&mut self) -> Option<Gesture> {
        matches!(std::mem::take(&mut self.state), State::Scrolling).then_some(Gesture::Release)
    }

    /// The gestures that a frame's events make.
    pub fn read(&mut self, events: &[Event], now: f64, surface: &Surface) -> Vec<Gesture> {
        let mut gestures: Vec<_> =
            events.iter().filter_map(|event| self.event(event, now, surface)).collect();
        if let State::Pressed { spot: Some(spot), since, .. } = self.state
            && self.touch
            && now - since > LONG_PRESS
        {
            self.state = State::Idle;
            gestures.push(Gesture::Inspect(spot));
        }
        gestures
    }

    fn event(&mut self, event: &Event, now: f64, surface: &Surface) -> Option<Gesture> {
        match *event {
            Event::Touch { phase: TouchPhase::Cancel, .. } | Event::WindowFocused(false) => {
                self.touch = false;
                return self.cancel();
            }
            Event::Touch { phase, .. } => self.touch = phase != TouchPhase::End,
            Event::PointerMoved(to) => return self.moved(to, surface),
            Event::PointerButton { pos, button: PointerButton::Secondary, pressed: false, .. }
                if !self.is_down() =>
            {
                return surface.spot_at(pos).map(Gesture::Inspect);
            }
            Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. } => {
                let (spot, unfinished) = (surface.spot_at(pos), self.cancel());
                self.at = pos;
                if spot.is_some() || surface.shelf.contains(pos) {
                    self.state = State::Pressed { spot, origin: pos, since: now };
                }
                return unfinished;
            }
            Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, .. } => {
                return match std::mem::take(&mut self.state) {
                    State::Idle => None,
                    State::Pressed { spot, .. } => spot.map(Gesture::Click),
                    State::Carrying(spot) => Some(Gesture::Drop(spot, pos)),
                    State::Scrolling => Some(Gesture::Release),
                };
            }
            _ => {}
        }
        None
    }

    fn moved(&mut self, to: Pos2, surface: &Surface) -> Option<Gesture> {
        let mut from = std::mem::replace(&mut self.at, to);
        if let State::Pressed { spot, origin, .. } = self.state
            && origin.distance(to) > SLOP
        {
            // A mouse picks up any card that it drags; a finger must pull it across the shelf's axis.
            let way = (to - origin).abs();
            let swiped = self.touch && way[surface.axis] > 1.5 * way[1 - surface.axis];
            let picked =
                spot.filter(|spot| spot.zone != Zone::Caption && !(spot.zone == Zone::Shelf && swiped));
            self.state = picked.map_or(State::Scrolling, State::Carrying);
            from = origin;
        }
        matches!(self.state, State::Scrolling).then(|| Gesture::Scroll((from - to)[surface.axis]))
    }
}
