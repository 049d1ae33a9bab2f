//! Handles, and what they stand for: the records of each sprite in use, decoded once into flat arrays.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::Bounds;
use super::residency::{BlobId, ImageKey, Source, uploaded};
use crate::format::{self, Encoding, Image, MAX_SIDE, Rect, Sheet};
use crate::{Error, Filter, Id, Result, Sprite};

/// A tier serves until it would be enlarged by more than this, squared: 2%, which rounding can cause.
const ENLARGEMENT_SQUARED: f32 = 1.04;

/// A sprite of one [`Renderer`](super::Renderer). It stands for a name, so it stays good when blobs
/// are added, replaced or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpriteId(u32);

impl SpriteId {
    /// One white pixel that every renderer has: tint it for plain rectangles, lines and triangles.
    pub const WHITE: Self = Self(0);
}

/// What a game needs in order to lay a sprite out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpriteInfo {
    /// Width and height before trimming, in logical pixels.
    pub size: [f32; 2],
    /// The pivot, in fractions of `size` from the top left.
    pub pivot: [f32; 2],
    /// The left, top, right and bottom edges that do not stretch.
    pub nine_slice: Option<[f32; 4]>,
    /// How it is sampled, unless a draw says otherwise.
    pub filter: Filter,
}

/// What a handle stands for.
#[derive(Clone)]
pub(super) enum Key {
    White,
    Name(Arc<str>),
    Sheet(BlobId, Id),
}

/// All that an ordinary draw reads of a sprite: half a cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Entry {
    pub size: [f32; 2],
    pub pivot: [f32; 2],
    first_tier: u32,
    /// Its piece, if it has one tier and that has one piece.
    only_piece: Option<u32>,
    /// Without the stand-in.
    pub tier_count: u8,
    pub filter: Filter,
}

#[derive(Clone, Copy)]
pub(super) struct Tier {
    pub size: [u16; 2],
    first_piece: u32,
    pub piece_count: u32,
    /// How many tiers of the same sprite come before it in the array.
    pub finer: u8,
    /// How many come after it; the last is the stand-in, if there is one.
    pub coarser: u8,
}

impl Tier {
    pub(super) fn pieces(&self) -> Range<u32> {
        self.first_piece..self.first_piece + self.piece_count
    }
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub image: ImageKey,
    pub tier: u32,
    /// Where the image lies in the tier.
    pub offset: [u16; 2],
    pub size: [u16; 2],
    pub joined: [bool; 4],
    pub streamed: bool,
    pub bc7: bool,
    /// The columns and rows of border that are uploaded with it.
    margin: [u8; 2],
    /// Lets a sum over a frame count the piece once.
    pub counted: u32,
}

impl Piece {
    /// The room that its image takes on a page.
    pub(super) fn area(&self) -> [u32; 2] {
        [0, 1].map(|i| u32::from(self.size[i]) + u32::from(self.margin[i]))
    }
}

pub(super) struct Catalog {
    entries: Vec<Option<Entry>>,
    /// Beside `entries`: what is seldom read.
    details: Vec<(Key, Option<[f32; 4]>)>,
    names: HashMap<Arc<str>, SpriteId>,
    sheets: HashMap<(BlobId, Id), SpriteId>,
    /// For each blob and sprite id, the handle; 0 until it is asked for.
    numbered: Vec<Vec<u32>>,
    pub tiers: Vec<Tier>,
    pub pieces: Vec<Piece>,
    /// Beside `pieces`: the number that each had in the last frame that drew it, counted on from
    /// frame to frame, so that none has to be reset.
    pub use_numbers: Vec<u64>,
    pub generation: u32,
}

impl Catalog {
    /// The piece of [`SpriteId::WHITE`], which has no image.
    pub(super) const WHITE_PIECE: u32 = 0;

    pub(super) fn new() -> Self {
        let mut catalog = Self {
            entries: vec![None],
            details: vec![(Key::White, None)],
            names: HashMap::new(),
            sheets: HashMap::new(),
            numbered: Vec::new(),
            tiers: Vec::new(),
            pieces: Vec::new(),
            use_numbers: Vec::new(),
            generation: 0,
        };
        catalog.entries[0] = Some(catalog.white());
        catalog
    }

