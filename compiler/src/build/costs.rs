//! Every asset of a blob, with the room that it takes.

use std::ops::Range;

use deckle_runtime::format::{
    Bucket, Chunk, Draft, GLYPH_PREFIX, Image, Language, Layout, PIXELS, Record, Sheet, SheetFormat, Stack,
    Storage, Tag,
};
use deckle_runtime::{Blob, Font, Id, Result, Sprite, is_part};
use rayon::prelude::*;

use crate::assets::StoredDeck;
use crate::config::StoredAtlas;
use crate::store::Cache;

/// The sections that hold no assets. In all others, each record starts with a name.
const STRUCTURE: [Tag; 11] = [
    StoredAtlas::TAG,
    StoredDeck::TAG,
    Stack::TAG,
    Bucket::TAG,
    Chunk::TAG,
    Cache::TAG,
    Image::TAG,
    PIXELS,
    Sheet::TAG,
    Draft::TAG,
    Language::TAG,
];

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
        let mut cost = Self { bytes: blob.header().blob_len(), ..Self::default() };
        blob.iter().try_for_each(|sheet| {
            sheet.map(|Sheet { size, format, streamed, .. }| cost.add(size, format, streamed))
        })?;
        Ok(cost)
    }

    fn add(&mut self, size: [u32; 2], format: SheetFormat, streamed: bool) {
        let total = if streamed { &mut self.streamed } else { &mut self.resident };
        *total = total.saturating_add(format.bytes(size));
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
                for (chunk, part) in stored(blob, &image)? {
                    cost.bytes += (part.len() as u64).min(chunk.raw_len.into()) * u64::from(chunk.len)
                        / u64::from(chunk.raw_len.max(1));
                }
                if let Some(&(format, streamed)) = formats.get(image.sheet as usize) {
                    cost.add(image.cell().size(), format, streamed);
                }
            }
        }
        Ok(Asset { tag, id, name: table.decode(id)?, cost })
    };
    let sections = blob.header().sections.iter().filter(|section| !STRUCTURE.contains(&section.tag));
    let ids: Vec<(Tag, Id)> =
        sections.flat_map(|section| (0..section.count).map(|id| (section.tag, id))).collect();
    let all: Vec<Asset<'_>> = ids.into_par_iter().map(asset).collect::<Result<_>>()?;
    // Glyphs count for their font. A card's blank is made of the card's own layers.
    let (parts, mut all): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.tag == Sprite::TAG && is_part(it.name));
    for Asset { name, cost, .. } in parts {
        let font = name.strip_prefix(GLYPH_PREFIX).and_then(|name| Some(name.rsplit_once('/')?.0));
        if let Some(Ok(at)) =
            font.map(|font| all.binary_search_by_key(&(Font::TAG, font), |it| (it.tag, it.name)))
        {
            all[at].cost.bytes += cost.bytes;
            all[at].cost.resident = all[at].cost.resident.saturating_add(cost.resident);
        }
    }
    Ok(all)
}

pub fn images(blob: &Blob, sprite: &Sprite<'_>) -> Result<Vec<Image>> {
    sprite
        .tiers
        .iter()
        .chain(&sprite.stand_in)
        .flat_map(|tier| &tier.pieces)
        .map(|piece| blob.get(piece.image))
        .collect()
}

/// The chunks that an image is made from, each with its part of their decompressed bytes.
pub fn stored(blob: &Blob, image: &Image) -> Result<Vec<(Chunk, Range<u32>)>> {
    match Storage::of(image) {
        Storage::Chunk { chunk, at, len, .. } => Ok(vec![(blob.get(chunk)?, at..at.saturating_add(len))]),
        Storage::Stack(id) => {
            let chunks = blob.get::<Stack>(id)?.0.into_iter().map(|layer| blob.get::<Chunk>(layer.chunk));
            chunks.map(|chunk| chunk.map(|chunk| (chunk, 0..chunk.raw_len))).collect()
        }
    }
}
