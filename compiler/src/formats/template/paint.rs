//! Draws a layer by itself, and lays drawn layers over each other.

use std::sync::Arc;

use resvg::tiny_skia::{IntRect, Transform};

use crate::config::SpriteSettings;
use crate::faults::Fault;
use crate::formats::svg::{Drawing, geometry, raster};
use crate::picture::{Alpha, Bitmap, Picture, blend};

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
            let covered =
                drawing.bounds().and_then(|bounds| raster::touched(bounds, scale(&drawing, size), size));
            let Some(mut patch) = covered.map(Patch::clear) else { return Ok(None) };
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
                    drawn.patch(tier).into_iter().for_each(|patch| canvas.combine(patch, blend::over))
                }
            },
            Painted::Group { matte, layers } => {
                let Some(matte) = matte.patch(tier) else { continue };
                let mut group = stack(layers, matte.area, tier, size, settings)?;
                group.combine(matte, blend::within);
                canvas.combine(&group, blend::over);
            }
        }
    }
    Ok(canvas)
}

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

    fn combine(&mut self, other: &Self, rows: blend::Rows) {
        let at = [other.area.x() - self.area.x(), other.area.y() - self.area.y()];
        self.bitmap.combine(&other.bitmap, at, rows);
    }
}
