//! A material's bits, and all that follows from them.

use super::bits::{self, Bits};
use super::border::Border;
use super::contour::{Contour, Crossing, to_cells};
use super::fill::fill_beside;
use super::{cross, sub};
use crate::format::{Edge, Grid, Material, Tile, is_sound_grid};
use crate::{Error, Result};

/// A material's shape: what the mesher needs, and what a game asks questions of.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub(super) grid: Grid,
    pub(super) edge: Edge,
    pub(super) bits: Bits,
    pub(super) entrances: Option<Bits>,
    pub(super) border: Option<[f32; 2]>,
}

impl Surface {
    /// A surface with no border.
    ///
    /// # Panics
    ///
    /// If `bits` is not of the grid's size.
    pub fn new(grid: Grid, edge: Edge, bits: Bits) -> Self {
        assert_eq!(grid.size, bits.size(), "the bits must be of the grid's size");
        Self { grid, edge, bits, entrances: None, border: None }
    }

    /// The surface that a material's meshes were made from.
    pub fn of(material: &Material<'_>) -> Result<Self> {
        let Material { name, grid, edge, .. } = *material;
        let read = |bytes| {
            let bits = Bits::from_packed(grid.size, bytes).filter(|_| is_sound_grid(&grid));
            bits.ok_or_else(|| Error::damaged(format!("the bits of `{name}` do not fit its grid")))
        };
        let entrances = (!material.entrances.is_empty()).then(|| read(material.entrances)).transpose()?;
        let border = material.border.map(|border| border.size);
        Ok(Self { grid, edge, bits: read(material.bits)?, entrances, border })
    }

    /// With a border, of which one repeat has this length and width in pixels; or with none.
    #[must_use]
    pub fn with_border(self, border: Option<[f32; 2]>) -> Self {
        Self { border, ..self }
    }

    /// With the border left open where `entrances` is set. It panics as [`Surface::new`] does.
    #[must_use]
    pub fn with_entrances(self, entrances: Option<Bits>) -> Self {
        assert!(
            entrances.iter().all(|bits| bits.size() == self.grid.size),
            "entrances must be of the grid's size"
        );
        Self { entrances, ..self }
    }

    /// Where its samples lie.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// How its outline is shaped.
    pub fn edge(&self) -> Edge {
        self.edge
    }

    /// Which samples are painted.
    pub fn bits(&self) -> &Bits {
        &self.bits
    }

    /// Where the border is left open, if anywhere.
    pub fn entrances(&self) -> Option<&Bits> {
        self.entrances.as_ref().filter(|bits| !bits.is_blank())
    }

    /// Whether a point, in pixels, is inside the fill as it is drawn. It looks at one cell.
    pub fn contains(&self, point: [f32; 2]) -> bool {
        let point = self.grid.to_cells(point);
        if !(0..2).all(|axis| (-1.0..self.grid.size[axis] as f32).contains(&point[axis])) {
            return false;
        }
        let (mut first, mut last, mut inside) = (None, None, false);
        self.contour().cell(point.map(|cells| cells.floor() as i32), |corner, _| {
            let corner = sub(to_cells(corner), point);
            let Some(first) = first else { return first = Some(corner) };
            if let Some(last) = last.replace(corner) {
                inside |= [cross(first, last), cross(last, corner), cross(corner, first)]
                    .iter()
                    .all(|&turn| turn >= 0.0);
            }
        });
        inside
    }

    /// Every outline, in pixels, through the same vertices as the fill.
    pub fn outlines(&self) -> Outlines {
        let (contour, grid) = (self.contour(), self.grid);
        let pixels = |point| grid.to_pixels(to_cells(point));
        let (mut points, mut ends) = (Vec::new(), Vec::new());
        if contour.smooth {
            let visit = |points: &mut Vec<_>, at| contour.points(at, |point| points.push(pixels(point)));
            contour.walk(&mut points, visit, |points, hole| ends.push((points.len(), hole)));
        } else {
            // The walk cannot be vectorised, but placing its vertices afterwards can.
            let (mut lines, contour) = (Vec::new(), contour.plain());
            contour.walk(
                &mut lines,
                |lines, at| lines.push(at.line()),
                |lines, hole| ends.push((lines.len(), hole)),
            );
            points.resize(lines.len(), [0.0; 2]);
            for (point, &line) in points.iter_mut().zip(&lines) {
                *point = pixels(contour.point_on(line));
            }
        }
        Outlines { points, ends }
    }

    /// Every tile, row by row, with its fill and its border.
    pub fn mesh(&self) -> Vec<Tile> {
        let (mut tiles, strips) = fill_beside(&self.bits, self.edge, || {
            let mut strips = Vec::new();
            if let Some(mut border) = Border::new(self) {
                border.all(|anchor, strip| strips.push((self.tile_of(anchor), strip)));
            }
            strips
        });
        for (tile, strip) in strips {
            tiles[tile].strips.push(strip);
        }
        for tile in &mut tiles {
            tile.strips.sort_by_key(|strip| strip.anchor);
        }
        tiles
    }

    pub(super) fn contour(&self) -> Contour<'_> {
        Contour::new(&self.bits, self.edge)
    }

    /// The index of the tile that holds the strips of this anchor.
    pub(super) fn tile_of(&self, anchor: Crossing) -> usize {
        let [x, y] = anchor.inside().map(|sample| ((sample + 1) / Tile::SIDE) as usize);
        y * bits::tiles(self.grid.size)[0] + x
    }
}

/// The closed outlines of a [`Surface`]. They never touch or cross.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outlines {
    points: Vec<[f32; 2]>,
    /// Where each outline's points end, and whether it is a hole's.
    ends: Vec<(usize, bool)>,
}

/// One closed outline, with the inside on its right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline<'a> {
    /// In pixels. The last is joined to the first.
    pub points: &'a [[f32; 2]],
    /// Whether it runs round a hole, and so anticlockwise on a screen.
    pub hole: bool,
}

impl Outlines {
    /// Each outline, in the order of their top rows. One comes before any that lies within it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Outline<'_>> {
        self.ends.iter().enumerate().map(|(index, &(end, hole))| {
            let start = index.checked_sub(1).map_or(0, |before| self.ends[before].0);
            Outline { points: &self.points[start..end], hole }
        })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether nothing is painted.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}
