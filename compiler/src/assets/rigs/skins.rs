//! Skins that the settings declare: swapped in from other armatures, or folders of parts.

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::armature::{DEFAULT_SKIN, Skin, Swap};
use deckle_runtime::stored::{Fitting, Folder, SkinRecord, member_name};
use deckle_runtime::{Blob, Filter};
use rayon::prelude::*;

use super::parts::{self, Source, Sources};
use super::{Armatures, records_job};
use crate::assets::{Plan, is_picture};
use crate::config::{Globs, Patterns, Resize, SpriteSettings, plain_start, tidy};
use crate::discover::{File, nfc};
use crate::faults::{Fault, Level, Note};
use crate::formats;
use crate::job::{Context, Job};
use crate::limits;
use crate::picture::whole_pixels;
use crate::store::Encoded;

/// How far a part's proportions may be from its region's before the stretching shows.
const MAX_STRETCH: f32 = 0.05;

#[derive(Default)]
pub struct Declared {
    /// The line of its rule.
    pub line: usize,
    pub armature: String,
    pub name: String,
    /// Without its folder, until that is matched to the pictures.
    pub record: SkinRecord,
    pub swaps: Vec<Swap>,
    pub folder: Option<String>,
    pub tiers: Option<u32>,
    pub density: Option<f32>,
    pub allow_unsupported: Option<bool>,
}

/// The skins of all `[[skins]]` rules, which their armatures now list.
pub fn declared(armatures: &mut Armatures<'_>) -> Vec<Declared> {
    let mut all = Vec::new();
    for rule in &armatures.content.config.skins {
        let folders = match &rule.folder {
            Some(pattern) => folders(armatures, rule.line, pattern).into_iter().map(Some).collect(),
            None => vec![None],
        };
        if rule.name.is_some() && folders.len() > 1 {
            let fault = armatures.fault(
                rule.line,
                format!("`folder` matches {} folders, which cannot share one `name`", folders.len()),
            );
            armatures.faults.push(fault.help("leave `name` out, and each skin is named as its folder is"));
            continue;
        }
        for folder in folders {
            let Some(name) =
                rule.name.as_deref().or(folder.as_deref().and_then(|folder| folder.rsplit('/').next()))
            else {
                armatures.faults.push(armatures.fault(rule.line, "`skins` needs the key `name` or `folder`"));
                continue;
            };
            let skin = Declared {
                line: rule.line,
                name: nfc(name).into(),
                folder,
                tiers: rule.tiers,
                density: rule.density,
                allow_unsupported: rule.allow_unsupported,
                ..Declared::default()
            };
            all.extend(declare(armatures, skin, &rule.armature, rule.base.as_deref(), &rule.swap));
        }
    }
    all
}

/// Completes `skin` and lists it in its armature, if all that it names is there.
pub fn declare(
    armatures: &mut Armatures<'_>,
    mut skin: Declared,
    armature: &str,
    base: Option<&str>,
    swaps: &[Swap],
) -> Option<Declared> {
    let line = skin.line;
    let wearer = armatures.armature(line, armature)?;
    let (armature, skins, slots) =
        (wearer.name.clone(), wearer.skins.clone(), wearer.slots.iter().map(|slot| slot.name.clone()));
    let slots: Vec<String> = slots.collect();
    let (base, reported) = (nfc(base.unwrap_or(DEFAULT_SKIN)).into_owned(), armatures.faults.len());
    if base != DEFAULT_SKIN && !skins.contains(&base) {
        armatures.lacks(line, &armature, "skin", &base, &skins);
    }
    if skin.name == DEFAULT_SKIN || skins.contains(&skin.name) {
        let fault = armatures.fault(line, format!("`{armature}` already has a skin `{}`", skin.name));
        armatures.faults.push(fault.help("give this one another `name`"));
    }
    let mut fittings = Vec::new();
    for swap in swaps {
        armatures.armature(line, &swap.armature)?;
        let [giver, wearer] = [&swap.armature, &armature].map(|name| &armatures.models[name].1.armature);
        fittings.push(Fitting::new(swap, giver, wearer));
        if swap.exclude.is_empty() && fittings.last()?.is_empty() {
            let fault = armatures.fault(
                line,
                format!("`{}` has no slot of the same name as any of `{armature}`", swap.armature),
            );
            armatures.faults.push(fault.help("swap in an armature that was made for this one"));
        }
        swap.exclude
            .iter()
            .filter(|slot| !slots.contains(slot))
            .for_each(|slot| armatures.lacks(line, &armature, "slot", slot, &slots));
    }
    if armatures.faults.len() > reported {
        return None;
    }
    armatures.armature(line, &armature)?.skins.push(skin.name.clone());
    skin.record = SkinRecord {
        name: member_name(&armature, &skin.name),
        base: Some(base),
        swaps: fittings,
        ..SkinRecord::default()
    };
    Some(Declared { armature, swaps: swaps.into(), ..skin })
}

