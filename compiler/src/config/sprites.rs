//! `[[sprites]]` rules, and the settings that they add up to for one file.

use deckle_runtime::Filter;
use deckle_runtime::format::MAX_SIDE;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Compression, Config, Globs, within};
use crate::discover::{File, Folder};
use crate::fault::Fault;

/// One rule, as written. `docs/settings.md` explains the keys.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpriteRule {
    /// Patterns for paths from the content folder; a leading `!` excludes.
    pub files: Globs,
    /// In logical pixels.
    #[serde(default, deserialize_with = "side")]
    width: Option<u32>,
    /// In logical pixels.
    #[serde(default, deserialize_with = "side")]
    height: Option<u32>,
    /// A factor on the file's own size.
    #[serde(default, deserialize_with = "scale")]
    scale: Option<f32>,
    /// How many resolutions, each half the last.
    #[serde(default, deserialize_with = "tiers")]
    tiers: Option<u32>,
    /// Adds a tier so many times larger, at the same logical size.
    #[serde(default, deserialize_with = "density")]
    density: Option<f32>,
    /// Sprites of one group share a sheet. `{folder}` and `{name}` stand for the file's.
    group: Option<String>,
    /// Loads the sprite only while it is needed.
    stream: Option<bool>,
    /// Patterns for ids in an SVG, each of which becomes a sprite.
    elements: Option<Globs>,
    /// Leaves clear margins out of the sheet.
    trim: Option<bool>,
    /// In fractions of the size, from the top left.
    #[serde(default, deserialize_with = "pivot")]
    pivot: Option<[f32; 2]>,
    /// The edges that do not stretch: one number, or [left, top, right, bottom].
    nine_slice: Option<Insets>,
    #[schemars(with = "Option<super::schema::Filter>")]
    filter: Option<Filter>,
    /// The CSS colour of `currentColor`.
    #[serde(default, deserialize_with = "color")]
    #[schemars(with = "Option<String>")]
    color: Option<[u8; 4]>,
    /// Makes numbered files an animation.
    #[serde(default, deserialize_with = "fps")]
    fps: Option<f32>,
    /// The channels are data, and stay exactly as they are.
    raw: Option<bool>,
    /// Makes no sprite.
    ignore: Option<bool>,
    compression: Option<Compression>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be whole pixels: one number, or [left, top, right, bottom]")]
enum Insets {
    All(u32),
    Each([u32; 4]),
}

/// How large a sprite is, in logical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Resize {
    Scale(f32),
    Width(u32),
    Height(u32),
    Both([u32; 2]),
}

impl Resize {
    /// What a rule's keys ask for, if they ask for anything.
    pub fn new(width: Option<u32>, height: Option<u32>, scale: Option<f32>) -> Option<Self> {
        match (width, height) {
            (Some(width), Some(height)) => Some(Self::Both([width, height])),
            _ => width.map(Self::Width).or(height.map(Self::Height)).or(scale.map(Self::Scale)),
        }
    }
}

/// How one picture becomes a sprite. It serialises what the result depends on, for a job's recipe.
#[derive(Clone, Debug, Serialize)]
pub struct SpriteSettings<'a> {
    pub resize: Resize,
    pub tiers: u32,
    pub density: f32,
    pub group: Option<String>,
    pub stream: bool,
    pub elements: Option<&'a Globs>,
    pub trim: bool,
    pub pivot: [f32; 2],
    pub nine_slice: Option<[u32; 4]>,
    pub filter: Filter,
    /// The value of `currentColor`, as straight RGBA.
    pub color: Option<[u8; 4]>,
    pub raw: bool,
    pub compression: Compression,
    #[serde(skip)]
    pub fps: Option<f32>,
    #[serde(skip)]
    pub ignore: bool,
    /// Whether any rule matched.
    #[serde(skip)]
    pub asked_for: bool,
    /// The line of the rule that gave the group, which orders groups.
    #[serde(skip)]
    pub group_line: usize,
}

