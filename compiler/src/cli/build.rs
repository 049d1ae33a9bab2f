//! `deckle build`.

use std::path::PathBuf;
use std::time::Duration;

use deckle::{Build, Faults};
use indicatif::{ProgressBar, ProgressStyle};

/// A build that is over sooner than this shows no progress bar.
const QUIET_START: Duration = Duration::from_millis(80);

#[derive(clap::Args)]
pub struct Arguments {
    /// The content folder
    dir: PathBuf,
    /// The blob, which is also the cache [default: the folder's name with .deckle]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Settings to use in place of DIR/deckle.toml; their paths still start at DIR
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Reuse nothing from the last blob
    #[arg(long)]
    clean: bool,
    /// Fail on any warning
    #[arg(long)]
    strict: bool,
    /// Show every warning and hint, with all of its files
    #[arg(short, long)]
    verbose: bool,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Faults> {
        // The bar draws on standard error, and only if that is a terminal.
        let style = ProgressStyle::with_template("  {bar:40} {human_pos}/{human_len}, {eta} left");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is sound"));
        let (output, shown) = (self.output(), !bar.is_hidden());
        let mut build =
            Build::new(&self.dir, &output).clean(self.clean).strict(self.strict).on_progress(|progress| {
                if shown && bar.elapsed() > QUIET_START {
                    bar.set_length(progress.total as u64);
                    bar.set_position(progress.done as u64);
                }
            });
        if let Some(config) = &self.config {
            build = build.config(config);
        }
        let report = build.run();
        bar.finish_and_clear();
        let summary = if self.verbose { format!("{:#}", report?) } else { report?.to_string() };
        eprintln!("{} -> {}\n{summary}", self.dir.display(), output.display());
        Ok(())
    }

    fn output(&self) -> PathBuf {
        self.output.clone().unwrap_or_else(|| {
            let dir = self.dir.canonicalize().unwrap_or_default();
            PathBuf::from(dir.file_name().unwrap_or("content".as_ref())).with_added_extension("deckle")
        })
    }
}
