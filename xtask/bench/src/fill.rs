//! Filling pixels: the adapter's time for a frame, beside plain quads that cover as many.
//!
//! A software adapter's time is the CPU time of its threads, at 1280x720. A GPU's is the wall time of
//! many frames in a row, at 1080p and at 4K.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use deckle_runtime::Blob;
use deckle_runtime::armature::Frame;
use deckle_runtime::material::{Level, Material};
use deckle_runtime::render::{Affine, Draw, Paint, Renderer};
use deckle_runtime::scribble::{Effect, Origin};
use deckle_tests::gpu::{CLEAR, Gpu, OPTIONS, Target};
use deckle_tests::{Project, pictures};
use wait4::Wait4;

use crate::harness::{Bench, measure, peers};
use crate::plain::Plain;

/// The side of each sprite, and how many different ones there are.
const SIDE: u32 = 256;
const KINDS: u32 = 49;

/// A target, and the plain pipeline beside which frames are drawn into it.
struct Screen {
    gpu: &'static Gpu,
    size: [u32; 2],
    target: Target,
    plain: Plain,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let gpu = Gpu::shared();
    let mut art: Vec<_> = (0..KINDS).map(|kind| pictures::noise(SIDE, SIDE, kind.into())).collect();
    art.iter_mut().flat_map(|picture| picture.pixels_mut()).for_each(|pixel| pixel[3] = 255);
    let project = Project::new();
    art.iter().enumerate().for_each(|(kind, picture)| _ = project.png(&format!("{kind}x.png"), picture));
    let built = |keys: &str| {
        project.config(&format!("[[scribbles]]\nname = 'pencil'\n[[sprites]]\nfiles = '*'\n{keys}")).build()
    };
    let sources = [
        ("one sheet", built(""), 1),
        ("many sheets", built("[atlas]\npage = 600"), KINDS),
        ("streamed", built("stream = true\ntiers = 3"), KINDS),
    ];
    let (compressed, game) = (built("compression = 'bc7'"), bench.work.join("content.deckle"));
    deckle::Build::new(deckle_tests::sample_content(), &game).run()?;

    let sizes: &[[u32; 2]] = if is_software(gpu) { &[[1280, 720]] } else { &[[1920, 1080], [3840, 2160]] };
    for &size in sizes {
        println!("  {}x{}, on {} with {}", size[0], size[1], gpu.adapter.name, gpu.adapter.backend);
        let screen =
            Screen { gpu, size, target: Target::new(gpu, OPTIONS, size), plain: Plain::new(gpu, &art) };
        for (source, blob, kinds) in &sources {
            for (how, scale, turned) in [
                ("at full size", 1.0, false),
                ("turned", 1.0, true),
                ("enlarged", 2.5, false),
                ("at a quarter", 0.24, false),
                ("at an eighth", 0.12, false),
            ] {
                let times = screen.sprites(blob, *kinds, scale, turned, false)?;
                judge(bench, &format!("{source}, {how}"), times, 1.25);
            }
        }
        judge(bench, "scribbling", screen.sprites(&sources[1].1, KINDS, 1.0, false, true)?, 2.0);
        let blob = Blob::open(&game)?;
        judge(bench, "rigs", screen.rigs(&blob)?, 2.0);
        judge(bench, "materials", screen.materials(&blob)?, 2.0);
        // A software adapter takes far longer to decode BC7 than to do anything else.
        if !is_software(gpu) {
            judge(bench, "BC7, at full size", screen.sprites(&compressed, KINDS, 1.0, false, false)?, 1.25);
        }
    }
    if is_software(gpu) && bench.peers { world(bench, &game) } else { Ok(()) }
}

impl Screen {
    /// Sprites that cover the screen four times over.
    fn sprites(
        &self,
        blob: &Blob,
        kinds: u32,
        scale: f32,
        turned: bool,
        scribbled: bool,
    ) -> Result<[f64; 2]> {
        let (side, mut random) = (SIDE as f32 * scale, fastrand::Rng::with_seed(1));
        let count = (60.0 * (self.size[0] as f32 / 1280.0 / scale).powi(2)) as u32;
        let mut renderer = self.renderer(blob);
        let (pencil, mut quads) = (renderer.scribble("pencil")?, Vec::new());
        for index in 0..count {
            let at = self.size.map(|length| side / 2.0 + (length as f32 - side) * random.f32());
            let (angle, kind) = (if turned { random.f32() * 6.0 } else { 0.0 }, index % kinds);
            let (sprite, draw) =
                (renderer.sprite(format!("{kind}x"))?, Draw::at(at).rotation(angle).scale(scale));
            match scribbled {
                true => renderer.draw_scribbled(
                    sprite,
                    draw,
                    pencil,
                    Effect::new(Origin::West, 0.0).at(0.1 + random.f64() * 0.8),
                ),
                false => renderer.draw(sprite, draw),
            }
            quads.push((Affine::translate(at) * Affine::rotate(angle) * square([0.0; 2], side * side), kind));
        }
        self.beside_plain(renderer, &quads)
    }

