//! Has the real PixiJS and Phaser draw an export.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::{binary, cargo, root, run, system};

pub fn check() -> Result<()> {
    let chromium = system::prepare_for_browser()?;
    run(&mut cargo("build --release --package deckle"))?;
    let work = root().join("target/engines");
    fs::create_dir_all(&work)?;
    for file in ["package.json", "check.mjs"] {
        fs::copy(root().join("tests/engines").join(file), work.join(file))?;
    }
    run(Command::new("npm")
        .args(["install", "--silent", "--ignore-scripts", "--no-audit"])
        .current_dir(&work))?;
    run(Command::new("node")
        .arg("check.mjs")
        .arg(binary("release", "deckle")?)
        .arg(chromium)
        .current_dir(&work))
}
