#![doc = include_str!("../README.md")]
#![warn(missing_docs, unreachable_pub)]

// Each frame `clocks` moves the components on, `gather` turns them into plain data, and `render` has the
// `painter` draw that on a `stage`, through each camera's `lens`. `picking` does the same on a stage without a GPU.

mod blobs;
mod clocks;
mod components;
mod gather;
mod lens;
mod name;
mod painter;
mod picking;
mod render;
mod stage;

use bevy::app::RunFixedMainLoop;
use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::prelude::*;
use bevy::render::RenderApp;
pub use blobs::{DeckleBlob, DeckleBlobs, DeckleLibrary};
pub use clocks::{ClipEvent, Finished};
pub use components::*;
pub use deckle_runtime as runtime;
pub use name::DeckleName;
pub use picking::DecklePart;
pub use render::DeckleStats;

/// All that most games use.
pub mod prelude {
    pub use deckle_runtime::Align;
    pub use deckle_runtime::scribble::Origin;

    pub use crate::{
        ClipEvent, DeckleBlob, DeckleBlobs, DeckleCard, DeckleFigure, DeckleLevel, DeckleLibrary, DeckleMap,
        DecklePaint, DecklePart, DecklePlugin, DeckleScribble, DeckleSequence, DeckleSprite, DeckleStats,
        DeckleText, Finished, OnMap,
    };
}

/// Loads `.deckle` files, and draws from them with every 2D camera. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug)]
pub struct DecklePlugin {
    /// The most bytes of art on the GPU. It should hold all that the cameras show together, since art is halved
    /// to fit only for one camera at a time. Default: 512 MiB.
    pub budget: u64,
}

impl Default for DecklePlugin {
    fn default() -> Self {
        Self { budget: deckle_runtime::DEFAULT_BUDGET }
    }
}

/// The systems in `PostUpdate` that move sequences, clips, scribbles and maps on, and write their messages.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeckleSystems;

impl Plugin for DecklePlugin {
    fn build(&self, app: &mut App) {
        let clocks = (blobs::stock, clocks::sequences, clocks::figures, clocks::scribbles, clocks::maps);
        app.init_asset::<DeckleBlob>()
            .init_asset_loader::<blobs::Loader>()
            .init_resource::<DeckleBlobs>()
            .init_resource::<DeckleLibrary>()
            .init_resource::<DeckleStats>()
            .add_message::<ClipEvent>()
            .add_message::<Finished>()
            .add_systems(
                PreUpdate,
                picking::pick.in_set(PickingSystems::Backend).run_if(resource_exists::<RayMap>),
            )
            // Here too, so that `Update` knows of the blobs that a change of state has listed.
            .add_systems(RunFixedMainLoop, blobs::stock)
            .add_systems(
                PostUpdate,
                clocks.chain().in_set(DeckleSystems).before(TransformSystems::Propagate),
            );
        if let Some(app) = app.get_sub_app_mut(RenderApp) {
            render::build(app, self.budget);
        }
    }
}
