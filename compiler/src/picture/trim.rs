//! Finds what is visible in a bitmap.

use deckle_runtime::format::Rect;

use super::Bitmap;

/// The smallest rectangle that holds every pixel whose alpha is not 0.
pub fn visible(bitmap: &Bitmap) -> Option<Rect> {
    let rows = || bitmap.pixels.chunks_exact(bitmap.stride()).map(|row| row.as_chunks::<4>().0);
    let top = rows().position(any_visible)?;
    let bottom = rows().rposition(any_visible)? + 1;
    let width = bitmap.size[0] as usize;
    let (mut left, mut right) = (width, 0);
    // Only the margins that are still clear are looked at, so a full picture costs next to nothing.
    for row in rows().take(bottom).skip(top) {
        if any_visible(&row[..left]) {
            left = row.iter().position(|pixel| pixel[3] != 0)?;
        }
        if any_visible(&row[right..]) {
            right = row.iter().rposition(|pixel| pixel[3] != 0)? + 1;
        }
    }
    Some(Rect::new([left as u32, top as u32], [(right - left) as u32, (bottom - top) as u32]))
}

/// Has no early exit, which lets the compiler use vector instructions.
pub fn any_visible(pixels: &[[u8; 4]]) -> bool {
    pixels.iter().fold(0, |all, pixel| all | u32::from_le_bytes(*pixel)) >> 24 != 0
}

/// Blackens the colour under alpha 0, which nobody sees but which would hide duplicates and
/// cost bytes.
pub fn clear_hidden_colour(pixels: &mut [u8]) {
    for pixel in pixels.as_chunks_mut::<4>().0 {
        let word = u32::from_le_bytes(*pixel);
        *pixel = if word >> 24 == 0 { 0 } else { word }.to_le_bytes();
    }
}
