//! A hash of what each asset of a blob is.

use std::fmt::Write;

use deckle_runtime::format::{Image, Layout, Record, Rect, Stack, Storage};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Font, Id, Result, Sequence, Sprite};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::assets::plural;
use crate::build::costs::{Asset, assets, images, stored};
use crate::discover::hash::{self, Hash};
use crate::store::{Cache, Source};

/// All that a game can see of a sprite but its pixels.
fn settings(sprite: &Sprite<'_>) -> Hash {
    let sizes: Vec<_> = sprite.tiers.iter().map(|tier| tier.size).collect();
    let Sprite { size, pivot, nine_slice, filter, group, .. } = sprite;
    hash::of_value(&(size, pivot, nine_slice, filter, group, sizes, sprite.stand_in.is_some()))
}

impl Asset<'_> {
    /// A hash of what the asset is, which no sheet, id or compressor has a part in.
    pub fn content(&self, blob: &Blob, decoder: &mut Decoder) -> Result<Hash> {
        match self.tag {
            Sprite::TAG => {
                let sprite: Sprite = blob.get(self.id)?;
                let pixels = sprite.tiers.iter().map(|tier| Ok(hash::of_bytes(&decoder.tier(blob, tier)?)));
                Ok(hash::of_value(&(settings(&sprite), pixels.collect::<Result<Vec<_>>>()?)))
            }
            Sequence::TAG => {
                let Sequence { fps, frames, timing, .. } = blob.get(self.id)?;
                let names =
                    frames.iter().map(|&id| blob.name_of::<Sprite>(id)).collect::<Result<Vec<_>>>()?;
                let timing = timing.map(|timing| hash::encode(&timing)).unwrap_or_default();
                Ok(hash::of_bytes(&[hash::encode(&(fps, names)), timing].concat()))
            }
            Font::TAG => {
                let mut all = blob.table(Font::TAG).bytes(self.id)?.to_vec();
                for name in super::fonts::sprites(&blob.get(self.id)?) {
                    let id = blob.id_of::<Sprite>(name)?.unwrap_or(Id::MAX);
                    all.extend(Self { tag: Sprite::TAG, id, ..*self }.content(blob, decoder)?);
                }
                Ok(hash::of_bytes(&all))
            }
            tag => Ok(hash::of_bytes(blob.table(tag).bytes(self.id)?)),
        }
    }

    /// For a sprite, a hash of what it was drawn from, if its source is among `sources`.
    pub fn origin(&self, blob: &Blob, sources: &FxHashMap<Id, Source>) -> Result<Option<Hash>> {
        let source = sources.get(&self.id).filter(|_| self.tag == Sprite::TAG);
        source.map(|source| Ok(hash::of_value(&(settings(&blob.get(self.id)?), source.hash)))).transpose()
    }

    /// For a sprite, a hash of how it is stored. Equal ones mean equal content, with nothing decoded.
    pub fn storage(&self, blob: &Blob) -> Result<Option<Hash>> {
        if self.tag != Sprite::TAG {
            return Ok(None);
        }
        let sprite: Sprite = blob.get(self.id)?;
        let place = |image: Image| {
            let parts = match Storage::of(&image) {
                Storage::Chunk { codec, .. } => vec![(Rect::default(), codec)],
                Storage::Stack(id) => {
                    blob.get::<Stack>(id)?.0.iter().map(|layer| (layer.rect, layer.codec)).collect()
                }
            };
            let bytes: Vec<_> =
                stored(blob, &image)?.into_iter().map(|(chunk, part)| (chunk.checksum, part)).collect();
            Ok((parts, bytes, image.rect.size(), image.border, image.encoding))
        };
        let places = images(blob, &sprite)?.into_iter().map(place).collect::<Result<Vec<_>>>()?;
        let offsets: Vec<Vec<_>> =
            sprite.tiers.iter().map(|tier| tier.pieces.iter().map(|piece| piece.offset).collect()).collect();
        Ok(Some(hash::of_value(&(settings(&sprite), places, offsets))))
    }
}

/// One line for each asset, with a hash of its content, for a snapshot test of a game's own art.
///
/// A line changes only when its asset does: packing, the compiler's fingerprint and other assets
/// leave no trace in it. The few sprites whose pixels depend on the processor have a hash of their
/// sources and of the compiler instead, so that every machine gives the same lines.
pub fn digest(blob: &Blob) -> Result<String> {
    let mut sources = Cache::sources(blob);
    sources.retain(|_, source| source.varies);
    let line = |decoder: &mut Decoder, asset: &Asset<'_>| {
        let mut line = format!("{} {}", plural(asset.tag), asset.name.escape_debug());
        if asset.tag == Sprite::TAG {
            let [width, height] = blob.get::<Sprite>(asset.id)?.size;
            _ = write!(line, " {width}x{height}");
        }
        let hash = asset.origin(blob, &sources)?.map_or_else(|| asset.content(blob, decoder), Ok)?;
        _ = writeln!(line, " {:016x}", u128::from_le_bytes(hash) as u64);
        Ok(line)
    };
    assets(blob)?.par_iter().map_init(Decoder::default, line).collect()
}
