//! Decodes the records of a sprite into the catalog's arrays.

use super::{BlobId, Catalog, Entry, Key, Piece, Tier};
use crate::format::{self, Image, MAX_SIDE, Rect, Sheet};
use crate::pixels::decoder::is_sound;
use crate::{Blob, Error, Filter, Id, Result, Sprite};

/// One blob of a scene.
pub(crate) struct Source {
    pub id: BlobId,
    /// Unlike the id, it is not handed on to a blob that replaces this one.
    pub serial: u32,
    pub blob: Blob,
}

impl Catalog {
    /// The first piece, which has no image, and whose rows every list begins with.
    pub(super) fn white(&mut self) -> Entry {
        self.tiers.push(Tier { size: [1; 2], first_piece: 0, piece_count: 1, finer: 0, coarser: 0 });
        self.pieces.push(Piece { size: [1; 2], ..Piece::default() });
        self.lookups.push([super::Lookup { row: super::WHITE_ROW, patch: 0 }; _]);
        let (size, pivot, texels, filter) = ([1.0; 2], [0.5; 2], [1; 2], Filter::Nearest);
        Entry { size, pivot, first_tier: 0, first_piece: 0, texels, is_simple: true, tier_count: 1, filter }
    }

    /// Decodes what `key` stands for, from the last blob that has it.
    pub(super) fn read(&mut self, key: &Key) -> Result<Option<(Entry, Option<[f32; 4]>)>> {
        let found = match *key {
            Key::White => return Ok(Some((self.white(), None))),
            Key::Name(ref name) => self.locate::<Sprite>(name)?,
            Key::Sheet(blob, id) => {
                let has_it = |&index: &usize| id < self.sources[index].blob.count::<Sheet>();
                self.index_of(blob).ok().filter(has_it).map(|index| (index, id))
            }
        };
        let Some((source, id)) = found else { return Ok(None) };
        let blob = self.sources[source].blob.clone();
        let sprite = if let Key::Sheet(..) = key { sheet_as_sprite(&blob, id)? } else { blob.get(id)? };
        let insets = sprite.nine_slice.map(|insets| insets.map(|inset| inset as f32));
        Ok(Some((self.flatten(source, &sprite)?, insets)))
    }

    fn flatten(&mut self, source: usize, sprite: &Sprite) -> Result<Entry> {
        let unsound = || Error::damaged(format!("the tiers of `{}` make no sense", sprite.name));
        let levels = sprite.tiers.iter().chain(&sprite.stand_in);
        let count = u8::try_from(levels.clone().count()).map_err(|_| unsound())?;
        // Nothing is added until all of them have arrived.
        let images = levels
            .clone()
            .flat_map(|tier| &tier.pieces)
            .map(|piece| self.sources[source].blob.get(piece.image));
        let mut images = images.collect::<Result<Vec<Image>>>()?.into_iter();
        let (first_tier, first_piece) = (self.tiers.len() as u32, self.pieces.len() as u32);
        for (finer, tier) in (0..count).zip(levels) {
            let first_piece = self.pieces.len() as u32;
            if !tier.size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
                return Err(unsound());
            }
            for (piece, image) in tier.pieces.iter().zip(&mut images) {
                let area = Rect::new(piece.offset, image.rect.size());
                if !area.fits(tier.size) || piece.drawn(area).size().contains(&0) || !is_sound(&image) {
                    return Err(unsound());
                }
                self.lookups.push(Default::default());
                self.pieces.push(Piece {
                    source: source as u32,
                    image: piece.image,
                    chunk: image.storage.batch(),
                    tier: self.tiers.len() as u32,
                    offset: piece.offset.map(|n| n as u16),
                    size: area.size().map(|n| n as u16),
                    joined: piece.joined,
                    streamed: sprite.stand_in.is_some(),
                    format: image.encoding.format(),
                    border: image.border,
                });
            }
            let (size, piece_count) = (tier.size.map(|n| n as u16), tier.pieces.len() as u32);
            self.tiers.push(Tier { size, first_piece, piece_count, finer, coarser: count - 1 - finer });
        }
        Ok(Entry {
            size: sprite.size.map(|side| side as f32),
            pivot: sprite.pivot,
            first_tier,
            first_piece,
            texels: sprite.tiers.first().map_or([0; 2], |tier| tier.size.map(|n| n as u16)),
            is_simple: matches!(&sprite.tiers[..], [tier] if tier.pieces.len() == 1),
            tier_count: sprite.tiers.len() as u8,
            filter: sprite.filter,
        })
    }
}

/// A sheet is a sprite whose pieces are its images.
fn sheet_as_sprite(blob: &Blob, id: Id) -> Result<Sprite<'static>> {
    let Sheet { size, images, .. } = blob.get(id)?;
    let piece = |image| {
        let Image { rect, .. } = blob.get(image)?;
        Ok(format::Piece { image, offset: [rect.x, rect.y], joined: [false; 4] })
    };
    Ok(Sprite {
        name: "a sheet",
        size,
        pivot: [0.0; 2],
        nine_slice: None,
        filter: Filter::Linear,
        group: None,
        tiers: vec![format::Tier { size, pieces: images.into_iter().map(piece).collect::<Result<_>>()? }],
        stand_in: None,
    })
}
