//! The sprites that skins show: regions cut from atlases, and the files of skin folders.

use std::collections::BTreeMap;
use std::sync::Arc;

use deckle_runtime::armature::Skin;
use deckle_runtime::format::Rect;
use deckle_runtime::stored::{Part, SkinRecord, member_name};
use deckle_runtime::{Blob, Filter};
use rayon::prelude::*;
use serde::Serialize;

use super::Armatures;
use crate::assets::Plan;
use crate::config::{Reading, Resize, SpriteSettings};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::rig::{Atlas, Export};
use crate::formats::{self, bitmap};
use crate::job::{Content, Context, Job, Shared};
use crate::picture::{Alpha, Bitmap, Picture};

const LISTED: &str = "what a rig has read is a file of the folder";

/// Where the picture of one part comes from.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    pub path: String,
    /// For a region of an atlas: where it lies, and whether it is turned.
    pub cut: Option<(Rect, bool)>,
    /// The size of the untrimmed region, in the armature's pixels.
    pub frame: [f32; 2],
    pub reading: Reading,
    pub nearest: bool,
}

/// The source of each sprite, by name, and the pictures that figures have needed so far.
#[derive(Default)]
pub struct Sources {
    sprites: BTreeMap<String, (Source, Shared<Arc<dyn Picture>>)>,
    atlases: BTreeMap<String, Shared<Bitmap>>,
}

impl Sources {
    pub fn of(content: &Content, exports: &[(&File, Export)]) -> Self {
        let mut sources = Self::default();
        for (file, export) in exports {
            for atlas in &export.atlases {
                let nearest = filter(content, file, &atlas.picture) == Filter::Nearest;
                sources.atlases.entry(atlas.picture.clone()).or_default();
                for region in &atlas.regions {
                    let (cut, frame) = (
                        Some((region.rect, region.rotated)),
                        [region.frame[2] as f32, region.frame[3] as f32],
                    );
                    sources.add(
                        &region.sprite,
                        Source {
                            path: atlas.picture.clone(),
                            cut,
                            frame,
                            reading: Reading::default(),
                            nearest,
                        },
                    );
                }
            }
        }
        sources
    }

    pub fn add(&mut self, sprite: &str, source: Source) {
        self.sprites.entry(sprite.into()).or_insert((source, Shared::default()));
    }

    pub fn get(&self, sprite: &str) -> Option<&Source> {
        self.sprites.get(sprite).map(|(source, _)| source)
    }

    /// The picture of a sprite, read once for all jobs.
    pub fn art(&self, cx: &Context<'_>, sprite: &str) -> Result<Arc<dyn Picture>, Fault> {
        let (source, cell) = &self.sprites[sprite];
        let file = cx.content().folder.get(&source.path).expect(LISTED);
        let load = |cx: &Context<'_>| match source.cut {
            None => formats::picture(cx, file, source.reading).map(Arc::from),
            Some((rect, rotated)) => {
                let atlas = cx.shared(&self.atlases[&source.path], |cx| {
                    bitmap::decode(cx, &file.path, &cx.read(file)?)
                })?;
                cut(atlas, file, sprite, rect, rotated)
                    .map(|region| Arc::new(region.premultiplied().into_owned()) as _)
            }
        };
        cx.shared(cell, load).cloned()
    }
}

/// The settings for the parts of the rig in `file`: those of its rules that make sense for a part.
pub fn settings<'a>(content: &'a Content, file: &File) -> SpriteSettings<'a> {
    SpriteSettings {
        resize: Resize::Scale(1.0),
        elements: None,
        nine_slice: None,
        raw: false,
        pivot: SpriteSettings::default().pivot,
        ..content.config.settings(file)
    }
}

/// The filter of the parts in an atlas's `picture`: a rule for that, or else for the `rig`.
pub fn filter(content: &Content, rig: &File, picture: &str) -> Filter {
    formats::svg::own_filter(content, picture).unwrap_or_else(|| content.config.settings(rig).filter)
}

