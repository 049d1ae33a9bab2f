//! Asks usvg how large the pieces of a flowed text are, in the style that the template gives them.

use std::fmt::Write;

use resvg::tiny_skia::{Path, Rect, Transform};
use resvg::usvg::{self, Group, Node, Paint};
use rustc_hash::FxHashMap;

use super::emphasis::Look;
use super::{Flow, write};
use crate::formats::svg::text::flow::{Kind, Metric, Paragraph, Piece};
use crate::formats::svg::{self, geometry, markup};
use crate::formats::template::CellFault;
use crate::formats::template::icon::Icon;
use crate::formats::template::{Filled, Filler};

/// The distance between the baselines on which pieces are measured, by which their glyphs are told apart.
const PITCH: f32 = 4096.0;

/// The room on each side of an icon, in font sizes.
pub const ICON_MARGIN: f32 = 0.05;

const BLACK: [u8; 4] = [0, 0, 0, 255];

/// All that the width of a piece depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Words<'a> {
    pub text: &'a str,
    pub look: Look,
    pub is_right_to_left: bool,
}

impl<'a> Words<'a> {
    pub fn of(piece: &'a Piece<Look>) -> Self {
        Self { text: &piece.text, look: piece.look, is_right_to_left: piece.level.is_rtl() }
    }
}

pub struct Metrics {
    /// That of a letter in the text's first style.
    pub blank: Metric,
    /// That of a space in the text's own.
    pub strut: Metric,
    pub colors: FxHashMap<Look, [u8; 4]>,
    /// Where each icon lies as its markup draws it.
    pub icons: Vec<Option<Rect>>,
    pub shape: Option<Path>,
    /// `None` for one that the card does not have.
    pub obstacles: Vec<Option<Path>>,
}

impl Metrics {
    /// Gives each piece its metric. `None` if the text is not displayed. `hole` has the cells.
    pub fn new(
        flow: &Flow,
        filler: &Filler<'_>,
        paragraphs: &mut [Paragraph<Look>],
        icons: &[Icon],
        mut hole: Filled,
    ) -> Result<Option<Self>, Vec<CellFault>> {
        // A space needs no font to be there.
        let letter =
            |text, style| Words { text, look: Look { style, ..Look::default() }, is_right_to_left: false };
        let mut distinct = vec![letter("x", 0), letter(" ", flow.styles.len() - 1)];
        let mut known = FxHashMap::from_iter([(distinct[0], 0)]);
        let place = |words| {
            *known.entry(words).or_insert_with(|| {
                distinct.push(words);
                distinct.len() - 1
            })
        };
        let pieces = paragraphs.iter().flat_map(|paragraph| &paragraph.pieces);
        let places = Vec::from_iter(pieces.map(Words::of).map(place));
        Self::ask(flow, filler, &distinct, icons, &mut hole).map_err(|cell_fault| vec![cell_fault])?;
        let drawing = filler.load(&flow.measure.fill(filler, &hole)?)?;
        let group = |id: &str| match drawing.tree().node_by_id(id) {
            Some(Node::Group(group)) => Some(&**group),
            _ => None,
        };
        let Some(text) = group("deckle text").and_then(first_text) else { return Ok(None) };
        let bounds = |index| geometry::bounds(group(&format!("deckle icon {index}"))?, Transform::identity());
        let shape = |index: usize| {
            let mut shape = None;
            geometry::walk(
                group(&format!("deckle shape {index}"))?,
                Transform::identity(),
                &mut |node, transform| {
                    if let Node::Path(path) = node {
                        shape = shape.take().or_else(|| path.data().clone().transform(transform));
                    }
                },
            );
            shape
        };
        let (metrics, colors) = read(flow, drawing.tree(), text, &distinct);
        let icons = Vec::from_iter((0..icons.len()).map(bounds));
        for (piece, place) in paragraphs.iter_mut().flat_map(|paragraph| &mut paragraph.pieces).zip(places) {
            piece.metric = metrics[place];
            if let Kind::Icon(index) = piece.kind {
                let aspect = icons[index].map_or(0.0, |area| area.width() / area.height());
                piece.metric.width = piece.metric.size * (aspect + 2.0 * ICON_MARGIN);
            }
        }
        let obstacles = (1..=flow.obstacles.len()).map(shape).collect();
        Ok(Some(Self { blank: metrics[0], strut: metrics[1], colors, icons, shape: shape(0), obstacles }))
    }

