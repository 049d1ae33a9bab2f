//! Finds the skeletons of a folder, and pairs each with its atlases.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::json;
use super::sort::{self, Sort};
use crate::discover::{File, Folder, without_extension};
use crate::faults::{Fault, Level, Note};
use crate::formats::{Format, gives_way, is_picture};
use crate::job::{Content, Context, Runner};

/// The topic whose facts are what is [`Found`] for a skeleton.
const ATLASES: &str = "atlases";

/// A folder's DragonBones files.
pub struct Files<'a> {
    folder: &'a Folder,
    pub skeletons: Vec<&'a File>,
    /// The names of those, in lower case.
    names: BTreeSet<String>,
    pub binaries: Vec<&'a File>,
    /// The atlases, and the JSON files that are too broken to tell.
    others: Vec<(&'a File, Sort)>,
    /// The places in that of the files that each clue leads to.
    index: BTreeMap<Clue<'a>, Vec<usize>>,
}

/// The atlases of one skeleton.
pub struct Found<'a> {
    pub own: Vec<&'a File>,
    /// Those that the names of other files suggest, but that are not there; each with the picture that
    /// suggests it, if one does.
    pub lost: Vec<(String, Option<&'a str>)>,
}

/// A way that a rig finds an atlas.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Clue<'a> {
    /// Its folder and its `name`.
    Name(&'a str, String),
    /// The rig that its file is named after, in lower case.
    File(String),
    /// The folder of one that is just called `texture`.
    Generic(&'a str),
}

impl<'a> Files<'a> {
    /// Sorts the files that no rule ignores, and lets the jobs of `runner` depend on their pairing.
    pub fn new(content: &'a Content, runner: &mut Runner<'a>) -> Arc<Self> {
        let folder = &content.folder;
        let all = |format: Format| {
            let files = folder.files().iter().filter(|file| format.has(file));
            files.filter(|file| !content.config.settings(file).ignore).collect::<Vec<_>>()
        };
        let sorted = |file: &'a File| {
            (file, if rig_name(file) == file.name() { sort::of(file) } else { Sort::Skeleton })
        };
        let mut files = Self {
            folder,
            skeletons: Vec::new(),
            names: BTreeSet::new(),
            binaries: all(Format::BinaryRig),
            others: Vec::new(),
            index: BTreeMap::new(),
        };
        for (file, sort) in all(Format::Json).into_par_iter().map(sorted).collect::<Vec<_>>() {
            files.add(file, sort);
        }
        let files = Arc::new(files);
        let known = files.clone();
        runner.know(ATLASES, move |question| {
            let (path, name) =
                question.split_once('\0').map_or((question, None), |(path, name)| (path, Some(name)));
            let skeleton = folder.get(path)?;
            let Found { own, lost } = known.pair(skeleton, name);
            let paths = |file: &'a File| (&file.path, namesake(folder, file).map(|picture| &picture.path));
            Some((own.into_iter().chain([skeleton]).map(paths).collect::<Vec<_>>(), lost))
        });
        files
    }

    fn add(&mut self, file: &'a File, sort: Sort) {
        let name = match &sort {
            Sort::Skeleton => {
                self.names.insert(rig_name(file).to_ascii_lowercase());
                return self.skeletons.push(file);
            }
            Sort::Other => return,
            Sort::Atlas(name) => name.clone(),
            Sort::Blank | Sort::Broken => None,
        };
        let clues = [
            name.map(|name| Clue::Name(file.folder(), name)),
            atlas_name(file).map(|(rig, ..)| Clue::File(rig.to_ascii_lowercase())),
            is_generic(file).then(|| Clue::Generic(file.folder())),
        ];
        clues
            .into_iter()
            .flatten()
            .for_each(|clue| self.index.entry(clue).or_default().push(self.others.len()));
        self.others.push((file, sort));
    }

    /// The atlases of a `skeleton` that gives this `name`.
    pub(super) fn atlases(&self, cx: &Context<'_>, skeleton: &'a File, name: Option<&str>) -> Found<'a> {
        cx.fact(ATLASES, &name.map_or(skeleton.path.clone(), |name| format!("{}\0{name}", skeleton.path)));
        self.pair(skeleton, name)
    }

    /// Those beside a rig are its own by their `name`, and then by file name.
    fn pair(&self, skeleton: &'a File, name: Option<&str>) -> Found<'a> {
        let (folder, rig) = (skeleton.folder(), rig_name(skeleton));
        let found = |clue| self.index.get(&clue).map_or(&[][..], Vec::as_slice);
        let by_name = name.map_or(&[][..], |name| found(Clue::Name(folder, name.into())));
        let mut by_file = found(Clue::File(rig.to_ascii_lowercase())).to_vec();
        by_file.retain(|&at| self.others[at].0.folder() == folder);
        let is_nobodys = |&at: &usize| {
            atlas_name(self.others[at].0)
                .is_none_or(|(rig, ..)| !self.names.contains(&rig.to_ascii_lowercase()))
        };
        // Copies of one export share a `name`, so the file name settles which is whose.
        let mut own: Vec<usize> = if by_file.iter().any(|at| by_name.contains(at)) {
            by_name.iter().copied().filter(is_nobodys).chain(by_file.iter().copied()).collect()
        } else {
            let choices = [by_name, &by_file, found(Clue::Generic(folder))];
            choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default().into()
        };
        own.sort_by(|a, b| {
            let by_path = natord::compare(&self.others[*a].0.path, &self.others[*b].0.path);
            by_file.contains(b).cmp(&by_file.contains(a)).then(by_path)
        });
        let own: Vec<&File> = own.into_iter().map(|at| self.others[at].0).collect();
        Found { lost: lost_atlases(self.folder, rig, &own), own }
    }

    /// Reports the rigs that would be missing from the blob: binary ones, and those whose skeleton is too
    /// broken to be known as one. `is_used` tells the files that the sound rigs have read.
    pub fn report_rest(
        &self,
        is_used: impl Fn(&str) -> bool,
        faults: &mut Vec<Fault>,
        notes: &mut Vec<Note>,
    ) {
        for file in
            self.binaries.iter().filter(|file| !self.names.contains(&rig_name(file).to_ascii_lowercase()))
        {
            let fault = file.fault("is a binary DragonBones rig (`.dbbin`), which is not supported");
            faults.push(fault.help("export the rig as JSON too, and put that beside it"));
        }
        let unused = || self.others.iter().filter(|(file, _)| !is_used(&file.path));
        let orphans: BTreeSet<&str> = unused()
            .filter(|(_, sort)| matches!(sort, Sort::Atlas(_)))
            .map(|(file, _)| file.folder())
            .collect();
        for (file, sort) in unused() {
            let parts = self.folder.files_starting(&format!("{}_", file.name())).iter();
            let named =
                self.index.get(&Clue::Name(file.folder(), without_extension(file.file_name()).into()));
            let mut atlases = parts
                .filter(|part| {
                    Format::Json.has(part) && atlas_name(part).is_some_and(|(rig, ..)| rig == file.name())
                })
                .chain(named.into_iter().flatten().map(|&at| self.others[at].0));
            let mut note = |level, message| notes.push(Note { level, message, file: file.path.clone() });
            if matches!(sort, Sort::Atlas(_)) {
                note(
                    Level::Hint,
                    "this atlas has no readable DragonBones skeleton beside it, so its picture is not cut"
                        .into(),
                );
            } else if atlases.any(|atlas| !is_used(&atlas.path))
                || matches!(sort, Sort::Blank) && orphans.contains(file.folder())
            {
                let read = file.read().and_then(|bytes| json::value(file, &bytes));
                faults.push(read.err().unwrap_or_else(|| no_armatures(file)));
            } else if orphans.contains(file.folder())
                || (is_generic(file) || atlas_name(file).is_some()) && namesake(self.folder, file).is_some()
            {
                note(
                    Level::Warning,
                    "this may be part of a rig, but it is empty or is not sound JSON".into(),
                );
            } else if let Some(Err(fault)) = matches!(sort, Sort::Blank).then(|| file.read()) {
                note(Level::Warning, format!("this may be a rig, but it {}", fault.cause));
            }
        }
    }
}

