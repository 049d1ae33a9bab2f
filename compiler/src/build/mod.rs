//! One build, from a content folder to a blob: the stages, in order.

mod budget;
pub mod costs;
mod remarks;
mod report;
mod shares;
mod unused;
mod watch;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use deckle_runtime::format::{self, Language};
use deckle_runtime::output::{self, Draft, Mark, Output};
pub use report::Report;

use crate::assets::{Assets, Plan, PrintRun};
use crate::config::{Config, Globs, Patterns};
use crate::discover::Folder;
use crate::faults::{Fault, Faults, Level, Note};
use crate::formats;
use crate::job::{Content, Done, Progress, Runner};
use crate::pack::Packing;
use crate::store::{Last, Store, StoredChunk, Tables};
use crate::write;

/// A build of one content folder into one blob. It runs on the current rayon thread pool.
#[must_use = "nothing is built until `run` is called"]
pub struct Build<'a> {
    pub(crate) dir: PathBuf,
    pub(crate) output: PathBuf,
    config: Option<PathBuf>,
    clean: bool,
    strict: bool,
    pub(crate) force: bool,
    draft: bool,
    only: Vec<String>,
    progress: Box<dyn Fn(Progress) + Send + Sync + 'a>,
}

impl<'a> Build<'a> {
    /// A build of the folder `dir` into the file `output`, which is also its cache.
    pub fn new(dir: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let progress = Box::new(|_| ());
        Self {
            dir: dir.into(),
            output: output.into(),
            config: None,
            clean: false,
            strict: false,
            force: false,
            draft: false,
            only: Vec::new(),
            progress,
        }
    }

    /// Takes the settings from `file` and not from the folder's `deckle.toml`. Paths in it are
    /// still relative to the folder.
    pub fn config(self, file: impl Into<PathBuf>) -> Self {
        Self { config: Some(file.into()), ..self }
    }

    /// Reuses nothing from the last blob. The result is the same.
    pub fn clean(self, clean: bool) -> Self {
        Self { clean, ..self }
    }

    /// Fails on any warning, and for a draft.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Replaces the output whatever it holds. Otherwise it must be a blob, empty, or named `.deckle`.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Draws a marked placeholder for missing art, text that does not fit and what cannot be drawn, and lists
    /// them in the report. The blob is then a draft.
    pub fn draft(self, draft: bool) -> Self {
        Self { draft, ..self }
    }

    /// Builds nothing but the cards whose name or id matches this pattern, or that of another call. The blob is
    /// then a draft.
    pub fn only(mut self, pattern: impl Into<String>) -> Self {
        self.only.push(pattern.into());
        self
    }

    fn is_draft(&self) -> bool {
        self.draft || !self.only.is_empty()
    }

