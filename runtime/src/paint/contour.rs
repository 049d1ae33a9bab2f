//! Marching squares: how an outline goes from cell to cell, and where its vertices lie.

use std::hint::select_unpredictable;

use super::bits::Bits;
use super::{Vector, add, bezier, cross, length, scale, sub, unit};
use crate::format::{Edge, Tile};

const UNIT: i32 = Tile::UNIT;

/// The points that smoothing adds between two vertices.
pub const CURVE_POINTS: usize = 3;

/// How many samples away a change can move the outline in a cell: the reach of the blur, of a
/// curve's neighbours, and of the cell itself.
pub fn influence(edge: Edge) -> i32 {
    if edge.smooth { 4 } else { 1 }
}

/// A point in [`Tile::UNIT`]s from sample (0, 0).
pub type Point = [i32; 2];

pub fn to_cells(point: Point) -> Vector {
    point.map(|units| units as f32 / UNIT as f32)
}

/// The four sides of a sample, clockwise from the right.
pub const SIDES: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// The corners of a cell, clockwise from its top left. Each has the next one on the side of its number.
const CORNERS: [[i32; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];

/// A cell's part of the fill, which is convex until it is smoothed.
#[derive(Clone, Copy)]
pub struct Polygon {
    /// Clockwise: `2 * n` is corner `n`, and `2 * n + 1` the outline's vertex on the side after it.
    /// The first is a corner from which all the others can be seen.
    pub places: [u8; 6],
    pub len: u8,
}

/// The polygon for each [`case`].
pub const POLYGONS: [Polygon; 16] = {
    let mut all = [Polygon { places: [0; 6], len: 0 }; 16];
    let mut case = 1;
    while case < 16 {
        // The corners in clockwise order, twice over.
        let set = (case & 3 | case >> 1 & 4 | case << 1 & 8) * 17_usize;
        let three = case.count_ones() == 3;
        let first =
            if three { (set.trailing_ones() as usize + 2) % 4 } else { set.trailing_zeros() as usize };
        let (polygon, mut step) = (&mut all[case], 0);
        while step < 8 {
            let place = (2 * first + step) % 8;
            let corners = set >> (place / 2);
            if (if place % 2 == 0 { corners } else { corners ^ corners >> 1 }) & 1 == 1 {
                polygon.places[polygon.len as usize] = place as u8;
                polygon.len += 1;
            }
            step += 1;
        }
        case += 1;
    }
    all
};

/// Which corners of a cell are set, from the rows of samples that start at its top and bottom left.
#[inline]
pub fn case(top: u64, bottom: u64) -> usize {
    (top & 3 | (bottom & 3) << 2) as usize
}

/// A vertex of an outline: a set sample, and a side on which its neighbour is clear.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub sample: [i32; 2],
    pub side: usize,
    address: usize,
}

impl Crossing {
    /// A number that no other crossing of the grid has.
    pub fn id(self) -> u32 {
        (self.address * 4 + self.side) as u32
    }

    /// The clear neighbour.
    pub fn outside(self) -> [i32; 2] {
        [0, 1].map(|axis| self.sample[axis] + SIDES[self.side % 4][axis])
    }
}

/// The outlines of a grid, as functions of place: nothing is stored.
#[derive(Clone, Copy)]
pub struct Contour<'a> {
    pub bits: &'a Bits,
    pub smooth: bool,
    /// In units.
    jitter: i32,
    seed: u64,
    /// What a step to each side adds to an address.
    steps: [usize; 4],
}

impl<'a> Contour<'a> {
    /// The least distance from a vertex to a sample, in units, so that no triangle is flat.
    const CLEARANCE: i32 = UNIT / 16;

    pub fn new(bits: &'a Bits, edge: Edge) -> Self {
        let jitter = ((edge.jitter * UNIT as f32) as i32).clamp(0, UNIT / 2 - Self::CLEARANCE);
        let steps = SIDES.map(|[x, y]| bits.address(x, y).wrapping_sub(bits.address(0, 0)));
        Self { bits, smooth: edge.smooth, jitter, seed: u64::from(edge.seed) << 32, steps }
    }

    pub fn crossing(&self, sample: [i32; 2], side: usize) -> Crossing {
        Crossing { sample, side, address: self.bits.address(sample[0], sample[1]) }
    }

