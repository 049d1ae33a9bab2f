//! Where saves are kept: in the browser's local storage, with a file's path for its key and a letter for
//! each of its bytes. The desktop has the same calls.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::TryLockError;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use super::page;

pub type Entry = (PathBuf, Option<Vec<u8>>);

pub const DOWNLOAD: Option<Download> = Some(download);
type Download = fn(&str, Vec<Entry>) -> anyhow::Result<()>;

thread_local! {
    /// What each locked file held when this tab locked it or last wrote it.
    static LOCKED: RefCell<BTreeMap<PathBuf, Option<String>>> = RefCell::default();
}

/// It keeps no other tab out. Of two tabs, the one that changes the file first goes on saving it.
pub struct Lock;

pub fn lock(path: &Path) -> Result<Lock, TryLockError> {
    LOCKED.with_borrow_mut(|locked| locked.insert(path.into(), load(path)));
    Ok(Lock)
}

/// A write that has been done already, since there is no other thread.
pub struct Writing<T>(T);

pub fn spawn<T>(write: impl FnOnce() -> T) -> Writing<T> {
    Writing(write())
}

impl<T> Writing<T> {
    pub fn is_finished(&self) -> bool {
        true
    }

    pub fn join(self) -> std::thread::Result<T> {
        Ok(self.0)
    }
}

pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    Ok(load(path.as_ref()).ok_or(ErrorKind::NotFound)?.chars().map(|letter| letter as u8).collect())
}

pub fn read_to_string(path: impl AsRef<Path>) -> io::Result<String> {
    String::from_utf8(read(path)?).map_err(io::Error::other)
}

pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let entries = vec![(to.as_ref().into(), Some(read(&from)?)), (from.as_ref().into(), None)];
    write(entries, |_| true).map_err(io::Error::other)
}

pub fn exists(path: &Path) -> bool {
    !files(path).is_empty()
}

pub fn describe(_: &Path) -> String {
    "this browser".into()
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
    let children = files(folder).into_iter().filter_map(|file| Some(folder.join(file.iter().next()?)));
    BTreeSet::from_iter(children).into_iter().collect()
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    page::keys().iter().filter_map(|key| Some(Path::new(key).strip_prefix(folder).ok()?.into())).collect()
}

/// Writes all of them or none. A file that is there must pass `is_ours`.
pub fn write(entries: Vec<Entry>, is_ours: impl Fn(&Path) -> bool) -> anyhow::Result<()> {
    let before: Vec<_> = entries.iter().map(|(path, _)| (path, load(path))).collect();
    for (path, found) in &before {
        let is_as_left = LOCKED.with_borrow(|locked| locked.get(*path).is_none_or(|left| left == found));
        ensure!(is_as_left, "another tab has changed this save; reload the page to go on from there");
        ensure!(found.is_none() || is_ours(path), "{} is there already, so it is left alone", path.display());
    }
    for (done, (path, bytes)) in entries.iter().enumerate() {
        if !store(path, bytes.as_ref().map(|bytes| bytes.iter().copied().map(char::from).collect())) {
            before[..done].iter().rev().for_each(|(path, found)| _ = store(path, found.clone()));
            bail!("this browser's storage is full, or is turned off for this page");
        }
    }
    Ok(())
}

fn load(path: &Path) -> Option<String> {
    page::load(&path.to_string_lossy())
}

fn store(path: &Path, value: Option<String>) -> bool {
    let is_stored = page::store(&path.to_string_lossy(), value.as_deref());
    LOCKED.with_borrow_mut(|locked| locked.get_mut(path).filter(|_| is_stored).map(|left| *left = value));
    is_stored
}

/// Has the browser download the files, in one ZIP file.
fn download(name: &str, files: Vec<Entry>) -> anyhow::Result<()> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (path, bytes) in files {
        let (path, Some(bytes)) = (path.to_string_lossy(), bytes) else { continue };
        let (mut entry, config) = archive.new_file(&*path).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(&bytes)?;
        let (_, written) = writer.finish()?;
        entry.finish(written)?;
    }
    page::download(name, &archive.finish()?);
    Ok(())
}
