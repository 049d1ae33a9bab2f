//! The last blob as the cache: the records that only the compiler reads, and the reuse of a job.

use std::path::Path;
use std::sync::OnceLock;

use deckle_runtime::format::{
    Chunk, Codec, Id, Image, Layer, Layout, Piece, Record, Stack, Storage, Tag, Tier,
};
use deckle_runtime::{Blob, Sprite};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use zstd::zstd_safe::get_frame_content_size;

use super::{
    BakedImage, BakedLayer, BakedPiece, BakedSprite, BakedTier, Encoded, Input, Key, Product, Remark,
    StoredChunk,
};
use crate::discover::hash::{self, Hash};
use crate::faults::Note;

/// All that the next build needs to know, as the one record of its section. An edit changes only a
/// few bytes of it, which keeps patches between blobs small.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cache {
    items: Vec<Item>,
    /// The images in each chunk.
    chunks: Vec<Vec<Key>>,
}

impl Record<'_> for Cache {
    const TAG: Tag = *b"MADE";
    const KIND: &'static str = "cache";
}

/// What one job made, and from what.
#[derive(Debug, Serialize, Deserialize)]
pub struct Item {
    /// The start of the job's recipe, by which the next build finds the item. If two are equal, one job is run again.
    pub recipe: [u8; 5],
    /// The hash of the whole recipe and of the inputs.
    pub hash: Hash,
    pub inputs: Vec<Input>,
    /// Each with the group that it asked for, which packing may not have granted.
    pub sprites: Vec<(Id, Option<String>)>,
    pub records: Vec<(Tag, Id)>,
    pub memo: Vec<u8>,
    pub notes: Vec<Note>,
    pub remarks: Vec<Remark>,
}

impl Item {
    pub fn key(recipe: Hash) -> [u8; 5] {
        recipe.as_chunks().0[0]
    }
}

/// What a sprite was drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// Of the compiler and of all that the job read. Sprites that share it differ only as machines round.
    pub hash: Hash,
    /// Whether they are known to.
    pub varies: bool,
}

impl Cache {
    /// Each id is stored as the step from the last in its section, so a new asset changes few.
    pub fn new(items: Vec<Item>, chunks: &[StoredChunk]) -> Self {
        let mut cache = Self { items, chunks: chunks.iter().map(|held| held.keys.clone()).collect() };
        cache.each_id(|id, last| *id = id.wrapping_sub(std::mem::replace(last, *id)));
        cache
    }

    fn read(blob: &Blob) -> Option<Self> {
        let mut cache: Self = blob.get(0).ok()?;
        cache.each_id(|id, last| {
            *last = last.wrapping_add(*id);
            *id = *last;
        });
        Some(cache)
    }

    /// The [`Source`] of each sprite, by id. A blob whose cache has another layout gives none.
    pub fn sources(blob: &Blob) -> FxHashMap<Id, Source> {
        let mut sources = FxHashMap::default();
        for item in Self::read(blob).map(|cache| cache.items).unwrap_or_default() {
            let hash = hash::of_value(&(blob.header().fingerprint, item.hash));
            let source = Source { hash, varies: item.inputs.contains(&Input::Processor) };
            sources.extend(item.sprites.iter().map(|(id, _)| (*id, source)));
        }
        sources
    }

    /// Visits each id, with a number that is kept for its section.
    fn each_id(&mut self, visit: fn(&mut Id, &mut Id)) {
        let mut last = FxHashMap::default();
        for item in &mut self.items {
            let sprites = item.sprites.iter_mut().map(|(id, _)| (Sprite::TAG, id));
            for (tag, id) in sprites.chain(item.records.iter_mut().map(|(tag, id)| (*tag, id))) {
                visit(id, last.entry(tag).or_default());
            }
        }
    }
}

/// A blob that this same compiler wrote. Whatever is damaged in it is simply not reused.
pub struct Last {
    pub blob: Blob,
    items: FxHashMap<[u8; 5], Item>,
    /// Each chunk's images and, once it has been asked for, the chunk if its checksum holds.
    chunks: Vec<(Vec<Key>, OnceLock<Option<Chunk>>)>,
}

impl Last {
    pub fn open(path: &Path) -> Option<Self> {
        let blob = Blob::open(path).ok().filter(|blob| blob.header().fingerprint == super::fingerprint())?;
        let cache = Cache::read(&blob)?;
        let items = cache.items.into_iter().map(|item| (item.recipe, item)).collect();
        let chunks = cache.chunks.into_iter().map(|keys| (keys, OnceLock::new())).collect();
        Some(Self { blob, items, chunks })
    }

