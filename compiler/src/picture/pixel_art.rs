//! Tells pixel art by its looks.

use super::{Bitmap, trim};

/// About how many visible pixels are looked at.
const SAMPLE: usize = 1024;
const MOST_COLOURS: usize = 48;

/// Whether a bitmap has hard edges and few colours, which change often.
pub fn is_likely(bitmap: &Bitmap) -> bool {
    let blocks = bitmap.pixels.as_chunks::<4>().0.chunks(32).filter(|block| trim::any_visible(block));
    // Each colour that is known is at a hash of it, unless a later one has taken that place.
    let (mut colours, mut recent) = (Vec::with_capacity(MOST_COLOURS), [0; 1024]);
    let (mut last, mut seen, mut changes) = (0, 0, 0);
    for block in blocks {
        for &pixel in block {
            // What is clear counts as the colour before it, so that no branch has to guess which it is.
            let (word, is_visible) = (u32::from_le_bytes(pixel), pixel[3] != 0);
            let word = std::hint::select_unpredictable(is_visible, word, last);
            (seen, changes, last) =
                (seen + usize::from(is_visible), changes + usize::from(word != last), word);
            let place = &mut recent[super::slot(word, 10)];
            if *place != word {
                *place = word;
                colours.extend((!colours.contains(&word)).then_some(word));
                if word >> 24 != 255 || colours.len() > MOST_COLOURS {
                    return false;
                }
            }
        }
        if seen >= SAMPLE {
            break;
        }
    }
    colours.len() >= 3 && seen >= 64.max(4 * colours.len()) && changes * 10 >= seen
}
