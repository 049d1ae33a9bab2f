//! `deckle init`: a small project that builds.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use deckle::{Fault, Faults};

/// Each file's path in the project, and its text.
const ART: &[(&str, &str)] = &[
    ("content/deckle.toml", include_str!("deckle.toml")),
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
    /// Also write an xtask, so that `cargo xtask build-content` builds the art
    #[arg(long)]
    xtask: bool,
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
        let in_the_way = files.iter().filter(|(path, _)| taken(path)).map(|(path, _)| {
            Fault::new(self.dir.join(path).display(), "is there already, so nothing was written")
                .help("name a new folder")
        });
        let faults: Vec<Fault> = in_the_way.collect();
        if !faults.is_empty() {
            return Err(Faults(faults));
        }

        for (path, text) in &files {
            let path = self.dir.join(path);
            let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
            let written = folder.and_then(|()| fs::File::create_new(&path)?.write_all(text.as_bytes()));
            written.map_err(|cause| Fault::new(path.display(), format!("cannot be written: {cause}")))?;
            eprintln!("wrote {}", path.display());
        }
        if self.xtask && !files.contains(&(CARGO_CONFIG, ALIAS)) {
            eprintln!("\nAdd this to {CARGO_CONFIG}:\n{ALIAS}");
        }
        let (build, blob) =
            if self.xtask { ("cargo xtask build-content", "target/") } else { ("deckle build content", "") };
        eprintln!("\nNext, in {}:\n  {build}\n  deckle-play {blob}content.deckle", self.dir.display());
        Ok(())
    }
}
