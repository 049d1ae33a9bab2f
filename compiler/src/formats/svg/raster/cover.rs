//! Says how much of each pixel a polygon covers, in whole numbers, so that every processor agrees.
//!
//! Each line adds the area to its right to the cells that it passes through, and a sweep along each row
//! sums those. That is exact unless outlines wind both ways, or more than once, within a pixel: a shape that
//! meets its mirror image would have a seam. The sweep tells, and such a shape is sampled along lines instead.

use std::ops::Range;

use super::polygon::{Line, ONE};

/// About how many cells are held at once, so that they stay in the processor's cache.
const CELLS: usize = 1 << 16;

/// Parts that wind the same way may overlap, as the sides of a stroke do at a corner, in up to this share of
/// a shape. Past that, it probably goes over its own edges again.
const MOST_OVERLAP: f32 = 0.4;

/// So many thin lines are a texture, in which coarser samples do not show.
const MANY_LINES: usize = 2000;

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

/// A pixel that the outline passes through. They come row by row, from the left.
#[derive(Clone, Copy)]
pub struct Edge {
    /// Up to the width itself, which is no pixel.
    pub x: u32,
    pub y: u32,
    pub level: u8,
    /// The level of the pixels between it and the next. It is 0 at the end of a row.
    pub after: u8,
}

#[derive(Default)]
pub struct Cover {
    /// For each pixel of some rows: the height of the lines in it, and twice the area to their right.
    /// All are 0 between shapes.
    cells: Vec<[i32; 2]>,
    /// A bit for each cell that a line has touched.
    touched: Vec<u64>,
    /// The cells in a row: a multiple of 64.
    stride: usize,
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
        self.stride = (width as usize + 1).next_multiple_of(64);
        let count = (CELLS / self.stride).max(64).min(height as usize);
        if self.cells.len() < count * self.stride {
            self.cells.resize(count * self.stride, [0; 2]);
            self.touched.resize(count * self.stride / 64, 0);
        }
        for top in (0..height as i32).step_by(count) {
            let rows = top..(top + count as i32).min(height as i32);
            let is_summed = is_smooth && kind != Kind::Doubled;
            if is_summed {
                lines.iter().for_each(|line| self.line(line, &rows));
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
        let at = row + (left >> 8) as usize;
        let [sum, area] = &mut self.cells[at];
        *sum = sum.wrapping_add(height);
        *area = area.wrapping_add(height * (2 * ((left | (ONE - 1)) + 1) - left - right));
        self.touched[at / 64] |= 1 << (at % 64);
    }

    #[inline]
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

    /// Turns the cells into edges, and says whether those show the shape as it is.
    fn sweep(&mut self, rows: &Range<i32>, kind: Kind) -> bool {
        // Sixteen steps look the same as more, and make flat art a third smaller.
        let step = if kind == Kind::Hairline { 1 } else { 16 };
        let level = |amount: i32| ((amount.abs() + step / 2) & -step).min(255) as u8;
        let (mut signed, mut whole, mut overlap) = (0i64, 0i64, 0i64);
        let mut count = |amount: i32, pixels: usize| {
            let [amount, pixels] = [i64::from(amount), pixels as i64];
            signed += amount * pixels;
            whole += amount.abs() * pixels;
            overlap += (amount.abs() - i64::from(ONE)).max(0) * pixels;
        };
        self.edges.clear();
        let cells = self.cells.chunks_exact_mut(self.stride);
        for ((y, cells), words) in
            rows.clone().zip(cells).zip(self.touched.chunks_exact_mut(self.stride / 64))
        {
            let (mut sum, mut next) = (0i32, 0);
            for (start, word) in (0..).step_by(64).zip(words) {
                let mut bits = std::mem::take(word);
                while bits != 0 {
                    let x = start + bits.trailing_zeros() as usize;
                    let [height, area] = std::mem::take(&mut cells[x]);
                    let own = sum.wrapping_add(area / (2 * ONE));
                    count(sum, x - next);
                    count(own, 1);
                    (sum, next, bits) = (sum.wrapping_add(height), x + 1, bits & (bits - 1));
                    self.edges.push(Edge { x: x as u32, y: y as u32, level: level(own), after: level(sum) });
                }
            }
        }
        let is_slight = |amount: i64| amount <= i64::from(ONE / 4);
        let (is_one_way, may_overlap) =
            (is_slight(whole - signed.abs()), (overlap as f32) < (whole - overlap) as f32 * MOST_OVERLAP);
        match kind {
            _ if is_one_way && is_slight(overlap) => true,
            Kind::Stroke | Kind::Hairline => may_overlap,
            Kind::NonZero => may_overlap && is_one_way,
            Kind::EvenOdd | Kind::Doubled => false,
        }
    }
}
