//! A back end for `bevy_picking`.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::backend::prelude::*;
use bevy::prelude::*;

use crate::gather::{Gather, Shown};
use crate::lens::Lens;
use crate::{DeckleLibrary, DeckleName};

/// What a pointer is over: `event.hit.extra_as::<DecklePart>()`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecklePart {
    /// The topmost of a card's boxes there.
    Box(DeckleName),
    /// The slot of a figure's topmost part there.
    Slot(DeckleName),
    /// A place on a map, in its pixels.
    Place(Vec2),
    /// No part that has a name.
    Whole,
}

pub(crate) fn pick(
    rays: Res<RayMap>,
    cameras: Query<(&Camera, &GlobalTransform, Option<&RenderLayers>), With<Camera2d>>,
    pickable: Gather<With<Pickable>>,
    settings: Query<&Pickable>,
    mut library: ResMut<DeckleLibrary>,
    mut hits: MessageWriter<PointerHits>,
) {
    let (stage, mut all) = (&mut library.stage, Vec::new());
    if !rays.map.is_empty() {
        pickable.each(|shown| all.push(shown));
        all.sort_by_cached_key(Shown::rank);
    }
    for (id, ray) in rays.iter() {
        let Ok((camera, transform, layers)) = cameras.get(id.camera) else { continue };
        let Some(size) = camera.physical_viewport_size() else { continue };
        let lens = Lens::new(camera.clip_from_view(), transform, size);
        let (pixel, mut picks) = (lens.pixel(ray.origin), Vec::new());
        for shown in all.iter().rev().filter(|shown| shown.is_on(layers)) {
            let part = lens
                .matrix(&shown.place)
                .and_then(|matrix| stage.painter.pick(&mut stage.scene, shown, matrix, pixel).ok()?);
            let normal = shown.place.down.cross(shown.place.right).normalize_or(Vec3::Z);
            let Some(part) = part else { continue };
            // From the near plane, as for Bevy's own sprites.
            let depth = (shown.place.origin - ray.origin).dot(normal) / ray.direction.dot(normal);
            let facing = normal * -ray.direction.dot(normal).signum();
            let hit =
                HitData::new_with_extra(id.camera, depth, Some(ray.get_point(depth)), Some(facing), part);
            picks.push((shown.entity, hit));
            if settings.get(shown.entity).is_ok_and(|pickable| pickable.should_block_lower) {
                break;
            }
        }
        hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
    }
}
