//! The last blob as the cache: the records that only the compiler reads, and the reuse of a job.

use std::path::Path;
use std::sync::OnceLock;

use deckle_runtime::format::{Chunk, Id, Image, Piece, Record, Tag, Tier};
use deckle_runtime::{Blob, Sprite};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Key;
use crate::bake::{BakedImage, BakedPiece, BakedSprite, BakedTier};
use crate::fault::Note;
use crate::hash::Hash;
use crate::job::{Content, Encoded, Input, Job, Product};

/// What one job made, and from what.
#[derive(Debug, Serialize, Deserialize)]
pub struct Item {
    /// The start of the job's recipe, by which the next build finds the item.
    pub recipe: [u8; 8],
    /// The hash of the whole recipe and of the inputs.
    pub hash: Hash,
    pub inputs: Vec<Input>,
    /// Each with the group that it asked for, which packing may not have granted.
    pub sprites: Vec<(Id, Option<String>)>,
    pub records: Vec<(Tag, Id)>,
    pub notes: Vec<Note>,
}

impl Record<'_> for Item {
    const TAG: Tag = *b"ITEM";
    const KIND: &'static str = "item";
}

impl Item {
    pub fn recipe_of(job: &Job<'_>) -> [u8; 8] {
        job.recipe().as_chunks().0[0]
    }
}

/// The images in the chunk of the same id.
#[derive(Debug, Serialize, Deserialize)]
pub struct Contents(pub Vec<Key>);

impl Record<'_> for Contents {
    const TAG: Tag = *b"KEYS";
    const KIND: &'static str = "list of a chunk's images";
}

/// A blob that this same compiler wrote. Any part of it that is damaged is simply not reused.
pub struct Last {
    pub blob: Blob,
    items: FxHashMap<[u8; 8], Id>,
    /// Each chunk that has been asked for, with its contents if its checksum holds.
    chunks: Vec<OnceLock<Option<(Chunk, Contents)>>>,
}

impl Last {
    pub fn open(path: &Path) -> Option<Self> {
        let blob = Blob::open(path).ok().filter(|blob| blob.header().fingerprint == crate::fingerprint())?;
        let table = blob.table(Item::TAG);
        let items = (0..table.count()).filter_map(|id| Some((table.decode(id).ok()?, id))).collect();
        let chunks = (0..blob.count::<Chunk>()).map(|_| OnceLock::new()).collect();
        Some(Self { blob, items, chunks })
    }

    /// What `job` made last time, if it would make the same now.
    pub fn reuse(&self, job: &Job<'_>, content: &Content) -> Option<Product> {
        let item: Item = self.blob.get(*self.items.get(&Item::recipe_of(job))?).ok()?;
        if item.hash != content.hash(job, &item.inputs) {
            return None;
        }
        let record = |&(tag, id): &(Tag, Id)| {
            let table = self.blob.table(tag);
            Some(Encoded { tag, name: table.decode(id).ok()?, bytes: table.bytes(id).ok()?.to_vec() })
        };
        let page = content.config.atlas.page;
        Some(Product {
            sprites: item
                .sprites
                .into_iter()
                .map(|(id, group)| self.sprite(id, group, page))
                .collect::<Option<_>>()?,
            records: item.records.iter().map(record).collect::<Option<_>>()?,
            inputs: item.inputs,
            notes: item.notes,
            faults: Vec::new(),
        })
    }

    /// The chunks that [`Self::reuse`] has found sound.
    pub fn checked_chunks(&self) -> impl Iterator<Item = (Chunk, &[Key])> {
        self.chunks
            .iter()
            .filter_map(|cell| cell.get()?.as_ref())
            .map(|(chunk, keys)| (*chunk, keys.0.as_slice()))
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
        if image.rect.width.max(image.rect.height) > page {
            return None;
        }
        let (_, contents) =
            self.chunks.get(image.chunk as usize)?.get_or_init(|| self.check(image.chunk)).as_ref()?;
        let mut end = 0;
        let key = *contents.0.iter().find(|key| {
            end += u64::from(key.len);
            end > image.at.into()
        })?;
        let image = BakedImage { key, size: image.rect.size(), encoding: image.encoding };
        Some(BakedPiece { image, offset: piece.offset, joined: piece.joined, pending: None })
    }

    fn check(&self, id: Id) -> Option<(Chunk, Contents)> {
        let chunk = self.blob.get(id).ok()?;
        self.blob.chunk_bytes(&chunk).ok()?;
        Some((chunk, self.blob.get(id).ok()?))
    }
}
