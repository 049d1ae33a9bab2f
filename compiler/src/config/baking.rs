//! The keys that every rule which makes sprites has: how large they are, and how they are stored.

use deckle_runtime::format::MAX_SIDE;
use serde::{Deserializer, Serialize};

use super::{Compression, SpriteSettings, within};
use crate::limits;

/// Declares a rule that has these keys after its own. With serde's `flatten`, an unknown key would
/// pass and a fault would lose its line.
macro_rules! rule_that_bakes {
    ($(#[$attribute:meta])* pub struct $rule:ident { $($own:tt)* }) => {
        $(#[$attribute])*
        #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $rule {
            $($own)*
            /// In logical pixels.
            #[serde(default, deserialize_with = "super::baking::side")]
            width: Option<u32>,
            /// In logical pixels.
            #[serde(default, deserialize_with = "super::baking::side")]
            height: Option<u32>,
            /// A factor on the picture's own size.
            #[serde(default, deserialize_with = "super::baking::scale")]
            scale: Option<f32>,
            /// How many resolutions, each half the last.
            #[serde(default, deserialize_with = "super::baking::tiers")]
            tiers: Option<u32>,
            /// Adds a tier so many times larger, at the same logical size.
            #[serde(default, deserialize_with = "super::baking::density")]
            density: Option<f32>,
            /// Loads the sprite only while it is needed.
            stream: Option<bool>,
            compression: Option<super::Compression>,
            /// Of lossy pictures, from 1 to 100.
            #[serde(default, deserialize_with = "super::atlas::quality")]
            quality: Option<u8>,
        }

        impl $rule {
            pub fn baking(&self) -> super::baking::Baking {
                let Self { width, height, scale, tiers, density, stream, compression, quality, .. } = *self;
                super::baking::Baking { width, height, scale, tiers, density, stream, compression, quality }
            }
        }
    };
}

pub(super) use rule_that_bakes;

/// Those keys, as one rule has them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Baking {
    pub(super) width: Option<u32>,
    pub(super) height: Option<u32>,
    pub(super) scale: Option<f32>,
    pub(super) tiers: Option<u32>,
    pub(super) density: Option<f32>,
    pub(super) stream: Option<bool>,
    pub(super) compression: Option<Compression>,
    pub(super) quality: Option<u8>,
}

/// How large a sprite is, in logical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Resize {
    Scale(f32),
    Width(u32),
    Height(u32),
    Both([u32; 2]),
}

impl Baking {
    /// Whether the rule has any of them.
    pub fn is_given(self) -> bool {
        self != Self::default()
    }

    pub(super) fn has_two_sizes(self) -> bool {
        self.scale.is_some() && self.width.or(self.height).is_some()
    }

    /// `settings`, but for the keys that are given. The three of the size count as one.
    pub fn over(self, settings: SpriteSettings<'_>) -> SpriteSettings<'_> {
        SpriteSettings {
            resize: match (self.width, self.height) {
                (Some(width), Some(height)) => Resize::Both([width, height]),
                (Some(width), None) => Resize::Width(width),
                (None, Some(height)) => Resize::Height(height),
                (None, None) => self.scale.map_or(settings.resize, Resize::Scale),
            },
            tiers: self.tiers.unwrap_or(settings.tiers),
            density: self.density.unwrap_or(settings.density),
            stream: self.stream.unwrap_or(settings.stream),
            compression: self.compression.unwrap_or(settings.compression),
            quality: self.quality.unwrap_or(settings.quality),
            ..settings
        }
    }
}

pub fn side<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    within(deserializer, 1..=MAX_SIDE).map(Some)
}

pub fn scale<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 0.0001..=1024.0).map(Some)
}

pub fn tiers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    within(deserializer, 1..=limits::TIERS).map(Some)
}

pub fn density<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 1.0..=limits::DENSITY).map(Some)
}
