//! Keeps compressed chunks in memory up to a limit, and the rest on disk.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::faults::{Fault, lock};

const MEMORY_LIMIT: u64 = 32 << 20;

#[derive(Clone, Debug)]
pub enum Spooled {
    Memory(Arc<Vec<u8>>),
    Disk { offset: u64, len: usize },
}

pub struct Spool {
    folder: PathBuf,
    total: AtomicU64,
    file: Mutex<Option<File>>,
}

impl Spool {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), total: AtomicU64::new(0), file: Mutex::default() }
    }

    pub fn add(&self, bytes: Vec<u8>) -> Result<Spooled, Fault> {
        if self.total.fetch_add(bytes.len() as u64, Ordering::Relaxed) < MEMORY_LIMIT {
            return Ok(Spooled::Memory(Arc::new(bytes)));
        }
        self.with_file(|file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(&bytes)?;
            Ok(Spooled::Disk { offset, len: bytes.len() })
        })
    }

    pub fn read<'a>(&self, spooled: &'a Spooled) -> Result<Cow<'a, [u8]>, Fault> {
        match *spooled {
            Spooled::Memory(ref bytes) => Ok(Cow::Borrowed(bytes)),
            Spooled::Disk { offset, len } => self.with_file(|file| {
                let mut bytes = vec![0; len];
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }),
        }
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::new(self.folder.display(), format!("cannot keep the build's pixels here: {cause}"))
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T, Fault> {
        let mut slot = lock(&self.file);
        let file = slot.take().map_or_else(|| tempfile::tempfile_in(&self.folder), Ok);
        file.and_then(|file| work(slot.insert(file))).map_err(|cause| self.fault(cause))
    }
}
