//! Finds arcs so large that turning them into curves would take minutes, or all memory.

use svgtypes::{PathParser, PathSegment};

use crate::faults::Fault;
use crate::formats::svg::css::Style;
use crate::formats::svg::markup;
use crate::limits::SHAPE_SIDE;

/// Far beyond the size of any shape that can be drawn.
const VAST: f64 = 1e12;

/// Refuses a shape that has such an arc.
pub fn check(style: &Style<'_>, tag: &str) -> Result<(), Fault> {
    let any_vast = |names: &[&str]| {
        names.iter().filter_map(|name| style.length(name)).any(|length| f64::from(length.abs()) > VAST)
    };
    let is_refused = match tag {
        "path" => style.own("d").is_some_and(is_vast),
        "circle" => any_vast(&["cx", "cy", "r"]),
        "ellipse" => any_vast(&["cx", "cy", "rx", "ry"]),
        "rect" => style.own("rx").or(style.own("ry")).is_some() && any_vast(&["x", "y", "width", "height"]),
        _ => false,
    };
    if !is_refused {
        return Ok(());
    }
    let cause = format!("{} is over {SHAPE_SIDE} pixels across", markup::describe(style.node));
    Err(style.document.fault(style.node, cause).help("remove its stray points"))
}

/// Whether path `data` has an arc, and a point or an ellipse that could make it vast.
fn is_vast(data: &str) -> bool {
    let bytes = data.as_bytes();
    // Most paths are spared a second parsing: a large number has an exponent, or many digits in a row.
    let has_exponent = || memchr::memchr2_iter(b'e', b'E', bytes).any(|at| bytes.get(at + 1) != Some(&b'-'));
    let has_digits = || bytes.as_chunks::<8>().0.iter().any(|run| run.iter().all(u8::is_ascii_digit));
    if memchr::memchr2(b'a', b'A', bytes).is_none() || !has_exponent() && !has_digits() {
        return false;
    }
    PathParser::from(data).map_while(Result::ok).any(|segment| {
        let numbers = match segment {
            PathSegment::EllipticalArc { rx, ry, large_arc, x, y, .. } => {
                let (short, long) = (rx.abs().min(ry.abs()), rx.abs().max(ry.abs()));
                // A short arc of a vast circle is how some programs write a straight line.
                let reach = if large_arc { long } else { long / short };
                [x, y, if short == 0.0 { 0.0 } else { reach }]
            }
            PathSegment::MoveTo { x, y, .. }
            | PathSegment::LineTo { x, y, .. }
            | PathSegment::CurveTo { x, y, .. }
            | PathSegment::SmoothCurveTo { x, y, .. }
            | PathSegment::Quadratic { x, y, .. }
            | PathSegment::SmoothQuadratic { x, y, .. } => [x, y, 0.0],
            PathSegment::HorizontalLineTo { x: at, .. } | PathSegment::VerticalLineTo { y: at, .. } => {
                [at; 3]
            }
            PathSegment::ClosePath { .. } => [0.0; 3],
        };
        numbers.iter().any(|number| number.abs() > VAST)
    })
}
