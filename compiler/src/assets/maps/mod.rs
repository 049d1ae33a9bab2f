//! Maps. Each picture of a layer or a mist is a job that makes one streamed sprite, cut into `tiles`.
//! The map's `record` is another, so that tuning its perspective draws nothing again.

mod collision;
mod places;
mod record;
mod tiles;

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::format::Record;
use deckle_runtime::map::{Frames, Landmark, Layer, Map, Mist, Tiled};
use deckle_runtime::stored::{self, check_perspective};
use record::Draft;
use tiles::Cutting;

use super::{Assets, Plan, named_picture, no_picture};
use crate::config::maps::{LandmarkRule, LayerRule, MapRule, MistRule};
use crate::config::{FILE_NAME, Globs, Reading, Rule};
use crate::discover::{File, nfc, without_extension};
use crate::faults::Fault;
use crate::formats;
use crate::job::{Content, Job};
use crate::limits;

/// The pace of frames that no rule gives one.
const FPS: f32 = 8.0;
/// How far down the view a mist reaches that is only a colour.
const REACH: f32 = 0.5;

pub fn plan<'a>(content: &'a Content, plan: &mut Plan<'a>) {
    for rule in &content.config.maps {
        Planner { content, rule, name: nfc(&rule.name).into(), cut: BTreeMap::new(), plan }.map();
    }
}

/// Reports the landmarks whose sprites the build has not made.
pub fn check(assets: &Assets<'_>, faults: &mut Vec<Fault>) {
    let failed: BTreeSet<String> = faults.iter().map(|fault| without_extension(&fault.file).into()).collect();
    let names = || assets.sprites.iter().map(|(sprite, _)| sprite.name.as_str());
    for (record, job) in assets.records.iter().filter(|(record, _)| record.tag == Map::TAG) {
        let Ok(map) = postcard::from_bytes::<Map>(&record.bytes) else { continue };
        let wanted: BTreeSet<_> = map.landmarks.iter().flat_map(|it| &it.frames.sprites).collect();
        for name in wanted {
            let is_made =
                assets.sprites.get(assets.sprite_id(name) as usize).is_some_and(|it| it.0.name == *name);
            if !is_made && !failed.contains(name) {
                let fault = job.fault(format!("a landmark shows `{name}`, but there is no such sprite"));
                let help = "give a sprite's name or path; a picture that another rule uses needs a [[sprites]] rule too";
                faults.push(
                    fault
                        .help(help)
                        .suggest(name, names().take_while(|_| faults.len() < limits::SUGGESTIONS)),
                );
            }
        }
    }
}

struct Planner<'a, 'p> {
    content: &'a Content,
    rule: &'a Rule<MapRule>,
    name: String,
    /// The sprites that are planned, so that layers with one picture share it.
    cut: BTreeMap<String, (&'a str, Cutting)>,
    plan: &'p mut Plan<'a>,
}

impl<'a> Planner<'a, '_> {
    fn map(mut self) {
        let (rule, perspective) = (self.rule, self.rule.perspective());
        let (faults, letterbox) = (self.plan.faults.len(), rule.letterbox());
        if let Err(cause) = check_perspective(&perspective) {
            self.refuse(
                cause,
                "the defaults are `rows = 256`, `near_step = 0.542`, `far_step = 2.34` and `spread = 0.405`",
            );
        } else if letterbox[0] >= perspective.columns.div_ceil(2)
            || letterbox[1] >= perspective.rows.div_ceil(2)
        {
            self.refuse(
                "the `letterbox` covers the whole view",
                "give the height of one bar, in rows of the view",
            );
        }
        if self.name.trim().is_empty()
            || self.name.split(['/', '\\']).any(|part| matches!(part, "" | "." | ".."))
        {
            self.refuse(
                format!("{:?} cannot be a map's name", self.name),
                "use one that could be a file's name",
            );
        }
        let mut extents = Vec::new();
        let layers: Vec<_> =
            rule.layers.0.iter().filter_map(|layer| self.layer(layer, &mut extents)).collect();
        if rule.layers.0.is_empty() {
            self.refuse("the map has no `layers`", "name a picture, as in `layers = [\"world/land.png\"]`");
        } else if layers.len() == rule.layers.0.len() && extents.is_empty() && rule.size.is_none() {
            self.refuse(
                "every layer repeats, so the map has no size",
                "give it one, as in `size = [2048, 2048]`",
            );
        }
        let mist = rule.mist.iter().flat_map(|mist| &mist.0).filter_map(|mist| self.mist(mist)).collect();
        let landmarks = rule.landmarks.iter().map(|it| (self.landmark(it), it.at.clone())).collect();
        let map = stored::Map {
            name: self.name.clone(),
            size: rule.size.unwrap_or_default(),
            perspective,
            rows: Vec::new(),
            background: rule.background.unwrap_or([0, 0, 0, 255]),
            layers,
            mist,
            letterbox,
            start: [0.0; 2],
            landmarks: Vec::new(),
            collision: None,
        };
        let (collision, start) = (rule.collision.as_deref(), rule.start.as_ref());
        let draft = Draft {
            map: map.into(),
            extents,
            collision,
            start,
            landmarks,
            reading: Reading::allowing(rule.allow_unsupported),
            sound: self.plan.faults.len() == faults,
        };
        let (config, recipe) = (&self.content.config, crate::discover::hash::of_value(&draft));
        // The settings may be anywhere on the disk, which must leave no trace in the blob.
        let mut job = Job::new(self.name, FILE_NAME, &recipe, move |cx| {
            draft.finish(cx, &|fault| Fault { help: fault.help, ..config.fault(rule, fault.cause) })
        });
        (job.origin, job.place) = (&config.file, Some(rule.place()));
        self.plan.jobs.push(job);
    }

