//! A grid of bits, with a clear margin so that reading near its edge needs no special case.

use std::fmt;
use std::ops::Range;

use crate::format::{MAX_SIDE, Tile};

/// Clear samples before the first row and column. There are as many after the last tile.
const MARGIN: i32 = 8;

/// A grid of samples, each set or clear. Everything outside it is clear.
#[derive(Clone, PartialEq, Eq)]
pub struct Bits {
    size: [u32; 2],
    /// Bits from one row to the next: a multiple of 64.
    stride: usize,
    bytes: Vec<u8>,
}

impl Bits {
    /// A clear grid of `size` samples.
    ///
    /// # Panics
    ///
    /// If a side is over 16,384.
    pub fn new(size: [u32; 2]) -> Self {
        assert!(size.iter().all(|&side| side <= MAX_SIDE), "a grid of {size:?} has a side over {MAX_SIDE}");
        let [width, height] = tiles(size).map(|tiles| tiles * Tile::SIDE as usize + 2 * MARGIN as usize);
        let stride = width.next_multiple_of(64);
        Self { size, stride, bytes: vec![0; stride / 8 * height + 8] }
    }

    /// A grid in which `set(x, y)` decides each sample. It panics as [`Bits::new`] does.
    pub fn from_fn(size: [u32; 2], mut set: impl FnMut(u32, u32) -> bool) -> Self {
        Self::from_words(size, |x, y, count| {
            (0..count).fold(0, |word, at| word | u32::from(set(x + at, y)) << at)
        })
    }

    /// The grid of a mask, in which a pixel that is light and opaque is set. `pixels` holds straight
    /// RGBA for each sample, row by row.
    pub fn from_mask(size: [u32; 2], pixels: &[[u8; 4]]) -> Self {
        Self::from_fn(size, |x, y| {
            let [red, green, blue, alpha] = pixels[y as usize * size[0] as usize + x as usize].map(u32::from);
            (alpha >= 128) & (77 * red + 150 * green + 29 * blue >= 128 * 256)
        })
    }

    /// A grid whose sample (x, y) is bit `y * width + x` of `bytes`, low bit first. `None` if a side
    /// is too long, or there are not exactly as many bytes as that takes.
    pub fn from_packed(size: [u32; 2], bytes: &[u8]) -> Option<Self> {
        if size.iter().any(|&side| side > MAX_SIDE) || bytes.len() != (size[0] * size[1]).div_ceil(8) as usize
        {
            return None;
        }
        let padded = [bytes, &[0; 8]].concat();
        Some(Self::from_words(size, |x, y, count| {
            (load(&padded, (y * size[0] + x) as usize) & ((1 << count) - 1)) as u32
        }))
    }

    /// Calls `word(x, y, count)` for up to 32 samples of a row at a time.
    fn from_words(size: [u32; 2], mut word: impl FnMut(u32, u32, u32) -> u32) -> Self {
        let mut bits = Self::new(size);
        for y in 0..size[1] {
            for x in (0..size[0]).step_by(32) {
                bits.flip(x as i32, y as i32, word(x, y, (size[0] - x).min(32)));
            }
        }
        bits
    }

    /// The bytes that [`Bits::from_packed`] takes.
    pub fn to_packed(&self) -> Vec<u8> {
        let [width, height] = self.size;
        let len = (width * height).div_ceil(8) as usize;
        let mut bytes = vec![0; len + 8];
        for y in 0..height {
            for x in (0..width).step_by(32) {
                flip(&mut bytes, (y * width + x) as usize, self.window(x as i32, y as i32) as u32);
            }
        }
        bytes.truncate(len);
        bytes
    }

    /// Samples across and down.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether a sample is set.
    pub fn get(&self, x: i32, y: i32) -> bool {
        (x as u32) < self.size[0] && (y as u32) < self.size[1] && self.at(self.address(x, y))
    }

    /// How many samples are set.
    pub fn count(&self) -> u64 {
        self.words().map(|word| u64::from(word.count_ones())).sum()
    }

