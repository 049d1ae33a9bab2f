//! Painted materials: a grid of bits, the meshes made from it, and the levels that stack them.

use serde::{Deserialize, Serialize};

use super::wire::stored_as;
use super::{MAX_SIDE, PackedTile};

/// Where a material's samples lie in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// Samples across and down, each from 1 to 16,384.
    pub size: [u32; 2],
    /// Where sample (0, 0) lies, in pixels.
    pub origin: [f32; 2],
    /// Pixels from one sample to the next.
    pub cell: f32,
}

impl Grid {
    /// The grid of a mask: each sample is the centre of a square of `cell` pixels, from (0, 0).
    pub fn of_mask(size: [u32; 2], cell: f32) -> Self {
        Self { size, origin: [cell / 2.0; 2], cell }
    }

    /// A point in pixels, from one in cells.
    pub fn to_pixels(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        [self.origin[0] + x * self.cell, self.origin[1] + y * self.cell]
    }

    /// A point in cells, from one in pixels.
    pub fn to_cells(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        [(x - self.origin[0]) / self.cell, (y - self.origin[1]) / self.cell]
    }

    /// Left, top, right and bottom of the squares around the samples, in pixels.
    pub fn bounds(&self) -> [f32; 4] {
        let [left, top] = self.to_pixels([-0.5; 2]);
        let [right, bottom] = self.to_pixels(self.size.map(|side| side as f32 - 0.5));
        [left, top, right, bottom]
    }
}

/// Whether a grid's size is within the limits, and its numbers are finite.
pub fn is_sound_grid(grid: &Grid) -> bool {
    grid.size.iter().all(|side| (1..=MAX_SIDE).contains(side))
        && grid.cell > 0.0
        && grid.bounds().iter().all(|side| side.is_finite())
}

/// How an outline departs from plain marching squares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// How far a vertex may slide between its two samples, in cells, from 0 to 0.5.
    pub jitter: f32,
    /// With a vertex's place on the grid, decides its jitter.
    pub seed: u32,
    /// Whether steps are evened out and corners rounded.
    pub smooth: bool,
}

/// A picture that repeats over a fill or along a border.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern<'a> {
    /// The name of its [`Sprite`](super::Sprite), which is untrimmed and in one piece.
    pub sprite: &'a str,
    /// One repeat, in pixels. For a border: its length along the outline, and its width.
    pub size: [f32; 2],
    /// Straight RGBA that multiplies it.
    pub color: [u8; 4],
}

stored_as! {
    StoredMaterial, b"MATL", "material";
    /// A painted area: its bits, and its finished meshes.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Material<'a> {
        /// Its file's path without the extension; from a map, then `/`, the level, `/` and what it is.
        pub name: &'a str,
        /// Where its samples lie.
        pub grid: Grid,
        /// How its outline is shaped.
        pub edge: Edge,
        /// Within a [`Level`], higher layers are drawn later.
        pub layer: i32,
        /// The name of its texture in the map that it came from.
        pub texture: Option<&'a str>,
        /// What covers it, tiled from the world's origin.
        pub fill: Pattern<'a>,
        /// What runs along its outlines, with the picture's top outside.
        pub border: Option<Pattern<'a>>,
        /// Sample (x, y) is bit `y * width + x`, low bit first.
        #[serde(serialize_with = "super::tile::as_bytes")]
        pub bits: &'a [u8],
        /// Where the border is left open, as `bits`; empty if nowhere.
        #[serde(serialize_with = "super::tile::as_bytes")]
        pub entrances: &'a [u8],
        /// The tiles that have anything to draw, row by row.
        #[serde(borrow)]
        pub tiles: Vec<PackedTile<'a>>,
    }
}

impl Material<'_> {
    /// Left, top, right and bottom of its grid and of all that it draws, in pixels.
    pub fn bounds(&self) -> [f32; 4] {
        self.tiles.iter().fold(self.grid.bounds(), |all, tile| {
            let [left, top, right, bottom] = tile.bounds;
            let ([left, top], [right, bottom]) =
                (self.grid.to_pixels([left, top]), self.grid.to_pixels([right, bottom]));
            super::union(all, [left, top, right, bottom])
        })
    }
}

stored_as! {
    StoredLevel, b"LEVL", "level";
    /// Materials that are drawn together: a level of a map, or the masks and paths of one folder.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Level<'a> {
        /// The map's name, `/` and the level's number; or the folder's path.
        pub name: &'a str,
        /// What its author calls it.
        pub label: &'a str,
        /// The names of its materials, back to front.
        #[serde(borrow)]
        pub materials: Vec<&'a str>,
    }
}
