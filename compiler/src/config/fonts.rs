//! `[[fonts]]` rules. `docs/text.md` explains the keys.

use deckle_runtime::Filter;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Config, SpriteSettings, within};
use crate::limits::FONT_SIZE;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FontRule {
    pub name: String,
    /// Of a font in the content folder, or a bundled DejaVu.
    pub family: Option<String>,
    /// The em, in logical pixels.
    #[serde(deserialize_with = "size")]
    pub size: f32,
    /// From 1 to 1000, or "normal" or "bold".
    #[serde(default = "regular", deserialize_with = "weight")]
    #[schemars(with = "Weight")]
    pub weight: u16,
    #[serde(default)]
    pub italic: bool,
    /// Those to bake, in place of printable Latin-1.
    pub characters: Option<String>,
    /// Its width in logical pixels, or { width, color }.
    #[serde(default, deserialize_with = "outline")]
    #[schemars(with = "Option<WrittenOutline>")]
    pub outline: Outline,
    /// A factor on the size.
    #[serde(default, deserialize_with = "line_height")]
    pub line_height: Option<f32>,
    /// How many resolutions, each half the last.
    #[serde(default, deserialize_with = "super::baking::tiers")]
    tiers: Option<u32>,
    /// Adds a tier so many times larger, at the same logical size.
    #[serde(default, deserialize_with = "super::baking::density")]
    density: Option<f32>,
    #[schemars(with = "Option<super::schema::Filter>")]
    filter: Option<Filter>,
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Outline {
    pub width: f32,
    pub color: [u8; 4],
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a number from 1 to 1000, or \"normal\" or \"bold\"")]
enum Weight {
    Number(u16),
    Word(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "must be a width, or { width = 2, color = \"black\" }")]
enum WrittenOutline {
    Width(f32),
    Both { width: f32, color: Option<String> },
}

impl FontRule {
    pub fn settings<'a>(&self, config: &'a Config) -> SpriteSettings<'a> {
        let usual = config.default_settings();
        SpriteSettings {
            tiers: self.tiers.unwrap_or(usual.tiers),
            density: self.density.unwrap_or(usual.density),
            filter: self.filter.unwrap_or(usual.filter),
            ..usual
        }
    }
}

fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    within(deserializer, 1.0..=FONT_SIZE)
}

fn line_height<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 0.1..=10.0).map(Some)
}

fn regular() -> u16 {
    400
}

fn weight<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    match Weight::deserialize(deserializer)? {
        Weight::Number(weight @ 1..=1000) => Ok(weight),
        Weight::Word(word) if word == "normal" => Ok(regular()),
        Weight::Word(word) if word == "bold" => Ok(700),
        _ => Err(D::Error::custom("must be a number from 1 to 1000, or \"normal\" or \"bold\"")),
    }
}

fn outline<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Outline, D::Error> {
    use serde::de::IntoDeserializer;
    let (width, color) = match WrittenOutline::deserialize(deserializer)? {
        WrittenOutline::Width(width) => (width, None),
        WrittenOutline::Both { width, color } => (width, color),
    };
    let width = within(IntoDeserializer::<D::Error>::into_deserializer(width), 0.0..=FONT_SIZE)?;
    let color = color.unwrap_or("black".into());
    let color = super::sprites::color(IntoDeserializer::<D::Error>::into_deserializer(color))?;
    Ok(Outline { width, color: color.unwrap_or_default() })
}
