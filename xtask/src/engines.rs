//! Checks that run in Chromium: the real PixiJS and Phaser draw an export, it draws SVG files itself, or it
//! plays the site.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{binary, cargo, root, run, system};

/// Runs a [`script`] on these `folders`.
pub fn check(name: &str, folders: &[PathBuf]) -> Result<()> {
    run(script(name)?.args(folders.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?))
}

/// One of the scripts in `tests/engines`, whose first arguments are the compiler and Chromium.
pub fn script(name: &str) -> Result<Command> {
    let chromium = system::prepare_for_browser()?;
    run(&mut cargo("build --release --package deckle"))?;
    let work = root().join("target/engines");
    fs::create_dir_all(&work)?;
    for file in fs::read_dir(root().join("tests/engines"))?.flatten() {
        fs::copy(file.path(), work.join(file.file_name()))?;
    }
    run(Command::new("npm")
        .args(["install", "--silent", "--ignore-scripts", "--no-audit"])
        .current_dir(&work))?;
    let mut command = Command::new("node");
    command.arg(name).arg(binary("release", "deckle")?).arg(chromium).current_dir(&work);
    Ok(command)
}
