//! `painted` to an A4 PDF, beside Chromium. That gets the finished SVGs: filling the template and wrapping its
//! text cost it nothing.

use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::cards::wrapped;
use crate::harness::measure::{self, median};
use crate::harness::{self, Bench};

const RUNS: usize = 3;

/// Nine cards to a page.
const STYLE: &str = "@page { size: A4; margin: 16mm 10mm } body { margin: 0; font-size: 0 }";

/// The two take turns, each as a whole process.
pub fn run(bench: &mut Bench) -> Result<()> {
    let (dir, scratch) = (bench.set("painted")?, bench.scratch("print")?);
    let frame = fs::read_to_string(dir.join("frame.svg"))?
        .replace("art/", &format!("file://{}/art/", dir.display()))
        .replace("shape-inside:url(#rules);text-align:center", "text-anchor:middle");
    let mut table = csv::Reader::from_path(dir.join("cards.csv"))?;
    let (columns, mut page) = (table.headers()?.clone(), format!("<!doctype html><style>{STYLE}</style>"));
    for row in table.records() {
        let mut card = frame.clone();
        for (column, cell) in columns.iter().zip(&row?) {
            let cell = if column == "text" { wrapped(cell, [372, 750], 40)? } else { cell.into() };
            card = card.replace(&format!("{{{{{column}}}}}"), &cell);
        }
        write!(page, "{card}")?;
    }
    harness::write(&scratch.join("cards.html"), page)?;

    let mut ours = bench.binary("deckle");
    ours.arg("print").arg(&dir).args(["-o", "deckle.pdf"]);
    let mut theirs = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    theirs.args(
        "--headless --no-sandbox --no-pdf-header-footer --print-to-pdf=chromium.pdf cards.html".split(' '),
    );
    let mut sides = vec![("deckle", ours, Vec::new()), ("chromium", theirs, Vec::new())];
    sides.truncate(1 + usize::from(bench.peers));
    for _ in 0..RUNS {
        for (name, command, times) in &mut sides {
            _ = fs::remove_file(scratch.join(format!("{name}.pdf")));
            times.push(measure::process(command.current_dir(&scratch)).context(*name)?.seconds);
        }
    }
    let mut figures = Vec::new();
    for (name, _, times) in sides {
        let pdf = fs::read(scratch.join(format!("{name}.pdf")))?;
        ensure!(pdf.len() > 1_000_000, "{name} has left the pictures out");
        let (seconds, megabytes) = (median(times), pdf.len() as f64 / 1e6);
        bench.report.figure(&format!("painted to A4: {name}, which writes {megabytes:.1} MB"), seconds, "s");
        figures.push([seconds, megabytes]);
    }
    if let [ours, theirs] = figures[..] {
        bench.report.at_least("painted to A4: faster than Chromium", theirs[0] / ours[0], 5.0, "x");
        bench.report.at_most("painted to A4: size, against Chromium's", ours[1], theirs[1], "MB");
    }
    Ok(())
}
