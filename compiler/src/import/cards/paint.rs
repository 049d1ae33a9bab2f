//! Draws a layer by itself, and lays drawn layers over each other.

use std::sync::Arc;

use resvg::tiny_skia::{IntRect, Transform};
use resvg::usvg::{BlendMode, Group, Node};

use crate::bake::{Alpha, Bitmap, Picture};
use crate::config::SpriteSettings;
use crate::fault::Fault;
use crate::import::svg::Drawing;

/// Pixels beyond a layer's bounds that smoothing and hairlines may touch.
const MARGIN: f32 = 2.0;

/// A part of a card at one tier, premultiplied.
pub struct Patch {
    area: IntRect,
    bitmap: Bitmap,
}

/// One layer, ready to go on any card.
pub enum Drawn {
    /// For each tier, what it covers.
    Patches(Vec<Option<Patch>>),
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
        if !is_lowest && blends(drawing.tree().root()) {
            return Ok(Self::Blending(Box::new(drawing)));
        }
        let patch = |&size: &[u32; 2]| {
            let covered = || {
                let area = drawing.bounds()?.transform(scale(&drawing, size))?.outset(MARGIN, MARGIN)?;
                area.intersect(&whole(size).to_rect())?.round_out()?.intersect(&whole(size))
            };
            let Some(mut patch) = covered().map(Patch::clear) else { return Ok(None) };
            patch.draw(&drawing, size, settings).map(|()| Some(patch))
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

    fn patch(&self, tier: usize) -> Option<&Patch> {
        if let Self::Patches(patches) = self { patches[tier].as_ref() } else { None }
    }
}

/// Whether something in `group` has a blend mode that reaches out of it.
fn blends(group: &Group) -> bool {
    group.children().iter().any(|node| match node {
        Node::Group(inner) => {
            inner.blend_mode() != BlendMode::Normal || !inner.should_isolate() && blends(inner)
        }
        _ => false,
    })
}

fn scale(drawing: &Drawing, size: [u32; 2]) -> Transform {
    let [width, height] = drawing.size();
    Transform::from_scale(size[0] as f32 / width, size[1] as f32 / height)
}

fn whole([width, height]: [u32; 2]) -> IntRect {
    IntRect::from_xywh(0, 0, width, height).expect("a tier has pixels, and fewer than an i32 can count")
}

/// A whole card at its tier of this place and `size`.
pub fn card(
    layers: &[Painted],
    tier: usize,
    size: [u32; 2],
    settings: &SpriteSettings<'_>,
) -> Result<Bitmap, Fault> {
    Ok(stack(layers, whole(size), tier, size, settings)?.bitmap)
}

fn stack(
    layers: &[Painted],
    area: IntRect,
    tier: usize,
    size: [u32; 2],
    settings: &SpriteSettings<'_>,
) -> Result<Patch, Fault> {
    let mut canvas = Patch::clear(area);
    for layer in layers {
        match layer {
            Painted::Layer(drawn) => match &**drawn {
                Drawn::Blending(drawing) => canvas.draw(drawing, size, settings)?,
                Drawn::Patches(_) => {
                    drawn.patch(tier).into_iter().for_each(|patch| canvas.combine(patch, over))
                }
            },
            Painted::Group { matte, layers } => {
                let Some(matte) = matte.patch(tier) else { continue };
                let mut group = stack(layers, matte.area, tier, size, settings)?;
                group.combine(matte, within);
                canvas.combine(&group, over);
            }
        }
    }
    Ok(canvas)
}

type Pixel = [u8; 4];

impl Patch {
    fn clear(area: IntRect) -> Self {
        Self { area, bitmap: Bitmap::clear([area.width(), area.height()], Alpha::Premultiplied) }
    }

    fn draw(
        &mut self,
        drawing: &Drawing,
        size: [u32; 2],
        settings: &SpriteSettings<'_>,
    ) -> Result<(), Fault> {
        let transform = scale(drawing, size).post_translate(-self.area.x() as f32, -self.area.y() as f32);
        drawing.render(transform, &mut self.bitmap, settings)
    }

    /// Calls `rows` with each row of this patch and of `other`, where the two overlap.
    fn combine(&mut self, other: &Self, rows: fn(&mut [Pixel], &[Pixel])) {
        let Some(both) = self.area.intersect(&other.area) else { return };
        let range = |area: IntRect, y: i32| {
            let start = (y - area.y()) as usize * area.width() as usize + (both.x() - area.x()) as usize;
            start..start + both.width() as usize
        };
        let (target, source) = (self.bitmap.pixels.as_chunks_mut().0, other.bitmap.pixels.as_chunks().0);
        for y in both.top()..both.bottom() {
            rows(&mut target[range(self.area, y)], &source[range(other.area, y)]);
        }
    }
}

/// Pixels that are looked at together, since most of a layer is all clear or all opaque.
const BLOCK: usize = 16;

/// Whether any of `block` is visible, and whether all of it is opaque.
fn coverage(block: &[Pixel]) -> (bool, bool) {
    let words = block.iter().map(|pixel| u32::from_le_bytes(*pixel));
    let (any, all) = words.fold((0, u32::MAX), |(any, all), word| (any | word, all & word));
    (any != 0, all >> 24 == 255)
}

fn over(target: &mut [Pixel], source: &[Pixel]) {
    for (target, source) in target.chunks_mut(BLOCK).zip(source.chunks(BLOCK)) {
        match coverage(source) {
            (false, _) => {}
            (_, true) => target.copy_from_slice(source),
            _ => {
                for (under, top) in target.iter_mut().zip(source) {
                    let rest = faded(*under, 255 - top[3]);
                    *under = std::array::from_fn(|channel| top[channel].saturating_add(rest[channel]));
                }
            }
        }
    }
}

fn within(target: &mut [Pixel], matte: &[Pixel]) {
    for (target, matte) in
        target.chunks_mut(BLOCK).zip(matte.chunks(BLOCK)).filter(|(_, matte)| !coverage(matte).1)
    {
        target.iter_mut().zip(matte).for_each(|(pixel, matte)| *pixel = faded(*pixel, matte[3]));
    }
}

fn faded(pixel: Pixel, alpha: u8) -> Pixel {
    pixel.map(|channel| ((u16::from(channel) * u16::from(alpha) + 127) / 255) as u8)
}
