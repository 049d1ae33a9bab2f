//! Kinds of asset. Each plans jobs from what the formats read, and never sees a file's syntax.

mod cards;
mod fonts;
mod made;
mod maps;
mod materials;
mod rigs;
mod scribbles;
pub mod sequences;
mod sheets;
mod sprites;

use deckle_runtime::armature::{Armature, Clip, Pose};
use deckle_runtime::format::{self, Card, Font, Material, Record, Tag};
use deckle_runtime::map::Map;
use deckle_runtime::scribble::Masks;
use deckle_runtime::scribble::Scribble;
use deckle_runtime::stored::SkinRecord;
use deckle_runtime::{Sequence, Sprite};
use rustc_hash::FxHashSet;

pub use cards::{PrintRun, Proof, StoredDeck};
pub use made::{Assets, Made};

use crate::config::Rule;
use crate::discover::File;
use crate::faults::{Fault, Level, Note};
use crate::formats::is_picture;
use crate::formats::svg::{FILTERS, FONTS, Library, own_filter};
use crate::job::{Content, Done, Job, Runner};

/// The kinds of asset: the section of each one's records, and its word in summaries, `inspect` and `names`.
pub const KINDS: [(Tag, &str); 10] = [
    (Card::TAG, "cards"),
    (Font::TAG, "fonts"),
    (Map::TAG, "maps"),
    (format::Level::TAG, "levels"),
    (Material::TAG, "materials"),
    (Scribble::TAG, "scribbles"),
    (Sequence::TAG, "sequences"),
    (Sprite::TAG, "sprites"),
    (Armature::TAG, "armatures"),
    (Pose::TAG, "poses"),
];

/// The same for named records that are parts of those kinds, and so are listed only in a diff.
const PARTS: [(Tag, &str); 3] = [(Clip::TAG, "clips"), (SkinRecord::TAG, "skins"), (Masks::TAG, "strokes")];

/// The word for the records in a section.
pub fn plural(tag: Tag) -> String {
    let word = KINDS.iter().chain(&PARTS).find(|word| word.0 == tag);
    word.map_or(tag.escape_ascii().to_string(), |word| word.1.into())
}

/// The jobs of a build, and what planning them has found.
pub struct Plan<'a> {
    pub runner: Runner<'a>,
    /// Those that have yet to run. A picture that one of these reads is not also a sprite, unless a rule
    /// asks for it.
    jobs: Vec<Job<'a>>,
    /// The paths of files that planning used up in the same way, such as tables.
    pub consumed: FxHashSet<&'a str>,
    pub sequences: sequences::Sequences,
    pub decks: Vec<StoredDeck>,
    pub notes: Vec<Note>,
    pub faults: Vec<Fault>,
    /// What takes the cards in the place of a blob, if they are to be printed.
    print_run: Option<&'a PrintRun>,
}

impl<'a> Plan<'a> {
    /// Plans and runs the jobs of every kind of asset. Plain sprites come last, from the files that are left.
    /// With a `press`, it is cards alone.
    pub fn run(
        content: &'a Content,
        mut runner: Runner<'a>,
        print_run: Option<&'a PrintRun>,
    ) -> Result<Self, Fault> {
        runner.know(FONTS, |_| Library::state(content));
        runner.know(FILTERS, |path| own_filter(content, path));
        let mut plan = Self {
            runner,
            jobs: Vec::new(),
            consumed: FxHashSet::default(),
            sequences: Default::default(),
            decks: Vec::new(),
            notes: Vec::new(),
            faults: Vec::new(),
            print_run,
        };
        let rigs = rigs::plan(content, &mut plan)?;
        let is_whole = content.only.is_none() && print_run.is_none();
        plan.jobs.retain(|_| is_whole);
        cards::plan(content, &rigs, &mut plan);
        if is_whole {
            materials::plan(content, &mut plan);
            scribbles::plan(content, &mut plan);
            maps::plan(content, &mut plan);
        }
        let before = plan.runner.done().count();
        plan.runner.run(std::mem::take(&mut plan.jobs))?;
        cards::live::plan(content, before, &mut plan);
        if is_whole {
            fonts::plan(content, &mut plan);
        }
        plan.runner.run(std::mem::take(&mut plan.jobs))?;
        if is_whole {
            sprites::run(content, &mut plan)?;
        }
        Ok(plan)
    }

    /// The paths of the files that are used up so far.
    pub fn used(&self) -> FxHashSet<&str> {
        self.runner.done().flat_map(Done::paths).chain(self.consumed.iter().copied()).collect()
    }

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
    content.config.fault(rule, format!("`{path}` is no picture")).help("name an SVG file or a bitmap")
}
