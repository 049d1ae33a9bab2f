//! The scribble effect: a crowded dungeon, the mask method beside it, and the size of the schedules.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use deckle_runtime::Blob;
use deckle_runtime::format::{Layout, Record};
use deckle_runtime::render::Draw;
use deckle_runtime::scribble::{Effect, Origin, Scribble};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS, Target};
use deckle_tests::mask::{MaskedTile, frames, noisy_sheet};
use deckle_tests::{pictures, sample_content};
use serde_json::Value;

use crate::harness::{self, Bench, measure};
use crate::runtime::compile;

const TILES: u32 = 10_000;

const RULES: &str = "[[sprites]]\nfiles = '**'\ntiers = 5\n\
                     [[scribbles]]\nname = 'pencil'\nrooms = [{ files = 'dungeon/rooms/*' }]\n";

pub fn run(bench: &mut Bench) -> Result<()> {
    let dir = bench.scratch("scribbles")?.join("art");
    harness::copy_folder(&sample_content().join("dungeon"), &dir.join("dungeon"))?;
    harness::write(&dir.join("deckle.toml"), RULES)?;
    let path = compile(&dir, &dir)?;
    dungeon(bench, &path)?;

    let blob = Blob::open(&path)?;
    let (plain, scribbled, allocations) = on_the_gpu(&blob)?;
    let masked = by_masks(&blob.require("pencil")?)?;
    let id = blob.id_of::<Scribble>("pencil")?.context("the blob has no `pencil`")?;
    let report = &mut bench.report;
    report.at_most("allocations in drawing 10,000 scribbles", allocations as f64, 0.0, "");
    report.figure("CPU for each tile and frame: a plain sprite", plain, "ns");
    report.figure("CPU for each tile and frame: scribbled", scribbled, "ns");
    report.figure("CPU for each tile and frame: the mask method, 150 by 150 pixels", masked, "ns");
    report.at_least("less than the mask method", masked / scribbled, 200.0, "x");
    let bytes = blob.table(Scribble::TAG).bytes(id)?.len();
    report.at_most("a 10 by 10 scribble's record, with its nine schedules", bytes as f64, 1999.0, "bytes");
    Ok(())
}

/// The player's stress load, in which each tile is one scribbled room.
fn dungeon(bench: &mut Bench, blob: &Path) -> Result<()> {
    let mut player = bench.binary("deckle-play");
    player.arg(blob).args(["--scene", "dungeon", "--bench", "200", "--count", &TILES.to_string()]);
    let figures: Value = serde_json::from_str(&harness::run(&mut player)?)?;
    let figure =
        |key: &str| figures[key].as_f64().with_context(|| format!("deckle-play reported no `{key}`"));
    ensure!(figure("quads")? == f64::from(TILES) && figure("blank")? == 0.0, "not every tile was drawn");

    println!("  10,000 tiles scribbling at once, on {}", figures["adapter"]);
    let report = &mut bench.report;
    report.at_most("draw calls", figure("draw_calls")?, 2.0, "");
    report.figure("time in the runtime, median", figure("cpu_ms_p50")?, "ms");
    report.at_most("time in the runtime, 99th percentile", figure("cpu_ms_p99")?, 1.0, "ms");
    report.at_most("texture uploads after the first view", figure("steady_uploads")?, 0.0, "");
    Ok(())
}

/// The frame thread's nanoseconds for each plain sprite and for each scribbled one, from `begin` to
/// `render`, and what the steady frames' draws allocated.
fn on_the_gpu(blob: &Blob) -> Result<(f64, f64, u64)> {
    let gpu = Gpu::shared();
    let (mut renderer, target) = (gpu.renderer(blob), Target::new(gpu, OPTIONS, [16, 16]));
    let (room, pencil) = (renderer.sprite("dungeon/rooms/hall")?, renderer.scribble("pencil")?);
    let mut random = fastrand::Rng::with_seed(1);
    let mut tile = |index: u32| {
        let effect = Effect::new(Origin::ALL[random.usize(..9)], -0.01 - random.f64() * 0.5);
        ([index % 100, index / 100].map(|n| n as f32 * 10.0 + 5.0), effect)
    };
    let tiles: Vec<_> = (0..TILES).map(&mut tile).collect();

    let (mut times, mut allocations) = ([Vec::new(), Vec::new()], 0);
    // Taking turns, so that a change in the machine's load falls on both.
    for frame in 0..86 {
        let (scribbling, now) = (frame % 2 == 1, f64::from(frame) / 150.0);
        let (mut seconds, prepared) = measure::seconds(|| {
            let counted = allocation_counter::measure(|| {
                renderer.begin([1000; 2]);
                for &(position, effect) in &tiles {
                    let draw = Draw::at(position).scale(10.0 / 320.0);
                    match scribbling {
                        true => renderer.draw_scribbled(room, draw, pencil, effect.at(now)),
                        false => renderer.draw(room, draw),
                    }
                }
            });
            renderer.prepare().map(|()| counted.count_total)
        });
        target.pass(gpu, CLEAR, |pass| seconds += measure::seconds(|| renderer.render(pass)).0);
        gpu.wait();
        let allocated = prepared?;
        ensure!(renderer.stats().quads == TILES, "not every tile was drawn");
        if frame >= 4 {
            times[usize::from(scribbling)].push(seconds * 1e9 / f64::from(TILES));
            allocations += allocated;
        }
    }
    let [plain, scribbled] = times.map(measure::median);
    Ok((plain, scribbled, allocations))
}

/// The mask method's nanoseconds for each tile and frame, at its best: one tile at a time, so that it
/// stays in the cache, and without the upload that would have to follow.
fn by_masks(scribble: &Scribble<'_>) -> Result<f64> {
    let (art, strokes) = (pictures::noise(150, 150, 1), frames(&noisy_sheet(15, 4, 200)));
    let delays = scribble.delays(Origin::NorthWest)?;
    measure::median_of(41, || {
        let (mut tile, mut count) = (MaskedTile::new(&art, &strokes, &delays, scribble.step_ms.into()), 0);
        let (seconds, ()) = measure::seconds(|| {
            while !tile.is_done() {
                count += 1;
                tile.advance(count * 1000 / 60);
                black_box(tile.draw());
            }
        });
        Ok(seconds * 1e9 / f64::from(count))
    })
}
