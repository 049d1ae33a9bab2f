//! Pictures as PNG files.
//!
//! Most of an export's time would be zlib's. The deflate here knows that it has pixels, and takes about half as long as
//! zlib-rs or libdeflate do for files of the same size.

mod deflate;
mod repeats;

use deckle_runtime::output::Mark;
use rayon::prelude::*;
use zlib_rs::adler32::{adler32, adler32_combine};

use self::deflate::Block;

/// That of each PNG that the tools write.
pub const MARK: Mark = Mark::png(b"Software\0Deckle");

/// About so many bytes of pixels are compressed together, while they are in the processor's cache.
const STRIP_LEN: usize = 512 << 10;

/// The filter is chosen by so many rows of each so many.
const SAMPLE: [usize; 2] = [4, 256];

/// How a row is stored, by PNG's number for it.
#[derive(Clone, Copy, PartialEq)]
enum Filter {
    /// As it is, which suits flat art.
    None = 0,
    /// As differences from its neighbours, which suits paintings.
    Paeth = 4,
}

/// Encodes whole rows of straight RGBA, at least one. `dpi` is across and down.
pub fn encode(pixels: &[u8], width: u32, dpi: Option<[f64; 2]>) -> Vec<u8> {
    let stride = width as usize * 4;
    let height = pixels.len() / stride;
    let strip = || Strip { pixels, stride, rows: Vec::new(), block: Block::new() };
    let filter = {
        let ([rows, period], mut strip) = (SAMPLE, strip());
        let sample = (height.min(period) / 2..height).step_by(period).flat_map(|y| y..height.min(y + rows));
        let size = |&filter: &Filter| strip.compress(sample.clone(), filter).len();
        [Filter::None, Filter::Paeth].into_iter().min_by_key(size).unwrap_or(Filter::None)
    };
    let rows = STRIP_LEN.div_ceil(stride);
    let compress = |strip: &mut Strip<'_>, top: usize| {
        let bytes = strip.compress(top..height.min(top + rows), filter);
        let filtered = &strip.rows[..strip.rows.len() - repeats::SLACK];
        (bytes, adler32(1, filtered), filtered.len() as u64)
    };
    let strips: Vec<_> = (0..height).into_par_iter().step_by(rows).map_init(strip, compress).collect();

    let sum = strips.iter().fold(1, |sum, &(_, own, len)| adler32_combine(sum, own, len));
    let end = [&deflate::LAST[..], &sum.to_be_bytes()].concat();
    let mut parts =
        [&deflate::FIRST[..]].into_iter().chain(strips.iter().map(|strip| &*strip.0)).chain([&*end]);

    let mut file = Vec::with_capacity(strips.iter().map(|strip| strip.0.len() + 12).sum::<usize>() + 256);
    let mut encoder = png::Encoder::new(&mut file, width, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_pixel_dims(dpi.map(|dpi| {
        let [xppu, yppu] = dpi.map(|dots| (dots / 0.0254).round() as u32);
        png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter }
    }));
    let written = encoder
        .write_header()
        .and_then(|mut writer| parts.try_for_each(|part| writer.write_chunk(png::chunk::IDAT, part)));
    written.expect("a picture has a size, and memory takes every write");
    MARK.stamp(file)
}

/// Compresses some of a picture's rows at a time.
struct Strip<'a> {
    pixels: &'a [u8],
    stride: usize,
    /// The last ones, filtered.
    rows: Vec<u8>,
    block: Block,
}

impl Strip<'_> {
    fn compress(&mut self, numbers: impl Iterator<Item = usize>, filter: Filter) -> Vec<u8> {
        let row = |y: usize| &self.pixels[y * self.stride..][..self.stride];
        self.rows.clear();
        self.rows.reserve((self.stride + 1) * numbers.size_hint().0 + repeats::SLACK);
        for y in numbers {
            if filter == Filter::None || y == 0 {
                self.rows.push(Filter::None as u8);
                self.rows.extend_from_slice(row(y));
                continue;
            }
            let (own, above) = (row(y), row(y - 1));
            self.rows.push(Filter::Paeth as u8);
            self.rows.extend(own[..4].iter().zip(above).map(|(byte, above)| byte.wrapping_sub(*above)));
            let neighbours = own.iter().zip(&above[4..]).zip(above);
            let foretold = neighbours.map(|((&left, &above), &corner)| paeth(left, above, corner));
            self.rows.extend(own[4..].iter().zip(foretold).map(|(byte, guess)| byte.wrapping_sub(guess)));
        }
        self.rows.extend([0; repeats::SLACK]);
        repeats::find(&self.rows, self.stride + 1, filter == Filter::None, &mut self.block);
        self.block.finish()
    }
}

