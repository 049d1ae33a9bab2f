//! Live reload: notices when a blob's file has been replaced.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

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
    /// The reading of a file that is mapped meanwhile.
    copy: Option<JoinHandle<Result<Blob>>>,
}

impl LiveFile {
    /// Reads the blob at `path` into memory, where no later write to the file can reach it, and
    /// where it does not keep Windows from replacing the file.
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
        let mut file = Self { path: path.into(), stamp: None, copy: None };
        file.stamp = file.current_stamp();
        file
    }

    /// The new blob, if the file has changed since it was last read. A call that finds no change
    /// costs one look at the file's metadata; a file that is gone for now is no change.
    pub fn poll(&mut self) -> Option<Result<Blob>> {
        let Some(stamp) = self.current_stamp().filter(|stamp| self.stamp != Some(*stamp)) else {
            // A file that does not fit in memory stays mapped.
            return self.copy.take_if(|copy| copy.is_finished())?.join().ok().filter(Result::is_ok);
        };
        (self.stamp, self.copy) = (Some(stamp), None);
        Some(read(&self.path))
    }

    fn current_stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = self.path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

fn read(path: &Path) -> Result<Blob> {
    Blob::from_bytes(std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?)
}
