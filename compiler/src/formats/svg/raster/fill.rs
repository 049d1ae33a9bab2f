//! Paints a shape in one colour. Vello's sparse strips say how much of each pixel it covers.
//!
//! The whole of vello_cpu is not used, for three reasons. Its 256 levels of coverage make a blob of
//! flat art half as large again, its pixels differ between processors, and it draws seams in some
//! shapes: see [`Filler::is_true`].

use resvg::tiny_skia::{ColorU8, FillRule, Paint, Path, PathStroker, Rect, Stroke, Transform};
use vello_common::fearless_simd::Level;
use vello_common::geometry::RectU16;
use vello_common::peniko::Fill;
use vello_common::strip::{self, Strip, StripFillSegment};
use vello_common::tile::{Tile, Tiles};

use super::polygon::Polygon;
use super::{FRINGE, pixmap};
use crate::formats::svg::geometry;
use crate::picture::Bitmap;
use crate::picture::blend::{self, Pixel};

/// The side of a tile, in pixels.
const SIDE: usize = Tile::WIDTH as usize;

/// How far from the picture, in pixels, a shape may reach before 32-bit coverage loses precision.
const REACH: f32 = 32_768.0;

/// The most lines in a shape. Their tiles take memory, and tiny-skia needs none.
const MAX_LINES: usize = 1 << 18;

/// Parts that wind the same way may overlap, as the sides of a stroke do at a corner, until their
/// area is this many times the shape's. Past that, it probably goes over its own edges again.
const MOST_OVERLAP: f64 = 1.4;

#[derive(Clone, Copy)]
pub struct Ink {
    pub color: ColorU8,
    pub is_smooth: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Fill(FillRule),
    Stroke,
    /// A stroke under a pixel wide, which is all edge.
    Hairline,
}

/// The buffers that shapes share.
pub struct Filler {
    stroker: PathStroker,
    polygon: Polygon,
    tiles: Tiles,
    strips: Vec<Strip>,
    coverage: Vec<u8>,
}

/// Instructions that do not fuse multiplying and adding, as those of ARM64 and of later x86 do. That rounds
/// in another way, and a blob must not depend on the machine that built it.
const LEVEL: Level = cfg_select! {
    all(target_arch = "x86_64", not(target_feature = "fma")) => Level::baseline(),
    _ => Level::fallback(),
};

impl Default for Filler {
    fn default() -> Self {
        Self {
            stroker: PathStroker::new(),
            polygon: Polygon::default(),
            tiles: Tiles::new(LEVEL, 1, 1),
            strips: Vec::new(),
            coverage: Vec::new(),
        }
    }
}

impl Filler {
    pub fn fill(&mut self, path: &Path, rule: FillRule, ink: Ink, transform: Transform, target: &mut Bitmap) {
        let is_flat = path.bounds().width() == 0.0 || path.bounds().height() == 0.0;
        if !is_flat && !self.sparse(path, Kind::Fill(rule), ink, transform, target) {
            pixmap(target).fill_path(path, &ink.paint(), rule, transform, None);
        }
    }

    pub fn stroke(
        &mut self,
        path: &Path,
        stroke: &Stroke,
        ink: Ink,
        transform: Transform,
        target: &mut Bitmap,
    ) {
        let scale = PathStroker::compute_resolution_scale(&transform);
        let outline = match &stroke.dash {
            Some(dash) => {
                path.dash(dash, scale).and_then(|dashes| self.stroker.stroke(&dashes, stroke, scale))
            }
            None => self.stroker.stroke(path, stroke, scale),
        };
        let [x, y] = geometry::stretch(transform);
        let kind = if stroke.width * x.min(y) < 1.0 { Kind::Hairline } else { Kind::Stroke };
        if !outline.is_some_and(|outline| self.sparse(&outline, kind, ink, transform, target)) {
            pixmap(target).stroke_path(path, &ink.paint(), stroke, transform, None);
        }
    }

