//! Makes straight lines, in pixels, of a path.

use resvg::tiny_skia::{Path, PathSegment, Point, Transform};
use vello_common::flatten::{self, Line};

/// How far, in pixels, a line may stray from its curve. Vello's own 0.25 shows on small circles.
const TOLERANCE: f32 = 0.08;

/// Lines for one curve: within the tolerance for one as large as the largest sprite.
const MAX_STEPS: f32 = 1024.0;

/// Edges that are shorter, in pixels, make no seam that can be seen.
const SHORTEST_SEAM: f32 = 1.0;

/// Ends of edges are told apart to this fraction of a pixel.
const SEAM_GRID: f32 = 4.0;

/// An edge of the path, on a grid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    /// Level or upright: its direction, the line that it is on, and the stretch of that it takes.
    Along {
        direction: u8,
        line: i32,
        start: i32,
        end: i32,
    },
    Between([i32; 4]),
}

#[derive(Default)]
pub struct Polygon {
    /// Each outline is closed.
    pub lines: Vec<Line>,
    edges: Vec<Edge>,
}

impl Polygon {
    pub fn set(&mut self, path: &Path, transform: Transform) {
        self.lines.clear();
        self.edges.clear();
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

    /// Whether two edges run the same way over the same ground, as where a shape meets its mirror
    /// image or its own copy. Coverage that is summed by area draws a false seam or a bold edge there.
    pub fn has_doubled_edge(&mut self) -> bool {
        self.edges.sort_unstable();
        self.edges.array_windows().any(|pair| match *pair {
            [Edge::Along { direction, line, end, .. }, Edge::Along { direction: d, line: l, start, .. }] => {
                (direction, line) == (d, l) && start < end
            }
            [one, other] => one == other,
        })
    }

    fn straight(&mut self, from: Point, to: Point) -> Point {
        if from != to {
            self.note(from, to, true);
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
        self.note(from, to, steps == 1);
        to
    }

    fn line(&mut self, from: Point, to: Point) {
        self.lines.push(Line::new(flatten::Point::new(from.x, from.y), flatten::Point::new(to.x, to.y)));
    }

    fn note(&mut self, from: Point, to: Point, is_straight: bool) {
        if (to.x - from.x).abs().max((to.y - from.y).abs()) < SHORTEST_SEAM {
            return;
        }
        // Off the round numbers on which art lies, so that a rounding error parts no two ends.
        let ends @ [x0, y0, x1, y1] = [from.x, from.y, to.x, to.y].map(|n| (n * SEAM_GRID + 0.37) as i32);
        let along = |axis: u8, line: i32, start: i32, end: i32| Edge::Along {
            direction: axis * 2 + u8::from(start < end),
            line,
            start: start.min(end),
            end: start.max(end),
        };
        self.edges.push(match () {
            _ if is_straight && y0 == y1 => along(0, y0, x0, x1),
            _ if is_straight && x0 == x1 => along(1, x0, y0, y1),
            _ => Edge::Between(ends),
        });
    }
}

fn times(point: Point, factor: f32) -> Point {
    Point::from_xy(point.x * factor, point.y * factor)
}
