//! A build costs what changed, and ten times the content costs ten times as much.

use std::fs;
use std::path::Path;

use anyhow::Result;
use deckle_tests::pictures::{encode, noise};
use deckle_tests::sample_content;
use deckle_tests::svg::svg;

use crate::harness::measure::{self, median_of};
use crate::harness::{Bench, write};
use crate::scale::LINEAR;

const RUNS: usize = 5;

const RULE: &str = "[[cards]]\ntable = 'cards.csv'\ntemplate = 'frame.svg'\n";

/// Fills a folder with so many of something.
type Fill = fn(&Path, usize) -> Result<()>;

pub fn run(bench: &mut Bench) -> Result<()> {
    tenfold(bench, "cards with text, rebuilt unchanged", 2000, text_cards, false)?;
    tenfold(bench, "SVGs with text, rebuilt unchanged", 2000, text_files, false)?;
    tenfold(bench, "cards that `<use>` one file of icons", 100, borrowing_cards, true)?;
    rigs(bench)?;
    unused_icon(bench)
}

fn tenfold(bench: &mut Bench, what: &str, count: usize, fill: Fill, is_cold: bool) -> Result<()> {
    let [once, tenfold] = [count, 10 * count].map(|count| {
        let dir = bench.scratch("changes")?.join("art");
        fill(&dir, count)?;
        build(bench, &dir, true)?;
        median_of(RUNS, || build(bench, &dir, is_cold))
    });
    let (once, tenfold) = (once?, tenfold?);
    let what = format!("{count} x10 {what}: {tenfold:.3} s against {once:.3}");
    bench.report.at_most(&what, tenfold / once, LINEAR, "x");
    Ok(())
}

/// The seconds that the command takes.
fn build(bench: &Bench, dir: &Path, is_cold: bool) -> Result<f64> {
    let mut command = bench.build(dir, &dir.with_extension("deckle"));
    Ok(measure::process(command.args(is_cold.then_some("--clean")))?.seconds)
}

fn cards(dir: &Path, count: usize, body: &str) -> Result<()> {
    let rows: String = (0..count).map(|index| format!("c{index},{index}\n")).collect();
    write(&dir.join("cards.csv"), format!("id,number\n{rows}"))?;
    write(&dir.join("frame.svg"), svg(96, 64, body))?;
    write(&dir.join("deckle.toml"), RULE)
}

fn text_cards(dir: &Path, count: usize) -> Result<()> {
    // Each has art of its own, so that the folder grows with the table.
    for index in 0..count {
        write(&dir.join(format!("art/{index}.svg")), svg(8, 8, &icon(index)))?;
    }
    cards(
        dir,
        count,
        "<image href='art/{{number}}.svg' width='32' height='32'/><text y='50'>{{number}}</text>",
    )
}

fn text_files(dir: &Path, count: usize) -> Result<()> {
    (0..count).try_for_each(|index| {
        write(&dir.join(format!("{index}.svg")), svg(64, 24, &format!("<text y='20'>{index}</text>")))
    })
}

fn icon(index: usize) -> String {
    format!(
        "<g id='i{index}'><circle cx='30' cy='30' r='25' fill='#{index:06x}'/><path d='M0 0L9 30h20z'/></g>"
    )
}

fn borrowing_cards(dir: &Path, count: usize) -> Result<()> {
    write(&dir.join("icons.svg"), svg(64, 64, &(0..count).map(icon).collect::<String>()))?;
    cards(dir, count, "<use href='icons.svg#i{{number}}'/>")
}

/// The sample game's hero, many times over.
fn rigs(bench: &mut Bench) -> Result<()> {
    let dir = bench.scratch("changes")?.join("art");
    for index in 0..200 {
        for file in ["hero_ske.json", "hero_tex.json", "hero_tex.png"] {
            write(&dir.join(format!("{index}/{file}")), fs::read(sample_content().join("rigs").join(file))?)?;
        }
    }
    let cold = median_of(RUNS, || build(bench, &dir, true))?;
    let mut edits = 0;
    let edited = median_of(RUNS, || {
        edits += 1;
        write(&dir.join("coin.png"), encode(noise(16, 16, edits), image::ImageFormat::Png))?;
        build(bench, &dir, false)
    })?;
    let what = format!("200 rigs, one small PNG edited: {edited:.3} s against {cold:.3} cold");
    bench.report.at_most(&what, 100.0 * edited / cold, 15.0, "%");
    Ok(())
}

fn unused_icon(bench: &mut Bench) -> Result<()> {
    let dir = bench.scratch("changes")?.join("art");
    cards(&dir, 200, "<text y='20' style='inline-size:90'>Pay {{number}} [mana]</text>")?;
    write(&dir.join("deckle.toml"), format!("{RULE}icons = 'icons'"))?;
    let build = |name: &str| {
        write(&dir.join("icons").join(name), svg(60, 60, &icon(0)))?;
        anyhow::Ok(deckle::Build::new(&dir, dir.with_extension("deckle")).run()?)
    };
    build("mana.svg")?;
    let report = build("shield.svg")?;
    let redrawn = (report.jobs - report.reused) as f64;
    bench.report.at_most("200 cards, an unused icon added: cards drawn again", redrawn, 0.0, "");
    Ok(())
}