/// The folders with pictures in them or below that match `pattern`, less those inside another that does.
fn folders(armatures: &mut Armatures<'_>, line: usize, pattern: &str) -> Vec<String> {
    let tidy = tidy(pattern);
    let tidy = tidy.trim_end_matches('/');
    let folder = &armatures.content.folder;
    let holding_pictures = |start: &str| -> BTreeSet<&str> {
        let pictures = folder.files_starting(start).iter().filter(|file| is_picture(file));
        pictures.flat_map(|file| file.path.match_indices('/').map(|(at, _)| &file.path[..at])).collect()
    };
    let all = holding_pictures(plain_start(tidy));
    let glob = Globs::try_from(Patterns::One(tidy.into()));
    let matches = |folder: &str| folder == tidy || glob.as_ref().is_ok_and(|glob| glob.matches(folder));
    let is_outermost = |folder: &str| !folder.match_indices('/').any(|(at, _)| matches(&folder[..at]));
    let found: Vec<String> = all
        .iter()
        .filter(|folder| matches(folder) && is_outermost(folder))
        .map(|folder| folder.to_string())
        .collect();
    if found.is_empty() {
        let fault = armatures
            .fault(line, format!("`{pattern}` matches no folder of pictures"))
            .help("paths start at the content folder");
        let near = (armatures.faults.len() < limits::SUGGESTIONS).then(|| holding_pictures(""));
        armatures.faults.push(fault.suggest(tidy, near.into_iter().flatten()));
    }
    found
}

/// Plans the jobs of the `declared` skins, which `blob` has without their folders, and gives their records.
pub fn plan<'a>(
    armatures: &mut Armatures<'a>,
    declared: Vec<Declared>,
    blob: &Blob,
    sources: &mut Sources,
    plan: &mut Plan<'a>,
) -> Vec<Encoded> {
    let mut records = Vec::new();
    for mut skin in declared {
        match (Skin::load(blob, &skin.armature, &skin.name), skin.folder.take()) {
            (Ok(_), None) => {}
            (Ok(loaded), Some(folder)) => match dress(armatures, &skin, &loaded, &folder, sources, plan) {
                Ok(folder) => skin.record.folder = Some(folder),
                Err(fault) => armatures.faults.push(fault),
            },
            (Err(error), _) => armatures.faults.push(
                armatures.fault(skin.line, error).help("leave that slot out with `exclude`, or add the bone"),
            ),
        }
        let record = Encoded::new(&skin.record);
        let mut job = records_job(&record.name, &armatures.content.config.file, vec![record.clone()]);
        job.place = Some(format!("line {}", skin.line));
        plan.jobs.push(job);
        records.push(record);
    }
    records
}

