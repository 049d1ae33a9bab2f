//! The one way in which `deckle` and `deckle-play` write a file.
//!
//! A place is claimed first, which fails if somebody's work is there. The file is then replaced in one
//! step, so that a reader, a crash or a full disk finds the old one or the new one and nothing between.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, TempPath};

use crate::format::checksum;
use crate::retry::is_refusal;
pub use crate::retry::patiently;

/// A temporary file's name is these around random letters. It does not hold its target's name, which
/// may be as long as a name can be.
const PREFIX: &str = ".deckle-";
const SUFFIX: &str = ".tmp";
/// That of one that waits closed, so that only its age can tell whether its writer is still there.
const STAGED_SUFFIX: &str = ".staged";
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// A [`seal`] is this, and 16 digits.
const SEAL: &str = ", checksum ";
const SEAL_LEN: usize = SEAL.len() + 16;

const PNG: &[u8] = b"\x89PNG";
/// The bytes of a PNG's signature and first chunk.
const PNG_HEADER: usize = 33;

/// Why a file is left as it was.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}{}", path.display(), help.map(|help| format!("; {help}")).unwrap_or_default())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
    /// What to do.
    pub help: Option<&'static str>,
}

type Result<T = ()> = std::result::Result<T, Error>;

/// The text by which a command knows a file that it wrote.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// The text.
    pub text: &'static [u8],
    /// The most bytes that come before it.
    pub after: usize,
}

impl Mark {
    /// That of a blob.
    pub const BLOB: Self = Self { text: &crate::format::MAGIC, after: 0 };

    /// A PNG's text chunk that directly follows the header.
    pub const fn png(text: &'static [u8]) -> Self {
        Self { text, after: PNG_HEADER + 8 }
    }

    /// Puts it in a PNG, with a [`seal`].
    pub fn stamp(self, mut png: Vec<u8>) -> Vec<u8> {
        let (header, rest) = png.split_at(PNG_HEADER);
        let len = (self.text.len() + SEAL_LEN) as u32;
        let mut start = [header, &len.to_be_bytes(), b"tEXt", self.text].concat();
        start.extend(seal(&start, rest).bytes());
        start.extend(crc32fast::hash(&start[PNG_HEADER + 4..]).to_be_bytes());
        png.splice(..PNG_HEADER, start);
        png
    }

    /// Whether the file at `path` has it.
    pub fn is_on(self, path: &Path) -> bool {
        let read = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            (&mut file).take((self.after + self.text.len()) as u64).read_to_end(&mut bytes)?;
            if bytes.starts_with(PNG) {
                file.read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        patiently(read).is_ok_and(|bytes| self.is_in(&bytes))
    }

    /// Whether a `file` of these bytes has it.
    pub fn is_in(self, file: &[u8]) -> bool {
        // The PNGs of 0.1.0 have the text alone.
        let is_bare =
            || file.get(PNG_HEADER..PNG_HEADER + 4) == Some(&(self.text.len() as u32).to_be_bytes());
        file.windows(self.text.len()).take(self.after + 1).any(|part| part == self.text)
            && (!file.starts_with(PNG) || is_bare() || is_sealed(file))
    }
}

/// Words to go between the bytes `before` and `after`, near one end of a file. They hold a checksum of those, since an
/// editor may keep the mark of a file that it changes.
pub fn seal(before: &[u8], after: &[u8]) -> String {
    // Git may change the line ends of a text.
    let sum = |bytes| {
        str::from_utf8(bytes)
            .map_or_else(|_| checksum(bytes), |text| checksum(text.replace('\r', "").as_bytes()))
    };
    format!("{SEAL}{:016x}", sum(before) ^ sum(after).rotate_left(1))
}

/// Whether a `file` has a [`seal`], and nobody has changed it since.
pub fn is_sealed(file: &[u8]) -> bool {
    const NEAR: usize = 128;
    // A PNG's chunk ends in a sum that depends on the seal.
    let len = SEAL_LEN + if file.starts_with(PNG) { 4 } else { 0 };
    let ends = (0..file.len().min(NEAR)).chain(file.len().saturating_sub(NEAR).max(NEAR)..file.len());
    ends.map(|at| file.split_at(at)).any(|(before, rest)| {
        rest.starts_with(SEAL.as_bytes())
            && rest.get(len..).is_some_and(|after| rest.starts_with(seal(before, after).as_bytes()))
    })
}

/// A place where a file may be written.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    /// A pipe or a device, which can be neither read back nor replaced.
    is_stream: bool,
}

