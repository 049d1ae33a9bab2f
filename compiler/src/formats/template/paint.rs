//! Draws a layer by itself, and reduces a card to layers that are only laid over each other.

use std::borrow::Cow;
use std::sync::Arc;

use resvg::tiny_skia::Transform;
use resvg::usvg::{Group, Node};

use super::page::PdfLayer;
use crate::config::{Compression, SpriteSettings};
use crate::faults::Fault;
use crate::formats::svg::{Drawing, geometry, raster};
use crate::picture::{Alpha, Bitmap, Layer, Picture, blend};

/// One layer, ready to go on any card.
pub enum Drawn {
    /// For each tier, what it covers.
    Patches(Vec<Option<Layer<'static>>>),
    /// It blends with what is under it, so it is drawn on each card.
    Blending(Box<Drawing>),
    /// One of those, with what it is on paper.
    Printed(Box<Drawn>, PdfLayer),
}

/// The layers of one card.
pub enum Painted {
    Layer(Arc<Drawn>),
    /// Layers that are put together first, and then show as far as the matte is opaque.
    Group {
        matte: Arc<Drawn>,
        layers: Vec<Painted>,
    },
}

impl Drawn {
    /// `is_lowest` if nothing lies under it.
    pub fn new(
        drawing: Drawing,
        tiers: &[[u32; 2]],
        is_lowest: bool,
        settings: &SpriteSettings<'_>,
    ) -> Result<Self, Fault> {
        if !is_lowest && geometry::blends(drawing.tree().root()) {
            return Ok(Self::Blending(Box::new(drawing)));
        }
        let patch = |&size: &[u32; 2]| {
            let Some((at, area)) = covered(&drawing, size) else { return Ok(None) };
            let mut layer = clear(at, area, is_crisp(drawing.tree().root()));
            draw(&mut layer, &drawing, size, settings).map(|()| Some(layer))
        };
        tiers.iter().map(patch).collect::<Result<_, _>>().map(Self::Patches)
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Patches(patches) => patches.iter().flatten().map(|patch| patch.bitmap.pixels.len()).sum(),
            Self::Blending(drawing) => drawing.size().iter().product::<f32>() as usize * 4,
            Self::Printed(pixels, _) => pixels.bytes(),
        }
    }

    fn pixels(&self) -> &Self {
        if let Self::Printed(pixels, _) = self { pixels } else { self }
    }

    fn patch(&self, tier: usize) -> Option<&Layer<'static>> {
        if let Self::Patches(patches) = self.pixels() { patches[tier].as_ref() } else { None }
    }
}

fn scale(drawing: &Drawing, size: [u32; 2]) -> Transform {
    let [width, height] = drawing.size();
    Transform::from_scale(size[0] as f32 / width, size[1] as f32 / height).pre_concat(drawing.to_frame())
}

/// The layers of a card at its tier of this place and `size`, such that each is only laid over the last.
pub fn flat<'a>(
    painted: &'a [Painted],
    tier: usize,
    size: [u32; 2],
    settings: &SpriteSettings<'_>,
) -> Result<Vec<Layer<'a>>, Fault> {
    let mut layers = Vec::new();
    for part in painted {
        match part {
            Painted::Layer(drawn) => match drawn.pixels() {
                Drawn::Blending(drawing) => blend_in(&mut layers, drawing, size, settings)?,
                _ => layers.extend(drawn.patch(tier).map(|layer| Layer {
                    bitmap: Cow::Borrowed(&*layer.bitmap),
                    hash: Cow::Borrowed(&*layer.hash),
                    ..*layer
                })),
            },
            Painted::Group { matte, layers: inner } => {
                if let Some(matte) = matte.patch(tier) {
                    layers.extend(through(matte, &flat(inner, tier, size, settings)?, settings));
                }
            }
        }
    }
    Ok(layers)
}

/// The whole picture that `layers` make.
pub fn together(layers: &[Layer<'_>], size: [u32; 2]) -> Bitmap {
    merged(layers, [0, 0], size).bitmap.into_owned()
}

/// What `layers` make in the area of this corner and `size`.
fn merged<'l>(
    layers: impl IntoIterator<Item = &'l Layer<'l>>,
    at: [u32; 2],
    size: [u32; 2],
) -> Layer<'static> {
    let mut canvas = clear(at, size, false);
    layers.into_iter().for_each(|layer| combine(&mut canvas, layer, blend::over));
    canvas
}

/// Adds a drawing that blends with what is under it. What it comes to covers that, if it is opaque and small
/// enough to leave something worth sharing; otherwise all become one layer.
fn blend_in(
    layers: &mut Vec<Layer<'_>>,
    drawing: &Drawing,
    size: [u32; 2],
    settings: &SpriteSettings<'_>,
) -> Result<(), Fault> {
    let Some((at, area)) = covered(drawing, size) else { return Ok(()) };
    let mut patch = merged(&*layers, at, area);
    let is_opaque = patch.bitmap.pixels.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == u8::MAX);
    let takes_all = !is_opaque || area[0] * area[1] > size[0] * size[1] / 2;
    if takes_all {
        patch = merged(&*layers, [0, 0], size);
    }
    draw(&mut patch, drawing, size, settings)?;
    let mut alone = clear(at, area, is_crisp(drawing.tree().root()));
    if settings.compression == Compression::Lossy {
        draw(&mut alone, drawing, size, settings)?;
    }
    let made = split_crisp(patch, &layers.iter().chain([&alone]).collect::<Vec<_>>(), settings);
    layers.splice(if takes_all { 0 } else { layers.len() }.., made);
    Ok(())
}

