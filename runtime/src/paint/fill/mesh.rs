//! Makes one tile's vertices and triangles.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::rows::{CELLS, List, Rows, SIDE, column, cut, each_one};
use crate::format::Tile;
use crate::paint::bits::ones;
use crate::paint::cell::{POLYGONS, case};
use crate::paint::contour::{Contour, DOWNWARD, key};

const UNIT: u32 = Tile::UNIT as u32;

/// More vertices or triangles than any tile has, even of smoothed saddles.
pub(super) const ROOM: usize = 16_384;

/// The table of vertex numbers has, for each row of samples: the samples, the crossings to their
/// right, and the crossings below them.
const ROW: usize = 128;
const CROSSINGS: [usize; 2] = [40, 80];
/// Room for any row number that [`each_one`] can give, so that no bound is checked.
const SLOTS: usize = 2 * SIDE * ROW;
/// From a cell's slot to that of each place in its polygon.
const PLACES: [usize; 8] =
    [0, CROSSINGS[0], 1, CROSSINGS[1] + 1, ROW + 1, ROW + CROSSINGS[0], ROW, CROSSINGS[1]];

/// What to do in a cell, for each [`case`].
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Recipe {
    /// The [`PLACES`] of its polygon, in order.
    places: [u8; 6],
    triangles: u8,
    /// Whether the outline crosses its bottom, and its right side.
    crossed: [bool; 2],
}

static RECIPES: [Recipe; 16] = {
    let (mut recipes, mut at) = ([Recipe { places: [0; 6], triangles: 0, crossed: [false; 2] }; 16], 0);
    while at < 16 * 6 {
        let (case, polygon) = (at / 6, POLYGONS[at / 6]);
        recipes[case].places[at % 6] = PLACES[polygon.places[at % 6] as usize] as u8;
        recipes[case].triangles = polygon.len.saturating_sub(2);
        recipes[case].crossed = [(case >> 2 ^ case >> 3) & 1 == 1, (case >> 1 ^ case >> 3) & 1 == 1];
        at += 1;
    }
    recipes
};

/// A vertex's x in the low half and its y in the high: one word is what vector instructions take.
pub(super) type Vertex = u32;

#[inline(always)]
fn vertex(x: usize, y: usize) -> Vertex {
    (x as u32 + ((y as u32) << 16)) * UNIT
}

/// For each sample and crossing of a tile, the number of its vertex.
pub(super) type Numbers = [u16; SLOTS];

/// A tile's mesh, as it is being made.
pub(super) struct Mesh<'a> {
    pub numbers: &'a mut Numbers,
    pub vertices: List<'a, Vertex, ROOM>,
    pub triangles: List<'a, [u16; 3], ROOM>,
}

