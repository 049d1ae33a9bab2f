//! Paints one shape with a colour, a gradient or a bitmap.

use std::cell::RefCell;

use resvg::tiny_skia::{IntRect, Path, PathSegment, PathStroker, Point, Stroke, Transform};

use super::cover::{Cover, Edge, Kind};
use super::gradient::Gradient;
use super::polygon::Polygon;
use super::texture::Texture;
use super::touched;
use crate::formats::svg::geometry;
use crate::picture::Bitmap;
use crate::picture::blend::{self, Pixel};

pub enum Ink<'a> {
    /// Premultiplied.
    Color(Pixel),
    Gradient(Gradient<'a>),
    Texture(Texture<'a>),
}

/// The buffers that shapes share.
#[derive(Default)]
struct Scratch {
    polygon: Polygon,
    cover: Cover,
    row: Vec<Pixel>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
    static STROKER: RefCell<PathStroker> = RefCell::default();
}

/// The shape that a stroke paints, with the transform that places it.
pub fn outline(path: &Path, stroke: &Stroke, transform: Transform) -> Option<(Path, Transform, Kind)> {
    // Far from the origin, as on a surveyor's map, a float cannot tell the sides of a stroke apart.
    let (x, y) = (path.bounds().x(), path.bounds().y());
    let is_far = x.abs().max(y.abs()) > 1e5 * stroke.width;
    let near = is_far.then(|| path.clone().transform(Transform::from_translate(-x, -y))).flatten();
    let (path, transform) = near.as_ref().map_or((path, transform), |near| (near, transform.pre_translate(x, y)));
    let scale = PathStroker::compute_resolution_scale(&transform);
    let outline = STROKER.with_borrow_mut(|stroker| match &stroke.dash {
        Some(dash) => stroker.stroke(&path.dash(dash, scale)?, stroke, scale),
        None => stroker.stroke(path, stroke, scale),
    });
    let [x, y] = geometry::stretch(transform);
    Some((outline?, transform, if stroke.width * x.min(y) < 1.0 { Kind::Hairline } else { Kind::Stroke }))
}

/// Whether a part of `path` starts at a point of another, as do the cells of a grid that were combined.
pub fn shares_edges(path: &Path) -> bool {
    let bits = |point: Point| [point.x, point.y].map(f32::to_bits);
    let start = |segment| if let PathSegment::MoveTo(point) = segment { Some(bits(point)) } else { None };
    if path.segments().filter_map(start).nth(1).is_none() {
        return false;
    }
    let mut starts: Vec<_> = path.segments().filter_map(start).collect();
    starts.sort_unstable();
    let mut own = None;
    starts.windows(2).any(|pair| pair[0] == pair[1])
        || path.segments().any(|segment| {
            own = start(segment).or(own);
            matches!(segment, PathSegment::LineTo(end) if Some(bits(end)) != own && starts.binary_search(&bits(end)).is_ok())
        })
}

/// `manner` is its kind, and whether its edges are smooth.
pub fn shape(path: &Path, manner: (Kind, bool), mut ink: Ink<'_>, transform: Transform, target: &mut Bitmap) {
    let Some(area) = touched(path.bounds(), transform, target.size) else { return };
    let size = [area.width(), area.height()];
    // Taken, so that a panic leaves no cells behind for the next shape.
    let Scratch { mut polygon, mut cover, mut row } = SCRATCH.take();
    polygon.set(path, transform.post_translate(-area.x() as f32, -area.y() as f32), size);
    cover.shape(&mut polygon.lines, manner, size, |edges| match &mut ink {
        Ink::Color(color) => plain(edges, *color, area, target),
        Ink::Gradient(gradient) => {
            shaded(edges, &mut |at, row| gradient.row(at, row), area, target, &mut row)
        }
        Ink::Texture(texture) => shaded(edges, &mut |at, row| texture.row(at, row), area, target, &mut row),
    });
    SCRATCH.set(Scratch { polygon, cover, row });
}

fn plain(edges: &[Edge], color: Pixel, area: IntRect, target: &mut Bitmap) {
    let width = target.size[0] as usize;
    let pixels = &mut target.pixels.as_chunks_mut().0[area.y() as usize * width + area.x() as usize..];
    for (index, edge) in edges.iter().enumerate().filter(|(_, edge)| edge.x < area.width()) {
        let at = edge.y as usize * width + edge.x as usize;
        pixels[at] = blend::under(pixels[at], blend::faded(color, edge.level.into()));
        let gap = edges.get(index + 1).map_or(0, |next| next.x.saturating_sub(edge.x + 1) as usize);
        if gap * usize::from(edge.after) != 0 {
            blend::flood(&mut pixels[at + 1..][..gap], blend::faded(color, edge.after.into()));
        }
    }
}

/// `shade` fills a `row` with the colours that start at a pixel of the target.
fn shaded(
    edges: &[Edge],
    shade: &mut dyn FnMut([u32; 2], &mut [Pixel]),
    area: IntRect,
    target: &mut Bitmap,
    row: &mut Vec<Pixel>,
) {
    row.resize(row.len().max(area.width() as usize + 1), [0; 4]);
    for stretch in edges.chunk_by(|edge, next| edge.after != 0 || (edge.x + 1, edge.y) == (next.x, next.y)) {
        let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
        let columns = first.x as usize..(last.x as usize + 1).min(area.width() as usize);
        let [x, y] = [area.x() as u32 + first.x, area.y() as u32 + first.y];
        shade([x, y], &mut row[columns.clone()]);
        for (index, edge) in stretch.iter().enumerate() {
            let at = edge.x as usize;
            row[at] = blend::faded(row[at], edge.level.into());
            if let Some(next) = stretch.get(index + 1) {
                blend::fade(&mut row[at + 1..next.x as usize], edge.after);
            }
        }
        let start = y as usize * target.size[0] as usize + x as usize;
        blend::over(&mut target.pixels.as_chunks_mut().0[start..][..columns.len()], &row[columns]);
    }
}
