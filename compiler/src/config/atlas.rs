//! The `[atlas]` table.

use deckle_runtime::format::{MAX_SHEET_SIDE, Record, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::within;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Atlas {
    /// The largest side of a sheet.
    #[serde(deserialize_with = "page")]
    pub page: u32,
    /// Pixels between sprites.
    #[serde(deserialize_with = "padding")]
    pub padding: u32,
    pub compression: Compression,
    pub packer: Packer,
}

/// A blob keeps one, for an export to pack by.
impl Record<'_> for Atlas {
    const TAG: Tag = *b"ATLS";
    const KIND: &'static str = "atlas settings";
}

impl Default for Atlas {
    fn default() -> Self {
        Self { page: 2048, padding: 2, compression: Compression::Lossless, packer: Packer::Auto }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    #[default]
    Lossless,
    Bc7,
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
