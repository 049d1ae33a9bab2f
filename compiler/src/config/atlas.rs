//! The `[atlas]` table.

use deckle_runtime::Filter;
use deckle_runtime::format::wire::{bare, later};
use deckle_runtime::format::{MAX_SHEET_SIDE, Record, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::within;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Atlas {
    /// The largest side of a sheet.
    #[serde(deserialize_with = "page")]
    pub page: u32,
    /// Pixels between sprites.
    #[serde(deserialize_with = "padding")]
    pub padding: u32,
    pub compression: Compression,
    /// Of lossy pictures, from 1 to 100.
    #[serde(deserialize_with = "quality")]
    pub quality: Option<u8>,
    pub packer: Packer,
    /// How every picture is sampled, unless its rule says otherwise.
    #[schemars(with = "Option<super::schema::Filter>")]
    pub filter: Option<Filter>,
}

/// The settings as a blob keeps them, for an export to pack by.
#[derive(Serialize, Deserialize)]
pub struct StoredAtlas {
    #[serde(deserialize_with = "page")]
    page: u32,
    #[serde(deserialize_with = "padding")]
    padding: u32,
    compression: Compression,
    packer: Packer,
    #[serde(deserialize_with = "later", serialize_with = "bare", skip_serializing_if = "Option::is_none")]
    quality: Option<u8>,
}

impl Record<'_> for StoredAtlas {
    const TAG: Tag = *b"ATLS";
    const KIND: &'static str = "atlas settings";
}

impl From<Atlas> for StoredAtlas {
    fn from(Atlas { page, padding, compression, packer, quality, .. }: Atlas) -> Self {
        Self { page, padding, compression, packer, quality }
    }
}

impl From<StoredAtlas> for Atlas {
    fn from(StoredAtlas { page, padding, compression, packer, quality }: StoredAtlas) -> Self {
        Self {
            page,
            padding,
            compression,
            packer,
            quality: quality.map(|quality| quality.min(100)),
            filter: None,
        }
    }
}

impl Atlas {
    pub fn quality(&self) -> u8 {
        self.quality.unwrap_or(85)
    }
}

impl Default for Atlas {
    fn default() -> Self {
        Self {
            page: 2048,
            padding: 2,
            compression: Compression::Lossless,
            quality: None,
            packer: Packer::Auto,
            filter: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    #[default]
    Lossless,
    Bc7,
    Lossy,
}

/// The library that places rectangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Packer {
    /// MaxRects, and for a small set rectangle-pack too, keeping the tighter result.
    Auto,
    #[serde(alias = "maxrects")]
    MaxRects,
    RectanglePack,
}

fn page<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    within(deserializer, 16..=MAX_SHEET_SIDE)
}

fn padding<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    within(deserializer, 0..=crate::limits::PADDING)
}

pub fn quality<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    within(deserializer, 1..=100u32).map(|quality| Some(quality as u8))
}
