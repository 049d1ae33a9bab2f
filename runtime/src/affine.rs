//! Affine transforms, in the single precision that draws and the double that solves rigs. x runs right
//! and y down, so angles turn clockwise.

use std::ops::{Add, Div, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

/// `f32` or `f64`.
pub trait Real:
    Copy
    + PartialOrd
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The square root.
    fn root(self) -> Self;

    /// The sine of an angle in whole turns.
    fn sine(self) -> Self;
}

impl Real for f64 {
    fn root(self) -> Self {
        self.sqrt()
    }

    /// Not the system's sine, whose last bit differs between systems and would reach a blob.
    fn sine(self) -> Self {
        libm::sin(self * std::f64::consts::TAU)
    }
}

impl Real for f32 {
    #[inline]
    fn root(self) -> Self {
        self.sqrt()
    }

    /// Has no branch and no call, so a loop over many becomes vector instructions.
    #[inline]
    fn sine(self) -> Self {
        /// Adding this pushes the fraction out of a float.
        const ROUND: f32 = 12_582_912.0;
        let x = self - ((self + ROUND) - ROUND);
        let x = if x < 0.5 - x { x } else { 0.5 - x };
        let x = if x > -0.5 - x { x } else { -0.5 - x };
        /// The series of sin(2 pi x), highest odd power first. It is within 6e-8 for a quarter turn.
        const SERIES: [f32; 6] =
            [-15.094_643, 42.058_693, -76.705_86, 81.605_25, -41.341_7, std::f32::consts::TAU];
        let [k5, k4, k3, k2, k1, k0] = SERIES;
        let (x2, x4) = (x * x, (x * x) * (x * x));
        x * ((k0 + k1 * x2) + x4 * ((k2 + k3 * x2) + x4 * (k4 + k5 * x2)))
    }
}

/// A 2D transform `[a, b, c, d, tx, ty]`, which takes (x, y) to (ax + cy + tx, bx + dy + ty).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affine<T = f32>(pub [T; 6]);

impl Default for Affine {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Affine {
    /// Changes nothing.
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    /// From the six numbers of an SVG `matrix(a, b, c, d, tx, ty)`.
    #[inline]
    pub const fn new(numbers: [f32; 6]) -> Self {
        Self(numbers)
    }

    /// Moves by `[x, y]`.
    #[inline]
    pub const fn translate([x, y]: [f32; 2]) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// Scales about the origin.
    #[inline]
    pub const fn scale([x, y]: [f32; 2]) -> Self {
        Self([x, 0.0, 0.0, y, 0.0, 0.0])
    }

    /// Turns clockwise about the origin.
    #[inline]
    pub fn rotate(radians: f32) -> Self {
        let turns = radians * (1.0 / std::f32::consts::TAU);
        Self::facing([turns + 0.25, turns].map(Real::sine))
    }
}

impl<T: Real> Affine<T> {
    /// Scales about the origin, and then moves the origin `to` a point.
    #[inline]
    pub fn placing(to: [T; 2], scale: [T; 2]) -> Self {
        Self([scale[0], 0.0.into(), 0.0.into(), scale[1], to[0], to[1]])
    }

    /// Turns the x axis to the unit vector `[x, y]`.
    #[inline]
    pub(crate) fn facing([x, y]: [T; 2]) -> Self {
        Self([x, y, -y, x, 0.0.into(), 0.0.into()])
    }

    /// Where it takes a point.
    #[inline]
    pub fn apply(&self, [x, y]: [T; 2]) -> [T; 2] {
        let [a, b, c, d, tx, ty] = self.0;
        [a * x + c * y + tx, b * x + d * y + ty]
    }

    /// Where it takes the origin.
    #[inline]
    pub fn origin(&self) -> [T; 2] {
        [self.0[4], self.0[5]]
    }

    /// The same axes, from another origin.
    #[inline]
    pub fn with_origin(self, [x, y]: [T; 2]) -> Self {
        let [a, b, c, d, ..] = self.0;
        Self([a, b, c, d, x, y])
    }

    /// Turned clockwise about its own origin, by whole `turns`.
    #[inline]
    pub fn turned(self, turns: T) -> Self {
        (Self::facing([(turns + 0.25.into()).sine(), turns.sine()]) * self).with_origin(self.origin())
    }

    /// How much it scales areas; negative if it mirrors.
    #[inline]
    pub fn determinant(&self) -> T {
        self.0[0] * self.0[3] - self.0[1] * self.0[2]
    }

    /// The lengths of its x and y axes.
    #[inline]
    pub fn scales(&self) -> [T; 2] {
        let [a, b, c, d, ..] = self.0;
        [(a * a + b * b).root(), (c * c + d * d).root()]
    }

    /// The transform that undoes it, unless it flattens the plane.
    pub fn inverse(&self) -> Option<Self> {
        let ([a, b, c, d, tx, ty], det) = (self.0, self.determinant());
        let is_sound = det.partial_cmp(&0.0.into()).is_some_and(|sign| sign.is_ne());
        is_sound.then(|| Self([d, -b, -c, a, c * ty - d * tx, b * tx - a * ty].map(|n| n / det)))
    }
}

/// `outer * inner` applies `inner` first.
impl<T: Real> Mul for Affine<T> {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        let ([a, b, c, d, ..], [e, f, g, h, ..]) = (self.0, inner.0);
        let [x, y] = self.apply(inner.origin());
        Self([a * e + c * f, b * e + d * f, a * g + c * h, b * g + d * h, x, y])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_sine_is_as_good_as_a_float_allows() {
        for step in -30_000..30_000 {
            let turn = step as f32 / 9973.0;
            let exact = f64::from(turn).sine();
            assert!((f64::from(turn.sine()) - exact).abs() < 4e-7, "at {turn}");
        }
    }

    #[test]
    fn an_inverse_undoes_its_matrix() {
        let matrix = Affine([2.0, 1.0, -1.0, 0.5, 7.0, -3.0]);
        assert_eq!(matrix.inverse().map(|inverse| inverse * matrix), Some(Affine::IDENTITY));
        assert_eq!(Affine::placing([1.0, 1.0], [0.0, 2.0]).inverse(), None);
    }
}
