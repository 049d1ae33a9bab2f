//! Chooses how an image's pixels are stored, and codes them. The runtime undoes it.

pub mod jpeg;
mod survey;

use deckle_runtime::format::Codec;
use serde::Serialize;
pub use survey::is_painted;

use super::Bitmap;
use super::blend::Pixel;

/// What may be done to an image.
#[derive(Clone, Copy, Serialize)]
pub struct Leave {
    /// The quality at which a painting may be stored with loss.
    pub lossy: Option<u8>,
    /// Whether it has a chunk to itself. In a run, palettes would hide what the images have in common.
    pub is_alone: bool,
}

/// Below so many bytes, a JPEG's tables outweigh what it saves.
const LEAST_LOSSY: usize = 1200;

/// Gradients and soft shadows take fewer bits than this for each pixel that shows, and would only gain bands.
const SMOOTH_BITS: usize = 2;

/// The codec that suits `bitmap`, and its bytes. Those of [`Codec::Jpeg`] come back premultiplied.
pub fn encode(bitmap: Bitmap, leave: Leave) -> (Codec, Vec<u8>) {
    let pixels = bitmap.pixels.as_chunks::<4>().0;
    if !is_painted(&bitmap) {
        return match leave.is_alone.then(|| palette(pixels)).flatten() {
            Some(bytes) => (Codec::Palette, bytes),
            None => (Codec::Plain, bitmap.pixels),
        };
    }
    let planes = gradient(pixels, bitmap.size[0] as usize);
    let is_costly = || {
        let most = LEAST_LOSSY.max(pixels.iter().filter(|pixel| pixel[3] != 0).count() * SMOOTH_BITS / 8);
        zstd::bulk::compress(&planes, 1).is_ok_and(|exact| exact.len() > most)
    };
    match leave.lossy.filter(|_| is_costly()) {
        Some(quality) => (Codec::Jpeg, jpeg::encode(&bitmap, quality)),
        None => (Codec::Gradient, planes),
    }
}

/// What is left of a pixel when its neighbours have foretold it, with green taken from red and blue.
fn surprise(pixel: Pixel, left: Pixel, above: Pixel, corner: Pixel) -> Pixel {
    let [red, green, blue, alpha]: Pixel = std::array::from_fn(|at| {
        pixel[at].wrapping_sub(left[at]).wrapping_sub(above[at]).wrapping_add(corner[at])
    });
    [red.wrapping_sub(green), green, blue.wrapping_sub(green), alpha]
}

fn gradient(pixels: &[Pixel], width: usize) -> Vec<u8> {
    let (mut planes, clear) = (vec![0; pixels.len() * 4], vec![[0; 4]; width]);
    let (mut steps, mut above) = (vec![0u32; width], &clear[..]);
    for (y, row) in pixels.chunks_exact(width).enumerate() {
        steps[0] = u32::from_le_bytes(surprise(row[0], [0; 4], above[0], [0; 4]));
        for ((step, pair), over) in steps[1..].iter_mut().zip(row.windows(2)).zip(above.windows(2)) {
            *step = u32::from_le_bytes(surprise(pair[1], pair[0], over[1], over[0]));
        }
        for (channel, plane) in planes.chunks_exact_mut(pixels.len()).enumerate() {
            plane[y * width..]
                .iter_mut()
                .zip(&steps)
                .for_each(|(byte, step)| *byte = (step >> (8 * channel)) as u8);
        }
        above = row;
    }
    planes
}

/// An index for each pixel and then the colours, if there are at most 256.
fn palette(pixels: &[Pixel]) -> Option<Vec<u8>> {
    const BLOCK: usize = 16;
    let (mut bytes, mut colours) = (Vec::with_capacity(pixels.len() + 1024), vec![pixels[0]]);
    // A guess at each colour's index, by a hash of it.
    let mut guesses = [0u8; 4096];
    let mut index_of = |pixel: Pixel| {
        let guess = &mut guesses[(u32::from_le_bytes(pixel).wrapping_mul(0x9e37_79b1) >> 20) as usize];
        if colours[usize::from(*guess)] != pixel {
            let known = colours.iter().position(|&colour| colour == pixel);
            *guess = u8::try_from(known.unwrap_or(colours.len())).ok()?;
            colours.extend(known.is_none().then_some(pixel));
        }
        Some(*guess)
    };
    let (blocks, rest) = pixels.as_chunks::<BLOCK>();
    for block in blocks {
        let (words, mut indices) = (block.map(u32::from_le_bytes), [index_of(block[0])?; BLOCK]);
        if words.iter().fold(0, |differences, word| differences | (word ^ words[0])) != 0 {
            for (index, &pixel) in indices.iter_mut().zip(block) {
                *index = index_of(pixel)?;
            }
        }
        bytes.extend_from_slice(&indices);
    }
    for &pixel in rest {
        bytes.push(index_of(pixel)?);
    }
    bytes.extend(colours.as_flattened());
    Some(bytes)
}