    /// The vertex after `from`, with the inside on the right.
    #[inline(always)]
    pub fn next(&self, from: Crossing) -> Crossing {
        self.step::<1>(from)
    }

    #[inline(always)]
    pub fn previous(&self, from: Crossing) -> Crossing {
        self.step::<3>(from)
    }

    /// The diagonal neighbour is tried first, which joins saddles. An outline's turns are as good
    /// as random, so this selects where it might branch.
    #[inline(always)]
    fn step<const TURN: usize>(&self, from: Crossing) -> Crossing {
        let (out, along) = (from.side % 4, (from.side + TURN) % 4);
        let ahead = from.address.wrapping_add(self.steps[along]);
        let diagonal = ahead.wrapping_add(self.steps[out]);
        let (turns_out, goes_on) = (self.bits.at(diagonal), self.bits.at(ahead));
        let choose = |outward: usize, straight: usize, inward: usize| {
            select_unpredictable(turns_out, outward, select_unpredictable(goes_on, straight, inward))
        };
        let (moves, turns) = (-i32::from(turns_out | goes_on), -i32::from(turns_out));
        Crossing {
            sample: [0, 1]
                .map(|axis| from.sample[axis] + (SIDES[along][axis] & moves) + (SIDES[out][axis] & turns)),
            side: choose((out + 4 - TURN) % 4, out, along),
            address: choose(diagonal, ahead, from.address),
        }
    }

    /// Finds each outline, from the top left, and gives `visit` its vertices in order. `done` follows
    /// each outline, with whether it is a hole's.
    #[inline(always)]
    pub fn walk<S>(
        &self,
        state: &mut S,
        visit: impl Fn(&mut S, Crossing),
        mut done: impl FnMut(&mut S, bool),
    ) {
        const LEFT: usize = 2;
        let mut seen = vec![0_u64; self.bits.words().len()];
        let mut carry = 0;
        for (index, word) in self.bits.words().enumerate() {
            let starts = word & !(word << 1 | carry);
            carry = word >> 63;
            while starts & !seen[index] != 0 {
                let address = index * 64 + (starts & !seen[index]).trailing_zeros() as usize;
                let first = Crossing { sample: self.bits.locate(address), side: LEFT, address };
                let mut at = first;
                loop {
                    seen[at.address / 64] |= u64::from(at.side == LEFT) << (at.address % 64);
                    visit(state, at);
                    at = self.next(at);
                    if at.id() == first.id() {
                        break;
                    }
                }
                // An outline is met in its top row, and only above a hole is anything set.
                done(state, self.bits.get(first.sample[0] - 1, first.sample[1] - 1));
            }
        }
    }

    /// A number as good as random, for the line from sample (x, y) to the next along `axis`.
    #[inline(always)]
    pub fn noise(&self, [x, y]: [i32; 2], axis: usize) -> u32 {
        let key = self.seed | u64::from((x + 1) as u32 | ((y + 1) as u32) << 15 | (axis as u32) << 30);
        let mixed = (key ^ 0x2545_f491_4f6c_dd1d).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
    }

    /// How many units from `sample` the outline crosses the line to the next sample along `axis`.
    #[inline(always)]
    pub fn offset(&self, sample: [i32; 2], axis: usize) -> i32 {
        let jittered = UNIT / 2 + (((self.noise(sample, axis) as i32 >> 16) * self.jitter) >> 15);
        if !self.smooth {
            return jittered;
        }
        (jittered + self.evening(sample, axis)).clamp(Self::CLEARANCE, UNIT - Self::CLEARANCE)
    }

    /// The slide to where a blurred copy of the grid is half set. It fades with that copy's contrast,
    /// so specks and thin lines, which the blur would wipe out, keep most of their size.
    fn evening(&self, [x, y]: [i32; 2], axis: usize) -> i32 {
        const WEIGHTS: [i32; 5] = [1, 4, 6, 4, 1];
        const ROWS: [i32; 32] = {
            let (mut rows, mut at) = ([0; 32], 0);
            while at < 32 * 5 {
                rows[at / 5] += WEIGHTS[at % 5] * ((at / 5) >> (at % 5) & 1) as i32;
                at += 1;
            }
            rows
        };
        /// The difference between two blurred neighbours across a straight edge, of 256.
        const CONTRAST: i32 = 96;
        let blur = |x: i32, y: i32| -> i32 {
            (-2..)
                .zip(WEIGHTS)
                .map(|(dy, weight)| weight * ROWS[self.bits.window(x - 2, y + dy) as usize % 32])
                .sum()
        };
        let (near, far) = (blur(x, y), blur(x + SIDES[axis][0], y + SIDES[axis][1]));
        (near + far - 256) * (near - far) * (UNIT / 2) / (CONTRAST * CONTRAST)
    }

