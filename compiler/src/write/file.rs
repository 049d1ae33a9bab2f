//! Replaces a file in one step, so that a reader sees the old one or the new one and nothing between.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::faults::Fault;

/// A temporary file's name is these around random letters. It does not hold its target's name, which
/// may be as long as a name can be.
const PREFIX: &str = ".deckle-";
const SUFFIX: &str = ".tmp";

/// A hidden file beside its target. Dropped, it goes away and leaves the target as it was.
pub struct Replacement {
    file: BufWriter<File>,
    place: Closed,
}

impl Replacement {
    /// The folder that `target` is in.
    pub fn folder(target: &Path) -> &Path {
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// Starts a file that will have exactly `len` bytes.
    pub fn begin(target: &Path, len: u64) -> Result<Self, Fault> {
        let (file, path) = loop {
            // Made as any file is, so that it gets the usual permissions and not a private file's.
            let file = tempfile::Builder::new()
                .prefix(PREFIX)
                .suffix(SUFFIX)
                .make_in(Self::folder(target), |path| File::create_new(path))
                .map_err(|cause| unwritable(target, &cause))?;
            // The lock tells `prepare_folder` in another process that the file is in use, unless that came first.
            // Not every disk has locks.
            if file.as_file().lock().is_err() || file.path().exists() {
                break file.into_parts();
            }
        };
        // Given its room at once, a file is written and renamed about twice as fast. A disk that cannot
        // do that takes the writes all the same, and one that is full refuses them.
        _ = fs4::FileExt::allocate(&file, len);
        let file = BufWriter::with_capacity(len.min(256 << 10) as usize, file);
        Ok(Self { file, place: Closed { target: target.into(), path } })
    }

    /// One that holds `bytes`, ready to be committed.
    pub fn of(target: &Path, bytes: &[u8]) -> Result<Self, Fault> {
        let mut file = Self::begin(target, bytes.len() as u64)?;
        file.write(bytes)?;
        Ok(file)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.file.write_all(bytes).map_err(|cause| unwritable(&self.place.target, &cause))
    }

    /// Where all that was written so far can be read.
    pub fn flushed(&mut self) -> Result<&Path, Fault> {
        self.file.flush().map_err(|cause| unwritable(&self.place.target, &cause))?;
        Ok(&self.place.path)
    }

    pub fn commit(mut self) -> Result<(), Fault> {
        self.flushed()?;
        self.place.commit()
    }

    /// Closes the file, so that any number can wait to be committed together.
    pub fn close(mut self) -> Result<Closed, Fault> {
        self.flushed()?;
        Ok(self.place)
    }
}

/// A [`Replacement`] without its open file.
pub struct Closed {
    target: PathBuf,
    path: TempPath,
}

impl Closed {
    pub fn commit(self) -> Result<(), Fault> {
        self.path.persist(&self.target).map_err(|cause| unwritable(&self.target, &cause.error))
    }
}

/// Makes the file at `path` hold `bytes`; if that fails, it stays as it was. A symbolic link there is
/// replaced, and not followed.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    // A new file has nothing to keep, and is made quicker without the renaming.
    let Ok(mut file) = File::create_new(path) else { return Replacement::of(path, bytes)?.commit() };
    file.write_all(bytes).map_err(|cause| {
        drop(file);
        _ = fs::remove_file(path);
        unwritable(path, &cause)
    })
}

/// Makes `folder` if it is not there, and removes from it what writers that were killed have left.
pub fn prepare_folder(folder: &Path) -> Result<(), Fault> {
    fs::create_dir_all(folder)
        .map_err(|cause| Fault::new(folder.display(), format!("cannot be made: {cause}")))?;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

fn unwritable(target: &Path, cause: &io::Error) -> Fault {
    let fault = Fault::new(target.display(), format!("cannot be written: {cause}"));
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            fault.help("make room on that disk, or write to another; the file is as it was")
        }
        _ => fault,
    }
}
