//! `[[sprites]]` rules, and the settings that they add up to for one file.

use std::collections::BTreeMap;

use deckle_runtime::Filter;
use deckle_runtime::format::MAX_SIDE;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::baking::rule_that_bakes;
use super::{Atlas, Compression, Config, Globs, Resize, within};
use crate::discover::{File, Folder, nfc};
use crate::faults::Fault;

rule_that_bakes! {
    /// One rule, as written. `docs/settings.md` explains the keys.
    pub struct SpriteRule {
        /// Patterns for paths from the content folder; a leading `!` excludes.
        pub files: Globs,
        /// Sprites of one group share a sheet. `{folder}` and `{name}` stand for the file's.
        group: Option<String>,
        /// Patterns for ids in an SVG, each of which becomes a sprite.
        elements: Option<Globs>,
        /// The width and height of the cells that a sheet is cut into, in pixels.
        #[serde(default, deserialize_with = "cell")]
        #[schemars(with = "Option<Pair>")]
        grid: Option<[u32; 2]>,
        /// Pixels round the grid.
        #[serde(default, deserialize_with = "gap")]
        #[schemars(with = "Option<Pair>")]
        margin: Option<[u32; 2]>,
        /// Pixels between its cells.
        #[serde(default, deserialize_with = "gap")]
        #[schemars(with = "Option<Pair>")]
        spacing: Option<[u32; 2]>,
        /// Runs of cells or frames, by name.
        animations: Option<BTreeMap<String, Animation>>,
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
        /// Draws an SVG without what Deckle cannot draw.
        allow_unsupported: Option<bool>,
        /// Makes numbered files, or the cells of a grid, an animation.
        #[serde(default, deserialize_with = "fps")]
        fps: Option<f32>,
        /// The channels are data, and stay exactly as they are.
        raw: Option<bool>,
        /// Makes no sprite.
        ignore: Option<bool>,
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be whole pixels: one number, or [left, top, right, bottom]")]
enum Insets {
    All(u32),
    Each([u32; 4]),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be whole pixels: one number, or [across, down]")]
enum Pair {
    Both(u32),
    Each([u32; 2]),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Animation {
    /// The first and the last, from 0.
    pub frames: [u32; 2],
    #[serde(default, deserialize_with = "fps")]
    pub fps: Option<f32>,
    /// Whether it starts again, or stays on its last frame.
    #[serde(rename = "loop", default = "yes")]
    pub looping: bool,
}

fn yes() -> bool {
    true
}

/// What a file is to a `[[sprites]]` rule.
#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Drawing,
    Pixels,
    Rig,
    Level,
    Other,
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
    pub cell: Option<[u32; 2]>,
    pub margin: [u32; 2],
    pub spacing: [u32; 2],
    pub animations: Option<&'a BTreeMap<String, Animation>>,
    pub trim: bool,
    pub pivot: [f32; 2],
    /// Whether a rule gave the pivot.
    pub has_pivot: bool,
    pub nine_slice: Option<[u32; 4]>,
    pub filter: Filter,
    /// The value of `currentColor`, as straight RGBA.
    pub color: Option<[u8; 4]>,
    pub allow_unsupported: bool,
    pub raw: bool,
    pub compression: Compression,
    pub quality: u8,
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

/// What a rule says of how an SVG is read.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Reading {
    /// The value of `currentColor`, as straight RGBA.
    pub color: Option<[u8; 4]>,
    pub allow_unsupported: bool,
}

impl Reading {
    pub fn allowing(allow_unsupported: bool) -> Self {
        Self { color: None, allow_unsupported }
    }
}

impl SpriteSettings<'_> {
    pub fn reading(&self) -> Reading {
        Reading { color: self.color, allow_unsupported: self.allow_unsupported }
    }
}

/// These are the same in every folder, so a job may use them without having them in its recipe.
impl Default for SpriteSettings<'_> {
    fn default() -> Self {
        Self {
            resize: Resize::Scale(1.0),
            tiers: 1,
            density: 1.0,
            group: None,
            stream: false,
            elements: None,
            cell: None,
            margin: [0; 2],
            spacing: [0; 2],
            animations: None,
            trim: true,
            has_pivot: false,
            pivot: [0.5, 0.5],
            nine_slice: None,
            filter: Filter::default(),
            color: None,
            allow_unsupported: false,
            raw: false,
            compression: Compression::default(),
            quality: Atlas::default().quality(),
            fps: None,
            ignore: false,
            asked_for: false,
            group_line: usize::MAX,
        }
    }
}

impl Config {
    /// The settings of a sprite that no rule matches.
    pub fn default_settings(&self) -> SpriteSettings<'_> {
        SpriteSettings {
            filter: self.atlas.filter.unwrap_or_default(),
            compression: self.atlas.compression,
            quality: self.atlas.quality(),
            ..SpriteSettings::default()
        }
    }

    /// What the rules say of `file`: later ones win, key by key.
    pub fn settings(&self, file: &File) -> SpriteSettings<'_> {
        let mut settings = self.default_settings();
        for rule in self.sprite_index.near(file, &self.sprites).filter(|rule| rule.files.matches_file(file)) {
            let group = rule.group.as_ref().map(|group| {
                let folder = if file.folder().is_empty() { "." } else { file.folder() };
                let parts: Vec<String> =
                    nfc(group).split("{folder}").map(|part| part.replace("{name}", file.name())).collect();
                parts.join(folder)
            });
            let nine_slice = rule.nine_slice.map(|insets| match insets {
                Insets::All(inset) => [inset; 4],
                Insets::Each(insets) => insets,
            });
            settings = rule.baking().over(SpriteSettings {
                group_line: if group.is_some() { rule.line } else { settings.group_line },
                group: group.or(settings.group).filter(|group| !group.is_empty()),
                elements: rule.elements.as_ref().or(settings.elements),
                cell: rule.grid.or(settings.cell),
                margin: rule.margin.unwrap_or(settings.margin),
                spacing: rule.spacing.unwrap_or(settings.spacing),
                animations: rule.animations.as_ref().or(settings.animations),
                has_pivot: rule.pivot.is_some() || settings.has_pivot,
                trim: rule.trim.unwrap_or(settings.trim),
                pivot: rule.pivot.unwrap_or(settings.pivot),
                nine_slice: nine_slice.or(settings.nine_slice),
                filter: rule.filter.unwrap_or(settings.filter),
                color: rule.color.or(settings.color),
                allow_unsupported: rule.allow_unsupported.unwrap_or(settings.allow_unsupported),
                raw: rule.raw.unwrap_or(settings.raw),
                fps: rule.fps.or(settings.fps),
                ignore: rule.ignore.unwrap_or(settings.ignore),
                asked_for: true,
                ..settings
            });
        }
        settings
    }

    /// The faults of the `[[sprites]]` rules that their keys alone don't show.
    pub fn check_sprite_rules(&self, folder: &Folder, source_kind: fn(&File) -> SourceKind) -> Vec<Fault> {
        let mut faults = Vec::new();
        let cuts_elements = self.sprites.iter().any(|rule| rule.elements.is_some());
        for rule in &self.sprites {
            self.check_files(rule, &rule.files, folder, &mut faults);
            if rule
                .group
                .as_ref()
                .is_some_and(|group| group.replace("{folder}", "").replace("{name}", "").contains('{'))
            {
                faults.push(
                    self.fault(rule, "`group` has an unknown placeholder").help("use `{folder}` or `{name}`"),
                );
            }
            let only = |kind: &dyn Fn(&File) -> bool| {
                let mut files = rule.files.files(folder).peekable();
                files.peek().is_some() && files.all(kind)
            };
            if rule.elements.is_some() && only(&|file| source_kind(file) != SourceKind::Drawing) {
                faults.push(self.fault(rule, "`elements` cuts SVG files, and this rule matches none"));
            }
            if (rule.grid.is_some() || rule.animations.is_some())
                && only(&|file| source_kind(file) != SourceKind::Pixels)
            {
                let fault =
                    self.fault(rule, "`grid` and `animations` are for bitmaps, and this rule matches none");
                faults.push(fault.help("`elements` cuts an SVG"));
            }
            let is_whole = |file: &File| self.settings(file).cell.is_none();
            if rule.margin.or(rule.spacing).is_some() && only(&is_whole) {
                faults.push(
                    self.fault(rule, "`margin` and `spacing` are of a `grid`, and these files have none"),
                );
            }
            if rule.animations.iter().flatten().any(|(name, _)| name.trim().is_empty()) {
                faults.push(self.fault(rule, "one of the `animations` has no name"));
            }
            if rule.ignore.is_none()
                && only(&|file| matches!(source_kind(file), SourceKind::Level | SourceKind::Other))
            {
                let is_table = |file: &File| {
                    self.cards.iter().any(|cards| {
                        folder.find("", &cards.table, |_| ()).is_ok_and(|table| table.path == file.path)
                    })
                };
                let help = match rule.files.files(folder).next() {
                    Some(file) if is_table(file) => "cards take their settings from their [[cards]] rule",
                    Some(file) if source_kind(file) == SourceKind::Level => {
                        "a level takes its settings from a [[materials]] rule"
                    }
                    _ => "match pictures or rigs with it, or remove it",
                };
                faults.push(
                    self.fault(
                        rule,
                        "this [[sprites]] rule has no effect, since none of its files makes a sprite",
                    )
                    .help(help),
                );
            }
            let unnumbered = |file: &File| {
                is_whole(file)
                    && !file.name().trim_end_matches(')').ends_with(|last: char| last.is_ascii_digit())
            };
            if rule.fps.is_some() && !cuts_elements && only(&unnumbered) {
                let fault = self.fault(rule, "`fps` is for numbered files, and this rule matches none");
                faults
                    .push(fault.help(
                        "name the frames as in `walk_1.png`, `walk_2.png`, or cut a sheet with `grid`",
                    ));
            }
        }
        faults
    }
}

pub fn fps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f32>, D::Error> {
    within(deserializer, 0.001..=1000.0).map(Some)
}

fn cell<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[u32; 2]>, D::Error> {
    pair(deserializer, 1)
}

fn gap<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[u32; 2]>, D::Error> {
    pair(deserializer, 0)
}

fn pair<'de, D: Deserializer<'de>>(deserializer: D, least: u32) -> Result<Option<[u32; 2]>, D::Error> {
    let pair = match Pair::deserialize(deserializer)? {
        Pair::Both(pixels) => [pixels; 2],
        Pair::Each(pair) => pair,
    };
    if pair.iter().all(|pixels| (least..=MAX_SIDE).contains(pixels)) {
        return Ok(Some(pair));
    }
    Err(D::Error::custom(format!("must be from {least} to {MAX_SIDE} pixels")))
}

pub fn pivot<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[f32; 2]>, D::Error> {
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
