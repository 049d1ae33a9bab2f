//! Cutting and building sheets and Aseprite files, beside decoding them alone.

use anyhow::{Result, ensure};
use aseprite::{AsepriteFile, ColorMode, LoopDirection, Pixels};
use deckle_tests::pictures::encode;
use image::{ImageFormat, RgbaImage, imageops};
use rayon::prelude::*;

use crate::harness::measure::{self, median};
use crate::harness::{self, Bench, write};

const FILES: usize = 1000;
const FRAMES: usize = 8;
const SIDE: u32 = 72;
const RUNS: usize = 7;

/// Each file is eight of the `sprites` set's pictures.
pub fn run(bench: &mut Bench) -> Result<()> {
    let set = bench.set("sprites")?;
    let decoded = harness::files(&set)?.into_par_iter().filter_map(|path| image::open(set.join(path)).ok());
    let units: Vec<RgbaImage> =
        decoded.map(|it| it.into_rgba8()).filter(|it| it.dimensions() == (SIDE, SIDE)).collect();
    ensure!(units.len() > FILES, "the set has too few pictures of {SIDE} by {SIDE}");
    // Those of the second lap are mirrored, so that they are no duplicates.
    let frame = |number: usize| match &units[number % units.len()] {
        unit if number < units.len() => unit.clone(),
        unit => imageops::flip_horizontal(unit),
    };
    let (sheets, documents) = (bench.scratch("sheets")?, bench.scratch("aseprite")?);
    let animations = "animations = { walk = { frames = [0, 3], fps = 12 } }";
    write(&sheets.join("deckle.toml"), format!("[[sprites]]\nfiles = '*.png'\ngrid = {SIDE}\n{animations}"))?;
    (0..FILES).into_par_iter().try_for_each(|file| {
        let mut sheet = RgbaImage::new(SIDE * FRAMES as u32, SIDE);
        let mut document = AsepriteFile::new(SIDE as u16, SIDE as u16, ColorMode::Rgba);
        let (layer, mut bytes) = (document.add_layer("unit"), Vec::new());
        for index in 0..FRAMES {
            let picture = frame(file * FRAMES + index);
            imageops::replace(&mut sheet, &picture, i64::from(SIDE) * index as i64, 0);
            let pixels = Pixels::new(picture.into_raw(), SIDE as u16, SIDE as u16, ColorMode::Rgba)?;
            document.add_frame(100);
            document.set_cel(layer, index, pixels, 0, 0)?;
        }
        document.add_tag("walk", 0..=3, LoopDirection::Forward)?;
        document.write_to(&mut bytes)?;
        write(&documents.join(format!("unit {file} a.aseprite")), bytes)?;
        write(&sheets.join(format!("unit {file} a.png")), encode(sheet, ImageFormat::Png))
    })?;

    for (what, dir) in [("1,000 sheets", sheets), ("1,000 Aseprite files", documents)] {
        let (mut ours, mut floors) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            ours.push(
                measure::process(&bench.build(&dir, &bench.scratch("build")?.join("set.deckle")))?.seconds,
            );
            floors.push(measure::process(bench.binary("deckle-floor").arg(&dir))?.seconds);
        }
        let (ours, floor) = (median(ours), median(floors));
        bench.report.figure(&format!("{what}: cold build"), ours, "s");
        bench.report.figure(&format!("{what}: floor"), floor, "s");
        bench.report.at_most(&format!("{what}: against the floor"), ours / floor, 2.0, "x");
    }
    Ok(())
}
