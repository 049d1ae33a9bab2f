//! Maps: the sample world's frame, the memory of large layers, and a long walk within a small budget.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use deckle_runtime::Blob;
use deckle_runtime::map::{Map, Mode, View};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS, Target};
use serde_json::Value;

use crate::harness::{self, Bench, measure};

const MIB: f64 = 1_048_576.0;
const LARGEST: u32 = 16_384;
/// Enough for the player to walk the diagonal of the largest map, at 80 pixels a second.
const WALK_FRAMES: u32 = 17_400;
const VISITS: usize = 1000;

/// The sample game's world, and a bitmap layer of 3200 by 3200.
pub fn run(bench: &mut Bench) -> Result<()> {
    let world = bench.work.join("content.deckle");
    harness::run(&mut bench.build(&deckle_tests::sample_content(), &world))?;
    let figure = play(bench, &world, "--bench 300")?;
    bench.report.at_most(
        "the sample world, three layers and mist: draw calls",
        figure("draw_calls"),
        4.0,
        "",
    );
    bench.report.figure("time in the runtime, median", figure("cpu_ms_p50"), "ms");
    bench.report.at_most("time in the runtime, 99th percentile", figure("cpu_ms_p99"), 0.5, "ms");
    bench.report.figure(
        "GPU memory at 1280x800, with the game's shared sheets",
        figure("gpu_bytes") / MIB,
        "MiB",
    );

    let dir = folder(bench, "layer", "land.png")?;
    let pixel = |x: u32, y: u32| image::Rgb([(x / 13) as u8, (y / 13) as u8, (x ^ y) as u8]);
    image::RgbImage::from_fn(3200, 3200, pixel).save(dir.join("land.png"))?;
    let figure = play(bench, &crate::runtime::compile(&dir, &dir)?, "--size 416x256 --bench 1200")?;
    bench.report.at_most(
        "a 3200x3200 layer, walked at 416x256: GPU memory",
        figure("gpu_bytes") / MIB,
        8.0,
        "MiB",
    );
    visits(bench, &Blob::open(world)?)
}

/// A drawing of the largest size, compiled and then walked in real time, which takes five minutes.
pub fn walk(bench: &mut Bench) -> Result<()> {
    let dir = folder(bench, "continent", "land.svg")?;
    harness::write(&dir.join("land.svg"), continent()?)?;
    let blob = dir.with_extension("deckle");
    let usage = measure::process(&bench.build(&dir, &blob))?;
    bench.report.figure("a 16384x16384 drawing of 100,000 shapes: build", usage.seconds, "s");
    bench.report.at_most("the compiler's peak memory", usage.peak_mb, 500.0, "MB");

    let figure = play(bench, &blob, &format!("--size 416x256 --budget 32 --bench {WALK_FRAMES}"))?;
    let report = &mut bench.report;
    report.at_least(
        "walked, corner to corner",
        figure("walked"),
        f64::from(LARGEST).hypot(LARGEST.into()).ceil(),
        "px",
    );
    report.at_most("blank tiles", figure("blank"), 0.0, "");
    report.at_most("frames in which a tile lacked its right tier", figure("late"), 0.0, "");
    report.at_most("GPU memory", figure("gpu_bytes") / MIB, 32.0, "MiB");
    report.figure("time in the runtime, 99th percentile", figure("cpu_ms_p99"), "ms");
    Ok(())
}

/// Reads the map, draws it sharp and leaves it, again and again.
fn visits(bench: &mut Bench, blob: &Blob) -> Result<()> {
    const SIZE: [u32; 2] = [416, 256];
    let gpu = Gpu::shared();
    let (mut renderer, target) = (gpu.renderer(blob), Target::new(gpu, OPTIONS, [16, 16]));
    let mut samples = Vec::new();
    for visit in 0..VISITS {
        let map: Map = blob.require("world")?;
        renderer.begin(SIZE);
        let camera = map.start.map(|side| side + (visit % 10) as f32 * 20.0);
        renderer.draw_map(
            &View::new(&map, Mode::Smooth, [0.0, 0.0, SIZE[0] as f32, SIZE[1] as f32], camera),
            0.0,
        )?;
        renderer.prepare_sharp()?;
        target.pass(gpu, CLEAR, |pass| renderer.render(pass));
        gpu.wait();
        let inside = renderer.gpu_bytes() as f64 / MIB;
        renderer.release_map(&map);
        samples.push([
            inside,
            renderer.gpu_bytes() as f64 / MIB,
            measure::anonymous_mb(std::process::id()).unwrap_or(0.0),
        ]);
    }
    // The first hundred are the warm-up, in which pools and allocators find their size.
    let peaks = |from: usize| {
        [0, 1, 2].map(|at| samples[from..from + 100].iter().map(|it| it[at]).fold(0.0, f64::max))
    };
    let (early, late, report) = (peaks(100), peaks(VISITS - 100), &mut bench.report);
    report.figure(
        "entering and leaving 1,000 times: GPU memory that leaving frees",
        late[0] - late[1],
        "MiB",
    );
    report.at_most("growth of GPU memory, inside the map", late[0] - early[0], 0.0, "MiB");
    report.at_most("growth of GPU memory, after leaving", late[1] - early[1], 0.0, "MiB");
    if early[2] == 0.0 {
        println!("  anonymous memory is measured only on Linux");
    } else {
        report.figure("anonymous memory", late[2], "MB");
        report.at_most("its growth", (late[2] / early[2] - 1.0).max(0.0) * 100.0, 5.0, "%");
    }
    Ok(())
}

/// An empty content folder, whose map has one layer.
fn folder(bench: &Bench, name: &str, layer: &str) -> Result<PathBuf> {
    let dir = bench.scratch(name)?.join("art");
    harness::write(&dir.join("deckle.toml"), format!("[[maps]]\nname = 'world'\nlayers = ['{layer}']\n"))?;
    Ok(dir)
}

/// The player's figures for the world scene. One that it does not give misses any target.
fn play(bench: &Bench, blob: &Path, flags: &str) -> Result<impl Fn(&str) -> f64 + use<>> {
    let output = harness::run(
        bench.binary("deckle-play").arg(blob).args(["--scene", "world"]).args(flags.split(' ')),
    )?;
    let figures: Value = serde_json::from_str(&output).context("deckle-play printed no figures")?;
    Ok(move |key: &str| figures[key].as_f64().unwrap_or(f64::NAN))
}

/// Fields, ponds and roads all over, so that no two tiles are alike.
fn continent() -> Result<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut svg =
        format!(r##"<svg xmlns="http://www.w3.org/2000/svg" width="{LARGEST}" height="{LARGEST}">"##);
    write!(
        svg,
        r##"<rect width="100%" height="100%" fill="#cfdf9c"/><g stroke="#332f38" stroke-width="1.5">"##
    )?;
    for shape in 0..100_000 {
        let ([x, y], size, fill) =
            ([(); 2].map(|()| random.u32(..LARGEST)), random.u32(6..40), random.u32(..1 << 24));
        match shape % 3 {
            0 => write!(svg, r##"<circle cx="{x}" cy="{y}" r="{size}" fill="#{fill:06x}"/>"##)?,
            1 => write!(svg, r##"<path d="M{x} {y}l{size} 9-7 {size}-30-12z" fill="#{fill:06x}"/>"##)?,
            _ => write!(svg, r##"<path d="M{x} {y}q{size} -60 90 0t90 {size}" fill="none"/>"##)?,
        }
    }
    Ok(svg + "</g></svg>")
}
