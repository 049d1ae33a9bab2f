//! A back end for `bevy_picking`.

use bevy::camera::visibility::RenderLayers;
use bevy::math::FloatOrd;
use bevy::picking::backend::prelude::*;
use bevy::prelude::*;
use bevy::sprite::Anchor;

use crate::gather::{Gather, Place, Shown, pivot_of, rank};
use crate::lens::Lens;
use crate::painter::window;
use crate::{DeckleLibrary, DeckleMap, DeckleName, OnMap};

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
    cameras: Query<(&Camera, &GlobalTransform, &Projection, Option<&RenderLayers>), With<Camera2d>>,
    pickable: Gather<With<Pickable>>,
    settings: Query<&Pickable>,
    walkers: Query<(&OnMap, &ChildOf)>,
    maps: Query<(Entity, &DeckleMap, &GlobalTransform, Option<&Anchor>)>,
    mut library: ResMut<DeckleLibrary>,
    mut hits: MessageWriter<PointerHits>,
) {
    // What stands on a map is drawn with it: at its z, from far to near, and only inside its view.
    let ground = |shown: &Shown| {
        let (on, parent) = walkers.get(shown.entity).ok()?;
        let (entity, map, transform, anchor) = maps.get(parent.parent()).ok()?;
        Some((Place::from(transform.affine()), entity, FloatOrd(on.at.y), map, anchor.map(pivot_of)))
    };
    let (stage, mut all) = (&mut library.stage, Vec::new());
    if !rays.map.is_empty() {
        pickable.each(|shown| all.push(shown));
        all.sort_by_cached_key(|shown| match ground(shown) {
            Some((place, map, y, ..)) => (rank(&place, map), Some(y)),
            None => (rank(&shown.place, shown.entity), None),
        });
    }
    for (id, ray) in rays.iter() {
        let Ok((camera, transform, projection, layers)) = cameras.get(id.camera) else { continue };
        let Some(size) = camera.physical_viewport_size() else { continue };
        let lens = Lens::new(camera.clip_from_view(), transform, size);
        let (pixel, mut picks) = (lens.pixel(ray.origin), Vec::new());
        for shown in all.iter().rev().filter(|shown| shown.is_on(layers)) {
            let Some(matrix) = lens.matrix(&shown.place) else { continue };
            let Ok(Some(part)) = stage.painter.pick(&mut stage.scene, shown, matrix, pixel) else { continue };
            let mut plane = shown.place;
            if let Some((place, .., component, pivot)) = ground(shown) {
                let (Ok(map), Some(matrix)) = (component.on(&mut stage.scene), lens.matrix(&place)) else {
                    continue;
                };
                if component.view(&map, window(component, pivot, matrix)).to_map(pixel).is_none() {
                    continue;
                }
                plane = place;
            }
            let normal = plane.down.cross(plane.right).normalize_or(Vec3::Z);
            let along = (plane.origin - ray.origin).dot(normal) / ray.direction.dot(normal);
            let point = plane.origin + (ray.get_point(along) - plane.origin).reject_from_normalized(normal);
            // Rounded as for Bevy's own sprites, and then a little less, since at the same z this is drawn over them.
            let depth = match projection {
                Projection::Orthographic(flat) => {
                    -flat.near - transform.affine().inverse().transform_point3(point).z
                }
                _ => along,
            };
            let facing = normal * -ray.direction.dot(normal).signum();
            let hit = HitData::new_with_extra(id.camera, depth.next_down(), Some(point), Some(facing), part);
            picks.push((shown.entity, hit));
            if settings.get(shown.entity).is_ok_and(|pickable| pickable.should_block_lower) {
                break;
            }
        }
        hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
    }
}
