//! Cards from a template and a table: the cold build, and the rebuild after one row is edited.
//!
//! The template is a plain one, with no filter or texture whose reuse would flatter Deckle, and each
//! card has a name, a text and art of its own. resvg and the peers get the finished SVGs: filling the
//! template and wrapping its text cost them nothing.

use std::fmt::Write;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use deckle_runtime::LiveFile;
use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

use crate::harness::{Bench, Side, copy_folder, files, measure, peers, write};

const TEMPLATE: &str = include_str!("../peers/card.svg");
const RULE: &str = "[[cards]]\ntable = 'core.csv'\ntemplate = 'frame.svg'\n";
const COLUMNS: [&str; 9] = ["id", "name", "type", "colour", "cost", "attack", "health", "art", "text"];
const TIERS: [[u32; 2]; 3] = [[512, 716], [256, 358], [128, 179]];

const RUNS: usize = 3;

/// The letters in a line of rules text, as the finished SVGs wrap it.
const LINE: usize = 34;

type Row = [String; COLUMNS.len()];

pub fn run(bench: &mut Bench) -> Result<()> {
    cold(bench)?;
    edit(bench)
}

fn cold(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("cards")?;
    let (content, finished) = (scratch.join("content"), scratch.join("finished"));
    let rows = lay_out(&bench.set("emoji")?, &content, 400)?;
    for row in &rows {
        let art = fs::read(content.join("art").join(&row[7]))?;
        write(&finished.join(format!("{}.svg", row[0])), finish(row, &art)?)?;
    }
    let floor = Side::timed("resvg alone, on the finished SVGs", |_| {
        let (seconds, drawn) = measure::seconds(|| draw_all(&finished));
        drawn.map(|()| seconds)
    });
    let peer = std::iter::once_with(|| {
        let mut peer = peers::node(bench, "assetpack.mjs", include_str!("../peers/assetpack.mjs"))?;
        peer.args(["entry", "output", "--tiers"]).current_dir(&scratch);
        let (scratch, finished) = (&scratch, &finished);
        Ok(Side::timed("sharp, then AssetPack", move |_| {
            // It keeps a cache, and rasterises in the folder that it is given.
            ["entry", "output", ".assetpack"]
                .iter()
                .for_each(|made| _ = fs::remove_dir_all(scratch.join(made)));
            copy_folder(finished, &scratch.join("entry/art{tps}"))?;
            Ok(measure::process(&peer)?.seconds)
        }))
    });
    let ([ours, floor], theirs) =
        bench.race("400 cards", RUNS, [Side::deckle(bench, "build", &content), floor], peer)?;
    bench.report.at_most("400 cards: cold build over resvg alone", ours.seconds / floor.seconds, 1.5, "x");
    if let [peer] = theirs[..] {
        bench.report.at_least(
            "400 cards: faster than sharp and AssetPack",
            peer.seconds / ours.seconds,
            5.0,
            "x",
        );
    }
    Ok(())
}

fn edit(bench: &mut Bench) -> Result<()> {
    let content = bench.scratch("cards")?;
    let mut rows = lay_out(&bench.set("emoji")?, &content, 2000)?;
    let again = Side::timed("one row edited", |bench| {
        rows[1000][8].push('!');
        write_table(&content, &rows)?;
        Ok(measure::process(&bench.build(&content, &bench.out().join("build")))?.seconds)
    });
    let ([cold, again], _) =
        bench.race("2,000 cards", RUNS, [Side::deckle(bench, "build", &content), again], [])?;
    let share = 100.0 * again.seconds / cold.seconds;
    bench.report.at_most("2,000 cards: one row edited, of the cold build", share, 5.0, "%");
    Ok(())
}

/// Reading is timed from above: as all of a build of one card, which has to read every row to find it.
pub fn workbook(bench: &mut Bench) -> Result<()> {
    let content = bench.scratch("cards")?;
    lay_out(&bench.set("emoji")?, &content, 10_000)?;
    let extensions = ["xlsx", "ods"];
    let [xlsx, ods] = extensions.map(|extension| {
        let content = &content;
        Side::timed(&format!("one card from .{extension}"), move |bench| {
            use_workbook(content, extension)?;
            let mut build = bench.build(content, &bench.scratch("one")?.join("one.deckle"));
            Ok(measure::process(build.args(["--only", "c9999"]))?.seconds)
        })
    });
    let sides = [xlsx, ods, Side::deckle(bench, "build", &content)];
    let ([reads @ .., whole], _) = bench.race("10,000 rows", RUNS, sides, [])?;
    for (extension, read) in extensions.iter().zip(reads) {
        let share = 100.0 * read.seconds / whole.seconds;
        bench.report.at_most(&format!("10,000 rows of .{extension}: read, of the build"), share, 10.0, "%");
    }
    Ok(())
}

