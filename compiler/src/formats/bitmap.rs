//! PNG, JPEG and WebP; and GIF, which an SVG's `<image>` may show though it makes no sprite.

use std::io::Cursor;

use deckle_runtime::format::MAX_SIDE;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};

use crate::discover::File;
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::{Alpha, Art, Bitmap, check_size};

pub fn load(cx: &Context<'_>, file: &File, _: Option<[u8; 4]>) -> Result<Art, Fault> {
    Ok(Box::new(decode(&file.path, &cx.read(file)?)?))
}

/// Decodes a bitmap, by its bytes and not its extension, the way up that an image viewer shows it.
/// Faults name `file`.
pub fn decode(file: &str, bytes: &[u8]) -> Result<Bitmap, Fault> {
    let broken = |error: ImageError| {
        Fault::new(
            file,
            format!("is not a readable PNG, JPEG, WebP or GIF picture: {}", error.to_string().trim_end()),
        )
        .help("export it again, or leave it out with a rule that says `ignore = true`")
    };
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| broken(error.into()))?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(u64::from(MAX_SIDE).pow(2) * 8);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    check_size([width, height].map(f64::from))
        .map_err(|cause| Fault::new(file, cause).help("make it smaller"))?;
    let orientation = decoder.orientation().map_err(broken)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    Ok(Bitmap { size: image.dimensions().into(), alpha: Alpha::Straight, pixels: image.into_raw() })
}

/// The size that [`decode`] would give, from the header alone.
pub fn size(bytes: &[u8]) -> Option<[u32; 2]> {
    use image::metadata::Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()?;
    let (width, height) = decoder.dimensions();
    let turned = matches!(decoder.orientation().ok()?, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Some(if turned { [height, width] } else { [width, height] })
}
