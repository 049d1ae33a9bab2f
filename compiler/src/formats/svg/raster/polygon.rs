//! Makes straight lines of a path, within an area of pixels.

use resvg::tiny_skia::{Path, PathSegment, Point, Transform};

/// The steps into which a pixel's side is cut.
pub const ONE: i32 = 256;

/// How far, in pixels, a line may stray from its curve. A quarter of a pixel shows on small circles.
const TOLERANCE: f32 = 0.08;

/// A curve that needs more lines is halved first, since a part of it may lie outside the area.
const MOST_STEPS: f32 = 32.0;

/// It is never level.
#[derive(Clone, Copy)]
pub struct Line {
    pub top: [i32; 2],
    pub bottom: [i32; 2],
    /// 1 if the outline goes down, and -1 if up.
    pub way: i32,
}

impl Line {
    /// Gives its x at any y along it.
    pub fn course(&self) -> impl Fn(i32) -> i32 + use<> {
        let ([x, top], [end, bottom]) = (self.top, self.bottom);
        let slope = (i64::from(end - x) << 24) / i64::from(bottom - top);
        move |y| x + ((slope * i64::from(y - top)) >> 24) as i32
    }
}

#[derive(Default)]
pub struct Polygon {
    /// Each outline is closed. What lies to the left or the right of the area runs along that side.
    pub lines: Vec<Line>,
    size: Point,
}

impl Polygon {
    /// `transform` puts the area's corner at the origin.
    pub fn set(&mut self, path: &Path, transform: Transform, [width, height]: [u32; 2]) {
        self.lines.clear();
        self.size = Point::from_xy(width as f32, height as f32);
        let Transform { sx, ky, kx, sy, tx, ty } = transform;
        let place = |Point { x, y }| Point::from_xy(sx * x + kx * y + tx, ky * x + sy * y + ty);
        let (mut first, mut last) = (Point::zero(), Point::zero());
        for segment in path.segments() {
            last = match segment {
                PathSegment::MoveTo(to) => {
                    self.line(last, first);
                    first = place(to);
                    first
                }
                PathSegment::LineTo(to) => self.line(last, place(to)),
                PathSegment::QuadTo(control, to) => {
                    let (control, to) = (place(control), place(to));
                    let near = |end: Point| end + times(control - end, 2.0 / 3.0);
                    self.curve([last, near(last), near(to), to])
                }
                PathSegment::CubicTo(a, b, to) => self.curve([last, place(a), place(b), place(to)]),
                PathSegment::Close => self.line(last, first),
            };
        }
        self.line(last, first);
    }

    /// A bit for each side of the area that the point is not within.
    fn beyond(&self, Point { x, y }: Point) -> u8 {
        let sides = [x >= 0.0, x <= self.size.x, y >= 0.0, y <= self.size.y];
        sides.into_iter().fold(0, |bits, is_within| bits << 1 | u8::from(!is_within))
    }

    /// Cuts a cubic into as many equal steps as Wang's formula asks.
    fn curve(&mut self, points @ [from, a, b, to]: [Point; 4]) -> Point {
        let bends = [(from - a) + (b - a), (a - b) + (to - b)];
        let bend = bends[0].dot(bends[0]).max(bends[1].dot(bends[1])).sqrt();
        let steps = (bend * (0.75 / TOLERANCE)).sqrt();
        if steps < 1.0 || !steps.is_finite() {
            return self.line(from, to);
        }
        if steps > MOST_STEPS {
            if points.into_iter().fold(u8::MAX, |all, point| all & self.beyond(point)) != 0 {
                return self.line(from, to);
            }
            let half = |a: Point, b: Point| times(a + b, 0.5);
            let [start, inner, end] = [half(from, a), half(a, b), half(b, to)];
            let [before, after] = [half(start, inner), half(inner, end)];
            let middle = self.curve([from, start, before, half(before, after)]);
            return self.curve([middle, after, end, to]);
        }
        let (linear, square, cube) = (times(a - from, 3.0), times(bends[0], 3.0), bends[1] - bends[0]);
        let (steps, mut last) = (steps as i32 + 1, from);
        for step in 1..steps {
            let t = step as f32 / steps as f32;
            last = self.line(last, from + times(linear + times(square + times(cube, t), t), t));
        }
        self.line(last, to)
    }

    #[inline]
    fn line(&mut self, from: Point, to: Point) -> Point {
        if self.beyond(from) | self.beyond(to) == 0 {
            self.add(snapped(from), snapped(to));
        } else {
            self.cut(from, to);
        }
        to
    }

    /// Adds a line that leaves the area, in parts from each side that it crosses to the next.
    #[cold]
    fn cut(&mut self, from: Point, to: Point) {
        let [from, to, size] = [from, to, self.size].map(|point| [point.x, point.y].map(f64::from));
        let crossing = |axis: usize, side: f64| (side - from[axis]) / (to[axis] - from[axis]);
        let mut parts = [crossing(0, 0.0), crossing(0, size[0]), crossing(1, 0.0), crossing(1, size[1])];
        parts.sort_unstable_by(f64::total_cmp);
        let within = |point: [f64; 2]| {
            let [x, y] = [0, 1].map(|axis| if point[axis] > 0.0 { point[axis].min(size[axis]) } else { 0.0 });
            snapped(Point::from_xy(x as f32, y as f32))
        };
        let along = |part: f64| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * part);
        let mut last = within(from);
        for next in parts.into_iter().filter(|part| (0.0..1.0).contains(part)).map(along).chain([to]) {
            self.add(std::mem::replace(&mut last, within(next)), last);
        }
    }

    #[inline]
    fn add(&mut self, from: [i32; 2], to: [i32; 2]) {
        let (top, bottom, way) = if from[1] < to[1] { (from, to, 1) } else { (to, from, -1) };
        if from[1] != to[1] {
            self.lines.push(Line { top, bottom, way });
        }
    }
}

/// In steps of a pixel.
fn snapped(point: Point) -> [i32; 2] {
    /// Adding it leaves just the steps in the last bits of a number.
    const SHIFT: f64 = (1u64 << 52) as f64 / ONE as f64;
    [point.x, point.y].map(|length| (f64::from(length) + SHIFT).to_bits() as i32)
}

fn times(point: Point, factor: f32) -> Point {
    Point::from_xy(point.x * factor, point.y * factor)
}
