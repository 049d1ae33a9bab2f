//! BC7 encoding of a cell, in which clear pixels stay exactly clear.
//!
//! The quick encoders that exist are in C++, whose rounding depends on the processor and on flags that
//! only the final program's author can set. They also leave specks where there was nothing.

mod block;
mod line;

use block::Block;
use rayon::prelude::*;

use super::Bitmap;

/// The blocks of `bitmap` with its `border`, which brings both sides to multiples of 4.
pub fn encode(bitmap: &Bitmap, border: [u8; 4]) -> Vec<u8> {
    let [left, top, right, bottom] = border.map(usize::from);
    let stride = bitmap.stride() + (left + right) * 4;
    let mut cell = vec![0; stride * (top + bitmap.size[1] as usize + bottom)];
    for (from, to) in bitmap
        .premultiplied()
        .pixels
        .chunks_exact(bitmap.stride())
        .zip(cell.chunks_exact_mut(stride).skip(top))
    {
        to[left * 4..][..from.len()].copy_from_slice(from);
    }
    super::cut::extrude(bitmap.size, border, &mut cell, stride);

    let mut encoded = vec![0; cell.len() / 4];
    encoded.par_chunks_exact_mut(stride).zip(cell.par_chunks_exact(stride * 4)).with_min_len(16).for_each(
        |(to, rows)| {
            let pixels = rows.as_chunks::<4>().0;
            let mut last = None;
            for (index, to) in to.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let block: Block = std::array::from_fn(|i| pixels[i / 4 * (stride / 4) + index * 4 + i % 4]);
                *to = match last {
                    Some((same, bytes)) if same == block => bytes,
                    _ => last.insert((block, block::encode(&block))).1,
                };
            }
        },
    );
    encoded
}
