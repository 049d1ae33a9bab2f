//! DragonBones and LoongBones JSON, 4.0 to 5.6, read as the official runtime reads it.
//!
//! `sort` tells their files from others, and `find` pairs skeletons with their `atlas`es. Each armature of a file then becomes a
//! [`Model`]: its `skeleton`, the `displays` of its skins, and its `clips`, whose `keys` and
//! `actions` have modules of their own. What the runtime cannot play is a fault that names it.

mod actions;
mod atlas;
mod clips;
mod displays;
mod find;
mod json;
mod keys;
mod skeleton;
mod sort;

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::stored::{Armature, Bone, Clip, Inherit, MAX_DEPTH, MAX_NESTED, Part};

pub use self::find::Files;
use self::json::{Json, Log};
pub use self::sort::is_of_a_rig;
use super::rig::{Export, Model, Region};
use crate::discover;
use crate::faults::Fault;
use crate::job::Context;
use crate::limits::{CURVE_FRAMES, IK_FRAMES};

/// The rig whose `skeleton` this is. One that is at fault has no models.
pub fn read<'a>(cx: &Context<'_>, files: &Files<'a>, skeleton: &'a discover::File) -> Export {
    let mut export = Export { name: find::rig_name(skeleton).into(), ..Export::default() };
    let log = Log::new(&skeleton.path);
    fill(cx, files, skeleton, &log, &mut export).unwrap_or_else(|fault| log.add(fault));
    log.report(cx);
    export
}

fn fill<'a>(
    cx: &Context<'_>,
    files: &Files<'a>,
    skeleton: &'a discover::File,
    log: &Log,
    export: &mut Export,
) -> Result<(), Fault> {
    let value = json::parse(cx, skeleton)?;
    if !value["armature"].is_array() {
        return Err(find::no_armatures(skeleton));
    }
    let root = log.json(&value);
    let embedded = value["textureAtlas"].as_array().map_or(&[][..], Vec::as_slice);
    for (index, atlas) in embedded.iter().enumerate() {
        export.atlases.extend(atlas::read(
            cx,
            skeleton,
            &format!("{}_atlas_{index}", export.name),
            log.json(atlas),
        ));
    }
    let found = files.atlases(cx, skeleton, value["name"].as_str());
    for &file in &found.own {
        log.enter_file(&file.path);
        export.atlases.extend(atlas::read(cx, file, file.name(), log.json(&json::parse(cx, file)?)));
    }
    let atlases_are_sound = log.is_clean();
    log.enter_file(&skeleton.path);
    if !is_supported(root) {
        return Ok(());
    }

    // Where two atlases have a region of one name, the first counts.
    let regions = export.atlases.iter().rev().flat_map(|atlas| &atlas.regions);
    let mut file = File {
        name: &export.name,
        frame_rate: frame_rate(root, 24.0),
        regions: regions.map(|region| (region.name(), region)).collect(),
        armatures: root.list("armature").map(|armature| armature.text("name")).collect(),
        used: false,
        missing: BTreeSet::new(),
        curve_frames: 0,
        ik_frames: 0,
    };
    let mut models: Vec<Model> = Vec::new();
    for armature in root.list("armature") {
        let name = armature.text("name");
        log.enter(format!("armature `{name}`"));
        models.extend(model(armature, &name, &mut file));
    }
    log.enter(String::new());
    if file.armatures.len() < root.list("armature").count() {
        log.fault("has two armatures of one name", "rename one in the editor");
    }
    check_nesting(&models, log);
    if atlases_are_sound {
        let is_cited = |path: &str| export.atlases.iter().any(|atlas| atlas.picture == path);
        let lost = found.lost.into_iter().find(|(_, picture)| !picture.is_some_and(is_cited));
        let only = || export.atlases.is_empty().then(|| format!("{}_tex", export.name));
        report_missing(&file, lost.map(|(name, _)| name).or_else(only), log);
    }
    if log.is_clean() {
        export.models = models;
    }
    Ok(())
}

/// What the armatures of one file share.
struct File<'a> {
    /// What their names start with.
    name: &'a str,
    frame_rate: f64,
    regions: BTreeMap<&'a str, &'a Region>,
    armatures: BTreeSet<String>,
    /// Whether any display has found its region.
    used: bool,
    /// The regions that displays have asked for in vain.
    missing: BTreeSet<String>,
    /// The work that its clips have asked for so far.
    curve_frames: u64,
    ik_frames: u64,
}

fn is_supported(root: Json<'_>) -> bool {
    let version = root.text("version");
    let is_known =
        |version: &str| Some((4..=5).contains(&version.split('.').next()?.trim().parse::<u32>().ok()?));
    if is_known(&version) == Some(false) && is_known(&root.text("compatibleVersion")) != Some(true) {
        root.log.fault(
            format!("is DragonBones version {version}, and only 4.0 to 5.6 are supported"),
            "export it as version 5.5",
        );
        return false;
    }
    if root.flag("isGlobal", false) {
        root.log.unsupported("transforms in global coordinates (`isGlobal`)", "export it as version 5.5");
        return false;
    }
    true
}

fn frame_rate(json: Json<'_>, default: f64) -> f64 {
    Some(json.number("frameRate", default)).filter(|&rate| rate > 0.0).unwrap_or(24.0)
}

