//! The shape that text flows in, and how wide it is at each height.

use kurbo::{ParamCurve, PathSeg};
use resvg::tiny_skia::{Path, Point, Transform};

use crate::formats::svg::geometry;

/// The straight edges that stand for one curve.
const CURVE_STEPS: u8 = 16;

/// Keeps a line that ends on the shape's edge from being taken for one that crosses it.
const SLACK: f32 = 0.01;

pub struct Region {
    edges: Vec<[Point; 2]>,
    padding: f32,
    pub top: f32,
    pub bottom: f32,
}

impl Region {
    pub fn new(path: &Path, padding: f32) -> Self {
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
        let heights = || edges.iter().flatten().map(|end| end.y);
        let (top, bottom) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
        Self { edges, padding, top: top + padding, bottom: bottom - padding }
    }

    /// The left and right ends of the room for a line between two heights.
    pub fn span(&self, top: f32, bottom: f32) -> Option<[f32; 2]> {
        let (top, bottom) = (top + SLACK, bottom - SLACK);
        let mut span = [f32::MIN, f32::MAX];
        for step in 0..5u8 {
            let [left, right] = self.widest(top + (bottom - top) * f32::from(step) / 4.0)?;
            span = [span[0].max(left + self.padding), span[1].min(right - self.padding)];
        }
        (span[0] < span[1] && bottom <= self.bottom).then_some(span)
    }

    fn widest(&self, y: f32) -> Option<[f32; 2]> {
        let crossing = self.edges.iter().filter(|[from, to]| (from.y <= y) != (to.y <= y));
        let mut ends: Vec<f32> =
            crossing.map(|[from, to]| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y)).collect();
        ends.sort_by(f32::total_cmp);
        ends.as_chunks::<2>().0.iter().copied().max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))
    }
}
