//! The runtime: its dependencies, opening a blob, decoding its pixels, and drawing.

use std::collections::HashSet;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use deckle_runtime::format::Chunk;
use deckle_runtime::render::{Affine, Color, Draw, Paint, Renderer, SpriteId, Vertex};
use deckle_runtime::scene::backend::{self, Job};
use deckle_runtime::scene::{Limits, Scene};
use deckle_runtime::{Blob, Sprite};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS, Target};
use deckle_tests::pictures;
use image::ImageFormat;
use rayon::prelude::*;

use crate::harness::{self, Bench, measure, sets};

pub const SCREEN: [u32; 2] = [1920, 1080];

/// What the runtime brings into a game that does not use `render`, with the crates that only build it.
pub fn crates(bench: &mut Bench) -> Result<()> {
    let words = "tree --package deckle-runtime --edges normal,build --prefix none --no-dedupe";
    let tree = harness::run(Command::new(env!("CARGO")).args(words.split(' ')))?;
    let count = HashSet::<&str>::from_iter(tree.lines().skip(1)).len();
    bench.report.at_most("the runtime's dependencies, without `render`", count as f64, 25.0, "crates");
    Ok(())
}

/// Opening a file and looking one name up.
pub fn open(bench: &mut Bench) -> Result<()> {
    let mut times = Vec::new();
    for count in [100u32, 100_000] {
        let dir = bench.scratch("open")?.join("art");
        let name = |number: u32| format!("{}/sprite{number}x", number / 1000);
        (0..count).into_par_iter().try_for_each(|number| {
            let png = pictures::encode(pictures::noise(2, 2, number.into()), ImageFormat::Png);
            harness::write(&dir.join(name(number) + ".png"), png)
        })?;
        let (path, mut rng) = (compile(&dir, &dir)?, fastrand::Rng::with_seed(1));
        times.push(measure::median_of(201, || {
            let name = name(rng.u32(..count));
            let (seconds, found) = measure::seconds(|| {
                let blob = Blob::open(&path)?;
                blob.require::<Sprite>(&name).map(drop).map(|()| blob)
            });
            Ok(found.map(|_| seconds * 1e3)?)
        })?);
        bench.report.at_most(
            &format!("open and first look-up, {count} sprites"),
            times[times.len() - 1],
            1.0,
            "ms",
        );
    }
    // A large file spreads the five places that are read over pages of their own, and each is a fault.
    bench.report.at_most("the difference", (times[1] - times[0]).abs(), 0.05, "ms");
    Ok(())
}

/// From a blob to the texels that are uploaded, on all cores.
pub fn decode(bench: &mut Bench) -> Result<()> {
    for set in sets::NAMES {
        let blob = Blob::open(compile(&bench.set(set)?, &bench.scratch("decode")?.join(set))?)?;
        let jobs = jobs(&blob)?;
        // Taking turns, so that a change in the machine's load falls on both.
        let (mut alone, mut ours) = (Vec::new(), Vec::new());
        for _ in 0..21 {
            alone.push(timed(|| decompress(&blob))?);
            let jobs = jobs.clone();
            ours.push(timed(|| texels(jobs))?);
        }
        let (alone, ours) = (measure::median(alone), measure::median(ours));
        bench.report.figure(&format!("{set}: to GPU-ready pixels"), ours, "ms");
        bench.report.at_most(
            &format!("{set}: against decompressing its chunks alone"),
            ours / alone,
            1.5,
            "x",
        );
    }
    Ok(())
}

