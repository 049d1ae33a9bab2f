//! The tiers of a sprite and their pieces: which to draw, and what part of the sprite each answers for.

use std::ops::Range;

use super::{Catalog, Entry, SpriteId};
use crate::Id;
use crate::format::SheetFormat;
use crate::scene::Bounds;

/// A tier serves until it would be enlarged by more than this, squared: 2%, which rounding can cause.
const ENLARGEMENT_SQUARED: f32 = 1.04;

/// The most halvings along an axis: the sum of a block must fit 32 bits.
const MAX_HALVINGS: u32 = 12;

#[derive(Clone, Copy)]
pub(crate) struct Tier {
    pub size: [u16; 2],
    pub(super) first_piece: u32,
    pub piece_count: u32,
    /// How many tiers of the same sprite come before it in the array.
    pub finer: u8,
    /// How many come after it; the last is the stand-in, if there is one.
    pub coarser: u8,
}

impl Tier {
    pub(crate) fn pieces(&self) -> Range<u32> {
        self.first_piece..self.first_piece + self.piece_count
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Piece {
    pub source: u32,
    pub image: Id,
    pub chunk: Id,
    pub tier: u32,
    /// Where the image lies in the tier.
    pub offset: [u16; 2],
    pub size: [u16; 2],
    pub joined: [bool; 4],
    pub streamed: bool,
    /// The format of its image, and the border that a compressed one is stored with.
    pub format: SheetFormat,
    pub border: [u8; 4],
}

/// Which patch a draw needs: a piece, and how it is sized and repeated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PatchSpec {
    pub piece: u32,
    /// How often its width and its height are halved.
    pub halvings: [u8; 2],
    /// Whether its sprite repeats, across and down.
    pub repeat: [bool; 2],
}

impl PatchSpec {
    #[inline(always)]
    pub(crate) fn new(piece: u32, halvings: [u8; 2]) -> Self {
        Self { piece, halvings, repeat: [false; 2] }
    }
}

/// Whether so many texels fill a size on screen. Such a size, a *detail*, is always given squared.
#[inline]
fn fills(texels: [u16; 2], detail: [f32; 2]) -> bool {
    (0..2).all(|i| f32::from(texels[i]).powi(2) * ENLARGEMENT_SQUARED >= detail[i])
}

/// How often so many texels can be halved, and still fill a size on screen.
#[inline(always)]
fn halvings(texels: [u16; 2], detail: [f32; 2]) -> [u8; 2] {
    let along = |i: usize| {
        // The bits of a float rise with it, by 2 to the 23rd for each doubling. Those of a square take two.
        let has = (f32::from(texels[i]).powi(2) * ENLARGEMENT_SQUARED).to_bits();
        (has.saturating_sub(detail[i].to_bits().max(1f32.to_bits())) >> 24).min(MAX_HALVINGS) as u8
    };
    [along(0), along(1)]
}

impl Catalog {
    /// The smallest tier that fills a size on screen, and, if it may be `halved`, how often it can be.
    #[inline]
    pub(crate) fn tier_for(&self, entry: &Entry, detail: [f32; 2], halved: bool) -> Option<(Tier, [u8; 2])> {
        let tiers = &self.tiers[entry.first_tier as usize..][..entry.tier_count.into()];
        let tier = tiers.iter().rev().find(|tier| fills(tier.size, detail)).or(tiers.first())?;
        Some((*tier, if halved { halvings(tier.size, detail) } else { [0; 2] }))
    }

    /// What to draw at a size on screen, if one piece is all that it takes.
    #[inline(always)]
    pub(crate) fn sole_piece(&self, entry: &Entry, detail: [f32; 2], halved: bool) -> Option<PatchSpec> {
        if entry.is_simple {
            return Some(PatchSpec::new(
                entry.first_piece,
                if halved { halvings(entry.texels, detail) } else { [0; 2] },
            ));
        }
        let (tier, halvings) = self.tier_for(entry, detail, halved)?;
        (tier.piece_count == 1).then_some(PatchSpec::new(tier.first_piece, halvings))
    }

    /// All tiers of a sprite, with its stand-in.
    pub(crate) fn tiers_of(&self, sprite: SpriteId) -> &[Tier] {
        let first = self.entry(sprite).filter(|entry| entry.tier_count > 0 && sprite != SpriteId::WHITE);
        first
            .map(|entry| entry.first_tier as usize)
            .map_or(&[], |first| &self.tiers[first..=first + usize::from(self.tiers[first].coarser)])
    }

    /// The tier of a piece.
    #[inline]
    pub(crate) fn tier(&self, spec: PatchSpec) -> &Tier {
        &self.tiers[self.pieces[spec.piece as usize].tier as usize]
    }

    /// The texels across and down its whole sprite, after its halvings.
    #[inline]
    pub(crate) fn texels(&self, spec: PatchSpec) -> [f32; 2] {
        let size = self.tier(spec).size;
        [0, 1].map(|i| f32::from(size[i]) / (1u32 << spec.halvings[i]) as f32)
    }

    /// The same at a size that is halved `steps` more times, from the smallest tier that fills that.
    pub(crate) fn lowered(&self, spec: PatchSpec, steps: u8) -> PatchSpec {
        let detail = self.texels(spec).map(|side| (side / (1u32 << steps) as f32).powi(2));
        self.smallest(spec, detail, |tier| fills(tier.size, detail))
    }

    /// The same from its smallest tier, which is cheap enough to decode in the middle of a frame.
    pub(crate) fn stand_in(&self, spec: PatchSpec) -> PatchSpec {
        self.smallest(spec, self.texels(spec).map(|side| side * side), |_| true)
    }

    fn smallest(&self, spec: PatchSpec, detail: [f32; 2], serves: impl Fn(&Tier) -> bool) -> PatchSpec {
        let own = self.pieces[spec.piece as usize].tier;
        let tiers = (own..=own + u32::from(self.tier(spec).coarser)).rev();
        let mut serving = tiers.filter(|&tier| serves(&self.tiers[tier as usize]));
        let piece = serving.find_map(|tier| self.substitute(spec.piece, tier)).unwrap_or(spec.piece);
        PatchSpec { piece, halvings: halvings(self.tier(PatchSpec { piece, ..spec }).size, detail), ..spec }
    }

    /// The part of its sprite that a piece answers for, in fractions of the untrimmed size: up to
    /// where another joins it, and otherwise without end.
    #[inline(always)]
    pub(crate) fn domain(&self, piece: u32) -> Bounds {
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

    /// The part of its sprite that a piece can colour: its image, and the filter's reach.
    pub(crate) fn reach(&self, spec: PatchSpec) -> Bounds {
        let Piece { offset, size, tier, .. } = self.pieces[spec.piece as usize];
        let filter = spec.halvings.map(|halvings| f32::from(2u16 << halvings));
        let whole = self.tiers[tier as usize].size.map(f32::from);
        let min = [0, 1].map(|i| (f32::from(offset[i]) - filter[i]) / whole[i]);
        let max = [0, 1].map(|i| (f32::from(offset[i] + size[i]) + filter[i]) / whole[i]);
        Bounds { min, max }.intersect(&self.domain(spec.piece))
    }

    /// The piece of another tier of the same sprite that can be shown in place of `piece`.
    pub(crate) fn substitute(&self, piece: u32, tier: u32) -> Option<u32> {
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
}
