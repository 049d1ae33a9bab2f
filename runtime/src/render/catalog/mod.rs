//! Handles, and what they stand for: the records of each sprite in use, decoded once into flat arrays.

mod pieces;
mod read;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use self::pieces::{Piece, Tier};
use super::residency::{BlobId, Source};
use crate::{Error, Filter, Id, Result, Sprite};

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
pub(crate) enum Key {
    White,
    Name(Arc<str>),
    Sheet(BlobId, Id),
}

/// All that an ordinary draw reads of a sprite: half a cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Entry {
    pub size: [f32; 2],
    pub pivot: [f32; 2],
    first_tier: u32,
    /// Its piece, if it has one tier and that has one piece.
    only_piece: Option<u32>,
    /// Without the stand-in.
    pub tier_count: u8,
    pub filter: Filter,
}

pub(crate) struct Catalog {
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
    pub(crate) const WHITE_PIECE: u32 = 0;

    pub(crate) fn new() -> Self {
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
    pub(crate) fn relink(&mut self, sources: &[Source]) -> Result<()> {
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

    pub(crate) fn named(&mut self, sources: &[Source], name: &str) -> Result<Option<SpriteId>> {
        match self.names.get(name) {
            Some(&sprite) => Ok(self.entry(sprite).map(|_| sprite)),
            None => self.keyed(sources, Key::Name(name.into())),
        }
    }

    #[inline]
    pub(crate) fn numbered(&mut self, sources: &[Source], source: usize, id: Id) -> Result<SpriteId> {
        if let Some(&known @ 1..) = self.numbered[source].get(id as usize) {
            return Ok(SpriteId(known));
        }
        let sprite = self.named(sources, sources[source].blob.name_of::<Sprite>(id)?)?;
        let sprite = sprite.ok_or_else(|| Error::damaged("a sprite is missing from the index of names"))?;
        self.numbered[source][id as usize] = sprite.0;
        Ok(sprite)
    }

    pub(crate) fn keyed(&mut self, sources: &[Source], key: Key) -> Result<Option<SpriteId>> {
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
    pub(crate) fn entry(&self, sprite: SpriteId) -> Option<&Entry> {
        self.entries.get(sprite.0 as usize)?.as_ref()
    }

    #[inline]
    pub(crate) fn nine_slice(&self, sprite: SpriteId) -> Option<[f32; 4]> {
        self.details[sprite.0 as usize].1
    }

    pub(crate) fn info(&self, sprite: SpriteId) -> Option<SpriteInfo> {
        let &Entry { size, pivot, filter, .. } = self.entry(sprite)?;
        Some(SpriteInfo { size, pivot, nine_slice: self.nine_slice(sprite), filter })
    }
}
