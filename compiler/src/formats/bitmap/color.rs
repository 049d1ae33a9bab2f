//! Converts a picture from the colour space that it states to sRGB.

use std::sync::LazyLock;

use image::DynamicImage;
use moxcms::{
    CmsError, ColorProfile, DataColorSpace, Layout, Matrix3d, ToneReprCurve, TransferCharacteristics,
    TransformExecutor, TransformOptions,
};

use crate::job::Context;

/// A profile that cannot be read is passed over, as viewers do.
pub fn icc(bytes: &[u8]) -> Option<ColorProfile> {
    ColorProfile::new_from_slice(bytes).ok()
}

pub fn with_curve(mut profile: ColorProfile, curve: ToneReprCurve) -> ColorProfile {
    profile.cicp = None;
    [profile.red_trc, profile.green_trc, profile.blue_trc] = std::array::from_fn(|_| Some(curve.clone()));
    profile
}

/// With a profile for print, the four channels of `image` are inks. The error is a cause.
pub fn to_srgb(cx: &Context<'_>, image: DynamicImage, profile: ColorProfile) -> Result<DynamicImage, String> {
    use TransferCharacteristics::{Hlg, Smpte2084};
    let profile = match (profile.color_space, &profile.gray_trc) {
        (DataColorSpace::Gray, Some(curve)) if !image.color().has_color() => {
            with_curve(ColorProfile::new_srgb(), curve.clone())
        }
        (DataColorSpace::Rgb, _) => profile,
        (DataColorSpace::Cmyk, _) if image.as_rgba8().is_some() => profile,
        _ => return Ok(image),
    };
    if profile.cicp.is_some_and(|cicp| matches!(cicp.transfer_characteristics, Hlg | Smpte2084)) {
        return Err("they are of a high dynamic range".into());
    }
    if is_srgb(&profile) {
        return Ok(image);
    }
    // moxcms has a way of its own for each kind of processor.
    cx.depend_on_processor();
    convert(image, &profile).map_err(|error| error.to_string())
}

fn convert(image: DynamicImage, profile: &ColorProfile) -> Result<DynamicImage, CmsError> {
    fn apply<T: Copy + Default>(
        transform: &dyn TransformExecutor<T>,
        samples: &mut [T],
    ) -> Result<(), CmsError> {
        samples.chunks_mut(1 << 14).try_for_each(|part| transform.transform(&Vec::from(&*part), part))
    }
    let options = TransformOptions { allow_use_cicp_transfer: false, ..TransformOptions::default() };
    let (srgb, layout) = (ColorProfile::new_srgb(), Layout::Rgba);
    // Eight bits of linear light are too few for its shadows.
    if image.color().bytes_per_pixel() > image.color().channel_count() {
        let mut image = image.into_rgba16();
        apply(&*profile.create_transform_16bit(layout, &srgb, layout, options)?, &mut image)?;
        return Ok(image.into());
    }
    let mut image = image.into_rgba8();
    apply(&*profile.create_transform_8bit(layout, &srgb, layout, options)?, &mut image)?;
    Ok(image.into())
}

/// Whether a profile is one of the many descriptions of sRGB, or has the gamma of 2.2 that stands for it.
fn is_srgb(profile: &ColorProfile) -> bool {
    /// The primaries of sRGB, and some values of each of the two curves.
    static USUAL: LazyLock<(Matrix3d, [[f32; 17]; 2])> = LazyLock::new(|| {
        let standard = samples(|value| TransferCharacteristics::Srgb.linearize(value.into()) as f32);
        (ColorProfile::new_srgb().colorant_matrix(), [standard, samples(|value| libm::powf(value, 2.2))])
    });
    let primaries = profile.colorant_matrix().v.into_iter().flatten();
    let has_primaries = primaries.zip(USUAL.0.v.as_flattened()).all(|(a, b)| (a - b).abs() < 0.005);
    let is_usual = |curve: &Option<ToneReprCurve>| {
        let Some(Ok(curve)) = curve.as_ref().map(ToneReprCurve::make_linear_evaluator) else { return false };
        let own = samples(|value| curve.evaluate_value(value));
        USUAL.1.iter().any(|usual| own.iter().zip(usual).all(|(a, b)| (a - b).abs() < 0.005))
    };
    let mut others =
        [&profile.green_trc, &profile.blue_trc].into_iter().filter(|&curve| *curve != profile.red_trc);
    has_primaries && is_usual(&profile.red_trc) && others.all(is_usual)
}

fn samples(curve: impl Fn(f32) -> f32) -> [f32; 17] {
    std::array::from_fn(|step| curve(step as f32 / 16.0))
}
