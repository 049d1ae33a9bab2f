//! What a build did, as figures and as a summary that fits one screen.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use deckle_runtime::format::wire::Sheet;
use deckle_runtime::is_part;
use indicatif::{DecimalBytes, HumanBytes, HumanCount};

use crate::assets::{Assets, KINDS};
use crate::faults::{Level, Note};
use crate::job::Done;
use crate::pack::Packing;

/// How many different notes the summary shows, and how many files under each.
const SHOWN_NOTES: usize = 6;
const SHOWN_FILES: usize = 3;

/// From this length on, the summary says where a blob's bytes are.
pub(super) const WEIGHTY: u64 = 1_000_000;

/// The outcome of a build that succeeded. `Display` gives the summary, and with `{:#}` every note
/// and file in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Sprites, cards among them.
    pub sprites: usize,
    /// How many there are of each other kind of asset, by its plural.
    pub assets: Vec<(&'static str, usize)>,
    /// The size of each shared sheet.
    pub sheets: Vec<[u32; 2]>,
    /// The part of the shared sheets that images and their padding fill, from 0 to 1.
    pub occupancy: f64,
    /// The blob's length.
    pub bytes: u64,
    /// How much of that is pixels, by the folder at the top that their sprites are in; the largest first.
    pub pixel_bytes: Vec<(String, u64)>,
    /// The GPU memory that the shared sheets take.
    pub gpu_bytes: u64,
    /// The GPU memory that the streamed sprites would take, all at once and at every tier.
    pub streamed_gpu_bytes: u64,
    /// Jobs in all: one for each file, card or other unit of work.
    pub jobs: usize,
    /// Jobs whose result came from the last blob.
    pub reused: usize,
    /// False if the blob was up to date, and so was left as it was.
    pub written: bool,
    /// Warnings, then hints.
    pub notes: Vec<Note>,
    /// Whether the blob is a draft.
    pub draft: bool,
    /// Each asset that has a placeholder, with the fault that this stands for.
    pub placeholders: Vec<(String, String)>,
    /// Each card whose text shrank, with the percentage of its size that is left; the smallest first.
    pub shrunk: Vec<(String, u8)>,
    /// The files that nothing used, counted by their extension in lower case.
    pub unused: BTreeMap<String, usize>,
    /// The files and folders in which a change calls for another build.
    pub watched: Vec<PathBuf>,
    /// Wall time.
    pub time: Duration,
}

