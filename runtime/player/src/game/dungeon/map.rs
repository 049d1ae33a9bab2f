//! The rules of placement: a room must join a doorway, and no doorway may meet a wall.

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::scribble::{Effect, Neighbours, Pace, Side, Sides, Tile};

/// A column and a row.
pub type Place = [i32; 2];

/// A room, some way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// Its index in [`Rooms::all`](super::rooms::Rooms::all).
    pub room: usize,
    /// Clockwise quarter turns, from 0 to 3.
    pub turns: i32,
    /// As it lies now.
    pub doors: Sides,
}

impl Piece {
    pub fn turned(self, turns: i32) -> Self {
        Self { turns: (self.turns + turns).rem_euclid(4), doors: self.doors.turned(turns), ..self }
    }
}

/// A tile that was erased stays until another takes its place, as its neighbours' borders follow it.
#[derive(Default)]
pub struct Map(BTreeMap<Place, (Piece, Tile)>);

fn moved([x, y]: Place, [right, down]: [i32; 2]) -> Place {
    [x + right, y + down]
}

fn beyond(place: Place, side: Side) -> Place {
    moved(place, side.origin().step())
}

impl Map {
    /// Every tile, the erased ones too.
    pub fn tiles(&self) -> impl Iterator<Item = (Place, Piece, &Tile)> {
        self.0.iter().map(|(&place, (piece, tile))| (place, *piece, tile))
    }

    pub fn standing(&self) -> impl Iterator<Item = (Place, Piece)> {
        self.0.keys().filter_map(|&place| Some((place, self.piece_at(place)?)))
    }

    /// The empty place beyond each doorway that leads to one.
    pub fn open_places(&self) -> impl Iterator<Item = Place> {
        let beyond_doors =
            |(place, piece): (Place, Piece)| piece.doors.iter().map(move |side| beyond(place, side));
        self.standing().flat_map(beyond_doors).filter(|&place| self.piece_at(place).is_none())
    }

    /// Where `piece` fits, with the doorways that it joins there.
    pub fn places_for(&self, piece: Piece) -> Vec<(Place, Sides)> {
        let fits =
            |&place: &Place| self.facing(place).all(|(side, has_door)| has_door == piece.doors.has(side));
        let open: BTreeSet<Place> = self.open_places().collect();
        open.into_iter().filter(fits).map(|place| (place, self.doors_into(place))).collect()
    }

    pub fn put(&mut self, place: Place, piece: Piece, now: f64) -> Tile {
        let neighbours = Neighbours::from_fn(|step| self.piece_at(moved(place, step)).is_some());
        let tile = Tile::new(neighbours, self.doors_into(place), piece.turns, now);
        self.0.insert(place, (piece, tile));
        tile
    }

    /// Changes each piece where it lies.
    pub fn renew(&mut self, renewed: impl Fn(Piece) -> Piece) {
        self.0.values_mut().for_each(|(piece, _)| *piece = renewed(*piece));
    }

    pub fn erase(&mut self, place: Place, now: f64) -> Option<Piece> {
        let (piece, tile) = self.0.get_mut(&place)?;
        tile.erase(now);
        Some(*piece)
    }

    /// The borders of the tile at `place`, each with the side of the map that it is on.
    pub fn borders(&self, place: Place, pace: Pace) -> impl Iterator<Item = (Side, Effect)> {
        let tile = |place| self.0.get(&place).map(|(_, tile)| tile);
        Side::ALL
            .into_iter()
            .filter_map(move |side| Some((side, tile(place)?.border(tile(beyond(place, side)), &pace)?)))
    }

    fn piece_at(&self, place: Place) -> Option<Piece> {
        self.0.get(&place).filter(|(_, tile)| tile.room.erased.is_none()).map(|(piece, _)| *piece)
    }

    /// Each side of `place` that has a neighbour, and whether that has a doorway towards it.
    fn facing(&self, place: Place) -> impl Iterator<Item = (Side, bool)> {
        let neighbour =
            move |side: Side| Some((side, self.piece_at(beyond(place, side))?.doors.has(side.turned(2))));
        Side::ALL.into_iter().filter_map(neighbour)
    }

    fn doors_into(&self, place: Place) -> Sides {
        self.facing(place).filter_map(|(side, has_door)| has_door.then_some(side)).collect()
    }
}

#[cfg(test)]
mod tests {
    use Side::*;

    use super::*;

    fn piece(doors: &[Side]) -> Piece {
        Piece { room: 0, turns: 0, doors: doors.iter().copied().collect() }
    }

    #[test]
    fn a_room_fits_only_where_every_neighbour_agrees() {
        let mut map = Map::default();
        map.put([0, 0], piece(&[East, South]), 0.0);
        map.put([1, 0], piece(&[West, South]), 1.0);
        map.put([0, 1], piece(&[North]), 2.0);
        let places = |map: &Map, doors| map.places_for(piece(doors));
        assert_eq!(places(&map, &[North, East]), [([1, 1], piece(&[North]).doors)]);
        assert_eq!(places(&map, &[North, West]), [], "a doorway may not meet a wall");
        assert_eq!(places(&map, &[East]), [], "a wall may not close a doorway");

        map.erase([0, 1], 3.0);
        assert_eq!(places(&map, &[North, West]).len(), 2);
        map.put([0, 1], piece(&[North, East]), 4.0);
        assert_eq!(places(&map, &[North, West]), [([1, 1], piece(&[North, West]).doors)]);
    }
}
