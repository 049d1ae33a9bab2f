//! The files of an earlier export: the only ones that a new one replaces or removes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use deckle_runtime::output::Output;

use crate::discover::exported::Exported;
use crate::tools::picture;

/// The files in `dir` that the last export of this `name` wrote, and that nobody has replaced since.
pub fn files(dir: &Path, name: &str) -> BTreeMap<String, Output> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let present: BTreeSet<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let mut ours = BTreeSet::new();
    for file in present.iter().filter(|file| file.starts_with(name) && file.ends_with(".json")) {
        let document = fs::read(dir.join(file)).ok().and_then(|json| Exported::read(&json));
        if let Some(document) = document.filter(|document| document.name() == name) {
            ours.extend(document.pages().cloned());
            ours.insert(file.clone());
        }
    }
    let claim = |file: &String| {
        let is_ours =
            |path: &Path| file.ends_with(".json") || picture::MARK.is_on(path) || super::webp::is_ours(path);
        Some((file.clone(), Output::claim(dir.join(file), false, is_ours).ok()?))
    };
    ours.intersection(&present).filter_map(claim).collect()
}
