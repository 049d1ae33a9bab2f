//! Sprites between their drawing and their packing.

use deckle_runtime::Filter;
use deckle_runtime::format::{Codec, Encoding, Rect};
use serde::Serialize;

use super::Key;

/// A sprite whose pixels are made, but have no place on a sheet yet.
#[derive(Debug)]
pub struct BakedSprite {
    pub name: String,
    pub size: [u32; 2],
    pub pivot: [f32; 2],
    pub nine_slice: Option<[u32; 4]>,
    pub filter: Filter,
    pub group: Option<String>,
    pub tiers: Vec<BakedTier>,
    /// There is one exactly if the sprite is streamed.
    pub stand_in: Option<BakedTier>,
}

#[derive(Debug)]
pub struct BakedTier {
    pub size: [u32; 2],
    pub pieces: Vec<BakedPiece>,
}

#[derive(Debug)]
pub struct BakedPiece {
    pub image: BakedImage,
    /// If there are any, the image has no bytes of its own, and its key stands for these.
    pub layers: Vec<BakedLayer>,
    pub offset: [u32; 2],
    pub joined: [bool; 4],
    /// New pixels that wait for the rest of their run.
    pub pending: Option<Vec<u8>>,
}

/// Equal ones can share a place on a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BakedImage {
    pub key: Key,
    pub size: [u32; 2],
    pub encoding: Encoding,
    pub codec: Codec,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct BakedLayer {
    /// Where it lies in its image.
    pub rect: Rect,
    pub codec: Codec,
    pub key: Key,
}

impl BakedPiece {
    /// The bytes that it is made from.
    pub fn stored(&self) -> impl Iterator<Item = (Key, Codec)> {
        let own = self.layers.is_empty().then_some((self.image.key, self.image.codec));
        own.into_iter().chain(self.layers.iter().map(|layer| (layer.key, layer.codec)))
    }
}

impl BakedSprite {
    pub fn pieces(&self) -> impl Iterator<Item = &BakedPiece> {
        self.tiers.iter().chain(&self.stand_in).flat_map(|tier| &tier.pieces)
    }

    pub fn pieces_mut(&mut self) -> impl Iterator<Item = &mut BakedPiece> {
        self.tiers.iter_mut().chain(&mut self.stand_in).flat_map(|tier| &mut tier.pieces)
    }

    /// Whether its stored pixels would differ with another padding or a larger page.
    pub fn depends_on_atlas(&self) -> bool {
        self.pieces().any(|piece| piece.joined.contains(&true) || piece.image.encoding.is_in_blocks())
    }
}
