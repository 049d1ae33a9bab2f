//! Checks that run in Chromium: the real PixiJS and Phaser draw an export, or it draws SVG files itself.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{binary, cargo, root, run, system};

/// Runs one of the scripts in `tests/engines`, on these `folders`.
pub fn check(script: &str, folders: &[PathBuf]) -> Result<()> {
    let chromium = system::prepare_for_browser()?;
    run(&mut cargo("build --release --package deckle"))?;
    let work = root().join("target/engines");
    fs::create_dir_all(&work)?;
    for file in ["package.json", script] {
        fs::copy(root().join("tests/engines").join(file), work.join(file))?;
    }
    run(Command::new("npm")
        .args(["install", "--silent", "--ignore-scripts", "--no-audit"])
        .current_dir(&work))?;
    run(Command::new("node")
        .arg(script)
        .arg(binary("release", "deckle")?)
        .arg(chromium)
        .args(folders.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?)
        .current_dir(&work))
}