impl Output {
    /// Claims a file whose name Deckle chose. What is there must be empty or pass `is_ours`, unless
    /// `force` is set. A symbolic link is never followed, and never Deckle's own.
    pub fn claim(path: PathBuf, force: bool, is_ours: impl FnOnce(&Path) -> bool) -> Result<Self> {
        let (cause, help) = match path.symlink_metadata() {
            Ok(found) if found.is_dir() => ("is a folder", "name a file"),
            Ok(found) if !found.is_file() && is_stream(&path) => ("is not a plain file", "name a file"),
            Ok(found) if !(force || found.is_file() && (found.len() == 0 || is_ours(&path))) => (
                "is there already and is not this command's to replace, so it is left alone",
                "write somewhere else, or pass `--force` to replace it",
            ),
            _ => return Ok(Self { path, is_stream: false }),
        };
        Err(Error { path, cause: cause.into(), help: Some(help) })
    }

    /// Claims the file that a user named, or what it links to.
    pub fn named(path: &Path, force: bool, is_ours: impl FnOnce(&Path) -> bool) -> Result<Self> {
        const MOST_LINKS: usize = 40;
        let follow =
            |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok().filter(|_| !is_stream(link))?));
        let real = std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last();
        Self::claim(real.unwrap_or_default(), force, is_ours)
    }

    /// As [`named`](Self::named) for a file that will have `mark`, or a pipe or device such as
    /// `/dev/stdout`. Such a place is only for [`write`](Self::write).
    pub fn marked(path: &Path, force: bool, mark: Mark) -> Result<Self> {
        if is_stream(path) {
            return Ok(Self { path: path.into(), is_stream: true });
        }
        Self::named(path, force, |path| mark.is_on(path))
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes the file hold `bytes`. One that does already keeps its date, which Cargo would take for a change.
    pub fn write(&self, bytes: &[u8]) -> Result {
        let path = self.path();
        let written = match File::create_new(path) {
            // A new file has nothing to keep, and is made much quicker without the flush and the renaming.
            Ok(file) => { file }.write_all(bytes).inspect_err(|_| _ = fs::remove_file(path)),
            Err(_) if self.is_stream => fs::write(path, bytes),
            Err(_) if holds(path, bytes) => Ok(()),
            Err(_) => return self.draft(bytes, SUFFIX)?.commit(),
        };
        written.map_err(|cause| unwritable(path, &cause))
    }

    /// Writes `bytes` beside the file, and closes them, so that any number can be committed together.
    pub fn stage(&self, bytes: &[u8]) -> Result<Staged> {
        Ok(self.draft(bytes, STAGED_SUFFIX)?.finish()?.1)
    }

    /// Starts a file that will have exactly `len` bytes.
    pub fn begin(&self, len: u64) -> Result<Draft> {
        self.create(len, SUFFIX)
    }

    fn create(&self, len: u64, suffix: &str) -> Result<Draft> {
        let (file, path) = loop {
            let file = temporary(&self.path, suffix, |path| File::create_new(path));
            let file = file.map_err(|cause| unwritable(&self.path, &cause))?;
            // The lock is for `take_abandoned` in another process, unless that came first. Not every disk has locks.
            if cfg!(windows) || file.as_file().lock().is_err() || file.path().exists() {
                break file.into_parts();
            }
        };
        // Given its room at once, a file is written and renamed about twice as fast. A disk that cannot
        // do that takes the writes all the same, and one that is full refuses them.
        #[cfg(not(target_family = "wasm"))]
        let _ = fs4::FileExt::allocate(&file, len);
        let file = BufWriter::with_capacity(len.min(256 << 10) as usize, file);
        Ok(Draft { file, place: Staged { target: self.path.clone(), path } })
    }

    /// Removes the file, if it is there.
    pub fn remove(&self) -> Result {
        match patiently(|| fs::remove_file(&self.path)) {
            Err(cause) if self.path.exists() => Err(failure(&self.path, "removed", &cause)),
            _ => Ok(()),
        }
    }

    fn draft(&self, bytes: &[u8], suffix: &str) -> Result<Draft> {
        let mut draft = self.create(bytes.len() as u64, suffix)?;
        draft.write(bytes).map(|()| draft)
    }
}