    /// Looks every handle up again, after the blobs have changed.
    pub(super) fn relink(&mut self, sources: &[Source]) -> Result<()> {
        self.generation += 1;
        self.tiers.clear();
        self.pieces.clear();
        self.use_numbers.clear();
        self.entries.fill(None);
        self.numbered =
            sources.iter().map(|source| vec![0; source.blob.count::<Sprite>() as usize]).collect();
        let mut outcome = Ok(());
        for index in 0..self.entries.len() {
            match self.read(sources, &self.details[index].0.clone()) {
                Ok(Some((entry, insets))) => {
                    (self.entries[index], self.details[index].1) = (Some(entry), insets)
                }
                Ok(None) => {}
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    pub(super) fn named(&mut self, sources: &[Source], name: &str) -> Result<Option<SpriteId>> {
        match self.names.get(name) {
            Some(&sprite) => Ok(self.entry(sprite).map(|_| sprite)),
            None => self.keyed(sources, Key::Name(name.into())),
        }
    }

    #[inline]
    pub(super) fn numbered(&mut self, sources: &[Source], source: usize, id: Id) -> Result<SpriteId> {
        if let Some(&known @ 1..) = self.numbered[source].get(id as usize) {
            return Ok(SpriteId(known));
        }
        let sprite = self.named(sources, sources[source].blob.name_of::<Sprite>(id)?)?;
        let sprite = sprite.ok_or_else(|| Error::damaged("a sprite is missing from the index of names"))?;
        self.numbered[source][id as usize] = sprite.0;
        Ok(sprite)
    }

    pub(super) fn keyed(&mut self, sources: &[Source], key: Key) -> Result<Option<SpriteId>> {
        if let Key::Sheet(blob, sheet) = key
            && let Some(&sprite) = self.sheets.get(&(blob, sheet))
        {
            return Ok(self.entry(sprite).map(|_| sprite));
        }
        let Some((entry, insets)) = self.read(sources, &key)? else { return Ok(None) };
        let sprite = SpriteId(self.entries.len() as u32);
        match &key {
            Key::White => None,
            Key::Name(name) => self.names.insert(name.clone(), sprite),
            Key::Sheet(blob, sheet) => self.sheets.insert((*blob, *sheet), sprite),
        };
        self.entries.push(Some(entry));
        self.details.push((key, insets));
        Ok(Some(sprite))
    }

    #[inline(always)]
    pub(super) fn entry(&self, sprite: SpriteId) -> Option<&Entry> {
        self.entries.get(sprite.0 as usize)?.as_ref()
    }

    #[inline]
    pub(super) fn nine_slice(&self, sprite: SpriteId) -> Option<[f32; 4]> {
        self.details[sprite.0 as usize].1
    }

    pub(super) fn info(&self, sprite: SpriteId) -> Option<SpriteInfo> {
        let &Entry { size, pivot, filter, .. } = self.entry(sprite)?;
        Some(SpriteInfo { size, pivot, nine_slice: self.nine_slice(sprite), filter })
    }

    /// The images of all tiers of a sprite.
    pub(super) fn images(&self, sprite: SpriteId) -> impl Iterator<Item = ImageKey> {
        let first =
            self.entry(sprite).filter(|entry| entry.tier_count > 0).map(|entry| entry.first_tier as usize);
        let tiers = first
            .into_iter()
            .flat_map(|first| &self.tiers[first..=first + self.tiers[first].coarser as usize]);
        tiers.flat_map(Tier::pieces).map(|piece| self.pieces[piece as usize].image)
    }

    /// The smallest tier that fills a size on screen, given squared.
    #[inline]
    pub(super) fn tier_for(&self, entry: &Entry, detail: [f32; 2]) -> Option<Tier> {
        let tiers = &self.tiers[entry.first_tier as usize..][..entry.tier_count.into()];
        let fills =
            |tier: &&Tier| (0..2).all(|i| f32::from(tier.size[i]).powi(2) * ENLARGEMENT_SQUARED >= detail[i]);
        tiers.iter().rev().find(fills).or(tiers.first()).copied()
    }

    /// The piece to draw at a size on screen, given squared, if one is all that it takes.
    #[inline(always)]
    pub(super) fn sole_piece(&self, entry: &Entry, detail: [f32; 2]) -> Option<u32> {
        if entry.only_piece.is_some() {
            return entry.only_piece;
        }
        let tier = self.tier_for(entry, detail)?;
        (tier.piece_count == 1).then_some(tier.first_piece)
    }

    /// The part of its sprite that a piece answers for, in fractions of the untrimmed size: up to
    /// where another joins it, and otherwise without end.
    #[inline(always)]
    pub(super) fn domain(&self, piece: u32) -> Bounds {
        let Piece { joined, offset, size, tier, .. } = self.pieces[piece as usize];
        let mut domain = Bounds::EVERYWHERE;
        for i in (0..2).filter(|_| joined != [false; 4]) {
            let fraction = |pixels: u16| f32::from(pixels) / f32::from(self.tiers[tier as usize].size[i]);
            if joined[i] {
                domain.min[i] = fraction(offset[i] + 1);
            }
            if joined[i + 2] {
                domain.max[i] = fraction(offset[i] + size[i] - 1);
            }
        }
        domain
    }

    /// The part of its sprite that a piece can colour: its image, and the widest filter's reach.
    pub(super) fn reach(&self, piece: u32) -> Bounds {
        const FILTER_TEXELS: f32 = 8.0;
        let Piece { offset, size, tier, .. } = self.pieces[piece as usize];
        let whole = self.tiers[tier as usize].size.map(f32::from);
        let min = [0, 1].map(|i| (f32::from(offset[i]) - FILTER_TEXELS) / whole[i]);
        let max = [0, 1].map(|i| (f32::from(offset[i] + size[i]) + FILTER_TEXELS) / whole[i]);
        Bounds { min, max }.intersect(&self.domain(piece))
    }

    /// The piece of another tier of the same sprite that can be shown in place of `piece`.
    pub(super) fn substitute(&self, piece: u32, tier: u32) -> Option<u32> {
        if self.pieces[piece as usize].tier == tier {
            return Some(piece);
        }
        // Tiers are rounded to whole pixels, so their cuts can lie one apart.
        let (Bounds { min, max }, tier) = (self.domain(piece), self.tiers[tier as usize]);
        let pixel = tier.size.map(|side| f32::from(side).recip());
        let core = Bounds { min: [0, 1].map(|i| min[i] + pixel[i]), max: [0, 1].map(|i| max[i] - pixel[i]) };
        // Pieces run row by row, and a map has thousands.
        let above = |other: &Piece| {
            other.joined[3] && f32::from(other.offset[1] + other.size[1]) * pixel[1] < core.max[1]
        };
        let skipped =
            self.pieces[tier.first_piece as usize..][..tier.piece_count as usize].partition_point(above);
        let mut rows =
            tier.pieces().skip(skipped).take_while(|&other| self.domain(other).min[1] <= core.min[1]);
        rows.find(|&other| self.domain(other).contains(&core))
    }

    fn white(&mut self) -> Entry {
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
    fn read(&mut self, sources: &[Source], key: &Key) -> Result<Option<(Entry, Option<[f32; 4]>)>> {
        if let Key::White = key {
            return Ok(Some((self.white(), None)));
        }
        for (index, source) in sources.iter().enumerate().rev() {
            let sprite = match *key {
                Key::Name(ref name) => source.blob.find(name)?,
                Key::Sheet(blob, id) if blob == source.id && id < source.blob.count::<Sheet>() => {
                    Some(sheet_as_sprite(source, id)?)
                }
                _ => None,
            };
            if let Some(sprite) = sprite {
                let insets = sprite.nine_slice.map(|insets| insets.map(|inset| inset as f32));
                return Ok(Some((self.flatten(source, index as u32, &sprite)?, insets)));
            }
        }
        Ok(None)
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
