//! Text that has to fit: a line that shrinks to a width, and rules text that flows in a shape.
//!
//! Both are set as any SVG's text is, so they have every style that a title has. A flowed text's `emphasis` and
//! icons are read, its pieces are set to `measure` them, and once they are in lines each is written in place.

mod area;
mod emphasis;
mod fit;
mod flow;
mod follow;
mod measure;
mod write;

use roxmltree::Node;

pub use self::fit::Fit;
pub use self::flow::Flow;
pub use self::follow::followers;
use super::Reader;
use crate::formats::svg::css::syntax::{Declaration, parts};
use crate::formats::svg::text::flow::LineHeight;

/// The smallest that text shrinks to, as a part of its size, unless `data-min-size` says otherwise.
const LEAST_SCALE: f32 = 0.5;

/// The same for text that does not fit, in a draft.
const DRAFT_SCALE: f32 = 0.05;

/// How far above the baseline the middle of capitals and digits is, in font sizes.
pub const MIDDLE: f32 = 0.36;

/// How far text of `size` may shrink.
fn least_scale(min_size: Option<f32>, size: f32) -> f32 {
    min_size.map_or(LEAST_SCALE, |min_size| (min_size / size).clamp(0.01, 1.0))
}

pub fn line_height(reader: &Reader<'_, '_>, node: Node<'_, '_>) -> LineHeight {
    stated_line_height(reader, node).spaced()
}

fn stated_line_height(reader: &Reader<'_, '_>, node: Node<'_, '_>) -> LineHeight {
    let given = node
        .ancestors()
        .filter(Node::is_element)
        .find_map(|node| Some((node, declared(reader, node).filter(|text| *text != "inherit")?)));
    given.map_or(LineHeight::NORMAL, |(node, text)| {
        LineHeight::parse(text, || reader.pixels(node, "line-height", text))
    })
}

/// The `line-height` that an element is given, by itself or within its `font`.
fn declared<'a>(reader: &Reader<'a, '_>, node: Node<'a, '_>) -> Option<&'a str> {
    let is = |found: &Declaration<'_>, name| found.name.eq_ignore_ascii_case(name);
    let mut all = reader.styles.declared(node, None).into_iter();
    match all.rfind(|found| is(found, "line-height") || is(found, "font")) {
        Some(font) if is(&font, "font") && font.value != "inherit" => {
            let after_size = parts(font.value).into_iter().skip_while(|part| !part.is("/")).nth(1);
            Some(after_size.map_or("normal", |part| part.text))
        }
        found => found.map(|found| found.value).or(node.attribute("line-height")).map(str::trim),
    }
}
