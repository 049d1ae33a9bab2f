//! A `data-box` on a span. Its letters keep their place in the sentence but do not show, and they are found again by a
//! colour that stands for the box's name.

use deckle_runtime::format::checksum;
use resvg::usvg::{Color, Paint, Path};
use roxmltree::Node;

use crate::formats::svg::markup;

/// The name of the box that a span is.
pub fn name<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute("data-box").filter(|_| matches!(markup::tag(node), "tspan" | "flowSpan")).map(str::trim)
}

/// What has to be laid out to find the box of this element.
pub fn holder<'a, 't>(node: Node<'a, 't>) -> Node<'a, 't> {
    let text = node.ancestors().find(|&around| matches!(markup::tag(around), "text" | "flowRoot"));
    name(node).and(text).unwrap_or(node)
}

pub fn declarations(name: &str) -> String {
    let Color { red, green, blue } = color(name);
    format!("fill:#{red:02x}{green:02x}{blue:02x}!important;fill-opacity:0!important;stroke:none!important;")
}

/// Whether `path` has letters of the box with this name.
pub fn is_of(path: &Path, name: &str) -> bool {
    let fill = path.fill().filter(|fill| fill.opacity().get() == 0.0);
    fill.is_some_and(|fill| matches!(fill.paint(), Paint::Color(found) if *found == color(name)))
}

fn color(name: &str) -> Color {
    let [red, green, blue, ..] = checksum(name.as_bytes()).to_le_bytes();
    Color::new_rgb(red, green, blue)
}
