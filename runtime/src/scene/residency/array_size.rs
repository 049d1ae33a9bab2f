//! The size and number of the pages of one format.

use super::Limits;
use crate::format::{SheetFormat, Texture};

/// The longest side of a page, unless a patch is longer. Far beyond it, a float no longer names the middle
/// of a texel to within the 256th that hardware filters by.
const USUAL_SIDE: u32 = 4096;

/// A texture array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArraySize {
    /// Its format.
    pub format: SheetFormat,
    /// The width and height of each page.
    pub page: [u32; 2],
    /// How many there are: never a multiple of 6, which OpenGL would take for cubes.
    pub pages: u32,
}

impl ArraySize {
    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        self.format.bytes(self.page) * u64::from(self.pages)
    }

    /// Pages of at most `room` bytes in all: about square, and a whole number of the `largest` patch
    /// across, since more of that size are likely to follow. `None` if they could not hold that one.
    pub(super) fn within(room: u64, format: SheetFormat, largest: [u32; 2], limits: &Limits) -> Option<Self> {
        let side = u64::from(largest[0].max(largest[1]).max(USUAL_SIDE).min(limits.max_side));
        let [fewest, most] = limits.pages.map(u64::from);
        let (all, [width, height]) =
            (room / format.bytes([1; 2]), largest.map(|side| u64::from(side.max(1))));
        let texels = (all / all.div_ceil(side * side).clamp(fewest, most)).max(width * height);
        let widest = (texels / (width * height)).min(side / width);
        let down = |across: u64| (texels / (across * width)).min(side);
        let square = texels.isqrt().div_ceil(width);
        // Of the shapes near a square, the one that holds the most such patches.
        let across = (square.saturating_sub(2).max(1).min(widest)..=(square + 2).min(widest))
            .filter(|&across| across > 0 && down(across) >= height)
            .max_by_key(|&across| (across * (down(across) / height), u64::MAX - across.abs_diff(square)))?;
        let block = u64::from(Texture::of(format).block);
        let size = [across * width, down(across)].map(|side| side / block * block);
        let pages = all.checked_div(size[0] * size[1]).filter(|&pages| pages >= fewest)?.min(most);
        Some(Self {
            format,
            page: size.map(|side| side as u32),
            pages: (pages - u64::from(pages % 6 == 0)) as u32,
        })
    }
}
