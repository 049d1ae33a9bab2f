//! Says how much of each pixel a polygon covers, in the same way on every processor.
//!
//! Each line adds the area to its right to the cells that it passes through, and a sweep along each row
//! sums those. That is exact unless outlines wind both ways, or more than once, within a pixel: a shape that
//! meets its mirror image would have a seam. The sweep tells, and such a shape is sampled along lines instead.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

use super::polygon::{Line, ONE};

/// The pixels of a row that are swept, and then painted, in one step.
pub const BLOCK: usize = 8;

/// About how many cells are held at once, so that they stay in the processor's cache.
const CELLS: usize = 1 << 16;

/// Parts that wind the same way may overlap, as the sides of a stroke do at a corner, in up to this share of
/// a shape. Past that, it probably goes over its own edges again.
const MOST_OVERLAP: f32 = 0.4;

/// So many thin lines are a texture, in which coarser samples do not show.
const MANY_LINES: usize = 2000;

/// How many places are taken from a word of bits in one step. Taking too many is quicker than a branch for each.
const AT_ONCE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    NonZero,
    EvenOdd,
    Stroke,
    /// A stroke under a pixel wide, which is all edge.
    Hairline,
    /// One whose parts probably share edges, which sums would count twice.
    Doubled,
}

/// A block of pixels that the outline passes through. They come row by row, from the left.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    /// Of its first pixel.
    pub x: u32,
    pub y: u32,
    /// Each is up to 255, and 0 past the area's side.
    pub levels: [u32; BLOCK],
    /// The level of the pixels between it and the next. It is 0 at the end of a row.
    pub after: u32,
}

/// For each pixel of a block: the height of the lines in it, and twice the area to their right.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Cells {
    heights: [i32; BLOCK],
    areas: [i32; BLOCK],
}

#[derive(Default)]
pub struct Cover {
    /// Those of some rows. All are 0 between shapes.
    blocks: Vec<Cells>,
    /// A bit for each block that a line has touched.
    touched: Vec<u64>,
    /// The blocks in a row.
    stride: usize,
    /// Room for the places of the touched blocks.
    places: Vec<u32>,
    edges: Vec<Edge>,
}

impl Cover {
    /// Gives `paint` the edges of an area of this size, some rows at a time.
    pub fn shape(
        &mut self,
        lines: &mut [Line],
        (kind, is_smooth): (Kind, bool),
        [width, height]: [u32; 2],
        mut paint: impl FnMut(&[Edge]),
    ) {
        self.stride = width as usize / BLOCK + 1;
        let count = (CELLS / BLOCK / self.stride).max(64).min(height as usize);
        if self.blocks.len() < count * self.stride {
            self.blocks.resize(count * self.stride, Cells::default());
            self.touched.resize(self.blocks.len().div_ceil(64), 0);
            self.places.resize(self.blocks.len() + AT_ONCE, 0);
        }
        for top in (0..height as i32).step_by(count) {
            let rows = top..(top + count as i32).min(height as i32);
            let is_summed = is_smooth && kind != Kind::Doubled;
            if is_summed {
                self.sum(lines, rows.clone());
            }
            if !is_summed || !self.sweep(&rows, kind) {
                self.sample(lines, &rows, kind, is_smooth);
                self.sweep(&rows, kind);
            }
            paint(&self.edges);
        }
    }

    /// Adds a part of a line, of this signed `height`, that runs from one x to another in one cell of a `row`.
    #[inline(always)]
    fn add(&mut self, row: usize, height: i32, [left, right]: [i32; 2]) {
        let (at, lane) = (row + (left >> 8) as usize / BLOCK, (left >> 8) as usize % BLOCK);
        let Cells { heights, areas } = &mut self.blocks[at];
        heights[lane] = heights[lane].wrapping_add(height);
        areas[lane] = areas[lane].wrapping_add(height * (2 * ((left | (ONE - 1)) + 1) - left - right));
        self.touched[at / 64] |= 1 << (at % 64);
    }

    /// Not inlined, so that its loop has the processor's registers to itself.
    #[inline(never)]
    fn sum(&mut self, lines: &[Line], rows: Range<i32>) {
        lines.iter().for_each(|line| self.line(line, &rows));
    }

    #[inline(always)]
    fn line(&mut self, line: &Line, rows: &Range<i32>) {
        let (mut y, end) = (line.top[1].max(rows.start * ONE), line.bottom[1].min(rows.end * ONE));
        if y >= end {
            return;
        }
        let x_at = line.course();
        let (mut x, mut row) = (x_at(y), ((y >> 8) - rows.start) as usize * self.stride);
        while y < end {
            let next_y = ((y | (ONE - 1)) + 1).min(end);
            let (next_x, height) = (x_at(next_y), (next_y - y) * line.way);
            let (start, right) = (x.min(next_x), x.max(next_x));
            let (mut left, mut side, mut done) = (start, (start | (ONE - 1)) + 1, 0);
            while side < right {
                let so_far = (i64::from(height) * i64::from(side - start) / i64::from(right - start)) as i32;
                self.add(row, so_far - done, [left, side]);
                (left, side, done) = (side, side + ONE, so_far);
            }
            self.add(row, height - done, [left, right]);
            (x, y, row) = (next_x, next_y, row + self.stride);
        }
    }

