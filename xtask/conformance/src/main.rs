//! `cargo xtask conformance DIR`: builds real files as they are, reads the result through the
//! runtime's public calls, and compares it with values that independent programs gave.

mod armatures;
mod aseprite;
mod maps;
mod materials;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Checks the samples in one folder, and gives the number of cases and a line for each that failed.
type Suite = fn(&Path) -> Result<(usize, Vec<String>)>;

/// Each suite, by the folder of DIR that has its samples.
const SUITES: &[(&str, Suite)] = &[
    ("aseprite", aseprite::check),
    ("dragonbones", armatures::check),
    ("dungeondraft", materials::check),
    ("perspective", maps::check),
];

fn main() -> Result<()> {
    let dir = PathBuf::from(std::env::args_os().nth(1).context("usage: cargo xtask conformance DIR")?);
    let (mut cases, mut failed) = (0, 0);
    for (name, check) in SUITES.iter().filter(|(name, _)| dir.join(name).is_dir()) {
        println!("{name}");
        let (count, failures) = check(&dir.join(name))?;
        failures.iter().for_each(|failure| println!("  FAILED {failure}"));
        (cases, failed) = (cases + count, failed + failures.len());
    }
    ensure!(
        cases > 0,
        "{} has no samples in any of {:?}",
        dir.display(),
        SUITES.iter().map(|suite| suite.0).collect::<Vec<_>>()
    );
    ensure!(failed == 0, "{failed} of {cases} cases failed");
    println!("all {cases} cases match");
    Ok(())
}
