//! Marching squares: how an outline goes from cell to cell, and where its vertices lie.

use std::hint::select_unpredictable;

use super::Vector;
use super::bits::Bits;
use crate::format::{Edge, Tile};

const UNIT: i32 = Tile::UNIT;

/// How many samples away a change can move the outline in a cell: the reach of the blur, of a
/// curve's neighbours, and of the cell itself.
pub(super) fn influence(edge: Edge) -> i32 {
    if edge.smooth { 4 } else { 1 }
}

/// A point in [`Tile::UNIT`]s from sample (0, 0).
pub(super) type Point = [i32; 2];

pub(super) fn to_cells(point: Point) -> Vector {
    point.map(|units| units as f32 / UNIT as f32)
}

/// The four sides of a sample, clockwise from the right.
pub(super) const SIDES: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// A sample's place in one number, so that a step is one addition. With [`DOWNWARD`] added or not, it
/// also names the line from that sample to the next below it or to its right.
pub(super) const fn key([x, y]: [i32; 2]) -> u32 {
    (x + 1 + (y + 1) * ROW_KEYS) as u32
}

const ROW_KEYS: i32 = 1 << 15;
pub(super) const DOWNWARD: u32 = 1 << 30;

#[inline(always)]
fn sample(key: u32) -> [i32; 2] {
    [(key % ROW_KEYS as u32) as i32 - 1, (key % DOWNWARD / ROW_KEYS as u32) as i32 - 1]
}

/// A vertex of an outline: a set sample, and a side on which its neighbour is clear.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    key: u32,
    side: u32,
    address: usize,
}

impl Crossing {
    /// A number that no other crossing of the grid has.
    pub(super) fn id(self) -> u32 {
        self.address as u32 * 4 + self.side
    }

    /// The number of its side, among [`SIDES`].
    pub(super) fn side(self) -> usize {
        self.side as usize % 4
    }

    /// The set sample.
    pub(super) fn inside(self) -> [i32; 2] {
        sample(self.key)
    }

    /// The clear neighbour.
    pub(super) fn outside(self) -> [i32; 2] {
        [0, 1].map(|axis| self.inside()[axis] + SIDES[self.side()][axis])
    }

    /// The [`key`] of the line between the two.
    #[inline(always)]
    pub(super) fn line(self) -> u32 {
        const LINES: [i32; 4] = [0, DOWNWARD as i32, -1, DOWNWARD as i32 - ROW_KEYS];
        self.key.wrapping_add_signed(LINES[self.side()])
    }
}

/// The outlines of a grid, as functions of place: nothing is stored.
#[derive(Clone, Copy)]
pub(super) struct Contour<'a> {
    pub bits: &'a Bits,
    pub smooth: bool,
    /// In units.
    jitter: i16,
    seed: u32,
    /// What a step to each side adds to an address, and to a key. They go round twice, so that
    /// turning needs no remainder.
    steps: [isize; 8],
    keys: [i32; 8],
}

impl<'a> Contour<'a> {
    /// The least distance from a vertex to a sample, in units, so that no triangle is flat.
    const CLEARANCE: i32 = UNIT / 16;

    pub(super) fn new(bits: &'a Bits, edge: Edge) -> Self {
        let jitter = ((edge.jitter * UNIT as f32) as i32).clamp(0, UNIT / 2 - Self::CLEARANCE);
        let sides = [0, 1, 2, 3, 0, 1, 2, 3].map(|side| SIDES[side]);
        let steps = sides.map(|[x, y]| bits.address(x, y) as isize - bits.address(0, 0) as isize);
        let keys = sides.map(|[x, y]| x + y * ROW_KEYS);
        Self {
            bits,
            smooth: edge.smooth,
            jitter: jitter as i16,
            seed: edge.seed.wrapping_mul(0x2c1b_3c6d),
            steps,
            keys,
        }
    }

    /// The same, but known at compile time not to be smooth, so that a hot loop need not ask.
    #[inline(always)]
    pub(super) fn plain(self) -> Self {
        Self { smooth: false, ..self }
    }

