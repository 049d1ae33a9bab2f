//! Transforms, rectangles and the camera. x runs right and y down, so angles turn clockwise.

use std::ops::Mul;

/// A 2D transform: the point `[u, v]` goes to `origin + u * x_axis + v * y_axis`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// Where a step along x leads.
    pub x_axis: [f32; 2],
    /// Where a step along y leads.
    pub y_axis: [f32; 2],
    /// Where `[0, 0]` goes.
    pub origin: [f32; 2],
}

impl Affine {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self::scale([1.0, 1.0]);

    /// From the six numbers of an SVG `matrix(a, b, c, d, tx, ty)`.
    #[inline]
    pub const fn new([a, b, c, d, tx, ty]: [f32; 6]) -> Self {
        Self { x_axis: [a, b], y_axis: [c, d], origin: [tx, ty] }
    }

    /// Moves by `[x, y]`.
    #[inline]
    pub const fn translate([x, y]: [f32; 2]) -> Self {
        Self::new([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// Scales about the origin.
    #[inline]
    pub const fn scale([x, y]: [f32; 2]) -> Self {
        Self::new([x, 0.0, 0.0, y, 0.0, 0.0])
    }

    /// Turns clockwise about the origin.
    #[inline]
    pub fn rotate(radians: f32) -> Self {
        let (sin, cos) = sin_cos(radians);
        Self::new([cos, sin, -sin, cos, 0.0, 0.0])
    }

    /// Where `point` goes.
    #[inline]
    pub fn apply(&self, point: [f32; 2]) -> [f32; 2] {
        let [x, y] = self.step(point);
        [x + self.origin[0], y + self.origin[1]]
    }

    /// The transform that undoes this one; `None` if this one flattens the plane.
    pub fn inverse(&self) -> Option<Self> {
        let ([a, b], [c, d]) = (self.x_axis, self.y_axis);
        let k = 1.0 / (a * d - b * c);
        let linear = Self::new([d * k, -b * k, -c * k, a * k, 0.0, 0.0]);
        k.is_finite().then(|| linear * Self::translate(self.origin.map(|n| -n)))
    }

    /// The transform that takes the unit square to where this one takes `part`.
    #[inline]
    pub(super) fn onto(&self, part: Bounds) -> Self {
        let [width, height] = part.size();
        Self {
            x_axis: [self.x_axis[0] * width, self.x_axis[1] * width],
            y_axis: [self.y_axis[0] * height, self.y_axis[1] * height],
            origin: self.apply(part.min),
        }
    }

    /// The upright box round where the unit square goes.
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let [x, y] = self.apply([0.5, 0.5]);
        let reach = |i: usize| 0.5 * (self.x_axis[i].abs() + self.y_axis[i].abs());
        Bounds { min: [x - reach(0), y - reach(1)], max: [x + reach(0), y + reach(1)] }
    }

    /// Whether it only moves, and scales both axes alike.
    #[inline]
    pub(super) fn is_zoom(&self) -> bool {
        let [[a, b], [c, d]] = [self.x_axis, self.y_axis].map(|axis| axis.map(f32::to_bits));
        // Zeros of either sign.
        (a ^ d) | ((b | c) << 1) == 0
    }

    /// The squared lengths of the two axes.
    #[inline]
    pub(super) fn lengths_squared(&self) -> [f32; 2] {
        [self.x_axis, self.y_axis].map(|[x, y]| x * x + y * y)
    }

    #[inline]
    fn step(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        [u * self.x_axis[0] + v * self.y_axis[0], u * self.x_axis[1] + v * self.y_axis[1]]
    }
}

/// `a * b` applies `b` first.
impl Mul for Affine {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        Self {
            x_axis: self.step(first.x_axis),
            y_axis: self.step(first.y_axis),
            origin: self.apply(first.origin),
        }
    }
}

/// Sine and cosine at 256 steps round the circle, from their series in the first quadrant.
static CIRCLE: [[f32; 2]; 256] = {
    let (mut table, mut step) = ([[0.0; 2]; 256], 0);
    while step < 64 {
        let angle = step as f64 * std::f64::consts::TAU / 256.0;
        let (mut sums, mut term, mut power) = ([0.0; 4], 1.0, 0);
        while power < 20 {
            sums[power % 4] += term;
            power += 1;
            term *= angle / power as f64;
        }
        let (sin, cos) = ((sums[1] - sums[3]) as f32, (sums[0] - sums[2]) as f32);
        (table[step], table[step + 64]) = ([sin, cos], [cos, -sin]);
        (table[step + 128], table[step + 192]) = ([-sin, -cos], [-cos, sin]);
        step += 1;
    }
    table
};

/// Sine and cosine from the nearest step of [`CIRCLE`]: the library's would cost more than the rest
/// of a draw. Quarter turns are exact, so a turned tile stays on the pixel grid.
#[inline]
fn sin_cos(radians: f32) -> (f32, f32) {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUND: f32 = 12_582_912.0;
    const STEP: f32 = std::f32::consts::TAU / 256.0;
    if radians.abs() > 10_000.0 {
        return radians.sin_cos();
    }
    let rounded = radians * (1.0 / STEP) + ROUND;
    let [sin, cos] = CIRCLE[usize::from(rounded.to_bits() as u8)];
    let rest = radians - (rounded - ROUND) * STEP;
    let half = 0.5 * rest;
    (sin + rest * (cos - half * sin), cos - rest * (sin + half * cos))
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The top left corner.
    pub min: [f32; 2],
    /// The bottom right corner.
    pub max: [f32; 2],
}

impl Bounds {
    /// The unit square.
    pub(super) const UNIT: Self = Self { min: [0.0; 2], max: [1.0; 2] };
    /// More than anything drawn can reach, yet finite, as shaders need.
    pub(super) const EVERYWHERE: Self = Self { min: [-1e30; 2], max: [1e30; 2] };

