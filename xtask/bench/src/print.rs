//! `painted` to an A4 PDF, beside Chromium. That gets the finished SVGs: filling the template and wrapping its
//! text cost it nothing.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::harness::{self, Bench, Side};
use crate::painted;

const RUNS: usize = 3;

/// Nine cards to a page.
const STYLE: &str = "@page { size: A4; margin: 16mm 10mm } body { margin: 0; font-size: 0 }";

pub fn run(bench: &mut Bench) -> Result<()> {
    let (dir, page) = (bench.set("painted")?, bench.scratch("print")?.join("cards.html"));
    let cards = painted::filled(&dir)?.concat().replace("art/", &format!("file://{}/art/", dir.display()));
    harness::write(&page, format!("<!doctype html><style>{STYLE}</style>{cards}"))?;

    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--no-sandbox", "--no-pdf-header-footer", "--print-to-pdf=cards.pdf"]);
    chromium.arg(page).current_dir(bench.out());
    let (ours, theirs) = (Side::deckle(bench, "print", &dir), Side::cold("Chromium", chromium));
    let ([ours], theirs) = bench.race("painted to A4", RUNS, [ours], [Ok(theirs)])?;
    if let [theirs] = theirs[..] {
        ensure!(ours.output_mb.min(theirs.output_mb) > 1.0, "the pictures were left out");
        bench.report.at_least("painted to A4: faster than Chromium", theirs.seconds / ours.seconds, 5.0, "x");
        bench.report.at_most(
            "painted to A4: size, against Chromium's",
            ours.output_mb,
            theirs.output_mb,
            "MB",
        );
    }
    Ok(())
}
