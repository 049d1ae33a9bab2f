//! Finds what is visible in a bitmap.

use deckle_runtime::format::Rect;

use super::{Bitmap, wide};

/// The smallest rectangle that holds every pixel whose alpha is not 0.
pub fn visible(bitmap: &Bitmap) -> Option<Rect> {
    visible_in(bitmap, Rect::new([0, 0], bitmap.size))
}

fn rows(bitmap: &Bitmap, area: Rect) -> impl DoubleEndedIterator<Item = &[[u8; 4]]> + ExactSizeIterator {
    let rows = bitmap.pixels.chunks_exact(bitmap.stride()).skip(area.y as usize).take(area.height as usize);
    rows.map(move |row| &row.as_chunks().0[area.x as usize..][..area.width as usize])
}

fn visible_in(bitmap: &Bitmap, area: Rect) -> Option<Rect> {
    let rows = || rows(bitmap, area);
    let top = rows().position(any_visible)?;
    let bottom = rows().rposition(any_visible)? + 1;
    let width = area.width as usize;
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
    Some(Rect::new(
        [area.x + left as u32, area.y + top as u32],
        [(right - left) as u32, (bottom - top) as u32],
    ))
}

/// The most rectangles that [`parts`] gives.
pub const MOST_PARTS: usize = 4;

/// A few rectangles that hold all that is visible, and leave out the widest clear bands between, as those
/// between the gems in a card's corners.
pub fn parts(bitmap: &Bitmap) -> Vec<Rect> {
    /// A band of fewer pixels is cheaper to store than another part.
    const WORTH: u32 = 20_000;
    let halves = |area: Rect| {
        let mut columns = vec![0; area.width as usize];
        let mut shows = |row: &[[u8; 4]]| {
            columns.iter_mut().zip(row).for_each(|(alpha, pixel)| *alpha |= u32::from_le_bytes(*pixel) >> 24);
            any_visible(row)
        };
        let (y, height) = widest_gap(rows(bitmap, area).map(&mut shows));
        let (x, width) = widest_gap(columns.iter().map(|&alpha| alpha != 0));
        match (height * area.width, width * area.height) {
            (across, down) if across.max(down) < WORTH => vec![area],
            (across, down) if across > down => {
                vec![Rect { height: y, ..area }, Rect { y: area.y + y, height: area.height - y, ..area }]
            }
            _ => vec![Rect { width: x, ..area }, Rect { x: area.x + x, width: area.width - x, ..area }],
        }
    };
    let split = |parts: Vec<Rect>, _| {
        parts.into_iter().flat_map(halves).filter_map(|half| visible_in(bitmap, half)).collect()
    };
    (0..MOST_PARTS.ilog2()).fold(Vec::from_iter(visible(bitmap)), split)
}

/// The start and the length of the longest run of lines that do not show.
fn widest_gap(shows: impl Iterator<Item = bool>) -> (u32, u32) {
    let (mut widest, mut start) = ((0, 0), 0);
    for (line, _) in (0..).zip(shows).filter(|(_, shows)| *shows) {
        widest = if line - start > widest.1 { (start, line - start) } else { widest };
        start = line + 1;
    }
    widest
}

/// Has no early exit, which lets the compiler use vector instructions.
pub fn any_visible(pixels: &[[u8; 4]]) -> bool {
    pixels.iter().fold(0, |all, pixel| all | u32::from_le_bytes(*pixel)) >> 24 != 0
}

/// Blackens the colour under alpha 0, which nobody sees but which would hide duplicates and
/// cost bytes.
pub fn clear_hidden_colour(pixels: &mut [u8]) {
    wide!(for pixel in pixels.as_chunks_mut::<4>().0 {
        let word = u32::from_le_bytes(*pixel);
        *pixel = if word >> 24 == 0 { 0 } else { word }.to_le_bytes();
    })
}
