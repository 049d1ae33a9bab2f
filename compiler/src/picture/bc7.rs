//! BC7 encoding of a cell, in which clear pixels stay exactly clear.
//!
//! The library's encoder minimises error, which now and then leaves a speck where there was
//! nothing. Such a block is encoded again here, with one end of its palette pinned to zero.

use ctt_bc7f::bindings::cPackBC7FlagDefault;
use deckle_runtime::format::{decode_bc7, extrude};
use rayon::prelude::*;

use super::Bitmap;

type Pixel = [u8; 4];
type Block = [Pixel; 16];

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
    extrude(bitmap.size, border, &mut cell, stride);

    let mut encoded = vec![0; cell.len() / 4];
    encoded.par_chunks_exact_mut(stride).zip(cell.par_chunks_exact(stride * 4)).with_min_len(16).for_each(
        |(to, rows)| {
            let pixels = rows.as_chunks::<4>().0;
            let mut last = None;
            for (index, to) in to.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let block: Block = std::array::from_fn(|i| pixels[i / 4 * (stride / 4) + index * 4 + i % 4]);
                *to = match last {
                    Some((same, bytes)) if same == block => bytes,
                    _ => last.insert((block, encode_block(&block))).1,
                };
            }
        },
    );
    encoded
}

fn encode_block(block: &Block) -> [u8; 16] {
    let mut bytes = [0; 16];
    ctt_bc7f::compress_blocks_into(block.as_flattened(), &mut bytes, cPackBC7FlagDefault);
    let specks = |decoded: Block| block.iter().zip(decoded).any(|(from, to)| from[3] == 0 && to != [0; 4]);
    if block.iter().all(|pixel| pixel[3] != 0) || !specks(decode(&bytes)) {
        return bytes;
    }
    let error = |bytes: &[u8; 16]| distance(block.as_flattened(), decode(bytes).as_flattened());
    std::cmp::min_by_key(mode_6(block), mode_5(block), error)
}

fn decode(bytes: &[u8; 16]) -> Block {
    let mut block = [[0; 4]; 16];
    decode_bc7(bytes, 4, block.as_flattened_mut(), 16);
    block
}

fn distance(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
}

/// Sixteen steps from clear to one colour: the edge of a plain shape.
fn mode_6(block: &Block) -> [u8; 16] {
    let Ramp { ends, indices } =
        Ramp::fit(*block, &[0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64]);
    let mut bits = Bits::mode(6);
    (0..4).for_each(|channel| ends.iter().for_each(|end| bits.push(end[channel] >> 1, 7)));
    ends.iter().for_each(|end| bits.push(end[3] & 1, 1));
    bits.push_indices(indices, 4);
    bits.value.to_le_bytes()
}

/// Four steps of colour and, apart from them, four of alpha: a dark outline round a light shape.
fn mode_5(block: &Block) -> [u8; 16] {
    const WEIGHTS: &[u32] = &[0, 21, 43, 64];
    let colour = Ramp::fit(block.map(|[red, green, blue, _]| [red, green, blue]), WEIGHTS);
    let alpha = Ramp::fit(block.map(|pixel| [pixel[3]]), WEIGHTS);
    let mut bits = Bits::mode(5);
    bits.push(0, 2); // No rotation of channels.
    (0..3).for_each(|channel| colour.ends.iter().for_each(|end| bits.push(end[channel] >> 1, 7)));
    alpha.ends.iter().for_each(|end| bits.push(end[0], 8));
    bits.push_indices(colour.indices, 2);
    bits.push_indices(alpha.indices, 2);
    bits.value.to_le_bytes()
}

/// A palette that runs between zero and one other value, and each pixel's step on it.
struct Ramp<const N: usize> {
    ends: [[u8; N]; 2],
    indices: [u8; 16],
}

impl<const N: usize> Ramp<N> {
    /// Tries each pixel as the far end. `weights` are the steps, in 64ths.
    fn fit(pixels: [[u8; N]; 16], weights: &[u32]) -> Self {
        let nearest = |end: [u8; N], pixel: [u8; N]| {
            let step = |weight: u32| end.map(|value| ((u32::from(value) * weight + 32) / 64) as u8);
            // Ties go to the lowest step, so a clear pixel always gets the one that is zero.
            (0u8..)
                .zip(weights)
                .map(|(index, &weight)| (distance(&step(weight), &pixel), index))
                .min()
                .unwrap_or_default()
        };
        let error = |end: &[u8; N]| pixels.iter().map(|&pixel| nearest(*end, pixel).0).sum::<u32>();
        let end = pixels.into_iter().min_by_key(error).unwrap_or([0; N]);
        let indices = pixels.map(|pixel| nearest(end, pixel).1);
        // The format drops the top bit of the first index, so that index must be in the lower half.
        let last = weights.len() as u8 - 1;
        if indices[0] > last / 2 {
            return Self { ends: [end, [0; N]], indices: indices.map(|index| last - index) };
        }
        Self { ends: [[0; N], end], indices }
    }
}

/// A block being written, from its lowest bit.
struct Bits {
    value: u128,
    len: u32,
}

impl Bits {
    fn mode(mode: u32) -> Self {
        Self { value: 1 << mode, len: mode + 1 }
    }

    fn push(&mut self, value: u8, width: u32) {
        self.value |= u128::from(value) << self.len;
        self.len += width;
    }

    fn push_indices(&mut self, indices: [u8; 16], width: u32) {
        self.push(indices[0], width - 1);
        indices[1..].iter().for_each(|&index| self.push(index, width));
    }
}