/// `layers` as far as a `matte` shows them. They stay apart where it is opaque. Where it is partly so, they
/// must be put together first, and that rim is a further layer.
fn through(matte: &Layer<'_>, layers: &[Layer<'_>], settings: &SpriteSettings<'_>) -> Vec<Layer<'static>> {
    let cut = |layers: &[Layer<'_>], rows: blend::Rows| {
        let ends =
            |layer: &Layer<'_>| [0, 1].map(|axis| [layer.at[axis], layer.at[axis] + layer.bitmap.size[axis]]);
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let [start, end] = [0, 1].map(|side| layers.iter().map(move |layer| ends(layer)[axis][side]));
            let [from, to] = ends(matte)[axis];
            [start.min().unwrap_or(0).max(from), end.max().unwrap_or(0).min(to)]
        });
        if left >= right || top >= bottom {
            return Vec::new();
        }
        let mut layer = merged(layers, [left, top], [right - left, bottom - top]);
        combine(&mut layer, matte, rows);
        split_crisp(layer, &Vec::from_iter(layers), settings)
    };
    if layers.len() == 1 {
        return cut(layers, blend::within);
    }
    let apart = layers.chunks(1).flat_map(|layer| cut(layer, blend::well_within));
    apart.chain(cut(layers, blend::on_rim)).collect()
}

fn clear(at: [u32; 2], size: [u32; 2], is_crisp: bool) -> Layer<'static> {
    Layer {
        at,
        bitmap: Cow::Owned(Bitmap::clear(size, Alpha::Premultiplied)),
        is_crisp,
        hash: Cow::default(),
    }
}

/// The corner and the size of what a drawing can touch on a card of `size`.
fn covered(drawing: &Drawing, size: [u32; 2]) -> Option<([u32; 2], [u32; 2])> {
    let area = raster::touched(drawing.bounds()?, scale(drawing, size), size)?;
    Some(([area.x() as u32, area.y() as u32], [area.width(), area.height()]))
}

/// Whether it has anything but linked pictures: text, lines or flat colour, which no loss may blur.
fn is_crisp(group: &Group) -> bool {
    group.children().iter().any(|node| match node {
        Node::Group(inner) => is_crisp(inner),
        node => !matches!(node, Node::Image(_)),
    })
}

/// Parts a `layer` that was merged from `parts` in two that do not overlap: the squares in which a crisp part
/// has an edge, which must stay exact, and the rest.
fn split_crisp<'a>(
    mut layer: Layer<'a>,
    parts: &[&Layer<'_>],
    settings: &SpriteSettings<'_>,
) -> Vec<Layer<'a>> {
    const SIDE: usize = 4;
    const EDGE: u8 = 12;
    /// Pixels that are compared at once, since most are as their neighbours.
    const RUN: usize = 32;
    layer.is_crisp = parts.iter().all(|part| part.is_crisp);
    if layer.is_crisp || settings.compression != Compression::Lossy {
        return vec![layer];
    }
    let (width, size) = (layer.bitmap.size[0] as usize, layer.bitmap.size);
    let square = |at: usize| at / width / SIDE * width.div_ceil(SIDE) + at % width / SIDE;
    let mut has_edge = vec![false; square(layer.bitmap.pixels.len() / 4 - 1) + 1];
    for &part in parts.iter().filter(|part| part.is_crisp) {
        let alone = merged([part], layer.at, size).bitmap;
        let pixels = alone.pixels.as_chunks::<4>().0;
        for step in [1, width] {
            let runs = pixels.chunks(RUN).zip(pixels[step..].chunks(RUN));
            for (start, (run, next)) in (0..).step_by(RUN).zip(runs).filter(|(_, (run, next))| run != next) {
                for (at, (pixel, other)) in (start..).zip(run.iter().zip(next)) {
                    if pixel.iter().zip(other).any(|(a, b)| a.abs_diff(*b) > EDGE) {
                        (has_edge[square(at)], has_edge[square(at + step)]) = (true, true);
                    }
                }
            }
        }
    }
    if !has_edge.contains(&true) {
        return vec![layer];
    }
    let mut exact = clear(layer.at, size, true);
    let [from, to] =
        [&mut layer, &mut exact].map(|layer| layer.bitmap.to_mut().pixels.chunks_exact_mut(4 * width));
    for (y, (from, to)) in from.zip(to).enumerate() {
        let squares =
            from.chunks_mut(4 * SIDE).zip(to.chunks_mut(4 * SIDE)).zip(&has_edge[square(y * width)..]);
        squares.filter(|(_, has_edge)| **has_edge).for_each(|((from, to), _)| from.swap_with_slice(to));
    }
    vec![layer, exact]
}

fn draw(
    layer: &mut Layer<'_>,
    drawing: &Drawing,
    size: [u32; 2],
    settings: &SpriteSettings<'_>,
) -> Result<(), Fault> {
    let transform = scale(drawing, size).post_translate(-(layer.at[0] as f32), -(layer.at[1] as f32));
    drawing.render(transform, layer.bitmap.to_mut(), settings)
}

fn combine(layer: &mut Layer<'_>, other: &Layer<'_>, rows: blend::Rows) {
    let at = [0, 1].map(|axis| other.at[axis] as i32 - layer.at[axis] as i32);
    layer.bitmap.to_mut().combine(&other.bitmap, at, rows);
}
