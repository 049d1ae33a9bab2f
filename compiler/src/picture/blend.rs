//! Lays premultiplied pixels over each other.

use std::sync::LazyLock;

pub use deckle_runtime::stored::{Pixel, faded};

use super::{Bitmap, wide};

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

/// Lays `source` over `target`, which is as long.
pub fn over(target: &mut [Pixel], source: &[Pixel]) {
    wide!(deckle_runtime::stored::over(target, source));
}

#[inline]
pub fn fade(target: &mut [Pixel], alpha: u8) {
    if alpha != 255 {
        wide!(target.iter_mut().for_each(|pixel| *pixel = faded(*pixel, alpha.into())));
    }
}

/// Keeps the `share` of each pixel that goes with the matte's alpha there.
fn keep(target: &mut [Pixel], matte: &[Pixel], share: impl Fn(u32) -> u32) {
    wide!(for (pixel, matte) in target.iter_mut().zip(matte) {
        *pixel = faded(*pixel, share(u32::from_le_bytes(*matte) >> 24));
    })
}

/// Keeps as much of each pixel as the matte is opaque.
pub fn within(target: &mut [Pixel], matte: &[Pixel]) {
    keep(target, matte, |alpha| alpha);
}

/// Keeps what [`within`] does not.
pub fn outside(target: &mut [Pixel], matte: &[Pixel]) {
    keep(target, matte, |alpha| 255 - alpha);
}

pub fn add(target: &mut [Pixel], other: &[Pixel]) {
    let levels = target.as_flattened_mut().iter_mut().zip(other.as_flattened());
    levels.for_each(|(level, more)| *level = level.saturating_add(*more));
}

/// Keeps the pixels where the matte is wholly opaque.
pub fn well_within(target: &mut [Pixel], matte: &[Pixel]) {
    keep(target, matte, |alpha| if alpha == 255 { alpha } else { 0 });
}

/// Keeps what [`within`] does, and [`well_within`] does not.
pub fn on_rim(target: &mut [Pixel], matte: &[Pixel]) {
    keep(target, matte, |alpha| if alpha == 255 { 0 } else { alpha });
}

/// The share of white's light that each sRGB level gives.
pub static LIGHTS: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let light =
        |level: f32| if level <= 0.04045 { level / 12.92 } else { libm::powf((level + 0.055) / 1.055, 2.4) };
    std::array::from_fn(|level| light(level as f32 / 255.0))
});

/// Undoes [`LIGHTS`]. From one level to the next, light grows so evenly that this is within a hundredth of a level.
pub fn from_light(light: f32) -> f32 {
    let below = LIGHTS[1..255].partition_point(|&known| known <= light);
    below as f32 + (light - LIGHTS[below]) / (LIGHTS[below + 1] - LIGHTS[below])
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
