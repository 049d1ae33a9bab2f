//! Tells pixel art by its looks.

use super::{Bitmap, trim};

/// How many visible pixels are looked at.
const SAMPLE: usize = 1024;
const MOST_COLOURS: usize = 48;

/// Whether a bitmap has hard edges and few colours, which change often.
pub fn is_likely(bitmap: &Bitmap) -> bool {
    let blocks = bitmap.pixels.as_chunks::<4>().0.chunks(32).filter(|block| trim::any_visible(block));
    let pixels = blocks.flatten().map(|pixel| u32::from_le_bytes(*pixel));
    let (mut colours, mut count) = ([0; MOST_COLOURS], 0);
    let (mut last, mut seen, mut changes) = (0, 0, 0);
    for pixel in pixels.filter(|pixel| pixel >> 24 != 0).take(SAMPLE) {
        seen += 1;
        if std::mem::replace(&mut last, pixel) == pixel {
            continue;
        }
        changes += 1;
        if !colours.contains(&pixel) {
            if pixel >> 24 != 255 || count == MOST_COLOURS {
                return false;
            }
            colours[count] = pixel;
            count += 1;
        }
    }
    count >= 3 && seen >= 64.max(4 * count) && changes * 10 >= seen
}
