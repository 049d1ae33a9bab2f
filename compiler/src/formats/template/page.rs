//! Where a card lies on its template's page, and its layers for a PDF.

use std::sync::Arc;

use resvg::tiny_skia::{Rect, Transform};

use super::Filler;
use super::paint::{Drawn, Painted};
use crate::faults::Fault;
use crate::formats::svg::{Drawing, print};
use crate::picture::check_size;
use crate::picture::pdf::{Effects, Object, PIXELS_PER_INCH, PIXELS_PER_MM, Sketch};

/// More than any shop asks for.
const MAX_BLEED: f32 = 7.0 * PIXELS_PER_MM;

/// What a rule says of a template's page. Lengths are in the pixels of the card's front.
#[derive(Clone, Copy, Debug, Default)]
pub struct Page {
    /// The margin round the card.
    pub bleed: f32,
    /// For a back, the size of the card.
    pub front: Option<[f32; 2]>,
    /// If it is to be printed, the resolution.
    pub dpi: Option<f32>,
}

/// A layer for a PDF.
pub enum PdfLayer {
    Form(Arc<Object>),
    Matte(Effects),
}

impl Page {
    /// The part of a page of `size` that is the card, or why there is none and what to do.
    ///
    /// A back covers its front. It may have a bleed or not, which its size tells, or else its shape.
    pub fn card(&self, size: [f32; 2]) -> Result<Rect, (String, &'static str)> {
        let slant = |[width, height]: [f32; 2]| {
            if width.max(height) > 1.05 * width.min(height) { width - height } else { 0.0 }
        };
        let card = match self.front {
            None => size.map(|side| side - 2.0 * self.bleed),
            Some(front) if slant(front) * slant(size) < 0.0 => {
                let cause = "is a back that lies the other way from its card, so much of it would be cut off";
                return Err((cause.into(), "turn it by a quarter"));
            }
            Some(front) if self.is_true_to_size(front, size) => front,
            Some(front) => {
                let scales = |margin: f32| [0, 1].map(|axis| size[axis] / (front[axis] + 2.0 * margin));
                let misfit = |[x, y]: [f32; 2]| x.max(y) / x.min(y);
                let (with, without) = (scales(self.bleed), scales(0.0));
                let [x, y] = if misfit(without) < misfit(with) - 1e-4 { without } else { with };
                front.map(|side| side * x.min(y))
            }
        };
        let [x, y] = [0, 1].map(|axis| (size[axis] - card[axis]) / 2.0);
        Rect::from_xywh(x, y, card[0], card[1]).filter(|_| card[0].min(card[1]) > 0.0).ok_or_else(|| {
            let [width, height] = size.map(|side| side / PIXELS_PER_MM);
            let cause =
                format!("is {width:.1} by {height:.1} mm, of which the rule's `bleed` leaves nothing");
            (cause, "give its `width` and `height` in `mm`, with the bleed")
        })
    }

    /// Whether a `back` is as large as its `front`, with or without an even margin. Any larger square has one, so
    /// there it must be the rule's.
    fn is_true_to_size(&self, front: [f32; 2], back: [f32; 2]) -> bool {
        let ([x, y], is_near) =
            ([0, 1].map(|axis| (back[axis] - front[axis]) / 2.0), |a: f32, b: f32| (a - b).abs() < 0.05);
        let is_bleed =
            is_near(x, self.bleed) || !is_near(front[0], front[1]) && (0.0..MAX_BLEED).contains(&x);
        is_near(x, y) && (is_near(x, 0.0) || is_bleed)
    }

    /// Paper and backs keep the row's own values.
    pub fn has_live_text(&self) -> bool {
        self.front.is_none() && self.dpi.is_none()
    }

    /// The page's own pixels to each of the front's.
    pub fn scale(&self, card: Rect) -> f32 {
        self.front.map_or(1.0, |front| card.width() / front[0])
    }

    /// The `card` with its bleed.
    pub fn printed(&self, card: Rect) -> Rect {
        let margin = self.bleed * self.scale(card);
        card.outset(margin, margin).unwrap_or(card)
    }

    /// What a layer or a matte is on paper, if it is to be printed.
    pub fn pdf_layer(
        &self,
        filler: &Filler<'_>,
        drawing: &Drawing,
        is_matte: bool,
    ) -> Result<Option<PdfLayer>, Fault> {
        let Some(dpi) = self.dpi else { return Ok(None) };
        let (area, scale) =
            (self.printed(drawing.frame()), dpi / PIXELS_PER_INCH / self.scale(drawing.frame()));
        check_size([area.width(), area.height()].map(|side| f64::from(side * scale))).map_err(|cause| {
            let fault = filler.file.fault(format!("at {dpi} dpi, makes a card that {cause}"));
            fault.help("give its `width` and `height` in `mm`, or lower `--dpi`")
        })?;
        let sketch = || print::form(filler.cx, drawing, area, scale, filler.settings);
        if !is_matte {
            return Ok(Some(PdfLayer::Form(sketch()?.form(area))));
        }
        Ok(Some(PdfLayer::Matte(
            match print::effects_on_one_shape(drawing.tree().root(), Transform::identity()) {
                Some(effects) => effects,
                None => Effects { mask: Some(sketch()?.group(area)), ..Effects::default() },
            },
        )))
    }
}

/// The layers of a card that is to be printed, which keep within `area`.
pub fn sketch(painted: &[Painted], area: Rect) -> Sketch {
    let mut all = Sketch::default();
    for part in painted {
        let (Painted::Layer(drawn) | Painted::Group { matte: drawn, .. }) = part;
        match (&**drawn, part) {
            (Drawn::Printed(_, PdfLayer::Form(form)), _) => all.add(form),
            (Drawn::Printed(_, PdfLayer::Matte(effects)), Painted::Group { layers, .. }) => {
                all.apart(sketch(layers, area), area, effects)
            }
            _ => {}
        }
    }
    all
}
