//! Sheets, workbooks, fonts, print and each export, from one file to ten times the usual, on art that no target was set on.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use deckle::tools::{self, Format, PageImage, Printing, Style};
use deckle::{Build, runtime::Blob};
use image::RgbaImage;
use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

use crate::harness::{self, Bench, Side, measure, write};
use crate::scale::LINEAR;
use crate::{cards, sheets};

const SET: &str = "fluent-flat";

const RUNS: usize = 3;

#[derive(Clone, Copy)]
enum Task {
    Build,
    Print,
    /// From a blob that is built already.
    Export(Format, PageImage),
}

/// Lays out a content folder of so many things.
type LayOut = fn(&Bench, &Path, usize) -> Result<()>;

/// Each kind of content, how many things are usual, and what is done with it.
const CASES: [(&str, LayOut, usize, &[Task]); 6] = {
    use PageImage::{Png, Webp};
    use Task::{Build, Export, Print};
    [
        ("sheets with a grid", |bench, dir, count| reels(bench, dir, count, "png"), 100, &[Build]),
        ("Aseprite files", |bench, dir, count| reels(bench, dir, count, "aseprite"), 100, &[Build]),
        ("fonts", fonts, 10, &[Build]),
        ("cards from .ods", |bench, dir, count| workbook(bench, dir, count, "ods"), 100, &[Build]),
        (
            "cards from .xlsx",
            |bench, dir, count| workbook(bench, dir, count, "xlsx"),
            100,
            &[Build, Print, Export(Format::Cards, Png), Export(Format::Tts, Png)],
        ),
        (
            "sprites",
            sprites,
            300,
            &[
                Export(Format::Pixi, Png),
                Export(Format::Pixi, Webp),
                Export(Format::Phaser, Png),
                Export(Format::Godot, Png),
            ],
        ),
    ]
};

pub fn run(bench: &mut Bench) -> Result<()> {
    for (things, lay_out, usual, tasks) in CASES {
        let (mut counts, mut before) = (vec![1, 10, usual, 10 * usual], vec![[0.0; 2]; tasks.len()]);
        counts.dedup();
        for count in counts {
            let dir = bench.scratch("features")?.join("art");
            lay_out(bench, &dir, count)?;
            for (task, before) in tasks.iter().zip(&mut before) {
                let what = format!("{count} {things}: {}", task.name());
                let times = task.measure(bench, &what, &dir)?;
                if count > usual {
                    let growth = f64::max(times[0] / before[0], times[1] / before[1]);
                    bench.report.at_most(&format!("{what}, against {usual}"), growth, LINEAR, "x");
                }
                *before = times;
            }
        }
    }
    Ok(())
}

impl Task {
    fn words(self) -> Vec<String> {
        let word = |value: Option<PossibleValue>| value.unwrap_or("".into()).get_name().to_owned();
        match self {
            Self::Build => vec!["build".into()],
            Self::Print => vec!["print".into()],
            Self::Export(format, image) => vec![
                "export".into(),
                "--format".into(),
                word(format.to_possible_value()),
                "--image".into(),
                word(image.to_possible_value()),
            ],
        }
    }

    fn name(self) -> String {
        Vec::from_iter(self.words().into_iter().step_by(2)).join(" ")
    }

    /// The seconds of the command and of the library, from cold.
    fn measure(self, bench: &Bench, what: &str, dir: &Path) -> Result<[f64; 2]> {
        let blob = dir.with_extension("deckle");
        let source = match self {
            Self::Export(..) => Build::new(dir, &blob).run().map(|_| &*blob)?,
            _ => dir,
        };
        let mut command = bench.binary("deckle");
        command.args(self.words()).arg(source).arg("-o").arg(bench.out().join("art"));
        let library = Side::timed("library", |bench| {
            let out = bench.scratch("library")?.join("art");
            let (seconds, outcome) = measure::seconds(|| self.call(source, &out));
            outcome.map(|()| seconds)
        });
        let (sides, _) = bench.race(what, RUNS, [Side::cold("command", command), library], [])?;
        Ok(sides.map(|side| side.seconds))
    }

    fn call(self, source: &Path, out: &Path) -> Result<()> {
        match self {
            Self::Build => drop(Build::new(source, out).run()?),
            Self::Print => drop(tools::print(&Build::new(source, out), &Printing::default())?),
            Self::Export(format, image) => {
                let mut style = Style::from(format);
                style.image = image;
                tools::export(&Blob::open(source)?, out, "art", style)?;
            }
        }
        Ok(())
    }
}

/// Files of eight frames, with this `extension`.
fn reels(bench: &Bench, dir: &Path, count: usize, extension: &str) -> Result<()> {
    let set = bench.set(SET)?;
    let draw = |file: &std::path::PathBuf| {
        let tree =
            usvg::Tree::from_data(&fs::read(set.join(file))?, &Default::default(), &Default::default())?;
        let mut pixmap = tiny_skia::Pixmap::new(sheets::SIDE, sheets::SIDE).context("no size")?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(2.0, 2.0), &mut pixmap.as_mut());
        deckle_runtime::pixels::demultiply(pixmap.data_mut());
        RgbaImage::from_raw(sheets::SIDE, sheets::SIDE, pixmap.take()).context("no pixels")
    };
    let pictures = harness::files(&set)?
        .par_iter()
        .take(count * sheets::FRAMES)
        .map(draw)
        .collect::<Result<Vec<_>>>()?;
    sheets::lay_out(&pictures, dir, count, extension)
}

fn fonts(_: &Bench, dir: &Path, count: usize) -> Result<()> {
    let rule = |index: usize| {
        let (family, size) = (["Sans", "Serif", "Sans Mono"][index % 3], 20 + index % 10 * 4);
        let outline = 1.0 + (index / 10) as f64 / 10.0;
        format!(
            "[[fonts]]\nname = 'f{index}'\nfamily = 'DejaVu {family}'\nsize = {}\noutline = {outline}\n",
            size as f64 + outline
        )
    };
    write(&dir.join("deckle.toml"), (0..count).map(rule).collect::<String>())
}

fn workbook(bench: &Bench, dir: &Path, count: usize, extension: &str) -> Result<()> {
    cards::lay_out(&bench.set(SET)?, dir, count)?;
    cards::use_workbook(dir, extension)
}

/// At 128 pixels, and evenly spread over the set.
fn sprites(bench: &Bench, dir: &Path, count: usize) -> Result<()> {
    let set = bench.set(SET)?;
    let files = harness::files(&set)?;
    for file in (0..count).map(|index| &files[index * files.len() / count]) {
        write(&dir.join(file), fs::read(set.join(file))?)?;
    }
    write(&dir.join("deckle.toml"), "[[sprites]]\nfiles = '*.svg'\nheight = 128")
}
