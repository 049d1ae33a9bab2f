//! The pictures that fills and borders repeat. Each becomes one sprite, however many materials use it.

use std::collections::BTreeMap;
use std::sync::Arc;

use deckle_runtime::format::Pattern;

use super::stand_ins::StandIn;
use crate::assets::named_picture;
use crate::config::{Reading, Resize, SpriteSettings};
use crate::discover::File;
use crate::faults::{Fault, Level};
use crate::formats;
use crate::formats::svg::Loader;
use crate::job::{Content, Context, Job, Shared};
use crate::picture::Art;

/// What their sprites' names start with. No file's does, as hidden folders are passed over.
const PREFIX: &str = ".materials";

/// Tiers go down to about this many pixels, so that a far view does not shimmer.
const LEAST_SIDE: f32 = 8.0;

pub struct Texture<'a> {
    /// Of its sprite.
    pub name: String,
    /// The picture; for a stand-in, the first file that needs it.
    file: &'a File,
    stand_in: Option<&'static StandIn>,
    pub reading: Reading,
    size: Shared<[f32; 2]>,
}

impl Texture<'_> {
    /// The pattern whose size along `axis` and colour a rule may give. Otherwise a picture is as it
    /// is, and a stand-in follows the given cell and colour.
    pub fn pattern(
        &self,
        cx: &Context<'_>,
        axis: usize,
        side: Option<f32>,
        color: Option<[u8; 4]>,
        (cell, stand_in_color): (f32, [u8; 4]),
    ) -> Result<Pattern<'_>, Fault> {
        let own = *cx.shared(&self.size, |cx| Ok(self.load(cx)?.size()))?;
        let side = side.or(self.stand_in.map(|stand_in| stand_in.cells * cell)).unwrap_or(own[axis]);
        let color = color.or(self.stand_in.map(|_| stand_in_color)).unwrap_or([u8::MAX; 4]);
        Ok(Pattern { sprite: &self.name, size: own.map(|length| length * side / own[axis]), color })
    }

    fn load(&self, cx: &Context<'_>) -> Result<Art, Fault> {
        let Some(stand_in) = self.stand_in else { return formats::picture(cx, self.file, self.reading) };
        let drawing = Loader::new(cx, self.reading).excerpt(self.file, stand_in.svg);
        drawing.map(|drawing| Box::new(drawing) as Art).map_err(|mut troubles| troubles.remove(0).fault)
    }

    /// To wrap round, it must be whole: untrimmed, and no larger than `largest`, which fits a sheet.
    fn bake(&self, cx: &Context<'_>, settings: &SpriteSettings<'_>, largest: f32) -> Result<(), Fault> {
        let art = self.load(cx)?;
        let [width, height] = art.size();
        let detail = if art.is_bitmap() { 1.0_f32 } else { 2.0 };
        let scale = detail.min(largest / width.max(height));
        if scale < 1.0 && self.stand_in.is_none() {
            let message = "to tile, it is shrunk to fit a sheet; a larger `page` would keep its detail";
            cx.note(Level::Hint, &self.file.path, message);
        }
        let tiers = ((width.min(height) * scale / LEAST_SIDE) as u32).max(1).ilog2() + 1;
        cx.sprite(
            &self.name,
            &*art,
            &SpriteSettings { resize: Resize::Scale(scale), tiers, ..settings.clone() },
        )
    }
}

pub struct Textures<'a> {
    content: &'a Content,
    /// The file that each path in a rule means.
    named: BTreeMap<&'a str, &'a File>,
    /// The paths of those files, each with whether a rule that names it has `allow_unsupported`.
    paths: BTreeMap<&'a str, bool>,
    used: BTreeMap<String, Arc<Texture<'a>>>,
}

impl<'a> Textures<'a> {
    pub fn new(content: &'a Content, faults: &mut Vec<Fault>) -> Self {
        let (mut named, mut paths) = (BTreeMap::new(), BTreeMap::new());
        for rule in &content.config.materials {
            for path in rule.pictures() {
                match named_picture(content, rule, path) {
                    Ok(file) => {
                        named.insert(path, file);
                        *paths.entry(file.path.as_str()).or_default() |= rule.allow_unsupported == Some(true);
                    }
                    Err(fault) => faults.push(fault),
                }
            }
        }
        Self { content, named, paths, used: BTreeMap::new() }
    }

    /// Whether a rule names `file` as a fill or a border.
    pub fn has(&self, file: &File) -> bool {
        self.paths.contains_key(file.path.as_str())
    }

    /// The picture at `path`, or else the stand-in, for a material of the file `user`.
    pub fn get(
        &mut self,
        path: Option<&str>,
        stand_in: &'static StandIn,
        user: &'a File,
    ) -> Arc<Texture<'a>> {
        let (name, file, stand_in) = match path.and_then(|path| self.named.get(path)) {
            Some(&file) => (format!("{PREFIX}/{}", file.name().replace("../", ".up/")), file, None),
            None => (format!("{PREFIX}/.{}", stand_in.name), user, Some(stand_in)),
        };
        // Two files may share a name but for the extension; each keeps its job, and the build says so.
        let key = if stand_in.is_some() { name.clone() } else { file.path.clone() };
        let reading = Reading::allowing(self.paths.get(key.as_str()) == Some(&true));
        self.used
            .entry(key)
            .or_insert_with(|| Arc::new(Texture { name, file, stand_in, reading, size: Shared::default() }))
            .clone()
    }

    pub fn jobs(self) -> impl Iterator<Item = Job<'a>> {
        let config = &self.content.config;
        self.used.into_values().map(move |texture| {
            let mut settings = SpriteSettings { trim: false, ..config.default_settings() };
            if texture.stand_in.is_none() {
                let own = config.settings(texture.file);
                settings = SpriteSettings {
                    filter: own.filter,
                    compression: own.compression,
                    quality: own.quality,
                    ..settings
                };
            }
            let largest = (config.atlas.page & !3) as f32;
            Job::new(
                texture.name.clone(),
                &texture.file.path,
                &(settings.clone(), largest, { texture.reading }),
                move |cx| texture.bake(cx, &settings, largest),
            )
        })
    }
}
