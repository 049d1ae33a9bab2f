//! PNG, with the chunks that state a colour space. Of an animation, the first frame.

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, imageops};
use moxcms::{Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, MatrixCoefficients, ToneReprCurve};
use png::{BitDepth, ColorType, Info, OutputInfo, ScaledFloat};

use super::{MEMORY, Refusal, Stored, allow, color, orientation};

pub fn read(bytes: &[u8]) -> Result<Stored, Refusal> {
    let mut decoder =
        png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: MEMORY as usize });
    let (width, height) = decoder.read_header_info()?.size();
    allow([width, height])?;
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let mut reader = decoder.read_info()?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    // An animation may start with a picture that is only for programs which cannot play it.
    if reader.info().animation_control.is_some() && reader.info().frame_control.is_none() {
        reader.next_frame(&mut samples)?;
    }
    let frame = reader.next_frame(&mut samples)?;
    let mut image = image(&frame, samples).ok_or(Refusal::Broken("its frame has no pixels".into()))?;
    let info = reader.info();
    if let Some(place) = info.frame_control.filter(|_| (frame.width, frame.height) != (width, height)) {
        let mut canvas = DynamicImage::new_rgba8(width, height);
        imageops::replace(&mut canvas, &image, place.x_offset.into(), place.y_offset.into());
        image = canvas;
    }
    Ok(Stored { image, orientation: orientation(info.exif_metadata.as_deref()), profile: profile(info) })
}

fn image(frame: &OutputInfo, mut bytes: Vec<u8>) -> Option<DynamicImage> {
    let OutputInfo { width, height, color_type, bit_depth, .. } = *frame;
    bytes.truncate(frame.buffer_size());
    if bit_depth == BitDepth::Sixteen {
        let words = bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
        return Some(match color_type {
            ColorType::Grayscale => DynamicImage::ImageLuma16(ImageBuffer::from_raw(width, height, words)?),
            ColorType::GrayscaleAlpha => {
                DynamicImage::ImageLumaA16(ImageBuffer::from_raw(width, height, words)?)
            }
            ColorType::Rgb => DynamicImage::ImageRgb16(ImageBuffer::from_raw(width, height, words)?),
            _ => DynamicImage::ImageRgba16(ImageBuffer::from_raw(width, height, words)?),
        });
    }
    Some(match color_type {
        ColorType::Grayscale => DynamicImage::ImageLuma8(ImageBuffer::from_raw(width, height, bytes)?),
        ColorType::GrayscaleAlpha => DynamicImage::ImageLumaA8(ImageBuffer::from_raw(width, height, bytes)?),
        ColorType::Rgb => DynamicImage::ImageRgb8(ImageBuffer::from_raw(width, height, bytes)?),
        _ => DynamicImage::ImageRgba8(ImageBuffer::from_raw(width, height, bytes)?),
    })
}

/// What the first chunk says that can be understood, in the order of precedence that PNG gives them.
fn profile(info: &Info<'_>) -> Option<ColorProfile> {
    let icc = || color::icc(info.icc_profile.as_deref()?);
    code_points(info).or_else(icc).or_else(|| gamma_and_primaries(info))
}

fn code_points(info: &Info<'_>) -> Option<ColorProfile> {
    let points = info.coding_independent_code_points.filter(|points| points.is_video_full_range_image)?;
    let mut profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: points.color_primaries.try_into().ok()?,
        transfer_characteristics: points.transfer_function.try_into().ok()?,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    // These are the curves of video cameras, and a screen shows video with a gamma of 2.4.
    if matches!(points.transfer_function, 1 | 6 | 14 | 15) && profile.red_trc.is_some() {
        profile = color::with_curve(profile, ToneReprCurve::Parametric(vec![2.4]));
    }
    profile.red_trc.is_some().then_some(profile)
}

fn gamma_and_primaries(info: &Info<'_>) -> Option<ColorProfile> {
    let gamma = info.gama_chunk.filter(|gamma| info.srgb.is_none() && gamma.into_scaled() > 0)?;
    let mut profile = color::with_curve(
        ColorProfile::new_srgb(),
        ToneReprCurve::Parametric(vec![1.0 / gamma.into_value()]),
    );
    if let Some(stated) = info.chrm_chunk {
        let point = |(x, y): (ScaledFloat, ScaledFloat)| Chromaticity::new(x.into_value(), y.into_value());
        let [white, red, green, blue] = [stated.white, stated.red, stated.green, stated.blue].map(point);
        profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    }
    profile.profile_volume().is_some_and(f32::is_normal).then_some(profile)
}
