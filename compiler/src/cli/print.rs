//! `deckle print`.

use std::path::PathBuf;

use deckle::Faults;
use deckle::tools::{self, Paper, Printing};

use super::build::{Options, progress_bar};
use super::say;

#[derive(clap::Args)]
pub struct Arguments {
    /// The content folder
    dir: PathBuf,
    /// The PDF [default: the folder's name with .pdf, or for --only .draft.pdf]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    options: Options,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Faults> {
        let output = self.options.output(self.output.as_ref(), &self.dir, "pdf");
        let bar = progress_bar();
        let build = self.options.build(&self.dir, &output, &bar).force(self.options.replace.force);
        let printed = tools::print(&build, &self.printing);
        bar.finish_and_clear();
        let printed = printed?;
        let notes = self.options.text(&printed.report.notes_text());
        say(format!("{} -> {}\n{notes}{printed}", self.dir.display(), output.display()));
        if self.printing.paper != Paper::Card {
            let sides = if self.printing.duplex { ", on both sides, turning on the long edge" } else { "" };
            say(format!("Print it at actual size (100%){sides}."));
        }
        Ok(())
    }
}
