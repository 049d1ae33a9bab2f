//! Every asset of a blob, with what it costs and a hash of what it is.

use std::fmt::Write;

use deckle_runtime::format::{Bucket, Chunk, Image, PIXELS, Record, Sheet, Tag};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Id, Result, Sequence, Sprite};
use rayon::prelude::*;

use super::kinds::{KINDS, PARTS};
use crate::config::Atlas;
use crate::hash::{self, Hash};
use crate::store::Cache;

/// The sections that hold no assets. In all others, each record starts with a name.
const STRUCTURE: [Tag; 7] = [Atlas::TAG, Bucket::TAG, Chunk::TAG, Cache::TAG, Image::TAG, PIXELS, Sheet::TAG];

/// Room, in bytes. Pixels that several sprites share count in full for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// In the blob. A sprite's part of a chunk that it shares is estimated from its size.
    pub bytes: u64,
    /// On the GPU, in shared sheets.
    pub resident: u64,
    /// On the GPU, while all of it is streamed in.
    pub streamed: u64,
}

impl Cost {
    pub(crate) fn of_blob(blob: &Blob) -> Result<Self> {
        let mut cost = Self { bytes: blob.as_bytes().len() as u64, ..Self::default() };
        blob.iter().try_for_each(|sheet| sheet.map(|sheet| cost.add(&sheet)))?;
        Ok(cost)
    }

    fn add(&mut self, sheet: &Sheet) {
        let total = if sheet.streamed { &mut self.streamed } else { &mut self.resident };
        *total = total.saturating_add(sheet.gpu_bytes());
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Asset<'a> {
    pub tag: Tag,
    pub id: Id,
    pub name: &'a str,
    pub cost: Cost,
}

/// Sorted by section, then by name.
pub fn assets(blob: &Blob) -> Result<Vec<Asset<'_>>> {
    let formats = blob
        .iter::<Sheet>()
        .map(|sheet| sheet.map(|sheet| (sheet.format, sheet.streamed)))
        .collect::<Result<Vec<_>>>()?;
    let asset = |(tag, id): (Tag, Id)| {
        let table = blob.table(tag);
        let mut cost = Cost { bytes: table.bytes(id)?.len() as u64, ..Cost::default() };
        if tag == Sprite::TAG {
            for image in images(blob, &blob.get(id)?)? {
                let chunk: Chunk = blob.get(image.chunk)?;
                cost.bytes += image.stored_len().min(chunk.raw_len.into()) * u64::from(chunk.len)
                    / u64::from(chunk.raw_len.max(1));
                if let Some(&(format, streamed)) = formats.get(image.sheet as usize) {
                    cost.add(&Sheet { size: image.cell().size(), format, streamed, images: Vec::new() });
                }
            }
        }
        Ok(Asset { tag, id, name: table.decode(id)?, cost })
    };
    let sections = blob.header().sections.iter().filter(|section| !STRUCTURE.contains(&section.tag));
    let ids: Vec<(Tag, Id)> =
        sections.flat_map(|section| (0..section.count).map(|id| (section.tag, id))).collect();
    ids.into_par_iter().map(asset).collect()
}

fn images(blob: &Blob, sprite: &Sprite<'_>) -> Result<Vec<Image>> {
    sprite
        .tiers
        .iter()
        .chain(&sprite.stand_in)
        .flat_map(|tier| &tier.pieces)
        .map(|piece| blob.get(piece.image))
        .collect()
}

/// The word for the assets in a section.
pub fn kind_of(tag: Tag) -> String {
    let mut words = KINDS.iter().map(|kind| (kind.tag, kind.plural)).chain(PARTS);
    words.find(|word| word.0 == tag).map_or(tag.escape_ascii().to_string(), |word| word.1.into())
}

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
                let Sequence { fps, frames, .. } = blob.get(self.id)?;
                let names =
                    frames.iter().map(|&id| blob.name_of::<Sprite>(id)).collect::<Result<Vec<_>>>()?;
                Ok(hash::of_value(&(fps, names)))
            }
            tag => Ok(hash::of_bytes(blob.table(tag).bytes(self.id)?)),
        }
    }

    /// For a sprite, a hash of how it is stored. Equal ones mean equal content, with nothing decoded.
    pub fn storage(&self, blob: &Blob) -> Result<Option<Hash>> {
        if self.tag != Sprite::TAG {
            return Ok(None);
        }
        let sprite: Sprite = blob.get(self.id)?;
        let place = |image: Image| {
            Ok((
                blob.get::<Chunk>(image.chunk)?.checksum,
                image.at,
                image.rect.size(),
                image.border,
                image.encoding,
            ))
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
/// leave no trace in it.
pub fn digest(blob: &Blob) -> Result<String> {
    let line = |decoder: &mut Decoder, asset: &Asset<'_>| {
        let mut line = format!("{} {}", kind_of(asset.tag), asset.name.escape_debug());
        if asset.tag == Sprite::TAG {
            let [width, height] = blob.get::<Sprite>(asset.id)?.size;
            _ = write!(line, " {width}x{height}");
        }
        _ = writeln!(line, " {:016x}", u128::from_le_bytes(asset.content(blob, decoder)?) as u64);
        Ok(line)
    };
    assets(blob)?.par_iter().map_init(Decoder::default, line).collect()
}
