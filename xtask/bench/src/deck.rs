//! The deck builder on 10,000 distinct cards: streaming within a budget, queries, and its start.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::harness::{Bench, measure, run as output_of, write};

const CARDS: usize = 10_000;
const BUDGET_MIB: u32 = 64;
const FRAMES: u32 = 600;

const TEMPLATE: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 512 716" font-family="DejaVu Sans">
  <defs><rect id="rules" x="48" y="460" width="416" height="210"/></defs>
  <rect x="4" y="4" width="504" height="708" rx="26" fill="#f7f0dd" stroke="#332f38" stroke-width="8"/>
  <rect x="28" y="92" width="456" height="340" fill="{{sky}}"/>
  <polygon points="{{shape}}" fill="{{ink}}" stroke="#332f38" stroke-width="5" stroke-linejoin="round"/>
  <circle cx="56" cy="52" r="30" fill="#4a86c5"/>
  <text x="56" y="64" font-size="36" text-anchor="middle" fill="#fff">{{cost}}</text>
  <text x="290" y="64" font-size="34" text-anchor="middle" data-fit="370">{{name}}</text>
  <text font-size="28" style="shape-inside:url(#rules);text-align:center" data-valign="middle">{{text}}</text>
</svg>"##;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (few, many) = (collection(bench, 100)?, collection(bench, CARDS)?);
    let (figures, memory) = watch(play(bench, &many, FRAMES))?;
    let figure =
        |key: &str| figures[key].as_f64().with_context(|| format!("deckle-play reported no `{key}`"));
    ensure!(figure("cards")? == CARDS as f64, "the collection is not whole");
    let start = |blob| -> Result<f64> {
        let figures: Value = serde_json::from_str(&output_of(&mut play(bench, blob, 1))?)?;
        figures["start_ms"].as_f64().context("deckle-play reported no `start_ms`")
    };
    // In turns, so that a busy moment on the machine falls on both.
    let starts = (0..9).map(|_| Ok((start(&few)?, start(&many)?))).collect::<Result<(Vec<_>, Vec<_>)>>()?;
    let (start_few, start_many) = (measure::median(starts.0), measure::median(starts.1));

    println!("  10,000 cards, flung end to end and re-sorted, on {}", figures["adapter"]);
    let report = &mut bench.report;
    report.at_most("GPU memory", figure("gpu_bytes")? / 1_048_576.0, BUDGET_MIB.into(), "MiB");
    report.at_most("blank cards", figure("blank")?, 0.0, "");
    report.at_most("from the end of a movement until all is sharp", figure("sharp_ms")?, 150.0, "ms");
    report.at_most("draw calls", figure("draw_calls")?, 2.0, "");
    report.figure("time in the runtime, median", figure("cpu_ms_p50")?, "ms");
    report.at_most("time in the runtime, 99th percentile", figure("cpu_ms_p99")?, 2.0, "ms");
    if memory.is_empty() {
        println!("  anonymous memory is measured only on Linux");
    } else {
        // Each half of the run has one fling over the whole collection, and the rest after it.
        let (first, second) = memory.split_at(memory.len() / 2);
        let peak = |samples: &[f64]| samples.iter().copied().fold(0.0, f64::max);
        report.figure("anonymous memory, peak in the first half of the run", peak(first), "MB");
        report.at_most(
            "its growth in the second half",
            (peak(second) / peak(first) - 1.0).max(0.0) * 100.0,
            5.0,
            "%",
        );
    }
    for query in ["search", "filter", "sort"] {
        report.at_most(
            &format!("slowest {query} of 10,000 cards"),
            figure(&format!("{query}_ms"))?,
            2.0,
            "ms",
        );
    }
    report.figure("start to a sharp first page, 100 cards", start_few, "ms");
    report.figure("start to a sharp first page, 10,000 cards", start_many, "ms");
    report.at_most("the difference", (start_many - start_few).abs(), 50.0, "ms");
    Ok(())
}

fn play(bench: &Bench, blob: &Path, frames: u32) -> Command {
    let mut command = bench.binary("deckle-play");
    command.arg(blob).args([
        "--scene",
        "deck",
        "--budget",
        &BUDGET_MIB.to_string(),
        "--bench",
        &frames.to_string(),
    ]);
    command.env_remove("DECKLE_DATA");
    command
}

/// Runs the player, and returns its figures and samples of its anonymous memory in MB, where the
/// system tells.
fn watch(mut player: Command) -> Result<(Value, Vec<f64>)> {
    let mut child = player.stdout(Stdio::piped()).spawn().context("cannot start deckle-play")?;
    let mut samples = Vec::new();
    while child.try_wait()?.is_none() {
        samples.extend(measure::anonymous_mb(child.id()));
        std::thread::sleep(Duration::from_millis(100));
    }
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "deckle-play ended with {}", output.status);
    Ok((serde_json::from_slice(&output.stdout)?, samples))
}

/// A blob of `count` cards, no two alike. It stays in the work folder, so only the first run builds it.
fn collection(bench: &Bench, count: usize) -> Result<PathBuf> {
    let dir = bench.work.join(format!("deck-{count}"));
    write(&dir.join("deckle.toml"), "[[cards]]\ntable = 'cards.csv'\ntemplate = 'frame.svg'\n")?;
    write(&dir.join("frame.svg"), TEMPLATE)?;
    write(&dir.join("cards.csv"), table(count)?)?;
    let blob = dir.with_extension("deckle");
    output_of(&mut bench.build(&dir, &blob))?;
    Ok(blob)
}

fn table(count: usize) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut table = String::from("id,name,type,cost,rarity,limit,text,sky,ink,shape\n");
    for id in 0..count {
        let [first, second, kind, rarity, keyword, effect] = [
            "Ashen|Brave|Cursed|Dire|Elder|Frozen|Gilded|Hollow|Iron|Jade|Molten|Pale|Rusty|Sly",
            "Dragon|Goblin|Lantern|Knight|Bolt|Ward|Mimic|Blade|Potion|Wraith|Crown",
            "unit|unit|spell|equipment",
            "common|common|uncommon|rare|legendary",
            "Guard|Swift|Flying|Sneak|Burn",
            "damage to an enemy|health to each of your units|armour to the weakest ally",
        ]
        .map(|words| random.choice(words.split('|').collect::<Vec<_>>()).unwrap_or_default());
        let (cost, limit, amount) = (random.u8(..10), random.u8(1..4), random.u8(1..9));
        let (sky, ink) = (random.u32(..1 << 24) | 0x80_8080, random.u32(..1 << 24));
        write!(table, "c{id},{first} {second} {id},{kind},{cost},{rarity},{limit},")?;
        write!(
            table,
            "**{keyword}.** When this enters play give {amount} {effect} and draw a card.,#{sky:06x},#{ink:06x},"
        )?;
        for corner in 0..14u8 {
            let ((sin, cos), reach) =
                ((f32::from(corner) * std::f32::consts::TAU / 14.0).sin_cos(), 50.0 + random.f32() * 105.0);
            write!(table, "{:.0} {:.0} ", 256.0 + cos * reach * 1.35, 262.0 + sin * reach)?;
        }
        table.push('\n');
    }
    Ok(table)
}
