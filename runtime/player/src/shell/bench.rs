//! `--bench`: a scene's stress load at the pace of a display, and its figures.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::headless::{Effort, Headless};
use super::options::FRAME_RATE;
use super::scene::Stress;
use super::stage::Report;

/// How long art is given to arrive, before the first frame and after the last.
const PATIENCE: Duration = Duration::from_secs(10);

/// Runs the load, and prints its figures. `started` is when the blobs were opened.
pub fn run(headless: &mut Headless, stress: Stress, started: Instant) -> Result<()> {
    let mut meter = Meter::default();
    headless.stress = Some(stress);
    meter.until_loaded(headless)?;
    let start = started.elapsed();
    // The first view is no movement: its wait is `start_ms`.
    meter.sharp = Duration::ZERO;
    let mut times = Vec::new();
    for frame in 0..stress.frames {
        headless.stress = Some(Stress { frame, ..stress });
        times.extend(meter.frame(headless)?.cpu);
    }
    if meter.waiting_since.is_some() {
        headless.stress = Some(Stress { frame: stress.frames, ..stress });
        meter.until_loaded(headless)?;
    }

    times.sort_unstable();
    let percentile = |percent: usize| milliseconds(times[(times.len() * percent).div_ceil(100) - 1]);
    let mut figures = json!({
        "frames": stress.frames,
        "draw_calls": meter.draw_calls,
        "gpu_bytes": meter.gpu_bytes,
        "cpu_ms_p50": percentile(50),
        "cpu_ms_p99": percentile(99),
        "blank": meter.blank,
        "sharp_ms": milliseconds(meter.sharp),
        "start_ms": milliseconds(start),
        "quads": meter.quads,
        "uploads": meter.uploads,
        "adapter": headless.player.gpu.adapter.get_info().name,
    });
    for (name, value) in headless.player.director.scene().map(|scene| scene.figures()).unwrap_or_default() {
        figures[name] = value.into();
    }
    super::console::print(figures)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

#[derive(Default)]
struct Meter {
    draw_calls: u32,
    quads: u32,
    gpu_bytes: u64,
    blank: u64,
    uploads: u64,
    sharp: Duration,
    /// When the last frame of a movement had been drawn, while it is not yet sharp.
    waiting_since: Option<Instant>,
    /// The earliest that the next frame may start.
    due: Option<Instant>,
}

impl Meter {
    fn frame(&mut self, headless: &mut Headless) -> Result<Report> {
        std::thread::sleep(
            self.due.map_or(Duration::ZERO, |due| due.saturating_duration_since(Instant::now())),
        );
        let start = Instant::now();
        self.due = Some(start + Duration::from_secs_f64(1.0 / FRAME_RATE));
        headless.frame(1.0 / FRAME_RATE, Effort::Drawn)?;
        let report @ Report { stats, moving, .. } = headless.player.stage.report();
        self.draw_calls = self.draw_calls.max(stats.draw_calls);
        self.quads = self.quads.max(stats.quads);
        self.gpu_bytes = self.gpu_bytes.max(stats.gpu_bytes);
        self.blank += u64::from(stats.blank);
        self.uploads += u64::from(stats.uploads);
        // The wait is the one that a viewer sees, from one finished frame to another, so it includes
        // the adapter's time.
        if let Some(since) = self.waiting_since.filter(|_| !moving) {
            self.sharp = self.sharp.max(since.elapsed());
        }
        let since = self.waiting_since.filter(|_| !moving).unwrap_or_else(Instant::now);
        self.waiting_since = (!stats.is_sharp()).then_some(since);
        Ok(report)
    }

    fn until_loaded(&mut self, headless: &mut Headless) -> Result<()> {
        let start = Instant::now();
        while self.frame(headless)?.stats.waiting > 0 && start.elapsed() < PATIENCE {}
        Ok(())
    }
}
