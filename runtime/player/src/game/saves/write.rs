//! Writes the files of a save together, whole or not at all.

use std::path::{Path, PathBuf};

use deckle_runtime::output::{Error, Output, folder_of, prepare_folder};

/// A file and what it is to hold; `None` if it is to be absent.
pub type Entry = (PathBuf, Option<Vec<u8>>);

/// Writes every file beside its place before it renames any, so that a full disk spoils nothing. A file
/// that is there must pass `is_ours`.
pub fn write(entries: Vec<Entry>, is_ours: impl Fn(&Path) -> bool) -> anyhow::Result<()> {
    let mut ready = Vec::new();
    for (path, bytes) in entries {
        // No flag forces a save.
        let output = Output::named(&path, false, &is_ours).map_err(|error| Error { help: None, ..error })?;
        let stage = |bytes: Vec<u8>| prepare_folder(folder_of(&path)).and_then(|()| output.stage(&bytes));
        ready.push((bytes.map(stage).transpose()?, output));
    }
    Ok(ready
        .into_iter()
        .try_for_each(|(staged, output)| staged.map_or_else(|| output.remove(), |it| it.commit()))?)
}
