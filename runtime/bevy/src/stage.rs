//! A scene of the runtime that follows the blobs. The main world has one without a GPU, and the render world one with.

use deckle_runtime::scene::{Backend, BlobId, Scene};
use deckle_runtime::{Blob, Result};

use crate::DeckleBlob;
use crate::painter::Painter;

pub(crate) struct Stage<B> {
    pub scene: Scene<B>,
    pub painter: Painter,
    /// The serial of each blob that it was given, and its id unless it was refused.
    blobs: Vec<(u64, Option<BlobId>)>,
}

impl<B: Backend> Stage<B> {
    pub(crate) fn new(scene: Scene<B>) -> Self {
        Self { scene, painter: Painter::default(), blobs: Vec::new() }
    }

    /// Makes these its blobs, and says whether that is a change.
    pub(crate) fn follow(&mut self, wanted: &[DeckleBlob]) -> Result<bool> {
        let same = self.blobs.iter().zip(wanted).take_while(|(held, blob)| held.0 == blob.serial).count();
        if same == self.blobs.len() && same == wanted.len() {
            return Ok(false);
        }
        self.painter = Painter::default();
        let mut outcome = Ok(true);
        // A reload leaves the art of the other blobs loaded. Otherwise a blob can be added only at the end.
        if self.blobs.len() != wanted.len() || self.blobs.iter().any(|held| held.1.is_none()) {
            for id in self.blobs.drain(same..).filter_map(|held| held.1) {
                outcome = self.scene.remove(id).and(outcome);
            }
        }
        for ((serial, id), blob) in self.blobs.iter_mut().zip(wanted) {
            if let Some(id) = id.filter(|_| std::mem::replace(serial, blob.serial) != blob.serial) {
                outcome = self.scene.replace(id, Blob::clone(blob)).and(outcome);
            }
        }
        for blob in &wanted[self.blobs.len()..] {
            let added = self.scene.add(Blob::clone(blob));
            self.blobs.push((blob.serial, added.as_ref().ok().copied()));
            outcome = added.and(outcome);
        }
        outcome
    }
}
