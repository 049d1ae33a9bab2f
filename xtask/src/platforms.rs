//! Checks Windows under Wine and ARM64 under qemu against this machine, macOS by its types, and the Bevy plugin.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cross::{self, ARM64, MACOS, Platform, WINDOWS};
use crate::{binary, cargo, root, run, system, target};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to check [default: each in turn]
    #[arg(value_enum)]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// Lint both programs and their tests for Windows and macOS
    Types,
    /// The compiler's and the reader's tests, the sample game's blob, and a screenshot
    Windows,
    /// Small builds, also on older x86-64 processors: every kind of asset, and art that could be rounded differently
    Arm64,
    /// The Bevy plugin's formatting, lints and screenshot tests
    Bevy,
}

pub fn check(Arguments { parts }: &Arguments) -> Result<()> {
    let work = target()?.join("platforms");
    _ = fs::remove_dir_all(&work);
    fs::create_dir_all(&work)?;
    let is_wanted = |part| parts.is_empty() || parts.contains(&part);
    if is_wanted(Part::Types) {
        [WINDOWS, MACOS].iter().try_for_each(check_types)?;
    }
    if is_wanted(Part::Windows) {
        check_windows(&work)?;
    }
    if is_wanted(Part::Arm64) {
        ARM64.add()?;
        run(&mut ARM64.cargo("build --package deckle"))?;
        for content in ["miniature", "rounding"] {
            let (folder, blob) = (format!("tests/{content}"), work.join(content).with_extension("deckle"));
            build_alike(ARM64.triple, ARM64.start(&[], "deckle")?, &folder, &blob)?;
            // Only SSE2, then SSE4.2, then AVX2.
            for processor in ["qemu64", "Nehalem", "max,-avx512f"] {
                let mut older = Command::new("qemu-x86_64");
                older.args(["-cpu", processor]).arg(local("deckle")?.get_program()).current_dir(root());
                build_alike(processor, older, &folder, &blob)?;
            }
        }
    }
    if is_wanted(Part::Bevy) {
        check_bevy()?;
    }
    Ok(())
}

fn check_bevy() -> Result<()> {
    system::prepare_for_drawing()?;
    let there = |words: &str| {
        let mut command = cargo(words);
        command.current_dir(root().join("runtime/bevy"));
        command
    };
    run(&mut there("fmt --check"))?;
    // Bevy asks for a later Rust than it needs. This is without the features of Bevy that the tests add.
    run(&mut there("clippy --ignore-rust-version -- -D warnings"))?;
    // With Clippy as the compiler of the tests, those features are built once and not checked as well.
    let mut build = there("build --ignore-rust-version --all-targets");
    let mut tests = there("test --ignore-rust-version --test screens");
    tests.env("DECKLE", local("deckle")?.get_program());
    [&mut build, &mut tests].into_iter().try_for_each(|command| {
        run(command.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings"))
    })
}

fn check_types(platform: &Platform) -> Result<()> {
    platform.add()?;
    let mut command = platform.cargo("clippy --package deckle --package deckle-play --all-targets");
    // Nothing is linked, so no C need be compiled.
    command.envs(["CC", "AR"].map(|tool| (format!("{tool}_{}", platform.triple), "true")));
    run(command.args(["--", "-D", "warnings"]))
}

/// The programs run with nothing beside them, so one that needs a DLL which Windows lacks fails here.
fn check_windows(work: &Path) -> Result<()> {
    system::prepare_for_wine()?;
    WINDOWS.add()?;
    cross::prepare_wine()?;
    // Under Wine, insta cannot ask Cargo where its snapshots are.
    let mut tests = WINDOWS.cargo("test --package deckle --package deckle-runtime --tests --no-fail-fast");
    tests.env("INSTA_WORKSPACE_ROOT", root());
    // Wine takes minutes to make the first one's files, as it looks through the folder for each. It has no Cargo for the second.
    run(tests.args(["--", "--skip", "each_file_may_have_a_rule", "--skip", "the_xtask_of_init"]))?;
    let blob = work.join("windows.deckle");
    build_alike(WINDOWS.triple, WINDOWS.start(&[], "deckle")?, "content", &blob)?;

    run(&mut WINDOWS.cargo("build --package deckle-play"))?;
    let shot = |mut player: Command, name: &str| {
        let path = work.join(name);
        player.arg(&blob).args(["--scene", "gallery", "--shot"]).arg(&path);
        run(player.env("WGPU_BACKEND", "vulkan")).and_then(|()| Ok(fs::read(path)?))
    };
    let there = shot(WINDOWS.start(&["xvfb-run", "--auto-servernum"], "deckle-play")?, "windows.png")?;
    let here = shot(local("deckle-play")?, "here.png")?;
    ensure!(here == there, "the screenshots in {} differ", work.display());
    println!("{}: the player draws the same picture", WINDOWS.triple);
    Ok(())
}

/// Builds `content` into `blob` with the compiler of another `platform`, and then here.
fn build_alike(platform: &str, compiler: Command, content: &str, blob: &Path) -> Result<()> {
    let own = blob.with_extension("here.deckle");
    // Another platform's blob would be the cache of this one.
    _ = fs::remove_file(blob);
    for (mut deckle, blob) in [(compiler, blob), (local("deckle")?, &own)] {
        run(deckle.args(["build", content, "--output"]).arg(blob))?;
    }
    // It lists the assets that differ.
    run(local("deckle")?.arg("diff").args([&own, blob]))?;
    let digest = |blob: &Path| anyhow::Ok(local("deckle")?.arg("digest").arg(blob).output()?.stdout);
    let digests = [digest(&own)?, digest(blob)?];
    ensure!(!digests[0].is_empty() && digests[0] == digests[1], "{} has another digest", blob.display());
    let bytes = if fs::read(&own)? == fs::read(blob)? { "and the same bytes" } else { "in other bytes" };
    println!("{platform}: {content} has the same digest, {bytes}");
    Ok(())
}

/// A program for this machine, built as the tests build it.
fn local(name: &str) -> Result<Command> {
    run(cargo("build --quiet --workspace --bin").arg(name))?;
    let mut command = Command::new(binary("debug", name)?);
    command.current_dir(root());
    Ok(command)
}
