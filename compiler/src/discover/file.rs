//! One file of the content folder: its names, its bytes and their hash.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use deckle_runtime::output::patiently;
use memchr::memchr;

use crate::discover::hash::{self, Hash};
use crate::faults::Fault;
use crate::limits;

#[derive(Debug)]
pub struct File {
    /// From the content folder, with `/`, in NFC.
    pub path: String,
    /// Of the path without its extension. Planning asks for that of every file many times.
    name_len: usize,
    disk: PathBuf,
    /// The hash of the bytes as this build first read them.
    hash: OnceLock<Hash>,
    is_wanted: AtomicBool,
}

impl File {
    pub(super) fn new(path: String, disk: PathBuf) -> Self {
        Self {
            name_len: without_extension(&path).len(),
            path,
            disk,
            hash: OnceLock::new(),
            is_wanted: false.into(),
        }
    }

    /// The name of the asset that it makes: its path without the last extension.
    pub fn name(&self) -> &str {
        &self.path[..self.name_len]
    }

    /// The last extension, as written and without its dot; empty if there is none.
    pub fn extension(&self) -> &str {
        self.path.get(self.name().len() + 1..).unwrap_or_default()
    }

    /// Whether the extension is one of `extensions`, in any letter case.
    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        extensions.iter().any(|extension| self.extension().eq_ignore_ascii_case(extension))
    }

    /// The last part of its path.
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The folder that it is in; empty at the top.
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The file's bytes. A job reads through its context instead,
    /// which also records that it depends on them.
    pub fn read(&self) -> Result<Vec<u8>, Fault> {
        self.read_within(limits::FILE_LEN)
    }

    /// The same, for a format that may have only the `most` bytes.
    pub fn read_within(&self, most: usize) -> Result<Vec<u8>, Fault> {
        self.is_wanted.store(true, Relaxed);
        let unreadable = |cause: std::io::Error| self.fault(format!("cannot be read: {cause}"));
        // On Windows, an editor or a virus scanner may still hold a file that was just saved.
        let open = || std::fs::File::open(&self.disk);
        let file = if cfg!(windows) { patiently(open) } else { open() }.map_err(unreadable)?;
        let len = file.metadata().map_err(unreadable)?.len();
        if len > most as u64 {
            return Err(self.fault(limits::too_long(most)).help("split it, or move it out of the folder"));
        }
        let mut bytes = Vec::with_capacity(len as usize);
        file.take(len).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(self
                .fault("is a Git LFS pointer, and not the file itself")
                .help("run `git lfs pull`"));
        }
        // As for Git, text is what has no NUL. Its line endings are the checkout's, and no part of the art.
        if memchr(b'\r', &bytes).is_some() && memchr(0, &bytes).is_none() {
            bytes.dedup_by(|next, last| {
                let is_pair = [*last, *next] == *b"\r\n";
                if is_pair {
                    std::mem::swap(last, next);
                }
                is_pair
            });
        }
        let hash = hash::of_bytes(&bytes);
        if *self.hash.get_or_init(|| hash) != hash {
            return Err(self.fault("changed while the build ran").help("build again"));
        }
        Ok(bytes)
    }

    /// The hash of the file's bytes, read at most once; `None` if they cannot be read.
    pub fn hash(&self) -> Option<Hash> {
        if self.hash.get().is_none() {
            self.read().ok()?;
        }
        self.hash.get().copied()
    }

    /// Takes note that it has only been looked at, and is none of the build's business.
    pub fn pass_over(&self) {
        self.is_wanted.store(false, Relaxed);
    }

    /// Where it is on disk, if nothing has tried to read it.
    pub fn if_unread(&self) -> Option<&Path> {
        (!self.is_wanted.load(Relaxed)).then_some(&self.disk)
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::new(&self.path, cause)
    }
}

/// `path` without its last extension.
pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(name, _)| name)
}
