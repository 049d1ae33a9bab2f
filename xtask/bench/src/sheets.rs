//! Cutting and building sheets and Aseprite files, beside decoding them alone.

use std::path::Path;

use anyhow::{Result, ensure};
use aseprite::{AsepriteFile, ColorMode, LoopDirection, Pixels};
use deckle_tests::pictures::encode;
use image::{ImageFormat, RgbaImage, imageops};
use rayon::prelude::*;

use crate::harness::{self, Bench, Side, write};

const FILES: usize = 1000;
pub const FRAMES: usize = 8;
pub const SIDE: u32 = 72;
const RUNS: usize = 7;

/// Each file is eight of the `sprites` set's pictures.
pub fn run(bench: &mut Bench) -> Result<()> {
    let set = bench.set("sprites")?;
    let decoded = harness::files(&set)?.into_par_iter().filter_map(|path| image::open(set.join(path)).ok());
    let units: Vec<RgbaImage> =
        decoded.map(|it| it.into_rgba8()).filter(|it| it.dimensions() == (SIDE, SIDE)).collect();
    ensure!(units.len() > FILES, "the set has too few pictures of {SIDE} by {SIDE}");
    for (what, extension) in [("1,000 sheets", "png"), ("1,000 Aseprite files", "aseprite")] {
        let dir = bench.scratch("sheets")?;
        lay_out(&units, &dir, FILES, extension)?;
        let sides = [Side::deckle(bench, "build", &dir), Side::floor(bench, &dir)];
        let ([ours, floor], _) = bench.race(what, RUNS, sides, [])?;
        bench.report.at_most(&format!("{what}: against the floor"), ours.seconds / floor.seconds, 2.0, "x");
    }
    Ok(())
}

/// Writes so many `files` of `pictures`, as sheets with a grid or as Aseprite's.
pub fn lay_out(pictures: &[RgbaImage], dir: &Path, files: usize, extension: &str) -> Result<()> {
    // Those of further laps are mirrored, so that they are no duplicates.
    let frame = |number: usize| match (&pictures[number % pictures.len()], number / pictures.len()) {
        (picture, 0) => picture.clone(),
        (picture, 1) => imageops::flip_horizontal(picture),
        (picture, _) => imageops::flip_vertical(picture),
    };
    if extension == "png" {
        let animations = "animations = { walk = { frames = [0, 3], fps = 12 } }";
        write(
            &dir.join("deckle.toml"),
            format!("[[sprites]]\nfiles = '*.png'\ngrid = {SIDE}\n{animations}"),
        )?;
    }
    (0..files).into_par_iter().try_for_each(|file| {
        let path = dir.join(format!("unit {file} a.{extension}"));
        let frames = (0..FRAMES).map(|index| (index, frame(file * FRAMES + index)));
        if extension == "png" {
            let mut sheet = RgbaImage::new(SIDE * FRAMES as u32, SIDE);
            frames.for_each(|(index, picture)| {
                imageops::replace(&mut sheet, &picture, i64::from(SIDE) * index as i64, 0)
            });
            return write(&path, encode(sheet, ImageFormat::Png));
        }
        let mut document = AsepriteFile::new(SIDE as u16, SIDE as u16, ColorMode::Rgba);
        let (layer, mut bytes) = (document.add_layer("unit"), Vec::new());
        for (index, picture) in frames {
            let pixels = Pixels::new(picture.into_raw(), SIDE as u16, SIDE as u16, ColorMode::Rgba)?;
            document.add_frame(100);
            document.set_cel(layer, index, pixels, 0, 0)?;
        }
        document.add_tag("walk", 0..=3, LoopDirection::Forward)?;
        document.write_to(&mut bytes)?;
        write(&path, bytes)
    })
}
