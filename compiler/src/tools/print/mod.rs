//! Cards as a PDF, at their true size: many to a sheet for a printer at home, or one to a page for a shop.

mod layout;

use std::fmt;
use std::sync::Arc;

use deckle_runtime::output::{Output, folder_of, prepare_folder};
use indicatif::DecimalBytes;
use resvg::tiny_skia::{Rect, Transform};

use self::layout::Grid;
use crate::assets::{PrintRun, Proof};
use crate::picture::pdf::{File, Object, PIXELS_PER_INCH, PIXELS_PER_MM, Sketch};
use crate::{Build, Fault, Faults, Report};

const POINTS_PER_MM: f32 = 72.0 / 25.4;
const POINTS_PER_PIXEL: f32 = 72.0 / PIXELS_PER_INCH;

/// The pages of a PDF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Paper {
    /// 210 by 297 mm, with cut marks
    #[default]
    A4,
    /// 8.5 by 11 inches, with cut marks
    Letter,
    /// One card to a page, with its bleed, for a print shop
    Card,
}

/// How cards are printed.
#[derive(Clone, Debug, clap::Args)]
#[non_exhaustive]
pub struct Printing {
    /// The pages
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub paper: Paper,
    /// Follow each page with its backs, for a printer that turns it over the long edge
    #[arg(long)]
    pub duplex: bool,
    /// The resolution of pictures, gradients and effects; plain text and shapes are outlines
    #[arg(long, value_name = "N", default_value_t = Self::default().dpi, value_parser = clap::value_parser!(u32).range(36..=2400))]
    pub dpi: u32,
    /// Print this translation of the cards
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
}

impl Default for Printing {
    fn default() -> Self {
        Self { paper: Paper::A4, duplex: false, dpi: 300, language: None }
    }
}

/// What a PDF holds. `Display` gives a summary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Printed {
    /// Pages, with those of backs.
    pub pages: usize,
    /// The file's length.
    pub bytes: u64,
    /// Each size of card in millimetres, with how many there are of it, and how many fit a page.
    pub sizes: Vec<([f32; 2], usize, usize)>,
    /// Of the drawing of the cards, for its notes.
    pub report: Report,
}

/// Draws the cards of `build`'s folder, and writes a PDF of them in the place of its blob.
///
/// # Errors
///
/// Every fault in the cards. The last PDF is then untouched, as is any file that is not one of Deckle's.
pub fn print(build: &Build<'_>, printing: &Printing) -> Result<Printed, Faults> {
    let is_ours = |path: &std::path::Path| std::fs::read(path).is_ok_and(|bytes| File::is_one(&bytes));
    let output = Output::named(&build.output, build.force, is_ours)?;
    let print_run = PrintRun::new(
        printing.dpi.max(1) as f32,
        printing.language.clone(),
        printing.paper == Paper::Card,
        printing.duplex,
    );
    let report = build.proofs(&print_run)?;
    let proofs = print_run.finish();
    let fault = |cause: &str, help: &str| Err(Fault::new(build.dir.display(), cause).help(help).into());
    if proofs.is_empty() {
        let inner = build.dir.join("content");
        if inner.join("deckle.toml").is_file() {
            return fault("has no card to print", &format!("did you mean `{}`?", inner.display()));
        }
        let help = "cards come from a [[cards]] rule in the deckle.toml at the top of this folder, and their rows need copies";
        return fault("has no card to print", help);
    }
    if printing.duplex && proofs.iter().all(|proof| proof.back.is_none()) {
        return fault("has no card with a back", "give its [[cards]] rule a `back`, or leave out `--duplex`");
    }

    // In the order in which the sizes first come up.
    let mut piles: Vec<Vec<&Proof>> = Vec::new();
    for proof in &proofs {
        let is_alike =
            |pile: &Vec<&Proof>| (0..2).all(|axis| (pile[0].size[axis] - proof.size[axis]).abs() < 0.1);
        let copies = std::iter::repeat_n(proof, proof.copies as usize);
        match piles.iter().position(is_alike) {
            Some(at) => piles[at].extend(copies),
            None => piles.push(copies.collect()),
        }
    }
    let mut file = File::new(&output.path().file_stem().unwrap_or_default().to_string_lossy());
    let mut sizes = Vec::new();
    for pile in piles {
        let on_a_page = match printing.paper {
            Paper::A4 => sheets(&mut file, &pile, [210.0, 297.0], printing.duplex)?,
            Paper::Letter => sheets(&mut file, &pile, [215.9, 279.4], printing.duplex)?,
            Paper::Card => singles(&mut file, &pile, printing.duplex),
        };
        sizes.push((millimetres(pile[0]), pile.len(), on_a_page));
    }
    let (pages, bytes) = (file.pages(), file.finish(printing.duplex));
    prepare_folder(folder_of(output.path()))?;
    output.write(&bytes)?;
    Ok(Printed { pages, bytes: bytes.len() as u64, sizes, report })
}

