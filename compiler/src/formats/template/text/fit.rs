//! `data-fit`: text that shrinks until it is no wider than a given width.

use roxmltree::Node;

use super::{MIDDLE, least_scale, measure};
use crate::formats::template::Slip;
use crate::formats::template::{Filled, Filler, Mode, Reader, Stencil, Tag};

pub struct Fit {
    tag: Tag,
    width: f32,
    min_size: Option<f32>,
    pub measure: Stencil,
}

impl Fit {
    pub fn new<'a, 't>(reader: &Reader<'a, 't>, node: Node<'a, 't>, tag: Tag) -> Self {
        Self {
            tag,
            width: reader.number(node, "data-fit").unwrap_or(f32::INFINITY),
            min_size: reader.number(node, "data-min-size"),
            measure: reader.stencil(&[node], Mode::Fit(node.id())),
        }
    }

    /// Writes the text's start tag.
    pub fn write(&self, filler: &Filler<'_>, out: &mut Filled) -> Result<(), Vec<Slip>> {
        let transform = self.shrink(filler)?;
        self.tag.write(filler, &transform, out).map_err(|slip| vec![slip])
    }

    fn shrink(&self, filler: &Filler<'_>) -> Result<String, Vec<Slip>> {
        let drawing = filler.load(&self.measure.fill(filler, &Filled::default())?)?;
        let Some(text) = measure::first_text(drawing.tree().root()) else { return Ok(String::new()) };
        let (area, chunk) = (text.bounding_box(), &text.chunks()[0]);
        let (scale, size) = (self.width / area.width(), chunk.spans()[0].font_size().get());
        if scale >= 1.0 {
            return Ok(String::new());
        }
        if scale < least_scale(self.min_size, size) {
            let column =
                self.measure.printed.iter().copied().max_by_key(|&column| filler.cells[column].len());
            let cause = format!(
                "the text is too long: to be {} wide, its size would be {:.1}",
                self.width,
                scale * size
            );
            return Err(vec![filler.slip(column, cause, "shorten it, or lower the text's `data-min-size`")]);
        }
        let (x, y) = (chunk.x().unwrap_or(0.0), chunk.y().unwrap_or(0.0) - MIDDLE * size);
        Ok(format!("matrix({scale} 0 0 {scale} {} {})", x * (1.0 - scale), y * (1.0 - scale)))
    }
}
