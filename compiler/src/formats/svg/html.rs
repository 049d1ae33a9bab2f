//! The HTML of a `<foreignObject>`. Figma saves an angular gradient as a box with a conic background, and
//! that alone is drawn.

use std::borrow::Cow;

use color::{PremulColor, Srgb};
use roxmltree::Node;

use super::css::syntax::{self, list, parts};
use super::css::values::Units;
use super::css::{color::parse, transform};
use super::markup;
use crate::config::SpriteSettings;
use crate::faults::Fault;
use crate::picture::{Alpha, Bitmap, Picture};

/// The characters that an element shows, less white space.
pub fn letters(node: Node<'_, '_>) -> String {
    let is_shown = |text: &Node<'_, '_>| {
        text.parent().is_some_and(|parent| !matches!(parent.tag_name().name(), "style" | "script" | "title"))
    };
    let texts = node.descendants().filter(Node::is_text).filter(is_shown).filter_map(|node| node.text());
    texts.flat_map(str::split_whitespace).collect()
}

/// Whether a `<text>` that stands in for a label of draw.io shows the same. It has one line, in the style of
/// the three boxes around the label.
pub fn is_shown_by(object: Node<'_, '_>, text: Node<'_, '_>) -> bool {
    let is_bare = |node: Node<'_, '_>| {
        let is_box = node.has_tag_name("div") && node.ancestors().take(4).any(|outer| outer == object);
        matches!(node.tag_name().name(), "" | "br" | "div" | "span")
            && (is_box || node.attributes().len() == 0)
    };
    let runs = object
        .descendants()
        .filter(|node| node.is_text() && node.text().is_some_and(|run| !run.trim().is_empty()));
    letters(object) == letters(text)
        && runs.count() <= 1
        && object.descendants().skip(1).all(is_bare)
        && !paints(object)
}

/// Whether nothing in a `<foreignObject>` paints.
pub fn is_blank(object: Node<'_, '_>) -> bool {
    letters(object).is_empty() && !paints(object)
}

/// Whether it shows anything but letters.
fn paints(object: Node<'_, '_>) -> bool {
    let is_first = |node: Node<'_, '_>| {
        matches!(markup::tag(node), "foreignObject" | "g" | "svg")
            && !node.prev_siblings().skip(1).any(markup::is_graphic)
    };
    let has_backdrop = || !object.ancestors().filter(Node::is_element).all(is_first);
    let paints = |node: Node<'_, '_>| {
        let style = syntax::declarations(node.attribute("style").unwrap_or_default());
        let paints = |name: &str| match name {
            "backdrop-filter" => has_backdrop(),
            _ => ["back", "border", "box-shadow"].iter().any(|start| name.starts_with(start)),
        };
        matches!(node.tag_name().name(), "img" | "svg" | "hr" | "input")
            || style.iter().any(|found| {
                paints(found.name) && !matches!(found.value, "none" | "transparent" | "blur(0px)")
            })
    };
    object.descendants().skip(1).any(paints)
}

pub struct Conic {
    size: [f32; 2],
    centre: [f32; 2],
    /// In degrees, clockwise from the top, as are the stops from there.
    start: f32,
    stops: Vec<(f32, PremulColor<Srgb>)>,
}

impl Conic {
    /// The gradient that fills `object`, if that is all there is in it.
    pub fn new(object: Node<'_, '_>, size: [f32; 2]) -> Option<Self> {
        let only = object.first_element_child().filter(|only| only.next_sibling_element().is_none());
        let style = syntax::declarations(only.filter(|_| letters(object).is_empty())?.attribute("style")?);
        let value = |name: &str| {
            style.iter().rfind(|found| found.name.starts_with(name)).map(|found| parts(found.value))
        };
        let background = value("background")?;
        let [gradient] = &background[..] else { return None };
        let (inner, units) = (parts(gradient.inner), Units::new(size));
        let opacity = value("opacity").and_then(|value| Units { whole: 1.0, ..units }.number(value.first()?));
        let mut conic = Self { size, centre: size.map(|side| side / 2.0), start: 0.0, stops: Vec::new() };
        let mut stops = Vec::new();
        for item in list(&inner) {
            if let Some(color) = parse(item.first()?, "black") {
                let color = color.multiply_alpha(opacity.unwrap_or(1.0)).to_alpha_color().premultiply();
                stops.extend(
                    (1..item.len().max(2)).map(|at| (item.get(at).and_then(|part| units.angle(part)), color)),
                );
                continue;
            }
            let rest = match item {
                [from, angle, rest @ ..] if from.is("from") => (conic.start = units.angle(angle)?, rest).1,
                _ => item,
            };
            if let [at, place @ ..] = rest {
                conic.centre = transform::position(place, units, size).filter(|_| at.is("at"))?;
            }
        }
        // A stop with no angle lies evenly between those that have one.
        for (at, &(angle, color)) in stops.iter().enumerate() {
            let last = conic.stops.last().map(|stop| stop.0);
            let next = stops[at..].iter().enumerate().find_map(|(steps, stop)| Some((steps, stop.0?)));
            let (steps, next) = next.unwrap_or((stops.len() - 1 - at, 360.0));
            let even = last.map_or(0.0, |last| last + (next - last) / (steps + 1) as f32);
            conic.stops.push((angle.unwrap_or(even).max(last.unwrap_or(f32::MIN)), color));
        }
        (gradient.function()? == "conic-gradient" && !stops.is_empty()).then_some(conic)
    }
}

impl Picture for Conic {
    fn size(&self) -> [f32; 2] {
        self.size
    }

    fn draw(&self, size: [u32; 2], _: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        let mut bitmap = Bitmap::clear(size, Alpha::Premultiplied);
        for (index, pixel) in (0..).zip(bitmap.pixels.as_chunks_mut::<4>().0) {
            let at = [index % size[0], index / size[0]];
            let [x, y] = [0, 1].map(|axis| {
                (at[axis] as f32 + 0.5) / size[axis] as f32 * self.size[axis] - self.centre[axis]
            });
            let angle = (libm::atan2f(x, -y).to_degrees() - self.start).rem_euclid(360.0);
            let next = self.stops.partition_point(|stop| stop.0 <= angle);
            let [(from, before), (to, after)] =
                [next.saturating_sub(1), next.min(self.stops.len() - 1)].map(|at| self.stops[at]);
            let color =
                if to > from { before.lerp_rect(after, (angle - from) / (to - from)) } else { before };
            *pixel = color.to_rgba8().to_u8_array();
        }
        Ok(Cow::Owned(bitmap))
    }
}
