//! Sprites.

use serde::{Deserialize, Serialize};

use super::wire::stored_as;
use super::{Id, Image, MAX_OVERLAP, MAX_SIDE, Rect};
use crate::{Blob, Error, Result};

/// How a sprite is sampled between its pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    /// Smoothly.
    #[default]
    Linear,
    /// As hard squares, for pixel art.
    Nearest,
}

/// How a draw combines with what lies under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    /// Covers it.
    #[default]
    Normal,
    /// Adds light to it. Shares a draw call with `Normal`.
    Add,
    /// Darkens it. A change to or from this mode starts a draw call.
    Multiply,
    /// Lightens it. A change to or from this mode starts a draw call.
    Screen,
}

stored_as! {
    StoredSprite, b"SPRT", "sprite";
    /// A named picture, at one or more resolutions.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Sprite<'a> {
        /// Its path in the content folder, without the extension.
        pub name: &'a str,
        /// Width and height before trimming, in logical pixels: its size on screen at scale 1.
        pub size: [u32; 2],
        /// The point that it is placed by and turns about, in fractions of `size` from the top left.
        pub pivot: [f32; 2],
        /// The left, top, right and bottom edges that do not stretch, in logical pixels.
        pub nine_slice: Option<[u32; 4]>,
        /// How it is sampled, unless a draw says otherwise.
        pub filter: Filter,
        /// The group whose sprites share its sheet.
        pub group: Option<&'a str>,
        /// Its resolutions, largest first. A sprite with no visible pixel has none.
        pub tiers: Vec<Tier>,
        /// For a streamed sprite, a tiny copy that is cheap enough to decode in the middle of a frame.
        pub stand_in: Option<Tier>,
    }
}

/// A sprite at one resolution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tier {
    /// Width and height before trimming, in this tier's own pixels.
    pub size: [u32; 2],
    /// What is left after trimming: one piece, or several if that is larger than a sheet.
    /// Everything outside the pieces is clear.
    pub pieces: Vec<Piece>,
}

/// Checks that a tier's size is within the limit, and that its pieces fit it.
pub fn check_tier(tier: &Tier, blob: &Blob) -> Result<()> {
    let [width, height] = tier.size;
    if !tier.size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        let claim =
            format!("a sprite claims {width} by {height} pixels, and a side has from 1 to {MAX_SIDE}");
        return Err(Error::damaged(claim));
    }
    let mut covered = 0;
    for piece in &tier.pieces {
        let rect = Rect::new(piece.offset, blob.get::<Image>(piece.image)?.rect.size());
        covered = (u64::from(rect.width) * u64::from(rect.height)).saturating_add(covered);
        if !rect.fits(tier.size) || covered > MAX_OVERLAP * u64::from(width * height) {
            return Err(Error::damaged("the pieces of a sprite do not fit it"));
        }
    }
    Ok(())
}

/// The part of a tier that one [`Image`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    /// The image, which identical pieces of other sprites share.
    pub image: Id,
    /// Where the image's top left corner lies in the untrimmed tier.
    pub offset: [u32; 2],
    /// Whether another piece joins on the left, top, right and bottom. There the image's outermost
    /// line of pixels repeats the neighbour's: it is sampled, so that no seam shows, but not drawn.
    pub joined: [bool; 4],
}

impl Piece {
    /// The part that this piece draws of a rectangle of its image's size.
    pub fn drawn(&self, image: Rect) -> Rect {
        let [left, top, right, bottom] = self.joined.map(u32::from);
        Rect {
            x: image.x.saturating_add(left),
            y: image.y.saturating_add(top),
            width: image.width.saturating_sub(left + right),
            height: image.height.saturating_sub(top + bottom),
        }
    }
}
