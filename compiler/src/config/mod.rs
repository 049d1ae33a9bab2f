//! `deckle.toml`: what each table may say, and where it said it.

mod atlas;
mod baking;
mod budget;
mod cards;
mod fonts;
mod globs;
pub mod maps;
pub mod materials;
mod parse;
mod rigs;
mod schema;
pub mod scribbles;
pub mod sprites;

use std::io::Read;
use std::path::Path;

pub use atlas::{Atlas, Compression, Packer, StoredAtlas};
pub use baking::Resize;
pub use cards::CardRule;
pub use fonts::FontRule;
pub use globs::{Globs, Patterns, plain_start, tidy};
pub use parse::{Rule, within};
pub use rigs::{PoseRule, SkinRule};
pub use schema::config_schema;
pub use sprites::{Reading, SpriteRule, SpriteSettings};

use self::globs::RuleIndex;
use crate::faults::Fault;
use crate::{discover, limits};

/// The name of the settings file in a content folder.
pub const FILE_NAME: &str = "deckle.toml";

/// The settings of a content folder.
#[derive(Debug, Default, schemars::JsonSchema)]
#[schemars(title = "deckle.toml", default, deny_unknown_fields)]
pub struct Config {
    /// The settings file, as messages name it.
    #[schemars(skip)]
    pub file: String,
    /// Folders outside the content folder that links may lead to.
    pub linked_folders: Vec<String>,
    pub atlas: Atlas,
    pub budget: budget::Budget,
    pub sprites: Vec<Rule<SpriteRule>>,
    pub skins: Vec<Rule<SkinRule>>,
    pub poses: Vec<Rule<PoseRule>>,
    pub materials: Vec<Rule<materials::MaterialRule>>,
    pub cards: Vec<Rule<CardRule>>,
    pub fonts: Vec<Rule<FontRule>>,
    pub maps: Vec<Rule<maps::MapRule>>,
    pub scribbles: Vec<Rule<scribbles::ScribbleRule>>,
    #[schemars(skip)]
    sprite_index: RuleIndex,
    #[schemars(skip)]
    material_index: RuleIndex,
}

impl Config {
    /// Reads `path`, or else the folder's own settings if it has any. What is at fault is left out
    /// of the result, so that the build can go on to find the other faults.
    pub fn load(root: &Path, path: Option<&Path>, faults: &mut Vec<Fault>) -> Result<Self, Fault> {
        let own = own_file(root);
        let file = path.map_or(own.clone().unwrap_or(FILE_NAME.into()), |path| path.display().to_string());
        if path.is_none() && own.is_none() {
            return Ok(Self { file, ..Self::default() });
        }
        let text = read(&file, path.unwrap_or(&root.join(&file)))?;
        let mut document = parse::Document::new(&file, &text, faults)?;
        let mut config = Self {
            linked_folders: document.value("linked_folders").unwrap_or_default(),
            atlas: document.value("atlas").unwrap_or_default(),
            budget: document.value("budget").unwrap_or_default(),
            sprites: document.rules("sprites"),
            skins: document.rules("skins"),
            poses: document.rules("poses"),
            cards: document.rules("cards"),
            fonts: document.rules("fonts"),
            materials: document.rules("materials"),
            scribbles: document.rules("scribbles"),
            maps: document.rules("maps"),
            file: file.clone(),
            ..Self::default()
        };
        document.finish();
        config.sprite_index = RuleIndex::new(config.sprites.iter().map(|rule| &rule.files));
        config.material_index = RuleIndex::new(config.materials.iter().map(|rule| &rule.files));
        config.check_baking(&config.sprites, SpriteRule::baking, faults);
        config.check_baking(&config.cards, CardRule::baking, faults);
        config.check_baking(&config.poses, PoseRule::baking, faults);
        for rule in config.maps.iter().filter(|rule| rule.quality.is_some()) {
            if rule.compression.unwrap_or(config.atlas.compression) != Compression::Lossy {
                faults.push(config.idle_quality(rule));
            }
        }
        Ok(config)
    }

    fn check_baking<T>(&self, rules: &[Rule<T>], baking: fn(&T) -> baking::Baking, faults: &mut Vec<Fault>) {
        faults.extend(rules.iter().filter(|rule| baking(rule).has_two_sizes()).map(|rule| {
            self.fault(rule, "this rule gives both `scale` and a `width` or `height`")
                .help("keep one of them")
        }));
        // Of [[sprites]] rules, one may choose the compression and another the quality.
        let is_lossy = |rule: &Rule<T>| baking(rule).compression == Some(Compression::Lossy);
        let is_lossy_elsewhere = self.atlas.compression == Compression::Lossy || rules.iter().any(is_lossy);
        for rule in rules.iter().filter(|rule| baking(rule).quality.is_some() && !is_lossy(rule)) {
            if baking(rule).compression.is_some() || !is_lossy_elsewhere {
                faults.push(self.idle_quality(rule));
            }
        }
    }

    fn idle_quality<T>(&self, rule: &Rule<T>) -> Fault {
        self.fault(rule, "`quality` has no effect, as nothing here is lossy")
            .help("add `compression = \"lossy\"`")
    }

    /// A fault in one of the rules.
    pub fn fault<T>(&self, rule: &Rule<T>, cause: impl std::fmt::Display) -> Fault {
        Fault::new(&self.file, cause).at(rule.place())
    }
}

/// The name of a folder's own settings. It may be in any letter case, as Windows and macOS would find it.
fn own_file(root: &Path) -> Option<String> {
    let names = root.read_dir().ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    // Lower case sorts last.
    names.filter(|name| name.eq_ignore_ascii_case(FILE_NAME)).max()
}

/// The text of the settings at `path`, which messages call `file`.
fn read(file: &str, path: &Path) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|open| open.take(limits::SETTINGS_LEN as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Fault::new(file, format!("cannot be read: {cause}")))?;
    if bytes.len() > limits::SETTINGS_LEN {
        return Err(
            Fault::new(file, limits::too_long(limits::SETTINGS_LEN)).help("use patterns, and fewer rules")
        );
    }
    Ok(discover::text(file, &bytes)?.into_owned())
}