/// The nearest of the three to `left + above - corner`, worked out in bytes so that it becomes vector code.
fn paeth(left: u8, above: u8, corner: u8) -> u8 {
    let (low, high) = (left.min(above), left.max(above));
    let (over, under) = (high.saturating_sub(corner), corner.saturating_sub(low));
    if over.saturating_sub(under) >= under {
        high
    } else if under.saturating_sub(over) >= over {
        low
    } else {
        corner
    }
}

#[cfg(test)]
mod tests {
    use deckle_tests::pictures::{noise, painting, placed, solid};
    use image::RgbaImage;

    use super::*;

    /// The size of the file, once a decoder that checks every sum has given the picture back.
    #[track_caller]
    fn round_trip(picture: &RgbaImage) -> usize {
        let file = encode(picture, picture.width(), None);
        let mut decoder = png::Decoder::new(std::io::Cursor::new(&file));
        decoder.ignore_checksums(false);
        let (mut reader, mut pixels) = (decoder.read_info().unwrap(), vec![0; picture.len()]);
        reader.next_frame(&mut pixels).unwrap();
        reader.finish().unwrap();
        assert!(pixels == **picture, "{:?}", picture.dimensions());
        file.len()
    }

    #[test]
    fn any_picture_comes_back_exactly() {
        let mut rng = fastrand::Rng::with_seed(1);
        // Rows that end in each length of repeat, and rows that are longer than the window.
        for width in (1..200).chain([8191, 8192]) {
            round_trip(&solid(width, 3, [(width % 2) as u8; 4]));
        }
        for seed in 0..200 {
            let (mut picture, colours) = (noise(rng.u32(1..80), rng.u32(1..40), seed), noise(9, 1, seed));
            let (count, change, mut colour) = (rng.u32(1..=9), rng.u32(1..30), [0; 4]);
            for pixel in picture.pixels_mut() {
                colour = if rng.u32(..change) == 0 { colours[(rng.u32(..count), 0)].0 } else { colour };
                pixel.0 = if rng.u8(..20) == 0 { pixel.0 } else { colour };
            }
            round_trip(&picture);
        }
        round_trip(&placed(&painting(300, 700, 1), 400, 800, [30, 50]));
        // Bytes that are ever rarer would get codes that are too long.
        round_trip(&RgbaImage::from_fn(360, 360, |_, _| {
            [rng.u32(..).leading_zeros() as u8, rng.u8(128..), rng.u8(128..), rng.u8(128..)].into()
        }));
    }

    #[test]
    fn paintings_and_flat_art_are_about_as_small_as_at_zlibs_second_level() {
        let rings = |x: u32, y: u32| [((x * x + y * y).isqrt() / 9 * 77) as u8, 30, 90, 255].into();
        for picture in [painting(300, 200, 1), RgbaImage::from_fn(400, 300, rings)] {
            let by_zlib = [png::Filter::NoFilter, png::Filter::Paeth].map(|filter| {
                let mut file = Vec::new();
                let mut encoder = png::Encoder::new(&mut file, picture.width(), picture.height());
                encoder.set_color(png::ColorType::Rgba);
                encoder.set_filter(filter);
                encoder.set_deflate_compression(png::DeflateCompression::Level(2));
                encoder.write_header().unwrap().write_image_data(&picture).unwrap();
                file.len()
            });
            let ours = round_trip(&picture);
            assert!(ours < by_zlib[0].min(by_zlib[1]) * 11 / 10, "{ours} against {by_zlib:?}");
        }
    }

    #[test]
    fn the_predictor_is_that_of_the_standard() {
        for [left, above, corner, _] in (0..1u32 << 24).step_by(13).map(u32::to_le_bytes) {
            let aim = i32::from(left) + i32::from(above) - i32::from(corner);
            let nearest = [left, above, corner].into_iter().min_by_key(|&byte| aim.abs_diff(byte.into()));
            assert_eq!(Some(paeth(left, above, corner)), nearest);
        }
    }
}