fn is_generic(file: &File) -> bool {
    without_extension(file.file_name()).eq_ignore_ascii_case("texture")
}

pub fn no_armatures(file: &File) -> Fault {
    let fault = file.fault("is taken for a rig's skeleton, but has no `armature` list");
    fault.help("export the rig again, or rename the file")
}

/// The bitmap that is named as `file` is.
pub fn namesake<'a>(folder: &'a Folder, file: &File) -> Option<&'a File> {
    let alike = folder.files_starting(&format!("{}.", file.name())).iter();
    let bitmaps = alike.filter(|other| other.name() == file.name() && Format::Bitmap.has(other));
    bitmaps.min_by_key(|bitmap| !bitmap.has_extension(&["png"]))
}

/// The file's name without `_ske`.
pub fn rig_name(file: &File) -> &str {
    let name = file.name();
    let cut = name.len().saturating_sub(4);
    name.split_at_checked(cut)
        .filter(|(_, end)| end.eq_ignore_ascii_case("_ske"))
        .map_or(name, |(name, _)| name)
}

/// For a file that is named as an atlas: its rig's name, what comes before its number, and the number.
fn atlas_name(file: &File) -> Option<(&str, &str, Option<u32>)> {
    let start = file.name().trim_end_matches(|c: char| c.is_ascii_digit());
    let (rig, word) = start.trim_end_matches('_').rsplit_once('_')?;
    let is_atlas = ["tex", "texture", "atlas"].iter().any(|known| word.eq_ignore_ascii_case(known));
    is_atlas.then(|| (rig, start, file.name()[start.len()..].parse().ok()))
}

/// The atlases whose pictures are there without them, or that leave a gap in the numbers.
fn lost_atlases<'a>(folder: &'a Folder, rig: &str, own: &[&File]) -> Vec<(String, Option<&'a str>)> {
    let lost = folder.files_starting(&format!("{rig}_")).iter().filter_map(|file| {
        let (_, start, number) = atlas_name(file).filter(|(name, ..)| *name == rig)?;
        // `_tex_` atlases are numbered from 0, and only when there are at least two.
        let from_zero = start.ends_with("_tex_");
        let neighbour = match number {
            Some(0) if from_zero => Some(1),
            Some(number) if number > 1 || from_zero => Some(number - 1),
            _ => None,
        };
        let neighbour = neighbour.map(|number| (format!("{start}{number}"), None));
        let orphan = (is_picture(file) && !gives_way(file))
            .then(|| (file.name().to_owned(), Some(file.path.as_str())));
        Some(orphan.into_iter().chain(neighbour))
    });
    lost.flatten().filter(|(name, _)| !own.iter().any(|file| file.name() == name)).collect()
}
