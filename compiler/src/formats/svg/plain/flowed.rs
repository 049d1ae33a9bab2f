//! Finds the shape that a flowed text is to be wrapped in.

use resvg::tiny_skia::Path;
use roxmltree::Node;

use super::{Writer, placing};
use crate::faults::Fault;
use crate::formats::svg::css::Style;
use crate::formats::svg::text::flow::Region;
use crate::formats::svg::{Document, markup};

/// Whether the element, which is `written` so, flows and has no lines yet: neither Inkscape's nor a card's.
pub fn is_unwrapped(style: &Style<'_>, written: Node<'_, '_>) -> bool {
    style.tag == "flowRoot"
        || written.attribute("shape-inside").is_some_and(|shape| shape.starts_with("url("))
            && !written.descendants().any(|node| node.has_attribute("y"))
}

fn length(style: &Style<'_>, name: &str) -> Option<f32> {
    style.units.along(None).lengths(style.own(name)?).first().copied()
}

impl Writer<'_> {
    pub(super) fn region(&mut self, text: &Style<'_>) -> Result<Region, Fault> {
        let shapes = self.shapes(text, "shape-inside", "flowRegion")?;
        if shapes.len() > 1 {
            self.lack(text, "flows through several shapes", "use Text > Convert to Text");
        } else if text.get("writing-mode").is_some_and(|mode| mode.starts_with(['t', 'v'])) {
            self.lack(text, "flows in columns", "use Text > Convert to Text");
        }
        // With no shape, Inkscape shows none of it.
        let path = shapes.first().map(|(path, _)| path);
        let mut region = path.map_or_else(Region::default, |path| {
            Region::new(path, length(text, "shape-padding").unwrap_or(0.0))
        });
        for (path, margin) in self.shapes(text, "shape-subtract", "flowRegionExclude")? {
            region.subtract(&path, margin.or(length(text, "shape-margin")).unwrap_or(0.0));
        }
        Ok(region)
    }

    /// The shapes that a text's `property` leads to, or that its child `holder` has, each with any margin of its own.
    fn shapes(
        &mut self,
        text: &Style<'_>,
        property: &str,
        holder: &str,
    ) -> Result<Vec<(Path, Option<f32>)>, Fault> {
        let holders = text.node.children().filter(|&child| markup::tag(child) == holder);
        let held = holders.flat_map(|holder| holder.children()).filter(Node::is_element);
        let mut shapes = Vec::from_iter(held.filter_map(|node| self.shape(text, text.document, node)));
        for link in markup::urls(text.own(property).unwrap_or_default()) {
            shapes.extend(
                self.follow(
                    text,
                    link,
                    &mut |writer, document, node| Ok(writer.shape(text, document, node)),
                )?,
            );
        }
        Ok(shapes)
    }

    /// A shape has its own transform, and that of a `<use>` which stands for it, but none of the groups around it.
    fn shape(
        &self,
        text: &Style<'_>,
        document: &Document<'_>,
        node: Node<'_, '_>,
    ) -> Option<(Path, Option<f32>)> {
        let original = markup::href(node).and_then(|link| document.by_id(link.strip_prefix('#')?));
        let placed = |node| {
            let mut style = Style::new(Some(text), document, node, None);
            (placing::enter(&mut style, markup::tag(node)), style)
        };
        let (mut matrix, mut style) = placed(node);
        if let Some((inner, copied)) = original.map(placed) {
            (matrix, style) = (matrix.pre_concat(inner), copied);
        }
        Some((self.outline(&style, style.tag, matrix)?, length(&style, "shape-margin")))
    }
}
