//! `[[cards]]` rules. `docs/cards.md` explains the keys.

use deckle_runtime::Filter;

use super::baking::rule_that_bakes;
use super::sprites::{color, pivot};
use super::{Config, SpriteSettings};

rule_that_bakes! {
    pub struct CardRule {
        pub table: String,
        pub template: String,
        pub id: Option<String>,
        pub name: Option<String>,
        pub icons: Option<String>,
        #[serde(default, deserialize_with = "color")]
        #[schemars(with = "Option<String>")]
        color: Option<[u8; 4]>,
        /// Draws an SVG without what Deckle cannot draw.
        #[serde(default)]
        pub allow_unsupported: bool,
        #[serde(default, deserialize_with = "pivot")]
        pivot: Option<[f32; 2]>,
        #[schemars(with = "Option<super::schema::Filter>")]
        filter: Option<Filter>,
    }
}

impl CardRule {
    /// How each of its cards becomes a sprite.
    pub fn settings<'a>(&self, config: &'a Config) -> SpriteSettings<'a> {
        let usual = config.default_settings();
        let (pivot, filter) = (self.pivot.unwrap_or(usual.pivot), self.filter.unwrap_or(usual.filter));
        self.baking().over(SpriteSettings {
            tiers: 3,
            stream: true,
            color: self.color,
            allow_unsupported: self.allow_unsupported,
            pivot,
            filter,
            ..usual
        })
    }
}
