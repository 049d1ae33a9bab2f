//! The scene's blobs, the handles into them, and loading ahead of need.

use super::catalog::{Key, PatchSpec, Source};
use super::list::is_smooth;
use super::{Backend, BlobId, Paint, Progress, Scene, SpriteId, SpriteInfo};
use crate::format::{Named, Sheet};
use crate::{Blob, Error, Id, NameOf, Result, Sprite};

impl<B: Backend> Scene<B> {
    /// Adds a blob, whose assets override those of the same name in earlier ones. Nothing is loaded
    /// yet. Like each change of blobs, this empties the frame: do it before [`begin`](Self::begin).
    ///
    /// # Errors
    ///
    /// If the device cannot draw, or the record of a sprite that has a handle is damaged.
    pub fn add(&mut self, blob: Blob) -> Result<BlobId> {
        self.backend.check()?;
        let (serial, blob) = (self.next_serial(), self.translated(blob));
        self.catalog.sources.push(Source { id: BlobId(serial), serial, blob });
        if let Err(error) = self.relink() {
            self.remove(BlobId(serial))?;
            return Err(error);
        }
        Ok(BlobId(serial))
    }

    /// Puts `blob` in the place of another, as for live reload. Handles follow their names. After an
    /// error the old blob is still in use.
    pub fn replace(&mut self, id: BlobId, blob: Blob) -> Result<()> {
        let (index, serial, blob) = (self.catalog.index_of(id)?, self.next_serial(), self.translated(blob));
        let old = std::mem::replace(&mut self.catalog.sources[index], Source { id, serial, blob });
        if let Err(error) = self.relink() {
            self.catalog.sources[index] = old;
            return self.relink().and(Err(error));
        }
        self.residency.forget(old.serial);
        self.free();
        Ok(())
    }

    /// Removes a blob and evicts its images. What it overrode shows again.
    pub fn remove(&mut self, id: BlobId) -> Result<()> {
        if let Ok(index) = self.catalog.index_of(id) {
            self.residency.forget(self.catalog.sources.remove(index).serial);
            self.free();
        }
        self.relink()
    }

    /// Has plain names stand for their [translations](Blob::in_language), in every blob now and later. Handles
    /// follow. What lacks the language stays as it was written, and so does everything with `None`.
    pub fn set_language(&mut self, language: Option<&str>) -> Result<()> {
        self.catalog.language = language.map(Into::into);
        for source in &mut self.catalog.sources {
            source.blob = source.blob.with_language(self.catalog.language.clone());
        }
        self.relink()
    }

    fn translated(&self, blob: Blob) -> Blob {
        if self.catalog.language.is_some() { blob.with_language(self.catalog.language.clone()) } else { blob }
    }

    /// The blobs, first to last.
    pub fn blobs(&self) -> impl DoubleEndedIterator<Item = (BlobId, &Blob)> {
        self.catalog.sources.iter().map(|source| (source.id, &source.blob))
    }

    /// A number that changes whenever the blobs do, to tell when something read from them is stale.
    pub fn generation(&self) -> u32 {
        self.catalog.generation
    }

    /// The asset of any kind `T` that has this name, from the last blob that has one.
    pub fn find<'a, T: Named<'a>>(&'a self, name: impl NameOf<T>) -> Result<Option<(BlobId, T)>> {
        let Some((index, id)) = self.catalog.locate::<T>(name.text())? else { return Ok(None) };
        let source = &self.catalog.sources[index];
        Ok(Some((source.id, source.blob.get(id)?)))
    }

