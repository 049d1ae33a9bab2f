//! Finds the shape that a flowed text is to be wrapped in.

use resvg::tiny_skia::Path;
use roxmltree::Node;

use super::{Writer, arcs, placing};
use crate::faults::Fault;
use crate::formats::svg::css::Style;
use crate::formats::svg::text::flow::{Align, Region, refusal};
use crate::formats::svg::{Document, markup};

impl Writer<'_> {
    /// `None` unless the text, which is `written` so, flows and has no lines yet: neither Inkscape's nor a card's.
    pub(super) fn region(
        &mut self,
        text: &Style<'_>,
        written: Node<'_, '_>,
    ) -> Result<Option<Region>, Fault> {
        let has_shape = text.tag == "flowRoot"
            || written.attribute("shape-inside").is_some_and(|shape| shape.starts_with("url("));
        let width = text.length("inline-size").filter(|&width| width > 0.0 && !has_shape);
        let has_lines = || written.descendants().skip(1).any(|node| node.has_attribute("y"));
        if !has_shape && width.is_none() || text.tag != "flowRoot" && has_lines() {
            return Ok(None);
        }
        let shapes = self.shapes(text, "shape-inside", "flowRegion")?;
        let way = refusal(shapes.len(), text.get("writing-mode"));
        if way.is_some_and(|way| self.lack(text, way, "use Text > Convert to Text"))
            && let Some(area) = shapes.first().map(|(path, _)| path.bounds())
        {
            // All of it is set, whether or not it fits, to tell whether it is on the page.
            let width = area.width().max(8.0 * text.units.em);
            return Ok(Some(Region::column([area.left(), area.bottom()], width, Align::Start, false)));
        }
        if let Some(width) = width {
            let at = |name: &str| {
                let list = written.attribute(name).unwrap_or_default();
                text.units.along(Some((name == "y").into())).first_length(list).unwrap_or(0.0)
            };
            let (anchor, direction) = (Align::parse(text.get("text-anchor")), text.get("direction"));
            return Ok(Some(Region::column([at("x"), at("y")], width, anchor, direction == Some("rtl"))));
        }
        // With no shape, Inkscape shows none of it.
        let path = shapes.first().map(|(path, _)| path);
        let mut region = path.map_or_else(Region::default, |path| {
            Region::new(path, text.length("shape-padding").unwrap_or(0.0))
        });
        for (path, margin) in self.shapes(text, "shape-subtract", "flowRegionExclude")? {
            region.subtract(&path, margin);
        }
        Ok(Some(region))
    }

    /// The shapes that a text's `property` leads to, or that its child `holder` has, each with its margin.
    fn shapes(&mut self, text: &Style<'_>, property: &str, holder: &str) -> Result<Vec<(Path, f32)>, Fault> {
        let mut shapes = Vec::new();
        for node in markup::held(text.node, holder) {
            shapes.extend(self.shape(text, text.document, node)?);
        }
        for link in markup::urls(text.own(property).unwrap_or_default()) {
            shapes.extend(
                self.follow(text, link, &mut |writer, document, node| writer.shape(text, document, node))?,
            );
        }
        Ok(shapes)
    }

    /// A shape has its own transform, and that of a `<use>` which stands for it, but not the `x` and `y` of that.
    fn shape(
        &self,
        text: &Style<'_>,
        document: &Document<'_>,
        node: Node<'_, '_>,
    ) -> Result<Option<(Path, f32)>, Fault> {
        let original = markup::href(node).and_then(|link| document.by_link(link));
        let placed = |node| {
            let mut style = Style::new(Some(text), document, node, None);
            style.tag = if style.tag == "use" { "g" } else { style.tag };
            (placing::enter(&mut style, markup::tag(node)), style)
        };
        let (mut matrix, mut style) = placed(node);
        if let Some((inner, copied)) = original.map(placed) {
            (matrix, style) = (matrix.pre_concat(inner), copied);
        }
        arcs::check(&style, style.tag)?;
        let margin = style.length("shape-margin").unwrap_or(0.0);
        Ok(self.outline(&style, style.tag, matrix).map(|path| (path, margin)))
    }
}
