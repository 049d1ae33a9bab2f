//! The project's chores. This crate stays small, so that `cargo xtask` starts at once and builds
//! only what the chore needs.

mod cross;
mod dist;
mod engines;
mod fuzz;
mod install;
mod platforms;
mod serve;
mod system;
mod web;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// Where the sample game's blob goes, from the workspace's root.
const BLOB: &str = "target/content.deckle";

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Chore {
    /// Compile content/ into target/content.deckle with an optimised compiler
    BuildContent(Rest),
    /// Build the content, and open it in the player
    Play(Rest),
    /// Write the player as a static site, in target/web
    Web(web::Arguments),
    /// Run every test, first installing software GPU adapters and Xvfb if they are missing
    Test(Rest),
    /// Measure Deckle beside its peers and against its targets; see `bench -- --help`
    Bench(Rest),
    /// Check a folder of samples against the reference values that come with them
    Conformance {
        #[arg(default_value = "../shared/samples")]
        dir: PathBuf,
    },
    /// Fuzz the blob reader and the importers with cargo-fuzz, which it installs in the target folder
    Fuzz(fuzz::Arguments),
    /// Have PixiJS and Phaser draw an export in Chromium, and search the page of cards there
    CheckEngines,
    /// Have Godot 4 draw an export; it runs a third party's copy of the engine, from npm, in Chromium
    CheckGodot,
    /// Draw SVG files with Deckle and with Chromium, and list those that differ without a message
    CheckSvg {
        /// Folders of SVG files
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Play the site and the web example in Chromium, on WebGPU and WebGL2
    CheckWeb,
    /// What `bench web` runs
    #[command(hide = true)]
    MeasureWeb { blobs: Vec<PathBuf> },
    /// Install from packages and from Git, outside the checkout, and use what was installed
    CheckInstall,
    /// Check Windows under Wine, ARM64 under qemu, the types for macOS, and the Bevy plugin
    CheckPlatforms(platforms::Arguments),
    /// Make archives of the two programs for Linux and Windows, in target/dist
    Dist,
}

#[derive(clap::Args)]
struct Rest {
    /// Passed on to the program that the chore runs
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::BuildContent(rest) => build_content(&rest.arguments),
        Chore::Play(rest) => {
            build_content(&[])?;
            run(cargo("run --release --package deckle-play --").arg(BLOB).args(rest.arguments))
        }
        Chore::Test(rest) => {
            system::prepare_for_tests()?;
            run(cargo("test --workspace --no-fail-fast").args(&rest.arguments))?;
            if rest.arguments.is_empty() && cfg!(target_os = "linux") { test_on_opengl() } else { Ok(()) }
        }
        Chore::Conformance { dir } => {
            run(cargo("run --package deckle-conformance --").arg(std::path::absolute(dir)?))
        }
        Chore::Fuzz(arguments) => fuzz::fuzz(&arguments),
        Chore::CheckEngines => ["check.mjs", "gallery.mjs"].iter().try_for_each(|it| engines::check(it, &[])),
        Chore::CheckGodot => system::prepare_for_archives().and_then(|()| engines::check("godot.mjs", &[])),
        Chore::CheckSvg { folders } => engines::check("svg.mjs", &folders),
        Chore::Web(arguments) => web::web(&arguments),
        Chore::CheckWeb => web::check(),
        Chore::MeasureWeb { blobs } => web::measure(&blobs),
        Chore::CheckInstall => install::check(),
        Chore::CheckPlatforms(arguments) => platforms::check(&arguments),
        Chore::Dist => dist::dist(),
        Chore::Bench(rest) => {
            system::prepare_for_drawing()?;
            system::prepare_for_browser()?;
            run(&mut cargo("build --release --workspace --bins"))?;
            run(Command::new(binary("release", "deckle-bench")?).args(rest.arguments))
        }
    }
}

/// The drawing tests again, where they ask for WebGL2's limits. Mesa is held to OpenGL ES 3.0, which WebGL2 is.
fn test_on_opengl() -> Result<()> {
    let settings =
        [("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "2.1"), ("MESA_GLES_VERSION_OVERRIDE", "3.0")];
    // The tests share a context, and wgpu gives up on one that another thread holds for long.
    run(cargo("test --workspace --test render -- --test-threads=1 --skip residency::").envs(settings))
}

fn build_content(arguments: &[String]) -> Result<()> {
    run(cargo("run --release --package deckle -- build content --output").arg(BLOB).args(arguments))
}

/// A command that runs Cargo in the workspace's root.
fn cargo(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(words.split(' ')).current_dir(root());
    command
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Cargo's target folder, which this program is in.
fn target() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).context("xtask is not in a target folder")?.into())
}

/// A program that Cargo has built.
fn binary(profile: &str, name: &str) -> Result<PathBuf> {
    Ok(target()?.join(profile).join(name))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
