//! Draws a layer by itself, and lays drawn layers over each other.

use std::sync::Arc;

use resvg::tiny_skia::{IntRect, Transform};

use crate::bake::{Alpha, Bitmap, Picture};
use crate::config::SpriteSettings;
use crate::fault::Fault;
use crate::import::svg::{Drawing, geometry};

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
        if !is_lowest && geometry::blends(drawing.tree().root()) {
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
fn coverage(block: &[Pixel; BLOCK]) -> (bool, bool) {
    let words = block.iter().map(|pixel| u32::from_le_bytes(*pixel));
    let (any, all) = words.fold((0, u32::MAX), |(any, all), word| (any | word, all & word));
    (any != 0, all >> 24 == 255)
}

fn over(target: &mut [Pixel], source: &[Pixel]) {
    let blend = |target: &mut [Pixel], source: &[Pixel]| {
        for (under, top) in target.iter_mut().zip(source) {
            *under = faded(*under, 255 - (u32::from_le_bytes(*top) >> 24));
        }
        let channels = target.as_flattened_mut().iter_mut().zip(source.as_flattened());
        channels.for_each(|(under, top)| *under = under.saturating_add(*top));
    };
    let ((blocks, rest), (tops, rest_of_top)) =
        (target.as_chunks_mut::<BLOCK>(), source.as_chunks::<BLOCK>());
    for (block, top) in blocks.iter_mut().zip(tops) {
        match coverage(top) {
            (false, _) => {}
            (_, true) => *block = *top,
            _ => blend(block, top),
        }
    }
    blend(rest, rest_of_top);
}

fn within(target: &mut [Pixel], matte: &[Pixel]) {
    for (pixel, matte) in target.iter_mut().zip(matte) {
        *pixel = faded(*pixel, u32::from_le_bytes(*matte) >> 24);
    }
}

/// `pixel` times `alpha` over 255, without branches, so that loops of it become vector code.
fn faded(pixel: Pixel, alpha: u32) -> Pixel {
    let pixel = u32::from_le_bytes(pixel);
    let [red_blue, green_alpha] = [pixel, pixel >> 8].map(|pair| (pair & 0x00ff_00ff) * alpha + 0x0080_0080);
    let divided = |pair: u32| (pair + ((pair >> 8) & 0x00ff_00ff)) & 0xff00_ff00;
    ((divided(red_blue) >> 8) | divided(green_alpha)).to_le_bytes()
}