/// The frame thread's time for crowded frames of the `sprites` set.
pub fn draw(bench: &mut Bench) -> Result<()> {
    let blob = Blob::open(compile(&bench.set("sprites")?, &bench.scratch("draw")?.join("sprites"))?)?;
    let mut renderer = Gpu::shared().renderer(&blob);
    let id = renderer.blobs().next().context("the blob was added")?.0;
    let mut all = Vec::new();
    for (number, sprite) in (0..).zip(blob.iter::<Sprite>()) {
        if !sprite?.tiers.is_empty() {
            all.push(renderer.sprite_by_id(id, number)?);
        }
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let things: Vec<(SpriteId, [f32; 2], f32, f32, Color)> = (0..100_000)
        .map(|_| {
            let position = SCREEN.map(|side| side as f32 * rng.f32());
            (all[rng.usize(..all.len())], position, rng.f32() * 6.0, 0.2 + rng.f32(), Color::hex(rng.u32(..)))
        })
        .collect();

    crowd(
        bench,
        &mut renderer,
        "100,000 sprites, turned, scaled and tinted",
        3.0,
        100_000,
        |renderer, time| {
            for &(sprite, position, angle, scale, tint) in &things {
                renderer.draw(sprite, Draw::at(position).rotation(angle + time).scale(scale).tint(tint));
            }
        },
    )?;

    let grid: Vec<[f32; 2]> = (0..16).map(|i| [(i % 4) as f32 / 3.0, (i / 4) as f32 / 3.0]).collect();
    let triangles: Vec<u16> =
        (0..9).map(|cell| cell / 3 * 4 + cell % 3).flat_map(|i| [i, i + 1, i + 5, i, i + 5, i + 4]).collect();
    crowd(bench, &mut renderer, "1,000 figures of 16 quads and 4 meshes", 3.0, 52_000, |renderer, time| {
        for (index, &(sprite, position, angle, ..)) in things[..20_000].iter().enumerate() {
            let matrix = Affine::translate(position) * Affine::rotate(angle + time);
            if index % 5 == 0 {
                let vertices = grid.iter().map(|&uv| Vertex { position: uv.map(|n| n * 40.0), uv });
                renderer.draw_mesh(sprite, vertices, &triangles, matrix, Paint::PLAIN);
            } else {
                renderer.draw_affine(sprite, matrix, Paint::PLAIN);
            }
        }
    })
}

/// Times `begin`, the draws, `prepare` and `render` of steady frames.
pub fn crowd(
    bench: &mut Bench,
    renderer: &mut Renderer,
    what: &str,
    target_ms: f64,
    quads: u32,
    draw: impl Fn(&mut Renderer, f32),
) -> Result<()> {
    let gpu = Gpu::shared();
    // The adapter's own time is not measured, so a small target spares a software one the pixels.
    let target = Target::new(gpu, OPTIONS, [16, 16]);
    let (mut times, mut allocations, mut preparing) = (Vec::new(), 0, Vec::new());
    for frame in 0..24 {
        let (mut seconds, prepared) = measure::seconds(|| {
            let counted = allocation_counter::measure(|| {
                renderer.begin(SCREEN);
                draw(renderer, frame as f32 / 60.0);
            });
            let mut prepared = Ok(());
            preparing.push(allocation_counter::measure(|| prepared = renderer.prepare()).count_total as f64);
            prepared.map(|()| counted.count_total)
        });
        target.pass(gpu, CLEAR, |pass| {
            pass.set_viewport(0.0, 0.0, SCREEN[0] as f32, SCREEN[1] as f32, 0.0, 1.0);
            seconds += measure::seconds(|| renderer.render(pass)).0;
        });
        gpu.wait();
        let allocated = prepared?;
        if frame >= 3 {
            times.push(seconds * 1e3);
            allocations += allocated;
        }
    }
    let stats = renderer.stats();
    ensure!(stats.is_sharp() && stats.quads >= quads, "not everything was drawn: {stats:?}");
    bench.report.at_most(&format!("{what}: CPU"), measure::median(times), target_ms, "ms");
    bench.report.at_most(&format!("{what}: draw calls"), stats.draw_calls.into(), 1.0, "");
    bench.report.at_most(&format!("{what}: allocations in the draws"), allocations as f64, 0.0, "");
    bench.report.figure(&format!("{what}: in `prepare`, with wgpu's"), measure::median(preparing), "");
    Ok(())
}

/// Builds `dir` into a blob named after `stem`.
pub fn compile(dir: &Path, stem: &Path) -> Result<PathBuf> {
    let path = stem.with_extension("deckle");
    deckle::Build::new(dir, &path).run()?;
    Ok(path)
}

/// The milliseconds that `work` takes.
fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let (seconds, outcome) = measure::seconds(work);
    outcome.map(|()| seconds * 1e3)
}

/// zstd and nothing else, into a buffer that each thread reuses; not even the checksums.
fn decompress(blob: &Blob) -> Result<()> {
    let chunks: Vec<Chunk> = blob.iter().collect::<Result<_, _>>()?;
    let pixels = &blob.as_bytes()
        [blob.as_bytes().len() - chunks.iter().map(|chunk| chunk.len as usize).sum::<usize>()..];
    let next = std::sync::atomic::AtomicUsize::new(0);
    let work = |_: rayon::BroadcastContext| -> Result<()> {
        let (mut context, mut bytes) = (zstd::bulk::Decompressor::new()?, Vec::new());
        while let Some(chunk) = chunks.get(next.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) {
            bytes.clear();
            bytes.reserve(chunk.raw_len as usize);
            context
                .decompress_to_buffer(&pixels[chunk.offset as usize..][..chunk.len as usize], &mut bytes)?;
            black_box(&bytes);
        }
        Ok(())
    };
    rayon::broadcast(work).into_iter().collect()
}

/// What the renderer does with every image, up to where it copies the texels to the device's memory.
fn texels(jobs: Vec<Job>) -> Result<()> {
    let sound =
        |batch: &Vec<Job>| Job::run(batch, |_, _, texels| _ = black_box(texels)).iter().all(Result::is_ok);
    ensure!(Job::batches(jobs).par_iter().with_max_len(1).all(sound), "the blob is damaged");
    Ok(())
}

/// The jobs that load a blob whole.
fn jobs(blob: &Blob) -> Result<Vec<Job>> {
    let mut scene = Scene::on((), Limits { budget: 1 << 30, ..Limits::USUAL });
    let id = scene.add(blob.clone())?;
    Ok(backend::plan_load(&mut scene, id, 0)?.urgent)
}
