//! Tells skeletons and atlases from other JSON files, and pairs them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::discover::{File, Folder};
use crate::fault::Fault;
use crate::import::{Plan, is_picture};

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
    let (mut skeletons, mut atlases) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
    for (&file, kind) in json.iter().zip(json.par_iter().map(|file| classify(file)).collect::<Vec<_>>()) {
        match kind {
            Ok(Kind::Skeleton(value)) => skeletons.push((file, Ok(value))),
            Err(fault) => skeletons.push((file, Err(fault))),
            Ok(Kind::Atlas(value)) => atlases.entry(file.folder()).or_default().push((file, Ok(value))),
            Ok(Kind::Unreadable(fault)) => atlases.entry(file.folder()).or_default().push((file, Err(fault))),
            Ok(Kind::Other) => {}
        }
    }
    for file in binary {
        if !skeletons.iter().any(|(skeleton, _)| rig_name(skeleton) == rig_name(file)) {
            let fault = file.fault("is a binary DragonBones rig (`.dbbin`), which is not supported");
            plan.faults.push(fault.help("export the rig as JSON too, and put that beside it"));
        }
        plan.consumed.insert(&file.path);
    }

    let names: Vec<&str> = skeletons.iter().map(|(file, _)| rig_name(file)).collect();
    let mut found = Vec::new();
    for (file, value) in skeletons {
        plan.consumed.insert(&file.path);
        let value = value.map_err(|fault| plan.faults.push(fault)).unwrap_or_default();
        let mut rig = Found { file, name: rig_name(file), value, atlases: Vec::new(), lost_atlas: None };
        for (index, embedded) in rig.value["textureAtlas"].as_array().into_iter().flatten().enumerate() {
            rig.atlases.push((file, format!("{}_atlas_{index}", rig.name), embedded.clone()));
        }
        for (atlas, value) in own_atlases(&rig, &names, atlases.get(file.folder()).map_or(&[], Vec::as_slice))
        {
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
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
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
        file.fault(format!("is not readable JSON: {error}")).help(help)
    };
    let parse = || serde_json::from_slice::<Value>(bytes).map_err(unreadable);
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

/// The atlases among those `beside` a rig that are its own: by their `name`, and then by file name.
/// `names` are those of all rigs.
fn own_atlases<'c, 'a>(
    rig: &Found<'_>,
    names: &[&str],
    beside: &'c [Candidate<'a>],
) -> Vec<&'c Candidate<'a>> {
    let by_name = |(_, atlas): &&Candidate<'_>| {
        atlas.as_ref().is_ok_and(|atlas| atlas["name"].is_string() && atlas["name"] == rig.value["name"])
    };
    let by_file = |(file, _): &&Candidate<'_>| atlas_number(rig.name, file).is_some();
    let generic = |(file, _): &&Candidate<'_>| {
        file.name().rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("texture"))
    };
    let is_nobodys = |(file, _): &&Candidate<'_>| names.iter().all(|name| atlas_number(name, file).is_none());
    let all = |test: &dyn Fn(&&Candidate<'_>) -> bool| {
        Some(beside.iter().filter(test).collect::<Vec<_>>()).filter(|all| !all.is_empty())
    };
    // Copies of one export share a `name`, so the file name settles which is whose.
    let mut own = match beside.iter().any(|atlas| by_name(&atlas) && by_file(&atlas)) {
        true => all(&|atlas| by_file(atlas) || (by_name(atlas) && is_nobodys(atlas))),
        false => all(&by_name).or_else(|| all(&by_file)).or_else(|| all(&generic)),
    }
    .unwrap_or_default();
    own.sort_by(|a, b| by_file(b).cmp(&by_file(a)).then_with(|| natord::compare(&a.0.path, &b.0.path)));
    own
}

/// For a file named as an atlas of the rig `name`: what comes before its number, and the number.
fn atlas_number<'f>(name: &str, file: &'f File) -> Option<(&'f str, Option<u32>)> {
    let (start, rest) = file.name().split_at_checked(name.len())?;
    let word = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_atlas = ["_tex", "_texture", "_atlas"]
        .iter()
        .any(|known| word.trim_end_matches('_').eq_ignore_ascii_case(known));
    (is_atlas && start.eq_ignore_ascii_case(name))
        .then(|| (&file.name()[..name.len() + word.len()], rest[word.len()..].parse().ok()))
}

/// An atlas whose picture is there without it, or that leaves a gap in the numbers, or the only one.
fn lost_atlas(folder: &Folder, rig: &Found<'_>) -> Option<String> {
    let has = |name: &str| rig.atlases.iter().any(|(file, ..)| file.name() == name);
    let files = folder.files();
    let alike = files[files.partition_point(|file| file.path.as_str() < rig.name)..]
        .iter()
        .take_while(|file| file.path.starts_with(rig.name));
    let lost = alike.filter_map(|file| {
        let (start, number) = atlas_number(rig.name, file)?;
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
