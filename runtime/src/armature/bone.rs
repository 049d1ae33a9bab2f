//! Bones, and how one follows its parent.

use serde::{Deserialize, Serialize};

use super::Matrix;
use crate::affine::Real;
use crate::format::wire::stored_as;

stored_as! {
    StoredBone;
    /// One bone of an armature. Parents come before their children.
    #[derive(Clone, Debug)]
    pub struct Bone {
        /// Its name.
        pub name: String,
        /// The index of its parent.
        pub parent: Option<u16>,
        /// What it takes from its parent.
        pub(crate) inherit: Inherit,
        /// Where it is when no clip moves it.
        pub(crate) setup: Local,
        /// Its opacity, which the slots on it and below it share.
        pub(crate) alpha: f32,
    }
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

/// The matrix of one of the `bones` in the armature's space, before its [`Local::turn`]. `own` is that of its
/// place among the `locals`, and `placed` gives its parent's.
#[inline]
pub fn place_bone<T: Real>(
    (bones, locals): (&[Bone], &[Local<T>]),
    index: usize,
    own: Matrix<T>,
    placed: impl FnOnce(usize) -> Matrix<T>,
) -> Matrix<T> {
    let (Bone { parent, inherit, .. }, local) = (&bones[index], &locals[index]);
    let Some((above, parent)) = parent.map(usize::from).map(|above| (above, placed(above))) else {
        return own;
    };
    if *inherit == Inherit::ALL {
        return parent * own;
    }
    let [x, y] = heading([parent.0[0], parent.0[1]]);
    let axes = match (inherit.scale, inherit.rotation) {
        (true, true) => parent * own,
        (true, false) => {
            // A parent whose x scale counts as negative points against its x axis.
            let is_flipped = locals[above].scale[0] < 0.0.into()
                && (bones[above].parent.is_none() || !bones[above].inherit.scale || parent.0[0] < 0.0.into());
            parent * Matrix::facing(if is_flipped { [-x, y] } else { [x, -y] }) * own
        }
        (false, true) if parent.determinant() < 0.0.into() => {
            let mirror = if inherit.reflection { 0.5 } else { 0.0 };
            let angles = [-local.angles[0], local.angles[1] + mirror.into()];
            Matrix::facing([x, y]) * Local { angles, ..*local }.matrix()
        }
        (false, true) => Matrix::facing([x, y]) * own,
        (false, false) => own,
    };
    axes.with_origin(if inherit.translation { parent.apply(local.position) } else { local.position })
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
