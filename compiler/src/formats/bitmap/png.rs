//! PNG, with the chunks that state a colour space.

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, RgbaImage, imageops};
use moxcms::{Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, MatrixCoefficients, ToneReprCurve};
use png::{BitDepth, BlendOp, ColorType, DisposeOp, Info, OutputInfo, ScaledFloat};

use super::animation::StoredFrames;
use super::{MEMORY, Refusal, Stored, allow, color, orientation};
use crate::formats::reel::check_frames;
use crate::picture::blend::straight_over;

type Reader<'b> = png::Reader<Cursor<&'b [u8]>>;

/// A reader that stands before the first frame.
fn open(bytes: &[u8]) -> Result<Reader<'_>, Refusal> {
    let mut decoder =
        png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: MEMORY as usize });
    let (width, height) = decoder.read_header_info()?.size();
    allow([width, height])?;
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let mut reader = decoder.read_info()?;
    // An animation may start with a picture that is only for programs which cannot play it.
    if reader.info().animation_control.is_some() && reader.info().frame_control.is_none() {
        next(&mut reader)?;
    }
    Ok(reader)
}

fn next(reader: &mut Reader<'_>) -> Result<DynamicImage, Refusal> {
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut samples)?;
    image(&frame, samples).ok_or_else(|| Refusal::Broken("its frame has no pixels".into()))
}

/// Of an animation, the first frame.
pub fn read(bytes: &[u8]) -> Result<Stored, Refusal> {
    let mut reader = open(bytes)?;
    let mut image = next(&mut reader)?;
    let info = reader.info();
    let (width, height) = info.size();
    if let Some(place) = info.frame_control.filter(|_| (image.width(), image.height()) != (width, height)) {
        let mut canvas = DynamicImage::new_rgba8(width, height);
        imageops::replace(&mut canvas, &image, place.x_offset.into(), place.y_offset.into());
        image = canvas;
    }
    Ok(Stored { image, orientation: orientation(info.exif_metadata.as_deref()), profile: profile(info) })
}

/// Whether the chunk that starts an animation comes before the pixels.
pub fn is_animated(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(8..);
    while let Some((&[a, b, c, d, ref kind @ ..], body)) = rest.and_then(<[u8]>::split_first_chunk::<8>) {
        if [b"acTL", b"IDAT"].contains(&kind) {
            return kind == b"acTL";
        }
        rest = body.get((u32::from_be_bytes([a, b, c, d]) as usize).saturating_add(4)..);
    }
    false
}

pub fn stored_frames(bytes: &[u8]) -> Result<StoredFrames, Refusal> {
    let mut reader = open(bytes)?;
    let info = reader.info();
    let (count, plays) = info.animation_control.map_or((1, 0), |it| (it.num_frames, it.num_plays));
    check_frames(count as usize, info.size().into()).map_err(Refusal::TooLarge)?;
    let mut canvas = RgbaImage::new(info.width, info.height);
    let orientation = orientation(info.exif_metadata.as_deref());
    let mut stored_frames = StoredFrames { frames: Vec::new(), plays, orientation, profile: profile(info) };
    for _ in 0..count {
        let part = next(&mut reader)?.into_rgba8();
        let control = reader.info().frame_control.unwrap_or_default();
        let mut frame = canvas.clone();
        for (x, y, pixel) in part.enumerate_pixels() {
            let (x, y) = (x + control.x_offset, y + control.y_offset);
            let Some(shown) = frame.get_pixel_mut_checked(x, y) else { continue };
            shown.0 = if control.blend_op == BlendOp::Over {
                straight_over(shown.0, pixel.0, 255)
            } else {
                pixel.0
            };
            match control.dispose_op {
                DisposeOp::None => canvas[(x, y)] = *shown,
                DisposeOp::Background => canvas[(x, y)].0 = [0; 4],
                DisposeOp::Previous => {}
            }
        }
        let parts = if control.delay_den == 0 { 100 } else { control.delay_den };
        stored_frames.push(frame, 1000.0 * f32::from(control.delay_num) / f32::from(parts));
    }
    Ok(stored_frames)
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
