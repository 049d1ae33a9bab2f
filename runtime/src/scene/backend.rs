//! What a back end calls and carries out. A game needs none of it.
//!
//! For each frame a back end hands in the patches that have [arrived](arrive), asks for a [`plan`], carries out its
//! [`Changes`], has the frame [finished](finish), and draws its [`frame`].

pub use super::list::{List, Shading};
use super::residency::Residency;
pub use super::residency::{ArraySize, Changes, Move, Place};
use super::{BlobId, Limits, Scene};
use crate::Result;
pub use crate::pixels::job::Job;

/// What a [`Scene`] asks of its back end between frames. `()` is a back end that holds nothing.
pub trait Backend {
    /// Whether it can draw at all.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Lets go of the pages of each format that has no size.
    fn release(&mut self, _sizes: [Option<ArraySize>; 2]) {}
}

impl Backend for () {}

/// One picture with the strokes and erasers of all scribbles in use.
#[derive(Clone, Debug, Default)]
pub struct MaskAtlas {
    /// One byte of coverage for each pixel, row by row.
    pub pixels: Vec<u8>,
    /// The pixels in a row.
    pub width: u32,
    /// Changes whenever they do.
    pub version: u64,
}

/// Carries on with a back end that holds nothing yet. This empties the frame.
pub fn restart<B: Backend>(scene: &mut Scene<B>, backend: B, limits: Limits) -> Result<()> {
    (scene.backend, scene.residency) = (backend, Residency::new(limits));
    scene.list.room = limits.table_len;
    scene.relink().and(scene.backend.check())
}

/// Takes note that the job with this [key](Job::key) has been run, and says where its patch goes; `None` if it has
/// failed, or is no longer wanted.
pub fn arrive<B>(scene: &mut Scene<B>, key: u64, outcome: Result<()>) -> Option<Place> {
    scene.residency.arrive(key, outcome)
}

/// Decides what the frame needs; if it is to be `sharp`, all of that is urgent. What the last `busy` frames showed
/// is not overwritten, since they may not have been drawn yet.
pub fn plan<B>(scene: &mut Scene<B>, sharp: bool, busy: u64) -> Changes {
    scene.residency.plan(&mut scene.catalog, &mut scene.list.pieces, sharp, busy)
}

/// Plans to load all of a blob that does not stream now, as far as the budget holds it.
pub fn plan_load<B: Backend>(scene: &mut Scene<B>, blob: BlobId, busy: u64) -> Result<Changes> {
    scene.prefetch_blob(blob)?;
    Ok(scene.residency.plan_queue(busy))
}

/// Completes the [`frame`] and its [figures](Scene::stats), once the urgent jobs have arrived.
pub fn finish<B>(Scene { stats, residency, catalog, list, lettering, .. }: &mut Scene<B>) {
    *stats = residency.finish(catalog, list);
    stats.blank += list.missing + list.close();
    (stats.quads, stats.draw_calls) = (list.items.len() as u32, list.batches().count() as u32);
    stats.unbaked = lettering.unbaked;
}

/// The frame's draws, and the strokes of its scribbles.
pub fn frame<B>(scene: &Scene<B>) -> (&List, &MaskAtlas) {
    (&scene.list, &scene.masks)
}

/// The first thing that has gone wrong in loading since the last call.
pub fn take_error<B>(scene: &mut Scene<B>) -> Result<()> {
    scene.residency.error.take().map_or(Ok(()), Err)
}
