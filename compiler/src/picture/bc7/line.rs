//! The heart of BC7: some pixels of a block as steps along one straight line through RGBA.
//!
//! Only adding, multiplying, dividing and comparing are used, which every processor rounds alike.

use std::ops::{Add, Sub};

/// A value for each pixel of a block. Loops over these become vector instructions.
pub type Lanes = [f32; 16];
pub type Colour = [f32; 4];

/// The sums over some pixels, from which their best line follows.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    /// Of each channel times each channel.
    products: [Colour; 4],
    channels: Colour,
    count: f32,
    clear: f32,
}

impl Sums {
    pub fn of(pixel: Colour) -> Self {
        let products = from_fn(|i| from_fn(|j| pixel[i] * pixel[j]));
        Self { products, channels: pixel, count: 1.0, clear: f32::from(pixel[3] == 0.0) }
    }

    #[inline(always)]
    fn zip(self, other: Self, each: impl Fn(f32, f32) -> f32) -> Self {
        let colour = |a: Colour, b: Colour| from_fn(|i| each(a[i], b[i]));
        Self {
            products: from_fn(|i| colour(self.products[i], other.products[i])),
            channels: colour(self.channels, other.channels),
            count: each(self.count, other.count),
            clear: each(self.clear, other.clear),
        }
    }
}

impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

/// How a mode stores a line.
#[derive(Clone, Copy)]
pub struct Format {
    /// Of each channel of an end, less its parity bit.
    pub bits: u32,
    pub parity: Parity,
    /// Of each pixel's step.
    pub index_bits: u32,
}

/// The lowest bit of an end, which all of its channels share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parity {
    None,
    /// One for both ends.
    Shared,
    Each,
}

/// The line that passes nearest to some pixels.
#[derive(Clone, Copy, Default)]
pub struct Line {
    /// 1 for each channel that it holds, and 0 for the others.
    channels: Colour,
    origin: Colour,
    /// Of any length.
    direction: Colour,
    /// Whether it starts at zero, so that a clear pixel stays exactly clear.
    is_pinned: bool,
    count: f32,
    /// The pixels' squared distances along it and from it.
    along: f32,
    pub off: f32,
}

/// A line as it is stored.
#[derive(Clone, Copy, Default)]
pub struct Ramp {
    pub ends: [Colour; 2],
    pub parities: [f32; 2],
    pub indices: Lanes,
    /// The sum of squared differences.
    pub error: f32,
}

impl Line {
    pub fn through(sums: &Sums, channels: Colour) -> Self {
        let is_pinned = sums.clear > 0.0;
        let share = if is_pinned { 0.0 } else { 1.0 / sums.count };
        let origin: Colour = from_fn(|i| sums.channels[i] * channels[i] * share);
        let spread: [Colour; 4] = from_fn(|i| {
            from_fn(|j| (sums.products[i][j] - sums.channels[i] * origin[j]) * channels[i] * channels[j])
        });
        let total = (spread[0][0] + spread[1][1]) + (spread[2][2] + spread[3][3]);
        // Multiplying by the spread turns any direction towards the widest one.
        let scale = 1.0 / (total + 1e-3);
        let turn = |v: Colour| from_fn(|i| dot(from_fn(|j| spread[j][i]), v) * scale);
        let widest = (1..4).fold(0, |best, i| if spread[i][i] > spread[best][best] { i } else { best });
        let direction = turn(spread[widest]);
        let next: Colour = turn(direction);
        let along = dot(next, direction) / (dot(direction, direction) * scale + 1e-9);
        Self { channels, origin, direction: next, is_pinned, count: sums.count, along, off: total - along }
    }

    /// The error to expect of [`Self::ramp`]. The factors are those that chose best on painted and vector art.
    pub fn estimate(&self, Format { bits, parity, index_bits }: Format) -> f32 {
        let (steps, grain) = (((1 << index_bits) - 1) as f32, (256 >> bits) as f32);
        let rounding = grain * grain * if parity == Parity::None { 0.05 } else { 0.03 };
        self.off + self.along * 0.15 / (steps * steps) + self.count * dot(self.channels, [rounding; 4])
    }

    /// How far along the line each pixel lies.
    #[inline(always)]
    pub fn places(&self, pixels: &[Lanes; 4]) -> Lanes {
        project(pixels, self.origin, self.direction)
    }

    /// The channel in which the pixels stray most from it, and how far each does.
    pub fn strays(&self, pixels: &[Lanes; 4]) -> (usize, Lanes) {
        let (places, scale) = (self.places(pixels), 1.0 / (dot(self.direction, self.direction) + 1e-9));
        let strays: [Lanes; 4] =
            from_fn(|c| from_fn(|i| pixels[c][i] - self.origin[c] - places[i] * (self.direction[c] * scale)));
        let sizes: Colour = from_fn(|c| sum(|i| strays[c][i] * strays[c][i]));
        let worst = (1..4).fold(0, |best, i| if sizes[i] > sizes[best] { i } else { best });
        (worst, strays[worst])
    }

