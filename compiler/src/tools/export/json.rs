//! The JSON beside an export's pages.

use std::collections::HashSet;

use deckle_runtime::Sequence;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::Format;
use super::files::meta;
use super::frames::Frame;
use super::layout::Page;
use crate::config::Atlas;
use crate::pack::pages;
use crate::tools::sprites::{durations, short};

/// The pages of one scale.
pub struct Set<'a> {
    pub name: &'a str,
    pub scale: f64,
    pub frames: &'a [Frame<'a>],
    pub pages: &'a [Page<'a>],
    pub atlas: &'a Atlas,
    /// Of its pages.
    pub extension: &'static str,
}

impl Set<'_> {
    pub fn stem(&self, page: usize) -> String {
        let scale = if self.scale == 1.0 { String::new() } else { format!("@{}x", self.scale) };
        format!("{}{scale}", super::stem(self.name, page))
    }

    pub fn file(&self, page: usize, extension: &str) -> String {
        format!("{}.{extension}", self.stem(page))
    }

    /// Each JSON file's name and text.
    pub fn documents(&self, format: Format) -> Vec<(String, String)> {
        let pages = (0..self.pages.len()).into_par_iter();
        if format == Format::Pixi {
            return pages.map(|page| (self.file(page, "json"), self.pixi(page).to_string())).collect();
        }
        let pivoted = self.pivoted();
        let textures: Vec<Value> = pages.map(|page| self.phaser(page, &pivoted)).collect();
        let atlas = object([("textures", textures.into()), ("meta", meta(self.name))]);
        let sequences = self.pages.iter().flat_map(|page| &page.sequences);
        let animations: Vec<Value> =
            sequences.filter_map(|sequence| self.phaser_animation(sequence)).collect();
        let animations = (!animations.is_empty()).then(|| {
            (self.file(0, "anims.json"), json!({"anims": animations, "meta": meta(self.name)}).to_string())
        });
        [(self.file(0, "json"), atlas.to_string())].into_iter().chain(animations).collect()
    }

    fn pixi(&self, index: usize) -> Value {
        let frames = self.frames_on(index).map(|(frame, mut value)| {
            value["anchor"] = pivot(frame);
            // PixiJS divides every other length by the scale, but not these.
            if let Some([left, top, right, bottom]) = frame.sprite.nine_slice {
                value["borders"] = json!({"left": left, "top": top, "right": right, "bottom": bottom});
            }
            (frame.sprite.name, value)
        });
        let sequences = &self.pages[index].sequences;
        let animations = sequences.iter().map(|sequence| (sequence.name, self.names(sequence).collect()));
        let rates =
            sequences.iter().filter_map(|sequence| Some((sequence.name, short(sequence.fps?).into())));
        let mut meta = self.picture(index, meta(self.name));
        meta["scale"] = self.scale.to_string().into();
        meta["fps"] = object(rates);
        let timed = || sequences.iter().filter(|sequence| sequence.fps.is_some());
        meta["durations"] = object(timed().map(|sequence| (sequence.name, durations(sequence))));
        meta["loop"] = object(timed().map(|sequence| (sequence.name, sequence.loops().into())));
        if self.pages.len() > 1 {
            // A page waits for those that it lists, so two that listed each other would never load.
            let others = (1..self.pages.len()).filter(|_| index == 0);
            meta["related_multi_packs"] = others.map(|other| self.file(other, "json")).collect();
        }
        object([("frames", object(frames)), ("animations", object(animations)), ("meta", meta)])
    }

    fn phaser(&self, index: usize, pivoted: &HashSet<&str>) -> Value {
        let frames = self.frames_on(index).map(|(frame, mut value)| {
            if pivoted.contains(frame.sprite.name) {
                value["pivot"] = pivot(frame);
            }
            value["filename"] = frame.sprite.name.into();
            if let Some([left, top, right, bottom]) = self.borders(frame) {
                let (width, height) =
                    (frame.size[0].saturating_sub(left + right), frame.size[1].saturating_sub(top + bottom));
                value["scale9Borders"] = rect([left, top], [width, height]);
            }
            value
        });
        let mut texture = self.picture(index, json!({}));
        texture["scale"] = self.scale.into();
        texture["frames"] = frames.collect();
        texture
    }

    /// The sprites that Phaser is given a pivot for. It overrides a game's `setOrigin` at each change of
    /// frame, so one in the middle is left out, unless an animation has to come back to it from another.
    fn pivoted(&self) -> HashSet<&str> {
        let off_centre = self.frames.iter().filter(|frame| frame.sprite.pivot != [0.5; 2]);
        let mut names: HashSet<_> = off_centre.map(|frame| frame.sprite.name).collect();
        for sequence in self.pages.iter().flat_map(|page| &page.sequences).filter(|it| it.fps.is_some()) {
            if self.names(sequence).any(|name| names.contains(name)) {
                names.extend(self.names(sequence));
            }
        }
        names
    }

    /// An entry for Phaser's `load.animation`, for an atlas that was loaded under the export's name.
    fn phaser_animation(&self, sequence: &Sequence<'_>) -> Option<Value> {
        let mut frames: Vec<Value> =
            self.names(sequence).map(|name| json!({"key": self.name, "frame": name})).collect();
        if sequence.timing.as_ref().is_some_and(|timing| !timing.durations.is_empty()) {
            frames
                .iter_mut()
                .zip(sequence.durations())
                .for_each(|(frame, time)| frame["duration"] = short(time).into());
        }
        let repeat = if sequence.loops() { -1 } else { 0 };
        Some(
            json!({"key": sequence.name, "frameRate": short(sequence.fps?), "repeat": repeat, "frames": frames}),
        )
    }

    /// `object`, with the keys that describe a page's picture.
    fn picture(&self, index: usize, mut object: Value) -> Value {
        let [width, height] = self.pages[index].size;
        object["image"] = self.file(index, self.extension).into();
        object["format"] = "RGBA8888".into();
        object["size"] = json!({"w": width, "h": height});
        object
    }

    /// The frames of a page, each with the corner of its pixels.
    pub fn placed(&self, index: usize) -> impl Iterator<Item = (&Frame<'_>, [u32; 2])> {
        self.pages[index].cells.iter().flat_map(move |(corner, twins)| {
            twins.iter().map(move |&frame| {
                let border = pages::border(self.frames[frame].crop.size(), self.atlas);
                (&self.frames[frame], [0, 1].map(|axis| corner[axis] + u32::from(border[axis])))
            })
        })
    }

    /// The same, with the keys that both formats have.
    fn frames_on(&self, index: usize) -> impl Iterator<Item = (&Frame<'_>, Value)> {
        self.placed(index).map(|(frame @ Frame { size, crop, .. }, corner)| {
            let value = object([
                ("frame", rect(corner, crop.size())),
                ("rotated", false.into()),
                ("trimmed", (crop.size() != *size).into()),
                ("spriteSourceSize", rect([crop.x, crop.y], crop.size())),
                ("sourceSize", json!({"w": size[0], "h": size[1]})),
            ]);
            (frame, value)
        })
    }

    pub fn borders(&self, frame: &Frame<'_>) -> Option<[u32; 4]> {
        Some(frame.sprite.nine_slice?.map(|inset| (f64::from(inset) * self.scale).round().min(1e6) as u32))
    }

    pub fn names(&self, sequence: &Sequence<'_>) -> impl Iterator<Item = &str> {
        sequence.frames.iter().map(|&frame| self.frames[frame as usize].sprite.name)
    }
}

fn pivot(frame: &Frame<'_>) -> Value {
    json!({"x": short(frame.sprite.pivot[0]), "y": short(frame.sprite.pivot[1])})
}

fn rect([x, y]: [u32; 2], [width, height]: [u32; 2]) -> Value {
    json!({"x": x, "y": y, "w": width, "h": height})
}

/// An object that takes its values, where `json!` would copy them.
fn object<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
}
