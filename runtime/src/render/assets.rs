//! The renderer's blobs, the handles into them, and loading ahead of need.

use super::catalog::Key;
use super::residency::Source;
use super::{BlobId, Progress, Renderer, SpriteId, SpriteInfo};
use crate::format::{Named, Sheet};
use crate::{Blob, Error, Id, Result, Sprite};

impl Renderer {
    /// Adds a blob, whose assets override those of the same name in earlier ones. Nothing is loaded
    /// yet. Like each change of blobs, this empties the frame: do it before [`begin`](Self::begin).
    pub fn add(&mut self, blob: Blob) -> Result<BlobId> {
        let id = self.streamer.cache.add(blob)?;
        if let Err(error) = self.relink() {
            self.remove(id)?;
            return Err(error);
        }
        Ok(id)
    }

    /// Puts `blob` in the place of another, as for live reload. Handles follow their names. After an
    /// error the old blob is still in use. So that it shows at once, the new one loads image by image,
    /// as each is drawn, and not by the sheet.
    pub fn replace(&mut self, id: BlobId, blob: Blob) -> Result<()> {
        let old = self.streamer.cache.replace(id, blob)?;
        self.relink().or_else(|error| {
            self.streamer.cache.replace(id, old)?;
            self.relink().and(Err(error))
        })
    }

    /// Removes a blob and frees its textures. What it overrode shows again.
    pub fn remove(&mut self, id: BlobId) -> Result<()> {
        self.streamer.cache.remove(id);
        self.relink()
    }

    /// The blobs, first to last.
    pub fn blobs(&self) -> impl DoubleEndedIterator<Item = (BlobId, &Blob)> {
        self.streamer.cache.sources.iter().map(|source| (source.id, &source.blob))
    }

    /// A number that changes whenever the blobs do, to tell when something read from them is stale.
    pub fn generation(&self) -> u32 {
        self.catalog.generation
    }

    /// The asset of any kind `T` that has this name, from the last blob that has one.
    pub fn find<'a, T: Named<'a>>(&'a self, name: &str) -> Result<Option<(BlobId, T)>> {
        let sources = &self.streamer.cache.sources;
        Ok(Source::find(sources, name)?.map(|(index, asset)| (sources[index].id, asset)))
    }

    /// The last blob that has an asset of kind `T` with this name, which is where the ids in that asset
    /// lead; `None` if none has. Keep a clone to read records while the renderer is in use.
    pub fn blob_of<'a, T: Named<'a>>(&'a self, name: &str) -> Result<Option<&'a Blob>> {
        let holds = |(_, blob): (BlobId, &'a Blob)| Some(blob.id_of::<T>(name).transpose()?.map(|_| blob));
        self.blobs().rev().find_map(holds).transpose()
    }

    /// As [`blob_of`](Self::blob_of), for an asset that must be there.
    pub(super) fn require_blob_of<'a, T: Named<'a>>(&'a self, name: &str) -> Result<&'a Blob> {
        self.blob_of::<T>(name)?.ok_or_else(|| Error::not_found::<T>(name))
    }

    /// The handle of the sprite with this name. It allocates only the first time.
    pub fn sprite(&mut self, name: &str) -> Result<SpriteId> {
        let found = self.catalog.named(&self.streamer.cache.sources, name)?;
        found.ok_or_else(|| Error::not_found::<Sprite>(name))
    }

    /// The handle of a sprite that another record of `blob`, such as a sequence, refers to by id.
    /// Later blobs override it by name. After the first time this is an array look-up.
    #[inline]
    pub fn sprite_by_id(&mut self, blob: BlobId, id: Id) -> Result<SpriteId> {
        let cache = &self.streamer.cache;
        self.catalog.numbered(&cache.sources, cache.index_of(blob)?, id)
    }

    /// A handle that draws a whole sheet of `blob` as one sprite, with its pivot at the top left.
    pub fn sheet(&mut self, blob: BlobId, sheet: Id) -> Result<SpriteId> {
        let found = self.catalog.keyed(&self.streamer.cache.sources, Key::Sheet(blob, sheet))?;
        found.ok_or_else(|| Error::not_found::<Sheet>(sheet.to_string()))
    }

    /// A sprite's size and settings; `None` if no blob has its name any longer.
    pub fn info(&self, sprite: SpriteId) -> Option<SpriteInfo> {
        self.catalog.info(sprite)
    }

    /// Loads all shared sheets of a blob now, on all cores, as far as the budget holds them.
    /// Without this, each loads in the first frame that shows it.
    pub fn load(&mut self, blob: BlobId) -> Result<()> {
        self.streamer.load_shared(blob)
    }

    /// Has the next frames load all shared sheets of a blob in the background.
    pub fn prefetch_blob(&mut self, blob: BlobId) -> Result<()> {
        self.streamer.prefetch_shared(blob)
    }

    /// Has the next frames load a sprite in the background, in the tier for `scale` pixels of the
    /// target to each of its logical pixels. This never evicts what is on screen, and is cheap
    /// enough to repeat each frame.
    pub fn prefetch(&mut self, sprite: SpriteId, scale: f32) {
        let Some(entry) = self.catalog.entry(sprite) else { return };
        if let Some(tier) = self.catalog.tier_for(entry, entry.size.map(|side| (side * scale).powi(2))) {
            for piece in tier.pieces() {
                self.streamer.prefetch(self.catalog.pieces[piece as usize].image);
            }
        }
    }

    /// Forgets the prefetching that has not begun.
    pub fn cancel_prefetch(&mut self) {
        self.streamer.cache.clear_queue();
    }

    /// How far background loading has come since it was last idle. It advances in `prepare`.
    pub fn progress(&self) -> Progress {
        self.streamer.progress()
    }

    /// Evicts every tier of a sprite now, unless it lies on a resident shared sheet. A texture is
    /// freed when the last image leaves it. Drawing the sprite loads it again.
    pub fn release(&mut self, sprite: SpriteId) {
        self.streamer.cache.release(self.catalog.images(sprite));
        self.unbind_freed();
    }

    /// Evicts everything of a blob now, shared sheets too. The blob and its handles stay usable.
    pub fn release_blob(&mut self, blob: BlobId) {
        self.streamer.cache.release_blob(blob);
        self.unbind_freed();
    }

    /// Changes [`Options::budget`](super::Options::budget), freeing at once what no longer fits.
    pub fn set_budget(&mut self, bytes: u64) {
        self.streamer.cache.set_budget(bytes);
        self.unbind_freed();
    }

    /// The bytes of all textures now, as allocated.
    pub fn gpu_bytes(&self) -> u64 {
        self.streamer.banks().bytes()
    }

    fn relink(&mut self) -> Result<()> {
        self.list.clear();
        self.unbind_freed();
        let sources = &self.streamer.cache.sources;
        self.catalog.relink(sources).and(self.scribbles.relink(sources))
    }
}