/// Plans a job for each atlas. A region is grouped with the first skin that shows it. `own_skins` says how
/// many skins each armature has from its file.
pub fn plan<'a>(
    armatures: &Armatures<'a>,
    own_skins: Vec<usize>,
    exports: &[(&'a File, Export)],
    blob: &Blob,
    plan: &mut Plan<'a>,
) {
    let mut skins = Vec::new();
    for ((name, (_, model)), count) in armatures.models.iter().zip(own_skins) {
        for own in &model.armature.skins[..count] {
            let Ok(record) = blob.require::<SkinRecord>(&member_name(name, own)) else { continue };
            let mut sprites = Vec::new();
            if record.base.is_none() {
                Skin::load(blob, name, own)
                    .iter()
                    .for_each(|skin| skin.pictures(&mut |picture, _| sprites.push(picture.sprite.clone())));
            } else {
                // What it takes from its base, or from a nested armature, a default skin has shown.
                sprites.extend(record.outfits.iter().flat_map(|outfit| &outfit.parts).filter_map(|part| {
                    match part {
                        Part::Image(_, picture) | Part::Mesh(_, picture, _) => Some(picture.sprite.clone()),
                        Part::Empty | Part::Armature(..) => None,
                    }
                }));
            }
            skins.push((
                *own != model.armature.skins[0],
                std::cmp::Reverse(sprites.len()),
                member_name(name, own),
                sprites,
            ));
        }
    }
    // Default skins come first, and an armature before those that are nested in it.
    skins.sort();
    let mut groups = BTreeMap::new();
    for (.., group, sprites) in &skins {
        sprites.iter().for_each(|sprite| _ = groups.entry(sprite.as_str()).or_insert(group));
    }
    let mut atlases = BTreeMap::<&str, (&File, &Atlas)>::new();
    for (file, export) in exports {
        export.atlases.iter().for_each(|atlas| _ = atlases.entry(&atlas.name).or_insert((*file, atlas)));
    }
    for (rig, atlas) in atlases.into_values() {
        let [file, picture] =
            [&atlas.file, &atlas.picture].map(|path| armatures.content.folder.get(path).expect(LISTED));
        let (settings, size) = (settings(armatures.content, rig), atlas.size);
        // A bitmap has no more detail to give to a denser tier.
        let settings = SpriteSettings {
            density: 1.0,
            filter: filter(armatures.content, rig, &atlas.picture),
            ..settings
        };
        let regions: Vec<_> = (atlas.regions.iter())
            .map(|region| {
                (
                    region.sprite.clone(),
                    region.rect,
                    region.rotated,
                    groups.get(&*region.sprite).map(|group| group.to_string()),
                )
            })
            .collect();
        let (recipe, group_line) = (
            crate::discover::hash::of_value(&(&regions, &settings, &picture.path, size)),
            settings.group_line,
        );
        let mut job = Job::new(&atlas.name, &file.path, &recipe, move |cx: &Context<'_>| {
            let whole = bitmap::decode(cx, &picture.path, &cx.read(picture)?)?;
            if let Some([width, height]) = size.filter(|size| *size != whole.size) {
                let [own_width, own_height] = whole.size;
                let cause = format!(
                    "is {own_width} by {own_height} pixels, but its atlas `{}` is for {width} by {height}",
                    file.path
                );
                return Err(picture.fault(cause).help("export the atlas and its picture together"));
            }
            regions.par_iter().for_each(|(name, rect, rotated, group)| {
                let settings =
                    SpriteSettings { group: settings.group.clone().or(group.clone()), ..settings.clone() };
                let made = cut(&whole, picture, name, *rect, *rotated)
                    .and_then(|region| cx.sprite(name, &region, &settings));
                made.unwrap_or_else(|fault| cx.fault(fault));
            });
            Ok(())
        });
        job.group_line = group_line;
        plan.jobs.push(job);
    }
}

/// The region `name` of an atlas whose picture is `file`, the right way up.
fn cut(atlas: &Bitmap, file: &File, name: &str, rect: Rect, rotated: bool) -> Result<Bitmap, Fault> {
    // Exporters round, so a region may reach one pixel over the edge.
    if !rect.fits(atlas.size.map(|side| side + 1)) {
        let [width, height] = atlas.size;
        let cause = format!("is {width} by {height} pixels, which is too small for the region `{name}`");
        return Err(file.fault(cause).help("export the atlas and its picture together"));
    }
    let [width, height] = rect.size().map(|side| side as usize);
    let size = if rotated { [rect.height, rect.width] } else { rect.size() };
    if !rotated && rect.fits(atlas.size) && !size.contains(&0) {
        return Ok(atlas.crop(rect));
    }
    let mut region = Bitmap::clear(size.map(|side| side.max(1)), Alpha::Straight);
    let pixels = region.pixels.as_chunks_mut::<4>().0;
    for (y, row) in atlas.pixels.chunks_exact(atlas.stride()).skip(rect.y as usize).take(height).enumerate() {
        for (x, pixel) in row.as_chunks::<4>().0.iter().skip(rect.x as usize).take(width).enumerate() {
            pixels[if rotated { (width - 1 - x) * height + y } else { y * width + x }] = *pixel;
        }
    }
    Ok(region)
}
