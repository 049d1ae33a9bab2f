//! A game maker's day: live reload and patches; and the quality of BC7.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use deckle_runtime::format::Chunk;
use deckle_runtime::pixels::Decoder;
use deckle_runtime::render::Draw;
use deckle_runtime::{Blob, LiveFile, Sprite};
use deckle_tests::gpu::{CLEAR, Gpu};
use deckle_tests::pictures::{encode, psnr, solid};
use image::{ImageFormat, RgbaImage};
use rayon::prelude::*;

use crate::harness::measure::{self, median_of};
use crate::harness::{self, Bench};

/// From saving one file of `sprites` until a game that polls as the player does has drawn it.
pub fn reload(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("reload")?;
    let (dir, path) = (scratch.join("art"), scratch.join("art.deckle"));
    harness::copy_folder(&bench.set("sprites")?, &dir)?;
    let save = |shade: u8| {
        fs::write(dir.join("edited.png"), encode(solid(64, 64, [shade, 0, 0, 255]), ImageFormat::Png))
    };
    save(0)?;
    harness::run(&mut bench.build(&dir, &path))?;

    let gpu = Gpu::shared();
    let (mut live, blob) = LiveFile::open(&path)?;
    let mut renderer = gpu.renderer(&blob);
    let id = renderer.blobs().next().context("the renderer has a blob")?.0;
    // A screenful of other sprites too, from every sheet.
    let mut shown =
        (0..200).map(|index| renderer.sprite_by_id(id, index * 28)).collect::<Result<Vec<_>, _>>()?;
    shown.push(renderer.sprite("edited")?);

    let mut watcher = bench.build(&dir, &path).arg("--watch").stderr(Stdio::null()).spawn()?;
    let mut shade = 0;
    let seconds = median_of(11, || {
        std::thread::sleep(Duration::from_millis(500));
        shade += 1;
        let started = Instant::now();
        save(shade)?;
        loop {
            ensure!(started.elapsed().as_secs() < 10, "the save never showed");
            let Some(blob) = live.poll() else {
                std::thread::sleep(Duration::from_millis(8));
                continue;
            };
            renderer.replace(id, blob?)?;
            let picture = gpu.shot(&mut renderer, [64, 64], CLEAR, |renderer| {
                shown.iter().for_each(|&sprite| renderer.draw(sprite, Draw::at([32.0; 2])));
            });
            if picture[(32, 32)][0] == shade {
                return Ok(started.elapsed().as_secs_f64());
            }
        }
    });
    watcher.kill()?;
    watcher.wait()?;
    bench.report.at_most("sprites: save to screen", seconds? * 1e3, 150.0, "ms");
    Ok(())
}

/// One card edited and one sprite added, among 2,000: once mostly sprites, once mostly cards.
pub fn patch(bench: &mut Bench) -> Result<()> {
    for (cards, sprites) in [(100, 1900), (1900, 100)] {
        let (emoji, scratch) = (bench.set("emoji")?, bench.scratch("patch")?);
        harness::run(bench.binary("deckle").arg("init").arg(&scratch))?;
        let (dir, path) = (scratch.join("content"), scratch.join("content.deckle"));
        let files = harness::files(&emoji)?;
        let add = |file: &Path| harness::write(&dir.join("emoji").join(file), fs::read(emoji.join(file))?);
        let table = |edited: usize| {
            let row = |index: usize| {
                format!(
                    "c{index},Card {index},spell,{},common,flame,#f3c9a5,1,Deal {index}.\n",
                    u8::from(index == edited)
                )
            };
            fs::write(
                dir.join("cards/cards.csv"),
                format!(
                    "id,name,type,cost,rarity,art,colour,copies,text\n{}",
                    (0..cards).map(row).collect::<String>()
                ),
            )
        };
        let build = || {
            harness::run(&mut bench.build(&dir, &path)).and_then(|_| Ok(Blob::from_bytes(fs::read(&path)?)?))
        };
        files[1..=sprites].iter().try_for_each(|file| add(file))?;
        table(usize::MAX)?;
        let old = build()?;
        // The first in name order, which moves the id of every later one.
        add(&files[0])?;
        table(cards / 2)?;
        let new = build()?;

        let known = old.iter::<Chunk>().map(|chunk| Ok(chunk?.checksum)).collect::<Result<HashSet<_>>>()?;
        let chunks = new.iter::<Chunk>().collect::<Result<Vec<_>, _>>()?;
        let changed: u32 =
            chunks.iter().filter(|chunk| !known.contains(&chunk.checksum)).map(|chunk| chunk.len).sum();
        let what =
            format!("{cards} cards, {sprites} sprites: patch, for {} KB of changed chunks", changed / 1000);
        let len = patch_from(old.as_bytes(), new.as_bytes())?.len();
        bench.report.at_most(&what, len as f64 / 1e3, f64::from(2 * changed) / 1e3 + 64.0, "KB");
    }
    Ok(())
}

/// What `zstd --patch-from` writes at its default level.
fn patch_from(old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::with_ref_prefix(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL, old)?;
    encoder.window_log(old.len().max(new.len()).ilog2() + 1)?;
    encoder.long_distance_matching(true)?;
    encoder.write_all(new)?;
    Ok(encoder.finish()?)
}

pub fn bc7(bench: &mut Bench) -> Result<()> {
    let (dir, scratch) = (bench.set("cards")?, bench.scratch("bc7")?);
    let [config, exact, lossy] = ["bc7.toml", "exact.deckle", "lossy.deckle"].map(|name| scratch.join(name));
    fs::write(&config, "[atlas]\ncompression = 'bc7'")?;
    harness::run(&mut bench.build(&dir, &exact))?;
    let seconds = measure::process(bench.build(&dir, &lossy).arg("--config").arg(&config))?.seconds;
    let blobs = [Blob::open(exact)?, Blob::open(lossy)?];
    bench.report.figure(
        &format!("cards: cold build, {:.1} MB", blobs[1].as_bytes().len() as f64 / 1e6),
        seconds,
        "s",
    );

    let compare = |decoder: &mut Decoder, id: u32| {
        let [exact, lossy] = blobs.each_ref().map(|blob| {
            let tier = &blob.get::<Sprite>(id)?.tiers[0];
            RgbaImage::from_raw(tier.size[0], tier.size[1], decoder.tier(blob, tier)?)
                .context("a tier has its size")
        });
        let (exact, lossy) = (exact?, lossy?);
        let specks =
            exact.pixels().zip(lossy.pixels()).filter(|(from, to)| from[3] == 0 && to[3] != 0).count();
        Ok((psnr(&exact, &lossy), specks))
    };
    let cards = (0..blobs[0].count::<Sprite>())
        .into_par_iter()
        .map_init(Decoder::default, compare)
        .collect::<Result<Vec<_>>>()?;
    // The cards are of one size, so the set's error is the mean of theirs.
    let error = cards.iter().map(|card| 10f64.powf(-card.0 / 10.0)).sum::<f64>() / cards.len() as f64;
    bench.report.at_least("cards: PSNR of the set", -10.0 * error.log10(), 40.0, "dB");
    bench.report.figure(
        "cards: PSNR of the worst card",
        cards.iter().map(|card| card.0).fold(f64::INFINITY, f64::min),
        "dB",
    );
    bench.report.at_most(
        "cards: clear pixels made visible",
        cards.iter().map(|card| card.1).sum::<usize>() as f64,
        0.0,
        "",
    );
    Ok(())
}
