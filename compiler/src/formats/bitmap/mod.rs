//! PNG, JPEG, WebP, GIF, BMP and TGA.

mod animation;
mod color;
mod jpeg;
mod png;

use std::error::Error;
use std::io::Cursor;

use deckle_runtime::format::MAX_SIDE;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage};
use moxcms::ColorProfile;

pub use self::animation::is_animated;
use super::reel::{Frame, Reel};
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::{Alpha, Bitmap, check_size};

/// The most that a decoder may allocate: the largest picture three times, as a GIF's canvas, frame and result.
const MEMORY: u64 = MAX_SIDE as u64 * MAX_SIDE as u64 * 4 * 3;

/// A picture as its file stores it.
struct Stored {
    image: DynamicImage,
    orientation: Orientation,
    /// The colour space that the file states.
    profile: Option<ColorProfile>,
}

enum Refusal {
    Broken(String),
    /// With the cause.
    TooLarge(String),
}

impl<E: Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Broken(error.to_string())
    }
}

/// Decodes a bitmap, by its bytes and not its extension, as an image viewer shows it: upright, and in sRGB.
/// Faults name `file`.
pub fn decode(cx: &Context<'_>, file: &str, bytes: &[u8]) -> Result<Bitmap, Fault> {
    shown(cx, file, read(file, bytes, true)?, true)
}

/// The same for every frame.
pub fn reel(cx: &Context<'_>, file: &str, bytes: &[u8], is_color: bool) -> Result<Reel, Fault> {
    if !is_animated(bytes) {
        let bitmap = shown(cx, file, read(file, bytes, is_color)?, is_color)?;
        return Ok(Reel { frames: vec![Frame::new(bitmap, 1.0)], ..Reel::default() });
    }
    let stored_frames = animation::read(bytes).map_err(|refusal| refusal.fault(file))?;
    if stored_frames.frames.is_empty() {
        return Err(Refusal::Broken("it has no frame".into()).fault(file));
    }
    let plays = stored_frames.plays;
    let frames = stored_frames
        .stills()
        .map(|(stored, duration)| Ok(Frame::new(shown(cx, file, stored, is_color)?, duration)));
    Ok(Reel { frames: frames.collect::<Result<_, Fault>>()?, plays, tags: Vec::new() })
}

/// Converts a bitmap from the colour space of an `icc` profile.
pub fn in_srgb(
    cx: &Context<'_>,
    file: &str,
    Bitmap { size: [width, height], pixels, .. }: Bitmap,
    icc: &[u8],
) -> Result<Bitmap, Fault> {
    let image =
        RgbaImage::from_raw(width, height, pixels).expect("a bitmap has four bytes for each pixel").into();
    let profile = color::icc(icc).filter(|profile| profile.color_space == moxcms::DataColorSpace::Rgb);
    shown(cx, file, Stored { image, orientation: Orientation::NoTransforms, profile }, true)
}

fn shown(cx: &Context<'_>, file: &str, mut stored: Stored, is_color: bool) -> Result<Bitmap, Fault> {
    if let Some(profile) = stored.profile.take().filter(|_| is_color) {
        stored.image = color::to_srgb(cx, stored.image, profile).map_err(|cause| {
            Fault::new(file, format!("has colours that cannot be converted to sRGB: {cause}"))
                .help("export it in sRGB")
        })?;
    }
    Ok(upright(stored))
}

/// The same for a mask or a `raw` sprite, whose samples are no colours and stay as they are.
pub fn samples(file: &str, bytes: &[u8]) -> Result<Bitmap, Fault> {
    read(file, bytes, false).map(upright)
}

fn upright(Stored { mut image, orientation, .. }: Stored) -> Bitmap {
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    Bitmap { size: image.dimensions().into(), alpha: Alpha::Straight, pixels: image.into_raw() }
}

fn read(file: &str, bytes: &[u8], is_color: bool) -> Result<Stored, Fault> {
    let stored = match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => png::read(bytes),
        Ok(ImageFormat::Jpeg) => jpeg::read(bytes, is_color),
        Ok(format @ (ImageFormat::Gif | ImageFormat::WebP | ImageFormat::Bmp)) => other(bytes, Some(format)),
        // A TGA has no mark to know it by.
        _ => other(bytes, ImageFormat::from_path(file).ok().filter(|format| *format == ImageFormat::Tga)),
    };
    stored.map_err(|refusal| refusal.fault(file))
}

impl Refusal {
    fn fault(self, file: &str) -> Fault {
        match self {
            Self::TooLarge(cause) => Fault::new(file, cause).help("make it smaller"),
            Self::Broken(cause) => Fault::new(
                file,
                format!("is not a readable PNG, JPEG, WebP, GIF, BMP or TGA picture: {}", cause.trim_end()),
            )
            .help("export it again, or leave it out with a rule that says `ignore = true`"),
        }
    }
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MEMORY);
    limits
}

fn other(bytes: &[u8], format: Option<ImageFormat>) -> Result<Stored, Refusal> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if let Some(format) = format {
        reader.set_format(format);
    }
    reader.limits(limits());
    let mut decoder = reader.into_decoder()?;
    allow(decoder.dimensions().into())?;
    let profile = decoder.icc_profile().ok().flatten().and_then(|icc| color::icc(&icc));
    Ok(Stored { orientation: decoder.orientation()?, profile, image: DynamicImage::from_decoder(decoder)? })
}

fn allow(size: [u32; 2]) -> Result<(), Refusal> {
    if size.contains(&0) {
        return Err(Refusal::Broken("it has no pixels".into()));
    }
    check_size(size.map(f64::from)).map_err(Refusal::TooLarge)
}

fn orientation(exif: Option<&[u8]>) -> Orientation {
    exif.and_then(Orientation::from_exif_chunk).unwrap_or(Orientation::NoTransforms)
}

/// The size that [`decode`] would give, from the header alone.
pub fn size(bytes: &[u8]) -> Option<[u32; 2]> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()?;
    let (width, height) = decoder.dimensions();
    let turned = matches!(decoder.orientation().ok()?, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Some(if turned { [height, width] } else { [width, height] })
}
