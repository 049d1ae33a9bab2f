//! Each command on ten times the files, against once.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::build::multiply;
use crate::harness::measure::{self, Usage};
use crate::harness::{self, Bench};

const RUNS: usize = 3;

/// Ten times the files may take this many times the time and the memory: linear, with room for noise.
pub const LINEAR: f64 = 13.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    for set in ["sprites", "emoji"] {
        let (source, scratch) = (bench.set(set)?, bench.scratch("scale")?);
        let [once, tenfold] = [1, 10].map(|count| {
            let [dir, edited] = ["art", "edited"].map(|name| scratch.join(format!("{name}-{count}")));
            multiply(&source, 0..count, &dir)?;
            // The same names, with the pixels of a tenth of the files changed.
            harness::copy_folder(&dir, &edited)?;
            let files = harness::files(&dir)?;
            for pair in files.chunks_exact(10) {
                std::fs::copy(dir.join(&pair[9]), edited.join(&pair[0]))?;
            }
            commands(bench, &dir, &edited)
        });
        for ((what, once), (_, tenfold)) in once?.into_iter().zip(tenfold?) {
            let time = format!("{set} x10: {what}, {:.3} s against {:.3}", tenfold.seconds, once.seconds);
            bench.report.at_most(&time, tenfold.seconds / once.seconds, LINEAR, "x");
            let memory = format!("{set} x10: {what}, {:.0} MB against {:.0}", tenfold.peak_mb, once.peak_mb);
            bench.report.at_most(&memory, tenfold.peak_mb / once.peak_mb, LINEAR, "x");
        }
    }
    bench.scratch("scale").map(drop)
}

/// What each command takes on a folder. `diff` needs an `edited` copy of it.
fn commands(bench: &Bench, dir: &Path, edited: &Path) -> Result<Vec<(&'static str, Usage)>> {
    let scratch = bench.scratch("commands")?;
    let [blob, other, out] = ["art.deckle", "edited.deckle", "out"].map(|name| scratch.join(name));
    let tool = |name: &str| {
        let mut command = bench.binary("deckle");
        command.arg(name).arg(&blob);
        command
    };
    let mut player = bench.binary("deckle-play");
    let mut usages = vec![
        ("cold build", typical(bench.build(dir, &blob).arg("--clean"), None)?),
        ("rebuild", typical(&bench.build(dir, &blob), None)?),
        ("inspect --json", typical(tool("inspect").arg("--json"), None)?),
        ("verify", typical(&tool("verify"), None)?),
        ("extract", typical(tool("extract").arg("-o").arg(&out), Some(&out))?),
        ("export", typical(tool("export").arg("-o").arg(&out), Some(&out))?),
        ("diff with itself", typical(tool("diff").arg(&blob), None)?),
        ("player's start", typical(player.arg(&blob).arg("--shot").arg(scratch.join("shot.png")), None)?),
    ];
    harness::run(&mut bench.build(edited, &other))?;
    let page = scratch.join("changes.html");
    usages.push(("diff --html", typical(tool("diff").arg(&other).arg("--html").arg(page), None)?));
    Ok(usages)
}

/// The run of median time. The folder `output` is removed after each.
fn typical(command: &Command, output: Option<&Path>) -> Result<Usage> {
    let mut usages = Vec::new();
    for _ in 0..RUNS {
        usages.push(measure::process(command)?);
        output.map(std::fs::remove_dir_all).transpose()?;
    }
    usages.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(usages[RUNS / 2])
}
