//! A blob as an asset, and the list of those in play.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use deckle_runtime::Blob;
use deckle_runtime::scene::{Limits, Scene};

use crate::stage::Stage;

/// A `.deckle` file. Make one from a [`Blob`] to play a file that is mapped, or part of the program.
#[derive(Asset, TypePath, Clone, Deref)]
pub struct DeckleBlob {
    #[deref]
    blob: Blob,
    /// Tells it from every other, such as its own reload.
    pub(crate) serial: u64,
}

impl From<Blob> for DeckleBlob {
    fn from(blob: Blob) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self { blob, serial: SERIALS.fetch_add(1, Ordering::Relaxed) }
    }
}

#[derive(Default, TypePath)]
pub(crate) struct Loader;

impl AssetLoader for Loader {
    type Asset = DeckleBlob;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<DeckleBlob> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Blob::from_bytes(bytes)?.into())
    }

    fn extensions(&self) -> &[&str] {
        &["deckle"]
    }
}

/// The blobs that components find their names in. Later ones override earlier ones, name by name.
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut)]
pub struct DeckleBlobs(pub Vec<Handle<DeckleBlob>>);

/// Those of the [`DeckleBlobs`] that have loaded, for a game to read: a card's fields, a map's walls, a rig's bones.
/// It is the runtime's [`Scene`] without a GPU, so what is drawn on it shows nowhere.
#[derive(Resource)]
pub struct DeckleLibrary {
    pub(crate) stage: Stage<()>,
    pub(crate) blobs: Vec<DeckleBlob>,
    is_loading: bool,
}

impl DeckleLibrary {
    /// Whether any of the [`DeckleBlobs`] has yet to arrive, or to fail.
    pub fn is_loading(&self) -> bool {
        self.is_loading
    }
}

impl Default for DeckleLibrary {
    fn default() -> Self {
        Self { stage: Stage::new(Scene::on((), Limits::USUAL)), blobs: Vec::new(), is_loading: true }
    }
}

impl std::ops::Deref for DeckleLibrary {
    type Target = Scene<()>;

    fn deref(&self) -> &Scene<()> {
        &self.stage.scene
    }
}

impl std::ops::DerefMut for DeckleLibrary {
    fn deref_mut(&mut self) -> &mut Scene<()> {
        &mut self.stage.scene
    }
}

pub(crate) fn stock(
    listed: Res<DeckleBlobs>,
    assets: Res<Assets<DeckleBlob>>,
    server: Res<AssetServer>,
    mut library: ResMut<DeckleLibrary>,
) {
    let loaded = || listed.iter().filter_map(|handle| assets.get(handle));
    let is_loading =
        listed.iter().any(|handle| !assets.contains(handle) && !server.load_state(handle).is_failed());
    let is_same = loaded().map(|blob| blob.serial).eq(library.blobs.iter().map(|blob| blob.serial));
    if !is_same || is_loading != library.is_loading {
        let library = &mut *library;
        (library.blobs, library.is_loading) = (loaded().cloned().collect(), is_loading);
        // The renderer meets the same errors, and reports them.
        _ = library.stage.follow(&library.blobs);
    }
}