    /// The last blob that has an asset of kind `T` with this name, which is where the ids in that asset
    /// lead; `None` if none has. Keep a clone to read records while the renderer is in use.
    pub fn blob_of<'a, T: Named<'a>>(&'a self, name: impl NameOf<T>) -> Result<Option<&'a Blob>> {
        Ok(self.catalog.locate::<T>(name.text())?.map(|(index, _)| &self.catalog.sources[index].blob))
    }

    /// As [`blob_of`](Self::blob_of), for an asset that must be there.
    pub(super) fn require_blob_of<'a, T: Named<'a>>(&'a self, name: &str) -> Result<&'a Blob> {
        self.blob_of::<T>(name)?.ok_or_else(|| self.not_found::<T>(name))
    }

    #[cold]
    pub(super) fn not_found<'a, T: Named<'a>>(&self, name: &str) -> Error {
        Error::not_found::<T>(name, self.blobs().map(|(_, blob)| blob.clone()).collect())
    }

    /// The handle of the sprite with this name. It allocates only the first time.
    pub fn sprite(&mut self, name: impl NameOf<Sprite<'static>>) -> Result<SpriteId> {
        self.catalog.named(name.text())?.ok_or_else(|| self.not_found::<Sprite>(name.text()))
    }

    /// The handle of a sprite that another record of `blob`, such as a sequence, refers to by id.
    /// Later blobs override it by name. After the first time this is an array look-up.
    #[inline]
    pub fn sprite_by_id(&mut self, blob: BlobId, id: Id) -> Result<SpriteId> {
        self.catalog.numbered(self.catalog.index_of(blob)?, id)
    }

    /// A handle that draws a whole sheet of `blob` as one sprite, with its pivot at the top left.
    pub fn sheet(&mut self, blob: BlobId, sheet: Id) -> Result<SpriteId> {
        self.catalog
            .keyed(Key::Sheet(blob, sheet))?
            .ok_or_else(|| Error::not_found::<Sheet>(&sheet.to_string(), Vec::new()))
    }

    /// A sprite's size and settings; `None` if no blob has its name any longer.
    pub fn info(&self, sprite: SpriteId) -> Option<SpriteInfo> {
        self.catalog.info(sprite)
    }

    /// Has the next frames load all sprites of a blob that do not stream, in the background.
    pub fn prefetch_blob(&mut self, blob: BlobId) -> Result<()> {
        let (index, mut pieces) = (self.catalog.index_of(blob)?, Vec::new());
        let blob = self.catalog.sources[index].blob.clone();
        for (id, sprite) in (0..).zip(blob.iter::<Sprite>()) {
            let sprite = sprite?;
            if sprite.stand_in.is_none() && !blob.is_translation(sprite.name)? {
                let sprite = self.catalog.numbered(index, id)?;
                pieces.extend(self.catalog.tiers_of(sprite).iter().flat_map(|tier| tier.pieces()));
            }
        }
        pieces.sort_by_key(|&piece| self.catalog.pieces[piece as usize].chunk);
        for piece in pieces {
            self.residency.prefetch(&mut self.catalog, PatchSpec::new(piece, [0; 2]));
        }
        Ok(())
    }

    /// Has the next frames load a sprite in the background, at the size for `scale` pixels of the
    /// target to each of its logical pixels. This never evicts what is on screen, and is cheap
    /// enough to repeat each frame.
    pub fn prefetch(&mut self, sprite: SpriteId, scale: f32) {
        let Some(entry) = self.catalog.entry(sprite).filter(|_| sprite != SpriteId::WHITE) else { return };
        let detail = entry.size.map(|side| (side * scale).powi(2));
        if let Some((tier, halvings)) = self.catalog.tier_for(entry, detail, is_smooth(entry, &Paint::PLAIN))
        {
            for piece in tier.pieces() {
                self.residency.prefetch(&mut self.catalog, PatchSpec::new(piece, halvings));
            }
        }
    }

    /// Forgets the prefetching that has not begun.
    pub fn cancel_prefetch(&mut self) {
        self.residency.cancel_prefetch();
    }

    /// How far background loading has come since it was last idle. It advances in `prepare`.
    pub fn progress(&self) -> Progress {
        self.residency.progress()
    }

    /// Evicts a sprite now, at every size. Drawing it loads it again.
    pub fn release(&mut self, sprite: SpriteId) {
        self.residency.release(self.catalog.images_of(sprite).map(|(serial, id)| (serial, id..=id)));
        self.free();
    }

    /// Evicts everything of a blob now. The blob and its handles stay usable.
    pub fn release_blob(&mut self, blob: BlobId) {
        if let Ok(index) = self.catalog.index_of(blob) {
            self.residency.release([(self.catalog.sources[index].serial, 0..=Id::MAX)]);
            self.free();
        }
    }

    /// Changes the budget, freeing at once what no longer fits.
    pub fn set_budget(&mut self, bytes: u64) {
        self.residency.pages.set_budget(bytes);
        self.free();
    }

    /// The bytes of all pages now, as allocated.
    pub fn gpu_bytes(&self) -> u64 {
        self.residency.pages.bytes()
    }

    fn next_serial(&mut self) -> u32 {
        self.catalog.serials += 1;
        self.catalog.serials
    }

    fn free(&mut self) {
        self.residency.pages.drop_empty();
        self.backend.release(self.residency.pages.sizes());
    }

    pub(super) fn relink(&mut self) -> Result<()> {
        self.list.clear(&mut self.catalog);
        self.handles.forget();
        let outcome = self.catalog.relink();
        #[cfg(feature = "scribbles")]
        let outcome = outcome.and(self.scribbles.relink(
            &self.catalog,
            &mut self.masks,
            self.residency.pages.limits.max_side,
        ));
        outcome
    }
}
