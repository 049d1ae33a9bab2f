//! Walks a folder on disk, on all cores, and decides what in it counts as content.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::File;
use super::links::nfc;
use crate::fault::Fault;

/// The files under `root`, which is a real path, sorted, with `prefix` before each path. A symbolic
/// link is followed if it leads into one of the `allowed` folders.
pub fn files(root: &Path, prefix: &str, allowed: &[PathBuf], faults: &mut Vec<Fault>) -> Vec<File> {
    let mut files = Vec::new();
    for found in folder(root, prefix, &[], allowed) {
        match found {
            Ok(file) => files.push(file),
            Err(fault) => faults.push(fault),
        }
    }
    files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    for twins in files.windows(2).filter(|pair| pair[0].path == pair[1].path) {
        let cause = "two files have this name, spelled with different Unicode code points";
        faults.push(twins[0].fault(cause).help("rename or remove one"));
    }
    files
}

/// What is in the folder at the real path `disk`, which the walk has reached through `above`.
fn folder(disk: &Path, prefix: &str, above: &[&Path], allowed: &[PathBuf]) -> Vec<Result<File, Fault>> {
    // A link to a folder above it adds nothing.
    if above.contains(&disk) {
        return Vec::new();
    }
    let entries = match fs::read_dir(disk).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
        Ok(entries) => entries,
        Err(cause) => return vec![Err(unreadable(if prefix.is_empty() { "." } else { prefix }, &cause))],
    };
    let (mut found, mut folders) = (Vec::with_capacity(entries.len()), Vec::new());
    for entry in entries {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if is_litter(&name) {
            continue;
        }
        let path = [prefix, &nfc(&name)].concat();
        match follow(&entry, &path, allowed) {
            Ok((real, kind)) if kind.is_dir() => folders.push((real, path + "/")),
            Ok((real, kind)) if kind.is_file() => found.push(Ok(File::new(path, real))),
            Ok(_) => {}
            Err(fault) => found.push(Err(fault)),
        }
    }
    let above = [above, &[disk]].concat();
    found
        .par_extend(folders.par_iter().flat_map_iter(|(real, prefix)| folder(real, prefix, &above, allowed)));
    found
}

/// Where an entry really is, and what it is.
fn follow(entry: &DirEntry, path: &str, allowed: &[PathBuf]) -> Result<(PathBuf, fs::FileType), Fault> {
    let unreadable = |cause: io::Error| unreadable(path, &cause);
    let kind = entry.file_type().map_err(unreadable)?;
    if !kind.is_symlink() {
        return Ok((entry.path(), kind));
    }
    let real = entry.path().canonicalize().map_err(unreadable)?;
    if !allowed.iter().any(|folder| real.starts_with(folder)) {
        return Err(Fault::new(path, "is a symbolic link that leads out of the content folder")
            .help("copy the art in, or name its folder in deckle.toml: `linked_folders = [\"../art\"]`"));
    }
    let kind = real.metadata().map_err(unreadable)?.file_type();
    Ok((real, kind))
}

fn unreadable(path: &str, cause: &io::Error) -> Fault {
    Fault::new(path, format!("cannot be read: {cause}"))
}

/// Whether a file or folder is hidden, an editor's or a system's leaving, or a blob.
pub fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 3] = ["thumbs.db", "desktop.ini", "__macosx"];
    const EXTENSIONS: [&str; 7] = ["bak", "deckle", "orig", "swo", "swp", "tmp", "crdownload"];
    let among = |list: &[&str], word: &str| list.iter().any(|known| word.eq_ignore_ascii_case(known));
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || among(&NAMES, name)
        || name.rsplit_once('.').is_some_and(|(_, extension)| among(&EXTENSIONS, extension))
}
