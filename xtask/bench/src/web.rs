//! The site in Chromium: the size of its wasm, the bytes and the time to a first page, and frames while cards load.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::harness::{self, Bench, copy_folder, write};
use crate::scale::LINEAR;

pub fn run(bench: &mut Bench) -> Result<()> {
    let blobs = [200, 2000, 1, 10].map(|count| painted(bench, count));
    let blobs = blobs.into_iter().collect::<Result<Vec<_>>>()?;
    let said = harness::run(Command::new(env!("CARGO")).args(["xtask", "measure-web"]).args(blobs))?;
    let figures: Value = serde_json::from_str(said.lines().last().unwrap_or_default())?;
    let number = |figure: &Value| figure.as_f64().context("a figure is missing");
    let megabytes = |figure| number(figure).map(|bytes| bytes / 1e6);

    let report = &mut bench.report;
    report.at_most("the player's wasm, gzipped", megabytes(&figures["player"])?, 4.0, "MB");
    report.at_most("the example's wasm, gzipped", megabytes(&figures["example"])?, 1.2, "MB");
    let pages = &figures["pages"];
    for (index, name) in
        ["the sample game", "200 cards", "2,000 cards", "1 card", "10 cards"].iter().enumerate()
    {
        let page = &pages[index];
        report.at_most(
            &format!("{name}: fetched until the first page is sharp"),
            megabytes(&page["bytes"])?,
            8.0,
            "MB",
        );
        report.figure("  of that, pixels", megabytes(&page["pixel_bytes"])?, "MB");
        report.figure("  from the visit until then", number(&page["ms"])?, "ms");
    }
    let growth = |key: &str| anyhow::Ok(number(&pages[2][key])? / number(&pages[1][key])?);
    report.at_most("the start with 2,000 cards, against 200", growth("ms")?, LINEAR, "x");
    let ratio = growth("pixel_bytes")?;
    report.at_most(
        "pixels at 200 and at 2,000 cards, the more over the less",
        ratio.max(1.0 / ratio),
        2.0,
        "x",
    );
    for (name, fling) in figures["flings"].as_object().context("there were no flings")? {
        report.figure(
            &format!("{name}: a fling's frames in the runtime, median"),
            number(&fling["median_ms"])?,
            "ms",
        );
        report.at_most(&format!("{name}: the longest"), number(&fling["longest_ms"])?, 16.0, "ms");
    }
    Ok(())
}

/// A lossy blob of so many cards of `painted`. Each round of its rows has its number before its names, so
/// that no two cards are alike, and a page still shows different paintings.
fn painted(bench: &Bench, count: usize) -> Result<PathBuf> {
    let dir = bench.work.join(format!("web-{count}"));
    copy_folder(&bench.set("painted")?, &dir)?;
    let [table, settings] = ["cards.csv", "deckle.toml"].map(|file| fs::read_to_string(dir.join(file)));
    let table = table?;
    let (head, rows) = table.split_once('\n').context("the table has no rows")?;
    let round =
        |round| rows.lines().map(move |row| row.replacen(',', &format!("-{round},{round} "), 1) + "\n");
    write(
        &dir.join("cards.csv"),
        format!("{head}\n{}", (0..count).flat_map(round).take(count).collect::<String>()),
    )?;
    write(&dir.join("deckle.toml"), format!("atlas.compression = 'lossy'\n{}", settings?))?;
    let blob = dir.with_extension("deckle");
    harness::run(&mut bench.build(&dir, &blob))?;
    Ok(blob)
}
