//! Walks a folder on disk, on all cores, and decides what in it counts as content.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::File;
use super::links::nfc;
use crate::faults::Fault;
use crate::limits::{FILES, FOLDER_LINKS};

/// The files under `root`, which is a real path, sorted, with `prefix` before each path. A symbolic
/// link is followed if it leads into one of the `allowed` folders. Folders that are named as backups go to
/// `backups`.
pub fn files(
    root: &Path,
    prefix: &str,
    allowed: &[PathBuf],
    backups: &mut Vec<String>,
    faults: &mut Vec<Fault>,
) -> Result<Vec<File>, Fault> {
    let walk = Walk { allowed, entries: AtomicUsize::new(0), folder_links: AtomicUsize::new(0) };
    let found = walk.folder(root, prefix, &[]);
    if walk.has_too_much() {
        let cause = format!(
            "has more than {FILES} files, or more than {FOLDER_LINKS} symbolic links to folders, \
             counting each as often as links repeat it"
        );
        return Err(Fault::new(prefix, cause).help("split it, or remove the links that lead to each other"));
    }
    let mut files = Vec::with_capacity(found.len());
    for found in found {
        match found {
            Ok(Found::File(file)) => files.push(file),
            Ok(Found::Backup(path)) => backups.push(path),
            Err(fault) => faults.push(fault),
        }
    }
    files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    for twins in files.windows(2).filter(|pair| pair[0].path == pair[1].path) {
        let cause = "two files have this name, spelled with different Unicode code points";
        faults.push(twins[0].fault(cause).help("rename or remove one"));
    }
    Ok(files)
}

enum Found {
    File(File),
    Backup(String),
}

struct Walk<'a> {
    allowed: &'a [PathBuf],
    /// What all threads have met so far.
    entries: AtomicUsize,
    folder_links: AtomicUsize,
}

impl Walk<'_> {
    fn has_too_much(&self) -> bool {
        self.entries.load(Relaxed) > FILES || self.folder_links.load(Relaxed) > FOLDER_LINKS
    }

    /// What is in the folder at the real path `disk`, which the walk has reached through `above`.
    fn folder(&self, disk: &Path, prefix: &str, above: &[&Path]) -> Vec<Result<Found, Fault>> {
        // A link to a folder above it adds nothing.
        if above.contains(&disk) || self.has_too_much() {
            return Vec::new();
        }
        let entries = match fs::read_dir(disk).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Ok(entries) => entries,
            Err(cause) => return vec![Err(unreadable(if prefix.is_empty() { "." } else { prefix }, &cause))],
        };
        self.entries.fetch_add(entries.len(), Relaxed);
        let (mut found, mut folders) = (Vec::with_capacity(entries.len()), Vec::new());
        for entry in entries {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let path = [prefix, &nfc(&name)].concat();
            if is_litter(&name) {
                if !is_hidden(&name) && entry.path().is_dir() {
                    found.push(Ok(Found::Backup(path)));
                }
                continue;
            }
            match self.follow(&entry, &path) {
                Ok((real, kind)) if kind.is_dir() => folders.push((real, path + "/")),
                Ok((real, kind)) if kind.is_file() => found.push(Ok(Found::File(File::new(path, real)))),
                Ok(_) => {}
                Err(fault) => found.push(Err(fault)),
            }
        }
        let above = [above, &[disk]].concat();
        found
            .par_extend(folders.par_iter().flat_map_iter(|(real, prefix)| self.folder(real, prefix, &above)));
        found
    }

    /// Where an entry really is, and what it is.
    fn follow(&self, entry: &DirEntry, path: &str) -> Result<(PathBuf, fs::FileType), Fault> {
        let unreadable = |cause: io::Error| unreadable(path, &cause);
        let kind = entry.file_type().map_err(unreadable)?;
        if !kind.is_symlink() {
            return Ok((entry.path(), kind));
        }
        let real = entry.path().canonicalize().map_err(|cause| {
            Fault::new(path, format!("is a symbolic link that leads nowhere: {cause}"))
                .help("correct it, or remove it")
        })?;
        if !self.allowed.iter().any(|folder| real.starts_with(folder)) {
            return Err(Fault::new(path, "is a symbolic link that leads out of the content folder").help(
                "copy the art in, or name its folder in deckle.toml: `linked_folders = [\"../art\"]`",
            ));
        }
        let kind = real.metadata().map_err(unreadable)?.file_type();
        self.folder_links.fetch_add(kind.is_dir().into(), Relaxed);
        Ok((real, kind))
    }
}

fn unreadable(path: &str, cause: &io::Error) -> Fault {
    Fault::new(path, format!("cannot be read: {cause}"))
}

/// Whether a file or folder is hidden, or a system's leaving.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || among(&["thumbs.db", "desktop.ini", "__macosx"], name)
}

/// Whether it is that, an editor's leaving, or a blob.
pub fn is_litter(name: &str) -> bool {
    const EXTENSIONS: [&str; 7] = ["bak", "deckle", "orig", "swo", "swp", "tmp", "crdownload"];
    is_hidden(name)
        || name.starts_with("~$")
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || name.rsplit_once('.').is_some_and(|(_, extension)| among(&EXTENSIONS, extension))
}

fn among(list: &[&str], word: &str) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known))
}
