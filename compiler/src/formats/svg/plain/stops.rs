//! The stops of a gradient. A browser blends them in Oklab if any is in a colour space of its own, as
//! those of Figma's Display P3 files are. usvg knows only sRGB, so it is given stops in between.

use color::{ColorSpaceTag, HueDirection};

use super::Writer;
use crate::faults::Fault;
use crate::formats::svg::css::syntax::parts;
use crate::formats::svg::css::values::Units;
use crate::formats::svg::css::{Style, color::hex};
use crate::formats::svg::markup;

const STEPS: u8 = 32;

impl Writer<'_> {
    pub(super) fn stops(&mut self, gradient: &Style<'_>) -> Result<(), Fault> {
        let nodes = gradient.node.children().filter(|&node| markup::tag(node) == "stop");
        let mut stops: Vec<_> =
            nodes.map(|node| Style::new(Some(gradient), gradient.document, node, None)).collect();
        if !stops.iter().any(|stop| stop.own("stop-color").is_some_and(|color| color.starts_with("oklab"))) {
            return stops.iter_mut().try_for_each(|stop| self.element(stop, None));
        }
        let mut last = None;
        for stop in &stops {
            let share = |text: Option<&str>| Units { whole: 1.0, ..stop.units }.number(parts(text?).first()?);
            let name = stop
                .own("stop-color")
                .and_then(|own| if own == "currentColor" { stop.get("color") } else { Some(own) });
            let Ok(color) = color::parse_color(name.unwrap_or("black")) else { continue };
            let color = color.multiply_alpha(share(stop.own("stop-opacity")).unwrap_or(1.0).clamp(0.0, 1.0));
            let offset = share(stop.node.attribute("offset")).unwrap_or(0.0).clamp(0.0, 1.0);
            let (start, before) = last.unwrap_or((offset, color));
            let blend =
                before.interpolate_unpremultiplied(color, ColorSpaceTag::Oklab, HueDirection::Shorter);
            for step in if offset > start { 1 } else { STEPS }..=STEPS {
                let part = f32::from(step) / f32::from(STEPS);
                let (offset, color) = (start + (offset - start) * part, hex(blend.eval(part)));
                self.plain.text += &format!("<stop offset='{offset}' stop-color='{color}'/>");
            }
            last = Some((offset.max(start), color));
        }
        Ok(())
    }
}
