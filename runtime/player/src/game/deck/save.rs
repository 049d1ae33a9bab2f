//! The save file: read once, then replaced whole, on another thread, after each change.
//!
//! A file that could not be read is never written to. Nor is one that another window has open.

use std::fs::TryLockError;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::rules::{Collection, Record};
use crate::shell::disk;

/// Why changes are not reaching the disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The file is damaged, or from a newer player. It can be [set aside](Save::set_aside).
    Unreadable(String),
    /// Another window is using it.
    Busy,
    /// The last write failed. The next change tries again.
    Unwritten(String),
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Unreadable(cause) => write!(f, "{cause}. It is left as it is, and changes are not saved."),
            Self::Busy => {
                write!(f, "Another window has this collection open, so changes here are not saved.")
            }
            Self::Unwritten(cause) => write!(f, "Changes are not saved: {cause}."),
        }
    }
}

#[derive(Default)]
pub struct Save {
    /// `None` keeps nothing.
    path: Option<PathBuf>,
    /// Held for as long as this window may write.
    _lock: Option<disk::Lock>,
    trouble: Option<Trouble>,
    /// The revision that was last handed to a write.
    revision: Option<u64>,
    writing: Option<disk::Writing<Result<()>>>,
}

impl Save {
    /// Opens the save at `path`, which need not exist yet.
    pub fn open(path: PathBuf) -> (Self, Record) {
        let lock = disk::lock(&path);
        let (record, trouble) = match (read(&path), &lock) {
            (record, Err(TryLockError::WouldBlock)) => (record.unwrap_or_default(), Some(Trouble::Busy)),
            // A folder that cannot hold a lock shows its real fault on the first write.
            (Ok(record), _) => (record, None),
            (Err(cause), _) => (Record::default(), Some(Trouble::Unreadable(format!("{cause:#}")))),
        };
        (Self { path: Some(path), _lock: lock.ok(), trouble, revision: None, writing: None }, record)
    }

    pub fn trouble(&self) -> Option<&Trouble> {
        self.trouble.as_ref()
    }

    /// Whether a write is under way, so that [`Self::keep`] has more to do.
    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    /// Starts writing `collection` if it has changed. Never waits.
    pub fn keep(&mut self, collection: &Collection) {
        if self.writing.as_ref().is_some_and(|writing| !writing.is_finished()) {
            return;
        }
        self.finish();
        let allowed = matches!(self.trouble, None | Some(Trouble::Unwritten(_)));
        if let Some(path) =
            self.path.as_ref().filter(|_| allowed && self.revision != Some(collection.revision()))
        {
            let (path, record) = (path.clone(), collection.record());
            self.revision = Some(collection.revision());
            self.writing = Some(disk::spawn(move || write(&path, &record)));
        }
    }

    /// Writes `collection` and waits for it. Returns whether all went well.
    pub fn flush(&mut self, collection: &Collection) -> bool {
        self.finish();
        if self.trouble.is_some() {
            self.revision = None;
        }
        self.keep(collection);
        self.finish();
        self.trouble.is_none()
    }

    /// Moves an unreadable save to a free name beside it, so that saving can start afresh.
    pub fn set_aside(&mut self) -> Result<PathBuf> {
        let (Some(path), Some(Trouble::Unreadable(_))) = (&self.path, &self.trouble) else {
            bail!("there is no save to set aside");
        };
        let mut names = (1..).map(|number| path.with_extension(format!("kept-{number}.json")));
        let kept = names.find(|name| !disk::exists(name)).unwrap_or_default();
        disk::rename(path, &kept).with_context(|| format!("cannot move {}", path.display()))?;
        self.trouble = None;
        Ok(kept)
    }

    fn finish(&mut self) {
        if let Some(writing) = self.writing.take() {
            let result = writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            self.trouble = result.err().map(|cause| Trouble::Unwritten(format!("{cause:#}")));
        }
    }
}

fn read(path: &Path) -> Result<Record> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let name = path.display();
    let text = match disk::read_to_string(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Record::default());
        }
        text => text.with_context(|| format!("The save {name} cannot be read"))?,
    };
    let text = text.trim_start_matches('\u{feff}');
    let damaged = || format!("The save {name} is damaged");
    let Versioned { version } = serde_json::from_str(text).with_context(damaged)?;
    ensure!(
        version == Record::VERSION,
        "The save {name} has version {version}, and this player reads version {}",
        Record::VERSION
    );
    serde_json::from_str(text).with_context(damaged)
}

fn write(path: &Path, record: &Record) -> Result<()> {
    disk::write(vec![(path.into(), Some(serde_json::to_vec_pretty(record)?))], |path| read(path).is_ok())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::super::rules::Row;
    use super::*;

    fn play(path: &Path) -> (Save, Collection) {
        let (save, record) = Save::open(path.into());
        (save, Collection::new(&[Row { key: "imp", ..Row::default() }], Vec::new(), &record))
    }

    #[test]
    fn the_last_of_many_quick_changes_is_the_one_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/game.json");
        let (mut save, mut game) = play(&path);
        for number in 0..50 {
            game.rename(&format!("\"{number}\""));
            save.keep(&game);
        }
        assert!(save.flush(&game));
        assert_eq!(read(&path).unwrap(), game.record());
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 2, "the save and its lock");
    }

    #[test]
    fn a_cut_newer_or_foreign_save_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.json");
        let good = serde_json::to_string(&Record::default()).unwrap();
        let cuts = (0..good.len()).map(|len| good[..len].to_owned());
        for text in cuts
            .chain([good.replace("\"version\":1", "\"version\":2"), good.replace("{\"v", "{\"pets\":1,\"v")])
        {
            fs::write(&path, &text).unwrap();
            let (mut save, mut game) = play(&path);
            game.add(0).unwrap();
            assert!(!save.flush(&game));
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }

    #[test]
    fn each_save_that_is_set_aside_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.json");
        let kept = ["first", "second"].map(|text| {
            fs::write(&path, text).unwrap();
            let (mut save, game) = play(&path);
            let kept = save.set_aside().unwrap();
            assert!(save.flush(&game));
            kept
        });
        assert_eq!(kept.map(|path| fs::read_to_string(path).unwrap()), ["first", "second"]);
    }

    #[test]
    fn a_second_window_reads_but_does_not_write() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.json");
        let (mut first, mut game) = play(&path);
        game.rename("First");
        assert!(first.flush(&game));
        let (mut second, mut other) = play(&path);
        assert_eq!((other.deck().name.as_str(), second.trouble()), ("First", Some(&Trouble::Busy)));
        other.rename("Second");
        assert!(!second.flush(&other));
        assert_eq!(read(&path).unwrap(), game.record());
    }

    #[test]
    fn a_failed_write_is_reported_and_tried_again() {
        let folder = tempfile::tempdir().unwrap();
        let blocker = folder.path().join("data");
        fs::write(&blocker, "").unwrap();
        let (mut save, game) = play(&blocker.join("game.json"));
        assert!(!save.flush(&game));
        fs::remove_file(&blocker).unwrap();
        assert!(save.flush(&game));
    }
}
