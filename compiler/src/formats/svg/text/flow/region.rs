//! The shape that text flows in, and how wide it is at each height.

use kurbo::{ParamCurve, PathSeg};
use resvg::tiny_skia::{Path, Point, Transform};

use crate::formats::svg::geometry;

/// The straight edges that stand for one curve.
const CURVE_STEPS: u8 = 16;

/// Keeps a line that ends on the shape's edge from being taken for one that crosses it.
const SLACK: f32 = 0.01;

type Edge = [Point; 2];

/// The default has no room.
#[derive(Default)]
pub struct Region {
    edges: Vec<Edge>,
    padding: f32,
    /// The shapes that lines keep clear of, each by its margin.
    obstacles: Vec<(Vec<Edge>, f32)>,
    pub top: f32,
    pub bottom: f32,
}

/// The edges of a shape that are not level.
fn edges(path: &Path) -> Vec<Edge> {
    let mut edges = Vec::new();
    for segment in geometry::outline(path, Transform::identity()).segments() {
        let steps = if matches!(segment, PathSeg::Line(_)) { 1 } else { CURVE_STEPS };
        let at = |step: u8| {
            let point = segment.eval(f64::from(step) / f64::from(steps));
            Point::from_xy(point.x as f32, point.y as f32)
        };
        edges.extend((0..steps).map(|step| [at(step), at(step + 1)]));
    }
    edges.retain(|[from, to]| from.y != to.y);
    edges
}

/// Where an edge is at the height `y`, or else its end that is nearest to that.
fn x_at([from, to]: &Edge, y: f32) -> f32 {
    from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0)
}

impl Region {
    pub fn new(path: &Path, padding: f32) -> Self {
        let edges = edges(path);
        let heights = || edges.iter().flatten().map(|end| end.y);
        let (top, bottom) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
        Self { edges, padding, obstacles: Vec::new(), top: top + padding, bottom: bottom - padding }
    }

    pub fn subtract(&mut self, path: &Path, margin: f32) {
        self.obstacles.push((edges(path), margin));
    }

    /// The left and right ends of each stretch of room for a line between two heights, from left to right.
    pub fn spans(&self, top: f32, bottom: f32) -> Vec<[f32; 2]> {
        let (top, bottom) = (top + SLACK, bottom - SLACK);
        let mut spans = Vec::from_iter(self.inside(top, bottom));
        for (edges, margin) in &self.obstacles {
            let (top, bottom) = (top - margin, bottom + margin);
            let beside =
                edges.iter().filter(|[from, to]| from.y.max(to.y) > top && from.y.min(to.y) < bottom);
            let ends = beside.flat_map(|edge| [x_at(edge, top), x_at(edge, bottom)]);
            let Some((start, end)) = ends.clone().reduce(f32::min).zip(ends.reduce(f32::max)) else {
                continue;
            };
            let sides = |[left, right]: [f32; 2]| {
                [[left, right.min(start - margin)], [left.max(end + margin), right]]
            };
            spans = spans.into_iter().flat_map(sides).filter(|[left, right]| left < right).collect();
        }
        spans
    }

    fn inside(&self, top: f32, bottom: f32) -> Option<[f32; 2]> {
        let mut span = [f32::MIN, f32::MAX];
        for step in 0..5u8 {
            let [left, right] = self.widest(top + (bottom - top) * f32::from(step) / 4.0)?;
            span = [span[0].max(left + self.padding), span[1].min(right - self.padding)];
        }
        (span[0] < span[1] && bottom <= self.bottom).then_some(span)
    }

    fn widest(&self, y: f32) -> Option<[f32; 2]> {
        let crossing = self.edges.iter().filter(|[from, to]| (from.y <= y) != (to.y <= y));
        let mut ends: Vec<f32> = crossing.map(|edge| x_at(edge, y)).collect();
        ends.sort_by(f32::total_cmp);
        ends.as_chunks::<2>().0.iter().copied().max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))
    }
}