    pub(super) fn crossing(&self, sample: [i32; 2], side: usize) -> Crossing {
        Crossing { key: key(sample), side: side as u32, address: self.bits.address(sample[0], sample[1]) }
    }

    /// The vertex after `from`, with the inside on the right.
    #[inline(always)]
    pub(super) fn next(&self, from: Crossing) -> Crossing {
        self.step::<1>(from)
    }

    #[inline(always)]
    pub(super) fn previous(&self, from: Crossing) -> Crossing {
        self.step::<3>(from)
    }

    /// The diagonal neighbour is tried first, which joins saddles. An outline's turns are as good
    /// as random, so this selects where it might branch.
    #[inline(always)]
    fn step<const TURN: u32>(&self, from: Crossing) -> Crossing {
        let (out, along) = (from.side % 4, from.side % 4 + TURN);
        let moved = |from: Crossing, to: u32, side| Crossing {
            key: from.key.wrapping_add_signed(self.keys[to as usize]),
            side,
            address: from.address.wrapping_add_signed(self.steps[to as usize]),
        };
        let ahead = moved(from, along, out);
        let diagonal = moved(ahead, out, (along + 2) % 4);
        let choose = |set: Crossing, or: Crossing| {
            let is_set = self.bits.at(set.address);
            Crossing {
                key: select_unpredictable(is_set, set.key, or.key),
                side: select_unpredictable(is_set, set.side, or.side),
                address: select_unpredictable(is_set, set.address, or.address),
            }
        };
        choose(diagonal, choose(ahead, Crossing { side: along % 4, ..from }))
    }

    /// Finds each outline, from the top left, and gives `visit` its vertices in order. `done` follows
    /// each outline, with whether it is a hole's.
    #[inline(always)]
    pub(super) fn walk<S>(
        &self,
        state: &mut S,
        visit: impl Fn(&mut S, Crossing),
        mut done: impl FnMut(&mut S, bool),
    ) {
        const LEFT: u32 = 2;
        let mut seen = vec![0_u64; self.bits.words().len()];
        let mut carry = 0;
        for (index, word) in self.bits.words().enumerate() {
            let starts = word & !(word << 1 | carry);
            carry = word >> 63;
            while starts & !seen[index] != 0 {
                let address = index * 64 + (starts & !seen[index]).trailing_zeros() as usize;
                let [x, y] = self.bits.locate(address);
                let first = Crossing { key: key([x, y]), side: LEFT, address };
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
                done(state, self.bits.get(x - 1, y - 1));
            }
        }
    }

    /// A number as good as random for a line, by its [`key`]. No two lines have the same.
    #[inline(always)]
    pub(super) fn noise(&self, line: u32) -> u32 {
        let mixed = (line ^ self.seed).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
    }

    /// How many units along a line the outline crosses it.
    #[inline(always)]
    pub(super) fn offset(&self, line: u32) -> i32 {
        let jittered = UNIT / 2 + (((self.noise(line) as i32 >> 16) * i32::from(self.jitter)) >> 15);
        if !self.smooth {
            return jittered;
        }
        let slide = self.evening(sample(line), (line / DOWNWARD) as usize % 2);
        (jittered + slide).clamp(Self::CLEARANCE, UNIT - Self::CLEARANCE)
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
    pub(super) fn point(&self, at: Crossing) -> Point {
        self.point_on(at.line())
    }

    /// Where the outline crosses a line.
    #[inline(always)]
    pub(super) fn point_on(&self, line: u32) -> Point {
        let ([x, y], offset) = (sample(line), self.offset(line));
        let down = if line & DOWNWARD == 0 { 0 } else { offset };
        [x * UNIT + offset - down, y * UNIT + down]
    }

    /// Gives `add` the vertex `at`, and then the points that smoothing puts before the next.
    #[inline(always)]
    pub(super) fn points(&self, at: Crossing, mut add: impl FnMut(Point)) {
        add(self.point(at));
        if self.smooth {
            self.curve(at).into_iter().for_each(add);
        }
    }
}
