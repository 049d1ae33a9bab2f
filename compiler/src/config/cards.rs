//! `[[cards]]` rules. `docs/cards.md` explains the keys.

use schemars::JsonSchema;
use serde::Deserialize;

use super::sprites::{color, density, scale, side, tiers};
use super::{Compression, Config, Resize, SpriteSettings};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CardRule {
    pub table: String,
    pub template: String,
    pub id: Option<String>,
    pub name: Option<String>,
    pub icons: Option<String>,
    #[serde(default, deserialize_with = "side")]
    width: Option<u32>,
    #[serde(default, deserialize_with = "side")]
    height: Option<u32>,
    #[serde(default, deserialize_with = "scale")]
    scale: Option<f32>,
    #[serde(default, deserialize_with = "tiers")]
    tiers: Option<u32>,
    #[serde(default, deserialize_with = "density")]
    density: Option<f32>,
    stream: Option<bool>,
    compression: Option<Compression>,
    #[serde(default, deserialize_with = "color")]
    #[schemars(with = "Option<String>")]
    color: Option<[u8; 4]>,
}

impl CardRule {
    pub fn has_two_sizes(&self) -> bool {
        self.scale.is_some() && self.width.or(self.height).is_some()
    }

    /// How each of its cards becomes a sprite.
    pub fn settings<'a>(&self, config: &'a Config) -> SpriteSettings<'a> {
        let plain = config.default_settings();
        SpriteSettings {
            resize: Resize::new(self.width, self.height, self.scale).unwrap_or(plain.resize),
            tiers: self.tiers.unwrap_or(3),
            density: self.density.unwrap_or(plain.density),
            stream: self.stream.unwrap_or(true),
            compression: self.compression.unwrap_or(plain.compression),
            color: self.color,
            ..plain
        }
    }
}
