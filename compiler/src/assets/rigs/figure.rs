//! A pose in a skin, as a picture that can be drawn at any size.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use deckle_runtime::armature::{Armature, Blend, DEFAULT_SKIN, Pose, Skin, Tint};
use serde::Serialize;

use super::Rigs;
use super::parts::Source;
use crate::config::SpriteSettings;
use crate::discover::nfc;
use crate::faults::{Fault, nearby};
use crate::job::{Context, Runner};
use crate::picture::triangles::{self, Brush, Canvas};
use crate::picture::{Bitmap, Picture, whole_pixels};

/// The topic whose facts are the outlines of figures.
const FIGURES: &str = "figures";

/// The longest side at which one part is drawn.
const MAX_PART_SIDE: f32 = 4096.0;

pub struct Figure {
    outline: Outline,
    /// By sprite.
    art: BTreeMap<String, Arc<dyn Picture>>,
}

/// All of a figure but the contents of its files.
#[derive(Serialize)]
struct Outline {
    bounds: [f32; 4],
    layers: Vec<Layer>,
}

#[derive(Serialize)]
struct Layer {
    sprite: String,
    source: Source,
    vertices: Vec<[f32; 2]>,
    uvs: Vec<[f32; 2]>,
    triangles: Vec<u16>,
    tint: Tint,
    blend: Blend,
}

impl Rigs {
    /// The figure `wanted`, which is the name of a pose, and perhaps `#` and a skin. Faults
    /// name the file `from`.
    pub fn figure(&self, cx: &Context<'_>, from: &str, wanted: &str) -> Result<Figure, Fault> {
        cx.fact(FIGURES, wanted);
        let outline = self.outline(from, wanted)?;
        let art = outline
            .layers
            .iter()
            .map(|layer| Ok((layer.sprite.clone(), self.sources.art(cx, &layer.sprite)?)));
        Ok(Figure { art: art.collect::<Result<_, Fault>>()?, outline })
    }

    /// Lets the jobs of `runner` depend on figures.
    pub(super) fn teach(self: &Arc<Self>, runner: &mut Runner<'_>) {
        let rigs = self.clone();
        runner.know(FIGURES, move |wanted| rigs.outline("", wanted).ok());
    }

    fn outline(&self, from: &str, wanted: &str) -> Result<Outline, Fault> {
        let wanted = nfc(wanted);
        let (name, skin) =
            wanted.split_once('#').map_or((wanted.trim(), ""), |(name, skin)| (name.trim(), skin.trim()));
        let mut outline = Outline { bounds: [0.0, 0.0, 1.0, 1.0], layers: Vec::new() };
        if name.is_empty() {
            return Ok(outline);
        }
        let failed = |error| Fault::new(from, error);
        let pose: Pose<'_> = self.blob.find(name).map_err(failed)?.ok_or_else(|| {
            let names = self.pose_names.get_or_init(|| {
                let poses = self.blob.iter::<Pose<'_>>().flatten();
                let mut names: Vec<String> = poses.map(|pose| pose.name.into()).collect();
                names.sort_by_cached_key(|name| name.to_lowercase());
                names
            });
            let known = nearby(names, |known| known.to_lowercase() < name.to_lowercase());
            Fault::new(from, format!("there is no pose `{name}`"))
                .help("declare it under [[poses]]")
                .suggest(name, known.iter().map(String::as_str))
        })?;
        let (armature, skin) = (pose.armature, if skin.is_empty() { pose.skin } else { skin });
        let skin = Skin::load(&self.blob, armature, skin).map_err(|error| {
            match self.blob.require::<Armature>(armature) {
                Ok(Armature { skins, .. })
                    if skin != DEFAULT_SKIN && !skins.iter().any(|known| known == skin) =>
                {
                    Fault::new(
                        from,
                        format!("`{armature}`, the armature of the pose `{name}`, has no skin `{skin}`"),
                    )
                    .among(skin, &skins)
                }
                _ => failed(error),
            }
        })?;
        outline.bounds = pose.posture.bounds(&skin).map_err(failed)?.unwrap_or(outline.bounds);
        let add = |draw: &deckle_runtime::armature::Draw<'_>| {
            if let Some(source) = self.sources.get(&draw.picture.sprite).filter(|_| draw.is_visible()) {
                let mut vertices = Vec::new();
                draw.vertices(&mut vertices);
                let (sprite, uvs, triangles) =
                    (draw.picture.sprite.clone(), draw.uvs().into(), draw.triangles().into());
                outline.layers.push(Layer {
                    sprite,
                    source: source.clone(),
                    vertices,
                    uvs,
                    triangles,
                    tint: draw.tint,
                    blend: draw.blend,
                });
            }
        };
        pose.posture.draws(&skin, add).map_err(failed)?;
        Ok(outline)
    }
}

impl Figure {
    /// Where the armature's origin lies, in fractions of the figure's size.
    pub fn origin(&self) -> [f32; 2] {
        [0, 1].map(|axis| -self.outline.bounds[axis] / self.size()[axis])
    }
}

impl Picture for Figure {
    fn size(&self) -> [f32; 2] {
        let [left, top, right, bottom] = self.outline.bounds;
        [right - left, bottom - top]
    }

    fn draw(&self, size: [u32; 2], settings: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        let mut canvas = Canvas::new(size);
        let mut textures = BTreeMap::new();
        let scale = [0, 1].map(|axis| size[axis] as f32 / self.size()[axis]);
        for layer in &self.outline.layers {
            let place = |vertex: &[f32; 2]| {
                [0, 1].map(|axis| (vertex[axis] - self.outline.bounds[axis]) * scale[axis])
            };
            let vertices: Vec<[f32; 2]> = layer.vertices.iter().map(place).collect();
            let art = &*self.art[&layer.sprite];
            let size =
                texture_size(art, layer, triangles::shown_area(&vertices, &layer.uvs, &layer.triangles));
            let key = (&layer.sprite, size);
            if let Entry::Vacant(entry) = textures.entry(key) {
                let plain =
                    SpriteSettings { raw: false, filter: deckle_runtime::Filter::Linear, ..settings.clone() };
                entry.insert(art.draw(size, &plain)?);
            }
            let brush = Brush {
                texture: &textures[&key].premultiplied(),
                nearest: layer.source.nearest,
                tint: layer.tint,
                blend: layer.blend,
            };
            canvas.fill(&vertices, &layer.uvs, &layer.triangles, &brush);
        }
        Ok(Cow::Owned(canvas.finish()))
    }
}

/// The size to take a part's picture at, when all of it would cover `area` pixels. For a drawing that
/// is the tier that the runtime would choose; a bitmap is only shrunk where the runtime would skip pixels.
fn texture_size(art: &dyn Picture, layer: &Layer, area: f32) -> [u32; 2] {
    let own = match art.is_bitmap() {
        true => art.size(),
        false => layer.source.frame.map(|side| side.round().max(1.0)),
    };
    let tier = libm::exp2f((libm::log2f((area / (own[0] * own[1])).sqrt()) - 0.02).ceil());
    let scale = match art.is_bitmap() {
        true if layer.source.nearest => 1.0,
        true => (tier * triangles::MAX_TAPS).min(1.0),
        false => tier.min(MAX_PART_SIDE / own[0].max(own[1])),
    };
    whole_pixels(own.map(|side| side * scale))
}
