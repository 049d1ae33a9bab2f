//! Tells skeletons and atlases from other JSON files, and pairs them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::discover::{File, Folder, without_extension};
use crate::fault::Fault;
use crate::import::{Plan, is_picture, json};
use crate::limits::{self, RIG_LEN};

/// A skeleton file and its atlases.
pub struct Found<'a> {
    pub file: &'a File,
    /// What the names of its armatures start with.
    pub name: &'a str,
    pub value: Value,
    /// Each with its file, and what the names of its regions start with.
    pub atlases: Vec<(&'a File, String, Value)>,
    /// An atlas file that the names of the others suggest, but that is not there.
    pub lost_atlas: Option<String>,
}

enum Kind {
    Skeleton(Value),
    Atlas(Value),
    /// It may be an atlas, by its name; that matters only if a skeleton wants it.
    Unreadable(Fault),
    Other,
}

pub fn rigs<'a>(
    folder: &'a Folder,
    plan: &mut Plan<'a>,
    is_ignored: impl Fn(&File) -> bool,
) -> Vec<Found<'a>> {
    let files: Vec<&File> = folder
        .files()
        .iter()
        .filter(|file| file.has_extension(&["json", "dbbin"]) && !is_ignored(file))
        .collect();
    let (json, binary): (Vec<&File>, Vec<&File>) =
        files.into_iter().partition(|file| file.has_extension(&["json"]));
    let (mut skeletons, mut atlases) = (Vec::new(), Atlases::default());
    for (&file, kind) in json.iter().zip(json.par_iter().map(|file| classify(file)).collect::<Vec<_>>()) {
        match kind {
            Ok(Kind::Skeleton(value)) => skeletons.push((file, Ok(value))),
            Err(fault) => skeletons.push((file, Err(fault))),
            Ok(Kind::Atlas(value)) => atlases.add(file, Ok(value)),
            Ok(Kind::Unreadable(fault)) => atlases.add(file, Err(fault)),
            Ok(Kind::Other) => {}
        }
    }
    let names: BTreeSet<&str> = skeletons.iter().map(|(file, _)| rig_name(file)).collect();
    for file in binary {
        if !names.contains(rig_name(file)) {
            let fault = file.fault("is a binary DragonBones rig (`.dbbin`), which is not supported");
            plan.faults.push(fault.help("export the rig as JSON too, and put that beside it"));
        }
        plan.consumed.insert(&file.path);
    }

    let names: BTreeSet<String> = names.iter().map(|name| name.to_ascii_lowercase()).collect();
    let mut found = Vec::new();
    for (file, value) in skeletons {
        plan.consumed.insert(&file.path);
        let value = value.map_err(|fault| plan.faults.push(fault)).unwrap_or_default();
        let mut rig = Found { file, name: rig_name(file), value, atlases: Vec::new(), lost_atlas: None };
        for (index, embedded) in rig.value["textureAtlas"].as_array().into_iter().flatten().enumerate() {
            rig.atlases.push((file, format!("{}_atlas_{index}", rig.name), embedded.clone()));
        }
        for (atlas, value) in atlases.of(&rig, &names) {
            plan.consumed.insert(&atlas.path);
            match value {
                Ok(value) => rig.atlases.push((*atlas, atlas.name().into(), value.clone())),
                Err(fault) => {
                    plan.faults.push(fault.clone());
                    rig.value = Value::Null;
                }
            }
        }
        rig.lost_atlas = lost_atlas(folder, &rig);
        found.push(rig);
    }
    found
}

/// The file's name without `_ske`.
fn rig_name(file: &File) -> &str {
    let name = file.name();
    let cut = name.len().saturating_sub(4);
    name.split_at_checked(cut)
        .filter(|(_, end)| end.eq_ignore_ascii_case("_ske"))
        .map_or(name, |(name, _)| name)
}

fn classify(file: &File) -> Result<Kind, Fault> {
    #[derive(Deserialize)]
    struct Keys {
        armature: Option<Vec<IgnoredAny>>,
        #[serde(rename = "SubTexture")]
        regions: Option<Vec<IgnoredAny>>,
    }
    let named_as_skeleton = rig_name(file) != file.name();
    let bytes = match file.read() {
        Err(_) if !named_as_skeleton => return Ok(Kind::Other),
        bytes => bytes?,
    };
    let text = String::from_utf8_lossy(&bytes);
    let bytes = json::without_bom(&bytes);
    let has_list = |key: &str| {
        let after = text.match_indices(key).map(|(at, _)| text[at + key.len()..].trim_start());
        after.filter_map(|rest| rest.strip_prefix(':')).any(|rest| rest.trim_start().starts_with('['))
    };
    let like_skeleton = named_as_skeleton || has_list("\"armature\"");
    if !like_skeleton && !has_list("\"SubTexture\"") && !file.name().to_lowercase().contains("tex") {
        return Ok(Kind::Other);
    }
    let unreadable = |error: serde_json::Error| {
        let help = if text.contains('\0') { "save it as UTF-8, not UTF-16" } else { "export the rig again" };
        json::unreadable(file, "readable JSON", &error).help(help)
    };
    let parse = || match bytes.len() > RIG_LEN {
        true => Err(file.fault(limits::too_long(RIG_LEN)).help("split the rig")),
        false => serde_json::from_slice::<Value>(bytes).map_err(unreadable),
    };
    let is_object = bytes.trim_ascii_start().starts_with(b"{");
    match serde_json::from_slice::<Keys>(bytes) {
        Ok(Keys { armature: Some(_), .. }) if is_object => parse().map(Kind::Skeleton),
        Ok(Keys { regions: Some(_), .. }) if is_object => {
            Ok(parse().map_or_else(Kind::Unreadable, Kind::Atlas))
        }
        Err(error) if !error.is_data() && like_skeleton => Err(unreadable(error)),
        Err(error) if !error.is_data() => Ok(Kind::Unreadable(unreadable(error))),
        _ if named_as_skeleton => Err(file
            .fault("is named as a rig, but has no `armature` list")
            .help("export the rig again, or rename the file")),
        _ => Ok(Kind::Other),
    }
}