impl Config {
    /// The settings of a sprite that no rule matches.
    pub fn default_settings(&self) -> SpriteSettings<'_> {
        SpriteSettings {
            resize: Resize::Scale(1.0),
            tiers: 1,
            density: 1.0,
            group: None,
            stream: false,
            elements: None,
            trim: true,
            pivot: [0.5, 0.5],
            nine_slice: None,
            filter: Filter::Linear,
            color: None,
            raw: false,
            compression: self.atlas.compression,
            fps: None,
            ignore: false,
            asked_for: false,
            group_line: usize::MAX,
        }
    }

    /// What the rules say of `file`: later ones win, key by key.
    pub fn settings(&self, file: &File) -> SpriteSettings<'_> {
        let mut settings = self.default_settings();
        for rule in self.sprites.iter().filter(|rule| rule.files.matches_file(file)) {
            let group = rule.group.as_ref().map(|group| {
                let folder = if file.folder().is_empty() { "." } else { file.folder() };
                let parts: Vec<String> =
                    group.split("{folder}").map(|part| part.replace("{name}", file.name())).collect();
                parts.join(folder)
            });
            let nine_slice = rule.nine_slice.map(|insets| match insets {
                Insets::All(inset) => [inset; 4],
                Insets::Each(insets) => insets,
            });
            settings = SpriteSettings {
                resize: Resize::new(rule.width, rule.height, rule.scale).unwrap_or(settings.resize),
                tiers: rule.tiers.unwrap_or(settings.tiers),
                density: rule.density.unwrap_or(settings.density),
                group_line: if group.is_some() { rule.line } else { settings.group_line },
                group: group.or(settings.group).filter(|group| !group.is_empty()),
                stream: rule.stream.unwrap_or(settings.stream),
                elements: rule.elements.as_ref().or(settings.elements),
                trim: rule.trim.unwrap_or(settings.trim),
                pivot: rule.pivot.unwrap_or(settings.pivot),
                nine_slice: nine_slice.or(settings.nine_slice),
                filter: rule.filter.unwrap_or(settings.filter),
                color: rule.color.or(settings.color),
                raw: rule.raw.unwrap_or(settings.raw),
                compression: rule.compression.unwrap_or(settings.compression),
                fps: rule.fps.or(settings.fps),
                ignore: rule.ignore.unwrap_or(settings.ignore),
                asked_for: true,
            };
        }
        settings
    }

    /// The faults of the `[[sprites]]` rules that their keys alone don't show.
    pub fn check_sprite_rules(&self, folder: &Folder) -> Vec<Fault> {
        let mut faults = Vec::new();
        for rule in &self.sprites {
            faults.extend(rule.files.check_files(folder, |cause| self.fault(rule, cause)));
            if rule.scale.is_some() && rule.width.or(rule.height).is_some() {
                let fault = self.fault(rule, "this rule gives both `scale` and a `width` or `height`");
                faults.push(fault.help("keep one of them"));
            }
            if rule
                .group
                .as_ref()
                .is_some_and(|group| group.replace("{folder}", "").replace("{name}", "").contains('{'))
            {
                faults.push(
                    self.fault(rule, "`group` has an unknown placeholder").help("use `{folder}` or `{name}`"),
                );
            }
            let only = |kind: fn(&File) -> bool| {
                let mut files = folder.files().iter().filter(|file| rule.files.matches_file(file)).peekable();
                files.peek().is_some() && files.all(kind)
            };
            if rule.elements.is_some() && only(|file| !file.has_extension(&["svg", "svgz"])) {
                faults.push(self.fault(rule, "`elements` cuts SVG files, and this rule matches none"));
            }
            let unnumbered = |file: &File| {
                !file.name().trim_end_matches(')').ends_with(|last: char| last.is_ascii_digit())
            };
            if rule.fps.is_some()
                && self.sprites.iter().all(|rule| rule.elements.is_none())
                && only(unnumbered)
            {
                let fault = self.fault(rule, "`fps` is for numbered files, and this rule matches none");
                faults.push(fault.help("name the frames as in `walk_1.png`, `walk_2.png`"));
            }
        }
        faults
    }
}

pub fn side<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    within(deserializer, 1..=MAX_SIDE).map(Some)
}

pub fn scale<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 0.0001..=1024.0).map(Some)
}

pub fn tiers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    within(deserializer, 1..=12).map(Some)
}

pub fn density<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 1.0..=8.0).map(Some)
}

pub fn fps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 0.001..=1000.0).map(Some)
}

fn pivot<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[f32; 2]>, D::Error> {
    let pivot = <[f32; 2]>::deserialize(deserializer)?;
    if pivot.iter().all(|fraction| fraction.abs() <= 4.0) {
        return Ok(Some(pivot));
    }
    Err(D::Error::custom(
        "is in fractions of the size, from -4 to 4, not in pixels: [0.5, 1] is the bottom's middle",
    ))
}

pub fn color<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[u8; 4]>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let color: svgtypes::Color = text
        .parse()
        .map_err(|_| D::Error::custom(format!("`{text}` is no CSS colour, such as \"#f80\" or \"white\"")))?;
    Ok(Some([color.red, color.green, color.blue, color.alpha]))
}