    /// The rectangle of `[width, height]` whose top left corner is `[x, y]`.
    #[inline]
    pub const fn new([x, y]: [f32; 2], [width, height]: [f32; 2]) -> Self {
        Self { min: [x, y], max: [x + width, y + height] }
    }

    /// Width and height.
    #[inline]
    pub fn size(&self) -> [f32; 2] {
        [self.max[0] - self.min[0], self.max[1] - self.min[1]]
    }

    /// Whether the two share any area.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let along = |i: usize| (self.min[i] < other.max[i]) & (other.min[i] < self.max[i]);
        along(0) & along(1)
    }

    /// Whether `other` lies wholly inside.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        let along = |i: usize| (self.min[i] <= other.min[i]) & (other.max[i] <= self.max[i]);
        along(0) & along(1)
    }

    /// Whether `point` lies inside, and not on an edge.
    #[inline]
    pub(super) fn surrounds(&self, point: [f32; 2]) -> bool {
        self.overlaps(&Self { min: point, max: point })
    }

    /// What the two share.
    pub fn intersect(&self, other: &Self) -> Self {
        let min = [0, 1].map(|i| self.min[i].max(other.min[i]));
        Self { min, max: [0, 1].map(|i| self.max[i].min(other.max[i]).max(min[i])) }
    }

    /// The smallest rectangle that holds all `points`.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = [f32; 2]>) -> Self {
        let nothing = Self { min: Self::EVERYWHERE.max, max: Self::EVERYWHERE.min };
        points.into_iter().fold(nothing, |Self { min, max }, [x, y]| Self {
            min: [min[0].min(x), min[1].min(y)],
            max: [max[0].max(x), max[1].max(y)],
        })
    }

    pub(super) fn to_array(self) -> [f32; 4] {
        [self.min[0], self.min[1], self.max[0], self.max[1]]
    }
}

/// A view of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world in the middle of the target.
    pub center: [f32; 2],
    /// Pixels of the target for each unit of the world.
    pub zoom: f32,
    /// How far the camera is turned clockwise, in radians; the world appears to turn the other way.
    pub rotation: f32,
}

impl Camera {
    /// An upright camera.
    pub const fn new(center: [f32; 2], zoom: f32) -> Self {
        Self { center, zoom, rotation: 0.0 }
    }

    /// From the world to the pixels of a target of `size`. Its inverse picks what is under a pointer.
    pub fn transform(&self, size: [u32; 2]) -> Affine {
        Affine::translate(size.map(|side| side as f32 / 2.0))
            * Affine::rotate(-self.rotation)
            * Affine::scale([self.zoom; 2])
            * Affine::translate(self.center.map(|n| -n))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_sine_is_close_and_exact_at_quarter_turns() {
        for step in -2000..2000 {
            let angle = step as f32 * 0.00731;
            let (sin, cos) = sin_cos(angle);
            assert!((sin - angle.sin()).abs() < 2e-6 && (cos - angle.cos()).abs() < 2e-6, "{angle}");
        }
        let turn = |quarters: f32| sin_cos(quarters * std::f32::consts::FRAC_PI_2);
        assert_eq!([0.0, 1.0, 2.0, -1.0].map(turn), [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)]);
    }

    #[test]
    fn a_cameras_inverse_picks_the_point_that_it_shows() {
        let view = Camera { center: [30.0, -8.0], zoom: 2.5, rotation: 0.7 }.transform([640, 480]);
        let [x, y] = view.inverse().unwrap().apply(view.apply([11.0, 5.0]));
        assert!((x - 11.0).abs() < 1e-3 && (y - 5.0).abs() < 1e-3);
        assert_eq!(Affine::scale([0.0, 1.0]).inverse(), None);
    }
}
