//! Writes a text's clusters as SVG, inside the elements that paint them.

use std::fmt::Write;

use roxmltree::Node;

use super::letters::{Span, Text};
use super::shape::Cluster;
use super::style;
use crate::formats::svg::markup;

/// What draws a cluster.
pub struct Glyph {
    pub font: usize,
    pub character: char,
    pub advance: f32,
}

/// A cluster with what usvg needs to place it: its `dx`, `dy` and `rotate`.
struct Placed {
    span: usize,
    glyph: Glyph,
    moves: [f32; 3],
}

pub fn text(
    text: &Text<'_>,
    clusters: &[Cluster<'_>],
    out: &mut String,
    glyph: &mut dyn FnMut(&Cluster<'_>) -> Glyph,
) {
    let (mut open, mut owed) = (0, 0.0);
    start_tag(out, &text.spans[0]);
    for chunk in clusters.chunk_by(|cluster, next| cluster.chunk == next.chunk) {
        let (first, shift) =
            (&text.letters[chunk[0].chunk], |cluster: &Cluster<'_>| text.letters[cluster.letter].shift);
        // usvg adds up shifts from the left, and anchors a chunk by the first of them.
        let mut before =
            [shift(&chunk[0])[0] - first.shift[0], if first.place[1].is_some() { 0.0 } else { -owed }];
        let mut placed = Vec::with_capacity(chunk.len());
        for cluster in chunk {
            let (letter, glyph, [x, y]) = (&text.letters[cluster.letter], glyph(cluster), shift(cluster));
            let lost = Some(cluster.advance - glyph.advance)
                .filter(|lost| lost.abs() * 1e3 > text.style(cluster.letter).look.size);
            placed.push(Placed {
                span: letter.span,
                glyph,
                moves: [x - before[0], y - before[1], letter.rotation],
            });
            before = [x - lost.unwrap_or(0.0), y];
        }
        owed =
            chunk.iter().max_by_key(|cluster| cluster.letter).map_or(0.0, |last| shift(last)[1]) - before[1];

        let runs =
            placed.chunk_by(|placed, next| (placed.span, placed.glyph.font) == (next.span, next.glyph.font));
        for (index, run) in runs.enumerate() {
            let (span, font) = (run[0].span, run[0].glyph.font);
            let (ending, starting) = text.between(open, span);
            ending.for_each(|span| markup::end_tag(out, markup::tag(span.node)));
            starting.for_each(|span| start_tag(out, span));
            open = span;
            let _ = write!(
                out,
                "<tspan font-family=\"'{font}'\" font-size='{}'",
                text.spans[span].style.look.size
            );
            fade(text.spans[span].node, out);
            out.push_str(if font >> super::live::MARK_SHIFT == 0 { "" } else { " visibility='hidden'" });
            if index == 0 {
                markup::attribute(out, "text-anchor", text.spans[first.span].style.anchor);
                for (name, place) in ["x", "y"].into_iter().zip(first.place) {
                    place.into_iter().for_each(|place| markup::attribute(out, name, &place.to_string()));
                }
            }
            for (at, name) in ["dx", "dy", "rotate"].into_iter().enumerate() {
                if run.iter().any(|placed| placed.moves[at] != 0.0) {
                    let list: String = run.iter().map(|placed| format!("{} ", placed.moves[at])).collect();
                    markup::attribute(out, name, list.trim_end());
                }
            }
            out.push('>');
            out.extend(run.iter().map(|placed| placed.glyph.character));
            markup::end_tag(out, "tspan");
        }
    }
    text.between(open, 0).0.for_each(|span| markup::end_tag(out, markup::tag(span.node)));
}

/// usvg passes over the `opacity` of spans, so it goes to their paints.
fn fade(span: Node<'_, '_>, out: &mut String) {
    let number = |node: Node<'_, '_>, name: &str| node.attribute(name)?.parse::<f32>().ok();
    let spans = span.ancestors().take_while(|&node| markup::tag(node) != "text");
    let opacity: f32 = spans.filter_map(|node| number(node, "opacity")).product();
    for name in ["fill-opacity", "stroke-opacity"].into_iter().filter(|_| opacity < 1.0) {
        let own = span.ancestors().find_map(|node| number(node, name)).unwrap_or(1.0);
        markup::attribute(out, name, &(own * opacity).to_string());
    }
}

fn start_tag(out: &mut String, span: &Span<'_>) {
    let attributes = markup::attributes(span.node).filter(|(name, _)| !style::is_spent(name));
    markup::start_tag(out, markup::tag(span.node), attributes, "");
}
