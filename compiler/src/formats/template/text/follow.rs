//! Editors give a place of its own to each span of a line. One that comes after a placeholder has to
//! follow on from the cell instead.

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashSet;

use super::{Flow, measure};
use crate::config::Reading;
use crate::formats::svg::{AbsentFamily, Loader, markup};
use crate::formats::template::Reader;
use crate::job::Context;

/// What the width of a text depends on.
const FONT: [&str; 8] = [
    "font",
    "font-family",
    "font-size",
    "font-weight",
    "font-style",
    "font-stretch",
    "letter-spacing",
    "word-spacing",
];

/// The spans that stand where the text before them ends, as that is typed in the template. One that stands
/// further off, or has another anchor, is a column and keeps its place.
pub fn followers(cx: &Context<'_>, reader: &Reader<'_, '_>) -> FxHashSet<NodeId> {
    let mut followers = FxHashSet::default();
    let has_cell = |text: &Node<'_, '_>| text.text().is_some_and(|text| text.contains('}'));
    let texts = reader.document.xml.descendants().filter(|&node| markup::tag(node) == "text");
    for element in texts.filter(|&element| !Flow::is_flowed(reader, element)) {
        // Where the last placed span starts, the text since, and whether a cell is on its line.
        let (mut start, mut typed, mut is_after_cell) = ([0.0; 2], Vec::new(), false);
        for node in element.descendants() {
            if node.is_text() {
                is_after_cell |= has_cell(&node);
                typed.push(node);
            }
            let [x, y] = ["x", "y"].map(|name| reader.pixels(node, name, node.attribute(name)?));
            if x.is_none() && y.is_none() {
                continue;
            }
            let own = [x.unwrap_or(start[0]), y.unwrap_or(start[1])];
            is_after_cell &=
                (own[1] - start[1]).abs() < 0.01 && own[0] > start[0] && !node.has_attribute("dy");
            if is_after_cell
                && reader.styles.inherited(node, "text-anchor").is_none_or(|anchor| anchor == "start")
                && reach(cx, reader, &typed).is_some_and(|reach| own[0] - start[0] <= reach)
            {
                followers.insert(node.id());
            }
            (start, typed) = (own, Vec::new());
        }
    }
    followers
}

/// How wide these texts are, with room for a space and for another program's way of setting them.
fn reach<'a>(cx: &Context<'_>, reader: &Reader<'a, '_>, typed: &[Node<'a, '_>]) -> Option<f32> {
    let mut svg = String::from("<svg><text xml:space='preserve'>");
    for &node in typed {
        let declaration = |name| Some(format!("{name}:{};", reader.styles.inherited(node, name)?));
        let style: String =
            FONT.into_iter().filter_map(declaration).filter(|text| !text.contains("{{")).collect();
        markup::start_tag(&mut svg, "tspan", [("style", &*style)].into_iter(), "");
        markup::escape(&mut svg, node.text()?.split('\n').next()?);
        markup::end_tag(&mut svg, "tspan");
    }
    let mut loader = Loader::new(cx, Reading { color: None, allow_unsupported: true });
    loader.draws_placeholders = false;
    loader.absent_family = AbsentFamily::Refuse;
    let drawing =
        loader.excerpt(cx.content().folder.get(reader.document.path)?, &(svg + "</text></svg>")).ok()?;
    let text = measure::first_text(drawing.tree().root())?;
    Some(1.1 * text.bounding_box().width() + text.chunks()[0].spans()[0].font_size().get())
}