    /// A crowd of the sample game's heroes and dragons, beside a square of the same area for each part.
    fn rigs(&self, blob: &Blob) -> Result<[f64; 2]> {
        let (mut renderer, mut random) = (self.renderer(blob), fastrand::Rng::with_seed(1));
        let (mut frame, mut points, mut quads) = (Frame::default(), Vec::new(), Vec::new());
        for (armature, skin, clip) in
            [("rigs/hero/body", "knight", "walk"), ("rigs/dragon/body", "default", "fly")]
        {
            let (rig, costume) = (renderer.rig(armature)?, renderer.costume(armature, skin)?);
            for _ in 0..60 * self.size[0].pow(2) / 1280u32.pow(2) {
                frame.set(&rig, costume.skin(), rig.clip(clip)?.at(random.f64()).looping())?;
                let [left, top, right, bottom] =
                    frame.posture().bounds(costume.skin())?.context("it shows nothing")?;
                let at = self.size.map(|length| (length as f32 - 250.0) * random.f32());
                let scale = 250.0 / (right - left).max(bottom - top);
                let matrix =
                    Affine::translate(at) * Affine::scale([scale; 2]) * Affine::translate([-left, -top]);
                renderer.draw_posture(frame.posture(), &costume, matrix, Paint::PLAIN)?;
                frame.posture().draws(costume.skin(), |part| {
                    part.vertices(&mut points);
                    let corners = |triangle: &[u16; 3]| {
                        triangle.map(|corner| matrix.apply(points[usize::from(corner)]))
                    };
                    let area = part.triangles().as_chunks().0.iter().map(corners).map(area).sum();
                    quads.extend(part.is_visible().then(|| (square(at.map(|n| n + 125.0), area), 0)));
                })?;
            }
        }
        self.beside_plain(renderer, &quads)
    }

    /// A level of the sample game, beside squares with the area of its fills and borders.
    fn materials(&self, blob: &Blob) -> Result<[f64; 2]> {
        const LEVEL: &str = "terrain/depths";
        let mut renderer = self.renderer(blob);
        let mut terrain = renderer.level(LEVEL)?;
        let bounds = terrain.bounds().context("the level is empty")?;
        let zoom = (self.size[0] as f32 / bounds.size()[0]).min(self.size[1] as f32 / bounds.size()[1]);
        let view = Affine::scale([zoom; 2]) * Affine::translate(bounds.min.map(|n| -n));
        renderer.set_transform(view);
        renderer.draw_terrain(&mut terrain)?;
        let mut covered = 0.0;
        for name in blob.require::<Level>(LEVEL)?.materials {
            let Material { grid, tiles, .. } = blob.require(name)?;
            for tile in tiles.iter().map(|tile| tile.unpack()) {
                let tile = tile?;
                let fill = tile
                    .triangles
                    .iter()
                    .map(|corners| corners.map(|at| tile.position(tile.vertices[usize::from(at)])));
                let border = tile.strips.iter().flat_map(|strip| strip.ribs.windows(2)).flat_map(|ribs| {
                    let corners = [ribs[0].vertices(), ribs[1].vertices()].concat();
                    deckle_runtime::material::Rib::TRIANGLES
                        .map(|all| all.map(|at| [0, 1].map(|i| corners[at as usize][i])))
                });
                covered += fill.chain(border).map(area).sum::<f32>() * (grid.cell * zoom).powi(2);
            }
        }
        let (count, mut random) = ((covered / 10_000.0).ceil(), fastrand::Rng::with_seed(1));
        let mut somewhere = || self.size.map(|length| 50.0 + (length as f32 - 100.0) * random.f32());
        let quads: Vec<_> = (0..count as u32).map(|_| (square(somewhere(), covered / count), 0)).collect();
        self.beside_plain(renderer, &quads)
    }

