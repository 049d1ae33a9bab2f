//! Writes placed pieces as SVG.

use std::fmt::Write;

use deckle_runtime::Align;

use super::emphasis::Look;
use super::measure::{ICON_MARGIN, Metrics, Words};
use super::{Flow, MIDDLE};
use crate::formats::svg::markup;
use crate::formats::svg::text::flow::{Kind, Placed};
use crate::formats::template::CellFault;
use crate::formats::template::icon::Icon;
use crate::formats::template::{Filled, Filler};

/// A flowed text that is laid out.
pub struct Block<'a> {
    pub placed: &'a [Placed<'a, Look>],
    pub metrics: &'a Metrics,
    pub icons: &'a [Icon],
    pub scale: f32,
}

/// Writes `text` in its look, with its left end at a place, or else its right end. `line` is as in [`Placed`].
pub fn span(
    flow: &Flow,
    filler: &Filler<'_>,
    Words { text, look, is_right_to_left }: Words<'_>,
    [x, y]: [f32; 2],
    is_left: bool,
    line: Option<(Align, f32)>,
    out: &mut Filled,
) -> Result<(), CellFault> {
    let spans = &flow.styles[look.style].spans;
    spans.iter().try_for_each(|span| span.write(filler, "", out))?;
    let bold = if look.bold { ";font-weight:bold" } else { "" };
    let italic = if look.italic { ";font-style:italic" } else { "" };
    let direction = if is_right_to_left { "rtl;unicode-bidi:bidi-override" } else { "ltr" };
    let anchor = if is_left == is_right_to_left { "end" } else { "start" };
    let _ = write!(
        out.text,
        "<tspan x='{x}' y='{y}' style='white-space:pre;text-anchor:{anchor};direction:{direction}{bold}{italic}'>"
    );
    match look.live.and_then(|live| flow.live(live)) {
        Some((source, name)) => {
            let text = if look.live.is_some_and(|live| live.is_stand_in) { "" } else { text };
            source.open(vec![(name.into(), text.into())], line, &mut out.text);
            markup::escape(&mut out.text, text);
            markup::end_tag(&mut out.text, "tspan");
        }
        None => markup::escape(&mut out.text, text),
    }
    (0..=spans.len()).for_each(|_| markup::end_tag(&mut out.text, "tspan"));
    Ok(())
}

impl Block<'_> {
    pub fn write(&self, flow: &Flow, filler: &Filler<'_>, out: &mut Filled) -> Result<(), CellFault> {
        self.words(flow, filler, out)?;
        for placed in self.placed {
            let Kind::Icon(index) = placed.piece.kind else { continue };
            let Some(area) = self.metrics.icons[index] else { continue };
            let size = placed.piece.metric.size * self.scale;
            let zoom = size / area.height();
            let x = placed.x + ICON_MARGIN * size - area.x() * zoom;
            let y = placed.y - (MIDDLE + 0.5) * size - area.y() * zoom;
            flow.icon_tag.write(filler, &format!("matrix({zoom} 0 0 {zoom} {x} {y})"), out)?;
            self.icons[index].write(self.metrics.colors[&placed.piece.look], filler, &mut out.text);
            out.text.push_str("</g>");
        }
        Ok(())
    }

    fn words(&self, flow: &Flow, filler: &Filler<'_>, out: &mut Filled) -> Result<(), CellFault> {
        let mut words =
            self.placed.iter().filter(|placed| !matches!(placed.piece.kind, Kind::Icon(_))).peekable();
        // The text is scaled about its own start, so that a gradient across it stays near where it was.
        let Some([x0, y0]) = words.peek().map(|first| [first.x, first.y]) else { return Ok(()) };
        let scale = self.scale;
        let transform = format!("matrix({scale} 0 0 {scale} {} {})", x0 * (1.0 - scale), y0 * (1.0 - scale));
        flow.tag.write(filler, &transform, out)?;
        for Placed { piece, x, y, line } in words {
            let place = [x0 + (x - x0) / scale, y0 + (y - y0) / scale];
            span(flow, filler, Words::of(piece), place, true, *line, out)?;
        }
        markup::end_tag(&mut out.text, "text");
        Ok(())
    }
}
