//! A tile as rows of bits, and ways through them that take few branches.

use std::hint::select_unpredictable;

use crate::format::Tile;
use crate::paint::bits::ones;

pub(super) const SIDE: usize = Tile::SIDE as usize;

/// A row's cells, and the samples at their corners.
pub(super) const CELLS: u64 = (1 << SIDE) - 1;
pub(super) const SAMPLES: u64 = (1 << (SIDE + 1)) - 1;
/// One bit for each sample or cell of a tile, row by row.
pub(super) type Rows = [u64; SIDE + 1];

/// A list in a buffer that is large enough, so that adding to it takes no branch.
pub(super) struct List<'a, T, const N: usize> {
    pub buffer: &'a mut [T; N],
    pub len: usize,
}

impl<'a, T, const N: usize> List<'a, T, N> {
    pub(super) fn new(buffer: &'a mut [T; N]) -> Self {
        Self { buffer, len: 0 }
    }

    /// Returns the new item's number.
    #[inline(always)]
    pub(super) fn push(&mut self, item: T) -> u16 {
        self.push_if(item, true)
    }

    #[inline(always)]
    pub(super) fn push_if(&mut self, item: T, wanted: bool) -> u16 {
        let number = self.len;
        self.buffer[number % N] = item;
        self.len += usize::from(wanted);
        number as u16
    }
}

/// The cells of row `y` that the outline cuts.
#[inline(always)]
pub(super) fn cut(set: &Rows, full: &Rows, y: usize) -> u64 {
    let either = set.get(y + 1).map_or(0, |below| set[y] | below);
    (either | either >> 1) & !full[y] & CELLS
}

/// Calls `visit(x, y)` for each set bit of each `row(y)`, in one loop: the end of each row would be a
/// branch that cannot be foreseen.
#[inline(always)]
pub(super) fn each_one(row: impl Fn(usize) -> u64, mut visit: impl FnMut(usize, usize)) {
    const Y: usize = 58;
    let mut rows = [0; 2 * SIDE];
    let mut list = List::new(&mut rows);
    for y in 0..SIDE + 1 {
        list.push_if(row(y) | (y as u64) << Y, row(y) != 0);
    }
    list.push(0);
    let (mut row, mut next) = (rows[0], 1);
    while row != 0 {
        visit(row.trailing_zeros() as usize, (row >> Y) as usize);
        row &= row - 1;
        let ended = row << (64 - Y) == 0;
        row = select_unpredictable(ended, rows[next % rows.len()], row);
        next += usize::from(ended);
    }
}

/// Bit `x` of each row.
#[inline(always)]
pub(super) fn column(rows: &Rows, x: usize) -> u64 {
    rows.iter().rev().fold(0, |column, row| column << 1 | row >> x & 1)
}

/// Where each run of set bits starts and ends.
#[inline(always)]
pub(super) fn runs(word: u64) -> impl Iterator<Item = [usize; 2]> {
    ones(word & !(word << 1)).zip(ones(!word & word << 1)).map(Into::into)
}