    /// Calls `progress` after each job, from any thread.
    pub fn on_progress(self, progress: impl Fn(Progress) + Send + Sync + 'a) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Builds the blob.
    ///
    /// # Errors
    ///
    /// Every fault in the content and its settings. The last blob is then untouched.
    pub fn run(&self) -> Result<Report, Faults> {
        self.run_with(&mut None, &|_| false)
    }

    /// The same, leaving what it has listed in `listed`. It fails as soon as what it has read `is_stale`.
    fn run_with(
        &self,
        listed: &mut Option<Content>,
        is_stale: &(dyn Fn(&Folder) -> bool + Sync),
    ) -> Result<Report, Faults> {
        self.check_strictness()?;
        let started = Instant::now();
        let output = Output::named(&self.output, self.force, is_blob)?;
        let mut faults = Vec::new();
        let open_last = || if self.clean { None } else { Last::open(output.path()) };
        let (content, last) = rayon::join(|| self.discover(&mut faults), open_last);
        let content = content.map_err(|fault| Faults([faults.as_slice(), &[fault]].concat()))?;
        let content = &*listed.insert(content);
        let folder = output::folder_of(output.path());
        output::prepare_folder(folder)?;

        let store = Store::new(last, folder);
        let (mut report, mut replacement) =
            self.compile(content, &store, &output, faults, &|| is_stale(&content.folder))?;
        let written = replacement.as_mut().map(Draft::readable).transpose()?;
        Faults::check(budget::check(&content.config, &report, written.unwrap_or(&self.output)))?;
        // Windows replaces a file more simply if it is not mapped.
        store.close();
        replacement.map(Draft::commit).transpose()?;
        report.watched = self.sources_with(&content.config);
        report.time = started.elapsed();
        Ok(report)
    }

    /// The files and folders that a build reads from, as the settings stand now.
    pub(crate) fn sources(&self) -> Vec<PathBuf> {
        self.sources_with(
            &Config::load(&self.dir, self.config.as_deref(), &mut Vec::new()).unwrap_or_default(),
        )
    }

    fn sources_with(&self, config: &Config) -> Vec<PathBuf> {
        let linked = config.linked_folders.iter().map(|folder| self.dir.join(folder));
        [self.dir.clone()].into_iter().chain(self.config.clone()).chain(linked).collect()
    }

    fn discover(&self, faults: &mut Vec<Fault>) -> Result<Content, Fault> {
        let config = Config::load(&self.dir, self.config.as_deref(), faults)?;
        let folder = Folder::list(&self.dir, &config.linked_folders, faults)?;
        faults.extend(config.check_sprite_rules(&folder, formats::source_kind));
        let only = (!self.only.is_empty()).then(|| Globs::try_from(Patterns::Many(self.only.clone())));
        let only = only.transpose().map_err(|cause| Fault::new("--only", cause))?;
        Ok(Content::new(folder, config, self.draft, only))
    }

    /// What the blob says of itself.
    fn edition(&self, config: &Config, plan: &Plan<'_>) -> Tables {
        let mut tables = Tables::default();
        plan.decks.iter().for_each(|deck| _ = tables.push(deck));
        Self::languages(config).into_iter().for_each(|language| _ = tables.push(&Language(language)));
        if self.is_draft() {
            tables.push(&format::Draft { placeholders: self.draft, only: self.only.clone() });
        }
        tables
    }

    fn check_strictness(&self) -> Result<(), Fault> {
        if self.strict && self.is_draft() {
            let fault = Fault::new(self.dir.display(), "a strict build is never a draft");
            return Err(fault.help("leave out `--strict`, or `--draft` and `--only`"));
        }
        Ok(())
    }

    /// Draws the cards alone, for `press`, and writes nothing.
    pub(crate) fn proofs(&self, print_run: &PrintRun) -> Result<Report, Faults> {
        self.check_strictness()?;
        let mut faults = Vec::new();
        let content =
            self.discover(&mut faults).map_err(|fault| Faults([faults.as_slice(), &[fault]].concat()))?;
        let known: Vec<String> = Self::languages(&content.config).into_iter().cloned().collect();
        if let Some(language) = print_run.language.as_ref().filter(|language| !known.contains(language)) {
            let fault = Fault::new(
                &content.config.file,
                format!("no [[cards]] rule has `{language}` among its `languages`"),
            );
            let fault = match known.is_empty() {
                true => fault.help(format!(
                    "give the rule `languages = [\"{language}\"]`, and its table columns such as `name_{language}`"
                )),
                false => fault.among(language, &known),
            };
            return Err(Faults([faults, vec![fault]].concat()));
        }
        let store = Store::new(None, &std::env::temp_dir());
        let mut plan =
            Plan::run(&content, Runner::new(&content, &store, &*self.progress, &|| false), Some(print_run))?;
        faults.append(&mut plan.faults);
        let done: Vec<_> = plan.runner.done().collect();
        self.gather(&done, &mut plan.notes, &mut faults);
        Faults::check(faults)?;
        Ok(Report { notes: plan.notes, draft: self.is_draft(), ..Report::default() }.with_remarks(&done))
    }

    fn languages(config: &Config) -> BTreeSet<&String> {
        config.cards.iter().flat_map(|rule| &rule.languages).collect()
    }

    /// Adds what the jobs have found, and what a strict build makes of it.
    fn gather(&self, done: &[&Done<'_>], notes: &mut Vec<Note>, faults: &mut Vec<Fault>) {
        faults.extend(done.iter().flat_map(|done| &done.product.faults).cloned());
        notes.extend(done.iter().flat_map(|done| &done.product.notes).cloned());
        notes.sort();
        notes.dedup();
        let refused = notes.iter().filter(|note| self.strict && note.level == Level::Warning);
        faults.extend(refused.map(|Note { file, message, .. }| {
            Fault::new(file, message).help("a strict build fails on any warning")
        }));
    }

    /// Everything up to the new blob, written beside the last; there is none if it would be the same.
    fn compile(
        &self,
        content: &Content,
        store: &Store,
        output: &Output,
        mut faults: Vec<Fault>,
        is_stale: &(dyn Fn() -> bool + Sync),
    ) -> Result<(Report, Option<Draft>), Faults> {
        let mut plan = Plan::run(content, Runner::new(content, store, &*self.progress, is_stale), None)?;
        faults.append(&mut plan.faults);
        let mut notes = std::mem::take(&mut plan.notes);
        let unused =
            if self.only.is_empty() { self.unused(content, &plan, &mut notes) } else { Default::default() };

        let done: Vec<&Done<'_>> = plan.runner.done().collect();
        self.gather(&done, &mut notes, &mut faults);

        let assets = Assets::new(&done, &plan.sequences, &mut faults);
        let (packing, chunks) = rayon::join(
            || Packing::new(&assets.sprites, &content.config),
            || faults.is_empty().then(|| store.settle(plan.runner.chunks())).transpose(),
        );
        let packing = packing.map_err(|unfit| faults.extend(unfit)).unwrap_or_default();
        Faults::check(faults)?;
        let chunks = chunks?.unwrap_or_default();

        let mut report = Report::new(&done, &assets, &packing, notes, unused);
        report.draft = self.is_draft();
        let edition = self.edition(&content.config, &plan);
        let (head, shares) = rayon::join(
            || write::head(&content.config.atlas, edition, &done, &assets, packing, &chunks),
            || shares::Shares::new(&assets, &chunks),
        );
        let head = head.ok_or_else(|| {
            Fault::new(self.output.display(), "would have a table of over 4 GiB").help("split the content")
        })?;
        report.bytes = head.len() as u64 + chunks.iter().map(|held| u64::from(held.len)).sum::<u64>();
        if shares.paintings > (report.bytes / 2).max(report::WEIGHTY) {
            let message = "most of the blob is paintings; `compression = \"lossy\"` stores those in about a fifth of the room";
            report.notes.push(Note {
                level: Level::Hint,
                message: message.into(),
                file: content.config.file.clone(),
            });
        }
        report.pixel_bytes = shares.by_folder;
        report.written = !(chunks.iter().all(StoredChunk::is_reused)
            && store.last().is_some_and(|last| last.blob.as_bytes().starts_with(&head)));
        drop(assets);
        let (replacement, ()) = rayon::join(
            || report.written.then(|| write(output, report.bytes, &head, &chunks, store)),
            || plan.runner.close(),
        );
        Ok((report, replacement.transpose()?))
    }
}

/// Under Deckle's own extension, a file that does not start as a blob does is a damaged one.
fn is_blob(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("deckle"))
        || Mark::BLOB.is_on(path)
}

fn write(
    output: &Output,
    len: u64,
    head: &[u8],
    chunks: &[StoredChunk],
    store: &Store,
) -> Result<Draft, Fault> {
    let mut file = output.begin(len)?;
    file.write(head)?;
    for held in chunks {
        file.write(&store.bytes(held)?)?;
    }
    Ok(file)
}