    /// Writes each piece so that it ends at 0: then its first glyph starts at minus its width.
    fn ask(
        flow: &Flow,
        filler: &Filler<'_>,
        pieces: &[Words<'_>],
        icons: &[Icon],
        out: &mut Filled,
    ) -> Result<(), CellFault> {
        out.text.push_str("<g id='deckle text'>");
        flow.tag.write(filler, "", out)?;
        for (index, &words) in pieces.iter().enumerate() {
            write::span(flow, filler, words, [0.0, index as f32 * PITCH], false, None, out)?;
        }
        out.text.push_str("</text></g>");
        let obstacles = flow.obstacles.iter().map(|obstacle| (&obstacle.shape, &obstacle.conditions[..]));
        for (index, (shape, conditions)) in
            flow.shape().map(|shape| (shape, &[][..])).into_iter().chain(obstacles).enumerate()
        {
            if filler.meets(conditions.iter().rev())? {
                let _ = write!(out.text, "<g id='deckle shape {index}'>");
                shape.iter().try_for_each(|tag| tag.write(filler, "", out))?;
                shape.iter().rev().for_each(|tag| markup::end_tag(&mut out.text, &tag.name));
                out.text.push_str("</g>");
            }
        }
        for (index, icon) in icons.iter().enumerate() {
            let _ = write!(out.text, "<g id='deckle icon {index}'>");
            icon.write(BLACK, filler, &mut out.text);
            out.text.push_str("</g>");
        }
        Ok(())
    }
}

fn read(
    flow: &Flow,
    tree: &usvg::Tree,
    text: &usvg::Text,
    pieces: &[Words<'_>],
) -> (Vec<Metric>, FxHashMap<Look, [u8; 4]>) {
    let mut colors = FxHashMap::from_iter(pieces.iter().map(|words| (words.look, BLACK)));
    let mut metrics = vec![Metric::default(); pieces.len()];
    let place = |y: f32| ((y / PITCH).round() as usize).min(pieces.len() - 1);
    for glyph in text.layouted().iter().flat_map(|span| &span.positioned_glyphs) {
        let at = glyph.transform();
        let width = &mut metrics[place(at.ty)].width;
        *width = width.max(-at.tx);
    }
    let mut ascent = (None, 0.0);
    for chunk in text.chunks() {
        let (index, span) = (place(chunk.y().unwrap_or(0.0)), &chunk.spans()[0]);
        let size = span.font_size().get();
        if ascent.0 != Some(span.font()) {
            ascent = (Some(span.font()), svg::text::ascent(tree, span.font()));
        }
        colors.extend(color(span).map(|color| (pieces[index].look, color)));
        metrics[index] = Metric {
            width: metrics[index].width,
            size,
            line_height: flow.styles[pieces[index].look.style].line_height.at(size),
            ascent: ascent.1,
        };
    }
    (metrics, colors)
}

/// What a span is painted with: of a gradient, the middle stop.
fn color(span: &usvg::TextSpan) -> Option<[u8; 4]> {
    let fill = span.fill().map(|fill| (fill.paint(), fill.opacity()));
    let (paint, opacity) = fill.or(span.stroke().map(|stroke| (stroke.paint(), stroke.opacity())))?;
    let middle = |stops: &[usvg::Stop]| Some(stops.get(stops.len() / 2)?.color());
    let color = match paint {
        Paint::Color(color) => *color,
        Paint::LinearGradient(gradient) => middle(gradient.stops())?,
        Paint::RadialGradient(gradient) => middle(gradient.stops())?,
        Paint::Pattern(_) => return None,
    };
    Some([color.red, color.green, color.blue, opacity.to_u8()])
}

pub fn first_text(group: &Group) -> Option<&usvg::Text> {
    group.children().iter().find_map(|node| match node {
        Node::Text(text) => Some(&**text),
        Node::Group(inner) => first_text(inner),
        _ => None,
    })
}
