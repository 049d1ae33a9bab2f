//! Fits pictures to pages: the border round an image, and the pieces of one that is too large.

use deckle_runtime::format::{Encoding, Rect, Texture};

use crate::config::Atlas;

/// The side of the blocks that an encoding's cells align to.
pub fn block(encoding: Encoding) -> u32 {
    Texture::of(encoding.format()).block
}

/// The largest side of a sheet of that encoding.
pub fn page(atlas: &Atlas, encoding: Encoding) -> u32 {
    atlas.page - atlas.page % block(encoding)
}

/// The border on the left, top, right and bottom of an image of `size`, which fits a page. An image
/// that spans the page has no neighbour that way, so its border gives way and it stays whole.
pub fn border(size: [u32; 2], encoding: Encoding, atlas: &Atlas) -> [u8; 4] {
    let [(left, right), (top, bottom)] = size.map(|side| {
        let spare =
            (side + atlas.padding).next_multiple_of(block(encoding)).min(page(atlas, encoding)) - side;
        let before = (atlas.padding / 2).min(spare / 2);
        (before as u8, (spare - before) as u8)
    });
    [left, top, right, bottom]
}

/// Fills the `border` (left, top, right, bottom) of a cell by repeating the outermost pixels of
/// the picture of `size` inside it. `cell` starts at the top left of the border.
pub fn extrude(size: [u32; 2], border: [u8; 4], cell: &mut [u8], stride: usize) {
    let [left, top, right, bottom] = border.map(usize::from);
    let [width, height] = size.map(|side| side as usize);
    let row_len = (left + width + right) * 4;
    for y in top..top + height {
        let row = cell[y * stride..][..row_len].as_chunks_mut::<4>().0;
        let (first, last) = (row[left], row[left + width - 1]);
        row[..left].fill(first);
        row[left + width..].fill(last);
    }
    for y in (0..top).chain(top + height..top + height + bottom) {
        let from = y.clamp(top, top + height - 1) * stride;
        cell.copy_within(from..from + row_len, y * stride);
    }
}

/// Cuts `whole` into the fewest equal pieces that fit a page. Each comes with the sides where it
/// joins another; there it reaches one pixel into its neighbour.
pub fn pieces(whole: Rect, encoding: Encoding, atlas: &Atlas) -> Vec<(Rect, [bool; 4])> {
    let page = page(atlas, encoding);
    let spans = |start: u32, len: u32| {
        let room = page.saturating_sub(atlas.padding).max(page / 2) - 2;
        let count = if len <= page { 1 } else { len.div_ceil(room) };
        (0..count).map(move |index| {
            let (before, after) = (index > 0, index + 1 < count);
            let from = len * index / count - u32::from(before);
            let to = len * (index + 1) / count + u32::from(after);
            (start + from, to - from, before, after)
        })
    };
    let row = |(y, height, top, bottom)| {
        spans(whole.x, whole.width)
            .map(move |(x, width, left, right)| (Rect { x, y, width, height }, [left, top, right, bottom]))
    };
    spans(whole.y, whole.height).flat_map(row).collect()
}

#[test]
fn a_border_repeats_the_outermost_pixels() {
    let mut cell: Vec<u8> =
        b".... .ab. .cd. .... ....".iter().filter(|it| **it != b' ').flat_map(|&it| [it; 4]).collect();
    extrude([2, 2], [1, 1, 1, 2], &mut cell, 16);
    assert!(cell.iter().step_by(4).eq(b"aabbaabbccddccddccdd"));
}
