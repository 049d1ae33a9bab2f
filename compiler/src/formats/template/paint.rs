//! Draws a layer by itself, and reduces a card to layers that are only laid over each other.

use std::borrow::Cow;
use std::sync::Arc;

use resvg::tiny_skia::Transform;

use crate::config::SpriteSettings;
use crate::faults::Fault;
use crate::formats::svg::{Drawing, geometry, raster};
use crate::picture::{Alpha, Bitmap, Layer, Picture, blend};

/// One layer, ready to go on any card.
pub enum Drawn {
    /// For each tier, what it covers.
    Patches(Vec<Option<Layer<'static>>>),
    /// It blends with what is under it, so it is drawn on each card.
    Blending(Box<Drawing>),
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
            let mut layer = clear(at, area, is_crisp(&drawing));
            draw(&mut layer, &drawing, size, settings).map(|()| Some(layer))
        };
        tiers.iter().map(patch).collect::<Result<_, _>>().map(Self::Patches)
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Patches(patches) => patches.iter().flatten().map(|patch| patch.bitmap.pixels.len()).sum(),
            Self::Blending(drawing) => drawing.size().iter().product::<f32>() as usize * 4,
        }
    }

    fn patch(&self, tier: usize) -> Option<&Layer<'static>> {
        if let Self::Patches(patches) = self { patches[tier].as_ref() } else { None }
    }
}

fn scale(drawing: &Drawing, size: [u32; 2]) -> Transform {
    let [width, height] = drawing.size();
    Transform::from_scale(size[0] as f32 / width, size[1] as f32 / height)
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
            Painted::Layer(drawn) => match &**drawn {
                Drawn::Blending(drawing) => blend_in(&mut layers, drawing, size, settings)?,
                Drawn::Patches(_) => {
                    layers.extend(
                        drawn
                            .patch(tier)
                            .map(|layer| Layer { bitmap: Cow::Borrowed(&*layer.bitmap), ..*layer }),
                    );
                }
            },
            Painted::Group { matte, layers: inner } => {
                if let Some(matte) = matte.patch(tier) {
                    layers.extend(through(matte, &flat(inner, tier, size, settings)?));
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
fn merged(layers: &[Layer<'_>], at: [u32; 2], size: [u32; 2]) -> Layer<'static> {
    let mut canvas = clear(at, size, layers.iter().all(|layer| layer.is_crisp));
    layers.iter().for_each(|layer| combine(&mut canvas, layer, blend::over));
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
    let mut patch = merged(layers, at, area);
    let is_opaque = patch.bitmap.pixels.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == u8::MAX);
    if !is_opaque || area[0] * area[1] > size[0] * size[1] / 2 {
        patch = merged(&std::mem::take(layers), [0, 0], size);
    }
    patch.is_crisp &= is_crisp(drawing);
    draw(&mut patch, drawing, size, settings)?;
    layers.push(patch);
    Ok(())
}

/// `layers` as far as a `matte` shows them. They stay apart where it is opaque. Where it is partly so, they
/// must be put together first, and that rim is a further layer.
fn through(matte: &Layer<'_>, layers: &[Layer<'_>]) -> Vec<Layer<'static>> {
    let cut = |layers: &[Layer<'_>], rows: blend::Rows| {
        let ends =
            |layer: &Layer<'_>| [0, 1].map(|axis| [layer.at[axis], layer.at[axis] + layer.bitmap.size[axis]]);
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let [start, end] = [0, 1].map(|side| layers.iter().map(move |layer| ends(layer)[axis][side]));
            let [from, to] = ends(matte)[axis];
            [start.min().unwrap_or(0).max(from), end.max().unwrap_or(0).min(to)]
        });
        (left < right && top < bottom).then(|| {
            let mut layer = merged(layers, [left, top], [right - left, bottom - top]);
            combine(&mut layer, matte, rows);
            layer
        })
    };
    if layers.len() == 1 {
        return Vec::from_iter(cut(layers, blend::within));
    }
    let apart = layers.chunks(1).filter_map(|layer| cut(layer, blend::well_within));
    apart.chain(cut(layers, blend::on_rim)).collect()
}

fn clear(at: [u32; 2], size: [u32; 2], is_crisp: bool) -> Layer<'static> {
    Layer { at, bitmap: Cow::Owned(Bitmap::clear(size, Alpha::Premultiplied)), is_crisp }
}

/// The corner and the size of what a drawing can touch on a card of `size`.
fn covered(drawing: &Drawing, size: [u32; 2]) -> Option<([u32; 2], [u32; 2])> {
    let area = raster::touched(drawing.bounds()?, scale(drawing, size), size)?;
    Some(([area.x() as u32, area.y() as u32], [area.width(), area.height()]))
}

/// Whether it has text, which no loss may blur.
fn is_crisp(drawing: &Drawing) -> bool {
    drawing.tree().has_text_nodes()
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
