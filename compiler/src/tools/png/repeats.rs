//! Finds the repeats in a PNG's rows. It steps by pixels and tries few places, where zlib tries many at every byte.

use super::deflate::{Block, WINDOW};

/// The bytes that follow the last row, so that any pixel starts a whole word.
pub const SLACK: usize = 16;

const HASH_BITS: u32 = 12;

/// A repeat of so many bytes is taken without a look at the other places.
const LONG_ENOUGH: usize = 64;

/// Adds rows of `line` bytes to `block`, each a filter's number and then pixels. A lone pixel is worth a repeat only if
/// they are `unfiltered`: small differences cost less as they are.
pub fn find(rows: &[u8], line: usize, unfiltered: bool, block: &mut Block) {
    let word = |at: usize| u64::from_le_bytes(*rows[at..].first_chunk().expect("the slack follows"));
    let hash = |word: u64| (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize;
    // Where each pixel, and each pair of them, was last seen.
    let (mut pixels, mut pairs) = ([0u32; 1 << HASH_BITS], [0u32; 1 << HASH_BITS]);
    let mut see = |at: usize, word: u64| {
        let places = [&mut pixels[hash(word << 32)], &mut pairs[hash(word)]];
        places.map(|place| at - std::mem::replace(place, at as u32) as usize)
    };
    for start in (0..rows.len() - SLACK).step_by(line) {
        block.byte(rows[start]);
        let (mut at, end) = (start + 1, start + line);
        let above = if start > 0 && line <= WINDOW { line } else { 1 };
        while at < end {
            let pair = word(at);
            let [to_pixel, to_pair] =
                see(at, pair).map(|distance| if distance <= WINDOW { distance } else { above });
            let distances = [at.min(4), above, to_pair];
            if !distances.iter().fold(false, |any, distance| any | (word(at - distance) == pair)) {
                match unfiltered && word(at - to_pixel) as u32 == pair as u32 {
                    true => block.repeat(4, to_pixel),
                    false => block.pixel((pair as u32).to_le_bytes()),
                }
                at += 4;
                continue;
            }
            // The longest, and of those the nearest, in one number.
            let mut best = 0;
            for distance in distances {
                best = best.max(common(rows, at, distance, end) << 16 | (WINDOW - distance));
                if best >> 16 >= LONG_ENOUGH {
                    break;
                }
            }
            block.repeat(best >> 16, WINDOW - (best & 0xffff));
            at += best >> 16;
            see(at - 4, word(at - 4));
        }
    }
}

/// The bytes of the whole pixels from `at` to `end` that are as those at a `distance` before them.
#[inline]
fn common(rows: &[u8], at: usize, distance: usize, end: usize) -> usize {
    let words = |start: usize| rows[start..][..end - at + SLACK - 1].as_chunks::<SLACK>().0;
    let mut len = 0;
    for (here, there) in words(at).iter().zip(words(at - distance)) {
        let differences = u128::from_le_bytes(*here) ^ u128::from_le_bytes(*there);
        if differences != 0 {
            len += differences.trailing_zeros() as usize / 8;
            break;
        }
        len += SLACK;
    }
    len.min(end - at) & !3
}
