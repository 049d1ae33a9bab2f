//! Marks what a draft cannot draw as it should be.

use std::fmt::Write;

use resvg::tiny_skia::Transform;
use resvg::usvg::Node;
use rustc_hash::FxHashMap;

use super::plain::MARK;
use super::{Drawing, geometry};

/// An attribute that has an element marked, for a fault that the loader cannot see.
pub const FLAG: &str = "data-deckle-placeholder";

/// The colour of a picture that is missing.
pub const PAPER: &str = "#dcd8e0";

const INK: &str = "#e6007e";

/// `plain` with a frame over each of its marked groups, or round the page if none of them is on it.
pub fn marked(plain: &str, drawing: &Drawing) -> String {
    let (mut frames, page) = (FxHashMap::default(), drawing.frame());
    geometry::walk(drawing.tree().root(), Transform::identity(), &mut |node, transform| {
        if let (Node::Group(group), Some(mark)) = (node, node.id().strip_prefix(MARK))
            && geometry::bounds(group, transform).is_some_and(|area| area.intersect(&page).is_some())
            && let Some(area) = geometry::bounds(group, Transform::identity())
        {
            let mut has_text = false;
            geometry::walk(group, transform, &mut |node, _| has_text |= matches!(node, Node::Text(_)));
            let line = page.width().min(page.height()) / 160.0 / geometry::stretch(transform)[0];
            // Text stays legible, and all else is crossed out.
            let gap = if has_text { 1.5 * line } else { -0.5 * line };
            let [left, top, right, bottom] =
                [area.left() - gap, area.top() - gap, area.right() + gap, area.bottom() + gap];
            let mut path = format!("<path d='M{left} {top}H{right}V{bottom}H{left}z");
            if !has_text {
                _ = write!(path, "L{right} {bottom}M{right} {top}L{left} {bottom}");
            }
            frames.insert(
                mark.to_owned(),
                format!("{path}' fill-opacity='0.12' stroke-width='{line}' {}/>", paint()),
            );
        }
    });
    let mut parts = plain.split("<!--");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (mark, rest) in parts.filter_map(|part| part.split_once("-->")) {
        text.extend([frames.get(mark).map_or("", String::as_str), rest]);
    }
    if frames.is_empty() {
        let frame =
            format!("<rect width='100%' height='100%' fill-opacity='0' stroke-width='3%' {}/>", paint());
        text.insert_str(text.len() - "</svg>".len(), &frame);
    }
    text
}

/// It inherits nothing.
fn paint() -> String {
    format!(
        "fill='{INK}' stroke='{INK}' stroke-opacity='1' stroke-dasharray='none' stroke-linejoin='round' visibility='visible' \
         marker-start='none' marker-mid='none' marker-end='none'"
    )
}
