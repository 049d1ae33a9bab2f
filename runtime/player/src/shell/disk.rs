//! Writes the user's saves, whole or not at all.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// A file and what it is to hold; `None` if it is to be absent.
pub type Entry = (PathBuf, Option<Vec<u8>>);

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Writes every file beside its place before it renames any, so that a full disk spoils nothing.
pub fn write(entries: Vec<Entry>) -> Result<()> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    let prepare = |path: &Path, bytes: &[u8]| {
        let folder = folder_of(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all().map(|()| file.into_temp_path())
    };
    let mut ready = Vec::new();
    for (path, bytes) in entries {
        ensure!(!path.is_dir(), "{} is a folder", path.display());
        ready.push((
            bytes.map(|bytes| prepare(&path, &bytes)).transpose().with_context(|| failed(&path))?,
            path,
        ));
    }
    for (file, path) in ready {
        match file {
            Some(file) => file.persist(&path).with_context(|| failed(&path))?,
            None if path.exists() => fs::remove_file(&path).with_context(|| failed(&path))?,
            None => {}
        }
    }
    Ok(())
}