    fn renderer(&self, blob: &Blob) -> Renderer {
        let mut renderer = self.gpu.renderer(blob);
        renderer.begin(self.size);
        renderer
    }

    /// The milliseconds for the frame that `renderer` has recorded, and for `quads`.
    fn beside_plain(&self, mut renderer: Renderer, quads: &[(Affine, u32)]) -> Result<[f64; 2]> {
        renderer.prepare_sharp()?;
        let stats = renderer.stats();
        ensure!(
            stats.is_sharp() && stats.lowered == 0 && stats.quads > 0,
            "not everything was drawn: {stats:?}"
        );
        let (quads, mut times) = (Plain::upload(self.gpu, self.size, quads), [Vec::new(), Vec::new()]);
        // Taking turns, so that a change in the machine's load falls on both. The first compiles shaders.
        for _ in 0..12 {
            times[0].push(self.time(|pass| renderer.render(pass))?);
            times[1].push(self.time(|pass| self.plain.render(pass, &quads))?);
        }
        Ok(times.map(|mut times| measure::median(times.split_off(1))))
    }

    fn time(&self, record: impl Fn(&mut wgpu::RenderPass)) -> Result<f64> {
        let frames = if is_software(self.gpu) { 1 } else { 100 };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        (0..frames).for_each(|_| self.target.pass_in(&mut encoder, CLEAR, &record));
        let (commands, before) = (encoder.finish(), cpu_seconds());
        let (wall, ()) = measure::seconds(|| {
            self.gpu.queue.submit([commands]);
            self.gpu.wait();
        });
        let seconds = if is_software(self.gpu) { cpu_seconds()? - before? } else { wall };
        Ok(seconds * 1e3 / f64::from(frames))
    }
}

fn judge(bench: &mut Bench, what: &str, [ours, plain]: [f64; 2], target: f64) {
    bench.report.at_most(&format!("{what}: {ours:.3} ms against {plain:.3}"), ours / plain, target, "x");
}

/// The world scene, beside the player of 0.1.0.
fn world(bench: &mut Bench, game: &Path) -> Result<()> {
    let (first_game, mut times) = (peers::released_game(bench)?, [Vec::new(), Vec::new()]);
    // The median leaves out the first turn, which fills the adapter's cache of shaders.
    for _ in 0..3 {
        times[0].push(world_frame(|| Ok(bench.binary("deckle-play")), game)?);
        times[1].push(world_frame(|| peers::released(bench, "deckle-play"), &first_game)?);
    }
    let [ours, first] = times.map(measure::median);
    let what = format!("the world at 1280x800: {ours:.1} ms, cheaper than 0.1.0's {first:.1}");
    bench.report.at_least(&what, first / ours, 4.0, "x");
    Ok(())
}

/// A player's CPU milliseconds for each further frame of the world scene, the adapter's included.
fn world_frame(player: impl Fn() -> Result<Command>, blob: &Path) -> Result<f64> {
    let seconds = |frames: u32| -> Result<f64> {
        let mut player = player()?;
        player.arg(blob).args(["--scene", "world", "--bench", &frames.to_string()]).stdout(Stdio::null());
        let usage = player.spawn()?.wait4()?;
        ensure!(usage.status.success(), "the player ended with {}", usage.status);
        Ok((usage.rusage.utime + usage.rusage.stime).as_secs_f64())
    };
    Ok((seconds(50)? - seconds(10)?) / 40.0 * 1e3)
}

fn is_software(gpu: &Gpu) -> bool {
    gpu.adapter.device_type == wgpu::DeviceType::Cpu
}

/// The time that this process's threads have run for.
fn cpu_seconds() -> Result<f64> {
    let threads =
        std::fs::read_dir("/proc/self/task").context("a software adapter is timed only on Linux")?;
    let figures =
        threads.flatten().flat_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")));
    Ok(figures.filter_map(|line| line.split(' ').next()?.parse::<f64>().ok()).sum::<f64>() / 1e9)
}

/// What takes the unit square to the square of this `area` round `middle`.
fn square(middle: [f32; 2], area: f32) -> Affine {
    Affine::translate(middle) * Affine::scale([area.sqrt(); 2]) * Affine::translate([-0.5; 2])
}

fn area([a, b, c]: [[f32; 2]; 3]) -> f32 {
    ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs() / 2.0
}
