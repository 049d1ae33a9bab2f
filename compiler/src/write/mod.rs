//! The last stage: lays the records out as tables.

use deckle_runtime::format::{Chunk, Id, Layer, Piece, Stack, Storage, Tag, Texture, Tier, wire};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::assets::{Assets, sequences};
use crate::config::{Atlas, StoredAtlas};
use crate::job::Done;
use crate::pack::Packing;
use crate::store::{BakedImage, BakedLayer, BakedTier, Cache, Item, StoredChunk, Tables, homes};

/// All of a blob that comes before its pixels: the header and the tables. `None` if a table
/// outgrows the format.
pub fn head<'a>(
    atlas: &Atlas,
    edition: Tables,
    done: &[&Done<'_>],
    assets: &Assets<'a>,
    packing: Packing<'a>,
    chunks: &[StoredChunk],
) -> Option<Vec<u8>> {
    let (mut tables, (others, items)) = rayon::join(
        || sprite_tables(assets, packing, chunks),
        || (asset_tables(assets), items(done, assets)),
    );
    tables.extend(others);
    tables.extend(edition);
    tables.push(&Cache::new(items, chunks));
    tables.push(&StoredAtlas::from(*atlas));

    let mut offset = 0;
    for held in chunks {
        let raw_len = held.keys.iter().map(|key| key.len).sum();
        tables.push(&Chunk { offset, len: held.len, raw_len, checksum: held.checksum });
        offset += u64::from(held.len);
    }
    tables.finish(offset)
}

/// Sprites, with the images that their pieces turn out to be and the sheets that those are on.
fn sprite_tables<'a>(assets: &Assets<'a>, mut packing: Packing<'a>, chunks: &[StoredChunk]) -> Tables {
    let (mut tables, homes, mut image_ids) = (Tables::default(), homes(chunks), FxHashMap::default());
    image_ids.reserve(homes.len());
    for &(sprite, _) in &assets.sprites {
        let group = packing.group(sprite);
        let mut tier = |tier: &BakedTier| {
            let pieces = tier.pieces.iter().map(|piece| {
                let place = packing.place(sprite, piece.image);
                let image = *image_ids.entry(place).or_insert_with(|| {
                    let BakedImage { key, encoding, codec, .. } = piece.image;
                    let layer =
                        |&BakedLayer { rect, codec, key }| Layer { rect, codec, chunk: homes[&key].0 };
                    let storage = match piece.layers.is_empty() {
                        true => {
                            Storage::Chunk { chunk: homes[&key].0, at: homes[&key].1, len: key.len, codec }
                        }
                        false => {
                            Storage::Stack(tables.push(&Stack(piece.layers.iter().map(layer).collect())))
                        }
                    };
                    piece.stored().for_each(|(_, codec)| tables.need(codec.need()));
                    tables.need(Texture::of(encoding.format()).need);
                    tables.need(matches!(storage, Storage::Stack(_)).then_some(Stack::NEED));
                    let image = wire::Image::public(place.sheet, place.rect, place.border, encoding, storage);
                    let id = tables.push(&image);
                    packing.sheets[place.sheet as usize].images.push(id);
                    id
                });
                Piece { image, offset: piece.offset, joined: piece.joined }
            });
            Tier { size: tier.size, pieces: pieces.collect() }
        };
        let record = wire::Sprite {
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
    sequences::all(assets).iter().for_each(|sequence| tables.push_named(sequence));
    for (record, _) in &assets.records {
        tables.push_encoded(record);
    }
    tables
}

/// What the next build needs to know of each job.
fn items(done: &[&Done<'_>], assets: &Assets<'_>) -> Vec<Item> {
    let rank = |tag: Tag, name: &str| {
        assets.records.partition_point(|(other, _)| (other.tag, &*other.name) < (tag, name))
    };
    let item = |Done { job, product, hash, .. }: &Done<'_>| Item {
        recipe: Item::key(job.recipe()),
        hash: *hash,
        inputs: product.inputs.clone(),
        sprites: product
            .sprites
            .iter()
            .map(|sprite| (assets.sprite_id(&sprite.name), sprite.group.clone()))
            .collect(),
        records: (product.records.iter())
            .map(|record| (record.tag, (rank(record.tag, &record.name) - rank(record.tag, "")) as Id))
            .collect(),
        memo: product.memo.clone(),
        notes: product.notes.clone(),
        remarks: product.remarks.clone(),
    };
    done.par_iter().map(|done| item(done)).collect()
}