/// Matches the files of `folder` to the regions of `loaded`, and plans their sprites.
fn dress<'a>(
    armatures: &Armatures<'a>,
    skin: &Declared,
    loaded: &Skin,
    folder: &str,
    sources: &mut Sources,
    plan: &mut Plan<'a>,
) -> Result<Folder, Fault> {
    let content = armatures.content;
    let mut files = BTreeMap::<&str, &File>::new();
    let wanted =
        content.folder.files_under(folder).iter().filter(|file| !content.config.settings(file).ignore);
    for file in formats::pictures(wanted) {
        if let Some(other) = files.insert(&file.name()[folder.len() + 1..], file) {
            return Err(file
                .fault(format!("is the same part of a skin as {}", other.path))
                .help("keep one of them"));
        }
    }
    let mut settings = parts::settings(content, armatures.models[&skin.armature].0);
    settings.tiers = skin.tiers.unwrap_or(settings.tiers);
    settings.density = skin.density.unwrap_or(settings.density);
    settings.allow_unsupported = skin.allow_unsupported.unwrap_or(settings.allow_unsupported);
    settings.group.get_or_insert_with(|| skin.record.name.clone());

    let mut result = Folder { prefix: format!("{}/{}/", skin.armature, skin.name), replaced: Vec::new() };
    let (mut regions, mut parts) = (BTreeSet::new(), BTreeMap::new());
    loaded.pictures(&mut |picture, _| {
        let (index, region) = (picture.index as usize, picture.region());
        regions.insert(region);
        if let (Some(&file), Some(old)) = (files.get(region), sources.get(&picture.sprite)) {
            result.replaced.resize(index / 8 + 1, 0);
            result.replaced[index / 8] |= 1 << (index % 8);
            parts.entry([&result.prefix, region].concat()).or_insert((file, old.frame));
        }
    });
    let known: Vec<String> = regions.iter().map(|region| region.to_string()).collect();
    for (earlier, (name, file)) in files.iter().filter(|(name, _)| !regions.contains(*name)).enumerate() {
        let cause =
            format!("is in the folder of a skin, but `{}` shows no region of its name", skin.armature);
        let fault = file.fault(cause).help("rename it, or move it out");
        let fault = if earlier < limits::SUGGESTIONS { fault.among(name, &known) } else { fault };
        // An editor's own file may be there as the source of the parts.
        let level = match (parts.is_empty(), formats::gives_way(file)) {
            (true, false) => return Err(fault),
            (false, true) => Level::Hint,
            _ => Level::Warning,
        };
        let message = format!("{}; {}", fault.cause, fault.help.unwrap_or_default());
        plan.notes.push(Note { level, message, file: fault.file });
    }
    for (sprite, (file, frame)) in &parts {
        let nearest = settings.filter == Filter::Nearest;
        sources.add(
            sprite,
            Source {
                path: file.path.clone(),
                cut: None,
                frame: *frame,
                reading: settings.reading(),
                nearest,
            },
        );
    }

    let recipe: Vec<_> = parts.iter().map(|(sprite, (file, frame))| (sprite, &file.path, frame)).collect();
    let (recipe, group_line) = (crate::discover::hash::of_value(&(recipe, &settings)), settings.group_line);
    let mut job = Job::new(&result.prefix, &content.config.file, &recipe, move |cx: &Context<'_>| {
        let made = parts.par_iter().map(|(sprite, (file, frame))| part(cx, sprite, file, *frame, &settings));
        made.filter_map(Result::err).for_each(|fault| cx.fault(fault));
        Ok(())
    });
    (job.place, job.group_line) = (Some(format!("line {}", skin.line)), group_line);
    plan.jobs.push(job);
    Ok(result)
}

/// Adds the sprite of a part that fills a `frame`. A drawing is made that size, and a bitmap keeps its pixels.
fn part(
    cx: &Context<'_>,
    sprite: &str,
    file: &File,
    frame: [f32; 2],
    settings: &SpriteSettings<'_>,
) -> Result<(), Fault> {
    let art = formats::picture(cx, file, settings.reading())?;
    let [width, height] = art.size();
    let stretch = (width * frame[1]) / (height * frame[0]);
    if (stretch - 1.0).abs() > MAX_STRETCH + 1.0 / frame[0].min(frame[1]) {
        let message =
            format!("is {width} by {height}, and is stretched over a region of {} by {}", frame[0], frame[1]);
        cx.note(Level::Warning, &file.path, message + "; give its canvas those proportions");
    }
    let settings = match art.is_bitmap() {
        true => SpriteSettings { density: 1.0, ..settings.clone() },
        false => SpriteSettings { resize: Resize::Both(whole_pixels(frame)), ..settings.clone() },
    };
    cx.sprite(sprite, &*art, &settings)
}