    /// Adds the stretches that are inside the shape, along a few level lines in each row.
    fn sample(&mut self, lines: &mut [Line], rows: &Range<i32>, kind: Kind, is_smooth: bool) {
        let (pitch, grid) = match kind {
            _ if !is_smooth => (ONE, ONE),
            Kind::Hairline if lines.len() < MANY_LINES => (ONE / 16, 1),
            _ => (ONE / 4, 1),
        };
        let inside = if kind == Kind::EvenOdd { 1 } else { -1 };
        lines.sort_unstable_by_key(|line| line.top[1]);
        let (mut waiting, mut crossing) = (lines.iter().peekable(), Vec::new());
        for y in (rows.start * ONE + pitch / 2..rows.end * ONE).step_by(pitch as usize) {
            while let Some(line) = waiting.next_if(|line| line.top[1] < y) {
                crossing.extend((line.bottom[1] >= y).then(|| (0, line, line.course())));
            }
            crossing.retain_mut(|(x, line, x_at)| (*x = x_at(y), line.bottom[1] >= y).1);
            crossing.sort_by_key(|(x, ..)| *x);
            let (row, mut winding) = (((y >> 8) - rows.start) as usize * self.stride, 0);
            for (x, line, _) in &crossing {
                let change = i32::from((winding + line.way) & inside != 0) - i32::from(winding & inside != 0);
                self.add(row, change * pitch, [(x + grid / 2) & -grid; 2]);
                winding += line.way;
            }
        }
    }

    /// Moves the touched blocks of so many `rows` from the bits to the places, and counts them.
    #[inline(always)]
    fn list_touched(&mut self, rows: usize) -> usize {
        let (mut len, places) = (0, &mut self.places[..]);
        let words = (0u32..).step_by(64).zip(&mut self.touched[..(rows * self.stride).div_ceil(64)]);
        for (start, word) in words.filter(|(_, word)| **word != 0) {
            let (mut bits, mut at) = (std::mem::take(word), len);
            len += bits.count_ones() as usize;
            while at < len {
                for place in &mut places[at..at + AT_ONCE] {
                    (*place, bits) = (start + bits.trailing_zeros(), bits & bits.wrapping_sub(1));
                }
                at += AT_ONCE;
            }
        }
        len
    }

    /// Turns the cells into edges. Gives how much of them is wound one way, the other way, and more than once.
    #[inline(always)]
    fn edges<S: Simd>(&mut self, simd: S, rows: &Range<i32>, step: i32) -> [f32; 3] {
        let (len, stride) = (self.list_touched(rows.len()), self.stride as u64);
        let (blocks, zero) = (&mut self.blocks[..], i32x8::splat(simd, 0));
        // Each row sums to 0, so all are swept as one. Multiplying by `inverse` divides by the stride.
        let (mut sum, mut next, inverse) = (zero, 0, (1u64 << 44).div_ceil(stride));
        let mut wound = [f32x8::splat(simd, 0.0); 3];
        self.edges.resize(len, Edge::default());
        for (edge, &at) in self.edges.iter_mut().zip(&self.places) {
            let Cells { heights, areas } = std::mem::take(&mut blocks[at as usize]);
            let (heights, areas) = (i32x8::load_array(simd, heights), i32x8::load_array(simd, areas));
            let mut sums = heights + zero.slide::<7>(heights);
            sums += zero.slide::<6>(sums);
            sums += zero.slide::<4>(sums);
            let own = sum + sums - heights + ((areas + ((areas >> 31) & (2 * ONE - 1))) >> 9);
            count(&mut wound, sum, (at - next) as f32);
            count(&mut wound, own, 1.0);
            (sum, next) = (sum + sums[BLOCK - 1], at + 1);
            let row = (u64::from(at) * inverse) >> 44;
            let (x, y) = ((at - (row * stride) as u32) * BLOCK as u32, row as u32 + rows.start as u32);
            *edge = Edge { x, y, levels: levels(own, step), after: levels(sum, step)[0] };
        }
        // In this order on every processor.
        wound.map(|lanes| lanes.iter().sum())
    }

    /// Makes the edges, and says whether those show the shape as it is.
    fn sweep(&mut self, rows: &Range<i32>, kind: Kind) -> bool {
        // Sixteen steps look the same as more, and make flat art a third smaller.
        let step = if kind == Kind::Hairline { 1 } else { 16 };
        let [down, up, overlap] = dispatch!(Level::new(), simd => self.edges(simd, rows, step));
        let is_slight = |amount: f32| amount <= (ONE / 4) as f32;
        let (is_one_way, may_overlap) =
            (is_slight(2.0 * down.min(up)), overlap < (down + up - overlap) * MOST_OVERLAP);
        match kind {
            _ if is_one_way && is_slight(overlap) => true,
            Kind::Stroke | Kind::Hairline => may_overlap,
            Kind::NonZero => may_overlap && is_one_way,
            Kind::EvenOdd | Kind::Doubled => false,
        }
    }
}

/// Adds to each sum of [`Cover::edges`] its part of `amounts`, so many `times`. The sums choose how a shape is drawn, so
/// they have eight lanes and no fused multiply-add, whatever the processor offers.
#[inline(always)]
fn count<S: Simd>([down, up, overlap]: &mut [f32x8<S>; 3], amounts: i32x8<S>, times: f32) {
    let amounts: f32x8<S> = amounts.to_float();
    *down += amounts.max(0.0) * times;
    *up -= amounts.min(0.0) * times;
    *overlap += (amounts.abs() - ONE as f32).max(0.0) * times;
}

#[inline(always)]
fn levels<S: Simd>(amounts: i32x8<S>, step: i32) -> [u32; BLOCK] {
    ((amounts.abs() + step / 2) & -step).min(255).cast_unsigned().to_array()
}