fn model(json: Json<'_>, name: &str, file: &mut File<'_>) -> Option<Model> {
    let mut skeleton = skeleton::read(json, format!("{}/{name}", file.name))?;
    let (skins, meshes) = displays::skins(json, &mut skeleton, file);
    let rate = frame_rate(json, file.frame_rate);
    let mut read = Vec::new();
    for clip in json.list("animation") {
        let clip_name = clip.name_or_default("name");
        json.log.enter(format!("armature `{name}`, clip `{clip_name}`"));
        // Of two clips of one name, the first counts.
        if !skeleton.armature.clips.contains(&clip_name) {
            read.extend(clips::read(clip, &clip_name, rate, &skeleton, &meshes));
            skeleton.armature.clips.push(clip_name);
        }
    }
    json.log.enter(format!("armature `{name}`"));
    let skeleton::Skeleton { mut armature, solver, .. } = skeleton;
    let frames: u64 = read.iter().map(|(clip, _)| u64::from(clip.frames.max(1))).sum();
    file.ik_frames += if json.list("ik").len() > 0 { frames * armature.bones.len() as u64 } else { 0 };
    file.curve_frames += read.iter().map(|(_, curves)| curves.frames()).sum::<u64>();
    for (sum, most, what) in [
        (file.ik_frames, IK_FRAMES, "the frames times the bones of the file's clips with IK"),
        (file.curve_frames, CURVE_FRAMES, "the frames of the file's easing curves"),
    ] {
        if sum > most {
            json.log
                .fault(format!("{what} come to more than {most}"), "shorten the clips, or split the file");
            return None;
        }
    }
    read.iter_mut().for_each(|(clip, curves)| clip.curves = std::mem::take(curves).tables());
    let mut clips: Vec<Clip> = read.into_iter().map(|(clip, _)| clip).collect();
    let position = |name: String| armature.clips.iter().position(|clip| *clip == name);
    armature.default_clip =
        actions::clip_names(json.get("defaultActions")).filter_map(position).last().unwrap_or(0) as u16;
    if let Err(bone) = solver.bake(&mut armature, &mut clips) {
        json.log.unsupported(
            &odd_chain(&armature, bone),
            "give it one constraint, and let it inherit from its parent",
        );
    }
    Some(Model { armature: armature.into(), solver, clips, skins })
}

fn odd_chain(armature: &Armature, bone: u16) -> String {
    let bone = Bone::from(&armature.bones[usize::from(bone)]);
    let why = if bone.inherit == Inherit::ALL {
        "that share a parent"
    } else {
        "whose last bone does not follow its parent"
    };
    format!("IK chains {why}, as at the bone `{}`,", bone.name)
}

/// Refuses armatures that hold themselves, or more others than the runtime takes.
fn check_nesting(models: &[Model], log: &Log) {
    let index: BTreeMap<&str, usize> =
        models.iter().enumerate().map(|(index, model)| (&*model.armature.name, index)).collect();
    let held = |model: &Model| -> Vec<usize> {
        let parts = model.skins.iter().flat_map(|skin| &skin.outfits).flat_map(|outfit| &outfit.parts);
        parts
            .filter_map(|part| {
                if let Part::Armature(_, nested) = part {
                    index.get(&*nested.armature).copied()
                } else {
                    None
                }
            })
            .collect()
    };
    let held: Vec<Vec<usize>> = models.iter().map(held).collect();
    // How many armatures each holds down to some depth. That stops growing, unless there is a circle.
    let deeper = |counts: &[usize]| -> Vec<usize> {
        held.iter()
            .map(|held| {
                held.iter().fold(0, |sum: usize, &child| sum.saturating_add(counts[child]).saturating_add(1))
            })
            .collect()
    };
    let counts = (0..MAX_DEPTH).fold(vec![0; models.len()], |counts, _| deeper(&counts));
    for ((model, count), next) in models.iter().zip(&counts).zip(deeper(&counts)) {
        if next != *count || next > MAX_NESTED {
            let cause = format!(
                "`{}` is nested in itself, or holds armatures over {MAX_DEPTH} deep or over {MAX_NESTED} in all",
                model.armature.name
            );
            return log.fault(cause, "nest fewer armatures");
        }
    }
}

/// A region that is missing draws nothing, as in the official runtime; an atlas may not be missing.
fn report_missing(file: &File<'_>, lost_atlas: Option<String>, log: &Log) {
    if file.missing.is_empty() {
        return;
    }
    let names: Vec<&str> = file.missing.iter().take(3).map(String::as_str).collect();
    let more = if file.missing.len() > names.len() {
        format!(" and {} more", file.missing.len() - names.len())
    } else {
        String::new()
    };
    let regions = format!("`{}`{more}", names.join("`, `"));
    let help = "export the rig with a texture atlas as JSON, and put that and its picture beside this file";
    match lost_atlas {
        Some(atlas) => {
            log.fault(format!("its atlas `{atlas}.json` is missing, with the regions {regions}"), help)
        }
        None if !file.used && file.missing.len() > 1 => {
            log.fault(format!("its atlases have none of its regions: {regions}"), help)
        }
        None => log.warn(format!("no atlas has a region for {regions}, so nothing is drawn there")),
    }
}