    /// What the job with this `recipe` made last time, with its hash, if `hash` still gives that for its
    /// inputs and its images fit a `page`.
    pub fn reuse(
        &self,
        recipe: Hash,
        hash: impl FnOnce(&[Input]) -> Hash,
        page: u32,
    ) -> Option<(Product, Hash)> {
        let item = self.items.get(&Item::key(recipe))?;
        if item.hash != hash(&item.inputs) {
            return None;
        }
        let record = |&(tag, id): &(Tag, Id)| {
            let table = self.blob.table(tag);
            Some(Encoded { tag, name: table.decode(id).ok()?, bytes: table.bytes(id).ok()?.to_vec() })
        };
        let product = Product {
            sprites: item
                .sprites
                .iter()
                .map(|(id, group)| self.sprite(*id, group.clone(), page))
                .collect::<Option<_>>()?,
            records: item.records.iter().map(record).collect::<Option<_>>()?,
            inputs: item.inputs.clone(),
            memo: item.memo.clone(),
            notes: item.notes.clone(),
            remarks: item.remarks.clone(),
            faults: Vec::new(),
        };
        Some((product, item.hash))
    }

    /// Drops the blob, and gives the rest back.
    pub fn unmap(self) -> impl Send {
        (self.items, self.chunks)
    }

    /// The chunks that [`Self::reuse`] has found sound.
    pub fn checked_chunks(&self) -> impl Iterator<Item = (Chunk, &[Key])> {
        self.chunks.iter().filter_map(|(keys, checked)| Some(((*checked.get()?)?, keys.as_slice())))
    }

    fn sprite(&self, id: Id, group: Option<String>, page: u32) -> Option<BakedSprite> {
        let sprite: Sprite = self.blob.get(id).ok()?;
        let tier = |tier: &Tier| {
            let pieces = tier.pieces.iter().map(|piece| self.piece(piece, page)).collect::<Option<_>>()?;
            Some(BakedTier { size: tier.size, pieces })
        };
        Some(BakedSprite {
            name: sprite.name.into(),
            size: sprite.size,
            pivot: sprite.pivot,
            nine_slice: sprite.nine_slice,
            filter: sprite.filter,
            group,
            tiers: sprite.tiers.iter().map(tier).collect::<Option<_>>()?,
            stand_in: match &sprite.stand_in {
                Some(stand_in) => Some(tier(stand_in)?),
                None => None,
            },
        })
    }

    fn piece(&self, piece: &Piece, page: u32) -> Option<BakedPiece> {
        let image: Image = self.blob.get(piece.image).ok()?;
        if !image.rect.size().iter().all(|side| (1..=page).contains(side)) {
            return None;
        }
        let (key, codec, layers) = match Storage::of(&image) {
            Storage::Chunk { chunk, at, len, codec } => {
                (self.key(chunk, at).filter(|key| key.len == len)?, codec, Vec::new())
            }
            Storage::Stack(id) => {
                let layer =
                    |Layer { rect, codec, chunk }| Some(BakedLayer { rect, codec, key: self.key(chunk, 0)? });
                let layers: Vec<_> =
                    self.blob.get::<Stack>(id).ok()?.0.into_iter().map(layer).collect::<Option<_>>()?;
                (Key::of_layers(Some(&layers).filter(|layers| !layers.is_empty())?), Codec::Plain, layers)
            }
        };
        let image = BakedImage { key, size: image.rect.size(), encoding: image.encoding, codec };
        Some(BakedPiece { image, layers, offset: piece.offset, joined: piece.joined, pending: None })
    }

    /// The key of the bytes that start `at` this place in a sound chunk.
    fn key(&self, chunk: Id, at: u32) -> Option<Key> {
        let (keys, checked) = self.chunks.get(chunk as usize)?;
        let holds_keys = |chunk: &Chunk| {
            let len =
                self.blob.chunk_bytes(chunk).ok().and_then(|bytes| get_frame_content_size(bytes).ok()?);
            len == Some(keys.iter().map(|key| u64::from(key.len)).sum())
        };
        checked.get_or_init(|| self.blob.get(chunk).ok().filter(holds_keys)).as_ref()?;
        let mut end = 0;
        let key = *keys.iter().find(|key| {
            end += u64::from(key.len);
            end > at.into()
        })?;
        (end - u64::from(key.len) == u64::from(at)).then_some(key)
    }
}
