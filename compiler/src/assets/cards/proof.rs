//! One row's job when it is printed: its front and its back, as forms for a PDF.

use std::sync::{Arc, Mutex, PoisonError};

use resvg::tiny_skia::{Rect, Transform};

use super::card::Deck;
use crate::discover::File;
use crate::faults::{Fault, Level, lock};
use crate::formats::svg::print::shared_image;
use crate::formats::template::{Filler, page, paint};
use crate::job::Context;
use crate::picture::pdf::{Effects, Object, PIXELS_PER_INCH, PIXELS_PER_MM, Sketch};
use crate::picture::{edges, whole_pixels};

/// What shops usually ask for.
const USUAL_BLEED: f32 = 3.0 * PIXELS_PER_MM;

/// The most pixels along a card whose edges are extended. Those are only cut off.
const MAX_EXTENDED: f32 = 2048.0;

/// A side that is longer than this was probably meant as pixels, if it has no unit.
const LARGE: f32 = 160.0 * PIXELS_PER_MM;

/// Says how cards are to be printed, and gathers them.
pub struct PrintRun {
    pub dpi: f32,
    /// That of the rules that have it.
    pub language: Option<String>,
    needs_bleed: bool,
    needs_backs: bool,
    proofs: Mutex<Vec<(usize, Proof)>>,
}

/// A card for paper. Lengths are in CSS pixels, and each side starts at the card's top left.
pub struct Proof {
    pub template: String,
    pub size: [f32; 2],
    /// How far the sides go on beyond that.
    pub bleed: f32,
    pub copies: u32,
    pub front: Arc<Object>,
    pub back: Option<Arc<Object>>,
}

impl PrintRun {
    pub fn new(dpi: f32, language: Option<String>, needs_bleed: bool, needs_backs: bool) -> Self {
        Self { dpi, language, needs_bleed, needs_backs, proofs: Mutex::default() }
    }

    /// The cards that have copies, in the order of the rules and their rows.
    pub fn finish(self) -> Vec<Proof> {
        let mut proofs = self.proofs.into_inner().unwrap_or_else(PoisonError::into_inner);
        proofs.sort_by_key(|(order, _)| *order);
        proofs.into_iter().map(|(_, proof)| proof).collect()
    }
}

impl Deck<'_> {
    /// Gives `press` the card of the row at `index`, whose template is `file`.
    pub fn proof(
        &self,
        cx: &Context<'_>,
        print_run: &PrintRun,
        order: usize,
        index: usize,
        file: &File,
    ) -> Result<(), Fault> {
        let copies = self.copies[index];
        if copies == 0 {
            return Ok(());
        }
        let filler = self.front(cx, index, file)?;
        let Ok(outline) =
            filler.template.outline(&filler).map_err(|cell_faults| self.report(cx, index, cell_faults))
        else {
            return Ok(());
        };
        let size = outline.size;
        if size.iter().any(|&side| side > LARGE) && filler.template.is_in_pixels {
            let [width, height] = size.map(|side| side + 2.0 * self.page.bleed);
            let message = format!(
                "its size is in pixels, which print at 96 to an inch; for a playing card, give it \
                 `width=\"63mm\" height=\"88mm\"`, and `viewBox=\"0 0 {width} {height}\"` if it has none"
            );
            cx.note(Level::Warning, &file.path, message);
        }
        let bleed = match (print_run.needs_bleed, self.page.bleed > 0.0) {
            (false, _) => 0.0,
            (true, true) => self.page.bleed,
            (true, false) => USUAL_BLEED,
        };
        let side = |filler: &Filler<'_>| self.side(filler, index, size, bleed, print_run.dpi);
        let Some(front) = side(&filler)? else { return Ok(()) };
        let back =
            if print_run.needs_backs { self.with_back(&filler, index, size, side)?.flatten() } else { None };
        let proof = Proof { template: file.path.clone(), size, bleed, copies, front, back };
        lock(&print_run.proofs).push((order, proof));
        Ok(())
    }

    /// One side of a card of `size`, with its edges extended if its page lacks the `bleed`. `None` if it is at fault.
    fn side(
        &self,
        filler: &Filler<'_>,
        index: usize,
        size: [f32; 2],
        bleed: f32,
        dpi: f32,
    ) -> Result<Option<Arc<Object>>, Fault> {
        let (template, report) = (filler.template, |cell_faults| self.report(filler.cx, index, cell_faults));
        let Ok(card) = template.outline(filler).map(|outline| outline.frame).map_err(report) else {
            return Ok(None);
        };
        let (scale, density) =
            (template.page.scale(card), (dpi / PIXELS_PER_INCH).min(MAX_EXTENDED / size[0].max(size[1])));
        let lacks_bleed =
            bleed > 0.0 && (template.page.bleed == 0.0 || card.x().min(card.y()) < 0.99 * bleed * scale);
        let pixels = lacks_bleed.then(|| whole_pixels(size.map(|side| side * density)));
        let Ok(layers) = template.layers(filler, pixels.as_slice()).map(|it| it.shown).map_err(report) else {
            return Ok(None);
        };

        let rect = |[x, y]: [f32; 2]| {
            Rect::from_ltrb(-x, -y, size[0] + x, size[1] + y).ok_or_else(|| filler.file.fault("is too large"))
        };
        let mut sketch = Sketch::default();
        if let Some(pixels) = pixels {
            let margin = (bleed * density).ceil() as u32 + 1;
            let whole = paint::together(&paint::flat(&layers, 0, pixels, filler.settings)?, pixels);
            let image = shared_image(filler.cx, edges::surround(&whole, margin), false);
            let area = rect([0, 1].map(|axis| margin as f32 * size[axis] / pixels[axis] as f32))?;
            sketch.picture(&image, area, Transform::identity());
        }
        let area = if lacks_bleed { card } else { template.page.printed(card) };
        let to_front = Transform::from_scale(1.0 / scale, 1.0 / scale).pre_translate(-card.x(), -card.y());
        sketch.with(to_front, |sketch| sketch.apart(page::sketch(&layers, area), area, &Effects::default()));
        Ok(Some(sketch.form(rect([bleed; 2])?)))
    }
}
