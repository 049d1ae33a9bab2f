//! `deckle build`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deckle::{Build, Fault, Faults, Report};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Replace, say};

/// A build that is over sooner than this shows no progress bar.
const QUIET_START: Duration = Duration::from_millis(80);

#[derive(clap::Args)]
pub struct Arguments {
    /// The content folder
    dir: PathBuf,
    /// The blob, which is also the cache [default: the folder's name with .deckle, or for --only .draft.deckle]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Reuse nothing from the last blob
    #[arg(long)]
    clean: bool,
    /// Build again after each change, until interrupted
    #[arg(long)]
    watch: bool,
    /// Also write what `deckle names` does, after each build
    #[arg(long, value_name = "FILE", conflicts_with = "only")]
    names: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// What every command that builds a folder takes.
#[derive(clap::Args)]
pub struct Options {
    /// Settings to use in place of DIR/deckle.toml; their paths still start at DIR
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Draw a marked placeholder for missing art, text that does not fit and what cannot be drawn
    #[arg(long)]
    pub draft: bool,
    /// Build nothing but the cards whose name or id matches; may be given several times
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    /// Fail on any warning, and for a draft
    #[arg(long)]
    pub strict: bool,
    /// Show every warning and hint, with all of its files
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    pub replace: Replace,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Faults> {
        let output = self.options.output(self.output.as_ref(), &self.dir, "deckle");
        let bar = progress_bar();
        let build =
            self.options.build(&self.dir, &output, &bar).clean(self.clean).force(self.options.replace.force);
        let show = |report: Result<Report, Faults>| {
            bar.finish_and_clear();
            say(format!("{} -> {}\n{}", self.dir.display(), output.display(), self.options.text(&report?)));
            self.names
                .iter()
                .try_for_each(|path| super::names(&output, Some(path), self.options.replace.force))
        };
        if !self.watch {
            return show(build.run());
        }
        Ok(build.watch(|report| {
            show(report)
                .unwrap_or_else(|faults: Faults| say(format!("{faults}\nThe last blob stays as it was.")));
            say("Watching for changes.\n");
            bar.reset();
            ControlFlow::Continue(())
        })?)
    }
}

impl Options {
    /// What the things that are made of `dir` are called. Some cards do not replace all of them.
    pub fn name(&self, dir: &Path) -> String {
        folder_name(dir) + if self.only.is_empty() { "" } else { ".draft" }
    }

    /// The file that was `named`, or else the usual one.
    pub fn output(&self, named: Option<&PathBuf>, dir: &Path, extension: &str) -> PathBuf {
        named.cloned().unwrap_or_else(|| format!("{}.{extension}", self.name(dir)).into())
    }

    /// A build that moves `bar` along.
    pub fn build<'a>(&self, dir: &Path, output: &Path, bar: &'a ProgressBar) -> Build<'a> {
        let shown = !bar.is_hidden();
        let build =
            Build::new(dir, output).strict(self.strict).draft(self.draft).on_progress(move |progress| {
                if shown && bar.elapsed() > QUIET_START {
                    bar.set_length(progress.total as u64);
                    bar.set_position(progress.done as u64);
                }
            });
        self.config.iter().fold(self.only.iter().fold(build, Build::only), Build::config)
    }

    /// Warns of a blob that is a draft though none was asked for, or refuses it.
    pub fn check_draft(&self, blob: &Path) -> Result<(), Faults> {
        let is_asked_for = !self.strict && (self.draft || !self.only.is_empty());
        if !is_asked_for && super::with_blob(blob, |blob| Ok(blob.is_draft()))? {
            let fault = Fault::new(blob.display(), deckle::runtime::Error::Draft);
            if self.strict {
                return Err(fault.into());
            }
            say(format!("warning: {fault}"));
        }
        Ok(())
    }

    pub fn text(&self, value: &impl std::fmt::Display) -> String {
        if self.verbose { format!("{value:#}") } else { value.to_string() }
    }
}

/// A bar that draws on standard error, and only if that is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("  {bar:40} {human_pos}/{human_len}, {eta} left");
    ProgressBar::no_length().with_style(style.expect("the template is sound"))
}

/// What a folder is called, even if it is given as `.`.
pub fn folder_name(dir: &Path) -> String {
    let real = dir.canonicalize().unwrap_or_default();
    dir.file_name().or(real.file_name()).map_or("content".into(), |name| name.to_string_lossy().into())
}
