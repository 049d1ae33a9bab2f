//! Wraps a text that was saved without its lines, as Inkscape does when it opens the file.

use std::collections::BTreeSet;

use unicode_bidi::Level;

use super::{Align, Letter, LineBreaker, LineHeight, Metric, Paragraph, Piece, Region};
use crate::formats::svg::Library;
use crate::formats::svg::css::values::Units;
use crate::formats::svg::text::letters::{Span, Text};
use crate::formats::svg::text::{ascent_of, shape};

/// Has the letters that follow run from right to left, whatever they are.
const RIGHT_TO_LEFT: &str = "\u{202e}";

/// Gives each letter its place in `region`. Those that find no room are dropped, and then it is `false`.
pub fn wrap(text: &mut Text<'_>, region: &Region, library: &Library) -> bool {
    let letters = (0..text.letters.len()).flat_map(|at| {
        let look = text.letters[at].span;
        text.of(at).chars().map(move |character| Letter { character, look, icon: None })
    });
    let (letters, root) = (Vec::from_iter(letters), &text.spans[0]);
    let direction = if root.style.is_right_to_left { Level::rtl() } else { Level::ltr() };
    let direction = (root.node.attribute("unicode-bidi") != Some("plaintext")).then_some(direction);
    let paragraph = |letters: &[Letter<usize>]| {
        let node = text.spans[letters.first().map_or(0, |first| first.look)].node;
        let align = Align::parse(node.attribute("text-align").or(node.attribute("text-anchor")));
        Paragraph::new(letters, direction, align, |_| false)
    };
    let mut paragraphs = Vec::from_iter(letters.split(|letter| letter.character == '\n').map(paragraph));

    let all = paragraphs.iter().flat_map(|paragraph| &paragraph.pieces);
    let starts = place(text, all.map(|piece| (piece, [0.0; 2])));
    let mut widths = vec![0.0; text.letters.len()];
    for cluster in shape::clusters(text, library, &mut BTreeSet::new()) {
        widths[cluster.chunk] += cluster.advance;
    }
    let metrics = Vec::from_iter(text.spans.iter().map(|span| metric(span, library)));
    for (piece, start) in paragraphs.iter_mut().flat_map(|paragraph| &mut paragraph.pieces).zip(starts) {
        piece.metric = Metric { width: widths[start], ..metrics[piece.look] };
    }

    let (placed, is_whole) =
        LineBreaker { paragraphs: &paragraphs, blank: metrics[0], region, drop: 0.0 }.clip();
    place(text, placed.iter().map(|placed| (placed.piece, [placed.x, placed.y])));
    is_whole
}

/// Makes `text` of these pieces, each with the left end of its baseline. Gives the first letter of each.
fn place<'p>(text: &mut Text<'_>, pieces: impl Iterator<Item = (&'p Piece<usize>, [f32; 2])>) -> Vec<usize> {
    text.clear();
    let add = |(piece, place): (&Piece<usize>, _)| {
        let direction = if piece.level.is_rtl() { RIGHT_TO_LEFT } else { "" };
        text.add_chunk(&[direction, &piece.text].concat(), piece.look, place)
    };
    pieces.map(add).collect()
}

fn metric(span: &Span<'_>, library: &Library) -> Metric {
    let (size, given) = (span.style.look.size, span.node.attribute("line-height").unwrap_or_default());
    let pixels = || Units { em: size, ..Units::new([size; 2]) }.lengths(given).first().copied();
    let line_height = LineHeight::parse(given, pixels).at(size);
    Metric { width: 0.0, size, line_height, ascent: ascent_of(Some(&library.faces[span.style.first].font)) }
}
