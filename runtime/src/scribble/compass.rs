//! Where drawing starts. North is up, and turns are quarter turns, clockwise.

use serde::{Deserialize, Serialize};

/// A corner, the middle of a side, or the centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The middle of the top.
    North,
    /// The top right corner.
    NorthEast,
    /// The middle of the right side.
    East,
    /// The bottom right corner.
    SouthEast,
    /// The middle of the bottom.
    South,
    /// The bottom left corner.
    SouthWest,
    /// The middle of the left side.
    West,
    /// The top left corner.
    NorthWest,
    /// The centre.
    Center,
}

impl Origin {
    /// Clockwise from the north, and then the centre.
    pub const ALL: [Self; 9] = {
        use Origin::*;
        [North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest, Center]
    };

    /// Its name in `deckle inspect`.
    pub fn name(self) -> &'static str {
        ["n", "ne", "e", "se", "s", "sw", "w", "nw", "center"][self as usize]
    }

    /// The step towards it from the centre: x to the right, y down.
    pub fn step(self) -> [i32; 2] {
        [[0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, 0]][self as usize]
    }

    /// Where it lies after so many turns; negative ones go back.
    pub fn turned(self, turns: i32) -> Self {
        self.moved(|place| place + 2 * turns.rem_euclid(4) as usize)
    }

    /// Where it lies once left and right have changed places.
    pub fn mirrored(self) -> Self {
        self.moved(|place| 8 - place)
    }

    fn moved(self, to: impl FnOnce(usize) -> usize) -> Self {
        if self == Self::Center { self } else { Self::ALL[to(self as usize) % 8] }
    }
}

/// A side of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// The top.
    #[serde(rename = "n")]
    North,
    /// The right.
    #[serde(rename = "e")]
    East,
    /// The bottom.
    #[serde(rename = "s")]
    South,
    /// The left.
    #[serde(rename = "w")]
    West,
}

impl Side {
    /// Clockwise from the north.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// Its middle, which also has its name and the step to the tile beyond it.
    pub fn origin(self) -> Origin {
        Origin::ALL[2 * self as usize]
    }

    /// Where it lies after so many turns; two give the side that faces it.
    pub fn turned(self, turns: i32) -> Self {
        Self::ALL[(self as usize + turns.rem_euclid(4) as usize) % 4]
    }
}

/// Any of a tile's four sides, such as those with doorways. Collect it from [`Side`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sides(u8);

impl Sides {
    /// No side.
    pub const NONE: Self = Self(0);

    /// Whether `side` is one of them.
    pub fn has(self, side: Side) -> bool {
        self.0 & 1 << side as u8 != 0
    }

    /// Each of them, clockwise from the north.
    pub fn iter(self) -> impl Iterator<Item = Side> + Clone {
        Side::ALL.into_iter().filter(move |&side| self.has(side))
    }

    /// Where they lie after so many turns.
    pub fn turned(self, turns: i32) -> Self {
        self.iter().map(|side| side.turned(turns)).collect()
    }
}

impl FromIterator<Side> for Sides {
    fn from_iter<I: IntoIterator<Item = Side>>(sides: I) -> Self {
        Self(sides.into_iter().fold(0, |bits, side| bits | 1 << side as u8))
    }
}

/// Which of the eight places round a tile are taken: bit `n` stands for [`Origin::ALL`]`[n]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Neighbours(pub u8);

impl Neighbours {
    /// Asks `taken` about the [step](Origin::step) to each of the eight.
    pub fn from_fn(mut taken: impl FnMut([i32; 2]) -> bool) -> Self {
        Self((0..8).fold(0, |bits, place| bits | u8::from(taken(Origin::ALL[place].step())) << place))
    }

    /// How crowded it is towards `origin`: 30 for a neighbour there, 20 for each one beside that, and
    /// 3 and 1 for those farther round, which only settle ties.
    pub fn density(self, origin: Origin) -> u32 {
        let near = if origin == Origin::Center { 0 } else { self.0.rotate_right(origin as u32) };
        (0..)
            .zip([30, 20, 3, 1, 0, 1, 3, 20])
            .map(|(place, weight)| u32::from(near >> place & 1) * weight)
            .sum()
    }

    /// The origin of the highest density, or the centre if there is no neighbour. In a tie a side
    /// wins over a corner, and then the first from the north, clockwise.
    pub fn origin(self) -> Origin {
        let rank = |origin: &Origin| (std::cmp::Reverse(self.density(*origin)), *origin as u8 % 2);
        Origin::ALL.into_iter().filter(|_| self.0 != 0).min_by_key(rank).unwrap_or(Origin::Center)
    }
}

/// Which schedule a drawing follows. It lies in the art's own space, so it turns and flips with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Straight out from one place.
    Origin(Origin),
    /// Along a room, from all these doorways at once. Sides where it has no doorway are passed over,
    /// and if that leaves none, drawing starts at the centre.
    Doors(Sides),
}

impl Source {
    /// How many there are.
    pub(crate) const COUNT: usize = 25;

    /// Every source, by its [index](Self::index).
    pub(crate) fn all() -> [Self; Self::COUNT] {
        std::array::from_fn(|index| match Origin::ALL.get(index) {
            Some(&origin) => origin.into(),
            None => Sides((index - Origin::ALL.len()) as u8).into(),
        })
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Origin(origin) => origin as usize,
            Self::Doors(sides) => Origin::ALL.len() + usize::from(sides.0 & 15),
        }
    }

    /// What it comes to in a room with these `doors`.
    pub(crate) fn among(self, doors: Sides) -> Self {
        match self {
            Self::Doors(sides) if sides.0 & doors.0 & 15 == 0 => Origin::Center.into(),
            Self::Doors(sides) => Sides(sides.0 & doors.0 & 15).into(),
            Self::Origin(_) => self,
        }
    }
}

impl From<Origin> for Source {
    fn from(origin: Origin) -> Self {
        Self::Origin(origin)
    }
}

impl From<Sides> for Source {
    fn from(doors: Sides) -> Self {
        Self::Doors(doors)
    }
}
