//! The player with no display. Its clock counts frames, so a picture is the same on every run.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use egui::{Pos2, RawInput, Rect, Vec2, ViewportId};

use super::gpu::{Gpu, Offscreen};
use super::{FRAME_RATE, Launch, Player, Request, Target, loss, scaled};
use crate::cli::Options;
use crate::scenes::Stress;

/// Frames run before a picture, with the clock stopped: egui sizes some things by the frame before.
const SETTLING_FRAMES: u32 = 2;

/// Plays the script, then runs `--bench`, then takes `--shot`.
pub fn run(launch: Launch) -> Result<()> {
    let options = launch.options.clone();
    if let Some(shot) = options.shot.as_ref().filter(|shot| shot.is_file()) {
        let is_blob = deckle_runtime::Blob::open(shot).is_ok();
        ensure!(!is_blob, "{} is a blob, so it is left alone; give --shot the name of a PNG", shot.display());
    }
    let (scale, started) = (options.scale.unwrap_or(1.0), launch.started);
    let player = Player::new(launch, start_gpu()?, Offscreen::FORMAT)?;
    let screen = Offscreen::new(&player.gpu, scaled(player.size, scale))?;
    let mut headless = Headless { player, screen, scale, time: 0.0, stress: None };
    let played = play(&mut headless, &options, started);
    if loss::has_failed() {
        headless.player.director.settle_all().iter().for_each(|loss| eprintln!("warning: {loss}"));
    }
    played
}

fn start_gpu() -> Result<Gpu> {
    Gpu::new(&super::gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle()), None)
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

/// How much of a frame's work is done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Input is handled and art is loaded, but nothing is drawn.
    Unseen,
    UnseenSharp,
    /// As in a window.
    Drawn,
    /// Drawn once all art has its right tier.
    Sharp,
}

pub struct Headless {
    pub(super) player: Player,
    screen: Offscreen,
    scale: f32,
    time: f64,
    /// Set while the stress load runs.
    pub stress: Option<Stress>,
}

impl Headless {
    /// Runs one frame to its end on the GPU, `elapsed` seconds after the last.
    pub fn frame(&mut self, mut elapsed: f64, effort: Effort) -> Result<()> {
        while loss::guard(|| self.attempt(std::mem::take(&mut elapsed), effort))?.is_none() {
            self.player.recover(|| Ok((start_gpu()?, Offscreen::FORMAT)))?;
            self.screen = Offscreen::new(&self.player.gpu, self.screen.size())?;
        }
        Ok(())
    }

    fn attempt(&mut self, elapsed: f64, effort: Effort) -> Result<()> {
        let size = self.screen.size();
        self.player.fit(size, self.scale, self.scale);
        let points = Vec2::from(size.map(|side| side as f32)) / (self.scale * self.player.egui.zoom_factor());
        self.time += elapsed;
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, points)),
            time: Some(self.time),
            ..Default::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(self.scale);
        let view = matches!(effort, Effort::Drawn | Effort::Sharp).then_some(&self.screen.view);
        let sharp = matches!(effort, Effort::UnseenSharp | Effort::Sharp);
        let outcome = self.player.frame(input, Target { view, size, sharp, elapsed, stress: self.stress })?;
        if let Some(Request::Resize(size)) = outcome.request {
            self.screen = Offscreen::new(&self.player.gpu, scaled(size, self.scale))?;
        }
        self.player.gpu.finish()
    }
}