    /// Stores the pixels for which `mask` is 1. `is_opaque` keeps an alpha of 255 exact.
    pub fn ramp(&self, pixels: &[Lanes; 4], mask: &Lanes, format: Format, is_opaque: bool) -> Ramp {
        let last = ((1 << format.index_bits) - 1) as f32;
        let steps = |places: Lanes| -> Lanes { from_fn(|i| round(clamp(places[i] * last, last)) * mask[i]) };
        let weights = |indices: &Lanes| -> Lanes { from_fn(|i| round(indices[i] * (64.0 / last)) / 64.0) };

        // The origin lies among the pixels, so one that is left out can stand there.
        let places = self.places(pixels);
        let least = fold(|i| places[i] * mask[i], |a, b| if a < b { a } else { b });
        let most = fold(|i| places[i] * mask[i], |a, b| if a > b { a } else { b });
        let scale = 1.0 / (most - least + 1e-9);
        let ends = self.ends(pixels, mask, &weights(&steps(from_fn(|i| (places[i] - least) * scale))));

        let (ends, parities, [from, to]) = self.quantise(ends, format, is_opaque);
        let span: Colour = from_fn(|c| to[c] - from[c]);
        let scale = 1.0 / (dot(span, span) + 1e-9);
        let indices = steps(project(pixels, from, from_fn(|c| span[c] * scale)));
        let weights = weights(&indices);
        let miss = |c: usize, i: usize| {
            let miss = (round(from[c] + span[c] * weights[i]) - pixels[c][i]) * self.channels[c];
            miss * miss
        };
        let error = sum(|i| ((miss(0, i) + miss(1, i)) + (miss(2, i) + miss(3, i))) * mask[i]);
        Ramp { ends, parities, indices, error }
    }

    /// The ends with the least squared error, for pixels that are `weights` of the way between them.
    #[inline(always)]
    fn ends(&self, pixels: &[Lanes; 4], mask: &Lanes, weights: &Lanes) -> [Colour; 2] {
        let middle = if self.is_pinned { 0.0 } else { sum(|i| weights[i]) / self.count };
        let offsets: Lanes = from_fn(|i| (weights[i] - middle) * mask[i]);
        let scale = 1.0 / (sum(|i| offsets[i] * offsets[i]) + 1e-9);
        let span: Colour = from_fn(|c| sum(|i| offsets[i] * (pixels[c][i] - self.origin[c])) * scale);
        from_fn(|end| from_fn(|c| clamp(self.origin[c] + span[c] * (end as f32 - middle), 255.0)))
    }

    /// The codes and parity bits nearest to `ends`, and the colours that those stand for.
    #[inline(always)]
    fn quantise(
        &self,
        ends: [Colour; 2],
        format: Format,
        is_opaque: bool,
    ) -> ([Colour; 2], [f32; 2], [Colour; 2]) {
        let step = if format.parity == Parity::None { 1.0 } else { 2.0 };
        let (codes, levels) = (((1 << format.bits) - 1) as f32, (1 << format.bits) as f32 * step);
        let (to_level, to_code, to_value) = ((levels - 1.0) / 255.0, 1.0 / step, 256.0 / levels);
        // Each end with each parity.
        let parity = [0.0, 1.0, 0.0, 1.0];
        let wanted: Lanes = from_fn(|i| ends[i / 8][i % 4]);
        let code: Lanes = from_fn(|i| round(clamp((wanted[i] * to_level - parity[i / 4]) * to_code, codes)));
        // The top bits are repeated below.
        let widen = |level: f32| level * to_value + round(level * (to_value / levels) - 0.499);
        let colour: Lanes = from_fn(|i| widen(code[i] * step + parity[i / 4]) * self.channels[i % 4]);
        let miss: Lanes = from_fn(|i| (colour[i] - wanted[i]) * self.channels[i % 4]);
        let errors: Colour = from_fn(|i| dot(miss.as_chunks().0[i], miss.as_chunks().0[i]));
        let odd = match format.parity {
            Parity::None => [false; 2],
            _ if is_opaque && self.channels[3] != 0.0 => [true; 2],
            Parity::Shared => [errors[1] + errors[3] < errors[0] + errors[2]; 2],
            Parity::Each => [errors[1] < errors[0], errors[3] < errors[2]],
        };
        let chosen = |all: &Lanes| from_fn(|end| all.as_chunks().0[end * 2 + usize::from(odd[end])]);
        (chosen(&code), from_fn(|end| odd[end].into()), chosen(&colour))
    }
}

/// As the standard library's, which is not inlined and then keeps loops from becoming vector instructions.
#[inline(always)]
pub fn from_fn<T: Copy + Default, const N: usize>(item: impl Fn(usize) -> T) -> [T; N] {
    let mut items = [T::default(); N];
    for (index, slot) in items.iter_mut().enumerate() {
        *slot = item(index);
    }
    items
}

#[inline(always)]
fn project(pixels: &[Lanes; 4], origin: Colour, direction: Colour) -> Lanes {
    let start = dot(origin, direction);
    from_fn(|i| dot(from_fn(|c| pixels[c][i]), direction) - start)
}

#[inline(always)]
fn dot(a: Colour, b: Colour) -> f32 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline(always)]
fn sum(lane: impl Fn(usize) -> f32) -> f32 {
    fold(lane, |a, b| a + b)
}

/// Joins four lanes at a time.
#[inline(always)]
fn fold(lane: impl Fn(usize) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let lanes: Lanes = from_fn(lane);
    let four: Colour = from_fn(|i| join(join(lanes[i], lanes[i + 4]), join(lanes[i + 8], lanes[i + 12])));
    join(join(four[0], four[2]), join(four[1], four[3]))
}

#[inline(always)]
fn clamp(value: f32, most: f32) -> f32 {
    let value = if value > 0.0 { value } else { 0.0 };
    if value < most { value } else { most }
}

/// To the nearest whole number, with no call.
#[inline(always)]
fn round(value: f32) -> f32 {
    value + crate::picture::ROUNDER - crate::picture::ROUNDER
}
