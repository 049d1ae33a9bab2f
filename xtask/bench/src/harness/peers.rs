//! Installs and runs the tools that Deckle is compared with, at pages of 2048, padding 2, trim on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Bench, Outcome, files, measure, megabytes, run, write};

const NPM_PACKAGES: [&str; 4] =
    ["@assetpack/core@1.7.0", "@cocos/dragonbones-js@1.0.2", "free-tex-packer-core@0.3.9", "sharp@0.34"];

/// The commit of 0.1.0.
const RELEASE: &str = "496fa69";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    AssetPack,
    FreeTexPacker,
    Spreet,
    TexPacker,
}

impl Peer {
    /// Packs the pictures in `dir`, from cold. The time of those that take no SVG includes
    /// rasterising it: with resvg for tex-packer, and otherwise with sharp.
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
            Self::Spreet => installed(bench, "spreet", &["spreet@0.14.0"])?,
            Self::TexPacker => {
                installed(bench, "tex-packer", &["tex-packer-cli@0.3.0", "--locked", "--features=parallel"])?
            }
        };
        let (mut seconds, mut pictures) = (0.0, dir.to_owned());
        if self == Self::TexPacker
            && files(dir)?.iter().any(|file| file.extension().is_some_and(|it| it == "svg"))
        {
            pictures = scratch.join("pictures");
            seconds += measure::process(bench.binary("deckle-floor").arg(dir).arg(&pictures))?.seconds;
        }
        match self {
            Self::AssetPack => command.arg("entry").arg("output"),
            Self::FreeTexPacker => command.arg(dir).arg(&output),
            Self::Spreet => command.args(["--spacing", "2"]).arg(dir).arg(output.join("sheet")),
            Self::TexPacker => (command.args(["-q", "pack"]).arg(pictures).arg("--out").arg(&output))
                .args("--max-width 2048 --max-height 2048 --texture-padding 2 --trim".split(' ')),
        };
        let usage = measure::process(command.current_dir(scratch))?;
        Ok(Outcome {
            seconds: seconds + usage.seconds,
            peak_mb: usage.peak_mb,
            output_mb: megabytes(&output)?,
        })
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

/// A command that runs one of the programs of Deckle 0.1.0.
pub fn released(bench: &Bench, program: &str) -> Result<Command> {
    let url = format!("file://{}", repository()?.display());
    installed(bench, program, &[program, "--locked", "--git", &url, "--rev", RELEASE])
}

/// The sample game of 0.1.0, as that built it.
pub fn released_game(bench: &Bench) -> Result<PathBuf> {
    let dir = bench.scratch("released")?;
    let (archive, blob) = (dir.join("content.tar"), dir.join("content.deckle"));
    run(Command::new("git")
        .args(["archive", RELEASE, "content", "-o"])
        .arg(&archive)
        .current_dir(repository()?))?;
    run(Command::new("tar").arg("xf").arg(archive).current_dir(&dir))?;
    run(released(bench, "deckle")?.args(["build", "content", "-o"]).arg(&blob).current_dir(&dir))?;
    Ok(blob)
}

fn repository() -> Result<PathBuf> {
    Ok(deckle_tests::sample_content().join("..").canonicalize()?)
}

/// A command that runs `program`, which `cargo install` puts in the work folder, given these `words`.
pub fn installed(bench: &Bench, program: &str, words: &[&str]) -> Result<Command> {
    let root = bench.work.join(program);
    if !root.join("bin").exists() {
        eprintln!("installing {program}");
        run(Command::new("cargo").arg("install").args(words).arg("--root").arg(&root))?;
    }
    Ok(Command::new(root.join("bin").join(program)))
}
