//! The streamer alone: 10,400 real cards flung past in a grid, then shuffled, under 64 MiB.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use deckle_runtime::render::{Draw, Options};
use deckle_runtime::{Blob, Sprite};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS, Target};

use crate::harness::{self, Bench, measure};
use crate::runtime::compile;

/// Of the 416 in `cards`, each with pixels of its own.
const COPIES: u8 = 25;
const SCREEN: [u32; 2] = [1920, 1080];
/// Six across, each large enough to need its finest tier.
const COLUMNS: usize = 6;
const CELL: [f32; 2] = [320.0, 440.0];
const FRAME: Duration = Duration::from_micros(16_667);
/// A fling, and the rest after it, in frames.
const FLING: usize = 45;
const REST: usize = 20;
const FLINGS: usize = 12;

pub fn run(bench: &mut Bench) -> Result<()> {
    let dir = bench.scratch("stream")?.join("art");
    crate::build::multiply(&bench.set("cards")?, 0..COPIES, &dir)?;
    harness::write(&dir.join("deckle.toml"), "[[sprites]]\nfiles = '**/*.svg'\nstream = true\ntiers = 3\n")?;
    let blob = Blob::open(compile(&dir, &dir)?)?;

    let gpu = Gpu::shared();
    let mut renderer = gpu.renderer_with(&blob, Options { budget: 64 << 20, ..OPTIONS });
    let id = renderer.blobs().next().context("the blob was added")?.0;
    // The adapter's own time is not measured, so a small target spares a software one the pixels.
    let target = Target::new(gpu, OPTIONS, [16, 16]);
    target.pass(gpu, CLEAR, |_| {});
    let mut order: Vec<u32> = (0..blob.count::<Sprite>()).collect();
    let length = (order.len() / COLUMNS - 2) as f32 * CELL[1];
    let (mut times, mut frames, mut sharp) = (Vec::new(), Vec::new(), Duration::ZERO);
    // The last round stays in place and shuffles.
    for round in 0..=FLINGS {
        let mut waiting_since = None;
        for step in 0..FLING + REST {
            let started = Instant::now();
            if step == FLING - 1 {
                waiting_since = Some(started);
                if round == FLINGS {
                    fastrand::Rng::with_seed(1).shuffle(&mut order);
                }
            }
            let part = (round as f32 + ((step + 1) as f32 / FLING as f32).min(1.0)) / FLINGS as f32;
            let scroll = part.min(1.0) * length;
            let (mut seconds, outcome) = measure::seconds(|| {
                renderer.begin(SCREEN);
                for place in ((scroll / CELL[1]) as usize * COLUMNS..order.len()).take(4 * COLUMNS) {
                    let corner =
                        [(place % COLUMNS) as f32 * CELL[0], (place / COLUMNS) as f32 * CELL[1] - scroll];
                    let card = renderer.sprite_by_id(id, order[place])?;
                    renderer.draw(card, Draw::rect(corner, [307.0, 430.0]));
                }
                renderer.prepare()
            });
            outcome?;
            target.pass(gpu, CLEAR, |pass| seconds += measure::seconds(|| renderer.render(pass)).0);
            gpu.wait();
            times.push(seconds * 1e3);
            frames.push(renderer.stats());
            if let Some(since) = waiting_since.take_if(|_| renderer.stats().is_sharp()) {
                sharp = sharp.max(since.elapsed());
            }
            std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
        }
        sharp = sharp.max(waiting_since.map_or(Duration::ZERO, |since| since.elapsed()));
    }

    times.sort_by(f64::total_cmp);
    let most =
        |figure: fn(&deckle_runtime::render::Stats) -> f64| frames.iter().map(figure).fold(0.0, f64::max);
    let report = &mut bench.report;
    report.at_most("textures, peak", most(|stats| stats.gpu_bytes as f64 / f64::from(1 << 20)), 64.0, "MiB");
    report.at_most("blank cards in a frame", most(|stats| stats.blank.into()), 0.0, "");
    report.at_most("cards given a lower tier in a frame", most(|stats| stats.lowered.into()), 0.0, "");
    report.at_most("draw calls", most(|stats| stats.draw_calls.into()), 2.0, "");
    report.at_most("longest wait until sharp", sharp.as_secs_f64() * 1e3, 150.0, "ms");
    report.figure("CPU for a frame, median", times[times.len() / 2], "ms");
    report.at_most("CPU for a frame, 99th percentile", times[times.len() * 99 / 100], 2.0, "ms");
    Ok(())
}
