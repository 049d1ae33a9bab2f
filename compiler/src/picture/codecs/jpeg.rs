//! Lossy storage: a plane of alpha, and the colour as a JPEG.
//!
//! With even quantisation a JPEG is within a tenth of WebP's size at the same error, and decodes several
//! times faster.

use std::borrow::Cow;

use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, QuantizationTableType, SamplingFactor};

use super::Pixel;
use crate::picture::{Bitmap, nearest_byte};

/// From this quality on, colour has as many samples as lightness.
const FULL_COLOUR: u8 = 93;

pub fn encode(bitmap: &Bitmap, quality: u8) -> Vec<u8> {
    let alphas = alphas(bitmap.pixels.as_chunks().0, bitmap.size[0] as usize, step(quality).min(17));
    [alphas, colour(bitmap, quality)].concat()
}

fn step(quality: u8) -> u16 {
    u16::from(100 - quality).max(1)
}

/// The JPEG alone.
pub fn colour(bitmap: &Bitmap, quality: u8) -> Vec<u8> {
    let (bitmap, step, mut bytes) = (bitmap.premultiplied(), step(quality), Vec::new());
    let (pixels, [width, height]) = (bitmap.pixels.as_chunks::<4>().0, bitmap.size);
    // The broadest waves get finer steps, or skies would show their blocks.
    let table = |step: u16| {
        let entry = |at: usize| (step * [10, 13, 15, 16][(at / 8 + at % 8).min(3)]).div_ceil(15);
        QuantizationTableType::Custom(Box::new(std::array::from_fn(entry)))
    };
    let mut encoder = Encoder::new(&mut bytes, quality);
    let (sampling, chroma) = match quality < FULL_COLOUR {
        true => (SamplingFactor::F_2_2, (step * 2).div_ceil(3)),
        false => (SamplingFactor::F_1_1, step),
    };
    encoder.set_quantization_tables(table(step), table(chroma));
    encoder.set_sampling_factor(sampling);
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.set_optimized_huffman_tables(true);
    let colours = colours(pixels, [width, height].map(|side| side as usize));
    let encoded = encoder.encode(colours.as_flattened(), width as u16, height as u16, ColorType::Rgba);
    encoded.expect("an image fits a sheet, and so a JPEG");
    bytes
}

/// Clear and opaque pixels stay so, and soft shadows exact. On a steep edge, where it only moves the edge by
/// a small part of a pixel, alpha is rounded to a `step`.
fn alphas(pixels: &[Pixel], width: usize, step: u16) -> Vec<u8> {
    let alpha = |(at, pixel): (usize, &Pixel)| {
        let own = pixel[3];
        if own == 0 || own == u8::MAX {
            return own;
        }
        let around = [at.wrapping_sub(1), at + 1, at.wrapping_sub(width), at + width].into_iter();
        let mut slopes = around.filter_map(|at| Some(u16::from(pixels.get(at)?[3].abs_diff(own))));
        match slopes.any(|slope| slope > step) {
            true => ((u16::from(own) + step / 2) / step * step).min(255) as u8,
            false => own,
        }
    };
    pixels.iter().enumerate().map(alpha).collect()
}

/// Straight colours. Where little or nothing shows they go on as those nearby, so that an outline is no edge
/// for the JPEG to ring at.
fn colours(pixels: &[Pixel], size: [usize; 2]) -> Cow<'_, [Pixel]> {
    if pixels.iter().all(|pixel| pixel[3] == u8::MAX) {
        return pixels.into();
    }
    let levels = |colour: Colour| colour.map(nearest_byte);
    let squares: Vec<_> = squares(pixels, size).into_iter().map(|colour| (colour, levels(colour))).collect();
    let colours = with_squares(pixels, size[0], &squares, |pixel, (around, plain)| match pixel[3] {
        0 => *plain,
        u8::MAX => pixel,
        // Under a quarter of full alpha, a premultiplied colour is too coarse to be worth its bits.
        _ => levels(filled_in(pixel.map(f32::from), *around, 64.0)),
    });
    colours.into()
}

/// Its fourth channel is alpha if it is premultiplied, and otherwise means nothing.
type Colour = [f32; 4];

/// The straight colour of a premultiplied `sum`. If that has less alpha than `enough`, the colour `around` it
/// makes up the rest.
#[inline]
fn filled_in(sum: Colour, around: Colour, enough: f32) -> Colour {
    let weight = if sum[3] > enough { sum[3] } else { enough };
    std::array::from_fn(|channel| (sum[channel] * 255.0 + around[channel] * (weight - sum[3])) / weight)
}

/// The straight colour of each square of four premultiplied `sums`, filled in from ever larger squares.
fn squares<S: Copy + Into<f32>>(sums: &[[S; 4]], [width, height]: [usize; 2]) -> Vec<Colour> {
    if sums.len() == 1 {
        return vec![[0.0; 4]];
    }
    let half = [width.div_ceil(2), height.div_ceil(2)];
    let mut own = vec![[0.0; 4]; half[0] * half[1]];
    for (y, row) in sums.chunks_exact(width).enumerate() {
        let own = &mut own[y / 2 * half[0]..];
        for (x, sum) in row.iter().enumerate() {
            own[x / 2].iter_mut().zip(sum).for_each(|(square, &sum)| *square += sum.into());
        }
    }
    with_squares(&own, half[0], &squares::<f32>(&own, half), |sum, around| filled_in(sum, *around, 255.0))
}

/// What `make` makes of each of the `cells`, in rows of `width`, and of the square of four that it is in.
fn with_squares<C: Copy, S, T>(
    cells: &[C],
    width: usize,
    squares: &[S],
    make: impl Fn(C, &S) -> T,
) -> Vec<T> {
    let mut made = Vec::with_capacity(cells.len());
    for (y, row) in cells.chunks_exact(width).enumerate() {
        let squares = &squares[y / 2 * width.div_ceil(2)..];
        made.extend(row.iter().enumerate().map(|(x, &cell)| make(cell, &squares[x / 2])));
    }
    made
}
