//! The three sets beside the Node.js packers and the floor: time, sheet area, size, memory and rebuilds.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use deckle_runtime::Blob;
use deckle_runtime::format::Sheet;
use rayon::prelude::*;

use crate::harness::peers::Peer;
use crate::harness::{self, Bench, Side, measure, sets};

const RUNS: usize = 9;
/// Beside a Node.js packer, which is slow.
const FEW_RUNS: usize = 3;

struct Targets {
    set: &'static str,
    /// The fastest first.
    peers: &'static [Peer],
    times_peer: f64,
    times_floor: f64,
    area_mpx: f64,
    /// The smallest output of any peer, which does not vary from run to run; `--slow-peers` checks it.
    size_mb: f64,
}

const TARGETS: [Targets; 3] = {
    use Peer::{AssetPack, FreeTexPacker, Spreet};
    [
        Targets {
            set: "cards",
            peers: &[AssetPack, FreeTexPacker, Spreet],
            times_peer: 15.0,
            times_floor: 1.6,
            area_mpx: 160.0,
            size_mb: 21.5,
        },
        Targets {
            set: "emoji",
            peers: &[FreeTexPacker, AssetPack, Spreet],
            times_peer: 20.0,
            times_floor: 1.6,
            area_mpx: 56.0,
            size_mb: 12.0,
        },
        Targets {
            set: "sprites",
            peers: &[FreeTexPacker, AssetPack],
            times_peer: 40.0,
            times_floor: 3.0,
            area_mpx: 14.5,
            size_mb: 9.3,
        },
    ]
};

pub fn cold(bench: &mut Bench) -> Result<()> {
    for targets in &TARGETS {
        let (set, dir) = (targets.set, bench.set(targets.set)?);
        let deckle = |verb| Side::deckle(bench, verb, &dir);
        let peers = &targets.peers[..if bench.slow_peers { targets.peers.len() } else { 1 }];
        let peers = peers.iter().map(|&peer| Ok(Side::peer(peer, &dir)));
        let ([build, export], theirs) = bench.race(set, FEW_RUNS, ["build", "export"].map(deckle), peers)?;
        let ([floor, ours], _) = bench.race(set, RUNS, [Side::floor(bench, &dir), deckle("build")], [])?;
        let area = sheet_area(&Blob::open(bench.out().join("build"))?)?;

        let report = &mut bench.report;
        if let Some(fastest) = theirs.iter().map(|peer| peer.seconds).reduce(f64::min) {
            for (verb, ours, target) in [("build", build, targets.times_peer), ("export", export, 5.0)] {
                let what = format!("{set}: {verb}, faster than the Node.js peers");
                report.at_least(&what, fastest / ours.seconds, target, "x");
            }
        }
        let smallest = theirs.iter().map(|peer| peer.output_mb).fold(targets.size_mb, f64::min);
        report.at_most(
            &format!("{set}: time over the floor's"),
            ours.seconds / floor.seconds,
            targets.times_floor,
            "x",
        );
        report.at_most(&format!("{set}: sheet area"), area / 1e6, targets.area_mpx, "Mpx");
        report.at_most(&format!("{set}: blob size"), ours.output_mb, smallest, "MB");
        report.at_most(&format!("{set}: peak memory"), ours.peak_mb, 200.0, "MB");
    }
    Ok(())
}

/// The pixels of all sheets, which are layers of one size.
pub fn sheet_area(blob: &Blob) -> Result<f64> {
    blob.iter::<Sheet>().map(|sheet| Ok(sheet?.size.map(f64::from).iter().product::<f64>())).sum()
}

/// Ten times as many distinct files as each set has.
pub fn memory(bench: &mut Bench) -> Result<()> {
    for set in sets::NAMES {
        let scratch = bench.scratch("memory")?;
        let (dir, blob) = (scratch.join("art"), scratch.join("art.deckle"));
        multiply(&bench.set(set)?, 0..10, &dir)?;
        let usage = measure::process(&bench.build(&dir, &blob))?;
        bench.report.figure(
            &format!("{set} x10: cold build, {:.0} Mpx", sheet_area(&Blob::open(&blob)?)? / 1e6),
            usage.seconds,
            "s",
        );
        bench.report.at_most(&format!("{set} x10: peak memory"), usage.peak_mb, 300.0, "MB");
        bench.report.at_most(
            &format!("{set} x10: peak memory of a rebuild"),
            measure::process(&bench.build(&dir, &blob))?.peak_mb,
            300.0,
            "MB",
        );
    }
    bench.scratch("memory").map(drop)
}

/// Fills `dir` with a folder for each of the `copies` of a set. No two have the same pixels.
pub fn multiply(set: &Path, copies: Range<u8>, dir: &Path) -> Result<()> {
    harness::files(set)?.par_iter().try_for_each(|file| {
        copies.clone().try_for_each(|copy| {
            harness::write(&dir.join(copy.to_string()).join(file), variant(&set.join(file), copy)?)
        })
    })
}

/// The picture at `path`, changed so that each `copy` has pixels of its own.
fn variant(path: &Path, copy: u8) -> Result<Vec<u8>> {
    if path.extension().is_some_and(|extension| extension == "svg") {
        let mut text = fs::read_to_string(path)?;
        let document = roxmltree::Document::parse_with_options(
            &text,
            roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() },
        )?;
        let view = document.root_element().attribute("viewBox").unwrap_or_default().split_whitespace();
        let view: Vec<f64> = view.map(str::parse).collect::<Result<_, _>>()?;
        let (x, y, radius) = (view[0] + view[2] / 2.0, view[1] + view[3] / 2.0, view[2] / 50.0);
        let dot = format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="rgb({},0,99)"/>"#, copy * 10);
        text.insert_str(text.rfind("</").unwrap_or_default(), &dot);
        return Ok(text.into());
    }
    let mut picture = image::open(path)?.into_rgba8();
    picture.pixels_mut().for_each(|pixel| pixel[0] ^= copy);
    Ok(deckle_tests::pictures::encode(picture, image::ImageFormat::Png))
}

pub fn rebuild(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("rebuild")?;
    let (dir, blob) = (scratch.join("art"), scratch.join("art.deckle"));
    harness::copy_folder(&bench.set("sprites")?, &dir)?;
    let command = bench.build(&dir, &blob);
    let build = || Ok(measure::process(&command)?.seconds);
    build()?;
    let files = harness::files(&dir)?;
    let mut edited = files.iter().step_by(files.len() / RUNS).map(|file| dir.join(file));
    let names = ["nothing changed", "one file changed"];
    let one_changed = Side::timed(names[1], |_| {
        let path = edited.next().unwrap_or_default();
        fs::write(&path, variant(&path, 1)?)?;
        build()
    });
    let peer = std::iter::once_with(|| {
        Peer::AssetPack.pack(bench, &dir)?;
        Ok(Side::timed("AssetPack, nothing changed", |bench| {
            Ok(Peer::AssetPack.pack_again(bench, &dir)?.seconds)
        }))
    });
    let (ours, theirs) =
        bench.race("sprites again", RUNS, [Side::timed(names[0], |_| build()), one_changed], peer)?;
    if let [peer] = theirs[..] {
        for (what, ours) in names.iter().zip(ours) {
            let what = format!("sprites: {what}, faster than AssetPack's");
            bench.report.at_least(&what, peer.seconds / ours.seconds, 10.0, "x");
        }
    }
    Ok(())
}
