//! Decides which small images are compressed together.
//!
//! A boundary depends on the name and size of the sprite before it, not on how much came earlier,
//! so an edit moves no other boundary and changes one chunk.

use deckle_runtime::format::checksum;

use super::{BakedPiece, Key, Product};

/// The mean length of a run, in decompressed bytes. An image this large stands alone.
pub const MEAN_LEN: u32 = 256 << 10;
/// The cap on a run, which about one in fifty reaches.
const MAX_LEN: u32 = 4 * MEAN_LEN;

/// The mean and the largest number of jobs in a segment.
const MEAN_JOBS: u64 = 64;
const MAX_JOBS: usize = 256;

/// Splits sorted jobs into segments, by name alone. No run crosses from one into the next, so each
/// can be compressed as soon as its own jobs are done.
pub fn segments<T>(jobs: Vec<T>, name: fn(&T) -> &str) -> Vec<Vec<T>> {
    let (mut segments, mut segment) = (Vec::new(), Vec::new());
    for job in jobs {
        let is_last = (checksum(name(&job).as_bytes()) >> 32).is_multiple_of(MEAN_JOBS);
        segment.push(job);
        if is_last || segment.len() == MAX_JOBS {
            segments.push(std::mem::take(&mut segment));
        }
    }
    segments.extend((!segment.is_empty()).then_some(segment));
    segments
}

/// The chunks of one segment, in order, over the images that `is_new` has not met before.
pub fn cut<'p>(
    segment: impl Iterator<Item = &'p Product>,
    mut is_new: impl FnMut(Key) -> bool,
) -> Vec<Vec<Key>> {
    let (mut chunks, mut run, mut run_len) = (Vec::new(), Vec::new(), 0);
    for sprite in segment.flat_map(|product| &product.sprites) {
        let mut added = 0;
        for key in sprite.pieces().flat_map(BakedPiece::stored).map(|(key, _)| key).filter(|&key| is_new(key))
        {
            if key.alone {
                chunks.push(vec![key]);
                continue;
            }
            if run_len + key.len > MAX_LEN {
                chunks.push(std::mem::take(&mut run));
                run_len = 0;
            }
            run.push(key);
            run_len += key.len;
            added = key.len.saturating_add(added);
        }
        if checksum(sprite.name.as_bytes()) as u32 % MEAN_LEN < added {
            chunks.push(std::mem::take(&mut run));
            run_len = 0;
        }
    }
    chunks.extend((!run.is_empty()).then_some(run));
    chunks
}
