//! The tiers of a sprite and their pieces: which to draw, and what part of the sprite each answers for.

use std::ops::Range;

use super::{Catalog, Entry, SpriteId};
use crate::render::Bounds;
use crate::render::residency::{ImageKey, halved};

/// A tier serves until it would be enlarged by more than this, squared: 2%, which rounding can cause.
const ENLARGEMENT_SQUARED: f32 = 1.04;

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

#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub image: ImageKey,
    pub tier: u32,
    /// Where the image lies in the tier.
    pub offset: [u16; 2],
    pub size: [u16; 2],
    pub joined: [bool; 4],
    pub streamed: bool,
    pub bc7: bool,
    /// The columns and rows of border that are uploaded with it.
    pub(super) margin: [u8; 2],
    /// Lets a sum over a frame count the piece once.
    pub counted: u32,
}

impl Piece {
    /// The room that its image takes on a page after so many halvings, which take the border off.
    pub(crate) fn area(&self, halvings: u8) -> [u32; 2] {
        let margin = if halvings > 0 { [0; 2] } else { self.margin };
        halved([0, 1].map(|i| u32::from(self.size[i]) + u32::from(margin[i])), halvings)
    }
}

impl Catalog {
    /// The images of all tiers of a sprite.
    pub(crate) fn images(&self, sprite: SpriteId) -> impl Iterator<Item = ImageKey> {
        let first =
            self.entry(sprite).filter(|entry| entry.tier_count > 0).map(|entry| entry.first_tier as usize);
        let tiers = first
            .into_iter()
            .flat_map(|first| &self.tiers[first..=first + self.tiers[first].coarser as usize]);
        tiers.flat_map(Tier::pieces).map(|piece| self.pieces[piece as usize].image)
    }

    /// The smallest tier that fills a size on screen, given squared.
    #[inline]
    pub(crate) fn tier_for(&self, entry: &Entry, detail: [f32; 2]) -> Option<Tier> {
        let tiers = &self.tiers[entry.first_tier as usize..][..entry.tier_count.into()];
        let fills =
            |tier: &&Tier| (0..2).all(|i| f32::from(tier.size[i]).powi(2) * ENLARGEMENT_SQUARED >= detail[i]);
        tiers.iter().rev().find(fills).or(tiers.first()).copied()
    }

    /// The piece to draw at a size on screen, given squared, if one is all that it takes.
    #[inline(always)]
    pub(crate) fn sole_piece(&self, entry: &Entry, detail: [f32; 2]) -> Option<u32> {
        if entry.only_piece.is_some() {
            return entry.only_piece;
        }
        let tier = self.tier_for(entry, detail)?;
        (tier.piece_count == 1).then_some(tier.first_piece)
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

    /// The part of its sprite that a piece can colour: its image, and the widest filter's reach.
    pub(crate) fn reach(&self, piece: u32) -> Bounds {
        const FILTER_TEXELS: f32 = 8.0;
        let Piece { offset, size, tier, .. } = self.pieces[piece as usize];
        let whole = self.tiers[tier as usize].size.map(f32::from);
        let min = [0, 1].map(|i| (f32::from(offset[i]) - FILTER_TEXELS) / whole[i]);
        let max = [0, 1].map(|i| (f32::from(offset[i] + size[i]) + FILTER_TEXELS) / whole[i]);
        Bounds { min, max }.intersect(&self.domain(piece))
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
