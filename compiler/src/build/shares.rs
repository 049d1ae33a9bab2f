//! Where a blob's bytes are.

use std::cmp::Reverse;

use deckle_runtime::Filter;
use deckle_runtime::format::{Codec, Encoding, LIVE_PREFIX};
use rustc_hash::FxHashMap;

use crate::assets::Assets;
use crate::store::StoredChunk;

#[derive(Default)]
pub struct Shares {
    /// The bytes of pixels under each first part of the sprites' names, largest first.
    pub by_folder: Vec<(String, u64)>,
    /// The bytes of paintings that are stored exactly, and need not be.
    pub paintings: u64,
}

impl Shares {
    /// Pixels that several sprites share count for the first.
    pub fn new(assets: &Assets<'_>, chunks: &[StoredChunk]) -> Self {
        let mut lengths = FxHashMap::default();
        for held in chunks {
            let whole: u64 = held.keys.iter().map(|key| u64::from(key.len)).sum();
            lengths
                .extend(held.keys.iter().map(|key| (key, u64::from(key.len) * u64::from(held.len) / whole)));
        }
        let (mut folders, mut paintings) = (FxHashMap::<&str, u64>::default(), 0);
        for (sprite, _) in &assets.sprites {
            // A card's blank sorts before the card, and has its layers.
            let name = sprite.name.strip_prefix(LIVE_PREFIX).unwrap_or(&sprite.name);
            let folder = folders.entry(name.split_once('/').map_or("", |(folder, _)| folder)).or_default();
            for piece in sprite.pieces() {
                let is_art = sprite.filter == Filter::Linear && piece.image.encoding != Encoding::Raw;
                for (key, codec) in piece.stored() {
                    let len = lengths.remove(&key).unwrap_or(0);
                    *folder += len;
                    paintings += if is_art && codec == Codec::Gradient { len } else { 0 };
                }
            }
        }
        let mut by_folder: Vec<_> =
            folders.into_iter().map(|(folder, len)| (folder.to_owned(), len)).collect();
        by_folder.sort_by_key(|(folder, len)| (Reverse(*len), folder.clone()));
        Self { by_folder, paintings }
    }
}
