//! Lays premultiplied pixels over each other.

pub use deckle_runtime::stored::{Pixel, faded, over};

use super::Bitmap;

/// Changes a row by one of the same length.
pub type Rows = fn(&mut [Pixel], &[Pixel]);

impl Bitmap {
    /// Calls `rows` with each row of this and of `other`, whose corner is `at`, where the two overlap.
    pub fn combine(&mut self, other: &Self, at: [i32; 2], rows: Rows) {
        let overlap =
            |axis: usize| at[axis].max(0)..(at[axis] + other.size[axis] as i32).min(self.size[axis] as i32);
        let (columns, lines) = (overlap(0), overlap(1));
        if columns.is_empty() {
            return;
        }
        let range = |x: i32, y: i32, width: u32| {
            let start = y as usize * width as usize + x as usize;
            start..start + columns.len()
        };
        let (target, source) = (self.pixels.as_chunks_mut().0, other.pixels.as_chunks().0);
        for y in lines {
            let from = range(columns.start - at[0], y - at[1], other.size[0]);
            rows(&mut target[range(columns.start, y, self.size[0])], &source[from]);
        }
    }
}

/// Lays `color` over all of `target`.
#[inline]
pub fn flood(target: &mut [Pixel], color: Pixel) {
    match color[3] {
        255 => target.fill(color),
        _ => target.iter_mut().for_each(|pixel| *pixel = under(*pixel, color)),
    }
}

#[inline]
pub fn fade(target: &mut [Pixel], alpha: u8) {
    if alpha != 255 {
        target.iter_mut().for_each(|pixel| *pixel = faded(*pixel, alpha.into()));
    }
}

/// `pixel` with `top` over it. No channel of `top` exceeds its alpha, so none overflows.
#[inline]
pub fn under(pixel: Pixel, top: Pixel) -> Pixel {
    let top = u32::from_le_bytes(top);
    u32::from_le_bytes(faded(pixel, 255 - (top >> 24))).wrapping_add(top).to_le_bytes()
}

/// Keeps as much of each pixel as the matte is opaque.
pub fn within(target: &mut [Pixel], matte: &[Pixel]) {
    for (pixel, matte) in target.iter_mut().zip(matte) {
        *pixel = faded(*pixel, u32::from_le_bytes(*matte) >> 24);
    }
}

/// Keeps what [`within`] does not.
pub fn outside(target: &mut [Pixel], matte: &[Pixel]) {
    target.iter_mut().zip(matte).for_each(|(pixel, matte)| *pixel = faded(*pixel, u32::from(!matte[3])));
}

pub fn add(target: &mut [Pixel], other: &[Pixel]) {
    let levels = target.as_flattened_mut().iter_mut().zip(other.as_flattened());
    levels.for_each(|(level, more)| *level = level.saturating_add(*more));
}

/// Keeps the pixels where the matte is wholly opaque.
pub fn well_within(target: &mut [Pixel], matte: &[Pixel]) {
    for (pixel, matte) in target.iter_mut().zip(matte) {
        *pixel = if u32::from_le_bytes(*matte) >> 24 == 255 { *pixel } else { [0; 4] };
    }
}

/// Keeps what [`within`] does, and [`well_within`] does not.
pub fn on_rim(target: &mut [Pixel], matte: &[Pixel]) {
    for (pixel, matte) in target.iter_mut().zip(matte) {
        *pixel = faded(*pixel, (u32::from_le_bytes(*matte) >> 24) % 255);
    }
}

/// The share of white's light that an sRGB level of up to 255 gives.
pub fn light(level: f32) -> f32 {
    let level = level / 255.0;
    if level <= 0.04045 { level / 12.92 } else { libm::powf((level + 0.055) / 1.055, 2.4) }
}

/// Undoes [`light`].
pub fn from_light(light: f32) -> f32 {
    255.0 * if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
}

/// The product of two fractions of 255, to the nearest.
pub fn times(a: u8, b: u8) -> u8 {
    ((u32::from(a) * u32::from(b) + 127) / 255) as u8
}

/// One pixel laid on another, where both have straight alpha.
pub fn straight_over(under: Pixel, [red, green, blue, alpha]: Pixel, opacity: u8) -> Pixel {
    let alpha = times(alpha, opacity);
    let over = [red, green, blue, alpha];
    if under[3] == 0 || alpha == 255 {
        return over;
    }
    let total = alpha + (under[3] - times(under[3], alpha));
    let mix = |channel: usize| {
        let (from, to) = (i32::from(under[channel]), i32::from(over[channel]));
        (from + (to - from) * i32::from(alpha) / i32::from(total)) as u8
    };
    [mix(0), mix(1), mix(2), total]
}
