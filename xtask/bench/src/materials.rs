//! Painted materials: meshing beside OpenCV and contourpy, one dab, undo, and drawing a level.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use deckle_runtime::format::{Edge, Grid};
use deckle_runtime::paint::{Bits, Brush, Canvas, Mode, Surface};

use crate::harness::{self, Bench, measure};

const PACKAGES: [&str; 4] =
    ["contourpy==1.3.3", "mapbox-earcut==2.1.0", "numpy==2.4.6", "opencv-python-headless==5.1.0.95"];

/// Each peer, with the side of its chunks; 0 is none. Earcut slows sharply as a polygon gains holes,
/// so chunks are what keeps contourpy quick on large or noisy grids.
const PEERS: [(&str, u32); 5] =
    [("opencv", 0), ("contourpy", 0), ("contourpy", 32), ("contourpy", 64), ("contourpy", 256)];

/// Seconds after which a peer is stopped. It then counts as having taken just that long.
const PEER_LIMIT: f64 = 20.0;

const SIDES: [u32; 2] = [515, 4096];
const CELL: f32 = 16.0;
/// In cells.
const DAB_RADIUS: f32 = 8.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    for (kind, noise) in [("blobby", 0.0), ("noisy", 0.1)] {
        let mut dabs = Vec::new();
        for side in SIDES {
            let (what, surface) = (format!("{side}x{side}, {kind}"), surface(side, noise));
            mesh(bench, &what, &surface)?;
            let (median, history) = dab(surface);
            bench.report.at_most(&format!("{what}: one dab, to fill and border"), median, 0.2, "ms");
            dabs.push((median, history));
        }
        let [(small, small_history), (large, large_history)] = dabs[..] else { unreachable!() };
        // The larger grid has 63 times the samples, so these bounds leave room for noise and no more.
        bench.report.at_most(
            &format!("{kind}: a dab on the large grid, against the small"),
            large / small,
            1.25,
            "x",
        );
        bench.report.figure(&format!("{kind}: undo history for each dab"), small_history, "bytes");
        bench.report.at_most(
            &format!("{kind}: history on the large grid, against the small"),
            large_history / small_history,
            1.0,
            "x",
        );
    }

    let blob = bench.scratch("materials")?.join("art.deckle");
    harness::run(&mut bench.build(&deckle_tests::sample_content(), &blob))?;
    let figures =
        harness::run(bench.binary("deckle-play").arg(blob).args(["--scene", "paint", "--bench", "120"]))?;
    let figures: serde_json::Value = serde_json::from_str(&figures)?;
    let figure = |key: &str| figures[key].as_f64().with_context(|| format!("the player gave no {key}"));
    bench.report.at_most("a level with all its materials", figure("draw_calls")?, 2.0, "draw calls");
    bench.report.figure("painting and drawing it, each frame", figure("cpu_ms_p50")?, "ms");
    Ok(())
}

/// Hills of two sizes, cut at half height, in which a share of the samples is flipped. The small grid
/// is the top left corner of the large one.
fn surface(side: u32, noise: f32) -> Surface {
    const KNOTS: u32 = 512;
    let mut rng = fastrand::Rng::with_seed(6);
    let knots: Vec<f32> = (0..KNOTS * KNOTS).map(|_| rng.f32()).collect();
    let hills = |x: u32, y: u32, period: u32| {
        let [s, t] = [x, y].map(|at| (at % period) as f32 / period as f32).map(|t| t * t * (3.0 - 2.0 * t));
        let knot = |dx: u32, dy: u32| knots[((y / period + dy) * KNOTS + x / period + dx) as usize];
        (knot(0, 0) * (1.0 - s) + knot(1, 0) * s) * (1.0 - t) + (knot(0, 1) * (1.0 - s) + knot(1, 1) * s) * t
    };
    let flipped = |x: u32, y: u32| fastrand::Rng::with_seed(u64::from(y << 16 | x)).f32() < noise;
    let bits =
        Bits::from_fn([side; 2], |x, y| (hills(x, y, 37) + 0.4 * hills(x, y, 13) > 0.7) != flipped(x, y));
    let edge = Edge { jitter: 0.2, seed: 1, smooth: false };
    Surface::new(Grid::of_mask([side; 2], CELL), edge, bits).with_border(Some([6.0 * CELL, 2.0 * CELL]))
}

