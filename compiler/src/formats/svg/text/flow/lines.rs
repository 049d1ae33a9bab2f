//! Puts measured pieces in lines, at the largest size at which they fit a region.

use unicode_bidi::BidiInfo;

use super::{Align, Kind, Metric, Paragraph, Piece, Region};

/// What each try shrinks the text by.
const SHRINK: f32 = 0.985;

/// A piece at its place on a baseline, in the region's units.
pub struct Placed<'a, L> {
    pub piece: &'a Piece<L>,
    pub x: f32,
    pub y: f32,
    /// If it is alone on its line, how that is aligned, and how wide it may be at full size.
    pub line: Option<(deckle_runtime::Align, f32)>,
}

pub struct LineBreaker<'a, L> {
    pub paragraphs: &'a [Paragraph<L>],
    /// Gives an empty line its height.
    pub blank: Metric,
    pub region: &'a Region,
    /// The part of the spare height that goes above the text.
    pub drop: f32,
}

struct Layout<'a, L> {
    placed: Vec<Placed<'a, L>>,
    top: f32,
    /// `None` if the region ends before the text does.
    bottom: Option<f32>,
}

/// The height of a line of these pieces, and how far down it the baseline is.
pub fn line_box<L>(pieces: &[Piece<L>], blank: Metric) -> [f32; 2] {
    let tallest =
        pieces.iter().map(|piece| piece.metric).max_by(|a, b| a.line_height.total_cmp(&b.line_height));
    let Metric { line_height, size, ascent, .. } =
        tallest.filter(|metric| metric.size > 0.0).unwrap_or(blank);
    [line_height, (line_height - size) / 2.0 + ascent * size]
}

impl<'a, L> LineBreaker<'a, L> {
    /// The pieces that fit at full size, and whether that is all of them.
    pub fn clip(&self) -> (Vec<Placed<'a, L>>, bool) {
        let layout = self.set(1.0, self.region.top);
        (layout.placed, layout.bottom.is_some())
    }

    /// The largest scale, down to `least`, at which the text fits, and its pieces at that scale.
    pub fn fit(&self, least: f32) -> Option<(f32, Vec<Placed<'a, L>>)> {
        let scales =
            std::iter::successors(Some(1.0), |&scale| (scale > least).then(|| least.max(scale * SHRINK)));
        let whole = |scale, top| Some(self.set(scale, top)).filter(|layout| layout.bottom.is_some());
        let (scale, mut layout) =
            scales.into_iter().find_map(|scale| Some((scale, whole(scale, self.region.top)?)))?;
        // In a shape that is no rectangle, lines that move down break anew, so it takes a few rounds.
        for _ in 0..if self.drop > 0.0 { 3 } else { 0 } {
            let spare = self.region.bottom - self.region.top - (layout.bottom? - layout.top);
            let Some(lower) = whole(scale, self.region.top + spare * self.drop) else { break };
            layout = lower;
        }
        Some((scale, layout.placed))
    }

    fn set(&self, scale: f32, mut y: f32) -> Layout<'a, L> {
        let (mut placed, mut top) = (Vec::new(), None);
        for paragraph in self.paragraphs {
            let [height, baseline] = line_box(&paragraph.pieces, self.blank).map(|length| length * scale);
            let mut rest = &paragraph.pieces[..];
            y += if rest.is_empty() { height } else { 0.0 };
            while !rest.is_empty() {
                if y + height > self.region.bottom + 0.01 || height <= 0.0 {
                    return Layout { placed, top: y, bottom: None };
                }
                let (mut spans, left) = (self.region.spans(y, y + height), rest.len());
                if paragraph.is_right_to_left {
                    spans.reverse();
                }
                for span in spans {
                    let line;
                    (line, rest) = rest.split_at(self.take(rest, (span[1] - span[0]) / scale));
                    let (align, span) = (self.align_of(paragraph, rest.is_empty()), span.map(|x| x / scale));
                    let side = match align {
                        Align::Center => deckle_runtime::Align::Center,
                        Align::Right => deckle_runtime::Align::Right,
                        _ => deckle_runtime::Align::Left,
                    };
                    let is_alone = line.iter().filter(|piece| piece.kind != Kind::Space).count() == 1;
                    let pieces = self.place(line, align, span);
                    let line = is_alone.then_some((side, span[1] - span[0]));
                    placed.extend(pieces.map(|(piece, x)| Placed {
                        piece,
                        x: x * scale,
                        y: y + baseline,
                        line,
                    }));
                }
                if rest.len() == left {
                    // The shape may be wider further down.
                    y += (height / 4.0).max((self.region.bottom - self.region.top) / 256.0);
                } else {
                    (top, y) = (top.or(Some(y)), y + height);
                }
            }
        }
        Layout { placed, top: top.unwrap_or(y), bottom: Some(y) }
    }

    /// How many of `pieces` make a line that is no wider than `room`.
    fn take(&self, pieces: &[Piece<L>], room: f32) -> usize {
        let (mut count, mut advance, mut width) = (0, 0.0, 0.0);
        for (index, piece) in pieces.iter().enumerate() {
            let own = piece.metric.width;
            advance += if piece.kind == Kind::Hyphen { 0.0 } else { own };
            width = if matches!(piece.kind, Kind::Space | Kind::Hyphen) { width } else { advance };
            if width > room + 0.01 {
                break;
            }
            if piece.may_end_line && (piece.kind != Kind::Hyphen || width + own <= room) {
                count = index + 1;
            }
        }
        count
    }

    fn align_of(&self, paragraph: &Paragraph<L>, is_last: bool) -> Align {
        let [start, end] = if paragraph.is_right_to_left {
            [Align::Right, Align::Left]
        } else {
            [Align::Left, Align::Right]
        };
        match paragraph.align {
            Align::Start => start,
            Align::Justify if is_last => start,
            Align::End => end,
            other => other,
        }
    }

    /// The pieces of a line that show, from left to right, each with its x.
    fn place(
        &self,
        line: &'a [Piece<L>],
        align: Align,
        [left, right]: [f32; 2],
    ) -> impl Iterator<Item = (&'a Piece<L>, f32)> {
        let end = line.iter().rposition(|piece| piece.kind != Kind::Space).map_or(0, |last| last + 1);
        let shows =
            |(index, piece): &(usize, &Piece<L>)| piece.kind != Kind::Hyphen || index + 1 == line.len();
        let shown: Vec<&Piece<L>> =
            line[..end].iter().enumerate().filter(shows).map(|(_, piece)| piece).collect();
        let spare = right - left - shown.iter().map(|piece| piece.metric.width).sum::<f32>();
        let spaces = shown.iter().filter(|piece| piece.kind == Kind::Space).count().max(1) as f32;
        let (mut x, stretch) = match align {
            Align::Center => (left + spare / 2.0, 0.0),
            Align::Right => (left + spare, 0.0),
            Align::Justify => (left, spare / spaces),
            _ => (left, 0.0),
        };
        let levels: Vec<_> = shown.iter().map(|piece| piece.level).collect();
        BidiInfo::reorder_visual(&levels).into_iter().map(move |index| {
            let (piece, at) = (shown[index], x);
            x += piece.metric.width + if piece.kind == Kind::Space { stretch } else { 0.0 };
            (piece, at)
        })
    }
}
