//! Writes placed pieces as SVG.

use std::fmt::Write;

use super::emphasis::Look;
use super::lines::Placed;
use super::measure::{ICON_MARGIN, Metrics, STRIKE};
use super::pieces::Kind;
use super::{Flow, MIDDLE};
use crate::formats::svg::markup;
use crate::formats::template::Slip;
use crate::formats::template::icon::Icon;
use crate::formats::template::{Filled, Filler};

/// The slope of the italic that stands in where a family has none.
const SLANT: f32 = 0.22;

/// A flowed text that is laid out.
pub struct Block<'a> {
    pub placed: &'a [Placed<'a>],
    pub metrics: &'a Metrics<'a>,
    pub icons: &'a [Icon],
    pub scale: f32,
}

/// Writes `text` in its look, with its `anchor` at a place.
pub fn span(
    flow: &Flow,
    filler: &Filler<'_>,
    (text, look): (&str, Look),
    [x, y]: [f32; 2],
    anchor: &str,
    out: &mut Filled,
) -> Result<(), Slip> {
    let spans = &flow.styles[look.style].spans;
    spans.iter().try_for_each(|span| span.write(filler, "", out))?;
    let bold = if look.bold { ";font-weight:bold" } else { "" };
    let italic = if look.italic { ";font-style:italic" } else { "" };
    let _ = write!(
        out.text,
        "<tspan xml:space='preserve' x='{x}' y='{y}' style='text-anchor:{anchor}{bold}{italic}'>"
    );
    markup::escape(&mut out.text, text);
    (0..=spans.len()).for_each(|_| markup::end_tag(&mut out.text, "tspan"));
    Ok(())
}

impl Block<'_> {
    pub fn write(&self, flow: &Flow, filler: &Filler<'_>, out: &mut Filled) -> Result<(), Slip> {
        self.words(flow, filler, 0.0, out)?;
        self.words(flow, filler, SLANT, out)?;
        for placed in self.placed {
            let Kind::Icon(index) = placed.piece.kind else { continue };
            let Some(area) = self.metrics.icons[index] else { continue };
            let size = self.metrics.of(placed.piece).size * self.scale;
            let zoom = size / area.height();
            let x = placed.x + ICON_MARGIN * size - area.x() * zoom;
            let y = placed.y - (MIDDLE + 0.5) * size - area.y() * zoom;
            flow.icon_tag.write(filler, &format!("matrix({zoom} 0 0 {zoom} {x} {y})"), out)?;
            self.icons[index].write(self.metrics.of(placed.piece).color, filler, &mut out.text);
            out.text.push_str("</g>");
        }
        Ok(())
    }

    /// Writes the pieces that need this `slant`, as one `<text>`.
    fn words(&self, flow: &Flow, filler: &Filler<'_>, slant: f32, out: &mut Filled) -> Result<(), Slip> {
        let wanted = |placed: &&Placed<'_>| {
            !matches!(placed.piece.kind, Kind::Icon(_))
                && self.metrics.of(placed.piece).lacks_italic == (slant > 0.0)
        };
        let mut words = self.placed.iter().filter(wanted).peekable();
        // The text is scaled about its own start, so that a gradient across it stays near where it was.
        let Some([x0, y0]) = words.peek().map(|first| [first.x, first.y]) else { return Ok(()) };
        let scale = self.scale;
        let (shear, shift) = (-slant * scale, [x0 * (1.0 - scale) + slant * scale * y0, y0 * (1.0 - scale)]);
        flow.tag.write(
            filler,
            &format!("matrix({scale} 0 {shear} {scale} {} {})", shift[0], shift[1]),
            out,
        )?;
        for Placed { piece, x, y } in words {
            let (metric, down) = (self.metrics.of(piece), (y - y0) / scale);
            let strikes: &[f32] = if metric.lacks_bold { &[0.0, 0.5, 1.0] } else { &[0.0] };
            for strike in strikes {
                let x = x0 + (x - x0) / scale + slant * down + strike * STRIKE * metric.size;
                span(flow, filler, (&piece.text, piece.look), [x, y0 + down], "start", out)?;
            }
        }
        markup::end_tag(&mut out.text, "text");
        Ok(())
    }
}
