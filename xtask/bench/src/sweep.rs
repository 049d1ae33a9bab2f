//! Every command, through each interface, on small, large and unfamiliar art.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::build::multiply;
use crate::harness::measure::{self, Usage, median_of, seconds};
use crate::harness::peers::Peer;
use crate::harness::{self, Bench, sets};

const RUNS: usize = 3;

/// Ten times the files may take this many times the time and the memory: linear, with room for noise.
pub const LINEAR: f64 = 13.0;

/// The untuned sets, and the sample game, which has every kind of asset.
pub fn sets(bench: &mut Bench) -> Result<()> {
    for set in sets::OTHERS {
        let dir = bench.set(set)?;
        let ours = show(bench, set, &dir)?;
        let floor = typical(bench.binary("deckle-floor").arg(&dir), None)?.seconds;
        bench.report.figure(&format!("{set}: time over the floor's"), ours / floor, "x");
        if bench.peers {
            let [one, other] = [Peer::AssetPack, Peer::FreeTexPacker].map(|peer| bench.packed(peer, set));
            let fastest = one?.seconds.min(other?.seconds);
            bench.report.at_least(&format!("{set}: faster than the Node.js peers"), fastest / ours, 2.0, "x");
        }
    }
    show(bench, "sample game", &deckle_tests::sample_content()).map(drop)
}

/// Reports each command on one folder, and returns the seconds of a cold build.
fn show(bench: &Bench, name: &str, dir: &Path) -> Result<f64> {
    let usages = commands(bench, dir, None)?;
    for (what, usage) in &usages {
        bench.report.figure(&format!("{name}: {what}, in {:.0} MB", usage.peak_mb), usage.seconds, "s");
    }
    let blob = bench.scratch("sweep")?.join("art.deckle");
    let build = || deckle::Build::new(dir, &blob).clean(true).run();
    let library = median_of(RUNS, || {
        let (seconds, report) = seconds(build);
        Ok(report.map(|_| seconds)?)
    })?;
    bench.report.figure(&format!("{name}: cold build through the library"), library, "s");
    Ok(usages[0].1.seconds)
}

/// Each command on ten times the files, against once.
pub fn scale(bench: &mut Bench) -> Result<()> {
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
            commands(bench, &dir, Some(&edited))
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

/// What each command takes on a folder, the cold build first. `diff` needs an `edited` copy of it.
fn commands(bench: &Bench, dir: &Path, edited: Option<&Path>) -> Result<Vec<(&'static str, Usage)>> {
    let scratch = bench.scratch("sweep")?;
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
    if let Some(edited) = edited {
        harness::run(&mut bench.build(edited, &other))?;
        let page = scratch.join("changes.html");
        usages.push(("diff --html", typical(tool("diff").arg(&other).arg("--html").arg(page), None)?));
    }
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
