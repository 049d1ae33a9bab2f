//! Rectangles and the camera.

use crate::Affine;

impl Affine {
    /// Whether `point` lies where this takes a rectangle of left, top, width and height, such as a card's box.
    pub fn covers(&self, rect: [f32; 4], point: [f32; 2]) -> bool {
        let inside = |point: [f32; 2]| (0..2).all(|i| (rect[i]..rect[i] + rect[i + 2]).contains(&point[i]));
        self.inverse().is_some_and(|inverse| inside(inverse.apply(point)))
    }

    /// The transform that takes the unit square to where this one takes `part`.
    #[inline]
    pub(super) fn onto(&self, part: Bounds) -> Self {
        let ([a, b, c, d, ..], [width, height], [x, y]) = (self.0, part.size(), self.apply(part.min));
        Self([a * width, b * width, c * height, d * height, x, y])
    }

    /// The upright box round where the unit square goes.
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let [x, y] = self.apply([0.5, 0.5]);
        let reach = |i: usize| 0.5 * (self.0[i].abs() + self.0[i + 2].abs());
        Bounds { min: [x - reach(0), y - reach(1)], max: [x + reach(0), y + reach(1)] }
    }

    /// The squared lengths of the two axes.
    #[inline]
    pub(super) fn lengths_squared(&self) -> [f32; 2] {
        let [a, b, c, d, ..] = self.0;
        [a * a + b * b, c * c + d * d]
    }
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    pub(super) const EVERYWHERE: Self = Self { min: [-1e9; 2], max: [1e9; 2] };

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
    fn a_cameras_inverse_picks_the_point_that_it_shows() {
        let view = Camera { center: [30.0, -8.0], zoom: 2.5, rotation: 0.7 }.transform([640, 480]);
        let [x, y] = view.inverse().unwrap().apply(view.apply([11.0, 5.0]));
        assert!((x - 11.0).abs() < 1e-3 && (y - 5.0).abs() < 1e-3);
        assert_eq!(Affine::scale([0.0, 1.0]).inverse(), None);
    }
}
