//! Puts measured pieces in lines, at the largest size at which they fit a region.

use unicode_bidi::BidiInfo;

use super::{Align, Kind, Metric, Paragraph, Piece, Region};

/// What each try shrinks the text by.
const SHRINK: f32 = 0.985;

/// Inkscape lets this part of a line's height lie outside the shape.
const OVERHANG: f32 = 0.1;

/// It breaks inside a word that has no room on a line which is so many times as wide as it is high.
const BREAKING_WIDTH: f32 = 4.0;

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
    /// That of the text itself, which no line is lower than.
    pub strut: Metric,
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

struct Line {
    /// For each stretch of room: how many pieces it takes, and its ends at full size.
    runs: Vec<(usize, [f32; 2])>,
    height: f32,
    /// How far down it that is.
    baseline: f32,
}

/// What becomes of text that has no room.
#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    /// It is set again, smaller, so each line lies wholly inside and each word is whole.
    Shrinks,
    /// It is left out, by Inkscape's rules: see [`OVERHANG`] and [`BREAKING_WIDTH`].
    Hides,
}

impl<'a, L> LineBreaker<'a, L> {
    /// The pieces that fit at full size.
    pub fn clip(&self) -> Vec<Placed<'a, L>> {
        self.set(1.0, self.region.top, Overflow::Hides).placed
    }

    /// The largest scale, down to `least`, at which the text fits, and its pieces at that scale.
    pub fn fit(&self, least: f32) -> Option<(f32, Vec<Placed<'a, L>>)> {
        let scales =
            std::iter::successors(Some(1.0), |&scale| (scale > least).then(|| least.max(scale * SHRINK)));
        let whole = |scale, top| {
            Some(self.set(scale, top, Overflow::Shrinks)).filter(|layout| layout.bottom.is_some())
        };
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

    fn set(&self, scale: f32, mut y: f32, overflow: Overflow) -> Layout<'a, L> {
        let (mut placed, mut top, mut rise) = (Vec::new(), None, None);
        for paragraph in self.paragraphs {
            let mut rest = &paragraph.pieces[..];
            loop {
                let Some(Line { runs, height, baseline }) = self.line(paragraph, rest, y, scale, overflow)
                else {
                    return Layout { placed, top: y, bottom: None };
                };
                let rise = *rise.get_or_insert(if self.region.is_column { baseline } else { 0.0 });
                let left = rest.len();
                for (count, span) in runs {
                    let run;
                    (run, rest) = rest.split_at(count);
                    let align = self.align_of(paragraph, rest.is_empty());
                    let side = match align {
                        Align::Center => deckle_runtime::Align::Center,
                        Align::Right => deckle_runtime::Align::Right,
                        _ => deckle_runtime::Align::Left,
                    };
                    let is_alone = run.iter().filter(|piece| piece.kind != Kind::Space).count() == 1;
                    let line = is_alone.then_some((side, span[1] - span[0]));
                    let y = y + baseline - rise;
                    placed.extend(self.place(run, align, span).map(|(piece, x)| Placed {
                        piece,
                        x: x * scale,
                        y,
                        line,
                    }));
                }
                top = top.or((rest.len() < left).then_some(y));
                if rest.len() < left || left == 0 {
                    y += height;
                } else {
                    // The shape may be wider further down.
                    let step = if overflow == Overflow::Shrinks { height / 4.0 } else { height };
                    let lower = y + step.max((self.region.bottom - self.region.top) / 256.0);
                    if !lower.is_finite() || lower == y {
                        return Layout { placed, top: y, bottom: None };
                    }
                    y = lower;
                }
                if rest.is_empty() {
                    break;
                }
            }
        }
        Layout { placed, top: top.unwrap_or(y), bottom: Some(y) }
    }

    /// The line at `y` that the `rest` of a paragraph starts with, unless the region ends before it.
    fn line(
        &self,
        paragraph: &Paragraph<L>,
        rest: &[Piece<L>],
        y: f32,
        scale: f32,
        overflow: Overflow,
    ) -> Option<Line> {
        let first = rest.first().map(|piece| piece.metric).filter(|metric| metric.size > 0.0);
        let mut reach = tallest([first.unwrap_or(self.blank), self.strut]);
        // A taller piece makes the line taller, and so perhaps narrower.
        loop {
            let height = (reach[0] + reach[1]) * scale;
            let overhang = if overflow == Overflow::Hides { OVERHANG * height } else { 0.0 };
            if !rest.is_empty() && (y + height - overhang > self.region.bottom + 0.01 || height <= 0.0) {
                return None;
            }
            let room = |spans: &Vec<[f32; 2]>| spans.iter().map(|[left, right]| right - left).sum::<f32>();
            let mut spans = self.region.spans(y, y + height - overhang);
            let lower = (overhang > 0.0).then(|| self.region.spans(y + overhang, y + height));
            spans = lower.filter(|lower| room(lower) > room(&spans)).unwrap_or(spans);
            if paragraph.is_right_to_left {
                spans.reverse();
            }
            let mut count = 0;
            let runs = Vec::from_iter(spans.into_iter().map(|[left, right]| {
                let breaks_words = overflow == Overflow::Hides && right - left >= BREAKING_WIDTH * height;
                let own = take(&rest[count..], (right - left) / scale, breaks_words);
                count += own;
                (own, [left / scale, right / scale])
            }));
            let needed = tallest(rest[..count].iter().map(|piece| piece.metric));
            if !(needed[0] > reach[0] || needed[1] > reach[1]) {
                return Some(Line { runs, height, baseline: reach[0] * scale });
            }
            reach = [0, 1].map(|side| reach[side].max(needed[side]));
        }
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

/// How far a line with these reaches above its baseline, and below it.
fn tallest(metrics: impl IntoIterator<Item = Metric>) -> [f32; 2] {
    metrics.into_iter().fold([f32::MIN; 2], |[above, below], Metric { line_height, size, ascent, .. }| {
        let own = (line_height - size) / 2.0 + ascent * size;
        [above.max(own), below.max(line_height - own)]
    })
}

/// How many of `pieces` make a line that is no wider than `room`.
fn take<L>(pieces: &[Piece<L>], room: f32, breaks_words: bool) -> usize {
    let (mut count, mut advance, mut width) = (0, 0.0, 0.0);
    for (index, piece) in pieces.iter().enumerate() {
        let own = piece.metric.width;
        advance += if piece.kind == Kind::Hyphen { 0.0 } else { own };
        width = if matches!(piece.kind, Kind::Space | Kind::Hyphen) { width } else { advance };
        if width > room + 0.01 {
            return if count == 0 && breaks_words { index } else { count };
        }
        if piece.may_end_line && (piece.kind != Kind::Hyphen || width + own <= room) {
            count = index + 1;
        }
    }
    count
}
