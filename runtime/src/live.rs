//! Live reload: notices when a blob's file has been replaced.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::SystemTime;
use std::{fs, io};

use crate::retry::patiently;
use crate::{Blob, Error, Result};

/// A blob's file, which `deckle build --watch` may replace at any time.
///
/// ```no_run
/// let (mut file, mut blob) = deckle_runtime::LiveFile::open("art.deckle")?;
/// // Each frame:
/// match file.poll() {
///     Some(Ok(new)) => blob = new, // and `renderer.replace(…)`
///     Some(Err(error)) => eprintln!("{error}"), // The last good blob stays in play.
///     None => {}
/// }
/// # Ok::<(), deckle_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct LiveFile {
    path: PathBuf,
    /// The time and length of the file that was read last.
    stamp: Option<(SystemTime, u64)>,
    /// Those of a file that could not be read, and is tried again at each call.
    refused: Option<(SystemTime, u64)>,
    /// The reading of a file that is mapped meanwhile.
    copy: Option<JoinHandle<Result<Blob>>>,
}

impl LiveFile {
    /// Reads the blob at `path` into memory, where no later write to the file can reach it.
    pub fn open(path: impl Into<PathBuf>) -> Result<(Self, Blob)> {
        let file = Self::watch(path);
        let blob = read(&file.path)?;
        Ok((file, blob))
    }

    /// As [`open`](Self::open), without the wait for a very large file: it is mapped, while another
    /// thread reads it. [`poll`](Self::poll) gives that copy as it gives a new blob, and once the
    /// mapped one is dropped, the file is safe to write to.
    pub fn map(path: impl Into<PathBuf>) -> Result<(Self, Blob)> {
        let file = Self::watch(path);
        let (blob, path) = (Blob::open(&file.path)?, file.path.clone());
        Ok((Self { copy: thread::Builder::new().spawn(move || read(&path)).ok(), ..file }, blob))
    }

    /// Watches a file that the caller is about to open by itself.
    pub fn watch(path: impl Into<PathBuf>) -> Self {
        let mut file = Self { path: path.into(), stamp: None, refused: None, copy: None };
        file.stamp = file.current_stamp();
        file
    }

    /// The new blob, if the file has changed since it was last read. A call that finds no change
    /// costs one look at the file's metadata; a file that is gone for now is no change. One that
    /// cannot be read, as while a virus scanner holds it, is an error once, and comes as soon as it can be.
    pub fn poll(&mut self) -> Option<Result<Blob>> {
        let Some(stamp) = self.current_stamp().filter(|stamp| self.stamp != Some(*stamp)) else {
            // A file that does not fit in memory stays mapped.
            return self.copy.take_if(|copy| copy.is_finished())?.join().ok().filter(Result::is_ok);
        };
        self.copy = None;
        let bytes = fs::read(&self.path);
        if bytes.is_ok() {
            self.stamp = Some(stamp);
        } else if self.refused.replace(stamp) == Some(stamp) {
            return None;
        }
        Some(parse(&self.path, bytes))
    }

    fn current_stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = self.path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

fn read(path: &Path) -> Result<Blob> {
    parse(path, patiently(|| fs::read(path)))
}

fn parse(path: &Path, bytes: io::Result<Vec<u8>>) -> Result<Blob> {
    Blob::from_bytes(bytes.map_err(|cause| Error::Io { path: path.into(), cause })?)
}
