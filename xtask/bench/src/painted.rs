//! A cold build of `painted`: beside the first release, and, with loss, beside a script that runs sharp.

use std::path::Path;
use std::{fs, iter};

use anyhow::{Result, ensure};

use crate::cards::wrapped;
use crate::harness::{self, Bench, Side, peers};

const RUNS: usize = 3;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (dir, scratch) = (bench.set("painted")?, bench.scratch("painted")?);
    let blob = bench.out().join("painted.deckle");
    let release = iter::once_with(|| {
        let mut release = peers::released(bench, "deckle")?;
        release.arg("build").arg(&dir).arg("-o").arg(&blob);
        Ok(Side::cold("0.1.0", release))
    });
    let ([ours], theirs) = bench.race("painted", RUNS, [Side::deckle(bench, "build", &dir)], release)?;
    if let [release] = theirs[..] {
        bench.report.at_least("painted: faster than 0.1.0", release.seconds / ours.seconds, 2.5, "x");
    }

    let (mut lossy, config) = (bench.build(&dir, &blob), scratch.join("lossy.toml"));
    let rule = fs::read_to_string(dir.join("deckle.toml"))?;
    fs::write(&config, format!("[atlas]\ncompression = 'lossy'\n{rule}"))?;
    lossy.arg("--config").arg(config);
    // sharp gets the finished SVGs: filling the template and wrapping its text cost it nothing.
    let sharp = iter::once_with(|| {
        harness::copy_folder(&dir.join("art"), &scratch.join("art"))?;
        for (index, card) in filled(&dir)?.iter().enumerate() {
            let card = card.replace(r#"width="63mm" height="88mm""#, r#"width="744" height="1039""#);
            fs::write(scratch.join(format!("{index}.svg")), card)?;
        }
        let mut sharp = peers::node(bench, "sharp-cards.mjs", include_str!("../peers/sharp-cards.mjs"))?;
        sharp.arg(&scratch).arg(bench.out());
        Ok(Side::cold("sharp", sharp))
    });
    let ([ours], theirs) = bench.race("painted, lossy", RUNS, [Side::cold("build", lossy)], sharp)?;
    if let [sharp] = theirs[..] {
        ensure!(ours.output_mb.min(sharp.output_mb) > 12.0, "the pictures were left out");
        bench.report.at_least("painted, lossy: faster than sharp", sharp.seconds / ours.seconds, 4.0, "x");
    }
    Ok(())
}

/// The SVG of each card in `dir`, with its text in lines, as a script would write it.
pub fn filled(dir: &Path) -> Result<Vec<String>> {
    let frame = fs::read_to_string(dir.join("frame.svg"))?
        .replace("shape-inside:url(#rules);text-align:center", "text-anchor:middle");
    let mut table = csv::Reader::from_path(dir.join("cards.csv"))?;
    let (columns, mut cards) = (table.headers()?.clone(), Vec::new());
    for row in table.records() {
        let mut card = frame.clone();
        for (column, cell) in columns.iter().zip(&row?) {
            let cell = if column == "text" { wrapped(cell, [372, 750], 40)? } else { cell.into() };
            card = card.replace(&format!("{{{{{column}}}}}"), &cell);
        }
        cards.push(card);
    }
    Ok(cards)
}
