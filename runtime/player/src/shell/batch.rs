//! A run with no display: a script, a benchmark, a picture.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::console::warn;
use super::headless::{Effort, Headless};
use super::loss;
use super::options::{FRAME_RATE, Options};
use super::player::Launch;
use super::scene::Stress;

/// Frames run before a picture, with the clock stopped: egui sizes some things by the frame before.
const SETTLING_FRAMES: u32 = 2;

/// Plays the script, then runs `--bench`, then takes `--shot`.
pub fn run(launch: Launch) -> Result<()> {
    let options = launch.options.clone();
    if let Some(shot) = options.shot.as_ref().filter(|shot| shot.is_file()) {
        let is_blob = deckle_runtime::Blob::open(shot).is_ok();
        ensure!(!is_blob, "{} is a blob, so it is left alone; give --shot the name of a PNG", shot.display());
    }
    let started = launch.started;
    let mut headless = Headless::new(launch)?;
    let played = play(&mut headless, &options, started);
    if loss::has_failed() {
        headless.player.director.settle_all().iter().for_each(warn);
    }
    played
}

fn play(headless: &mut Headless, options: &Options, started: Instant) -> Result<()> {
    let Options { ref shot, bench, count, time, .. } = *options;
    while headless.player.is_playing() && !headless.player.director.is_closed() {
        headless.player.poll();
        headless.frame(1.0 / FRAME_RATE, Effort::Unseen)?;
    }
    if headless.player.director.is_closed() {
        return Ok(());
    }
    if let Some(frames) = bench {
        headless.time += time;
        super::bench::run(headless, Stress { frame: 0, frames, count }, started)?;
    }
    if let Some(path) = shot {
        headless.frame(if bench.is_some() { 0.0 } else { time }, Effort::UnseenSharp)?;
        (1..SETTLING_FRAMES).try_for_each(|_| headless.frame(0.0, Effort::UnseenSharp))?;
        headless.frame(0.0, Effort::Sharp)?;
        let picture = loss::guard(|| headless.screen.read(&headless.player.gpu))?
            .context("the GPU was lost as the picture was read")?;
        picture
            .save_with_format(path, image::ImageFormat::Png)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let loss = headless.player.director.settle_all();
    ensure!(loss.is_empty(), "{}", loss.join("\n"));
    Ok(())
}
