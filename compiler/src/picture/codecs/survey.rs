//! Tells a painting from flat art, by a few short lines of it.

use std::sync::LazyLock;

use super::{Pixel, residual};
use crate::picture::Bitmap;

/// The most lines that are looked at, and the most pixels in each.
const LINES: usize = 24;
const LINE_LEN: usize = 96;

/// About the bits that zstd spends on a pixel as it is: if it is as a neighbour, if its colour has come up
/// before, and otherwise.
const REPEATED: u32 = 1;
const KNOWN: u32 = 9;
const NEW: u32 = 23;

/// Whether `bitmap` is better stored as differences from neighbours.
pub fn is_painted(bitmap: &Bitmap) -> bool {
    let [width, height] = bitmap.size.map(|side| side as usize);
    let pixels = bitmap.pixels.as_chunks::<4>().0;
    let (lines, len) = ((height / 16).clamp(3, LINES).min(height - 1), width.min(LINE_LEN));
    let (mut seen, mut as_it_is, mut as_steps) = ([0u32; 256], 0, 0);
    for line in 0..lines {
        // Seven and the number of lines seldom share a factor, so the lines lie all over the picture.
        let (x, y) =
            ((width - len) * (line * 7 % lines) / lines, 1 + (height - 1) * (2 * line + 1) / (2 * lines));
        let [row, above] = [y, y - 1].map(|y| &pixels[y * width + x..][..len]);
        for (pair, over) in row.windows(2).zip(above.windows(2)).filter(|(pair, _)| pair[1] != [0; 4]) {
            let word = u32::from_le_bytes(pair[1]);
            let known = std::mem::replace(&mut seen[crate::picture::slot(word, 8)], word) == word;
            let is_repeated = (pair[1] == pair[0]) | (pair[1] == over[1]);
            as_it_is += [NEW, KNOWN, REPEATED, REPEATED][2 * usize::from(is_repeated) + usize::from(known)];
            as_steps += bits(residual(pair[1], pair[0], over[1], over[0]));
        }
    }
    as_steps < as_it_is
}

/// About the bits that zstd spends on these differences.
fn bits(steps: Pixel) -> u32 {
    static BITS: LazyLock<[u8; 256]> = LazyLock::new(|| {
        std::array::from_fn(|step| {
            (step as i8).unsigned_abs().checked_ilog2().map_or(0, |log| 4 + 3 * log as u8 / 2)
        })
    });
    1 + steps.into_iter().map(|step| u32::from(BITS[usize::from(step)])).sum::<u32>()
}
