//! Replaces a file in one step, so that a reader sees the old one or the new one and nothing between.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::fault::Fault;

const SUFFIX: &str = ".tmp";
const RANDOM_LEN: usize = 6;

/// A hidden file beside its target. Dropped, it goes away and leaves the target as it was.
pub struct Replacement {
    target: PathBuf,
    file: BufWriter<NamedTempFile>,
}

impl Replacement {
    /// The folder that `target` is in.
    pub fn folder(target: &Path) -> &Path {
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// Starts a file that will have exactly `len` bytes.
    pub fn begin(target: &Path, len: u64) -> Result<Self, Fault> {
        let folder = Self::folder(target);
        let prefix = format!(".{}.", target.file_name().unwrap_or_default().to_string_lossy());
        sweep(folder, &prefix);
        // Made as any file is, so that the blob gets the usual permissions and not a private file's.
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(SUFFIX)
            .rand_bytes(RANDOM_LEN)
            .make_in(folder, |path| File::create_new(path))
            .map_err(|cause| fault(target, &cause))?;
        // The lock only tells other builds that this file is in use; not every disk has locks.
        _ = file.as_file().lock();
        // Given its room at once, a file is written and renamed about twice as fast. A disk that cannot
        // do that takes the writes all the same, and one that is full refuses them.
        _ = fs4::FileExt::allocate(file.as_file(), len);
        Ok(Self { target: target.into(), file: BufWriter::with_capacity(256 << 10, file) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.file.write_all(bytes).map_err(|cause| fault(&self.target, &cause))
    }

    /// Where all that was written so far can be read.
    pub fn flushed(&mut self) -> Result<&Path, Fault> {
        self.file.flush().map_err(|cause| fault(&self.target, &cause))?;
        Ok(self.file.get_ref().path())
    }

    pub fn commit(self) -> Result<(), Fault> {
        let file = self.file.into_inner().map_err(|cause| fault(&self.target, cause.error()))?;
        file.persist(&self.target).map(drop).map_err(|cause| fault(&self.target, &cause.error))
    }
}

fn fault(target: &Path, cause: &io::Error) -> Fault {
    Fault::new(target.display(), format!("cannot be written: {cause}"))
}

/// Removes what builds that were killed have left behind.
fn sweep(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(prefix)?.strip_suffix(SUFFIX));
        let abandoned = || {
            let file = File::open(entry.path()).ok()?;
            // A build locks its file before it writes, so one that is empty and new may be live.
            let metadata = file.metadata().ok()?;
            let started =
                metadata.len() > 0 || metadata.modified().ok()?.elapsed().ok()? > Duration::from_secs(5);
            Some(started && file.try_lock().is_ok())
        };
        if random.is_some_and(|random| random.len() == RANDOM_LEN) && abandoned() == Some(true) {
            _ = fs::remove_file(entry.path());
        }
    }
}