    /// Paints the shape, or returns `false` if it is one for tiny-skia.
    fn sparse(
        &mut self,
        path: &Path,
        kind: Kind,
        ink: Ink,
        transform: Transform,
        target: &mut Bitmap,
    ) -> bool {
        let within = |bounds: &Rect| {
            bounds.left().min(bounds.top()) > -REACH && bounds.right().max(bounds.bottom()) < REACH
        };
        let Some(bounds) = path.bounds().transform(transform).filter(within) else { return false };
        let size @ [width, height] = target.size.map(|side| (side as u16).next_multiple_of(Tile::WIDTH));
        if bounds.right().min(bounds.bottom()) < -FRINGE
            || bounds.left() > f32::from(width) + FRINGE
            || bounds.top() > f32::from(height) + FRINGE
        {
            return true;
        }
        if !ink.is_smooth || path.len() > MAX_LINES {
            return false;
        }
        self.polygon.set(path, transform);
        if self.polygon.lines.len() > MAX_LINES {
            return false;
        }
        let Self { polygon, tiles, strips, coverage, .. } = self;
        tiles.make_tiles_analytic_aa(LEVEL, &polygon.lines, width, height);
        tiles.sort_tiles();
        strips.clear();
        coverage.clear();
        let rule = if kind == Kind::Fill(FillRule::EvenOdd) { Fill::EvenOdd } else { Fill::NonZero };
        strip::render(LEVEL, tiles, strips, coverage, rule, None, &polygon.lines);
        if !self.is_true(kind, size) {
            return false;
        }
        if kind != Kind::Hairline {
            // Sixteen steps, as resvg has. Edges look the same as with more, and compress far better.
            self.coverage
                .iter_mut()
                .for_each(|level| *level = level.checked_add(8).map_or(255, |up| up & 0xf0));
        }
        let color = ink.color.premultiply();
        self.paint([color.red(), color.green(), color.blue(), color.alpha()], target);
        true
    }

    /// Whether the strips show the shape as it is. They sum area within each pixel, so where a shape
    /// meets its mirror image, the two cancel and leave a seam; where it lies on its own copy, the edge
    /// counts twice. Neither can be if the strips cover just the area that the outlines wind round.
    fn is_true(&self, kind: Kind, size: [u16; 2]) -> bool {
        let mut inside = 0;
        let bounds = RectU16::new(0, 0, size[0] / Tile::WIDTH, size[1] / Tile::HEIGHT);
        let add = |tiles: &mut u32, run: StripFillSegment| *tiles += u32::from(run.tile_x1 - run.tile_x0);
        strip::visit_strip_fill_segments(&self.strips, bounds, &mut inside, |_, _| (), add);
        let edges =
            self.coverage.chunks(256).map(|levels| levels.iter().map(|&level| u16::from(level)).sum::<u16>());
        let covered = f64::from(inside) * (SIDE * SIDE) as f64 + edges.map(f64::from).sum::<f64>() / 255.0;
        let (wound, rounding) = (self.polygon.wound_area(size), 0.25 + self.coverage.len() as f64 / 2048.0);
        (wound - covered).abs() <= rounding
            || wound < covered * MOST_OVERLAP
                && match kind {
                    Kind::Stroke | Kind::Hairline => true,
                    Kind::Fill(FillRule::Winding) => wound > covered && !self.polygon.runs_both_ways(),
                    Kind::Fill(FillRule::EvenOdd) => false,
                }
    }

    fn paint(&self, color: Pixel, target: &mut Bitmap) {
        let [width, height] = target.size.map(|side| side as usize);
        let in_tiles = RectU16::new(0, 0, width.div_ceil(SIDE) as u16, height.div_ceil(SIDE) as u16);
        let rows = |y: u16| (usize::from(y)..height).take(SIDE).map(|y| y * width);
        let columns = |x0: u16, x1: u16| usize::from(x0)..usize::from(x1).min(width);
        strip::visit_strip_fill_segments(
            &self.strips,
            in_tiles,
            &mut target.pixels.as_chunks_mut::<4>().0,
            |pixels, edge| {
                let columns = columns(edge.x0(), edge.x1());
                let coverage = self.coverage[edge.alpha_idx as usize..].as_chunks::<SIDE>().0;
                for (row, start) in rows(edge.y()).enumerate() {
                    blend::cover(&mut pixels[start..][columns.clone()], color, coverage, row);
                }
            },
            |pixels, inside| {
                let columns = columns(inside.x0(), inside.x1());
                rows(inside.y()).for_each(|start| blend::flood(&mut pixels[start..][columns.clone()], color));
            },
        );
    }
}

impl Ink {
    fn paint(self) -> Paint<'static> {
        let mut paint = Paint { anti_alias: self.is_smooth, ..Paint::default() };
        paint.set_color_rgba8(self.color.red(), self.color.green(), self.color.blue(), self.color.alpha());
        paint
    }
}
