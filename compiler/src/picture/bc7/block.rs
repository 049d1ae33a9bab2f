//! Chooses a mode for a block of 4 by 4 pixels, and lays its bits out.

use super::line::{Colour, Format, Lanes, Line, Parity, Ramp, Sums, from_fn};

pub type Block = [[u8; 4]; 16];

/// A squared error that no other mode is worth trying for.
const GOOD: f32 = 48.0;

const RGBA: Colour = [1.0; 4];
const RGB: Colour = [1.0, 1.0, 1.0, 0.0];

/// Mode 6: one line.
const SINGLE: Format = Format { bits: 7, parity: Parity::Each, index_bits: 4 };

/// The modes with a line for each of two parts of the block.
const OPAQUE_SPLITS: &[(u32, Format)] = &[
    (1, Format { bits: 6, parity: Parity::Shared, index_bits: 3 }),
    (3, Format { bits: 7, parity: Parity::Each, index_bits: 2 }),
];
const CLEAR_SPLITS: &[(u32, Format)] = &[(7, Format { bits: 5, parity: Parity::Each, index_bits: 2 })];

/// The modes with a line for three channels and another for the fourth.
const DUALS: [(u32, [Format; 2]); 3] =
    [(5, [plain(7, 2), plain(8, 2)]), (4, [plain(5, 2), plain(6, 3)]), (4, [plain(5, 3), plain(6, 2)])];

const fn plain(bits: u32, index_bits: u32) -> Format {
    Format { bits, parity: Parity::None, index_bits }
}

/// The ways to split a block: a bit for each pixel of the second part, and that part's anchor.
const SPLITS: [u16; 64] = [
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
];
const ANCHORS: [u8; 64] = [
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8,
    8, 2, 2, 15, 15, 6, 8, 2, 8, 15, 15, 2, 8, 2, 2, 2, 15, 15, 6, 6, 2, 6, 8, 15, 15, 2, 2, 15, 15, 15, 15,
    15, 2, 2, 15,
];

/// `block` is premultiplied. A clear pixel stays exactly clear, and an opaque block opaque.
pub fn encode(block: &Block) -> [u8; 16] {
    if block.iter().all(|pixel| *pixel == block[0]) {
        return solid(block[0]).to_le_bytes();
    }
    let each = from_fn(|i| Sums::of(from_fn(|channel| block[i][channel].into())));
    let encoder = Encoder {
        pixels: from_fn(|channel| from_fn(|i| block[i][channel].into())),
        total: each.iter().fold(Sums::default(), |total, &sums| total + sums),
        each: &each,
        is_opaque: block.iter().all(|pixel| pixel[3] == 255),
    };
    let line = Line::through(&encoder.total, RGBA);
    let (expected, mut best) = (line.estimate(SINGLE), (f32::INFINITY, 0));
    if expected > GOOD {
        let (apart, strays) = line.strays(&encoder.pixels);
        best = encoder.split(&line, strays, expected).unwrap_or(best);
        if line.off.min(best.0) > GOOD {
            best = least([best].into_iter().chain(encoder.dual(apart, expected.min(best.0))));
        }
    }
    if best.0 > expected {
        best = least([best, encoder.single(&line)]);
    }
    best.1.to_le_bytes()
}

struct Encoder<'a> {
    pixels: [Lanes; 4],
    each: &'a [Sums; 16],
    total: Sums,
    is_opaque: bool,
}

/// An error, and the bits that have it.
type Encoded = (f32, u128);

impl Encoder<'_> {
    fn single(&self, line: &Line) -> Encoded {
        let ramp = anchored(line.ramp(&self.pixels, &[1.0; 16], SINGLE, self.is_opaque), 0, SINGLE);
        let mut bits = Bits::mode(6);
        bits.push_ends(&[ramp], 0..4, SINGLE);
        bits.push_indices(&ramp.indices, 0, SINGLE);
        (ramp.error, bits.value)
    }

    /// Splits the block as nearly as may be across its `line`, or by how the pixels stray from it. `None` if that
    /// is not expected to pay.
    fn split(&self, line: &Line, strays: Lanes, to_beat: f32) -> Option<Encoded> {
        let (channels, modes) = if self.is_opaque { (RGB, OPAQUE_SPLITS) } else { (RGBA, CLEAR_SPLITS) };
        let candidate = |sides: Lanes| {
            let wanted = (0..16).fold(0, |mask, i| mask | u16::from(sides[i] > 0.0) << i);
            let ranks: [i16; 64] = from_fn(|number| {
                let wrong = (SPLITS[number] ^ wanted).count_ones() as i16;
                wrong.min(16 - wrong) << 6 | number as i16
            });
            let number = (ranks.into_iter().fold(i16::MAX, i16::min) & 63) as usize;
            let (mut second, mut rest) = (Sums::default(), SPLITS[number]);
            while rest != 0 {
                second = second + self.each[rest.trailing_zeros() as usize];
                rest &= rest - 1;
            }
            let lines = [self.total - second, second].map(|sums| Line::through(&sums, channels));
            let estimates =
                modes.iter().map(|mode| (lines[0].estimate(mode.1) + lines[1].estimate(mode.1), *mode));
            let (estimate, mode) = least(estimates);
            (estimate, (number, lines, mode))
        };
        let candidates = [candidate(line.places(&self.pixels)), candidate(strays)];
        let (estimate, (number, lines, (mode, format))) = least(candidates);
        if estimate > to_beat {
            return None;
        }
        let second: Lanes = from_fn(|i| f32::from(SPLITS[number] & 1 << i != 0));
        let (masks, anchors) = ([from_fn(|i| 1.0 - second[i]), second], [0, ANCHORS[number].into()]);
        let ramps: [Ramp; 2] = from_fn(|part| {
            anchored(
                lines[part].ramp(&self.pixels, &masks[part], format, self.is_opaque),
                anchors[part],
                format,
            )
        });
        let mut bits = Bits::mode(mode);
        bits.push(number as u64, 6);
        bits.push_ends(&ramps, if self.is_opaque { 0..3 } else { 0..4 }, format);
        let indices = from_fn(|i| ramps[0].indices[i] * masks[0][i] + ramps[1].indices[i] * masks[1][i]);
        bits.push_indices(&indices, anchors[1], format);
        Some((ramps[0].error + ramps[1].error, bits.value))
    }

    /// Gives the channel `apart` a line of its own.
    fn dual(&self, apart: usize, to_beat: f32) -> Option<Encoded> {
        let line = |is_apart: bool| {
            Line::through(&self.total, from_fn(|channel| f32::from((channel == apart) == is_apart)))
        };
        let lines = [line(false), line(true)];
        let estimates =
            DUALS.iter().map(|mode| (lines[0].estimate(mode.1[0]) + lines[1].estimate(mode.1[1]), mode));
        let (estimate, &(mode, formats)) = least(estimates);
        if estimate > to_beat {
            return None;
        }
        let mut ramps: [Ramp; 2] =
            from_fn(|i| anchored(lines[i].ramp(&self.pixels, &[1.0; 16], formats[i], false), 0, formats[i]));
        ramps.iter_mut().flat_map(|ramp| &mut ramp.ends).for_each(|end| end.swap(apart, 3));
        Some((ramps[0].error + ramps[1].error, dual_bits(mode, apart, &ramps, formats)))
    }
}