/// From saving the template until the blob of ten cards among 400 has changed.
pub fn draft(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("cards")?;
    let (content, path) = (scratch.join("content"), scratch.join("cards.deckle"));
    lay_out(&bench.set("emoji")?, &content, 400)?;
    let mut build = bench.build(&content, &path);
    measure::process(build.args(["--only", "c1?"]))?;
    let (mut live, _) = LiveFile::open(&path)?;
    let mut watcher = build.arg("--watch").stderr(Stdio::null()).spawn()?;
    let mut width = 0;
    let seconds = measure::median_of(11, || {
        std::thread::sleep(Duration::from_millis(300));
        width += 1;
        let started = Instant::now();
        write(
            &content.join("frame.svg"),
            TEMPLATE.replace("</svg>", &format!("<rect width='{width}' height='9'/></svg>")),
        )?;
        while live.poll().is_none() {
            ensure!(started.elapsed().as_secs() < 10, "the save never showed");
            std::thread::sleep(Duration::from_millis(8));
        }
        Ok(started.elapsed().as_secs_f64())
    });
    watcher.kill()?;
    watcher.wait()?;
    bench.report.at_most(
        "ten cards with --watch --only: template saved to new blob",
        seconds? * 1e3,
        1000.0,
        "ms",
    );
    Ok(())
}

/// Writes a content folder of `count` cards, with the files in `emoji` as their art.
pub fn lay_out(emoji: &Path, content: &Path, count: usize) -> Result<Vec<Row>> {
    const KINDS: [(&str, &str); 3] = [("Unit", "#e08a3c"), ("Spell", "#5b93d1"), ("Equipment", "#74a85c")];
    let words = "when this card enters play draw discard an enemy ally gains loses attack health until your next \
                 turn deal damage to each random unit spell costs less summon copy of it";
    let words: Vec<&str> = words.split(' ').collect();
    let pictures = files(emoji)?;
    let mut rng = fastrand::Rng::with_seed(3);
    let mut rows = Vec::new();
    for index in 0..count {
        let art = &pictures[index * pictures.len() / count];
        write(&content.join("art").join(art), fs::read(emoji.join(art))?)?;
        let (kind, colour) = KINDS[rng.usize(..KINDS.len())];
        let [cost, attack, health] = [0; 3].map(|_| rng.u8(..10).to_string());
        let mut phrase =
            |len| (0..rng.usize(len)).map(|_| words[rng.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        let (name, text) = (format!("{} {index}", phrase(1..3)), format!("**Guard.** {}.", phrase(12..22)));
        rows.push([
            format!("c{index}"),
            name,
            kind.into(),
            colour.into(),
            cost,
            attack,
            health,
            art.display().to_string(),
            text,
        ]);
    }
    write(&content.join("frame.svg"), TEMPLATE)?;
    write(&content.join("deckle.toml"), RULE)?;
    write_table(content, &rows)?;
    Ok(rows)
}

/// Has the folder's rule read a workbook that holds its table.
pub fn use_workbook(content: &Path, extension: &str) -> Result<()> {
    let table = fs::read_to_string(content.join("core.csv"))?;
    write(
        &content.join(format!("core.{extension}")),
        deckle_tests::workbook::workbook(extension, &[("Core", &table)]),
    )?;
    write(&content.join("deckle.toml"), RULE.replace("csv", extension))
}

fn write_table(content: &Path, rows: &[Row]) -> Result<()> {
    let lines: Vec<String> =
        [COLUMNS.join(",")].into_iter().chain(rows.iter().map(|row| row.join(","))).collect();
    write(&content.join("core.csv"), lines.join("\n"))
}

/// A cell in lines from `[x, y]`, so far apart, as a script would write it.
pub fn wrapped(cell: &str, [x, y]: [usize; 2], spacing: usize) -> Result<String> {
    let mut lines = vec![String::new()];
    for word in cell.split(' ') {
        if lines.last().is_some_and(|line| line.len() + word.len() > LINE) {
            lines.push(String::new());
        }
        let line = lines.last_mut().context("there is a line")?;
        write!(line, "{word} ")?;
    }
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        write!(text, "<tspan x='{x}' y='{}'>", y + spacing * index)?;
        for (part, weight) in line.split("**").zip(["normal", "bold"].iter().cycle()) {
            write!(text, "<tspan font-weight='{weight}'>{part}</tspan>")?;
        }
        text += "</tspan>";
    }
    Ok(text)
}

/// The SVG of one card, with its art embedded and its text in lines.
fn finish(row: &Row, art: &[u8]) -> Result<String> {
    let text = wrapped(&row[8], [48, 497], 27)?;
    let link = format!(
        "data:image/svg+xml,{}",
        percent_encoding::percent_encode(art, percent_encoding::NON_ALPHANUMERIC)
    );
    let svg = TEMPLATE
        .replace("{{text}}", &text)
        .replace("art/{{art}}", &link)
        .replace("shape-inside:url(#rules)", "");
    Ok(COLUMNS
        .iter()
        .zip(row)
        .fold(svg, |svg, (column, cell)| svg.replace(&format!("{{{{{column}}}}}"), cell)))
}

/// Parses each SVG in `dir` once and draws it at each tier, on all cores.
fn draw_all(dir: &Path) -> Result<()> {
    let fonts = usvg::FontdbResolver::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        fonts.load_font_data(dejavu::sans::bold().to_vec());
        fonts
    });
    files(dir)?.par_iter().with_max_len(1).try_for_each(|file| {
        let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_data(&fs::read(dir.join(file))?, &usvg::Options::default(), &resolvers)?;
        anyhow::ensure!(tree.has_text_nodes(), "resvg found no font");
        for [width, height] in TIERS {
            let mut pixmap = tiny_skia::Pixmap::new(width, height).context("no size")?;
            let scale = width as f32 / tree.size().width();
            resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
            black_box(pixmap);
        }
        Ok(())
    })
}