/// Each side's time is the median of a second's runs, or of 200.
fn mesh(bench: &mut Bench, what: &str, surface: &Surface) -> Result<()> {
    // The peers make no border.
    let (surface, mut times) = (surface.clone().with_border(None), Vec::new());
    while times.iter().sum::<f64>() < 1.0 && times.len() < 200 {
        times.push(measure::seconds(|| rayon::join(|| surface.mesh(), || surface.outlines())).0);
    }
    let own = measure::median(times);
    bench.report.figure(&format!("{what}: fill and outlines"), own * 1e3, "ms");
    if !bench.peers {
        return Ok(());
    }
    let (side, file) = (surface.grid().size[0] as i32, bench.scratch("materials")?.join("grid"));
    fs::write(
        &file,
        (0..side * side).map(|at| u8::from(surface.bits().get(at % side, at / side))).collect::<Vec<_>>(),
    )?;
    let (python, script) = install(&bench.work.join("python"))?;
    let mut fastest = f64::INFINITY;
    for (peer, chunk) in PEERS {
        let mut command = Command::new(&python);
        command
            .arg(&script)
            .args([peer, &chunk.to_string()])
            .arg(&file)
            .args([side.to_string(), PEER_LIMIT.to_string()]);
        let seconds: f64 = harness::run(&mut command)?.trim().parse()?;
        let chunks = if chunk > 0 { format!(" in chunks of {chunk}") } else { String::new() };
        let stopped = if seconds >= PEER_LIMIT { ", stopped at" } else { "" };
        bench.report.figure(&format!("  {peer} with earcut{chunks}{stopped}"), seconds * 1e3, "ms");
        fastest = fastest.min(seconds);
    }
    let target = if surface.grid().size[0] == SIDES[0] { 3.0 } else { 5.0 };
    bench.report.at_least(&format!("{what}: against the fastest peer"), fastest / own, target, "x");
    Ok(())
}

/// The median milliseconds of a dab that changes the grid, and its mean bytes of history. The dabs
/// fall on the part that both grids share, and each is undone, so that both do the same work.
fn dab(surface: Surface) -> (f64, f64) {
    const DABS: usize = 2001;
    let (mut canvas, mut rng) = (Canvas::new(surface), fastrand::Rng::with_seed(1));
    let (mut times, mut history) = (Vec::new(), 0);
    for _ in 0..DABS {
        let point = [(); 2].map(|()| rng.f32() * (SIDES[0] as f32 - 2.0 * DAB_RADIUS) * CELL);
        let mode = if canvas.surface().contains(point) { Mode::Erase } else { Mode::Paint };
        let brush = Brush { radius: DAB_RADIUS * CELL, mode };
        times.push(measure::seconds(|| canvas.stroke_to(point, brush)).0 * 1e3);
        canvas.end_stroke();
        history += canvas.history_bytes();
        canvas.undo();
    }
    (measure::median(times), history as f64 / DABS as f64)
}

/// A Python that has the peers, and the script that times them.
fn install(home: &Path) -> Result<(PathBuf, PathBuf)> {
    let (windows, wanted) = (cfg!(windows), PACKAGES.join(" "));
    let (python, script) =
        (home.join(if windows { "Scripts/python" } else { "bin/python" }), home.join("contours.py"));
    if fs::read_to_string(home.join("installed")).ok().as_ref() != Some(&wanted) {
        eprintln!("installing {wanted}");
        harness::run(
            Command::new(if windows { "python" } else { "python3" }).args(["-m", "venv"]).arg(home),
        )?;
        harness::run(Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(PACKAGES))?;
        harness::write(&home.join("installed"), wanted)?;
    }
    harness::write(&script, include_str!("../peers/contours.py"))?;
    Ok((python, script))
}
