//! The first stage: lists the content folder. Every later stage reads files through that list, so
//! a path means the same on every system and nothing outside the folder is read.

pub mod exported;
mod file;
pub mod hash;
mod links;
mod paths;
mod text;
mod walk;

use std::path::Path;
use std::sync::OnceLock;

pub use file::{File, without_extension};
pub use links::{is_remote, join, nfc};
pub use paths::real_path;
use rustc_hash::FxHashMap;
pub use text::{text, text_in};
pub use walk::is_litter;

use self::hash::Hash;
use crate::faults::Fault;

/// Stands among paths for the folder's own place on disk, on which an absolute link depends.
const PLACE: &str = "/";

/// The files of a content folder, less hidden ones and editors' litter.
pub struct Folder {
    /// Sorted by path.
    files: Vec<File>,
    /// Files that only links reach: those in `linked_folders`, and an export's pages. Sorted by path.
    outside: Vec<File>,
    /// The paths of the folders that are left out for being named as backups.
    backups: Vec<String>,
    /// Those of the pictures that are left out for being an export's pages.
    pages: Vec<String>,
    /// The folder's absolute path, in the form of [`File::path`].
    absolute: String,
    /// The paths of the files by their last part, in lower case, to suggest for a link that is wrong.
    namesakes: OnceLock<FxHashMap<String, Vec<String>>>,
}

impl Folder {
    /// Lists `root`, and the `linked` folders, which are given from `root`.
    pub fn list(root: &Path, linked: &[String], faults: &mut Vec<Fault>) -> Result<Self, Fault> {
        let real = |path: &Path| {
            path.canonicalize()
                .and_then(|real| {
                    if real.is_dir() { Ok(real) } else { Err(std::io::ErrorKind::NotADirectory.into()) }
                })
                .map_err(|cause| Fault::new(path.display(), format!("cannot open this folder: {cause}")))
        };
        let mut allowed = vec![real(root).map_err(|fault| fault.help("give the folder that has the art"))?];
        for folder in linked {
            allowed.push(real(&root.join(folder)).map_err(|fault| fault.help("correct `linked_folders`"))?);
        }
        let mut backups = Vec::new();
        let mut files = walk::files(&allowed[0], "", &allowed, &mut backups, faults)
            .map_err(|fault| Fault { file: root.display().to_string(), ..fault })?;
        let outside = exported::take_pages(&mut files);
        let pages = outside.iter().map(|page| page.path.clone()).collect();
        let mut folder =
            Self { files, outside, backups, pages, absolute: tidy(&allowed[0]), namesakes: OnceLock::new() };
        for (written, real) in linked.iter().zip(&allowed[1..]) {
            let way = if Path::new(written).is_absolute() {
                folder.relative(&tidy(real))
            } else {
                links::join("", written)
            };
            folder.outside.extend(walk::files(real, &format!("{way}/"), &allowed, &mut Vec::new(), faults)?);
        }
        folder.outside.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(folder)
    }

    /// Every file, sorted by path.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    pub fn pages(&self) -> &[String] {
        &self.pages
    }

    pub fn backups(&self) -> &[String] {
        &self.backups
    }

    /// Where on disk the files are that nothing has tried to read.
    pub fn unread(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(&self.outside).filter_map(File::if_unread)
    }

    /// Whether the file at this real path has been read.
    pub fn has_read(&self, path: &Path) -> bool {
        self.get(&self.relative(&tidy(path))).is_some_and(|file| file.if_unread().is_none())
    }

    /// The files in a folder and the folders below it, sorted by path.
    pub fn files_under(&self, folder: &str) -> &[File] {
        let folder = links::join("", folder);
        self.files_starting(&if folder.is_empty() { folder } else { folder + "/" })
    }

    /// The files whose paths have this `start`, sorted by path.
    pub fn files_starting(&self, start: &str) -> &[File] {
        let rest = &self.files[self.files.partition_point(|file| file.path.as_str() < start)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(start))]
    }

    /// What a job that looked for `path` depends on: `None` if there is no such file, or else its hash.
    pub fn state(&self, path: &str) -> Option<Option<Hash>> {
        match path {
            PLACE => Some(Some(hash::of_value(&self.absolute))),
            _ => self.get(path).map(File::hash),
        }
    }

    /// The file whose [`File::path`] is exactly `path`.
    pub fn get(&self, path: &str) -> Option<&File> {
        [&self.files, &self.outside].into_iter().find_map(|files| {
            files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &files[index])
        })
    }
}

/// An absolute path in the form of [`File::path`].
fn tidy(absolute: &Path) -> String {
    links::join("", absolute.to_string_lossy().trim_start_matches(r"\\?\"))
}
