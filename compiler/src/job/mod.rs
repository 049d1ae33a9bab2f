//! Jobs: the units of work that assets plan, that run in parallel, and that a later build reuses.
//!
//! A job's result depends on its recipe and on what it reads through its [`Context`], and on
//! nothing else. The blob records both, which is all that makes a build incremental.

pub mod bake;
mod context;
mod run;

use serde::Serialize;

pub use context::{Context, Shared};
pub use run::{Done, Progress, Runner};

use crate::config::{Config, Globs};
use crate::discover::Folder;
use crate::discover::hash::{self, Hash};
use crate::faults::Fault;

/// The topic of the fact that a build is a draft.
const DRAFT: &str = "draft";

/// What a build starts from.
pub struct Content {
    pub folder: Folder,
    pub config: Config,
    /// Whether placeholders may stand in.
    pub draft: bool,
    /// The cards to build, if nothing else is wanted.
    pub only: Option<Globs>,
    common: context::Common,
}

impl Content {
    pub fn new(folder: Folder, config: Config, draft: bool, only: Option<Globs>) -> Self {
        Self { folder, config, draft, only, common: Default::default() }
    }
}

type Work<'a> = Box<dyn Fn(&Context<'_>) -> Result<(), Fault> + Send + Sync + 'a>;

/// What a job's faults do to the build.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum OnFault {
    Fail,
    Warn,
    Pass,
}

pub struct Job<'a> {
    /// Orders the jobs; usually the name of the asset that it makes.
    pub name: String,
    /// The file that messages about its assets name.
    pub origin: &'a str,
    /// Where in that file, if the file makes several jobs.
    pub place: Option<String>,
    /// The line of the rule that grouped its sprites; groups are packed in this order.
    pub group_line: usize,
    /// A part of its recipe, unless it is `Fail`.
    pub on_fault: OnFault,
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
        Self {
            name,
            origin,
            place: None,
            group_line: usize::MAX,
            on_fault: OnFault::Fail,
            recipe,
            work: Box::new(work),
        }
    }

    pub fn recipe(&self) -> Hash {
        self.recipe
    }

    /// A fault at the job's origin and place.
    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault { place: self.place.clone(), ..Fault::new(self.origin, cause) }
    }
}
