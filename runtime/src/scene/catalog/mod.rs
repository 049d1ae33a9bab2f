//! Handles, and what they stand for: the records of each sprite in use, decoded once into flat arrays.

mod pieces;
mod read;
mod window;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use self::pieces::{PatchSpec, Piece, Tier};
pub(super) use self::read::Source;
use crate::format::Layout;
use crate::{Error, Filter, Id, Named, Result, Sprite};

/// A blob that was [added](super::Scene::add) to a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlobId(pub(super) u32);

/// A sprite of one renderer. It stands for a name, so it stays good when blobs are added, replaced
/// or removed.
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
    /// The first piece and the size of its first tier.
    first_piece: u32,
    texels: [u16; 2],
    /// Whether that piece is all that it has.
    is_simple: bool,
    /// Without the stand-in.
    tier_count: u8,
    pub filter: Filter,
}

/// A list's rows begin with a placement that shows nothing, whose first row is the size of the frame, and go on
/// with that of the white piece.
pub(super) const WHITE_ROW: u32 = 3;

/// What is known of a [`PatchSpec`], so that it need not be worked out again. 0 stands for nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookup {
    /// Its first row in this frame's list.
    pub row: u32,
    /// One more than the number of its patch.
    pub patch: u32,
}

#[derive(Default)]
pub(crate) struct Catalog {
    /// The blobs, first to last.
    pub sources: Vec<Source>,
    /// The one that all of them are read in, if the game has set one.
    pub language: Option<Arc<str>>,
    /// How many blobs there have been.
    pub serials: u32,
    entries: Vec<Option<Entry>>,
    /// Beside `entries`: what is seldom read.
    details: Vec<(Key, Option<[f32; 4]>)>,
    names: HashMap<Arc<str>, SpriteId>,
    sheets: HashMap<(BlobId, Id), SpriteId>,
    /// For each blob and sprite id, the handle; 0 until it is asked for.
    numbered: Vec<Vec<u32>>,
    pub tiers: Vec<Tier>,
    pub pieces: Vec<Piece>,
    /// Beside `pieces`.
    lookups: Vec<[Lookup; SLOTS]>,
    other_lookups: HashMap<PatchSpec, Lookup>,
    pub generation: u32,
}

impl Catalog {
    pub(crate) fn new() -> Self {
        let mut catalog = Self { entries: vec![None], details: vec![(Key::White, None)], ..Self::default() };
        catalog.entries[0] = Some(catalog.white());
        catalog
    }

    /// Looks every handle up again, after the blobs have changed.
    pub(crate) fn relink(&mut self) -> Result<()> {
        self.generation += 1;
        self.tiers.clear();
        self.pieces.clear();
        self.lookups.clear();
        self.other_lookups.clear();
        self.entries.fill(None);
        self.numbered =
            self.sources.iter().map(|source| vec![0; source.blob.count::<Sprite>() as usize]).collect();
        let mut outcome = Ok(());
        for index in 0..self.entries.len() {
            match self.read(&self.details[index].0.clone()) {
                Ok(Some((entry, insets))) => {
                    (self.entries[index], self.details[index].1) = (Some(entry), insets)
                }
                Ok(None) => {}
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    #[inline]
    pub(crate) fn index_of(&self, id: BlobId) -> Result<usize> {
        self.sources.iter().position(|source| source.id == id).ok_or(Error::Removed)
    }

    /// The index of the last blob that has an asset of kind `T` with this name, and the asset's id.
    pub(crate) fn locate<'a, T: Named<'a>>(&self, name: &str) -> Result<Option<(usize, Id)>> {
        let found = |(index, source): (usize, &Source)| {
            Some(source.blob.id_in(T::TAG, name).transpose()?.map(|id| (index, id)))
        };
        self.sources.iter().enumerate().rev().find_map(found).transpose()
    }

    pub(crate) fn named(&mut self, name: &str) -> Result<Option<SpriteId>> {
        match self.names.get(name) {
            Some(&sprite) => Ok(self.entry(sprite).map(|_| sprite)),
            None => self.keyed(Key::Name(name.into())),
        }
    }

    #[inline]
    pub(crate) fn numbered(&mut self, source: usize, id: Id) -> Result<SpriteId> {
        if let Some(&known @ 1..) = self.numbered[source].get(id as usize) {
            return Ok(SpriteId(known));
        }
        let blob = self.sources[source].blob.clone();
        let sprite = self.named(blob.name_of::<Sprite>(id)?)?;
        let sprite = sprite.ok_or_else(|| Error::damaged("a sprite is missing from the index of names"))?;
        self.numbered[source][id as usize] = sprite.0;
        Ok(sprite)
    }

    pub(crate) fn keyed(&mut self, key: Key) -> Result<Option<SpriteId>> {
        if let Key::Sheet(blob, sheet) = key
            && let Some(&sprite) = self.sheets.get(&(blob, sheet))
        {
            return Ok(self.entry(sprite).map(|_| sprite));
        }
        let Some((entry, insets)) = self.read(&key)? else { return Ok(None) };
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

    /// The images of a sprite at all sizes, each after the serial number of its blob.
    pub(crate) fn images_of(&self, sprite: SpriteId) -> impl Iterator<Item = (u32, Id)> {
        let pieces =
            self.tiers_of(sprite).iter().flat_map(Tier::pieces).map(|piece| &self.pieces[piece as usize]);
        pieces.map(|piece| (self.sources[piece.source as usize].serial, piece.image))
    }

    /// The patch of a spec, if it has ever had one.
    pub(crate) fn known_patch(&self, spec: PatchSpec) -> Option<u32> {
        let lookup = slot(spec).map(|slot| &self.lookups[spec.piece as usize][slot]);
        lookup.or_else(|| self.other_lookups.get(&spec))?.patch.checked_sub(1)
    }

    #[inline(always)]
    pub(crate) fn lookup(&mut self, spec: PatchSpec) -> &mut Lookup {
        match slot(spec) {
            Some(slot) => &mut self.lookups[spec.piece as usize][slot],
            None => other_lookup(&mut self.other_lookups, spec),
        }
    }
}

/// How many lookups stand beside each piece.
const SLOTS: usize = 6;

/// Which of the lookups beside its piece is a spec's: it is halved evenly, and does not repeat.
#[inline(always)]
fn slot(PatchSpec { halvings: [across, down], repeat, .. }: PatchSpec) -> Option<usize> {
    Some(usize::from(across)).filter(|&slot| across == down && repeat == [false; 2] && slot < SLOTS)
}

#[inline(never)]
fn other_lookup(lookups: &mut HashMap<PatchSpec, Lookup>, spec: PatchSpec) -> &mut Lookup {
    lookups.entry(spec).or_default()
}
