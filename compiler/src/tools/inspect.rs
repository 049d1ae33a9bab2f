//! What a blob holds, as JSON.

use deckle_runtime::format::{Draft, Layout, Sheet, Texture};
use deckle_runtime::{Blob, Result};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::{Error, KINDS, unknown};
use crate::assets::plural;
use crate::discover::nfc;

/// The lists that the output always has, so that a script need not ask whether they are there.
const LISTS: [&str; 6] = ["cards", "armatures", "poses", "scribbles", "materials", "maps"];

/// Which moment of an armature to show.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Query {
    /// For an armature: the clip, and not the setup pose
    #[arg(long, requires = "name")]
    pub clip: Option<String>,
    /// For an armature: the clip's frame, whole or not
    #[arg(long, requires = "name")]
    pub frame: Option<f64>,
    /// For an armature or a pose: the skin that it wears
    #[arg(long, requires = "name")]
    pub skin: Option<String>,
}

/// Lists every sheet and asset. The compiler's fingerprint is left out, so the result suits a
/// snapshot test.
pub fn inspect(blob: &Blob) -> Result<Value> {
    let sheet = |sheet: Result<Sheet>| {
        sheet.map(|Sheet { size: [width, height], format, streamed, .. }| {
            let compression = Texture::of(format).name;
            json!({"width": width, "height": height, "streamed": streamed, "compression": compression})
        })
    };
    let mut all: Map<String, Value> = LISTS.iter().map(|list| (list.to_string(), json!([]))).collect();
    all.insert("format_version".into(), blob.header().version.into());
    all.insert("sheets".into(), blob.iter().map(sheet).collect::<Result<_>>()?);
    all.extend(
        Some(blob.languages()?).filter(|all| !all.is_empty()).map(|all| ("languages".into(), json!(all))),
    );
    all.extend(blob.iter::<Draft>().next().transpose()?.map(|draft| ("draft".into(), json!(draft))));
    for kind in KINDS {
        let entries = super::listed(blob, kind.tag)?.into_par_iter().map(|id| (kind.entry)(blob, id));
        all.insert(plural(kind.tag), entries.collect::<Result<Vec<_>>>()?.into());
    }
    Ok(all.into())
}

/// Describes the one asset that has this name.
pub fn inspect_asset(blob: &Blob, name: &str, query: &Query) -> Result<Value, Error> {
    let mut merged = Map::new();
    for kind in KINDS {
        if let Some(Value::Object(keys)) = (kind.detail)(blob, &nfc(name), query)? {
            merged.extend(keys);
        }
    }
    if merged.is_empty() {
        return Err(
            unknown(blob, name, "asset", &KINDS.iter().map(|kind| kind.tag).collect::<Vec<_>>()).into()
        );
    }
    Ok(merged.into())
}
