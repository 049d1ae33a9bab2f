//! The colours of a bitmap that lies at any place and angle, row by row.

use std::borrow::Cow;

use resvg::tiny_skia::Transform;

use crate::picture::Bitmap;
use crate::picture::blend::{self, Pixel};

/// The bits of a place that are parts of a texel.
const BITS: u32 = 24;

pub struct Texture<'a> {
    /// Premultiplied.
    pub bitmap: Cow<'a, Bitmap>,
    /// From the target's pixels to the bitmap's.
    back: Transform,
    /// Whether a pixel takes the nearest texel, and not a mix of four.
    pub is_hard: bool,
    /// Otherwise its outermost texels go on.
    pub repeats: bool,
    pub opacity: u8,
}

impl<'a> Texture<'a> {
    /// `transform` puts the bitmap's pixels on the target.
    pub fn new(bitmap: Cow<'a, Bitmap>, transform: Transform) -> Option<Self> {
        Some(Self { bitmap, back: transform.invert()?, is_hard: false, repeats: false, opacity: u8::MAX })
    }

    /// Fills `row` with the colours from this pixel on.
    pub fn row(&self, at: [u32; 2], row: &mut [Pixel]) {
        let Transform { sx, ky, kx, sy, tx, ty } = self.back;
        let [x, y] = at.map(|at| f64::from(at) + 0.5);
        let fixed = |length: f64| (length.clamp(-1e6, 1e6) * f64::from(1 << BITS)) as i64;
        let [mut u, mut v] = [([sx, kx, tx], 0), ([ky, sy, ty], 1)].map(|(factors, axis)| {
            let [across, down, shift] = factors.map(f64::from);
            let place = across * x + down * y + shift - if self.is_hard { 0.0 } else { 0.5 };
            fixed(if self.repeats { place % f64::from(self.bitmap.size[axis]) } else { place })
        });
        let steps = [sx, ky].map(|step| fixed(step.into()));
        let ([width, height], texels) = (self.bitmap.size.map(i64::from), self.bitmap.pixels.as_chunks().0);
        let within = |at: i64, side: i64| match (0..side).contains(&at) {
            true => at,
            false if self.repeats => at.rem_euclid(side),
            false => at.clamp(0, side - 1),
        };
        let texel =
            |x: i64, y: i64| -> Pixel { texels[(within(y, height) * width + within(x, width)) as usize] };
        let is_whole = self.is_hard || (u | v) & ((1 << BITS) - 1) == 0;
        if is_whole && steps == [1 << BITS, 0] && !self.repeats {
            let ([x, y], len) = ([u >> BITS, v >> BITS], row.len() as i64);
            let [start, end] = [-x, width - x].map(|at| at.clamp(0, len) as usize);
            let first = (within(y, height) * width + within(x, width)) as usize;
            row[..start].fill(texel(0, y));
            row[start..end].copy_from_slice(&texels[first..][..end - start]);
            row[end..].fill(texel(width, y));
        } else {
            for pixel in &mut *row {
                let [x, y] = [u >> BITS, v >> BITS];
                let [right, down] = [u, v].map(|at| (at >> (BITS - 8)) as u32 & 255);
                let line = |y| mix(texel(x, y), texel(x + 1, y), right);
                *pixel = if self.is_hard { texel(x, y) } else { mix(line(y), line(y + 1), down) };
                (u, v) = (u + steps[0], v + steps[1]);
                if self.repeats {
                    (u, v) = (within(u, width << BITS), within(v, height << BITS));
                }
            }
        }
        blend::fade(row, self.opacity);
    }
}

/// `part` is of 256.
fn mix(from: Pixel, to: Pixel, part: u32) -> Pixel {
    let [from, to] = [from, to].map(u32::from_le_bytes);
    let pair = |shift: u32| {
        let [from, to] = [from, to].map(|word| (word >> shift) & 0x00ff_00ff);
        (from * (256 - part) + to * part + 0x0080_0080) & 0xff00_ff00
    };
    (pair(0) >> 8 | pair(8)).to_le_bytes()
}
