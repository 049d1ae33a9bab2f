//! `deckle init`: a small project that builds.

use std::path::PathBuf;

use deckle::runtime::output::{Output, folder_of, prepare_folder};
use deckle::{Fault, Faults};

use super::{Replace, say};

/// Each file's path in the project, and its text.
const ART: &[(&str, &str)] = &[
    ("content/deckle.toml", include_str!("deckle.toml")),
    ("content/cards/back.svg", include_str!("back.svg")),
    ("content/cards/cards.csv", include_str!("cards.csv")),
    ("content/cards/frame.svg", include_str!("frame.svg")),
    ("content/icons/flame.svg", include_str!("flame.svg")),
    ("content/icons/leaf.svg", include_str!("leaf.svg")),
    ("content/icons/shield.svg", include_str!("shield.svg")),
];

const XTASK: &[(&str, &str)] =
    &[("xtask/Cargo.toml", include_str!("xtask.toml")), ("xtask/src/main.rs", include_str!("xtask.rs"))];

const CARGO_CONFIG: &str = ".cargo/config.toml";
const ALIAS: &str = "[alias]\nxtask = \"run --quiet --manifest-path xtask/Cargo.toml --\"\n";

#[derive(clap::Args)]
pub struct Arguments {
    /// The game's folder; the art goes in DIR/content
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also write an xtask, so that `cargo xtask build-content` builds the art and its typed names
    #[arg(long)]
    xtask: bool,
    #[command(flatten)]
    replace: Replace,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Faults> {
        let taken = |path: &str| self.dir.join(path).exists();
        // A game that has its art already may still ask for the xtask.
        let mut files = if self.xtask && taken("content") { Vec::new() } else { ART.to_vec() };
        if self.xtask {
            files.extend(XTASK);
            files.extend((!taken(CARGO_CONFIG)).then_some((CARGO_CONFIG, ALIAS)));
        }
        // These files are made to be edited, so none that is there counts as Deckle's.
        let (mut outputs, mut faults) = (Vec::new(), Vec::new());
        for (path, text) in &files {
            match Output::claim(self.dir.join(path), self.replace.force, |_| false) {
                Ok(output) => outputs.push((output, text)),
                Err(error) => faults.push(Fault::from(error)),
            }
        }
        if !faults.is_empty() {
            return Err(Faults(faults));
        }

        for (output, text) in outputs {
            prepare_folder(folder_of(output.path()))?;
            output.write(text.as_bytes())?;
            say(format!("wrote {}", output.path().display()));
        }
        if self.xtask && !files.contains(&(CARGO_CONFIG, ALIAS)) {
            say(format!("\nAdd this to {CARGO_CONFIG}:\n{ALIAS}"));
        }
        let (build, blob) =
            if self.xtask { ("cargo xtask build-content", "target/") } else { ("deckle build content", "") };
        say(format!("\nNext, in {}:\n  {build}\n  deckle-play {blob}content.deckle", self.dir.display()));
        say("or, for cards on paper:\n  deckle print content -o cards.pdf");
        Ok(())
    }
}
