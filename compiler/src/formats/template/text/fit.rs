//! `data-fit`: text that shrinks until it is no wider than a given width, and no longer than its path.

use kurbo::{PathEl, Shape};
use resvg::tiny_skia::{PathSegment, Transform};
use resvg::usvg::{TextAnchor, TextFlow};
use roxmltree::Node;

use super::{DRAFT_SCALE, MIDDLE, least_scale, measure};
use crate::formats::svg::text::SCALE;
use crate::formats::svg::{Drawing, geometry, markup};
use crate::formats::template::CellFault;
use crate::formats::template::live::Source;
use crate::formats::template::{Filled, Filler, Mode, Reader, Stencil, Tag};

pub struct Fit {
    tag: Tag,
    width: f32,
    min_size: Option<f32>,
    pub measure: Stencil,
    /// There is one if the text is on a path.
    path: Option<Stencil>,
    /// Whether all of it is live, so that a game shrinks it.
    is_live: bool,
}

impl Fit {
    pub fn new<'a, 't>(reader: &Reader<'a, 't>, node: Node<'a, 't>, tag: Tag) -> Self {
        let is_on_path = node.children().any(|child| markup::tag(child) == "textPath");
        let fits =
            |(node, pattern, _)| Source::new(reader, node, &pattern).is_some_and(|source| source.fits());
        Self {
            tag,
            is_live: reader.texts(node).into_iter().any(fits),
            path: is_on_path.then(|| reader.stencil(&[node], Mode::Path(node.id()))),
            width: reader.length(node, "data-fit").unwrap_or(f32::INFINITY),
            min_size: reader.length(node, "data-min-size"),
            measure: reader.stencil(&[node], Mode::Fit(node.id())),
        }
    }

    /// Writes the text's start tag.
    pub fn write(&self, filler: &Filler<'_>, out: &mut Filled) -> Result<(), Vec<CellFault>> {
        let written = match if self.is_live && filler.hides_live { None } else { self.shrink(filler)? } {
            None => self.tag.write(filler, "", out),
            // The path stays as it is, so only the letters shrink.
            Some((scale, _)) if self.path.is_some() => {
                self.tag.clone().with(SCALE, scale).write(filler, "", out)
            }
            Some((scale, [x, y])) => {
                let transform =
                    format!("matrix({scale} 0 0 {scale} {} {})", x * (1.0 - scale), y * (1.0 - scale));
                self.tag.write(filler, &transform, out)
            }
        };
        written.map_err(|cell_fault| vec![cell_fault])
    }

    /// How far it has to shrink, and about which point.
    fn shrink(&self, filler: &Filler<'_>) -> Result<Option<(f32, [f32; 2])>, Vec<CellFault>> {
        let load = |stencil: &Stencil| filler.load(&stencil.fill(filler, &Filled::default())?);
        let (drawing, on_path) = (load(&self.measure)?, self.path.as_ref().map(load).transpose()?);
        let Some(text) = measure::first_text(drawing.tree().root()) else { return Ok(None) };
        let width = on_path.as_ref().and_then(room).map_or(self.width, |room| room.min(self.width));
        let (area, chunk) = (text.bounding_box(), &text.chunks()[0]);
        let (scale, size) = (width / area.width(), chunk.spans()[0].font_size().get());
        if scale >= 1.0 {
            return Ok(None);
        }
        let column = self.measure.printed.iter().copied().max_by_key(|&column| filler.cells[column].len());
        if scale < least_scale(self.min_size, size) && !filler.misfits.contains(&column) {
            let cause =
                format!("the text is too long: to be {width:.0} wide, its size would be {:.1}", scale * size);
            return Err(filler.misfit(column, cause, "shorten it, or lower the text's `data-min-size`"));
        }
        let scale = scale.max(DRAFT_SCALE.min(least_scale(self.min_size, size)));
        filler.shrunk(column, scale);
        Ok(Some((scale, [chunk.x().unwrap_or(0.0), chunk.y().unwrap_or(0.0) - MIDDLE * size])))
    }
}

/// How long the text in `drawing` can be, from where it is anchored on its path.
fn room(drawing: &Drawing) -> Option<f32> {
    let chunk = measure::first_text(drawing.tree().root())?.chunks().first()?;
    let TextFlow::Path(flow) = chunk.text_flow() else { return None };
    let is_closed = flow.path().segments().any(|segment| segment == PathSegment::Close);
    let outline = geometry::outline(flow.path(), Transform::identity());
    let outline: kurbo::BezPath =
        outline.iter().filter(|part| is_closed || *part != PathEl::ClosePath).collect();
    let before = flow.start_offset() + chunk.x().unwrap_or(0.0);
    let after = outline.perimeter(0.01) as f32 - before;
    Some(match chunk.anchor() {
        TextAnchor::Start => after,
        TextAnchor::Middle => 2.0 * before.min(after),
        TextAnchor::End => before,
    })
}