type Candidate<'a> = (&'a File, Result<Value, Fault>);

/// The atlas files, and the ways that a rig finds its own.
#[derive(Default)]
struct Atlases<'a> {
    all: Vec<Candidate<'a>>,
    index: BTreeMap<Clue<'a>, Vec<usize>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Clue<'a> {
    /// Its folder and its `name`.
    Name(&'a str, String),
    /// The rig that its file is named after, in lower case.
    File(String),
    /// The folder of one that is just called `texture`.
    Generic(&'a str),
}

impl<'a> Atlases<'a> {
    fn add(&mut self, file: &'a File, atlas: Result<Value, Fault>) {
        let name = atlas.as_ref().ok().and_then(|atlas| atlas["name"].as_str());
        let is_generic = without_extension(file.file_name()).eq_ignore_ascii_case("texture");
        let clues = [
            name.map(|name| Clue::Name(file.folder(), name.into())),
            atlas_name(file).map(|(rig, ..)| Clue::File(rig.to_ascii_lowercase())),
            is_generic.then(|| Clue::Generic(file.folder())),
        ];
        clues.into_iter().flatten().for_each(|clue| self.index.entry(clue).or_default().push(self.all.len()));
        self.all.push((file, atlas));
    }

    /// Those beside a rig that are its own: by their `name`, and then by file name. `rigs` are the names
    /// of all rigs, in lower case.
    fn of(&self, rig: &Found<'a>, rigs: &BTreeSet<String>) -> Vec<&Candidate<'a>> {
        let folder = rig.file.folder();
        let found = |clue| self.index.get(&clue).map_or(&[][..], Vec::as_slice);
        let by_name =
            rig.value["name"].as_str().map_or(&[][..], |name| found(Clue::Name(folder, name.into())));
        let mut by_file = found(Clue::File(rig.name.to_ascii_lowercase())).to_vec();
        by_file.retain(|&at| self.all[at].0.folder() == folder);
        let is_nobodys = |&at: &usize| {
            atlas_name(self.all[at].0).is_none_or(|(rig, ..)| !rigs.contains(&rig.to_ascii_lowercase()))
        };
        // Copies of one export share a `name`, so the file name settles which is whose.
        let mut own: Vec<usize> = if by_file.iter().any(|at| by_name.contains(at)) {
            by_name.iter().copied().filter(is_nobodys).chain(by_file.iter().copied()).collect()
        } else {
            let choices = [by_name, &by_file, found(Clue::Generic(folder))];
            choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default().into()
        };
        own.sort_by(|a, b| {
            let by_path = natord::compare(&self.all[*a].0.path, &self.all[*b].0.path);
            by_file.contains(b).cmp(&by_file.contains(a)).then(by_path)
        });
        own.into_iter().map(|at| &self.all[at]).collect()
    }
}

/// For a file that is named as an atlas: its rig's name, what comes before its number, and the number.
fn atlas_name(file: &File) -> Option<(&str, &str, Option<u32>)> {
    let start = file.name().trim_end_matches(|c: char| c.is_ascii_digit());
    let (rig, word) = start.trim_end_matches('_').rsplit_once('_')?;
    let is_atlas = ["tex", "texture", "atlas"].iter().any(|known| word.eq_ignore_ascii_case(known));
    is_atlas.then(|| (rig, start, file.name()[start.len()..].parse().ok()))
}

/// An atlas whose picture is there without it, or that leaves a gap in the numbers, or the only one.
fn lost_atlas(folder: &Folder, rig: &Found<'_>) -> Option<String> {
    let has = |name: &str| rig.atlases.iter().any(|(file, ..)| file.name() == name);
    let lost = folder.files_starting(&format!("{}_", rig.name)).iter().filter_map(|file| {
        let (_, start, number) = atlas_name(file).filter(|(name, ..)| *name == rig.name)?;
        // `_tex_` atlases are numbered from 0, and only when there are at least two.
        let from_zero = start.ends_with("_tex_");
        let neighbour = match number {
            Some(0) if from_zero => Some(1),
            Some(number) if number > 1 || from_zero => Some(number - 1),
            _ => None,
        };
        let neighbour = neighbour.map(|number| format!("{start}{number}"));
        let is_cited = || {
            rig.atlases
                .iter()
                .any(|(.., atlas)| atlas["imagePath"].as_str().is_some_and(|path| file.path.ends_with(path)))
        };
        let orphan = (is_picture(file) && !is_cited()).then(|| file.name().to_owned());
        orphan.into_iter().chain(neighbour).find(|name| !has(name))
    });
    lost.chain(rig.atlases.is_empty().then(|| format!("{}_tex", rig.name))).next().map(|name| name + ".json")
}
