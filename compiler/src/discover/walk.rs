//! Walks a folder on disk, and decides what in it counts as content.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::File;
use super::links::nfc;
use crate::fault::Fault;

/// The files under `root`, sorted, with `prefix` before each path. A symbolic link is followed if
/// it leads into one of the `allowed` folders.
pub fn files(root: &Path, prefix: &str, allowed: &[PathBuf], faults: &mut Vec<Fault>) -> Vec<File> {
    let shown = |disk: &Path| {
        let path = disk.strip_prefix(root).unwrap_or(disk).to_string_lossy();
        format!("{prefix}{}", nfc(&path.replace(std::path::MAIN_SEPARATOR, "/")))
    };
    let mut files = Vec::new();
    let mut entries = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(root);
                // A link to a folder above it adds nothing, and Emacs locks files with dead links.
                let litter = path.file_name().is_some_and(|name| is_litter(&name.to_string_lossy()));
                if let Some(cause) = error.io_error().filter(|_| !litter) {
                    faults.push(Fault::new(shown(path), format!("cannot be read: {cause}")));
                }
                continue;
            }
        };
        let litter = is_litter(&entry.file_name().to_string_lossy());
        let escapes = !litter
            && entry.path_is_symlink()
            && !entry
                .path()
                .canonicalize()
                .is_ok_and(|real| allowed.iter().any(|folder| real.starts_with(folder)));
        if escapes {
            faults.push(
                Fault::new(shown(entry.path()), "is a symbolic link that leads out of the content folder")
                    .help(
                        "copy the art in, or name its folder in deckle.toml: `linked_folders = [\"../art\"]`",
                    ),
            );
        }
        if litter || escapes {
            if entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
        } else if entry.file_type().is_file() {
            files.push(File::new(shown(entry.path()), entry.into_path()));
        }
    }
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    for twins in files.windows(2).filter(|pair| pair[0].path == pair[1].path) {
        let cause = "two files have this name, spelled with different Unicode code points";
        faults.push(twins[0].fault(cause).help("rename or remove one"));
    }
    files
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
