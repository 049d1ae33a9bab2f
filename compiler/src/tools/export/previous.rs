//! The files of an earlier export: the only ones that a new one replaces or removes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use deckle_runtime::output::Output;
use serde::Deserialize;

use crate::tools::picture;

/// What every JSON file of an export says of itself.
#[derive(Deserialize)]
struct Document {
    meta: Meta,
    #[serde(default)]
    textures: Vec<Texture>,
}

#[derive(Deserialize)]
struct Meta {
    app: String,
    atlas: String,
    image: Option<String>,
}

#[derive(Deserialize)]
struct Texture {
    image: String,
}

/// The files in `dir` that the last export of this `name` wrote, and that nobody has replaced since.
pub fn files(dir: &Path, name: &str) -> BTreeMap<String, Output> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let present: BTreeSet<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let mut ours = BTreeSet::new();
    for file in present.iter().filter(|file| file.starts_with(name) && file.ends_with(".json")) {
        let document =
            fs::read(dir.join(file)).ok().and_then(|bytes| serde_json::from_slice::<Document>(&bytes).ok());
        if let Some(Document { meta, textures }) =
            document.filter(|it| it.meta.app == super::APP && it.meta.atlas == name)
        {
            let pages = textures.into_iter().map(|texture| texture.image).chain(meta.image);
            ours.extend(pages.filter(|page| page.starts_with(name) && page.ends_with(".png")));
            ours.insert(file.clone());
        }
    }
    let claim = |file: &String| {
        let is_ours = |path: &Path| file.ends_with(".json") || picture::MARK.is_on(path);
        Some((file.clone(), Output::claim(dir.join(file), false, is_ours).ok()?))
    };
    ours.intersection(&present).filter_map(claim).collect()
}