impl Report {
    pub(crate) fn new(
        done: &[&Done<'_>],
        assets: &Assets<'_>,
        packing: &Packing<'_>,
        notes: Vec<Note>,
        unused: BTreeMap<String, usize>,
    ) -> Self {
        let (streamed, shared): (Vec<&Sheet>, Vec<&Sheet>) =
            packing.sheets.iter().partition(|sheet| sheet.streamed);
        let area: f64 = shared.iter().map(|sheet| f64::from(sheet.size[0]) * f64::from(sheet.size[1])).sum();
        let count = |tag| {
            assets.records.iter().filter(|(record, _)| record.tag == tag && !is_part(&record.name)).count()
        };
        Self {
            sprites: assets.sprites.iter().filter(|(sprite, _)| !is_part(&sprite.name)).count(),
            assets: KINDS
                .iter()
                .map(|&(tag, plural)| (plural, count(tag)))
                .filter(|kind| kind.1 > 0)
                .collect(),
            sheets: shared.iter().map(|sheet| sheet.size).collect(),
            occupancy: packing.filled as f64 / area.max(1.0),
            gpu_bytes: shared.iter().map(|sheet| sheet.format.bytes(sheet.size)).sum(),
            streamed_gpu_bytes: streamed.iter().map(|sheet| sheet.format.bytes(sheet.size)).sum(),
            jobs: done.len(),
            reused: done.iter().filter(|done| done.reused).count(),
            notes,
            unused,
            ..Self::default()
        }
        .with_remarks(done)
    }

    /// For a build script: tells Cargo when to build again, and passes the warnings on to it.
    pub fn tell_cargo(&self) {
        for path in &self.watched {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        for note in self.notes.iter().filter(|note| note.level == Level::Warning) {
            println!("cargo::warning={}", format!("{}: {}", note.file, note.message).replace('\n', " "));
        }
    }

    /// The warnings, hints and placeholders alone, a line for each; with `{:#}`, all of them in full.
    pub fn notes_text(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write_notes(f))
    }

    /// Where the bytes are, if there are enough to care.
    fn write_shares(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 4;
        if self.bytes < WEIGHTY {
            return Ok(());
        }
        let sum = |shares: &[(String, u64)]| shares.iter().map(|share| share.1).sum::<u64>();
        let (largest, rest) = self.pixel_bytes.split_at(self.pixel_bytes.len().min(SHOWN));
        let named = |folder: &String| if folder.is_empty() { "sprites".into() } else { format!("{folder}/") };
        let others =
            [("other pictures".into(), sum(rest)), ("tables".into(), self.bytes - sum(&self.pixel_bytes))];
        let shares = largest.iter().map(|(folder, len)| (named(folder), *len)).chain(others);
        let shares =
            shares.filter(|(_, len)| *len > 0).map(|(name, len)| format!("{name} {}", DecimalBytes(len)));
        writeln!(f, "             {}", shares.collect::<Vec<_>>().join(", "))
    }

    fn write_notes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (most_notes, most_files) =
            if f.alternate() { (usize::MAX, usize::MAX) } else { (SHOWN_NOTES, SHOWN_FILES) };
        let alike: Vec<&[Note]> =
            self.notes.chunk_by(|a, b| (a.level, &a.message) == (b.level, &b.message)).collect();
        for notes in alike.iter().take(most_notes) {
            let level = if notes[0].level == Level::Warning { "warning" } else { "hint" };
            let files: Vec<&str> = notes.iter().take(most_files).map(|note| note.file.as_str()).collect();
            write!(f, "{level}: {}", files.join(", "))?;
            if notes.len() > most_files {
                write!(f, " and {} more", number(notes.len() - most_files))?;
            }
            writeln!(f, ": {}", notes[0].message)?;
        }
        if alike.len() > most_notes {
            writeln!(f, "… and {} more; --verbose shows them all", alike.len() - most_notes)?;
        }
        self.write_placeholders(f)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_notes(f)?;
        writeln!(f, "  sprites    {}", number(self.sprites))?;
        for (plural, count) in &self.assets {
            writeln!(f, "  {plural:<10} {}", number(*count))?;
        }
        let sheets: Vec<String> = self
            .sheets
            .chunk_by(|a, b| a == b)
            .map(|same| format!("{} of {}x{}", same.len(), same[0][0], same[0][1]))
            .collect();
        if !sheets.is_empty() {
            writeln!(f, "  sheets     {}, {:.1}% occupancy", sheets.join(" and "), self.occupancy * 100.0)?;
        }
        write!(f, "  GPU        {}", HumanBytes(self.gpu_bytes))?;
        if self.streamed_gpu_bytes > 0 {
            write!(f, " resident, {} streamed", HumanBytes(self.streamed_gpu_bytes))?;
        }
        if self.gpu_bytes > deckle_runtime::DEFAULT_BUDGET {
            let budget = HumanBytes(deckle_runtime::DEFAULT_BUDGET);
            write!(
                f,
                "\n             over a game's default budget of {budget}: a rule's `height`, or `tiers` with `stream`, helps"
            )?;
        }
        writeln!(
            f,
            "\n  blob       {}{}",
            DecimalBytes(self.bytes),
            if self.written { "" } else { ", up to date" }
        )?;
        self.write_shares(f)?;
        self.write_remarks(f)?;
        writeln!(f, "  reused     {} of {}", number(self.reused), number(self.jobs))?;
        if !self.unused.is_empty() {
            let mut kinds: Vec<_> = self.unused.iter().collect();
            kinds.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            let kind = |(extension, count): &(&String, &usize)| match extension.as_str() {
                "" => format!("{} without extension", number(**count)),
                _ => format!("{} .{extension}", number(**count)),
            };
            writeln!(f, "  unused     {}", kinds.iter().map(kind).collect::<Vec<_>>().join(", "))?;
        }
        write!(f, "  time       {:.3} s", self.time.as_secs_f64())
    }
}

fn number(count: usize) -> HumanCount {
    HumanCount(count as u64)
}
