//! Jobs: the units of work that importers plan, that run in parallel, and that a later build reuses.
//!
//! A job's result depends on its recipe and on what it reads through its [`Context`], and on
//! nothing else. The blob records both, which is all that makes a build incremental.

mod context;
mod run;

use serde::{Deserialize, Serialize};

pub use context::{Context, Shared};
pub use run::{Done, Runner};

use crate::bake::BakedSprite;
use crate::config::Config;
use crate::discover::Folder;
use crate::fault::{Fault, Note};
use crate::hash::{self, Hash};
use crate::import::svg::Fonts;

/// What a build starts from.
pub struct Content {
    pub folder: Folder,
    pub config: Config,
    pub fonts: Fonts,
    /// Set when rigs are planned.
    pub rigs: std::sync::OnceLock<crate::import::rigs::Rigs>,
}

type Work<'a> = Box<dyn Fn(&Context<'_>) -> Result<(), Fault> + Send + Sync + 'a>;

pub struct Job<'a> {
    /// Orders the jobs; usually the name of the asset that it makes.
    pub name: String,
    /// The file that messages about its assets name.
    pub origin: &'a str,
    /// Where in that file, if the file makes several jobs.
    pub place: Option<String>,
    /// The line of the rule that grouped its sprites; groups are packed in this order.
    pub group_line: usize,
    /// The frame rate of the sequence that its sprites are in.
    pub fps: Option<f32>,
    recipe: Hash,
    work: Work<'a>,
}

impl<'a> Job<'a> {
    /// `recipe` holds all that `work` depends on and does not get from its [`Context`].
    pub fn new(
        name: impl Into<String>,
        origin: &'a str,
        recipe: &impl Serialize,
        work: impl Fn(&Context<'_>) -> Result<(), Fault> + Send + Sync + 'a,
    ) -> Self {
        let name = name.into();
        let recipe = hash::of_value(&(&name, origin, recipe));
        Self { name, origin, place: None, group_line: usize::MAX, fps: None, recipe, work: Box::new(work) }
    }

    pub fn recipe(&self) -> Hash {
        self.recipe
    }

    /// A fault at the job's origin and place.
    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault { place: self.place.clone(), ..Fault::new(self.origin, cause) }
    }
}

/// Something that a job read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Input {
    /// The file that is the job's origin; the usual case, stored without its path.
    Origin,
    /// Another file, or the lack of it.
    File(String),
    /// All of the content's fonts.
    Fonts,
    /// The page size and padding.
    Atlas,
    /// What a pose draws in a skin, as a link names them.
    Figure(String),
}

impl Content {
    /// The hash of a job's recipe and of its `inputs` as they are now.
    pub fn hash(&self, job: &Job<'_>, inputs: &[Input]) -> Hash {
        let file = |path: &str| self.folder.get(path).map(|file| file.hash());
        let state = |input: &Input| match input {
            Input::Origin => file(job.origin),
            Input::File(path) => file(path),
            Input::Figure(wanted) => self.rigs.get().map(|rigs| rigs.figure_hash(wanted)),
            Input::Fonts => {
                let fonts: Vec<_> = Fonts::files(self).map(|font| (&font.path, font.hash())).collect();
                Some(Some(hash::of_value(&fonts)))
            }
            Input::Atlas => Some(Some(hash::of_value(&[self.config.atlas.page, self.config.atlas.padding]))),
        };
        hash::of_value(&(job.recipe, inputs.iter().map(state).collect::<Vec<_>>()))
    }
}

/// A named record other than a sprite, as postcard bytes. It refers to other assets by name, never
/// by id, so that a later build can copy it as it is.
#[derive(Clone, Debug)]
pub struct Encoded {
    pub tag: deckle_runtime::format::Tag,
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Encoded {
    pub fn new<'r, T: deckle_runtime::format::Named<'r>>(record: &T) -> Self {
        Self { tag: T::TAG, name: record.name().into(), bytes: hash::encode(record) }
    }
}

/// What a job made, and from what. Each list is sorted, so that threads leave no trace in it.
#[derive(Debug, Default)]
pub struct Product {
    pub inputs: Vec<Input>,
    pub sprites: Vec<BakedSprite>,
    pub records: Vec<Encoded>,
    pub notes: Vec<Note>,
    pub faults: Vec<Fault>,
}

impl Product {
    /// Gives spare room back. Most lists hold one element in room for four, and a build keeps them all.
    fn compact(&mut self) {
        self.inputs.shrink_to_fit();
        self.sprites.shrink_to_fit();
        for sprite in &mut self.sprites {
            sprite.tiers.shrink_to_fit();
            sprite.tiers.iter_mut().chain(&mut sprite.stand_in).for_each(|tier| tier.pieces.shrink_to_fit());
        }
    }
}
