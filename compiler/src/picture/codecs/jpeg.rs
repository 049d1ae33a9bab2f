//! Lossy storage: a plane of alpha, and the colour as a JPEG.
//!
//! With even quantisation a JPEG is within a tenth of WebP's size at the same error, and decodes several
//! times faster.

use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, QuantizationTableType, SamplingFactor};

use super::Pixel;
use crate::picture::Bitmap;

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
    let encoded = encoder.encode(colours.as_flattened(), width as u16, height as u16, ColorType::Rgb);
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
fn colours(pixels: &[Pixel], size: [usize; 2]) -> Vec<[u8; 3]> {
    if pixels.iter().all(|pixel| pixel[3] == u8::MAX) {
        return pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    }
    let sums: Vec<[f32; 4]> = pixels.iter().map(|pixel| pixel.map(f32::from)).collect();
    // Under a quarter of full alpha, a premultiplied colour is too coarse to be worth its bits.
    spread(&sums, size, 64.0).into_iter().map(|colour| colour.map(|value| (value + 0.5) as u8)).collect()
}

/// The colour of each of these premultiplied `sums`. One with less alpha than `enough` makes that up from
/// the square of four that it is in.
fn spread(sums: &[[f32; 4]], [width, height]: [usize; 2], enough: f32) -> Vec<[f32; 3]> {
    let half = [width.div_ceil(2), height.div_ceil(2)];
    let mut squares = vec![[0.0; 4]; half[0] * half[1]];
    for (y, row) in sums.chunks_exact(width).enumerate() {
        for (x, sum) in row.iter().enumerate() {
            let square = &mut squares[y / 2 * half[0] + x / 2];
            *square = std::array::from_fn(|channel| square[channel] + sum[channel]);
        }
    }
    let coarse = if sums.len() > 1 { spread(&squares, half, 255.0) } else { vec![[0.0; 3]] };
    let mut colours = Vec::with_capacity(sums.len());
    for (y, row) in sums.chunks_exact(width).enumerate() {
        colours.extend(row.iter().enumerate().map(|(x, sum)| {
            let (around, weight) = (coarse[y / 2 * half[0] + x / 2], sum[3].max(enough));
            [0, 1, 2].map(|channel| (sum[channel] * 255.0 + around[channel] * (weight - sum[3])) / weight)
        }));
    }
    colours
}
