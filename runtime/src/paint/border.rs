//! The border: a band along each span of an outline, with its texture's coordinates.

use super::bits::Bits;
use super::cell::CURVE_POINTS;
use super::contour::{Contour, Crossing, to_cells};
use super::spans::{Chain, Span, Spans};
use super::{Surface, Vector, add, cross, dot, length, scale, sub, unit};
use crate::format::{Rib, Strip, union};

/// The least vertices between two anchors, for each cell that one repeat of the texture is long.
/// A segment is about 0.8 cells long, so no span is stretched by more than about a twentieth.
const GAP_PER_CELL: f32 = 13.0;

/// The most that a rib grows at a corner, so that a thin band keeps its width. A wide one, whose ribs
/// turn gradually, gets less.
const MITRE_LIMIT: f32 = 1.3;

pub(super) struct Border<'a> {
    pub spans: Spans<'a>,
    entrances: Option<&'a Bits>,
    /// In cells.
    repeat: f32,
    half_width: f32,
    /// Over how many vertices either way a rib's direction is averaged. A wide band that followed
    /// each small turn would fold over itself.
    steadiness: usize,
    points: Vec<Vector>,
    /// For each segment: its direction, and its length.
    segments: Vec<(Vector, f32)>,
    /// For each vertex of the span, whether an entrance covers it.
    open: Vec<bool>,
    ribs: Vec<Rib>,
}

impl<'a> Border<'a> {
    /// `None` if the surface has no border.
    pub(super) fn new(surface: &'a Surface) -> Option<Self> {
        let [repeat, width] = surface.border?.map(|pixels| pixels / surface.grid.cell);
        let steadiness = (width.round() as usize).clamp(1, 256);
        let gap = ((repeat * GAP_PER_CELL) as usize).clamp(32, 4096).max(4 * steadiness);
        Some(Self {
            spans: Spans { contour: Contour::new(&surface.bits, surface.edge), gap },
            entrances: surface.entrances.as_ref(),
            repeat,
            half_width: width / 2.0,
            steadiness,
            points: Vec::new(),
            segments: Vec::new(),
            open: Vec::new(),
            ribs: Vec::new(),
        })
    }

    /// Gives `add` every strip of every outline, with its anchor.
    pub(super) fn all(&mut self, mut add: impl FnMut(Crossing, Strip)) {
        let spans = Spans { ..self.spans };
        let visit = |chain: &mut Chain, at| chain.push(spans.ranked(at));
        spans.contour.walk(&mut Chain::new(), visit, |chain, _| {
            Spans::close(chain);
            spans.split(chain).for_each(|(_, span)| self.strips(span, &mut add));
            chain.clear();
        });
    }

    /// Gives `add` the band along `span`: one strip, or those that entrances leave of it.
    pub(super) fn strips(&mut self, span: Span, mut add: impl FnMut(Crossing, Strip)) {
        let detail = if self.spans.contour.smooth { CURVE_POINTS + 1 } else { 1 };
        let steadiness = self.steadiness.min(span.len / 4).max(1);
        self.follow(span, steadiness + 1);
        self.make_ribs(span.len * detail, (steadiness + 1) * detail, steadiness * detail);
        let mut start = 0;
        for end in 0..=span.len {
            if end < span.len && !(self.open[end] && self.open[end + 1]) {
                continue;
            }
            if end > start {
                let ribs = self.ribs[start * detail + 1..=end * detail + 1].to_vec();
                let reach = self.half_width * MITRE_LIMIT;
                let around = |&Rib { at: [x, y], .. }: &Rib| [x - reach, y - reach, x + reach, y + reach];
                let bounds = ribs.iter().map(around).fold(around(&ribs[0]), union);
                add(span.anchor, Strip { anchor: span.anchor.id(), bounds, ribs });
            }
            start = end + 1;
        }
    }

    /// Notes the points of `span`, and of `margin` more vertices at each end.
    fn follow(&mut self, span: Span, margin: usize) {
        let contour = self.spans.contour;
        let mut at = (0..margin).fold(span.anchor, |at, _| contour.previous(at));
        self.points.clear();
        self.open.clear();
        for index in 0..=span.len + 2 * margin {
            contour.points(at, |point| self.points.push(to_cells(point)));
            if index >= margin {
                let covers = |bits: &Bits| [at.inside(), at.outside()].iter().any(|&[x, y]| bits.get(x, y));
                self.open.push(self.entrances.is_some_and(covers));
            }
            at = contour.next(at);
        }
        self.segments.clear();
        self.segments.extend(self.points.windows(2).map(|pair| {
            let segment = sub(pair[1], pair[0]);
            (unit(segment), length(segment))
        }));
    }

    /// Makes a rib for each end of the `len` segments from point `first` on, and one more each side.
    fn make_ribs(&mut self, len: usize, first: usize, steadiness: usize) {
        let (points, segments) = (&self.points, &self.segments);
        let total: f64 = segments[first..first + len].iter().map(|segment| f64::from(segment.1)).sum();
        let repeats = (total / f64::from(self.repeat)).round().max(1.0);
        let limit = 1.0 + (MITRE_LIMIT - 1.0) / self.steadiness.pow(2) as f32;
        let mut gone = 0.0;
        self.ribs.clear();
        self.ribs.extend((first - 1..=first + len + 1).map(|at| {
            let (before, after) = (segments[at - 1], segments[at]);
            let mut ahead = unit(sub(points[at + steadiness], points[at - steadiness]));
            if dot(ahead, before.0).min(dot(ahead, after.0)) < 0.2 {
                ahead = unit(add(before.0, after.0));
            }
            let mitre = 1.0 / (dot(ahead, add(before.0, after.0)) / 2.0).max(1.0 / limit);
            gone += if at > first { f64::from(before.1) } else { 0.0 };
            let (out, along) =
                (scale([ahead[1], -ahead[0]], self.half_width * mitre), gone / total * repeats);
            Rib { at: points[at], out, along: along as f32, reach: [u8::MAX; 2] }
        }));
        // On the inside of a tight corner, two ribs end where they would cross.
        for at in 1..self.ribs.len() {
            let (one, two) = (self.ribs[at - 1], self.ribs[at]);
            let (between, turn) = (sub(two.at, one.at), cross(one.out, two.out));
            let side = usize::from(turn > 0.0);
            for (rib, other) in [(at - 1, two), (at, one)] {
                let reach = &mut self.ribs[rib].reach[side];
                *reach = (*reach).min((255.0 * (cross(between, other.out) / turn).abs().min(1.0)) as u8);
            }
        }
    }
}