impl Mesh<'_> {
    /// Meshes the tile at `corner`, from its `set` samples, those that are `corners` of triangles, and
    /// its `full` cells with their `blocks`. Returns how many vertices and triangles there are.
    #[inline(always)]
    pub(super) fn make(
        mut self,
        contour: &Contour<'_>,
        corner: [i32; 2],
        [set, corners, full]: [&Rows; 3],
        blocks: &[[u8; 4]],
    ) -> [usize; 2] {
        // A row's corners are numbered in order, which `block` relies on.
        each_one(
            |y| corners[y],
            #[inline(always)]
            |x, y| self.numbers[y * ROW + x] = self.vertices.push(vertex(x, y)),
        );
        let first_crossing = self.vertices.len;
        if contour.smooth {
            self.cut_cells(set, full, |_, _, _| ());
            slide(*contour, corner, &mut self.vertices.buffer[first_crossing..self.vertices.len]);
            each_one(|y| cut(set, full, y), |x, y| self.curved_fan(contour, corner, [x, y]));
        } else {
            self.cut_cells(set, full, Self::fan);
            slide(contour.plain(), corner, &mut self.vertices.buffer[first_crossing..self.vertices.len]);
        }
        for block in blocks {
            self.block(block.map(usize::from), corners);
        }
        [self.vertices.len, self.triangles.len]
    }

    /// Makes the crossings, to be [slid](slide) into place; and has `then` see to each cut cell's slot.
    #[inline(always)]
    fn cut_cells(&mut self, set: &Rows, full: &Rows, then: impl Fn(&mut Self, usize, &Recipe)) {
        // Each cell makes the crossings on its right and its bottom, which leaves those on two seams.
        let left = column(set, 0);
        ones((set[0] ^ set[0] >> 1) & CELLS).for_each(|x| self.crossing::<0>(x, vertex(x, 0), true));
        ones((left ^ left >> 1) & CELLS).for_each(|y| self.crossing::<1>(y * ROW, vertex(0, y), true));

        each_one(
            |y| cut(set, full, y),
            #[inline(always)]
            |x, y| {
                let (x, y) = (x % SIDE, y % SIDE);
                let (recipe, slot, at) =
                    (&RECIPES[case(set[y] >> x, set[y + 1] >> x)], y * ROW + x, vertex(x, y));
                self.crossing::<0>(slot + ROW, at + vertex(0, 1), recipe.crossed[0]);
                self.crossing::<1>(slot + 1, at + vertex(1, 0), recipe.crossed[1]);
                then(self, slot, recipe);
            },
        );
    }

    /// If the outline `crosses` the line from a sample along `AXIS`, makes a vertex at that
    /// sample, with the axis in its lowest bit.
    #[inline(always)]
    fn crossing<const AXIS: usize>(&mut self, slot: usize, sample: Vertex, crosses: bool) {
        self.numbers[slot + CROSSINGS[AXIS]] = self.vertices.push_if(sample + AXIS as u32, crosses);
    }

    /// Writes the largest fan and keeps what this case has, which is quicker than to branch on it.
    #[inline(always)]
    fn fan(&mut self, slot: usize, recipe: &Recipe) {
        let near: &[u16; 256] =
            self.numbers[slot..].first_chunk().expect("there is room after the last cell");
        let [a, b, c, d, e, f] = std::array::from_fn(|at| near[usize::from(recipe.places[at])]);
        let List { buffer, len } = &mut self.triangles;
        buffer[*len % (ROOM / 2)..][..4].copy_from_slice(&[[a, b, c], [a, c, d], [a, d, e], [a, e, f]]);
        *len += usize::from(recipe.triangles);
    }

    #[inline(always)]
    fn curved_fan(&mut self, contour: &Contour<'_>, corner: [i32; 2], [x, y]: [usize; 2]) {
        let (mut first, mut last) = (None, None);
        contour.cell([corner[0] + x as i32, corner[1] + y as i32], |point, place| {
            let number = match place {
                Some(place) => self.numbers[y * ROW + x + PLACES[usize::from(place)]],
                None => {
                    let [x, y] = [0, 1].map(|axis| (point[axis] - corner[axis] * Tile::UNIT) as u32);
                    self.vertices.push(x | y << 16)
                }
            };
            let Some(first) = first else { return first = Some(number) };
            if let Some(last) = last.replace(number) {
                self.triangles.push([first, last, number]);
            }
        });
    }

    /// A ladder between a block's left and right sides, whose first and last triangles are cut into
    /// fans over its top and its bottom.
    #[inline(always)]
    fn block(&mut self, [left, top, right, bottom]: [usize; 4], corners: &Rows) {
        let number = |x: usize, y: usize| self.numbers[(y * ROW + x) % SLOTS];
        let (above, below) =
            (number(left, top)..number(right, top), number(left, bottom)..number(right, bottom));
        // Two bits for each row under the top, for its left and its right vertex; the bottom's left is last.
        let mut rungs = corners[top + 1..bottom]
            .iter()
            .rev()
            .fold(1, |rungs, row| rungs << 2 | (row >> right & 1) << 1 | row >> left & 1);
        let mut ends = [above.start, above.end];
        let mut descend = |rungs: &mut u64| {
            let (rung, before) = (rungs.trailing_zeros() as usize, ends);
            let next = number(select_unpredictable(rung % 2 == 0, left, right), top + 1 + rung / 2);
            ends = [
                select_unpredictable(rung % 2 == 0, next, ends[0]),
                select_unpredictable(rung % 2 == 0, ends[1], next),
            ];
            *rungs &= *rungs - 1;
            [before[0], before[1], next]
        };
        let [.., first] = descend(&mut rungs);
        while rungs != 0 {
            self.triangles.push(descend(&mut rungs));
        }
        self.side(above, |at| [at, at + 1, first]);
        self.side(below, |at| [at + 1, at, ends[1]]);
    }

    /// A `triangle` for each vertex of a top or bottom side. Few sides take more than one round.
    #[inline(always)]
    fn side(&mut self, vertices: Range<u16>, triangle: impl Fn(u16) -> [u16; 3]) {
        let List { buffer, len } = &mut self.triangles;
        let mut at = vertices.start;
        loop {
            buffer[*len..][..4].copy_from_slice(&[0, 1, 2, 3].map(|step| triangle(at + step)));
            *len += usize::from(vertices.end - at).min(4);
            at += 4;
            if at >= vertices.end {
                break;
            }
        }
    }
}

/// Moves each of [`Mesh::crossing`]'s vertices along its line. Apart like this, it is vectorised.
#[inline(always)]
fn slide(contour: Contour<'_>, corner: [i32; 2], crossings: &mut [Vertex]) {
    for at in crossings {
        let axis = *at & 1;
        let sample = [corner[0] + ((*at & 0xffff) / UNIT) as i32, corner[1] + ((*at >> 16) / UNIT) as i32];
        let offset = contour.offset(key(sample) + axis * DOWNWARD) as u32;
        *at += if axis == 1 { (offset << 16) - 1 } else { offset };
    }
}
