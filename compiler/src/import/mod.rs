//! The second stage: one module for each source format or kind of asset, which plans jobs.
//! Later stages never see a source format.

pub mod bitmap;
mod cards;
mod dragonbones;
mod json;
pub mod maps;
mod materials;
pub mod rigs;
mod scribbles;
mod sprites;
pub mod svg;

use rustc_hash::FxHashSet;

pub use sprites::{is_picture, plan_sprites};

use crate::config::Rule;
use crate::discover::File;
use crate::fault::{Fault, Level, Note};
use crate::job::{Content, Job};

/// What the importers of everything but plain sprites want done.
#[derive(Default)]
pub struct Plan<'a> {
    /// A picture that one of these reads is not also a sprite, unless a rule asks for it.
    pub jobs: Vec<Job<'a>>,
    /// The paths of files that planning used up in the same way, such as tables and rigs.
    pub consumed: FxHashSet<&'a str>,
    pub notes: Vec<Note>,
    pub faults: Vec<Fault>,
}

impl Plan<'_> {
    fn warn(&mut self, file: &str, message: impl Into<String>) {
        self.notes.push(Note { level: Level::Warning, message: message.into(), file: file.into() });
    }
}

/// The file that a rule names.
fn named_file<'a, T>(content: &'a Content, rule: &Rule<T>, path: &str) -> Result<&'a File, Fault> {
    content.folder.resolve(&content.config.file, "", path, |_| ()).map_err(|fault| fault.at(rule.place()))
}

/// The picture that a rule names.
fn named_picture<'a, T>(content: &'a Content, rule: &Rule<T>, path: &str) -> Result<&'a File, Fault> {
    Some(named_file(content, rule, path)?)
        .filter(|file| is_picture(file))
        .ok_or_else(|| no_picture(content, rule, path))
}

fn no_picture<T>(content: &Content, rule: &Rule<T>, path: &str) -> Fault {
    content.config.fault(rule, format!("`{path}` is no picture")).help("name an SVG, PNG, JPEG or WebP file")
}

/// Plans every kind of asset that can consume files. Plain sprites follow, from what is left.
pub fn plan_assets(content: &Content) -> Plan<'_> {
    let importers: &[for<'a> fn(&'a Content, &mut Plan<'a>)] =
        &[rigs::plan, cards::plan, materials::plan, scribbles::plan, maps::plan];
    let mut plan = Plan::default();
    for importer in importers {
        importer(content, &mut plan);
    }
    plan
}
