//! What every benchmark uses: a work folder, real art, the peers, clocks and the report.

mod deck;
pub mod measure;
mod painted;
pub mod peers;
mod race;
mod report;
pub mod sets;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
pub use race::{Outcome, Side};
pub use report::Report;

pub struct Bench {
    pub report: Report,
    /// Whether to run peers at all, and whether to run the slow ones.
    pub peers: bool,
    pub slow_peers: bool,
    /// Lasts between runs: downloads, installed peers and scratch folders.
    pub work: PathBuf,
    /// The folder of the release binaries.
    binaries: PathBuf,
    sets: PathBuf,
}

impl Bench {
    pub fn new(sets: Option<PathBuf>, peers: bool, slow_peers: bool) -> Result<Self> {
        let binaries = env::current_exe()?.parent().context("this program is in no folder")?.to_owned();
        let work = binaries.with_file_name("bench");
        fs::create_dir_all(&work)?;
        let sets = std::path::absolute(sets.unwrap_or(work.join("sets")))?;
        Ok(Self { report: Report::default(), peers, slow_peers, work, binaries, sets })
    }

    /// The folder of one of [`sets::NAMES`] or [`sets::OTHERS`], fetched if it is not there.
    pub fn set(&self, name: &str) -> Result<PathBuf> {
        let dir = self.sets.join(name);
        if !dir.exists() {
            sets::fetch(name, &self.scratch("fetch")?, &dir)
                .with_context(|| format!("cannot fetch the set `{name}`"))?;
        }
        Ok(dir)
    }

    /// An empty folder.
    pub fn scratch(&self, name: &str) -> Result<PathBuf> {
        let dir = self.work.join("scratch").join(name);
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        fs::create_dir_all(&dir)?;
        Ok(dir)
    }

    /// A command that runs one of this workspace's release binaries.
    pub fn binary(&self, name: &str) -> Command {
        Command::new(self.binaries.join(name))
    }

    /// `deckle build dir -o blob`.
    pub fn build(&self, dir: &Path, blob: &Path) -> Command {
        let mut command = self.binary("deckle");
        command.arg("build").arg(dir).arg("-o").arg(blob);
        command
    }
}

/// Runs a command, and returns its standard output. A failure shows its standard error.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// The files under `dir`, sorted, by their paths from it.
pub fn files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(dir).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(dir)?.to_owned());
        }
    }
    Ok(files)
}

/// The size of the files under `dir`.
pub fn megabytes(dir: &Path) -> Result<f64> {
    files(dir)?.iter().map(|file| Ok(fs::metadata(dir.join(file))?.len() as f64 / 1e6)).sum()
}

/// Writes a file, and makes its folder first.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("a file needs a folder")?)?;
    Ok(fs::write(path, bytes)?)
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    files(from)?.iter().try_for_each(|file| write(&to.join(file), fs::read(from.join(file))?))
}
