//! The render world: one renderer for all cameras.
//!
//! An entity is no item of Bevy's sorted phase. All that lies between two of Bevy's own items is one, a *run*,
//! which `runs` finds. Each camera's draws are then recorded as one frame of the runtime, with a mark after each run.

mod record;
mod runs;

use bevy::core_pipeline::core_2d::{CORE_2D_DEPTH_FORMAT, Transparent2d};
use bevy::core_pipeline::{Core2d, Core2dSystems};
use bevy::ecs::system::SystemState;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, sort_phase_system};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{MainWorld, Render, RenderStartup, RenderSystems};
use deckle_runtime::Error;
use deckle_runtime::render::{Options, Renderer, Stats, Wgpu, wgpu};

use crate::DeckleLibrary;
use crate::gather::{Everything, Gathered};
use crate::stage::Stage;

/// Figures about the last frame that was rendered, for all cameras together. `is_sharp()` says that all art on screen
/// has loaded.
#[derive(Resource, Clone, Copy, Debug, Default, Deref)]
pub struct DeckleStats(Stats);

/// The options for the passes of a camera with no settings.
const USUAL: Options = Options {
    sample_count: 4,
    linear: Some(true),
    depth_format: Some(CORE_2D_DEPTH_FORMAT),
    depth_compare: wgpu::CompareFunction::GreaterEqual,
    // Any camera may draw into an image that is clear.
    see_through: true,
    ..Options::new(wgpu::TextureFormat::Rgba8UnormSrgb)
};

#[derive(Resource)]
struct Drawing {
    stage: Stage<Wgpu>,
    log: Log,
    stats: Stats,
}

/// Says each thing once, until the blobs change.
#[derive(Default)]
struct Log {
    said: HashSet<String>,
    is_loading: bool,
    has_blobs: bool,
}

impl Log {
    #[cold]
    fn error(&mut self, error: Error) {
        let key = match &error {
            Error::NotFound { .. } if self.is_loading => return,
            // Its text takes a search for near misses.
            Error::NotFound { kind, name, .. } => format!("{kind} {name}"),
            _ => error.to_string(),
        };
        if self.said.insert(key) {
            match error {
                Error::NotFound { kind, name, .. } if !self.has_blobs => {
                    error!(
                        "cannot draw the {kind} `{name}`, as no blob has loaded; push one to `DeckleBlobs`"
                    )
                }
                _ => error!("{error}"),
            }
        }
    }
}

pub(crate) fn build(app: &mut SubApp, budget: u64) {
    let start = move |world: &mut World| start(world, Options { budget, ..USUAL });
    let queue = runs::queue.in_set(RenderSystems::PhaseSort).before(sort_phase_system::<Transparent2d>);
    app.init_resource::<Gathered>()
        .init_resource::<runs::Views>()
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, queue)
        .add_systems(Core2d, record::record.before(Core2dSystems::MainPass));
    app.world().resource::<DrawFunctions<Transparent2d>>().write().add(record::DrawRun);
}

/// Runs again whenever Bevy has replaced a lost device.
fn start(world: &mut World, options: Options) {
    let (device, queue) = (world.resource::<RenderDevice>().wgpu_device(), world.resource::<RenderQueue>());
    let stage = Stage::new(Renderer::new(device, queue, options));
    world.insert_resource(Drawing { stage, log: default(), stats: default() });
}

fn extract(
    mut main: ResMut<MainWorld>,
    mut everything: Local<Option<SystemState<Everything<'static, 'static>>>>,
    mut gathered: ResMut<Gathered>,
    drawing: If<ResMut<Drawing>>,
) -> Result {
    let Drawing { stage, log, stats } = drawing.0.into_inner();
    main.resource_mut::<DeckleStats>().0 = std::mem::take(stats);
    everything.get_or_insert_with(|| SystemState::new(&mut main)).get(&main)?.gather(&mut gathered);

    let library = main.resource::<DeckleLibrary>();
    (log.is_loading, log.has_blobs) = (library.is_loading(), !library.blobs.is_empty());
    match stage.follow(&library.blobs) {
        Ok(true) => log.said.clear(),
        Ok(false) => {}
        Err(error) => log.error(error),
    }
    Ok(())
}
