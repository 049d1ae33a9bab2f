//! Filters that usvg cannot take as they are: CSS functions, whose region it guesses, and Inkscape's blends.

use roxmltree::Node;

use super::css::color;
use super::css::syntax::{Part, parts};
use super::css::values::Units;
use super::markup;

/// The primitive that a function stands for, and how far it reaches past the shape. `pixel` is the size of
/// one where the filter is drawn.
pub fn function(part: &Part<'_>, units: Units, current: &str, pixel: f32) -> Option<(String, f32)> {
    let (name, arguments) = (part.function()?, parts(part.inner));
    if matches!(name.as_str(), "blur" | "drop-shadow") {
        let lengths: Vec<f32> = arguments.iter().filter_map(|part| units.length(part, true)).collect();
        let own = arguments.iter().find_map(|part| color::parse(part, current)).map(color::hex);
        let [x, y, blur] = [0, 1, 2].map(|at| lengths.get(at).map_or(0.0, |length| length * pixel));
        let color = own.as_deref().unwrap_or(current);
        return match (
            name.as_str(),
            lengths.len(),
            arguments.len() - lengths.len() - usize::from(own.is_some()),
        ) {
            ("blur", ..2, 0) => Some((format!("<feGaussianBlur stdDeviation='{x}'/>"), 3.0 * x)),
            ("drop-shadow", 2..4, 0) => Some((
                format!("<feDropShadow dx='{x}' dy='{y}' stdDeviation='{blur}' flood-color='{color}'/>"),
                3.0 * blur + x.abs().max(y.abs()),
            )),
            _ => None,
        };
    }
    let amount = arguments.first().map_or(Some(1.0), |part| Units { whole: 1.0, ..units }.number(part))?;
    let share = Some(amount.min(1.0)).filter(|share| *share >= 0.0 || name == "hue-rotate")?;
    let matrix =
        |kind, values: &dyn std::fmt::Display| format!("<feColorMatrix type='{kind}' values='{values}'/>");
    let linear = |k: f32, add: f32, alpha: f32| {
        matrix("matrix", &format!("{k} 0 0 0 {add} 0 {k} 0 0 {add} 0 0 {k} 0 {add} 0 0 0 {alpha} 0"))
    };
    let primitive = match name.as_str() {
        "brightness" => linear(amount, 0.0, 1.0),
        "contrast" => linear(amount, 0.5 - amount / 2.0, 1.0),
        "invert" => linear(1.0 - 2.0 * share, share, 1.0),
        "opacity" => linear(1.0, 0.0, share),
        "saturate" => matrix("saturate", &amount),
        "grayscale" => matrix("saturate", &(1.0 - share)),
        "hue-rotate" => matrix("hueRotate", &arguments.first().map_or(Some(0.0), |part| units.angle(part))?),
        "sepia" => {
            let tones = [0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131];
            let [a, b, c, d, e, f, g, h, i] =
                std::array::from_fn(|at| tones[at] * share + if at % 4 == 0 { 1.0 - share } else { 0.0 });
            matrix("matrix", &format!("{a} {b} {c} 0 0 {d} {e} {f} 0 0 {g} {h} {i} 0 0 0 0 0 1 0"))
        }
        _ => return None,
    };
    Some((primitive, 0.0))
}

/// The mode of a primitive by which Inkscape blends a layer with what is under it.
pub fn blend<'a>(primitive: Node<'a, '_>) -> Option<&'a str> {
    let is_blend =
        markup::tag(primitive) == "feBlend" && primitive.attribute("in2") == Some("BackgroundImage");
    is_blend.then(|| primitive.attribute("mode").unwrap_or("normal"))
}

/// An input of a primitive that filtra does not have.
pub fn lacking_input<'a>(primitive: Node<'a, '_>) -> Option<&'a str> {
    let mut inputs = ["in", "in2"].into_iter().filter_map(|name| primitive.attribute(name));
    inputs.find(|input| matches!(*input, "BackgroundImage" | "BackgroundAlpha" | "FillPaint" | "StrokePaint"))
}

/// An attribute of a primitive for which usvg leaves the primitive out, and a browser does not.
pub fn odd_attribute(tag: &str, primitive: Node<'_, '_>) -> Option<&'static str> {
    let numbers = |name: &str| -> Vec<f64> {
        svgtypes::NumberListParser::from(primitive.attribute(name).unwrap_or_default())
            .map_while(Result::ok)
            .collect()
    };
    match tag {
        "feMorphology" => {
            matches!(numbers("radius")[..], [x, y] if (x == 0.0) != (y == 0.0)).then_some("radius")
        }
        "feConvolveMatrix" => {
            let order = numbers("order");
            let [across, down] =
                [order.first(), order.last()].map(|side| side.map_or(3.0, |side| side.trunc()));
            (numbers("kernelMatrix").len() as f64 != across * down).then_some("kernelMatrix")
        }
        _ => None,
    }
}
