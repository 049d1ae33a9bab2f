//! Makes straight lines, in pixels, of a path.

use resvg::tiny_skia::{Path, PathSegment, Point, Transform};
use vello_common::flatten::{self, Line};

/// How far, in pixels, a line may stray from its curve. Vello's own 0.25 shows on small circles.
const TOLERANCE: f32 = 0.08;

/// Lines for one curve: within the tolerance for one as large as the largest sprite.
const MAX_STEPS: f32 = 1024.0;

#[derive(Default)]
pub struct Polygon {
    /// Each outline is closed.
    pub lines: Vec<Line>,
}

impl Polygon {
    pub fn set(&mut self, path: &Path, transform: Transform) {
        self.lines.clear();
        let Transform { sx, ky, kx, sy, tx, ty } = transform;
        let place = |Point { x, y }| Point::from_xy(sx * x + kx * y + tx, ky * x + sy * y + ty);
        let (mut first, mut last) = (Point::zero(), Point::zero());
        for segment in path.segments() {
            last = match segment {
                PathSegment::MoveTo(to) => {
                    self.straight(last, first);
                    first = place(to);
                    first
                }
                PathSegment::LineTo(to) => self.straight(last, place(to)),
                PathSegment::QuadTo(control, to) => {
                    let (control, to) = (place(control), place(to));
                    let near = |end: Point| end + times(control - end, 2.0 / 3.0);
                    self.curve([last, near(last), near(to), to])
                }
                PathSegment::CubicTo(a, b, to) => self.curve([last, place(a), place(b), place(to)]),
                PathSegment::Close => self.straight(last, first),
            };
        }
        self.straight(last, first);
    }

    /// The area within a picture of this size, with each part counted as often as the outlines wind
    /// round it, and against the rest if they wind the other way.
    pub fn wound_area(&self, size: [u16; 2]) -> f64 {
        let [width, height] = size.map(f64::from);
        let ramp = |x: f64| x.clamp(0.0, width).powi(2) / 2.0 + width * (x - width).max(0.0);
        let to_the_left = |line: &Line| {
            let [x0, y0, x1, y1] = [line.p0.x, line.p0.y, line.p1.x, line.p1.y].map(f64::from);
            let [top, bottom] = [y0, y1].map(|y| y.clamp(0.0, height));
            if top == bottom {
                return 0.0;
            }
            let at = |y: f64| x0 + (x1 - x0) * (y - y0) / (y1 - y0);
            let [from, to] = if (top, bottom) == (y0, y1) { [x0, x1] } else { [at(top), at(bottom)] };
            let is_straight = (to - from).abs() < 1e-3 || from.min(to) >= 0.0 && from.max(to) <= width;
            let mean = if is_straight {
                from.midpoint(to).clamp(0.0, width)
            } else {
                (ramp(to) - ramp(from)) / (to - from)
            };
            mean * (bottom - top)
        };
        self.lines.iter().map(to_the_left).sum::<f64>().abs()
    }

    /// Whether some outlines run clockwise and others the other way, as those of holes do.
    pub fn runs_both_ways(&self) -> bool {
        let area = |outline: &[Line]| {
            outline.iter().map(|line| (line.p0.x + line.p1.x) * (line.p1.y - line.p0.y)).sum::<f32>()
        };
        let mut areas = self.lines.chunk_by(|a, b| a.p1 == b.p0).map(area).filter(|area| area.abs() > 0.5);
        areas.next().is_some_and(|first| areas.any(|other| other * first < 0.0))
    }

    fn straight(&mut self, from: Point, to: Point) -> Point {
        if from != to {
            self.line(from, to);
        }
        to
    }

    /// Cuts a cubic into as many equal steps as Wang's formula asks.
    fn curve(&mut self, [from, a, b, to]: [Point; 4]) -> Point {
        let bends = [(from - a) + (b - a), (a - b) + (to - b)];
        let bend = bends[0].dot(bends[0]).max(bends[1].dot(bends[1])).sqrt();
        let steps = (bend * (0.75 / TOLERANCE)).sqrt().min(MAX_STEPS) as u32 + 1;
        let (linear, square, cube) = (times(a - from, 3.0), times(bends[0], 3.0), bends[1] - bends[0]);
        let mut last = from;
        for step in 1..steps {
            let t = step as f32 / steps as f32;
            let next = from + times(linear + times(square + times(cube, t), t), t);
            self.line(last, next);
            last = next;
        }
        self.line(last, to);
        to
    }

    fn line(&mut self, from: Point, to: Point) {
        self.lines.push(Line::new(snapped(from), snapped(to)));
    }
}

/// The nearest point on a grid of 1/128 of a pixel. Vello can paint a whole column of tiles wrongly
/// where a line is upright but for a rounding error, as a stroked rectangle's sides are.
fn snapped(point: Point) -> flatten::Point {
    /// Adding it leaves no bits for less than 1/128, in any number within `fill`'s reach.
    const SHIFT: f32 = 98_304.0;
    flatten::Point::new(point.x + SHIFT - SHIFT, point.y + SHIFT - SHIFT)
}

fn times(point: Point, factor: f32) -> Point {
    Point::from_xy(point.x * factor, point.y * factor)
}
