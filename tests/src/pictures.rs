//! Pictures for tests to compile, and ways to compare them.

use std::io::Cursor;

use fastrand::Rng;
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};

pub fn solid(width: u32, height: u32, colour: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(width, height, Rgba(colour))
}

/// Opaque noise: no two seeds are alike, and nothing is trimmed.
pub fn noise(width: u32, height: u32, seed: u64) -> RgbaImage {
    let mut rng = Rng::with_seed(seed);
    RgbaImage::from_fn(width, height, |_, _| Rgba((rng.u32(..) | 0xff00_0000).to_le_bytes()))
}

/// `picture` at `[x, y]` on a clear canvas.
pub fn placed(picture: &RgbaImage, width: u32, height: u32, [x, y]: [u32; 2]) -> RgbaImage {
    let mut canvas = RgbaImage::new(width, height);
    image::imageops::replace(&mut canvas, picture, x.into(), y.into());
    canvas
}

pub fn encode(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Each frame is a colour for two pixels at the top left, and its milliseconds.
pub fn animated_webp(size: [u32; 2], frames: &[([u8; 4], u8)]) -> Vec<u8> {
    let chunk = |kind: &[u8], body: &[u8]| [kind, &(body.len() as u32).to_le_bytes(), body].concat();
    let [width, height] = size.map(|side| (side - 1).to_le_bytes());
    let canvas = chunk(b"VP8X", &[&[0x12, 0, 0, 0], &width[..3], &height[..3]].concat());
    let mut body = [&b"WEBP"[..], &canvas, &chunk(b"ANIM", &[0; 6])].concat();
    for same in frames.chunk_by(PartialEq::eq) {
        let (still, time) = (encode(solid(2, 1, same[0].0), ImageFormat::WebP), same[0].1);
        let frame = [&[0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, time, 0, 0, 2], &still[12..]].concat();
        body.extend(chunk(b"ANMF", &frame).repeat(same.len()));
    }
    chunk(b"RIFF", &body)
}

/// `picture` with black under alpha 0: all that anybody can see of it.
pub fn visible(picture: &RgbaImage) -> RgbaImage {
    let mut picture = picture.clone();
    picture.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = Rgba([0; 4]));
    picture
}

/// The largest difference in any channel of any pixel.
#[track_caller]
pub fn max_difference(a: &RgbaImage, b: &RgbaImage) -> u8 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
}

/// The peak signal-to-noise ratio in decibels, over all four channels as the GPU gets them.
pub fn psnr(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let [a, b] = [a, b].map(|picture| {
        let mut premultiplied = vec![0; picture.len()];
        deckle_runtime::pixels::premultiply(picture, &mut premultiplied);
        premultiplied
    });
    let squares: u64 = a.iter().zip(&b).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
    10.0 * (255.0 * 255.0 * a.len() as f64 / squares as f64).log10()
}

/// An opaque picture with the broad shapes and the fine grain of a painting.
pub fn painting(width: u32, height: u32, seed: u64) -> RgbaImage {
    let broad = noise(width / 12 + 2, height / 12 + 2, seed);
    let (mut picture, mut rng) = (
        image::imageops::resize(&broad, width, height, image::imageops::CatmullRom),
        fastrand::Rng::with_seed(seed),
    );
    for pixel in picture.pixels_mut() {
        let grain = rng.u8(0..8);
        pixel.0 = [0, 1, 2, 3]
            .map(|channel| if channel == 3 { 255 } else { pixel[channel] / 4 + pixel[3] / 2 + grain });
    }
    picture
}