/// The channel `apart` stands in alpha's place, and alpha in its place.
fn dual_bits(mode: u32, apart: usize, ramps: &[Ramp; 2], formats: [Format; 2]) -> u128 {
    let mut bits = Bits::mode(mode);
    bits.push((apart as u64 + 1) % 4, 2);
    // The narrower indices come first, and in mode 4 a bit says whose those are.
    let first = usize::from(formats[0].index_bits > formats[1].index_bits);
    bits.push(first as u64, u32::from(mode == 4));
    bits.push_ends(&ramps[..1], 0..3, formats[0]);
    bits.push_ends(&ramps[1..], 3..4, formats[1]);
    [first, 1 - first].into_iter().for_each(|i| bits.push_indices(&ramps[i].indices, 0, formats[i]));
    bits.value
}

/// Mode 5 has every colour exactly, a third of the way between two ends.
fn solid(pixel: [u8; 4]) -> u128 {
    static ENDS: [[u8; 2]; 256] = {
        let (mut ends, mut from) = ([[0; 2]; 256], 0);
        while from < 128 {
            let mut to = 0;
            while to < 128 {
                let value = (43 * (from << 1 | from >> 6) + 21 * (to << 1 | to >> 6) + 32) >> 6;
                ends[value] = [from as u8, to as u8];
                to += 1;
            }
            from += 1;
        }
        ends
    };
    let ends = from_fn(|end| from_fn(|channel| ENDS[usize::from(pixel[channel])][end].into()));
    let colour = Ramp { ends, indices: [1.0; 16], ..Ramp::default() };
    let alpha = Ramp { ends: [[pixel[3].into(); 4]; 2], ..Ramp::default() };
    dual_bits(5, 3, &[colour, alpha], DUALS[0].1)
}

fn least<T>(candidates: impl IntoIterator<Item = (f32, T)>) -> (f32, T) {
    candidates.into_iter().reduce(|a, b| if b.0 < a.0 { b } else { a }).expect("there is a candidate")
}

/// The format drops the top bit of one pixel's index, so the ends are swapped if that is set.
fn anchored(mut ramp: Ramp, anchor: usize, format: Format) -> Ramp {
    let last = ((1 << format.index_bits) - 1) as f32;
    if ramp.indices[anchor] * 2.0 > last {
        ramp.ends.reverse();
        ramp.parities.reverse();
        ramp.indices = from_fn(|i| last - ramp.indices[i]);
    }
    ramp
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

    fn push(&mut self, value: u64, width: u32) {
        self.value |= u128::from(value) << self.len;
        self.len += width;
    }

    fn push_ends(&mut self, ramps: &[Ramp], channels: std::ops::Range<usize>, format: Format) {
        for channel in channels {
            for Ramp { ends: [from, to], .. } in ramps {
                self.push(whole(from[channel]) | whole(to[channel]) << format.bits, format.bits * 2);
            }
        }
        for Ramp { parities: [from, to], .. } in ramps {
            match format.parity {
                Parity::None => {}
                Parity::Shared => self.push(whole(*from), 1),
                Parity::Each => self.push(whole(*from) | whole(*to) << 1, 2),
            }
        }
    }

    /// The first index and that of `anchor` have a bit less.
    fn push_indices(&mut self, indices: &Lanes, anchor: usize, format: Format) {
        let (mut value, mut len) = (0, 0);
        for (pixel, &index) in indices.iter().enumerate() {
            value |= whole(index) << len;
            len += format.index_bits - u32::from(pixel == 0 || pixel == anchor);
        }
        self.push(value, len);
    }
}

/// A whole number below 256, quicker than `as` gives it.
fn whole(value: f32) -> u64 {
    ((value + 8_388_608.0).to_bits() & 255).into()
}
