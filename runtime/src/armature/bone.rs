//! Bones, and how one follows its parent.

use serde::{Deserialize, Serialize};

use super::{Matrix, Real};

/// One bone of an armature. Parents come before their children.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bone {
    /// Its name.
    pub name: String,
    /// The index of its parent.
    pub parent: Option<u16>,
    /// What it takes from its parent.
    #[doc(hidden)]
    pub inherit: Inherit,
    /// Where it is when no clip moves it.
    #[doc(hidden)]
    pub setup: Local,
    /// Its opacity, which the slots on it and below it share.
    #[doc(hidden)]
    pub alpha: f32,
}

/// What a bone takes from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inherit {
    /// Its position is in the parent's space.
    pub translation: bool,
    /// It turns with the parent.
    pub rotation: bool,
    /// It is scaled and skewed with the parent.
    pub scale: bool,
    /// Without `scale`: it is still mirrored with the parent.
    pub reflection: bool,
}

impl Inherit {
    /// Everything, as most bones do.
    pub const ALL: Self = Self { translation: true, rotation: true, scale: true, reflection: true };
}

/// A bone's place relative to its parent. Clips are blended in these terms and not as matrices, so
/// a turning part keeps its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Local<T = f32> {
    /// Its origin.
    pub position: [T; 2],
    /// The angle of its x axis, and how much further its y axis is turned.
    pub angles: [T; 2],
    /// The lengths of its axes.
    pub scale: [T; 2],
    /// How far inverse kinematics then turns it, in the armature's space.
    #[serde(skip)]
    pub turn: T,
}

impl<T: Real> Local<T> {
    /// The matrix of position, angles and scale.
    #[inline]
    pub fn matrix(&self) -> Matrix<T> {
        self.matrix_from(self.phases().map(T::sine))
    }

    /// The angles whose sines are its two axes, before they are scaled.
    #[inline]
    pub(super) fn phases(&self) -> [T; 4] {
        let [angle, skew] = self.angles;
        [angle + 0.25.into(), angle, -(angle + skew), angle + skew + 0.25.into()]
    }

    #[inline]
    pub(super) fn matrix_from(&self, [a, b, c, d]: [T; 4]) -> Matrix<T> {
        // A bone that is scaled to nothing keeps a trace of its direction, for its children.
        let ([x, y], [sx, sy]) = (self.position, self.scale.map(|scale| scale + 1e-12.into()));
        Matrix([a * sx, b * sx, c * sy, d * sy, x, y])
    }
}

impl Local {
    /// The place `weight` of the way to `other`, turning the short way.
    pub(super) fn mix(&self, other: &Self, weight: f32) -> Self {
        let line = |from: f32, to: f32| from + (to - from) * weight;
        let arc = |from: f32, to: f32| line(from, to - (to - from).round());
        Self {
            position: [0, 1].map(|axis| line(self.position[axis], other.position[axis])),
            angles: [0, 1].map(|axis| arc(self.angles[axis], other.angles[axis])),
            scale: [0, 1].map(|axis| line(self.scale[axis], other.scale[axis])),
            turn: arc(self.turn, other.turn),
        }
    }
}

impl Bone {
    /// Whether its x scale counts as negative, so that it points against its x axis.
    #[doc(hidden)]
    pub fn is_flipped<T: Real>(&self, local: &Local<T>, world: &Matrix<T>) -> bool {
        local.scale[0] < 0.0.into()
            && (self.parent.is_none() || !self.inherit.scale || world.0[0] < 0.0.into())
    }

    /// Its matrix in the armature's space, before [`Local::turn`]. `own` is the matrix of `local`,
    /// and `flipped` says whether the `parent` [is flipped](Self::is_flipped).
    #[inline]
    #[doc(hidden)]
    pub fn place<T: Real>(
        &self,
        local: &Local<T>,
        own: Matrix<T>,
        parent: &Matrix<T>,
        flipped: impl FnOnce() -> bool,
    ) -> Matrix<T> {
        if self.inherit == Inherit::ALL {
            return *parent * own;
        }
        let heading = || heading([parent.0[0], parent.0[1]]);
        let axes = match (self.inherit.scale, self.inherit.rotation) {
            (true, true) => *parent * own,
            (true, false) => {
                let [x, y] = heading();
                *parent * Matrix::facing(if flipped() { [-x, y] } else { [x, -y] }) * own
            }
            (false, true) if parent.determinant() < 0.0.into() => {
                let mirror = if self.inherit.reflection { 0.5 } else { 0.0 };
                let angles = [-local.angles[0], local.angles[1] + mirror.into()];
                Matrix::facing(heading()) * Local { angles, ..*local }.matrix()
            }
            (false, true) => Matrix::facing(heading()) * own,
            (false, false) => own,
        };
        axes.with_origin(if self.inherit.translation { parent.apply(local.position) } else { local.position })
    }
}

/// The unit vector along `[x, y]`.
#[inline]
fn heading<T: Real>([x, y]: [T; 2]) -> [T; 2] {
    let squared = x * x + y * y;
    // Most parents are not scaled. One step of Newton's method then spares a root and a division.
    let factor = if squared > 0.99999.into() && squared < 1.00001.into() {
        T::from(1.5) - T::from(0.5) * squared
    } else if squared > 0.0.into() {
        T::from(1.0) / squared.root()
    } else {
        return [1.0.into(), 0.0.into()];
    };
    [x * factor, y * factor]
}