/// A hidden file beside its target. Dropped, it goes away and leaves the target as it was.
#[derive(Debug)]
pub struct Draft {
    file: BufWriter<File>,
    place: Staged,
}

impl Draft {
    /// Adds to the file.
    pub fn write(&mut self, bytes: &[u8]) -> Result {
        self.file.write_all(bytes).map_err(|cause| unwritable(&self.place.target, &cause))
    }

    /// Where all that was written so far can be read.
    pub fn readable(&mut self) -> Result<&Path> {
        self.file.flush().map_err(|cause| unwritable(&self.place.target, &cause))?;
        Ok(&self.place.path)
    }

    /// Puts the file in its target's place.
    pub fn commit(self) -> Result {
        let (_still_open, place) = self.finish()?;
        place.commit()
    }

    /// Waits for the disk if there is a file to lose: a power cut could keep the renaming and not the bytes.
    fn finish(mut self) -> Result<(BufWriter<File>, Staged)> {
        self.readable()?;
        if self.place.target.exists() {
            self.file.get_ref().sync_data().map_err(|cause| unwritable(&self.place.target, &cause))?;
        }
        Ok((self.file, self.place))
    }
}

/// A [`Draft`] that is whole.
#[derive(Debug)]
pub struct Staged {
    target: PathBuf,
    path: TempPath,
}

impl Staged {
    /// Puts the file in its target's place.
    pub fn commit(mut self) -> Result {
        patiently(|| replace(&self.path, &self.target)).map_err(|cause| unwritable(&self.target, &cause))?;
        self.path.disable_cleanup(true);
        Ok(())
    }
}

/// Where a file that is open cannot be replaced, as on FAT and on older Windows, it can still be moved
/// away. It is removed from there now, or by [`prepare_folder`] once its reader has let go.
fn replace(new: &Path, target: &Path) -> io::Result<()> {
    match fs::rename(new, target) {
        Err(cause) if cfg!(windows) && is_refusal(&cause) && target.is_file() => {
            let old = temporary(target, SUFFIX, |aside| fs::rename(target, aside))?;
            fs::rename(new, target).inspect_err(|_| _ = fs::rename(old.path(), target))
        }
        outcome => outcome,
    }
}

/// Has `make` create a hidden file beside `target`, so that it gets the usual permissions.
fn temporary<F>(
    target: &Path,
    suffix: &str,
    make: impl FnMut(&Path) -> io::Result<F>,
) -> io::Result<tempfile::NamedTempFile<F>> {
    Builder::new().prefix(PREFIX).suffix(suffix).make_in(folder_of(target), make)
}

/// The folder that `file` is in.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes `folder` if it is not there, and removes from it what writers that were killed have left.
pub fn prepare_folder(folder: &Path) -> Result {
    fs::create_dir_all(folder).map_err(|cause| failure(folder, "made", &cause))?;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_old = || {
            entry
                .metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LONGEST_WAIT))
        };
        if let Some(name) = entry.file_name().to_str().filter(|name| name.starts_with(PREFIX))
            && (name.ends_with(SUFFIX) || name.ends_with(STAGED_SUFFIX) && is_old())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Some(_held) = take_abandoned(&entry.path())
        {
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// Opens a temporary file unless its writer is still at work.
#[cfg(not(windows))]
fn take_abandoned(path: &Path) -> Option<File> {
    File::open(path).ok().filter(|file| file.try_lock().is_ok())
}

/// A lock would keep readers out here, so the test is whether anyone else has the file open.
#[cfg(windows)]
fn take_abandoned(path: &Path) -> Option<File> {
    const SHARE_ONLY_DELETION: u32 = 4;
    std::os::windows::fs::OpenOptionsExt::share_mode(File::options().read(true), SHARE_ONLY_DELETION)
        .open(path)
        .ok()
}

/// Whether the file at `path` has exactly these bytes.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    failure(path, "written", cause)
}

fn failure(path: &Path, verb: &str, cause: &io::Error) -> Error {
    let help = match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            Some("make room on that disk, or write to another; the file is as it was")
        }
        _ if cfg!(windows) && is_refusal(cause) => Some("close any program that has it open"),
        _ => None,
    };
    Error { path: path.into(), cause: format!("cannot be {verb}: {cause}"), help }
}