    /// Whether no sample is set.
    pub fn is_blank(&self) -> bool {
        self.words().all(|word| word == 0)
    }

    /// Sets or clears those of the `columns` in row `y` that are on the grid.
    pub fn set_run(&mut self, y: i32, columns: Range<i32>, set: bool) {
        self.change_run(y, columns, set, |_, _| ());
    }

    /// As [`Bits::set_run`], telling `flipped(x, mask)` which samples from `x` on have changed.
    pub(super) fn change_run(
        &mut self,
        y: i32,
        columns: Range<i32>,
        set: bool,
        mut flipped: impl FnMut(i32, u32),
    ) {
        if y as u32 >= self.size[1] {
            return;
        }
        let end = columns.end.min(self.size[0] as i32);
        for x in (columns.start.max(0)..end).step_by(32) {
            let now = self.window(x, y) as u32;
            let mask = if set { !now } else { now } & u32::MAX >> (32 - (end - x).min(32));
            if mask != 0 {
                self.flip(x, y, mask);
                flipped(x, mask);
            }
        }
    }

    /// Flips sample (x + n, y) for each bit n of `mask`. All of those are on the grid.
    pub(super) fn flip(&mut self, x: i32, y: i32, mask: u32) {
        let at = self.address(x, y);
        flip(&mut self.bytes, at, mask);
    }

    /// The samples of a row from `x` on, as far as the margin goes and at most 57.
    #[inline]
    pub(super) fn window(&self, x: i32, y: i32) -> u64 {
        load(&self.bytes, self.address(x, y))
    }

    /// The [windows](Self::window) of `N` rows, from row `y` down.
    #[inline]
    pub(super) fn windows<const N: usize>(&self, x: i32, y: i32) -> [u64; N] {
        let first = self.address(x, y);
        std::array::from_fn(|row| load(&self.bytes, (first / 8 + row * (self.stride / 8)) * 8) >> (first % 8))
    }

    /// The number of a sample's bit.
    #[inline]
    pub(super) fn address(&self, x: i32, y: i32) -> usize {
        (y + MARGIN) as usize * self.stride + (x + MARGIN) as usize
    }

    /// The sample at an address.
    pub(super) fn locate(&self, address: usize) -> [i32; 2] {
        [address % self.stride, address / self.stride].map(|place| place as i32 - MARGIN)
    }

    #[inline]
    pub(super) fn at(&self, address: usize) -> bool {
        self.bytes[address / 8] >> (address % 8) & 1 != 0
    }

    /// All bits, in the order of their addresses.
    pub(super) fn words(&self) -> impl ExactSizeIterator<Item = u64> {
        self.bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bits({} of {} by {} set)", self.count(), self.size[0], self.size[1])
    }
}

/// How many pairs of neighbours differ, which is the number of vertices in the outlines.
pub fn edge_count(bits: &Bits) -> u64 {
    let pairs = |step: usize| {
        (0..bits.bytes.len() * 8 - 64 - step).step_by(32).map(move |at| {
            u64::from(((load(&bits.bytes, at) ^ load(&bits.bytes, at + step)) as u32).count_ones())
        })
    };
    pairs(1).chain(pairs(bits.stride)).sum()
}

/// Tiles across and down a grid of `size`, which has one more cell than samples each way.
pub(super) fn tiles(size: [u32; 2]) -> [usize; 2] {
    size.map(|side| (side as usize + 1).div_ceil(Tile::SIDE as usize))
}

/// The places of the set bits of `word`, lowest first.
#[inline]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

#[inline]
fn load(bytes: &[u8], bit: usize) -> u64 {
    let eight = bytes[bit / 8..bit / 8 + 8].try_into().expect("the range is 8 long");
    u64::from_le_bytes(eight) >> (bit % 8)
}

fn flip(bytes: &mut [u8], bit: usize, mask: u32) {
    let word = load(bytes, bit & !7) ^ u64::from(mask) << (bit % 8);
    bytes[bit / 8..bit / 8 + 8].copy_from_slice(&word.to_le_bytes());
}
