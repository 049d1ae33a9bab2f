//! Wraps a text that was saved without its lines, as Inkscape does when it opens the file.

use std::collections::BTreeSet;

use unicode_bidi::Level;

use super::{Align, Kind, Letter, LineBreaker, LineHeight, Metric, Paragraph, Piece, Region};
use crate::formats::svg::Library;
use crate::formats::svg::css::values::Units;
use crate::formats::svg::text::letters::{Span, Text};
use crate::formats::svg::text::{ascent_of, shape};

/// Has the letters that follow run from right to left, whatever they are.
const RIGHT_TO_LEFT: &str = "\u{202e}";

/// Gives each letter its place in `region`. Those that find no room are dropped.
pub fn wrap(text: &mut Text<'_>, region: &Region, library: &Library) {
    let letters = (0..text.letters.len()).flat_map(|at| {
        let look = text.letters[at].span;
        text.of(at).chars().map(move |character| Letter { character, look, icon: None })
    });
    let letters = Vec::from_iter(letters);
    let first = |letters: &[Letter<usize>]| letters.first().map_or(0, |first| first.look);
    let has_direction = text.spans[0].node.attribute("unicode-bidi") != Some("plaintext");
    let paragraph = |letters: &[Letter<usize>]| {
        let Span { node, style, .. } = &text.spans[first(letters)];
        let direction = if style.is_right_to_left { Level::rtl() } else { Level::ltr() };
        let align =
            node.attribute("text-align").filter(|_| !region.is_column).or(node.attribute("text-anchor"));
        Paragraph::new(letters, has_direction.then_some(direction), Align::parse(align), |_| false)
    };
    let mut paragraphs = Vec::from_iter(letters.split(|letter| letter.character == '\n').map(paragraph));

    let all = paragraphs.iter().flat_map(|paragraph| &paragraph.pieces);
    let mut starts = place(text, all.map(|piece| (piece, [0.0; 2]))).into_iter();
    let mut clusters = shape::clusters(text, library, &mut BTreeSet::new());
    clusters.sort_by_key(|cluster| cluster.letter);
    let metrics = Vec::from_iter(text.spans.iter().map(|span| metric(span, library, LineHeight::spaced)));
    let widest = region.width();
    for paragraph in &mut paragraphs {
        for (piece, start) in std::mem::take(&mut paragraph.pieces).into_iter().zip(&mut starts) {
            let [from, to] = [start, start + 1].map(|chunk| clusters.partition_point(|it| it.chunk < chunk));
            let (own, sized) = (&clusters[from..to], |width| Metric { width, ..metrics[piece.look] });
            let width = own.iter().map(|cluster| cluster.advance).sum();
            if width <= widest || piece.kind != Kind::Word {
                paragraph.pieces.push(Piece { metric: sized(width), ..piece });
                continue;
            }
            // A word that no line has room for may break anywhere.
            paragraph.pieces.extend(own.iter().zip(1..).map(|(cluster, count)| Piece {
                text: text.string[cluster.text.clone()].into(),
                may_end_line: piece.may_end_line && count == own.len(),
                metric: sized(cluster.advance),
                ..piece
            }));
        }
    }

    let (blank, strut) = (metrics[first(&letters)], metric(&text.spans[0], library, |height| height));
    let placed = LineBreaker { paragraphs: &paragraphs, blank, strut, region, drop: 0.0 }.clip();
    place(text, placed.iter().map(|placed| (placed.piece, [placed.x, placed.y])));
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

fn metric(span: &Span<'_>, library: &Library, adjust: fn(LineHeight) -> LineHeight) -> Metric {
    let (size, given) = (span.style.look.size, span.node.attribute("line-height").unwrap_or_default());
    let pixels = || Units { em: size, ..Units::new([size; 2]) }.first_length(given);
    let line_height = adjust(LineHeight::parse(given, pixels)).at(size);
    Metric { width: 0.0, size, line_height, ascent: ascent_of(Some(&library.faces[span.style.first].font)) }
}
