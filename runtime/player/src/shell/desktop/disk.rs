//! Where saves are kept: in files. A browser has the same calls.

use std::fs::{self, File, TryLockError};
pub use std::fs::{read, read_to_string, rename};
use std::path::{Path, PathBuf};
pub use std::thread::{JoinHandle as Writing, spawn};

use deckle_runtime::output::{Error, Output, folder_of, prepare_folder};

/// A file and what it is to hold; `None` if it is to be absent.
pub type Entry = (PathBuf, Option<Vec<u8>>);

/// Is held for as long as a window may write a file.
pub type Lock = File;

/// Has the user download a file, where a save is out of their reach.
pub const DOWNLOAD: Option<Download> = None;
type Download = fn(&str, Vec<Entry>) -> anyhow::Result<()>;

pub fn exists(path: &Path) -> bool {
    path.exists()
}

/// Where a user is told that `folder` is.
pub fn describe(folder: &Path) -> String {
    folder.display().to_string()
}

/// What is directly in `folder`.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The files under `folder`, by their paths from it.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.path().is_file());
    entries.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.into())).collect()
}

pub fn lock(path: &Path) -> Result<Lock, TryLockError> {
    let file = fs::create_dir_all(folder_of(path)).and_then(|()| File::create(path.with_extension("lock")));
    let file = file.map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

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
