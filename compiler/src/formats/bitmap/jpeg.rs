//! JPEG. A decoder fills what a damaged file lacks with grey, unless it is told to be strict.

use image::{DynamicImage, ImageBuffer};
use moxcms::DataColorSpace;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Refusal, Stored, allow, color, orientation};

const END: [u8; 2] = [0xff, 0xd9];

/// If `is_color`, a picture with a profile for print is given as its inks, in four channels.
pub fn read(bytes: &[u8], is_color: bool) -> Result<Stored, Refusal> {
    // A file that lacks only its end marker has all of its pixels.
    let ended = [bytes, &END].concat();
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Stray bytes between the headers do no harm.
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&ended), options.set_strict_mode(false));
    decoder.decode_headers()?;
    let (width, height) =
        decoder.dimensions().map_or((0, 0), |(width, height)| (width as u32, height as u32));
    allow([width, height])?;
    let stored = decoder.input_colorspace().unwrap_or(ColorSpace::Unknown);
    let is_for_print = matches!(stored, ColorSpace::CMYK | ColorSpace::YCCK);
    let profile = decoder.icc_profile().and_then(|icc| color::icc(&icc));
    let profile = profile.filter(|profile| is_for_print == (profile.color_space == DataColorSpace::Cmyk));
    let wanted = match stored {
        ColorSpace::Luma => stored,
        _ if is_for_print && is_color && profile.is_some() => ColorSpace::CMYK,
        _ => ColorSpace::RGB,
    };
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(wanted));
    let damaged = || Refusal::Broken("it is cut short or damaged, so that pixels are missing".into());
    let mut samples = decoder.decode().map_err(|_| damaged())?;
    if decoder.info().is_some_and(|info| !has_every_scan(bytes, info.components)) {
        return Err(damaged());
    }
    let image = match wanted {
        ColorSpace::Luma => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8),
        ColorSpace::RGB => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
        _ => {
            // The file has 255 for no ink.
            samples.iter_mut().for_each(|ink| *ink = !*ink);
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8)
        }
    };
    let orientation = orientation(decoder.exif().map(Vec::as_slice));
    Ok(Stored { image: image.ok_or_else(damaged)?, orientation, profile })
}

/// Whether a file reaches its end marker, or else its scans have sent the last bit of every coefficient.
/// One that is cut between two scans decodes, but to a blur.
fn has_every_scan(mut rest: &[u8], components: u8) -> bool {
    let mut finished = 0;
    while let Some(at) = rest.iter().position(|&byte| byte == 0xff) {
        rest = &rest[at + 1..];
        match *rest {
            [0xd9, ..] => return true,
            [marker @ (0xc0..=0xcf | 0xda..=0xfe), high, low, ..] => {
                let Some((segment, after)) =
                    rest[1..].split_at_checked(u16::from_be_bytes([high, low]).into())
                else {
                    break;
                };
                if let (0xda, &[_, _, count, .., first, last, bits]) = (marker, segment)
                    && bits & 0xf == 0
                {
                    finished += usize::from(count) * (first..=last).len();
                }
                rest = after;
            }
            _ => {}
        }
    }
    finished >= 64 * usize::from(components)
}
