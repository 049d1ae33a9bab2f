//! The effects of a map that is drawn tile by tile. Where a tile may go is the game's business.

use super::{Effect, Neighbours, Pace, Sides};

/// A tile that has been put down. It is drawn in two passes, each from its own direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// For the room, with the room's own scribble: it grows from the doorways that it joins.
    pub room: Effect,
    /// For the hatching round it: it grows from the densest side.
    pub hatching: Effect,
}

impl Tile {
    /// The seconds by which the hatching follows the room, as a hand would go about it.
    pub const LAG: f64 = 0.25;

    /// A tile that is put down `now`. Its `neighbours` and the doorways that it has `joined` are as on
    /// the map, where its art lies after so many clockwise quarter `turns`.
    pub fn new(neighbours: Neighbours, joined: Sides, turns: i32, now: f64) -> Self {
        Self {
            room: Effect::new(joined.turned(-turns), now),
            hatching: Effect::new(neighbours.origin().turned(-turns), now + Self::LAG),
        }
    }

    /// Rubs it out, with its borders.
    pub fn erase(&mut self, now: f64) {
        (self.room, self.hatching) = (self.room.erased_at(now), self.hatching.erased_at(now));
    }

    /// The effect for the border on the side where `neighbour` is; `None` if there never was one.
    ///
    /// Draw it in the same area and with the same scribble as the hatching, and each part of it comes
    /// with the cell next to it. It is rubbed out when a new neighbour's hatching, which goes at
    /// `pace`, is half drawn. It is drawn again when that neighbour is erased, so keep an erased tile
    /// until the borders round it have ended.
    pub fn border(&self, neighbour: Option<&Self>, pace: &Pace) -> Option<Effect> {
        let own = self.hatching;
        let Some(Self { hatching: other, .. }) = neighbour else { return Some(own) };
        let covered = (other.start > own.start).then(|| other.start + pace.duration(other.source) / 2.0);
        match other.erased {
            Some(gone) if covered.is_some_and(|covered| gone <= covered) => Some(own),
            Some(gone) => Some(Effect { start: own.start.max(gone), ..own }),
            None => covered.map(|covered| own.erased_at(covered)),
        }
    }
}

/// Faint drawings of a room, in each place where it could go. `K` tells them apart: the game's place,
/// room and turn, say. Draw them under the tiles, with a tint of [`Highlights::OPACITY`].
#[derive(Clone, Debug)]
pub struct Highlights<K> {
    shown: Vec<(K, Effect)>,
}

impl<K> Default for Highlights<K> {
    fn default() -> Self {
        Self { shown: Vec::new() }
    }
}

impl<K: Eq + std::hash::Hash> Highlights<K> {
    /// A fitting alpha for a highlight.
    pub const OPACITY: f32 = 0.45;

    /// Scribbles the room into each of `places`, from the doorways that it would join there, given as
    /// on the room's own art. Those that show already are left alone, and all others are rubbed out.
    pub fn offer(&mut self, places: impl IntoIterator<Item = (K, Sides)>, now: f64) {
        let places: Vec<_> = places.into_iter().collect();
        let mut new: std::collections::HashSet<_> = places.iter().map(|(key, _)| key).collect();
        for (key, effect) in self.shown.iter_mut().filter(|(_, effect)| effect.erased.is_none()) {
            if !new.remove(&*key) {
                *effect = effect.erased_at(now);
            }
        }
        let wanted: Vec<bool> = places.iter().map(|(key, _)| new.remove(key)).collect();
        let places = places.into_iter().zip(wanted).filter(|(_, wanted)| *wanted);
        self.shown.extend(places.map(|((key, doors), _)| (key, Effect::new(doors, now))));
    }

    /// Rubs out all but the `chosen` one, even if they are only half drawn. That one stays until
    /// `drawn_over`, the [end](Pace::end) of the room that takes its place.
    pub fn choose(&mut self, chosen: &K, now: f64, drawn_over: f64) {
        for (key, effect) in self.shown.iter_mut().filter(|(_, effect)| effect.erased.is_none()) {
            *effect = effect.erased_at(if key == chosen { drawn_over } else { now });
        }
    }

    /// Rubs out all of them, a chosen one too.
    pub fn clear(&mut self, now: f64) {
        self.shown.iter_mut().for_each(|(_, effect)| *effect = effect.erased_at(now));
    }

    /// Forgets those that are gone by `now`. A game that turns its clock back need not call this.
    pub fn forget(&mut self, now: f64, pace: impl Fn(&K) -> Pace) {
        self.shown.retain(|(key, effect)| effect.erased.is_none() || now < pace(key).end(*effect));
    }

    /// What there is to draw, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (&K, Effect)> {
        self.shown.iter().map(|(key, effect)| (key, *effect))
    }
}
