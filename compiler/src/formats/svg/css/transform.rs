//! Transforms with units, and their origins.

use resvg::tiny_skia::Transform;

use super::syntax::{Part, parts};
use super::values::Units;

/// The value of `transform`, `translate`, `rotate` or `scale`. Percentages are of `size`.
pub fn parse(property: &str, value: &str, units: Units, size: [f32; 2]) -> Option<Transform> {
    let all = parts(value);
    match (property, &all[..]) {
        (_, [none]) if none.is("none") => Some(Transform::identity()),
        ("transform", [_, ..]) => all.iter().try_fold(Transform::identity(), |product, part| {
            Some(product.pre_concat(function(&part.function()?, parts(part.inner), units, size)?))
        }),
        _ => function(property, all, units, size),
    }
}

/// With no perspective, a turn in depth only makes a shape narrower.
fn function(name: &str, mut arguments: Vec<Part<'_>>, units: Units, size: [f32; 2]) -> Option<Transform> {
    arguments.retain(|part| !part.is(","));
    let length =
        |at: usize, axis: usize| Units { whole: size[axis], ..units }.length(arguments.get(at)?, false);
    let number = |at: usize| Units { whole: 1.0, ..units }.number(arguments.get(at)?);
    let angle = |at: usize| units.angle(arguments.get(at)?);
    let slope = |at: usize| Some(libm::tanf(angle(at)?.to_radians()));
    let matrix = |at: [usize; 6]| {
        let [a, b, c, d, e, f] = at.map(number);
        Some(Transform::from_row(a?, b?, c?, d?, e?, f?))
    };
    Some(match (name, arguments.len()) {
        ("matrix", 6) => matrix([0, 1, 2, 3, 4, 5])?,
        ("matrix3d", 16) => matrix([0, 1, 4, 5, 12, 13])?,
        ("translate" | "translatex", 1) => Transform::from_translate(length(0, 0)?, 0.0),
        ("translatey", 1) => Transform::from_translate(0.0, length(0, 1)?),
        ("translate" | "translate3d", 2 | 3) => Transform::from_translate(length(0, 0)?, length(1, 1)?),
        ("translatez" | "scalez", 1) => Transform::identity(),
        ("scale", 1) => Transform::from_scale(number(0)?, number(0)?),
        ("scale" | "scale3d", 2 | 3) => Transform::from_scale(number(0)?, number(1)?),
        ("scalex", 1) => Transform::from_scale(number(0)?, 1.0),
        ("scaley", 1) => Transform::from_scale(1.0, number(0)?),
        ("rotate" | "rotatez", 1) => turn(angle(0)?),
        ("rotate3d", 4) if number(0)? == 0.0 && number(1)? == 0.0 => turn(angle(3)? * number(2)?.signum()),
        ("rotatex", 1) => Transform::from_scale(1.0, turn(angle(0)?).sx),
        ("rotatey", 1) => Transform::from_scale(turn(angle(0)?).sx, 1.0),
        ("skew" | "skewx", 1) => Transform::from_skew(slope(0)?, 0.0),
        ("skew", 2) => Transform::from_skew(slope(0)?, slope(1)?),
        ("skewy", 1) => Transform::from_skew(0.0, slope(0)?),
        _ => return None,
    })
}

/// The system's sines differ from one to the next.
fn turn(degrees: f32) -> Transform {
    let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
    Transform::from_row(cos as f32, sin as f32, -sin as f32, cos as f32, 0.0, 0.0)
}

/// A point such as `left 20%`, in a box of this `size`.
pub fn position(value: &[Part<'_>], units: Units, size: [f32; 2]) -> Option<[f32; 2]> {
    let mut sides = [Some(value.first()?), value.get(1)];
    let is = |side: Option<&Part<'_>>, words: [&str; 2]| {
        side.is_some_and(|side| words.iter().any(|word| side.is(word)))
    };
    if is(sides[0], ["top", "bottom"]) || is(sides[1], ["left", "right"]) {
        sides.reverse();
    }
    let place = |axis: usize| match sides[axis].filter(|side| !side.is("center")) {
        None => Some(size[axis] / 2.0),
        side if is(side, ["left", "top"]) => Some(0.0),
        side if is(side, ["right", "bottom"]) => Some(size[axis]),
        Some(side) => Units { whole: size[axis], ..units }.length(side, true),
    };
    Some([place(0)?, place(1)?])
}

pub fn text(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> String {
    format!("matrix({sx} {ky} {kx} {sy} {tx} {ty})")
}
