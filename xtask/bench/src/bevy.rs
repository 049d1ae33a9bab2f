//! The Bevy plugin beside Bevy's own sprites. `runtime/bevy/benches/sprites.rs` times one side in one scene.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use deckle_tests::pictures::{encode, noise};
use image::ImageFormat;

use crate::harness::measure::median;
use crate::harness::{self, Bench, write};

const IMAGES: u64 = 500;
const RUNS: usize = 3;

pub fn run(bench: &mut Bench) -> Result<()> {
    let dir = bench.scratch("bevy")?;
    for n in 0..IMAGES {
        write(&dir.join(format!("art/{n}.png")), encode(noise(32, 32, n), ImageFormat::Png))?;
    }
    harness::run(&mut bench.build(&dir.join("art"), &dir.join("art.deckle")))?;
    let frame = |scene: [&str; 3]| -> Result<(f64, f64)> {
        // The tests' build of Bevy, in which all that these frames run is optimised but for the plugin.
        let words = "bench --ignore-rust-version --profile dev --bench sprites \
                     --config profile.dev.package.deckle-bevy.opt-level=2 --";
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../runtime/bevy"));
        let printed = harness::run(cargo.args(words.split(' ')).arg(&dir).args(scene))?;
        let (milliseconds, calls) = printed.trim().split_once(' ').context("no figures")?;
        Ok((milliseconds.parse()?, calls.parse()?))
    };
    for (order, motion) in
        [("mixed", "moving"), ("mixed", "still"), ("grouped", "moving"), ("grouped", "still")]
    {
        let (mut times, mut calls) = ([vec![], vec![]], 0.0f64);
        for side in (0..RUNS).flat_map(|_| [0, 1]) {
            let (milliseconds, own_calls) = frame([["deckle", "bevy"][side], order, motion])?;
            times[side].push(milliseconds);
            calls = calls.max(own_calls);
        }
        let ([deckle, bevy], what) = (times.map(median), format!("50,000 sprites, {order}, {motion}"));
        bench.report.figure(&format!("{what}: CPU for a frame of Bevy's own"), bevy, "ms");
        bench.report.figure(&format!("{what}: of Deckle's"), deckle, "ms");
        bench.report.at_most(&format!("{what}: Deckle's over Bevy's"), deckle / bevy, 1.0, "x");
        bench.report.at_most(&format!("{what}: draw calls"), calls, 1.0, "");
    }
    Ok(())
}
