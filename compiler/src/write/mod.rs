//! The last stage: lays the records out as tables, and puts the blob in its place.

mod assets;
mod file;
mod sequences;

use std::collections::BTreeMap;

pub use assets::Assets;
use deckle_runtime::Blob;
use deckle_runtime::format::{
    Bucket, Chunk, Header, Id, Image, NameKey, Named, PIXELS, Piece, Record, Section, Sprite, TableWriter,
    Tag, Tier,
};
pub use file::{Replacement, prepare_folder, replace_file};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::bake::BakedTier;
use crate::config::Atlas;
use crate::job::{Done, Encoded};
use crate::pack::Packing;
use crate::store::{Cache, Held, Item, homes};

/// The mean number of names in a bucket of the index.
const BUCKET_LEN: usize = 8;

/// All of a blob that comes before its pixels: the header and the tables. `None` if a table
/// outgrows the format.
pub fn head<'a>(
    atlas: &Atlas,
    done: &[&Done<'_>],
    assets: &Assets<'a>,
    packing: Packing<'a>,
    chunks: &[Held],
) -> Option<Vec<u8>> {
    let (mut tables, (others, items)) = rayon::join(
        || sprite_tables(assets, packing, chunks),
        || (asset_tables(assets), items(done, assets)),
    );
    tables.writers.extend(others.writers);
    tables.names.extend(others.names);
    tables.push(&Cache::new(items, chunks));
    tables.push(atlas);

    let mut offset = 0;
    for held in chunks {
        let raw_len = held.keys.iter().map(|key| key.len).sum();
        tables.push(&Chunk { offset, len: held.len, raw_len, checksum: held.checksum });
        offset += u64::from(held.len);
    }
    tables.finish(offset)
}

/// Sprites, with the images that their pieces turn out to be and the sheets that those are on.
fn sprite_tables<'a>(assets: &Assets<'a>, mut packing: Packing<'a>, chunks: &[Held]) -> Tables {
    let (mut tables, homes, mut image_ids) = (Tables::default(), homes(chunks), FxHashMap::default());
    image_ids.reserve(homes.len());
    for &(sprite, _) in &assets.sprites {
        let group = packing.group(sprite);
        let mut tier = |tier: &BakedTier| {
            let pieces = tier.pieces.iter().map(|piece| {
                let place = packing.place(sprite, piece.image);
                let image = *image_ids.entry(place).or_insert_with(|| {
                    let ((chunk, at), encoding) = (homes[&piece.image.key], piece.image.encoding);
                    let image = Image {
                        sheet: place.sheet,
                        rect: place.rect,
                        border: place.border,
                        encoding,
                        chunk,
                        at,
                    };
                    let id = tables.push(&image);
                    packing.sheets[place.sheet as usize].images.push(id);
                    id
                });
                Piece { image, offset: piece.offset, joined: piece.joined }
            });
            Tier { size: tier.size, pieces: pieces.collect() }
        };
        let record = Sprite {
            name: &sprite.name,
            size: sprite.size,
            pivot: sprite.pivot,
            nine_slice: sprite.nine_slice,
            filter: sprite.filter,
            group,
            tiers: sprite.tiers.iter().map(&mut tier).collect(),
            stand_in: sprite.stand_in.as_ref().map(tier),
        };
        tables.push_named(&record);
    }
    packing.sheets.iter().for_each(|sheet| _ = tables.push(sheet));
    tables
}

/// Sequences, and the records that jobs made.
fn asset_tables(assets: &Assets<'_>) -> Tables {
    let mut tables = Tables::default();
    sequences::find(&assets.sprites).iter().for_each(|sequence| tables.push_named(sequence));
    for (record, _) in &assets.records {
        tables.push_encoded(record);
    }
    tables
}

/// A blob in memory with nothing but `records`, for trying them out through the runtime.
pub fn blob_of<'a>(records: impl IntoIterator<Item = &'a Encoded>) -> Blob {
    let mut tables = Tables::default();
    records.into_iter().for_each(|record| tables.push_encoded(record));
    let bytes = tables.finish(0).or_else(|| Tables::default().finish(0));
    Blob::from_bytes(bytes.unwrap_or_default()).expect("the runtime reads what the compiler writes")
}

/// What the next build needs to know of each job.
fn items(done: &[&Done<'_>], assets: &Assets<'_>) -> Vec<Item> {
    let sprite_id = |name: &String| assets.sprites.partition_point(|(sprite, _)| sprite.name < *name) as Id;
    let rank = |tag: Tag, name: &str| {
        assets.records.partition_point(|(other, _)| (other.tag, &*other.name) < (tag, name))
    };
    let item = |Done { job, product, hash, .. }: &Done<'_>| Item {
        recipe: Item::recipe_of(job),
        hash: *hash,
        inputs: product.inputs.clone(),
        sprites: product
            .sprites
            .iter()
            .map(|sprite| (sprite_id(&sprite.name), sprite.group.clone()))
            .collect(),
        records: (product.records.iter())
            .map(|record| (record.tag, (rank(record.tag, &record.name) - rank(record.tag, "")) as Id))
            .collect(),
        notes: product.notes.clone(),
    };
    done.par_iter().map(|done| item(done)).collect()
}

#[derive(Default)]
struct Tables {
    writers: BTreeMap<Tag, TableWriter>,
    names: Vec<(NameKey, Id)>,
}

impl Tables {
    fn push<'a, T: Record<'a>>(&mut self, record: &T) -> Id {
        self.writers.entry(T::TAG).or_default().push(&crate::hash::encode(record))
    }

    fn push_named<'a, T: Named<'a>>(&mut self, record: &T) {
        let id = self.push(record);
        self.names.push((NameKey::new(T::TAG, record.name()), id));
    }

    fn push_encoded(&mut self, record: &Encoded) {
        let id = self.writers.entry(record.tag).or_default().push(&record.bytes);
        self.names.push((NameKey::new(record.tag, &record.name), id));
    }

    /// Adds the index of names, and joins the tables behind their header.
    fn finish(mut self, pixels_len: u64) -> Option<Vec<u8>> {
        // A power of two, so that a further name seldom moves the others.
        let count = (self.names.len() / BUCKET_LEN).next_power_of_two();
        let mut buckets = vec![Bucket::default(); count];
        for &(key, id) in &self.names {
            buckets[key.bucket(count as u32) as usize].0.push((key.check(), id));
        }
        buckets.iter().for_each(|bucket| _ = self.push(bucket));

        let (mut sections, mut parts) = (Vec::new(), vec![Vec::new()]);
        for (tag, writer) in self.writers {
            let (count, bytes) = (writer.count(), writer.finish()?);
            sections.push(Section { tag, count, len: bytes.len() as u64 });
            parts.push(bytes);
        }
        sections.push(Section { tag: PIXELS, count: 0, len: pixels_len });
        parts[0] = Header { fingerprint: crate::fingerprint(), sections }.to_bytes();
        Some(parts.concat())
    }
}
