//! `[[poses]]`: snapshots of clips, and the sprites that some are flattened into.

use std::collections::BTreeMap;
use std::sync::Arc;

use deckle_runtime::armature::{DEFAULT_SKIN, Play, Rig, Skin};
use deckle_runtime::stored::{self, Clock, Local, Pose, nests};
use deckle_runtime::{Blob, Result};

use super::skins::{self, Declared};
use super::{Armatures, Rigs, records_job};
use crate::assets::Plan;
use crate::config::{PoseRule, Rule, SpriteSettings};
use crate::discover::nfc;
use crate::job::{Context, Job};
use crate::store::Encoded;

/// A rule whose names all lead somewhere.
pub struct Wanted<'a> {
    rule: &'a Rule<PoseRule>,
    name: String,
    armature: String,
    clip: Option<String>,
    skin: String,
}

/// Checks the rules, and declares the skins that they make up from a `swap` or a folder.
pub fn wanted<'a>(armatures: &mut Armatures<'a>, declared: &mut Vec<Declared>) -> Vec<Wanted<'a>> {
    let content = armatures.content;
    content.config.poses.iter().filter_map(|rule| check(armatures, rule, declared)).collect()
}

fn check<'a>(
    armatures: &mut Armatures<'a>,
    rule: &'a Rule<PoseRule>,
    declared: &mut Vec<Declared>,
) -> Option<Wanted<'a>> {
    let (line, name) = (rule.line, nfc(&rule.name).into_owned());
    let for_sprite = rule.baking().is_given() || rule.group.is_some();
    let checks = [
        (name.is_empty() || name.contains('#'), "a pose needs a `name` without `#`", "rename it"),
        (rule.clip.is_none() && rule.frame != 0.0, "this pose has a `frame`, but no `clip`", "name the clip"),
        (
            for_sprite && !rule.flatten,
            "this pose has the settings of a sprite, but is not flattened",
            "add `flatten = true`",
        ),
    ];
    for (_, cause, help) in checks.into_iter().filter(|check| check.0) {
        armatures.faults.push(armatures.fault(line, cause).help(help));
    }
    let armature = armatures.armature(line, &rule.armature)?;
    // In a rig, a clip or a skin with an empty name is called `default`.
    let named = |name: &str| if name.is_empty() { DEFAULT_SKIN.into() } else { nfc(name).into_owned() };
    let clip = rule.clip.as_deref().map(named);
    if let Some(clip) = clip.as_ref().filter(|clip| !armature.clips.contains(clip)) {
        let (clips, armature) = (armature.clips.clone(), armature.name.clone());
        armatures.lacks(line, &armature, "clip", clip, &clips);
        return None;
    }
    let (skins, armature) = (armature.skins.clone(), armature.name.clone());
    let mut skin = rule.skin.as_deref().map_or(skins[0].clone(), named);
    if skin != DEFAULT_SKIN && !skins.contains(&skin) {
        let folder = skin.trim_end_matches('/');
        let Some(file) = armatures
            .content
            .folder
            .files_under(folder)
            .first()
            .filter(|file| !folder.is_empty() && file.path.starts_with(folder))
        else {
            armatures.lacks(line, &armature, "skin", &skin, &skins);
            return None;
        };
        let folder = Some(file.path[..folder.len()].into());
        declared.push(skins::declare(
            armatures,
            Declared { line, name: skin.clone(), folder, ..Declared::default() },
            &armature,
            None,
            &[],
        )?);
    }
    if !rule.swap.is_empty() {
        let same = |other: &&Declared| {
            other.armature == armature
                && other.folder.is_none()
                && other.record.base.as_ref() == Some(&skin)
                && other.swaps == rule.swap
        };
        if !declared.iter().any(|other| same(&other)) {
            let new = Declared { line, name: name.clone(), ..Declared::default() };
            declared.push(skins::declare(armatures, new, &armature, Some(&skin), &rule.swap)?);
        }
        skin = declared.iter().find(same)?.name.clone();
    }
    Some(Wanted { rule, name, armature, clip, skin })
}

/// Plans a job for each pose, and gives their records.
pub fn plan<'a>(
    armatures: &mut Armatures<'a>,
    wanted: &[Wanted<'a>],
    blob: &Blob,
    plan: &mut Plan<'a>,
) -> Vec<Encoded> {
    let config = &armatures.content.config;
    let (mut loaded, mut records) = (BTreeMap::new(), Vec::new());
    for pose in wanted {
        let (rig, skins) = loaded.entry(&pose.armature).or_insert_with(|| {
            (Rig::load(blob, &pose.armature), nesting_skins(armatures, blob, &pose.armature))
        });
        let record = rig.as_ref().map_err(ToString::to_string);
        let record = match record
            .and_then(|rig| snapshot(armatures, rig, pose, skins).map_err(|error| error.to_string()))
        {
            Ok(record) => record,
            Err(error) => {
                armatures.faults.push(armatures.fault(pose.rule.line, error));
                continue;
            }
        };
        let mut job = records_job(&pose.name, &config.file, vec![record.clone()]);
        job.place = Some(pose.rule.place());
        plan.jobs.push(job);
        records.push(record);
    }
    records
}

/// The skins of an armature that nest other armatures, which a pose must have clocks for.
fn nesting_skins(armatures: &Armatures<'_>, blob: &Blob, armature: &str) -> Vec<Skin> {
    armatures.models[armature]
        .1
        .armature
        .skins
        .iter()
        .filter_map(|skin| Skin::load(blob, armature, skin).ok())
        .filter(nests)
        .collect()
}

fn snapshot(armatures: &Armatures<'_>, rig: &Rig, pose: &Wanted<'_>, skins: &[Skin]) -> Result<Encoded> {
    let play = match &pose.clip {
        Some(clip) => rig.clip(clip)?.at_frame(pose.rule.frame),
        None => Play::SETUP,
    };
    let solve = |rig: &Rig, clock: &Clock<'_>, locals: &mut [Local]| {
        armatures.models[&rig.armature().name].1.solver.refine(&rig.armature().bones, clock, locals);
    };
    let frame = stored::snapshot(rig, skins, play, &solve)?;
    Ok(Encoded::new(&Pose {
        name: &pose.name,
        armature: &pose.armature,
        skin: &pose.skin,
        posture: frame.posture(),
    }))
}

/// The job that makes a pose's sprite, if it has one.
pub fn flatten<'a>(armatures: &Armatures<'a>, pose: &Wanted<'a>, rigs: &Arc<Rigs>) -> Option<Job<'a>> {
    let rigs = pose.rule.flatten.then(|| rigs.clone())?;
    let (config, rule, name) = (&armatures.content.config, pose.rule, pose.name.clone());
    let settings = rule.baking().over(SpriteSettings {
        group: rule.group.as_deref().filter(|group| !group.is_empty()).map(|group| nfc(group).into()),
        filter: config.settings(armatures.models[&pose.armature].0).filter,
        ..config.default_settings()
    });
    let mut job = Job::new(&pose.name, &config.file, &settings.clone(), move |cx: &Context<'_>| {
        let figure = rigs.figure(cx, &config.file, &name)?;
        cx.sprite(&name, &figure, &SpriteSettings { pivot: figure.origin(), ..settings.clone() })
    });
    (job.place, job.group_line) = (Some(rule.place()), rule.line);
    Some(job)
}