    #[inline(always)]
    pub fn point(&self, at: Crossing) -> Point {
        let (axis, side) = (at.side % 2, SIDES[at.side % 4]);
        let first = [at.sample[0] + side[0].min(0), at.sample[1] + side[1].min(0)];
        let offset = self.offset(first, axis);
        [first[0] * UNIT + offset * (1 - axis as i32), first[1] * UNIT + offset * axis as i32]
    }

    /// Gives `add` the vertex `at`, and then the points that smoothing puts before the next.
    #[inline(always)]
    pub fn points(&self, at: Crossing, mut add: impl FnMut(Point)) {
        add(self.point(at));
        if self.smooth {
            self.curve(at).into_iter().for_each(add);
        }
    }

    /// A curve from `from` to the next vertex, aimed by their neighbours. It is flattened as far as
    /// it must be to stay in its cell, and in sight of the corner that the cell's triangles share.
    pub fn curve(&self, from: Crossing) -> [Point; CURVE_POINTS] {
        let cell = [0, 1].map(|axis| from.sample[axis] - CORNERS[from.side % 4][axis]);
        let eye = CORNERS[usize::from(self.polygon(cell).places[0] / 2)].map(|side| (side * UNIT) as f32);
        let to = self.next(from);
        let [before, start, end, after] = [self.previous(from), from, to, self.next(to)].map(|crossing| {
            let point = self.point(crossing);
            [0, 1].map(|axis| (point[axis] - cell[axis] * UNIT) as f32)
        });
        let (chord, third) = (unit(sub(end, start)), length(sub(end, start)) / 3.0);
        let aims = [sub(start, before), sub(after, end)].map(|aim| unit(add(unit(aim), chord)));
        let bent = |bend: f32| -> [Vector; CURVE_POINTS] {
            let [first, last] = aims.map(|aim| scale(add(scale(aim, bend), scale(chord, 1.0 - bend)), third));
            let curve = [start, add(start, first), sub(end, last), end];
            [0.25, 0.5, 0.75].map(|t| bezier(curve, t).map(|units| (units + 0.5) as i32 as f32))
        };
        // These are whole numbers below 2^11, so the products are exact.
        let sound = |points: &[Vector; CURVE_POINTS]| {
            let all = [start, points[0], points[1], points[2], end];
            points.as_flattened().iter().all(|&units| units > 0.0 && units < UNIT as f32)
                && all.windows(2).all(|pair| cross(sub(pair[0], eye), sub(pair[1], eye)) > 0.0)
        };
        let points = [1.0, 0.5].into_iter().map(bent).find(sound).unwrap_or_else(|| bent(0.0));
        points.map(|point| [0, 1].map(|axis| point[axis] as i32 + cell[axis] * UNIT))
    }

    fn polygon(&self, [x, y]: [i32; 2]) -> Polygon {
        POLYGONS[case(self.bits.window(x, y), self.bits.window(x, y + 1))]
    }

    /// Gives `add` the corners of the fill in the cell whose top left sample is `cell`, in order.
    /// Each comes with its place in the [`Polygon`], unless smoothing added it.
    pub fn cell(&self, cell: [i32; 2], mut add: impl FnMut(Point, Option<u8>)) {
        let polygon = self.polygon(cell);
        for &place in &polygon.places[..usize::from(polygon.len)] {
            let side = usize::from(place / 2);
            let crossing = self.crossing([0, 1].map(|axis| cell[axis] + CORNERS[side][axis]), side);
            if place % 2 == 0 {
                add(crossing.sample.map(|sample| sample * UNIT), Some(place));
                continue;
            }
            add(self.point(crossing), Some(place));
            if self.smooth && self.bits.at(crossing.address) {
                self.curve(crossing).into_iter().for_each(|point| add(point, None));
            }
        }
    }
}
