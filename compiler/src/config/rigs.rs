//! `[[skins]]` and `[[poses]]`. `docs/armatures.md` explains the keys.

use deckle_runtime::armature::Swap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::baking::{self, rule_that_bakes};
use super::within;
use crate::discover::nfc;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkinRule {
    pub armature: String,
    pub name: Option<String>,
    pub base: Option<String>,
    #[serde(default, deserialize_with = "swaps")]
    #[schemars(with = "Option<Swaps>", !default)]
    pub swap: Vec<Swap>,
    pub folder: Option<String>,
    #[serde(default, deserialize_with = "baking::tiers")]
    pub tiers: Option<u32>,
    #[serde(default, deserialize_with = "baking::density")]
    pub density: Option<f32>,
    /// Draws an SVG without what Deckle cannot draw.
    pub allow_unsupported: Option<bool>,
}

rule_that_bakes! {
    pub struct PoseRule {
        pub name: String,
        pub armature: String,
        pub clip: Option<String>,
        #[serde(default, deserialize_with = "frame")]
        pub frame: f64,
        pub skin: Option<String>,
        #[serde(default, deserialize_with = "swaps")]
        #[schemars(with = "Option<Swaps>", !default)]
        pub swap: Vec<Swap>,
        #[serde(default)]
        pub flatten: bool,
        pub group: Option<String>,
    }
}

fn frame<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    within(deserializer, 0.0..=1e6)
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
enum OneSwap {
    Name(String),
    Table {
        armature: String,
        #[serde(default)]
        exclude: Vec<String>,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "must list armatures, each as \"name\" or as { armature = \"name\", exclude = [\"slot\"] }"
)]
enum Swaps {
    Many(Vec<OneSwap>),
    One(OneSwap),
}

fn swaps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Swap>, D::Error> {
    let all = match Swaps::deserialize(deserializer)? {
        Swaps::Many(all) => all,
        Swaps::One(one) => vec![one],
    };
    let swap = |one| match one {
        OneSwap::Name(armature) => (armature, Vec::new()),
        OneSwap::Table { armature, exclude } => (armature, exclude),
    };
    let tidy = |name: &String| nfc(name).into_owned();
    Ok(all
        .into_iter()
        .map(swap)
        .map(|(armature, slots)| Swap {
            armature: tidy(&armature),
            exclude: slots.iter().map(tidy).collect(),
        })
        .collect())
}
