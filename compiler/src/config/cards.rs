//! `[[cards]]` rules. `docs/cards.md` explains the keys.

use std::collections::BTreeMap;

use deckle_runtime::Filter;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::baking::rule_that_bakes;
use super::sprites::{color, pivot};
use super::{Config, SpriteSettings};
use crate::limits::LANGUAGES;

rule_that_bakes! {
    pub struct CardRule {
        pub table: String,
        /// In a workbook; by default the only one that has the id column.
        pub worksheet: Option<String>,
        pub template: String,
        pub id: Option<String>,
        pub name: Option<String>,
        pub icons: Option<String>,
        /// With `de`, a column `text_de` replaces `text`, in the card `NAME@de`.
        #[serde(default, deserialize_with = "languages")]
        pub languages: Vec<String>,
        /// For each of these columns, what an empty cell stands for.
        #[serde(default)]
        pub defaults: BTreeMap<String, Cell>,
        /// The column that says how many of each card a deck has.
        pub copies: Option<String>,
        /// A picture or a template. Its path may have placeholders.
        pub back: Option<String>,
        /// The margin that the template's page has round the card, such as "3mm".
        #[serde(default, deserialize_with = "length")]
        #[schemars(with = "Option<String>")]
        pub bleed: f32,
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

fn languages<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let languages = Vec::<String>::deserialize(deserializer)?;
    if languages.len() > LANGUAGES {
        return Err(D::Error::custom(format!("has more than {LANGUAGES} languages")));
    }
    for (at, language) in languages.iter().enumerate() {
        if !language
            .split(['-', '_'])
            .all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric()))
        {
            return Err(D::Error::custom(format!(
                "{language:?} is not a language's code, such as \"de\" or \"pt-BR\""
            )));
        } else if languages[..at].iter().any(|earlier| earlier.eq_ignore_ascii_case(language)) {
            return Err(D::Error::custom(format!("has {language:?} twice")));
        }
    }
    Ok(languages)
}

/// A cell, as the settings write it.
#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "must be text in quotes, a number, or true or false")]
pub enum Cell {
    Text(String),
    Number(f64),
    Flag(bool),
}

impl Cell {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}

/// A length with its unit, in CSS pixels.
fn length<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    use svgtypes::LengthUnit::{Cm, In, Mm, Pt, Px};
    let pixels = |text: String| {
        let svgtypes::Length { number, unit } =
            text.replace(' ', "").replace(',', ".").to_lowercase().parse().ok()?;
        let units = [(In, 1.0), (Cm, 2.54), (Mm, 25.4), (Pt, 72.0), (Px, 96.0)];
        let (_, in_an_inch) = units.into_iter().find(|known| known.0 == unit)?;
        Some((number / in_an_inch * 96.0) as f32).filter(|pixels| (0.0..f32::MAX).contains(pixels))
    };
    let wrong =
        || D::Error::custom("must be a length with its unit, in quotes, such as \"3mm\" or \"0.125in\"");
    String::deserialize(deserializer).ok().and_then(pixels).ok_or_else(wrong)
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
