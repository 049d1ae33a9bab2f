//! Tells pixel art by its looks.

use super::{Bitmap, trim};

/// About how many visible pixels are looked at.
const SAMPLE: usize = 1024;
const MOST_COLOURS: usize = 48;

/// Whether a bitmap has hard edges and few colours, which change often.
pub fn is_likely(bitmap: &Bitmap) -> bool {
    let blocks = bitmap.pixels.as_chunks::<4>().0.chunks(32).filter(|block| trim::any_visible(block));
    let (mut colours, mut count) = ([0; MOST_COLOURS], 0);
    // Some of those colours by a hash, so that the loop has no branch that is hard to foretell.
    let mut known = [0; 256];
    let (mut last, mut seen, mut changes) = (0, 0, 0);
    for block in blocks {
        for pixel in block.iter().map(|pixel| u32::from_le_bytes(*pixel)) {
            let shows = pixel >> 24 != 0;
            let pixel = std::hint::select_unpredictable(shows, pixel, last);
            (seen, changes, last) = (seen + usize::from(shows), changes + usize::from(pixel != last), pixel);
            let slot = &mut known[(pixel.wrapping_mul(0x9e37_79b1) >> 24) as usize];
            if std::mem::replace(slot, pixel) != pixel && !colours.contains(&pixel) {
                if pixel >> 24 != 255 || count == MOST_COLOURS {
                    return false;
                }
                colours[count] = pixel;
                count += 1;
            }
        }
        if seen >= SAMPLE {
            break;
        }
    }
    count >= 3 && seen >= 64.max(4 * count) && changes * 10 >= seen
}
