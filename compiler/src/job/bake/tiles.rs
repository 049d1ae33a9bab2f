//! Cuts a picture that may be too large to hold into square tiles, a block of them at a time.

use std::borrow::Cow;

use deckle_runtime::format::Rect;
use rayon::prelude::*;

use super::Baker;
use crate::config::{Atlas, SpriteSettings};
use crate::faults::Fault;
use crate::picture::{Bitmap, trim};
use crate::store::{BakedPiece, BakedTier, Store};

/// How much of a picture is in memory at once.
#[derive(Clone, Copy)]
pub struct Blocks {
    /// In pixels: a power of two, and no less than a tile.
    pub side: u32,
    pub at_once: usize,
}

pub struct Tiler<'a> {
    baker: Baker<'a>,
    tile: u32,
}

impl<'a> Tiler<'a> {
    /// `tile` is a power of two that fits a page with two pixels to spare.
    pub fn new(tile: u32, settings: &'a SpriteSettings<'a>, atlas: &'a Atlas, store: &'a Store) -> Self {
        Self { baker: Baker::new(settings, atlas, store), tile }
    }

    /// A tier of `size`, any part of which `draw` gives. Each tile reaches a pixel into its neighbours,
    /// and those with nothing to show are left out.
    pub fn tier(
        &self,
        size: [u32; 2],
        blocks: Blocks,
        draw: impl Fn(Rect) -> Result<Bitmap, Fault> + Sync,
    ) -> Result<BakedTier, Fault> {
        let cut = |&block: &Rect| {
            let (area, _) = overlapping(block, size);
            let bitmap = draw(area)?;
            let tile = |tile: Rect| {
                let (rect, joined) = overlapping(tile, size);
                let part = bitmap.crop(Rect { x: rect.x - area.x, y: rect.y - area.y, ..rect });
                // A tier must have a piece, so the first stays even if it is clear.
                let shown = trim::visible(&part).is_some() || [tile.x, tile.y] == [0, 0];
                let offset = [rect.x, rect.y];
                shown.then(|| {
                    self.whole(part).map(|mut tier| BakedPiece { offset, joined, ..tier.pieces.remove(0) })
                })
            };
            squares(block, self.tile).into_par_iter().filter_map(tile).collect::<Result<Vec<_>, Fault>>()
        };
        let mut pieces = Vec::new();
        for wave in squares(Rect::new([0, 0], size), blocks.side).chunks(blocks.at_once) {
            let cut = wave.par_iter().with_max_len(1).map(cut).collect::<Result<Vec<_>, Fault>>()?;
            pieces.extend(cut.into_iter().flatten());
        }
        pieces.sort_by_key(|piece| [piece.offset[1], piece.offset[0]]);
        Ok(BakedTier { size, pieces })
    }

    /// A tier that is no larger than a tile.
    pub fn whole(&self, bitmap: Bitmap) -> Result<BakedTier, Fault> {
        self.baker.tier(Some(Rect::new([0, 0], bitmap.size)), Cow::Owned(bitmap))
    }
}

/// The squares of `side` that cover `area`, cut off at its edges.
fn squares(area: Rect, side: u32) -> Vec<Rect> {
    let spans = |start: u32, len: u32| {
        (0..len).step_by(side as usize).map(move |at| (start + at, side.min(len - at)))
    };
    let row = |(y, height)| spans(area.x, area.width).map(move |(x, width)| Rect { x, y, width, height });
    spans(area.y, area.height).flat_map(row).collect()
}

/// `rect` with one more pixel on each side where a picture of `size` goes on, and those sides.
fn overlapping(rect: Rect, size: [u32; 2]) -> (Rect, [bool; 4]) {
    let joined = [rect.x > 0, rect.y > 0, rect.x + rect.width < size[0], rect.y + rect.height < size[1]];
    let [left, top, right, bottom] = joined.map(u32::from);
    (
        Rect::new([rect.x - left, rect.y - top], [rect.width + left + right, rect.height + top + bottom]),
        joined,
    )
}