/// Adds a `pile` of one size on `paper` of so many millimetres, and returns how many fit a sheet.
fn sheets(file: &mut File, pile: &[&Proof], paper: [f32; 2], duplex: bool) -> Result<usize, Fault> {
    let paper = paper.map(|side| side * POINTS_PER_MM);
    let grid = Grid::new(paper, pile[0].size.map(|side| side * POINTS_PER_PIXEL)).ok_or_else(|| {
        let [width, height] = millimetres(pile[0]);
        Fault::new(
            &pile[0].template,
            format!("makes a card of {width} by {height} mm, which does not fit the paper"),
        )
        .help("give its size, as in `width=\"63mm\" height=\"88mm\"`, or pass `--paper card`")
    })?;
    for cards in pile.chunks(grid.len()) {
        for is_back in sides(duplex) {
            let mut sketch = Sketch::default();
            for (index, proof) in cards.iter().enumerate() {
                draw(&mut sketch, proof, is_back, grid.place(index, is_back), 0.0);
            }
            if !is_back {
                grid.marks(cards.len(), &mut sketch);
            }
            file.page(sketch, paper, None);
        }
    }
    Ok(grid.len())
}

/// Adds a page for each of a `pile`, and returns that one fits it.
fn singles(file: &mut File, pile: &[&Proof], duplex: bool) -> usize {
    for (proof, is_back) in pile.iter().flat_map(|proof| sides(duplex).map(move |is_back| (proof, is_back))) {
        let [width, height, bleed] =
            [proof.size[0], proof.size[1], proof.bleed].map(|it| it * POINTS_PER_PIXEL);
        let (mut sketch, place) =
            (Sketch::default(), Transform::from_row(1.0, 0.0, 0.0, -1.0, bleed, bleed + height));
        draw(&mut sketch, proof, is_back, place, proof.bleed);
        file.page(
            sketch,
            [width, height].map(|side| side + 2.0 * bleed),
            Rect::from_xywh(bleed, bleed, width, height),
        );
    }
    1
}

/// Whether each page of a sheet is its back.
fn sides(duplex: bool) -> impl Iterator<Item = bool> {
    [false, true].into_iter().take(1 + usize::from(duplex))
}

/// Draws one side of a card, as far as `margin` pixels beyond its edges.
fn draw(sketch: &mut Sketch, proof: &Proof, is_back: bool, place: Transform, margin: f32) {
    let side: Option<&Arc<Object>> = if is_back { proof.back.as_ref() } else { Some(&proof.front) };
    let (Some(side), [width, height]) = (side, proof.size.map(|side| side + 2.0 * margin)) else { return };
    sketch.with(place.pre_scale(POINTS_PER_PIXEL, POINTS_PER_PIXEL), |sketch| {
        sketch.content.rect(-margin, -margin, width, height).clip_nonzero().end_path();
        sketch.add(side);
    });
}

fn millimetres(proof: &Proof) -> [f32; 2] {
    proof.size.map(|side| (side / PIXELS_PER_MM * 10.0).round() / 10.0)
}

impl fmt::Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ([width, height], count, on_a_page) in &self.sizes {
            writeln!(f, "  cards      {count} of {width} by {height} mm, {on_a_page} to a page")?;
        }
        self.report.write_remarks(f)?;
        write!(f, "  pages      {}\n  file       {}", self.pages, DecimalBytes(self.bytes))
    }
}
