//! One image's cell as the GPU samples it: premultiplied, with its border filled.

use super::premultiply;
use crate::format::{Encoding, Image, Texture};

/// Writes the [cell](Image::cell) of `image` as premultiplied RGBA, from its `stored` bytes as
/// [`Decoder::image`](super::Decoder::image) gives them. `target` starts at the cell's top left
/// pixel, and has `stride` bytes a row.
///
/// # Panics
///
/// If `target` is too small for the cell, or `stored` for the image.
pub fn write_cell(image: &Image, stored: &[u8], target: &mut [u8], stride: usize) {
    if image.encoding.is_in_blocks() {
        return decode_blocks(image.encoding, stored, image.cell().width, target, stride);
    }
    let [left, top, ..] = image.border.map(usize::from);
    let row_len = image.rect.width as usize * 4;
    for (y, from) in stored.chunks_exact(row_len).enumerate() {
        let to = &mut target[(top + y) * stride + left * 4..][..row_len];
        match image.encoding {
            Encoding::Straight => premultiply(from, to),
            _ => to.copy_from_slice(from),
        }
    }
    extrude(image.rect.size(), image.border, target, stride);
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

/// Decodes rows of the `blocks` of an `encoding`, `width` pixels across, to RGBA with `stride` bytes a row.
pub fn decode_blocks(encoding: Encoding, blocks: &[u8], width: u32, target: &mut [u8], stride: usize) {
    let Texture { decode: Some(decode), block, .. } = encoding.format().texture() else { return };
    let (side, across) = (block as usize, (width / block) as usize);
    for (index, block) in blocks.chunks_exact(16).enumerate() {
        let at = index / across * side * stride + index % across * side * 4;
        decode(block, &mut target[at..], stride);
    }
}
