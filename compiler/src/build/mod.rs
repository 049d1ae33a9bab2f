//! One build, from a content folder to a blob: the stages, in order.

mod budget;
pub mod costs;
mod report;
mod unused;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Instant;

use deckle_runtime::{Blob, Error};
pub use report::Report;

use crate::assets::{Assets, Plan};
use crate::config::Config;
use crate::discover::{Folder, real_path};
use crate::faults::{Fault, Faults, Level, Note};
use crate::formats::Format;
use crate::job::{Content, Done, Progress, Runner};
use crate::pack::Packing;
use crate::store::{Held, Last, Store};
use crate::write::{self, Replacement};

/// A build of one content folder into one blob. It runs on the current rayon thread pool.
#[must_use = "nothing is built until `run` is called"]
pub struct Build<'a> {
    pub(crate) dir: PathBuf,
    pub(crate) output: PathBuf,
    config: Option<PathBuf>,
    clean: bool,
    strict: bool,
    progress: Box<dyn Fn(Progress) + Send + Sync + 'a>,
}

impl<'a> Build<'a> {
    /// A build of the folder `dir` into the file `output`, which is also its cache.
    pub fn new(dir: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let progress = Box::new(|_| ());
        Self { dir: dir.into(), output: output.into(), config: None, clean: false, strict: false, progress }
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

    /// Fails on any warning.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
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
        self.run_with(&mut None)
    }

    /// The same, leaving what it has listed in `listed`.
    fn run_with(&self, listed: &mut Option<Content>) -> Result<Report, Faults> {
        let started = Instant::now();
        let output = self.target()?;
        let mut faults = Vec::new();
        let open_last = || if self.clean { None } else { Last::open(&output) };
        let (content, last) = rayon::join(|| self.discover(&mut faults), open_last);
        let content = content.map_err(|fault| Faults([faults.as_slice(), &[fault]].concat()))?;
        let content = listed.insert(content);
        let folder = Replacement::folder(&output);
        write::prepare_folder(folder)?;

        let store = Store::new(last, folder);
        let (mut report, mut replacement) = self.compile(content, &store, &output, faults)?;
        let written = replacement.as_mut().map(Replacement::flushed).transpose()?;
        Faults::check(budget::check(&content.config, &report, written.unwrap_or(&self.output)))?;
        // Windows does not replace a file that is mapped.
        store.close();
        replacement.map(Replacement::commit).transpose()?;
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
        faults.extend(config.check_sprite_rules(&folder, |file| Format::Svg.has(file)));
        Ok(Content::new(folder, config))
    }

    /// The file to replace: the output, or what it links to. It must not be somebody's work.
    fn target(&self) -> Result<PathBuf, Fault> {
        let fault = |cause: &str| {
            Fault::new(self.output.display(), cause).help("name the blob itself, as in `-o art.deckle`")
        };
        if self.output.exists() && !self.output.is_file() {
            return Err(fault(if self.output.is_dir() { "is a folder" } else { "is not a plain file" }));
        }
        // Under such a name, a file that does not start as a blob does is a damaged one.
        let named_as_blob =
            self.output.extension().is_some_and(|extension| extension == "deckle" || extension == "blob");
        if !named_as_blob && matches!(Blob::open(&self.output), Err(Error::NotABlob)) {
            return Err(fault("is there already and is not a blob, so it is left alone"));
        }
        Ok(if self.output.is_symlink() { real_path(&self.output) } else { self.output.clone() })
    }

    /// Everything up to the new blob, written beside the last; there is none if it would be the same.
    fn compile(
        &self,
        content: &Content,
        store: &Store,
        output: &Path,
        mut faults: Vec<Fault>,
    ) -> Result<(Report, Option<Replacement>), Faults> {
        let mut plan = Plan::run(content, Runner::new(content, store, &*self.progress))?;
        faults.append(&mut plan.faults);
        let mut notes = std::mem::take(&mut plan.notes);
        let unused = self.unused(content, &plan, &mut notes);

        let done: Vec<&Done<'_>> = plan.runner.done().collect();
        faults.extend(done.iter().flat_map(|done| &done.product.faults).cloned());
        notes.extend(done.iter().flat_map(|done| &done.product.notes).cloned());
        notes.sort();
        notes.dedup();
        let refused = notes.iter().filter(|note| self.strict && note.level == Level::Warning);
        faults.extend(refused.map(|Note { file, message, .. }| {
            Fault::new(file, message).help("a strict build fails on any warning")
        }));

        let assets = Assets::new(&done, &mut faults);
        let (packing, chunks) = rayon::join(
            || Packing::new(&assets.sprites, &content.config),
            || faults.is_empty().then(|| store.settle(plan.runner.chunks())).transpose(),
        );
        let packing = packing.map_err(|unfit| faults.extend(unfit)).unwrap_or_default();
        Faults::check(faults)?;
        let chunks = chunks?.unwrap_or_default();

        let mut report = Report::new(&done, &assets, &packing, notes, unused);
        let head = write::head(&content.config.atlas, &done, &assets, packing, &chunks).ok_or_else(|| {
            Fault::new(self.output.display(), "would have a table of over 4 GiB").help("split the content")
        })?;
        report.bytes = head.len() as u64 + chunks.iter().map(|held| u64::from(held.len)).sum::<u64>();
        report.written = !(chunks.iter().all(Held::is_reused)
            && store.last().is_some_and(|last| last.blob.as_bytes().starts_with(&head)));
        let replacement =
            report.written.then(|| write(output, report.bytes, &head, &chunks, store)).transpose()?;
        drop(assets);
        plan.runner.close();
        Ok((report, replacement))
    }
}

fn write(output: &Path, len: u64, head: &[u8], chunks: &[Held], store: &Store) -> Result<Replacement, Fault> {
    let mut file = Replacement::begin(output, len)?;
    file.write(head)?;
    chunks.iter().try_for_each(|held| file.write(&store.bytes(held)?))?;
    Ok(file)
}
