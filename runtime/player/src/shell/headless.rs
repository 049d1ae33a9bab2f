//! The player with no display. Its clock counts frames, so a picture is the same on every run.

use anyhow::Result;
use egui::{Pos2, RawInput, Rect, Vec2, ViewportId};

use super::gpu::{Gpu, Offscreen};
use super::loss;
use super::player::{Launch, Player, Target, scaled};
use super::scene::Stress;
use super::script::Request;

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
    pub player: Player,
    pub screen: Offscreen,
    scale: f32,
    pub time: f64,
    /// Set while the stress load runs.
    pub stress: Option<Stress>,
}

fn start_gpu() -> Result<Gpu> {
    Ok(pollster::block_on(Gpu::new(None))?.0)
}

impl Headless {
    pub fn new(launch: Launch) -> Result<Self> {
        let scale = launch.options.scale.unwrap_or(1.0);
        let player = Player::new(launch, start_gpu()?, Offscreen::FORMAT)?;
        let screen = Offscreen::new(&player.gpu, scaled(player.size, scale))?;
        Ok(Self { player, screen, scale, time: 0.0, stress: None })
    }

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
