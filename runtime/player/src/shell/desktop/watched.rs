//! A blob's file, which may be rebuilt at any time.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use deckle_runtime::render::{BlobId, Renderer};
use deckle_runtime::{Blob, Error, LiveFile};

use crate::shell::warn;

/// How long a file must stay bad to be reported: one that is being copied is bad for a moment.
const GRACE: Duration = Duration::from_millis(250);
/// A larger file would take too long to read before the first frame, so a window maps it meanwhile.
const LARGEST_READ: u64 = 256 << 20;

/// An error in words that name its file.
fn describe(path: &Path, error: &Error) -> String {
    match error {
        Error::Io { .. } => error.to_string(),
        _ => format!("{}: {error}", path.display()),
    }
}

pub struct Watched {
    path: PathBuf,
    file: LiveFile,
    is_gone: bool,
    /// When it was found to be bad, until it is read again.
    doubted: Option<Instant>,
    pub fault: Option<String>,
}

impl Watched {
    /// For a window or a script the blob is read into memory, where no write can reach it.
    pub fn open(path: &Path, is_live: bool) -> Result<(Self, Blob), String> {
        let opened = match is_live {
            true if path.metadata().is_ok_and(|file| file.len() > LARGEST_READ) => LiveFile::map(path),
            true => LiveFile::open(path),
            false => {
                let file = LiveFile::watch(path);
                Blob::open(path).map(|blob| (file, blob))
            }
        };
        let (file, blob) = opened.map_err(|error| describe(path, &error))?;
        Ok((Self { path: path.into(), file, is_gone: false, doubted: None, fault: None }, blob))
    }

    /// Returns whether a new blob was swapped in.
    pub fn poll(&mut self, renderer: &mut Renderer, id: BlobId) -> bool {
        let is_gone = !self.path.exists();
        let came_or_went = std::mem::replace(&mut self.is_gone, is_gone) != is_gone;
        let last_chance = self.doubted.take_if(|since| since.elapsed() >= GRACE).is_some();
        let reread = || (came_or_went || last_chance).then(|| Ok(LiveFile::open(&self.path)?.1));
        let Some(blob) = self.file.poll().or_else(reread) else { return false };
        // A file that is half copied may already have its full length.
        match blob.and_then(|blob| blob.verify().and_then(|()| renderer.replace(id, blob))) {
            Ok(()) => {
                (self.doubted, self.fault) = (None, None);
                return true;
            }
            Err(error) if last_chance => {
                let fault = format!("{}. The last good blob stays in play.", describe(&self.path, &error));
                if self.fault.as_ref() != Some(&fault) {
                    warn(&fault);
                }
                self.fault = Some(fault);
            }
            Err(_) => self.doubted = Some(Instant::now()),
        }
        false
    }
}
