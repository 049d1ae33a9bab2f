//! The shape that text flows in, and how wide it is at each height.

use kurbo::{ParamCurve, PathSeg};
use resvg::tiny_skia::{Path, PathBuilder, Point, Rect, Transform};

use super::Align;
use crate::formats::svg::geometry;

/// The straight edges that stand for one curve.
const CURVE_STEPS: u8 = 16;

/// Keeps a line that ends on the shape's edge from being taken for one that crosses it.
const SLACK: f32 = 0.01;

/// How far down text with only an `inline-size` may go, in widths.
const COLUMN_LENGTH: f32 = 64.0;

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
    /// Whether the first baseline is at `top`.
    pub is_column: bool,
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
        Self { edges, padding, top: top + padding, bottom: bottom - padding, ..Self::default() }
    }

    /// That of an `inline-size`, for a text that is anchored at `[x, y]`.
    pub fn column([x, y]: [f32; 2], width: f32, anchor: Align, is_right_to_left: bool) -> Self {
        let left = match anchor {
            Align::Center => x - width / 2.0,
            _ if (anchor == Align::End) != is_right_to_left => x - width,
            _ => x,
        };
        let column = Rect::from_xywh(left, y, width, width * COLUMN_LENGTH).map(PathBuilder::from_rect);
        column.map_or_else(Self::default, |path| Self { is_column: true, ..Self::new(&path, 0.0) })
    }

    /// The most room that any line could have.
    pub fn width(&self) -> f32 {
        let places = || self.edges.iter().flatten().map(|end| end.x);
        places().fold(f32::MIN, f32::max) - places().fold(f32::MAX, f32::min) - 2.0 * self.padding
    }

    pub fn subtract(&mut self, path: &Path, margin: f32) {
        self.obstacles.push((edges(path), margin));
    }

    /// The left and right ends of each stretch of room for a line between two heights, from left to right.
    pub fn spans(&self, top: f32, bottom: f32) -> Vec<[f32; 2]> {
        let (top, bottom) = (top + SLACK, bottom - SLACK);
        let mut spans = self.inside(top, bottom);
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

    fn inside(&self, top: f32, bottom: f32) -> Vec<[f32; 2]> {
        let mut spans = Vec::from_iter((bottom <= self.bottom).then_some([f32::MIN, f32::MAX]));
        for step in 0..5u8 {
            let y = top + (bottom - top) * f32::from(step) / 4.0;
            let crossing = self.edges.iter().filter(|[from, to]| (from.y <= y) != (to.y <= y));
            let mut ends: Vec<f32> = crossing.map(|edge| x_at(edge, y)).collect();
            ends.sort_by(f32::total_cmp);
            let stretches = ends.as_chunks::<2>().0;
            let shared = |[left, right]: [f32; 2]| {
                let near = stretches[stretches.partition_point(|[_, to]| *to < left)..].iter();
                near.take_while(move |[from, _]| *from < right)
                    .map(move |[from, to]| [left.max(from + self.padding), right.min(to - self.padding)])
            };
            spans = spans.into_iter().flat_map(shared).filter(|[left, right]| left < right).collect();
        }
        spans
    }
}
