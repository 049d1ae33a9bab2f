//! Decodes the records of a sprite into the catalog's arrays.

use super::{Catalog, Entry, Key, Piece, Tier};
use crate::format::{self, Encoding, Image, MAX_SIDE, Rect, Sheet};
use crate::render::residency::{ImageKey, Source, uploaded};
use crate::{Error, Filter, Id, Result, Sprite};

impl Catalog {
    pub(super) fn white(&mut self) -> Entry {
        self.tiers.push(Tier { size: [1; 2], first_piece: 0, piece_count: 1, finer: 0, coarser: 0 });
        self.pieces.push(Piece {
            image: ImageKey { source: u32::MAX, id: 0 },
            tier: 0,
            offset: [0; 2],
            size: [1; 2],
            joined: [false; 4],
            streamed: false,
            bc7: false,
            margin: [0; 2],
            counted: 0,
        });
        self.use_numbers.push(0);
        let (size, pivot, only_piece) = ([1.0; 2], [0.5; 2], Some(Self::WHITE_PIECE));
        Entry { size, pivot, first_tier: 0, only_piece, tier_count: 1, filter: Filter::Nearest }
    }

    /// Decodes what `key` stands for, from the last blob that has it.
    pub(super) fn read(
        &mut self,
        sources: &[Source],
        key: &Key,
    ) -> Result<Option<(Entry, Option<[f32; 4]>)>> {
        let found = match *key {
            Key::White => return Ok(Some((self.white(), None))),
            Key::Name(ref name) => Source::find::<Sprite>(sources, name)?,
            Key::Sheet(blob, id) => {
                let index =
                    sources.iter().position(|source| source.id == blob && id < source.blob.count::<Sheet>());
                index
                    .map(|index| sheet_as_sprite(&sources[index], id).map(|sheet| (index, sheet)))
                    .transpose()?
            }
        };
        let Some((index, sprite)) = found else { return Ok(None) };
        let insets = sprite.nine_slice.map(|insets| insets.map(|inset| inset as f32));
        Ok(Some((self.flatten(&sources[index], index as u32, &sprite)?, insets)))
    }

    fn flatten(&mut self, source: &Source, index: u32, sprite: &Sprite) -> Result<Entry> {
        let unsound = || Error::damaged(format!("the tiers of `{}` make no sense", sprite.name));
        let levels = sprite.tiers.iter().chain(&sprite.stand_in);
        let count = u8::try_from(levels.clone().count()).map_err(|_| unsound())?;
        let (first_tier, first_piece) = (self.tiers.len() as u32, self.pieces.len() as u32);
        for (finer, tier) in (0..count).zip(levels) {
            let first_piece = self.pieces.len() as u32;
            for piece in &tier.pieces {
                let image: Image = source.blob.get(piece.image)?;
                let area = Rect::new(piece.offset, image.rect.size());
                if !area.fits(tier.size)
                    || area.size().contains(&0)
                    || tier.size.iter().any(|&n| n > MAX_SIDE)
                {
                    return Err(unsound());
                }
                self.use_numbers.push(0);
                self.pieces.push(Piece {
                    image: ImageKey { source: index, id: piece.image },
                    tier: self.tiers.len() as u32,
                    offset: piece.offset.map(|n| n as u16),
                    size: area.size().map(|n| n as u16),
                    joined: piece.joined,
                    streamed: image.sheet >= source.shared_count,
                    bc7: image.encoding == Encoding::Bc7,
                    margin: [0, 1].map(|i| (uploaded(&image).size()[i] - area.size()[i]) as u8),
                    counted: 0,
                });
            }
            let (size, piece_count) = (tier.size.map(|n| n as u16), tier.pieces.len() as u32);
            self.tiers.push(Tier { size, first_piece, piece_count, finer, coarser: count - 1 - finer });
        }
        Ok(Entry {
            size: sprite.size.map(|side| side as f32),
            pivot: sprite.pivot,
            first_tier,
            only_piece: matches!(&sprite.tiers[..], [tier] if tier.pieces.len() == 1).then_some(first_piece),
            tier_count: sprite.tiers.len() as u8,
            filter: sprite.filter,
        })
    }
}

/// A sheet is a sprite whose pieces are its images.
fn sheet_as_sprite(source: &Source, id: Id) -> Result<Sprite<'static>> {
    let Sheet { size, images, .. } = source.blob.get(id)?;
    let piece = |image| {
        let Image { rect, .. } = source.blob.get(image)?;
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
