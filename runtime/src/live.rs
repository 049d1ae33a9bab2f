//! Live reload: notices when a blob's file has been replaced.

use std::path::PathBuf;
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
}

impl LiveFile {
    /// Reads the blob at `path` into memory, where no later write to the file can reach it, and
    /// where it does not keep Windows from replacing the file.
    pub fn open(path: impl Into<PathBuf>) -> Result<(Self, Blob)> {
        let file = Self::watch(path);
        let blob = file.read()?;
        Ok((file, blob))
    }

    /// Watches a file that the caller is about to open by itself.
    pub fn watch(path: impl Into<PathBuf>) -> Self {
        let mut file = Self { path: path.into(), stamp: None };
        file.stamp = file.current_stamp();
        file
    }

    /// The new blob, if the file has changed since it was last read. A call that finds no change
    /// costs one look at the file's metadata; a file that is gone for now is no change.
    pub fn poll(&mut self) -> Option<Result<Blob>> {
        self.stamp = Some(self.current_stamp().filter(|stamp| self.stamp != Some(*stamp))?);
        Some(self.read())
    }

    fn current_stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = self.path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn read(&self) -> Result<Blob> {
        Blob::from_bytes(
            std::fs::read(&self.path).map_err(|cause| Error::Io { path: self.path.clone(), cause })?,
        )
    }
}
