//! `[[scribbles]]` rules. `docs/scribbles.md` explains the keys.

use deckle_runtime::scribble::Side;
use deckle_runtime::stored::MAX_CELLS;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Globs, within};
use crate::limits::SHEET_FRAMES;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScribbleRule {
    pub name: String,
    #[serde(default, deserialize_with = "cells")]
    pub cells: Option<[u16; 2]>,
    #[serde(default, deserialize_with = "cell_size")]
    pub cell_size: Option<f32>,
    pub strokes: Option<String>,
    #[serde(default, deserialize_with = "frames")]
    pub stroke_frames: Option<u8>,
    pub erase: Option<String>,
    #[serde(default)]
    pub timing: Timing,
    #[serde(default, deserialize_with = "irregularity")]
    pub irregularity: f32,
    #[serde(default)]
    pub seed: u32,
    #[serde(default)]
    pub rooms: Vec<RoomRule>,
    /// Draws an SVG without what Deckle cannot draw.
    #[serde(default)]
    pub allow_unsupported: bool,
}

/// In milliseconds.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a table of milliseconds, such as { spread = 900, step = 60 }"
)]
pub struct Timing {
    #[serde(deserialize_with = "milliseconds::<0, _>")]
    pub spread: u16,
    #[serde(deserialize_with = "milliseconds::<1, _>")]
    pub step: u16,
    #[serde(deserialize_with = "milliseconds::<1, _>")]
    pub erase: u16,
}

impl Default for Timing {
    fn default() -> Self {
        Self { spread: 900, step: 60, erase: 400 }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RoomRule {
    pub files: Globs,
    #[schemars(with = "Option<Vec<super::schema::Side>>")]
    pub doors: Option<Vec<Side>>,
    pub shape: Option<String>,
}

fn cells<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[u16; 2]>, D::Error> {
    let side = |cells: i64| u16::try_from(cells).ok().filter(|side| (1..=MAX_CELLS).contains(side));
    let sides = Vec::deserialize(deserializer).ok().and_then(|all| all.into_iter().map(side).collect());
    let sides = sides.and_then(|sides: Vec<u16>| sides.try_into().ok());
    sides
        .map(Some)
        .ok_or_else(|| D::Error::custom(format!("must be [columns, rows], each from 1 to {}", MAX_CELLS)))
}

fn cell_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 1.0..=4096.0).map(Some)
}

fn frames<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    within(deserializer, 1..=i64::from(SHEET_FRAMES)).map(|frames| Some(frames as u8))
}

fn irregularity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    within(deserializer, 0.0..=1.0)
}

fn milliseconds<'de, const LEAST: u16, D: Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    let value = f64::deserialize(deserializer)?;
    if value.fract() == 0.0 && (LEAST.into()..=60_000.0).contains(&value) {
        return Ok(value as u16);
    }
    Err(D::Error::custom(format!("takes whole milliseconds from {LEAST} to 60000, not {value}")))
}