    fn layer(&mut self, layer: &LayerRule, extents: &mut Vec<record::Extent<'a>>) -> Option<Layer> {
        let (files, scale) = (self.files(&layer.file)?, layer.scale.unwrap_or(1.0));
        let repeat = layer.repeat.unwrap_or(layer.scroll.0 != [0.0; 2]);
        if !repeat && self.rule.size.is_none() {
            extents.push(record::Extent { path: &files[0].path, at: layer.at.0, scale });
        }
        Some(Layer {
            picture: self.tiled(
                &layer.file,
                &files,
                scale,
                layer.density.or(self.rule.density).unwrap_or(1),
                layer.fps,
            ),
            at: layer.at.0,
            repeat,
            scroll: layer.scroll.0,
            opacity: layer.opacity.unwrap_or(1.0),
            blend: layer.blend,
        })
    }

    fn mist(&mut self, mist: &MistRule) -> Option<Mist> {
        let picture = match &mist.file {
            Some(text) => Some(self.files(text).map(|files| self.tiled(text, &files, 1.0, 1, mist.fps))?),
            None => None,
        };
        Some(Mist {
            reach: mist.reach.or(picture.is_none().then_some(REACH)),
            picture,
            color: mist.color.unwrap_or([255; 4]),
            opacity: mist.opacity.unwrap_or(1.0),
            blend: mist.blend,
            scroll: mist.scroll.0,
        })
    }

    /// A landmark without its place.
    fn landmark(&mut self, rule: &LandmarkRule) -> Landmark {
        let Content { folder, config, .. } = self.content;
        let (sprites, own_fps) = match rule.sprite.as_deref() {
            None => (Vec::new(), None),
            Some(text) if text.contains('*') => {
                let files = self.files(text).unwrap_or_default();
                let fps = files.first().and_then(|file| config.settings(file).fps);
                (files.iter().map(|file| file.name().into()).collect(), fps)
            }
            Some(text) => {
                let file = folder.find("", text, |_| ());
                (vec![file.map_or_else(|_| nfc(text).into(), |file| file.name().into())], None)
            }
        };
        Landmark {
            name: nfc(&rule.name).into(),
            link: nfc(&rule.link).into(),
            frames: Frames { sprites, fps: rule.fps.or(own_fps).unwrap_or(FPS) },
            at: [0.0; 2],
            scale: rule.scale.unwrap_or(1.0),
            flip: rule.flip,
        }
    }

    /// Plans the sprites of one layer or mist.
    fn tiled(
        &mut self,
        source: &str,
        files: &[&'a File],
        scale: f32,
        density: u32,
        fps: Option<f32>,
    ) -> Tiled {
        let cutting = Cutting::new(self.content, self.rule, files[0], scale, density);
        let sprite = |file: &&'a File| {
            let mut name = format!("{}#{}", self.name, file.name());
            while let Some(&(path, how)) = self.cut.get(&name) {
                if (path, how) == (&file.path, cutting) {
                    return name;
                }
                name.push('\'');
            }
            self.cut.insert(name.clone(), (&file.path, cutting));
            self.plan.jobs.push(cutting.job(name.clone(), file));
            name
        };
        let frames = Frames { sprites: files.iter().map(sprite).collect(), fps: fps.unwrap_or(FPS) };
        Tiled { source: source.into(), frames, tile: cutting.tile }
    }

    /// The picture that a path names, or those that a pattern does, in the order of their numbers.
    fn files(&mut self, text: &str) -> Option<Vec<&'a File>> {
        let (content, rule) = (self.content, self.rule);
        let Content { folder, config, .. } = content;
        let found = match Globs::if_starred(text) {
            Some(Ok(globs)) if !config.check_files(rule, &globs, folder, &mut self.plan.faults) => {
                return None;
            }
            Some(Ok(globs)) => {
                let mut files = formats::pictures(globs.files(folder));
                files.sort_by(|a, b| natord::compare(&a.path, &b.path).then(a.path.cmp(&b.path)));
                if files.is_empty() { Err(no_picture(content, rule, text)) } else { Ok(files) }
            }
            Some(Err(cause)) => Err(config.fault(rule, cause)),
            None => named_picture(content, rule, text).map(|file| vec![file]),
        };
        found.map_err(|fault| self.plan.faults.push(fault)).ok()
    }

    fn refuse(&mut self, cause: impl std::fmt::Display, help: &str) {
        self.plan.faults.push(self.content.config.fault(self.rule, cause).help(help));
    }
}
