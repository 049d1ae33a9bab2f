//! A material's meshes, in square tiles: the unit that is culled, uploaded and meshed again.
//!
//! Lengths are in cells, with sample (x, y) at (x, y). Triangles and outer outlines run clockwise
//! on a screen, where y points down.

use serde::{Deserialize, Serialize, Serializer};

use crate::{Error, Result};

/// The meshes of one square of a material's grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    /// Its column and row among the tiles.
    pub place: [u16; 2],
    /// The fill's vertices, in [`Tile::UNIT`]s from the tile's corner. See [`Tile::position`].
    pub vertices: Vec<[u16; 2]>,
    /// The fill's triangles. They meet those of the next tile vertex to vertex.
    pub triangles: Vec<[u16; 3]>,
    /// The lengths of border that start in this tile. They may run on over others.
    pub strips: Vec<Strip>,
}

/// An unbroken length of border: a band through its ribs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    /// Identifies the outline's vertex at which its texture starts.
    pub anchor: u32,
    /// Left, top, right and bottom of the band.
    pub bounds: [f32; 4],
    /// Two or more.
    pub ribs: Vec<Rib>,
}

/// A line across a border, through one vertex of the outline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rib {
    /// The outline's vertex.
    pub at: [f32; 2],
    /// From there to the border's outer edge.
    pub out: [f32; 2],
    /// Repeats of the texture since the strip's anchor.
    pub along: f32,
    /// How much of the outer and the inner half is drawn, in 255ths: a tight corner cuts it short.
    pub reach: [u8; 2],
}

impl Rib {
    /// Its outer end, middle and inner end, each as x, y and the texture's u and v.
    pub fn vertices(&self) -> [[f32; 4]; 3] {
        let [outer, inner] = self.reach.map(|reach| f32::from(reach) / 255.0);
        [outer, 0.0, -inner].map(|side| {
            [self.at[0] + self.out[0] * side, self.at[1] + self.out[1] * side, self.along, 0.5 - side / 2.0]
        })
    }

    /// The triangles between two ribs, whose [`Rib::vertices`] are 0 to 2 and 3 to 5.
    pub const TRIANGLES: [[u32; 3]; 4] = [[0, 3, 4], [0, 4, 1], [1, 4, 2], [2, 4, 5]];
}

impl Tile {
    /// Cells along a side.
    pub const SIDE: i32 = 32;
    /// The steps in a cell that a vertex can lie on. Whole numbers make the geometry exact.
    pub const UNIT: i32 = 1024;

    /// The sample at its top left corner. The first tile starts outside the grid, to close outlines.
    pub fn corner(&self) -> [i32; 2] {
        self.place.map(|place| i32::from(place) * Self::SIDE - 1)
    }

    /// Where one of its vertices lies, in cells.
    pub fn position(&self, vertex: [u16; 2]) -> [f32; 2] {
        let corner = self.corner();
        [0, 1].map(|axis| corner[axis] as f32 + f32::from(vertex[axis]) / Self::UNIT as f32)
    }

    /// Left, top, right and bottom of its cells, which hold its fill.
    pub fn square(&self) -> [f32; 4] {
        let [left, top] = self.corner().map(|side| side as f32);
        [left, top, left + Self::SIDE as f32, top + Self::SIDE as f32]
    }

    /// Left, top, right and bottom of all that it draws; `None` if it draws nothing.
    pub fn bounds(&self) -> Option<[f32; 4]> {
        let (least, most) = self.vertices.iter().fold(([u16::MAX; 2], [0; 2]), |(least, most), at| {
            ([0, 1].map(|axis| at[axis].min(least[axis])), [0, 1].map(|axis| at[axis].max(most[axis])))
        });
        let ([left, top], [right, bottom]) = (self.position(least), self.position(most));
        let fill = (!self.triangles.is_empty()).then_some([left, top, right, bottom]);
        fill.into_iter().chain(self.strips.iter().map(|strip| strip.bounds)).reduce(union)
    }
}

/// A [`Tile`] as a blob holds it, decoded only when it comes into view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedTile<'a> {
    /// Left, top, right and bottom of what it draws.
    pub bounds: [f32; 4],
    /// The tile, as postcard bytes.
    #[serde(serialize_with = "as_bytes")]
    pub bytes: &'a [u8],
}

impl PackedTile<'_> {
    /// The tile, once its triangles are known to name its own vertices.
    pub fn unpack(&self) -> Result<Tile> {
        let sound = |tile: &Tile| {
            tile.triangles.as_flattened().iter().all(|&at| usize::from(at) < tile.vertices.len())
        };
        let tile = postcard::from_bytes(self.bytes).ok().filter(sound);
        tile.ok_or_else(|| Error::damaged("a tile of a material cannot be decoded"))
    }
}

/// The least box around two boxes, each of which is left, top, right and bottom.
pub fn union(a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

/// Writes a slice in one copy, where serde's default goes byte by byte.
pub(super) fn as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
