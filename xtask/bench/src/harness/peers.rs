//! Installs and runs the tools that Deckle is compared with, at pages of 2048, padding 2, trim on.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Bench, measure, megabytes, run, write};

const NPM_PACKAGES: [&str; 4] =
    ["@assetpack/core@1.7.0", "@cocos/dragonbones-js@1.0.2", "free-tex-packer-core@0.3.9", "sharp@0.34"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    AssetPack,
    FreeTexPacker,
    Spreet,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub seconds: f64,
    pub output_mb: f64,
}

impl Peer {
    /// Packs the pictures in `dir`, from cold. The time of the two that take no SVG includes
    /// rasterising it with sharp.
    pub fn pack(self, bench: &Bench, dir: &Path) -> Result<Outcome> {
        let scratch = bench.scratch("peer")?;
        if self == Self::AssetPack {
            // It takes a folder's settings from the folder's name.
            super::copy_folder(dir, &scratch.join("entry/art{tps}"))?;
        }
        self.pack_again(bench, dir)
    }

    /// As [`Self::pack`], with whatever that left in the peer's cache.
    pub fn pack_again(self, bench: &Bench, dir: &Path) -> Result<Outcome> {
        let scratch = bench.work.join("scratch/peer");
        let output = scratch.join("output");
        fs::create_dir_all(&output)?;
        let mut command = match self {
            Self::AssetPack => node(bench, "assetpack.mjs", include_str!("../../peers/assetpack.mjs"))?,
            Self::FreeTexPacker => {
                node(bench, "free-tex-packer.mjs", include_str!("../../peers/free-tex-packer.mjs"))?
            }
            Self::Spreet => spreet(bench)?,
        };
        match self {
            Self::AssetPack => command.arg("entry").arg("output"),
            Self::FreeTexPacker => command.arg(dir).arg(&output),
            Self::Spreet => command.args(["--spacing", "2"]).arg(dir).arg(output.join("sheet")),
        };
        let seconds = measure::process(command.current_dir(scratch))?.seconds;
        Ok(Outcome { seconds, output_mb: megabytes(&output)? })
    }
}

/// A command that runs `script` where it can import the npm peers.
pub fn node(bench: &Bench, name: &str, script: &str) -> Result<Command> {
    let (home, wanted) = (bench.work.join("node"), NPM_PACKAGES.join(" "));
    if fs::read_to_string(home.join("installed")).ok().as_ref() != Some(&wanted) {
        eprintln!("installing {wanted}");
        write(&home.join("package.json"), "{}")?;
        // One of AssetPack's other pipes would download a video encoder in its install script.
        run(Command::new("npm")
            .args(["install", "--ignore-scripts", "--no-audit"])
            .args(NPM_PACKAGES)
            .current_dir(&home))?;
        write(&home.join("installed"), wanted)?;
    }
    write(&home.join(name), script)?;
    let mut command = Command::new("node");
    command.arg(home.join(name));
    Ok(command)
}

fn spreet(bench: &Bench) -> Result<Command> {
    let root = bench.work.join("spreet");
    if !root.join("bin").exists() {
        eprintln!("installing spreet");
        run(Command::new("cargo").args(["install", "spreet@0.14.0", "--root"]).arg(&root))?;
    }
    Ok(Command::new(root.join("bin/spreet")))
}
