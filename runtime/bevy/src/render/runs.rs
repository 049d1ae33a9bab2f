//! Sorts the draws, and cuts each camera's into runs wherever something of Bevy's lies between them.

use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::core_2d::{AlphaMask2d, Opaque2d, Transparent2d};
use bevy::ecs::entity::{EntityGeneration, EntityHashMap};
use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, PhaseItemExtraIndex};
use bevy::render::render_phase::{ViewBinnedRenderPhases, ViewSortedRenderPhases};
use bevy::render::render_resource::CachedRenderPipelineId;
use bevy::render::view::{ExtractedView, RenderVisibleEntities};
use bevy::sprite_render::RenderMesh2dInstances;
use deckle_runtime::render::Mark;

use super::record::DrawRun;
use crate::gather::Gathered;
use crate::lens::Lens;

#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Views(EntityHashMap<View>);

#[derive(Default)]
pub(super) struct View {
    /// What the camera shows, back to front.
    pub order: Vec<u32>,
    pub runs: Vec<Run>,
    /// One before each run, and one after the last.
    pub marks: Vec<Mark>,
}

pub(super) struct Run {
    /// Where it starts in the order.
    pub start: usize,
    /// A depth between those of the opaque meshes behind it and before it; `None` if there are none.
    pub depth: Option<f32>,
}

pub(super) fn lens(view: &ExtractedView) -> Lens {
    Lens::new(view.clip_from_view, &view.world_from_view, view.viewport.zw())
}

pub(super) fn queue(
    mut gathered: ResMut<Gathered>,
    cameras: Query<(Entity, &ExtractedView, &RenderVisibleEntities, Option<&RenderLayers>)>,
    functions: Res<DrawFunctions<Transparent2d>>,
    meshes: Option<Res<RenderMesh2dInstances>>,
    opaque: Res<ViewBinnedRenderPhases<Opaque2d>>,
    masked: Res<ViewBinnedRenderPhases<AlphaMask2d>>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    mut views: ResMut<Views>,
    mut cuts: Local<Vec<FloatOrd>>,
    mut solids: Local<Vec<FloatOrd>>,
) {
    gathered.ranks.sort_unstable();
    let draw_function = functions.read().id::<DrawRun>();
    views.retain(|&entity, _| cameras.contains(entity));
    for (entity, view, visible, layers) in &cameras {
        let key = &view.retained_view_entity;
        let Some(phase) = phases.get_mut(key) else { continue };
        // Bevy would remove a transient item by a swap, which shuffles its own sprites of equal z in each frame.
        phase.items.retain(|_, item| item.draw_function != draw_function);

        let View { order, runs, marks } = views.entry(entity).or_default();
        order.clear();
        let sees_plain = RenderLayers::default().intersects(layers.unwrap_or_default());
        let is_seen = |index: u32, has_layers| {
            if has_layers { gathered.shown[index as usize].is_on(layers) } else { sees_plain }
        };
        order.extend(gathered.ranks.iter().filter(|it| is_seen(it.1, it.2)).map(|it| it.1));
        runs.clear();
        marks.clear();
        if order.is_empty() {
            continue;
        }

        // Opaque meshes are in no order: they are drawn first, and hide what is behind them by its depth.
        solids.clear();
        if opaque.get(key).is_some_and(|it| !it.is_empty())
            || masked.get(key).is_some_and(|it| !it.is_empty())
        {
            let visible = visible.get::<Mesh2d>().into_iter().flat_map(|class| class.iter_visible());
            let instances = visible.filter_map(|(_, entity)| meshes.as_ref()?.get(entity));
            solids.extend(instances.map(|mesh| FloatOrd(mesh.transforms.world_from_local.translation.z)));
            solids.sort_unstable();
        }
        cuts.clear();
        cuts.extend(phase.items.values().map(|item| item.sort_key).chain(solids.iter().copied()));
        cuts.sort();

        let z_of = |index: &u32| FloatOrd(gathered.shown[*index as usize].place.origin.z);
        let (lens, mut start) = (lens(view), 0);
        while let Some(z) = order.get(start).map(z_of) {
            let (behind, before) = solids.split_at(solids.partition_point(|&solid| solid <= z));
            let depth_of = |solid: Option<&FloatOrd>, none| solid.map_or(none, |z| lens.depth(z.0));
            let depth = depth_of(behind.last(), 0.0).midpoint(depth_of(before.first(), 1.0));
            let name = name_of(runs.len() as u32);
            phase.add_retained(Transparent2d {
                sort_key: z,
                entity: (name, name.into()),
                pipeline: CachedRenderPipelineId::INVALID,
                draw_function,
                batch_range: 0..1,
                extracted_index: usize::MAX,
                extra_index: PhaseItemExtraIndex::None,
                indexed: false,
            });
            runs.push(Run { start, depth: (!solids.is_empty()).then_some(depth) });
            let Some(&next) = cuts.get(cuts.partition_point(|&cut| cut <= z)) else { break };
            start += order[start..].partition_point(|index| z_of(index) < next).max(1);
        }
    }
}

/// A phase tells its items apart by their entities. This one has the number of a run, and is never spawned.
fn name_of(run: u32) -> Entity {
    let index = Entity::from_raw_u32(run).unwrap_or(Entity::PLACEHOLDER).index();
    Entity::from_index_and_generation(index, EntityGeneration::from_bits(u32::MAX))
}
