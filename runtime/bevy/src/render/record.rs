//! Records a camera's draws just before its passes, and renders each run in its turn.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CompositingSpace, Viewport};
use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::{Draw, DrawError, TrackedRenderPass};
use bevy::render::renderer::ViewQuery;
use bevy::render::view::{ExtractedView, ResolvedCompositingSpace};
use deckle_runtime::render::{Options, Stats};

use super::runs::{self, View, Views};
use super::{Drawing, USUAL};
use crate::gather::{Art, Gathered, Walker};

pub(super) fn record(
    camera: ViewQuery<(&ExtractedView, &Msaa, Option<&ResolvedCompositingSpace>, Option<&RenderLayers>)>,
    gathered: Res<Gathered>,
    mut views: ResMut<Views>,
    drawing: ResMut<Drawing>,
) {
    let Some(View { order, runs, marks }) = views.get_mut(&camera.entity()) else { return };
    let (Drawing { stage, log, stats }, (view, msaa, space, layers)) =
        (drawing.into_inner(), camera.into_inner());
    let space = ResolvedCompositingSpace::space(space);
    if space == Some(CompositingSpace::Oklab) && !order.is_empty() {
        error_once!(
            "Deckle's colours are wrong under `CompositingSpace::Oklab`; give the camera `Srgb` or `Linear`"
        );
    }
    let linear = Some(space != Some(CompositingSpace::Srgb));
    stage.scene.set_target(Options {
        format: view.target_format,
        sample_count: msaa.samples(),
        linear,
        ..USUAL
    });
    stage.scene.begin(view.viewport.zw().into());

    let (lens, mut failed) = (runs::lens(view), 0);
    let ends = runs.iter().skip(1).map(|run| run.start).chain([order.len()]);
    marks.clear();
    marks.push(stage.scene.mark());
    for (run, end) in runs.iter().zip(ends) {
        let get = |index: &u32| &gathered.shown[*index as usize];
        let fetched =
            order[run.start..end].chunks(64).inspect(|some| some.iter().for_each(|it| get(it).fetch()));
        for shown in fetched.flatten().map(get) {
            let Some(matrix) = lens.matrix(&shown.place) else { continue };
            let drawn = match &shown.art {
                Art::Map(map) => {
                    let is_here = |walker: &&Walker| walker.map == shown.entity && walker.shown.is_on(layers);
                    let walkers: Vec<_> = gathered.walkers.iter().filter(is_here).collect();
                    stage.painter.draw_map(&mut stage.scene, (map, shown), matrix, &walkers)
                }
                _ => stage.painter.draw(&mut stage.scene, shown, matrix),
            };
            if let Err(error) = drawn {
                failed += 1;
                log.error(error);
            }
        }
        marks.push(stage.scene.mark());
    }
    if let Err(error) = stage.scene.prepare() {
        log.error(error);
    }
    let own = stage.scene.stats();
    *stats = Stats {
        draw_calls: stats.draw_calls + own.draw_calls,
        quads: stats.quads + own.quads,
        blank: stats.blank + own.blank + failed,
        waiting: stats.waiting + own.waiting,
        lowered: stats.lowered + own.lowered,
        unbaked: stats.unbaked + own.unbaked,
        uploads: stats.uploads + own.uploads,
        upload_bytes: stats.upload_bytes + own.upload_bytes,
        gpu_bytes: own.gpu_bytes,
    };
}

/// Renders a run.
pub(super) struct DrawRun;

impl Draw<Transparent2d> for DrawRun {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        camera: Entity,
        item: &Transparent2d,
    ) -> Result<(), DrawError> {
        let view = world.resource::<Views>().get(&camera).ok_or(DrawError::ViewEntityNotFound)?;
        let run = item.entity.0.index_u32() as usize;
        let Some(&[start, end]) = view.marks.get(run..run + 2).filter(|ends| ends[0] < ends[1]) else {
            return Ok(());
        };
        let renderer = &world.resource::<Drawing>().stage.scene;
        let Some(depth) = view.runs[run].depth else {
            renderer.render_range(pass.wgpu_pass(), start..end);
            return Ok(());
        };
        let camera = world.get::<ExtractedCamera>(camera).ok_or(DrawError::InvalidViewQuery)?;
        let whole =
            || Viewport { physical_size: camera.physical_target_size.unwrap_or_default(), ..default() };
        let viewport = camera.viewport.clone().unwrap_or_else(whole);
        let depth = viewport.depth.start.lerp(viewport.depth.end, depth);
        pass.set_camera_viewport(&Viewport { depth: depth..depth, ..viewport.clone() });
        renderer.render_range(pass.wgpu_pass(), start..end);
        pass.set_camera_viewport(&viewport);
        Ok(())
    }
}
