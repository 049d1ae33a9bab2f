//! 400 cards of 6 parts each, grouped by card, beside the plain way to keep groups together.

use std::fs;

use anyhow::{Context, Result, ensure};
use binpack2d::Dimension;
use binpack2d::maxrects::{Heuristic, MaxRectsBin};
use deckle_runtime::format::Image;
use deckle_runtime::render::Draw;
use deckle_runtime::{Blob, Sprite};
use deckle_tests::gpu::{CLEAR, Gpu};

use crate::build::sheet_area;
use crate::harness::{self, Bench, measure};

const CARDS: usize = 400;
/// The parts of a card, and the height of each.
const PARTS: [(&str, u32); 6] =
    [("a_back", 256), ("b_body", 160), ("c_head", 128), ("d_arm", 96), ("e_item", 64), ("f_badge", 40)];
const PAGE: i32 = 2048;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (emoji, scratch) = (bench.set("emoji")?, bench.scratch("groups")?);
    let (dir, path) = (scratch.join("art"), scratch.join("art.deckle"));
    let mut files = harness::files(&emoji)?;
    fastrand::Rng::with_seed(1).shuffle(&mut files);
    for (index, file) in files.iter().take(CARDS * PARTS.len()).enumerate() {
        let name = format!("card{:03}/{}.svg", index / PARTS.len(), PARTS[index % PARTS.len()].0);
        harness::write(&dir.join(name), fs::read(emoji.join(file))?)?;
    }
    let rules =
        PARTS.map(|(part, height)| format!("[[sprites]]\nfiles = '*/{part}.svg'\nheight = {height}\n"));
    fs::write(
        dir.join("deckle.toml"),
        format!("[[sprites]]\nfiles = '*/*'\ngroup = '{{folder}}'\n{}", rules.concat()),
    )?;
    let seconds = measure::process(&bench.build(&dir, &path))?.seconds;
    bench.report.figure("cold build", seconds, "s");

    let blob = Blob::open(path)?;
    let image = |sprite: deckle_runtime::Result<Sprite>| Ok(blob.get(sprite?.tiers[0].pieces[0].image)?);
    let images: Vec<Image> = blob.iter().map(image).collect::<Result<_>>()?;
    let changes = images.windows(2).filter(|pair| pair[0].sheet != pair[1].sheet).count();
    let plain = in_added_order(&images).context("a card fits no page")?;
    let report = &mut bench.report;
    report.at_most(
        "changes of sheet, against adding groups in order",
        changes as f64,
        (plain - 1) as f64,
        "",
    );
    report.at_most(
        "sheet area, against the same",
        sheet_area(&blob)? / 1e6,
        plain as f64 * f64::from(PAGE * PAGE) / 1e6,
        "Mpx",
    );

    let gpu = Gpu::shared();
    let mut renderer = gpu.renderer(&blob);
    let parts =
        blob.iter::<Sprite>().map(|sprite| renderer.sprite(sprite?.name)).collect::<Result<Vec<_>, _>>()?;
    gpu.shot(&mut renderer, [640, 640], CLEAR, |renderer| {
        for (card, parts) in (0u16..).zip(parts.chunks(PARTS.len())) {
            let draw = Draw::at([card % 20, card / 20].map(|cell| f32::from(cell * 32 + 16))).scale(0.125);
            parts.iter().for_each(|&part| renderer.draw(part, draw));
        }
    });
    let stats = renderer.stats();
    ensure!(stats.quads as usize == parts.len() && stats.blank == 0, "not every part was drawn");
    report.at_most("draw calls", stats.draw_calls as f64, 1.0, "");
    Ok(())
}

/// The pages that it takes to add parts in order with MaxRects, moving a card that does not fit
/// whole to a new page. It gets the best of the usual heuristics.
fn in_added_order(images: &[Image]) -> Option<usize> {
    let pages = |heuristic: Heuristic| {
        let add = |page: &mut MaxRectsBin, card: &[Image]| {
            let mut cells = card
                .iter()
                .map(|image| Dimension::new(image.cell().width as i32, image.cell().height as i32));
            cells.all(|cell| page.insert(&cell, heuristic).is_some())
        };
        let (mut page, mut count) = (MaxRectsBin::new(PAGE, PAGE), 1);
        for card in images.chunks(PARTS.len()) {
            if !add(&mut page, card) {
                (page, count) = (MaxRectsBin::new(PAGE, PAGE), count + 1);
                add(&mut page, card).then_some(())?;
            }
        }
        Some(count)
    };
    [Heuristic::BestShortSideFit, Heuristic::BestAreaFit, Heuristic::BottomLeftRule]
        .into_iter()
        .filter_map(pages)
        .min()
}
