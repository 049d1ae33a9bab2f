//! The room that paintings take, with and without loss, and the time to get a card back.

use std::fs;
use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use deckle_runtime::format::Image;
use deckle_runtime::pixels::{Bc7, Decoder};
use deckle_runtime::{Blob, Sprite};
use deckle_tests::sample_content;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use rayon::prelude::*;

use crate::harness::measure::{median, seconds};
use crate::harness::{self, Bench, write};

const LOSSY: &str = "[atlas]\ncompression = 'lossy'\n";

pub fn run(bench: &mut Bench) -> Result<()> {
    let (dir, scratch) = (bench.scratch("storage")?.join("art"), bench.scratch("blobs")?);
    harness::copy_folder(&bench.set("painted")?, &dir)?;
    let [rule, frame, table] =
        ["deckle.toml", "frame.svg", "cards.csv"].map(|file| fs::read_to_string(dir.join(file)));
    let (rule, frame, table) = (rule?, frame?, table?);
    let build = |name: &str, settings: &str| {
        write(&dir.join("deckle.toml"), settings)?;
        compile(&dir, &scratch.join(name))
    };

    let (exact, lossy) = (build("exact", &rule)?, build("lossy", &format!("{LOSSY}{rule}"))?);
    bench.report.at_most("painted, lossless", megabytes(&exact), 95.0, "MB");
    bench.report.at_most("painted, lossy", megabytes(&lossy), 18.0, "MB");
    bench.report.at_least(
        "painted, lossy: PSNR of the largest tier's opaque pixels",
        psnr(&exact, &lossy)?,
        38.9,
        "dB",
    );
    decoding(bench, &exact, &lossy)?;

    write(&dir.join("other.csv"), translated(&table))?;
    let both = build("lossy", &format!("{LOSSY}{rule}{}", rule.replace("cards.csv", "other.csv")))?;
    let added = 100.0 * (megabytes(&both) / megabytes(&lossy) - 1.0);
    bench.report.at_most("painted, lossy: a second table with other text adds", added, 25.0, "%");

    let (window, card) =
        (r#"x="44" y="124" width="656" height="540""#, r#"x="0" y="0" width="744" height="1039""#);
    ensure!(frame.contains(window), "the frame has no such window");
    write(&dir.join("frame.svg"), frame.replace(window, card))?;
    bench.report.at_most(
        "painted, lossless, its scenes filling the card",
        megabytes(&build("exact", &rule)?),
        125.0,
        "MB",
    );

    let game = compile(&sample_content(), &scratch.join("game"))?;
    bench.report.at_most("sample game, lossless", megabytes(&game), 30.0, "MB");
    photographs(bench, &dir.join("art"))
}

fn compile(dir: &Path, stem: &Path) -> Result<Blob> {
    Ok(Blob::from_bytes(fs::read(crate::runtime::compile(dir, stem)?)?)?)
}

fn megabytes(blob: &Blob) -> f64 {
    blob.as_bytes().len() as f64 / 1e6
}

/// `table` with each letter of its names and texts moved on by one.
fn translated(table: &str) -> String {
    let moved = |letter: char| if ('a'..='y').contains(&letter) { (letter as u8 + 1).into() } else { letter };
    let row = |row: &str| {
        let cell = |(column, cell): (usize, &str)| {
            if [1, 6].contains(&column) { cell.chars().map(moved).collect() } else { cell.to_owned() }
        };
        row.split(',').enumerate().map(cell).collect::<Vec<String>>().join(",")
    };
    table
        .lines()
        .take(1)
        .map(String::from)
        .chain(table.lines().skip(1).map(row))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The largest tier of a sprite, as straight RGBA, with its size.
fn largest(blob: &Blob, id: u32) -> Result<(Vec<u8>, [u32; 2])> {
    let tier = &blob.get::<Sprite>(id)?.tiers[0];
    Ok((Decoder::default().tier(blob, tier)?, tier.size))
}

fn psnr(exact: &Blob, lossy: &Blob) -> Result<f64> {
    let errors = |id| {
        let [(exact, _), (lossy, _)] = [largest(exact, id)?, largest(lossy, id)?];
        let opaque = exact.chunks(4).zip(lossy.chunks(4)).filter(|(exact, _)| exact[3] == u8::MAX);
        let squares = opaque
            .flat_map(|(exact, lossy)| (0..3).map(|at| u64::from(exact[at].abs_diff(lossy[at])).pow(2)));
        Ok(squares.fold([0; 2], |[sum, count], square| [sum + square, count + 1]))
    };
    let errors = (0..exact.count::<Sprite>()).into_par_iter().map(errors).collect::<Result<Vec<_>>>()?;
    let [sum, count] = [0, 1].map(|at| errors.iter().map(|error| error[at]).sum::<u64>() as f64);
    Ok(10.0 * (255.0 * 255.0 * count / sum).log10())
}

/// Every tenth card on one thread, beside libwebp on the whole card at quality 85. Nothing is kept from one
/// card for the next.
fn decoding(bench: &mut Bench, exact: &Blob, lossy: &Blob) -> Result<()> {
    let (mut decoder, mut times) = (Decoder::default(), [const { Vec::new() }; 3]);
    for id in (0..exact.count::<Sprite>()).step_by(10) {
        let (pixels, [width, height]) = largest(exact, id)?;
        let file = webp::Encoder::from_rgba(&pixels, width, height).encode(85.0);
        for _ in 0..5 {
            for (blob, times) in [exact, lossy].into_iter().zip(&mut times) {
                let image: Image = blob.get(blob.get::<Sprite>(id)?.tiers[0].pieces[0].image)?;
                let (time, texels) =
                    seconds(|| decoder.texels(blob, &image, Bc7::Keep).map(|texels| black_box(texels).len()));
                times.push(texels.map(|_| time * 1e3)?);
            }
            let (time, decoded) = seconds(|| webp::Decoder::new(&file).decode());
            times[2].push(decoded.map(|_| time * 1e3).context("libwebp cannot read its own file")?);
        }
    }
    let [exact, lossy, peer] = times.map(median);
    for (what, ours) in [("lossless", exact), ("lossy", lossy)] {
        let what = format!("painted, {what}: a card in {ours:.1} ms, against libwebp's {peer:.1}");
        bench.report.at_least(&what, peer / ours, 1.0, "x");
    }
    Ok(())
}

/// The scenes among the `art`, as sprites at their own size.
fn photographs(bench: &mut Bench, art: &Path) -> Result<()> {
    let dir = bench.scratch("photographs")?.join("art");
    let mut scenes = harness::files(art)?;
    scenes.retain(|file| file.extension().is_some_and(|extension| extension == "jpg"));
    let as_png = |file| {
        write(&dir.join(file), fs::read(art.join(file))?)?;
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Adaptive);
        image::open(art.join(file))?.write_with_encoder(encoder)?;
        Ok(png.len())
    };
    let png = scenes.par_iter().map(as_png).sum::<Result<usize>>()? as f64 / 1e6;
    bench.report.at_most(
        "painted's scenes, lossless, against PNG",
        megabytes(&compile(&dir, &dir)?),
        png,
        "MB",
    );
    Ok(())
}
