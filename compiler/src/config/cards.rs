//! `[[cards]]` rules. `docs/cards.md` explains the keys.

use super::baking::rule_that_bakes;
use super::sprites::color;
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
    }
}

impl CardRule {
    /// How each of its cards becomes a sprite.
    pub fn settings<'a>(&self, config: &'a Config) -> SpriteSettings<'a> {
        let usual = SpriteSettings { tiers: 3, stream: true, color: self.color, ..config.default_settings() };
        self.baking().over(usual)
    }
}
