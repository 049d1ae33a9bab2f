//! `[[maps]]` rules. `docs/maps.md` explains the keys.

use std::marker::PhantomData;

use deckle_runtime::Filter;
use deckle_runtime::map::{Blend, Perspective};
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::baking::scale;
use super::sprites::{color, fps};
use super::{Compression, within};
use crate::limits::MAP_SIDE;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MapRule {
    pub name: String,
    pub layers: Pictures<LayerRule>,
    rows: Option<u32>,
    columns: Option<u32>,
    near_step: Option<f64>,
    far_step: Option<f64>,
    spread: Option<f64>,
    #[serde(default, deserialize_with = "size")]
    pub size: Option<[u32; 2]>,
    #[serde(default, deserialize_with = "color")]
    #[schemars(with = "Option<String>")]
    pub background: Option<[u8; 4]>,
    pub mist: Option<Pictures<MistRule>>,
    letterbox: Option<Bars>,
    #[serde(default)]
    pub landmarks: Vec<LandmarkRule>,
    pub collision: Option<String>,
    pub start: Option<Places>,
    #[serde(default, deserialize_with = "density")]
    pub density: Option<u32>,
    #[schemars(with = "Option<super::schema::Filter>")]
    pub filter: Option<Filter>,
    pub compression: Option<Compression>,
    /// Of lossy pictures, from 1 to 100.
    #[serde(default, deserialize_with = "super::atlas::quality")]
    pub quality: Option<u8>,
    /// Draws an SVG without what Deckle cannot draw.
    #[serde(default)]
    pub allow_unsupported: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LayerRule {
    pub file: String,
    #[serde(default, deserialize_with = "fps")]
    pub fps: Option<f32>,
    #[serde(default)]
    pub at: Point,
    #[serde(default, deserialize_with = "scale")]
    pub scale: Option<f32>,
    pub repeat: Option<bool>,
    #[serde(default)]
    pub scroll: Point,
    #[serde(default, deserialize_with = "share")]
    pub opacity: Option<f32>,
    #[serde(default)]
    #[schemars(with = "super::schema::Blend")]
    pub blend: Blend,
    #[serde(default, deserialize_with = "density")]
    pub density: Option<u32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MistRule {
    pub file: Option<String>,
    #[serde(default, deserialize_with = "fps")]
    pub fps: Option<f32>,
    #[serde(default, deserialize_with = "color")]
    #[schemars(with = "Option<String>")]
    pub color: Option<[u8; 4]>,
    #[serde(default, deserialize_with = "share")]
    pub opacity: Option<f32>,
    #[serde(default)]
    #[schemars(with = "super::schema::Blend")]
    pub blend: Blend,
    #[serde(default, deserialize_with = "share")]
    pub reach: Option<f32>,
    #[serde(default)]
    pub scroll: Point,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LandmarkRule {
    pub at: Places,
    pub sprite: Option<String>,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub link: String,
    #[serde(default, deserialize_with = "fps")]
    pub fps: Option<f32>,
    #[serde(default, deserialize_with = "scale")]
    pub scale: Option<f32>,
    #[serde(default)]
    pub flip: bool,
}

impl MapRule {
    pub fn perspective(&self) -> Perspective {
        let plain = Perspective::default();
        let rows = self.rows.unwrap_or(plain.rows);
        let in_proportion = u64::from(rows) * u64::from(plain.columns) / u64::from(plain.rows);
        Perspective {
            rows,
            columns: self.columns.unwrap_or(in_proportion.min(Perspective::MAX_SIDE.into()) as u32),
            near_step: self.near_step.unwrap_or(plain.near_step),
            far_step: self.far_step.unwrap_or(plain.far_step),
            spread: self.spread.unwrap_or(plain.spread),
        }
    }

    pub fn letterbox(&self) -> [u32; 2] {
        match self.letterbox {
            None => [0; 2],
            Some(Bars::AboveAndBelow(height)) => [0, height],
            Some(Bars::AllRound(both)) => both,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "must be whole rows: the height of the bars, or [at each side, above and below]"
)]
enum Bars {
    AboveAndBelow(u32),
    AllRound([u32; 2]),
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Vec<f32>")]
pub struct Point(pub [f32; 2]);

impl TryFrom<Vec<f32>> for Point {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, Self::Error> {
        let point = numbers
            .try_into()
            .ok()
            .filter(|point: &[f32; 2]| point.iter().all(|n| n.abs() <= MAP_SIDE as f32));
        point.map(Self).ok_or_else(|| format!("must be [x, y], each within {MAP_SIDE} pixels"))
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a place is [x, y], a list of those, or shapes in a file, as in \"places.svg#towns\""
)]
pub enum Places {
    One(Point),
    Many(Vec<Point>),
    Shapes(String),
}

/// A table, or the path that is its `file`, or a list of either.
#[derive(Debug)]
pub struct Pictures<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pictures<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PicturesVisitor(PhantomData))
    }
}

struct PicturesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for PicturesVisitor<T> {
    type Value = Pictures<T>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a path, a table such as { file = \"sea.png\" }, or a list of those")
    }

    fn visit_str<E: Error>(self, path: &str) -> Result<Self::Value, E> {
        let table = MapDeserializer::new([("file", toml::Value::from(path))].into_iter());
        Ok(Pictures(vec![T::deserialize(table).map_err(E::custom)?]))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        Ok(Pictures(vec![T::deserialize(MapAccessDeserializer::new(table))?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut all = Vec::new();
        while let Some(Pictures(more)) = list.next_element()? {
            all.extend::<Vec<T>>(more);
        }
        Ok(Pictures(all))
    }
}

fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[u32; 2]>, D::Error> {
    let size = <[u32; 2]>::deserialize(deserializer)?;
    let sound = size.iter().all(|side| (1..=MAP_SIDE).contains(side));
    sound
        .then_some(Some(size))
        .ok_or_else(|| D::Error::custom(format!("must be [width, height], each from 1 to {MAP_SIDE}")))
}

fn share<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 0.0..=1.0).map(Some)
}

fn density<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    match u32::deserialize(deserializer)? {
        density @ (1 | 2 | 4 | 8) => Ok(Some(density)),
        other => Err(D::Error::custom(format!("must be 1, 2, 4 or 8, not {other}"))),
    }
}
