//! Chooses how an image's pixels are stored, and codes them. The runtime undoes it.

pub mod jpeg;
mod survey;

use deckle_runtime::format::Codec;
use serde::Serialize;
pub use survey::is_painted;

use super::blend::Pixel;
use super::{Bitmap, wide};

/// What decides the codec of an image, beside its pixels.
#[derive(Clone, Copy, Serialize)]
pub struct CodecOptions {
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
pub fn encode(bitmap: Bitmap, options: CodecOptions) -> (Codec, Vec<u8>) {
    let pixels = bitmap.pixels.as_chunks::<4>().0;
    if !is_painted(&bitmap) {
        return match options.is_alone.then(|| wide!(palette(pixels))).flatten() {
            Some(bytes) => (Codec::Palette, bytes),
            None => (Codec::Plain, bitmap.pixels),
        };
    }
    let planes = wide!(gradient(pixels, bitmap.size[0] as usize));
    let is_costly = || {
        let most = LEAST_LOSSY.max(pixels.iter().filter(|pixel| pixel[3] != 0).count() * SMOOTH_BITS / 8);
        // It stops as soon as it has run out of room.
        zstd::bulk::compress_to_buffer(&planes, &mut vec![0; most], 1).is_err()
    };
    match options.lossy.filter(|_| is_costly()) {
        Some(quality) => (Codec::Jpeg, jpeg::encode(&bitmap, quality)),
        None => (Codec::Gradient, planes),
    }
}

/// What is left of a pixel when its neighbours have foretold it, with green taken from red and blue.
#[inline(always)]
fn residual(pixel: Pixel, left: Pixel, above: Pixel, corner: Pixel) -> Pixel {
    without_green(std::array::from_fn(|at| step(pixel[at], left[at], above[at], corner[at])))
}

#[inline(always)]
fn step(level: u8, left: u8, above: u8, corner: u8) -> u8 {
    level.wrapping_sub(left).wrapping_sub(above).wrapping_add(corner)
}

#[inline(always)]
fn without_green([red, green, blue, alpha]: Pixel) -> Pixel {
    [red.wrapping_sub(green), green, blue.wrapping_sub(green), alpha]
}

#[inline(always)]
fn gradient(pixels: &[Pixel], width: usize) -> Vec<u8> {
    let (mut planes, clear) = (vec![0; pixels.len() * 4], vec![0; width * 4]);
    let (mut steps, mut above) = (clear.clone(), &clear[..]);
    for (y, row) in pixels.as_flattened().chunks_exact(width * 4).enumerate() {
        (0..4).for_each(|at| steps[at] = step(row[at], 0, above[at], 0));
        let (own, over) = (row[4..].iter().zip(row), above[4..].iter().zip(above));
        for (byte, ((&level, &left), (&above, &corner))) in steps[4..].iter_mut().zip(own.zip(over)) {
            *byte = step(level, left, above, corner);
        }
        let (red, rest) = planes[y * width..].split_at_mut(pixels.len());
        let (green, rest) = rest.split_at_mut(pixels.len());
        let (blue, alpha) = rest.split_at_mut(pixels.len());
        let places = red.iter_mut().zip(green).zip(blue.iter_mut().zip(alpha));
        for (((red, green), (blue, alpha)), &steps) in places.zip(steps.as_chunks().0) {
            [*red, *green, *blue, *alpha] = without_green(u32::from_le_bytes(steps).to_le_bytes());
        }
        above = row;
    }
    planes
}

/// An index for each pixel and then the colours, if there are at most 256.
#[inline(always)]
fn palette(pixels: &[Pixel]) -> Option<Vec<u8>> {
    const BLOCK: usize = 16;
    let mut bytes = Vec::with_capacity(pixels.len() + 1024);
    let mut palette = Palette { colours: [pixels[0]; 256], len: 1, guesses: [0; 4096] };
    let (blocks, rest) = pixels.as_chunks::<BLOCK>();
    for block in blocks {
        let (first, mut indices) = (u32::from_le_bytes(block[0]), [palette.index_of(block[0])?; BLOCK]);
        if block.iter().fold(0, |differences, pixel| differences | (u32::from_le_bytes(*pixel) ^ first)) != 0
        {
            for (index, &pixel) in indices.iter_mut().zip(block) {
                *index = palette.index_of(pixel)?;
            }
        }
        bytes.extend_from_slice(&indices);
    }
    for &pixel in rest {
        bytes.push(palette.index_of(pixel)?);
    }
    bytes.extend(palette.colours[..palette.len].as_flattened());
    Some(bytes)
}

struct Palette {
    colours: [Pixel; 256],
    len: usize,
    /// At each colour's index, by a hash of it.
    guesses: [u8; 4096],
}

impl Palette {
    #[inline(always)]
    fn index_of(&mut self, pixel: Pixel) -> Option<u8> {
        let slot = super::slot(u32::from_le_bytes(pixel), 12);
        if self.colours[usize::from(self.guesses[slot])] != pixel {
            self.guesses[slot] = self.find(pixel)?;
        }
        Some(self.guesses[slot])
    }

    #[cold]
    fn find(&mut self, pixel: Pixel) -> Option<u8> {
        let index = self.colours[..self.len].iter().position(|&colour| colour == pixel).unwrap_or(self.len);
        *self.colours.get_mut(index)? = pixel;
        self.len = self.len.max(index + 1);
        Some(index as u8)
    }
}
