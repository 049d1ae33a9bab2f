//! Colours, in any syntax and space.

use color::{ColorSpaceTag, DynamicColor, HueDirection, Srgb};
use cssparser::Token;

use super::syntax::{Part, list, parts};

/// The colours of a light desktop that files name.
const SYSTEM: &[(&str, &str)] = &[
    ("canvas field window", "white"),
    ("canvastext fieldtext windowtext buttontext", "black"),
    ("graytext", "gray"),
    ("linktext", "#00e"),
    ("buttonface", "#efefef"),
];

/// `current` is the value of `currentColor`.
pub fn parse(part: &Part<'_>, current: &str) -> Option<DynamicColor> {
    let inner = parts(part.inner);
    let arguments: Vec<_> = list(&inner).collect();
    match (part.function().as_deref(), &arguments[..]) {
        (Some("light-dark"), [[light], [_]]) => parse(light, current),
        (Some("color-mix"), [[_, space, way @ ..], first, second]) => {
            let [(first, share), (second, other)] = [side(first, current)?, side(second, current)?];
            let share = share.or(other.map(|other| 1.0 - other)).unwrap_or(0.5);
            let other = other.unwrap_or(1.0 - share);
            let space = match space.text {
                "hsl" => ColorSpaceTag::Hsl,
                "hwb" => ColorSpaceTag::Hwb,
                name => name.parse().ok()?,
            };
            let way = match way.first().map(|part| part.text) {
                Some("longer") => HueDirection::Longer,
                Some("increasing") => HueDirection::Increasing,
                Some("decreasing") => HueDirection::Decreasing,
                _ => HueDirection::Shorter,
            };
            let mixed = first.interpolate(second, space, way).eval(other / (share + other));
            Some(mixed.multiply_alpha((share + other).min(1.0)))
        }
        _ if part.is("currentColor") => color::parse_color(current).ok(),
        _ => {
            let system = SYSTEM.iter().find(|(names, _)| names.split(' ').any(|name| part.is(name)));
            color::parse_color(system.map_or(part.text, |(_, color)| color)).ok()
        }
    }
}

/// A colour that is mixed, with its share.
fn side(side: &[Part<'_>], current: &str) -> Option<(DynamicColor, Option<f32>)> {
    let share = |part: &Part<'_>| match part.token {
        Token::Percentage { unit_value, .. } => Some(unit_value),
        _ => None,
    };
    Some((side.iter().find_map(|part| parse(part, current))?, side.iter().find_map(share)))
}

/// Whether a colour is written in a way that is newer than `rgb()`, `hsl()` and `hwb()`.
pub fn has_own_space(part: &Part<'_>) -> bool {
    part.function()
        .is_some_and(|name| name.starts_with("color") || name.ends_with("lab") || name.ends_with("lch"))
}

/// With nothing clipped.
pub fn oklab(color: DynamicColor) -> String {
    let [lightness, a, b, alpha] = color.convert(ColorSpaceTag::Oklab).components;
    format!("oklab({lightness} {a} {b} / {alpha})")
}

/// As usvg reads it. What lies outside sRGB is clipped, as a browser does on an sRGB screen.
pub fn hex(color: DynamicColor) -> String {
    format!("#{:08x}", u32::from_be_bytes(color.to_alpha_color::<Srgb>().to_rgba8().to_u8_array()))
}
