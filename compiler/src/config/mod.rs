//! `deckle.toml`: what each table may say, and where it said it.

mod atlas;
mod budget;
mod cards;
mod globs;
pub mod maps;
pub mod materials;
mod parse;
mod rigs;
mod schema;
pub mod scribbles;
pub mod sprites;

use std::path::Path;

pub use atlas::{Atlas, Compression, Packer};
pub use cards::CardRule;
pub use globs::Globs;
pub use parse::{Rule, within};
pub use rigs::{PoseRule, SkinRule};
pub use schema::config_schema;
pub use sprites::{Resize, SpriteRule, SpriteSettings};

use crate::fault::Fault;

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
    pub maps: Vec<Rule<maps::MapRule>>,
    pub scribbles: Vec<Rule<scribbles::ScribbleRule>>,
}

impl Config {
    /// Reads `path`, or else the folder's own settings if it has any. What is at fault is left out
    /// of the result, so that the build can go on to find the other faults.
    pub fn load(root: &Path, path: Option<&Path>, faults: &mut Vec<Fault>) -> Result<Self, Fault> {
        let own = root.join(FILE_NAME);
        let file = path.map_or(FILE_NAME.into(), |path| path.display().to_string());
        if path.is_none() && !own.exists() {
            return Ok(Self { file, ..Self::default() });
        }
        let text = std::fs::read_to_string(path.unwrap_or(&own))
            .map_err(|cause| Fault::new(&file, format!("cannot be read: {cause}")))?;
        let mut document = parse::Document::new(&file, &text, faults)?;
        let config = Self {
            linked_folders: document.value("linked_folders").unwrap_or_default(),
            atlas: document.value("atlas").unwrap_or_default(),
            budget: document.value("budget").unwrap_or_default(),
            sprites: document.rules("sprites"),
            skins: document.rules("skins"),
            poses: document.rules("poses"),
            cards: document.rules("cards"),
            materials: document.rules("materials"),
            scribbles: document.rules("scribbles"),
            maps: document.rules("maps"),
            file: file.clone(),
        };
        document.finish();
        Ok(config)
    }

    /// A fault in one of the rules.
    pub fn fault<T>(&self, rule: &Rule<T>, cause: impl std::fmt::Display) -> Fault {
        Fault::new(&self.file, cause).at(format!("line {}", rule.line))
    }
}
