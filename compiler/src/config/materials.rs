//! `[[materials]]` rules, and the settings that they add up to for one material.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::sprites::color;
use super::{Config, Globs, Rule, within};
use crate::discover::File;

/// One rule, as written. `docs/materials.md` explains the keys.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MaterialRule {
    pub files: Globs,
    pub texture: Option<Globs>,
    #[serde(default, deserialize_with = "pixels")]
    cell: Option<f32>,
    #[serde(default, deserialize_with = "jitter")]
    jitter: Option<f32>,
    seed: Option<u32>,
    smooth: Option<bool>,
    fill: Option<String>,
    #[serde(default, deserialize_with = "border")]
    #[schemars(schema_with = "super::schema::path_or_false")]
    border: Option<Option<String>>,
    #[serde(default, deserialize_with = "pixels")]
    fill_size: Option<f32>,
    #[serde(default, deserialize_with = "pixels")]
    border_width: Option<f32>,
    #[serde(default, deserialize_with = "color")]
    #[schemars(with = "Option<String>")]
    color: Option<[u8; 4]>,
    #[serde(default, deserialize_with = "color")]
    #[schemars(with = "Option<String>")]
    border_color: Option<[u8; 4]>,
    layer: Option<i32>,
    level: Option<String>,
    /// Draws an SVG without what Deckle cannot draw.
    pub allow_unsupported: Option<bool>,
}

impl MaterialRule {
    /// The paths of the pictures that it names.
    pub fn pictures(&self) -> impl Iterator<Item = &str> {
        self.fill.iter().chain(self.border.iter().flatten()).map(String::as_str)
    }
}

/// What the rules say of one material. What they leave open, its source or a default decides.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MaterialSettings<'a> {
    pub cell: Option<f32>,
    pub jitter: Option<f32>,
    pub seed: Option<u32>,
    pub smooth: Option<bool>,
    pub fill: Option<&'a str>,
    /// `Some(None)` asks for no border.
    pub border: Option<Option<&'a str>>,
    pub fill_size: Option<f32>,
    pub border_width: Option<f32>,
    pub color: Option<[u8; 4]>,
    pub border_color: Option<[u8; 4]>,
    pub layer: Option<i32>,
    pub level: Option<&'a str>,
    pub allow_unsupported: bool,
}

impl Config {
    /// The rules about a material of `file`, whose texture in a map goes by these `names`.
    pub fn material_rules(&self, file: &File, names: &[&str]) -> impl Iterator<Item = &Rule<MaterialRule>> {
        self.material_index.near(file, &self.materials).filter(move |rule| {
            rule.files.matches_file(file)
                && rule.texture.as_ref().is_none_or(|globs| globs.matches_any(names))
        })
    }

    /// Adds up those rules: later ones win, key by key.
    pub fn material_settings(&self, file: &File, names: &[&str]) -> MaterialSettings<'_> {
        self.material_rules(file, names).fold(MaterialSettings::default(), |settings, rule| {
            MaterialSettings {
                cell: rule.cell.or(settings.cell),
                jitter: rule.jitter.or(settings.jitter),
                seed: rule.seed.or(settings.seed),
                smooth: rule.smooth.or(settings.smooth),
                fill: rule.fill.as_deref().or(settings.fill),
                border: rule.border.as_ref().map(Option::as_deref).or(settings.border),
                fill_size: rule.fill_size.or(settings.fill_size),
                border_width: rule.border_width.or(settings.border_width),
                color: rule.color.or(settings.color),
                border_color: rule.border_color.or(settings.border_color),
                layer: rule.layer.or(settings.layer),
                allow_unsupported: rule.allow_unsupported.unwrap_or(settings.allow_unsupported),
                level: rule.level.as_deref().or(settings.level),
            }
        })
    }
}

/// The sizes that a cell or a pattern may have.
pub const PIXELS: std::ops::RangeInclusive<f32> = 0.001..=65536.0;

fn pixels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, PIXELS).map(Some)
}

fn jitter<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 0.0..=0.5).map(Some)
}

fn border<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::String(path) => Ok(Some(Some(path))),
        toml::Value::Boolean(false) => Ok(Some(None)),
        _ => Err(D::Error::custom("must be the path of a picture, or `false` for no border")),
    }
}
