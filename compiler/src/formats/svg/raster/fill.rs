//! Paints one shape with a colour, a gradient or a bitmap.

use std::cell::RefCell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u16x16, u32x8};
use resvg::tiny_skia::{Path, PathSegment, PathStroker, Point, Stroke, Transform};

use super::cover::{BLOCK, Cover, Edge, Kind};
use super::gradient::Gradient;
use super::polygon::Polygon;
use super::texture::Texture;
use super::touched;
use crate::formats::svg::geometry;
use crate::picture::Bitmap;
use crate::picture::blend::Pixel;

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
    let (path, transform) =
        near.as_ref().map_or((path, transform), |near| (near, transform.pre_translate(x, y)));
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
    let (width, corner) = (target.size[0] as usize, [area.x() as u32, area.y() as u32]);
    let pixels = &mut target.pixels.as_chunks_mut().0[corner[1] as usize * width + corner[0] as usize..];
    row.resize(row.len().max(size[0] as usize + BLOCK), [0; 4]);
    cover.shape(&mut polygon.lines, manner, size, |edges| {
        let shade: &mut dyn FnMut([u32; 2], &mut [Pixel]) = match &mut ink {
            Ink::Color(color) => {
                return dispatch!(Level::new(), simd => solid(simd, edges, *color, pixels, width));
            }
            Ink::Gradient(gradient) => &mut |at, row| gradient.row(at, row),
            Ink::Texture(texture) => &mut |at, row| texture.row(at, row),
        };
        let shade = &mut |[x, y]: [u32; 2], row: &mut [Pixel]| shade([corner[0] + x, corner[1] + y], row);
        dispatch!(Level::new(), simd => shaded(simd, edges, shade, &mut row, pixels, width));
    });
    SCRATCH.set(Scratch { polygon, cover, row });
}

/// `pixels` are those of a target of this `width`, from the corner of the shape's area on.
#[inline(always)]
fn solid<S: Simd>(simd: S, edges: &[Edge], color: Pixel, pixels: &mut [Pixel], width: usize) {
    let colors = u32x8::splat(simd, u32::from_ne_bytes(color)).to_bytes();
    for (index, edge) in edges.iter().enumerate() {
        let pixels = &mut pixels[edge.y as usize * width + edge.x as usize..];
        lay(faded(colors, edge.levels.simd_into(simd)), pixels);
        if edge.after != 0 {
            let gap = pixels[BLOCK..(edges[index + 1].x - edge.x) as usize].as_chunks_mut::<BLOCK>().0;
            if edge.after == 255 && color[3] == 255 {
                gap.fill([color; BLOCK]);
            } else {
                let colors = faded(colors, edge.after.simd_into(simd));
                for block in gap {
                    lay(colors, block);
                }
            }
        }
    }
}

/// `shade` fills a part of `row` with the colours that start at a pixel of the area.
#[inline(always)]
fn shaded<S: Simd>(
    simd: S,
    edges: &[Edge],
    shade: &mut dyn FnMut([u32; 2], &mut [Pixel]),
    row: &mut [Pixel],
    pixels: &mut [Pixel],
    width: usize,
) {
    for stretch in edges.chunk_by(|edge, _| edge.after != 0) {
        let (first, last) = (&stretch[0], &stretch[stretch.len() - 1]);
        let start = first.x as usize + first.levels.iter().take_while(|level| **level == 0).count();
        let end = last.x as usize + last.levels.iter().rposition(|level| *level != 0).map_or(0, |at| at + 1);
        shade([start as u32, first.y], &mut row[start..end.max(start)]);
        let pixels = &mut pixels[first.y as usize * width..];
        for (index, edge) in stretch.iter().enumerate() {
            let mut levels = edge.levels.simd_into(simd);
            for x in (edge.x..stretch.get(index + 1).map_or(edge.x + 1, |next| next.x)).step_by(BLOCK) {
                let colors = u8x32::from_slice(simd, row[x as usize..][..BLOCK].as_flattened());
                lay(faded(colors, levels), &mut pixels[x as usize..]);
                levels = edge.after.simd_into(simd);
            }
        }
    }
}

/// A block of `pixels`, each times its level over 255.
#[inline(always)]
fn faded<S: Simd>(pixels: u8x32<S>, levels: u32x8<S>) -> u8x32<S> {
    let (pairs, levels): (u16x16<S>, u16x16<S>) = (pixels.bitcast(), (levels | levels << 16).bitcast());
    let (low, high) = ((pairs & 255) * levels + 128, (pairs >> 8) * levels + 128);
    ((low + (low >> 8)) >> 8 | (high + (high >> 8)) & 0xff00).to_bytes()
}

/// Lays a block over the first of `pixels`. What reaches past the area's side is clear, so it may run on into
/// the next row, and only the target's end cuts it short.
#[inline(always)]
fn lay<S: Simd>(top: u8x32<S>, pixels: &mut [Pixel]) {
    let (bytes, mut last) = (pixels.as_flattened_mut(), [0; 4 * BLOCK]);
    if let Some(block) = bytes.first_chunk_mut() {
        return over(top, block);
    }
    last[..bytes.len()].copy_from_slice(bytes);
    over(top, &mut last);
    bytes.copy_from_slice(&last[..bytes.len()]);
}

#[inline(always)]
fn over<S: Simd>(top: u8x32<S>, block: &mut [u8; 4 * BLOCK]) {
    let under = faded(u8x32::load_array(top.simd, *block), !top.bitcast::<u32x8<S>>() >> 24);
    *block = top.saturating_add(under).to_array();
}
