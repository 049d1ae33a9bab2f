//! From Bevy's world to the pixels of a camera's viewport.

use bevy::prelude::*;
use deckle_runtime::Affine;

use crate::gather::Place;

/// Gives pixels from the top left, and a depth that is 1 at the near plane and 0 at the far one.
#[derive(Clone, Copy)]
pub(crate) struct Lens {
    pixels_from_world: Mat4,
    eye: Vec3,
}

impl Lens {
    pub(crate) fn new(clip_from_view: Mat4, camera: &GlobalTransform, size: UVec2) -> Self {
        // In doubles, so that art on whole pixels stays on them far from the origin.
        let half = size.as_dvec2() / 2.0;
        let pixels_from_clip = bevy::math::DMat4::from_translation(half.extend(0.0))
            * bevy::math::DMat4::from_scale(half.with_y(-half.y).extend(1.0));
        let matrix = pixels_from_clip * clip_from_view.as_dmat4() * camera.to_matrix().as_dmat4().inverse();
        Self { pixels_from_world: matrix.as_mat4(), eye: camera.translation() }
    }

    /// The matrix from some art's pixels to the viewport's; `None` beyond the near or the far plane. In
    /// perspective it is exact at the origin, and all over art that faces the camera.
    #[inline]
    pub(crate) fn matrix(&self, place: &Place) -> Option<Affine> {
        let origin = self.pixels_from_world * place.origin.extend(1.0);
        let at = origin.xy() / origin.w;
        let project = |axis: Vec3| {
            let step = self.pixels_from_world * axis.extend(0.0);
            (step.xy() - at * step.w) / origin.w
        };
        let (right, down) = (project(place.right), project(place.down));
        (0.0..=origin.w).contains(&origin.z).then_some(Affine([right.x, right.y, down.x, down.y, at.x, at.y]))
    }

    pub(crate) fn pixel(&self, point: Vec3) -> [f32; 2] {
        self.pixels_from_world.project_point3(point).xy().into()
    }

    /// What the depth buffer holds for something at this z.
    pub(crate) fn depth(&self, z: f32) -> f32 {
        let point = self.pixels_from_world * self.eye.with_z(z).extend(1.0);
        if point.z < point.w { (point.z / point.w).max(0.0) } else { 1.0 }
    }
}
