//! The files of an earlier export: the only ones that a new one replaces or removes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::{Fault, Faults};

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

/// Checks that writing `files` to `dir` destroys nobody's work, and returns the files of the last
/// export of this `name` that are not among them.
pub fn make_way(dir: &Path, name: &str, files: &BTreeSet<String>) -> Result<Vec<String>, Faults> {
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
    let foreign = files
        .iter()
        .filter(|file| !ours.contains(*file) && dir.join(file).symlink_metadata().is_ok())
        .map(|file| {
            Fault::new(
                dir.join(file).display(),
                "is there already and is not from an export of this name, so nothing was written",
            )
            .help("remove it, or choose another folder or `--name`")
        });
    Faults::check(foreign.collect())?;
    Ok(ours.intersection(&present).filter(|file| !files.contains(*file)).cloned().collect())
}
