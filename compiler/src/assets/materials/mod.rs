//! Painted materials: masks, paths and Dungeondraft maps become bits, and the runtime's mesher makes
//! their meshes. Each material, level and texture is a job.

mod compile;
mod stand_ins;
mod textures;

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::format::wire::Level;
use rayon::prelude::*;

use super::Plan;
use crate::discover::{File, nfc};
use crate::formats::{self, Format, dungeondraft, is_picture};
use crate::job::{Content, Job};
use compile::{Planned, Source};
use textures::Textures;

/// What a mask's name ends in, after a dot, if it holds the entrances of the mask beside it.
const ENTRANCES: &str = "entrances";

/// The level of the masks and paths that are in no folder.
const TOP_LEVEL: &str = "materials";

pub fn plan<'a>(content: &'a Content, plan: &mut Plan<'a>) {
    let Content { folder, config, .. } = content;
    let mut textures = Textures::new(content, &mut plan.faults);
    let is_map = |file: &File| Format::Dungeondraft.has(file);
    let wanted = |file: &&File| {
        let is_source = || {
            is_picture(file)
                && config.material_rules(file, &[]).next().is_some()
                && entrances_of(file).is_none()
                && !textures.has(file)
        };
        (is_map(file) || is_source()) && !config.settings(file).ignore
    };
    let (maps, pictures): (Vec<&File>, Vec<&File>) =
        folder.files().iter().filter(wanted).partition(|file| is_map(file));
    let pictures = formats::pictures(pictures);
    let read: Vec<_> = maps.par_iter().map(|file| dungeondraft::read(file)).collect();
    check_rules(content, &maps.iter().map(|file| file.path.as_str()).zip(&read).collect(), plan);

    // By name: its label, and its materials in the order of their file.
    let mut levels = BTreeMap::<String, (&File, String, Vec<Planned<'a>>)>::new();
    for (file, map) in maps.into_iter().zip(read) {
        plan.consumed.insert(&file.path);
        plan.faults.extend(map.faults);
        for level in map.levels {
            let name = format!("{}/{}", file.name(), level.number);
            let planned = level.paintings.into_iter().map(|painting| {
                let settings = config.material_settings(file, &painting.names());
                let name = format!("{name}/{}", painting.name);
                Planned::new(name, file, Source::Map(painting), settings, &mut textures)
            });
            let planned = planned.collect();
            levels.insert(name, (file, level.label, planned));
        }
    }
    let companions = companions(content, &pictures, &textures, plan);
    for file in pictures {
        let settings = config.material_settings(file, &[]);
        let level =
            nfc(settings.level.unwrap_or(if file.folder().is_empty() { TOP_LEVEL } else { file.folder() }));
        let source = match Format::Svg.has(file) {
            true => Source::Paths,
            false => Source::Mask { entrances: companions.get(file.name()).copied() },
        };
        let label = level.rsplit('/').next().unwrap_or_default();
        let planned = Planned::new(file.name().into(), file, source, settings, &mut textures);
        levels.entry(level.to_string()).or_insert_with(|| (file, label.into(), Vec::new())).2.push(planned);
    }

    for (name, (file, label, materials)) in levels {
        let level = (name, label, materials.iter().map(Planned::member).collect::<Vec<_>>());
        let recipe = crate::discover::hash::of_value(&("level", &level));
        plan.jobs.push(Job::new(level.0.clone(), &file.path, &recipe, move |cx| {
            let (name, label, members) = &level;
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_cached_key(|member| member.stacking(cx));
            cx.record(&Level {
                name,
                label,
                materials: members.iter().map(|member| &*member.name).collect(),
            });
            Ok(())
        }));
        plan.jobs.extend(materials.into_iter().map(Planned::job));
    }
    plan.jobs.extend(textures.jobs());
}

/// The name of the mask whose entrances a picture is named as holding.
fn entrances_of(file: &File) -> Option<&str> {
    let (mask, ending) = file.name().rsplit_once('.')?;
    (is_picture(file) && ending.eq_ignore_ascii_case(ENTRANCES)).then_some(mask)
}

/// The entrances of each mask among `sources` that has any. Warns of those that are left over.
fn companions<'a>(
    content: &'a Content,
    sources: &[&'a File],
    textures: &Textures<'a>,
    plan: &mut Plan<'a>,
) -> BTreeMap<&'a str, &'a File> {
    let Content { folder, config, .. } = content;
    let is_bitmap = |file: &File| !Format::Svg.has(file);
    let masks: BTreeSet<_> = sources.iter().filter(|file| is_bitmap(file)).map(|file| file.name()).collect();
    let folders: BTreeSet<_> = sources.iter().map(|file| file.folder()).collect();
    let mut companions = BTreeMap::new();
    let named = formats::pictures(folder.files().iter().filter(|file| entrances_of(file).is_some()));
    for (mask, file) in named.into_iter().filter_map(|file| Some((entrances_of(file)?, file))) {
        let message = if !masks.contains(mask) {
            "these entrances are not used, as no material's mask has their name; name them `NAME.entrances.png` \
             beside `NAME.png`, or in an SVG use a shape with `id=\"entrances\"`"
        } else if !is_bitmap(file) {
            "these entrances are not used, as those of a mask must be a bitmap"
        } else if companions.contains_key(mask) {
            "these entrances are not used, as their mask has others; remove one of the files"
        } else {
            companions.insert(mask, file);
            continue;
        };
        let settings = config.settings(file);
        let is_among_materials =
            folders.contains(file.folder()) || config.material_rules(file, &[]).next().is_some();
        if is_among_materials && !(settings.ignore || settings.asked_for || textures.has(file)) {
            plan.consumed.insert(&file.path);
            plan.warn(&file.path, message);
        }
    }
    companions
}

/// Reports each pattern of a rule that matches nothing which a material could be made from.
fn check_rules(content: &Content, maps: &BTreeMap<&str, &dungeondraft::Map>, plan: &mut Plan<'_>) {
    let Content { folder, config, .. } = content;
    for rule in &config.materials {
        if !config.check_files(rule, &rule.files, folder, &mut plan.faults) {
            continue;
        }
        let is_source = |file: &File| is_picture(file) || Format::Dungeondraft.has(file);
        let maps = || rule.files.files(folder).filter_map(|file| maps.get(file.path.as_str()));
        if !rule.files.files(folder).any(is_source) {
            let fault = config.fault(rule, "`files` matches nothing that a material can be made from");
            plan.faults.push(fault.help("name PNG masks, SVG files or .dungeondraft_map files"));
        } else if let Some(globs) = rule.texture.as_ref().filter(|_| maps().all(|map| map.faults.is_empty()))
        {
            let paintings: Vec<_> =
                maps().flat_map(|map| &map.levels).flat_map(|level| &level.paintings).collect();
            let mut known: Vec<&str> = paintings.iter().map(|painting| painting.kind.as_str()).collect();
            known.sort_unstable();
            known.dedup();
            for pattern in globs.idle(paintings.iter().flat_map(|painting| painting.names())) {
                let help = match known.is_empty() {
                    true => "`texture` picks among what is painted in Dungeondraft maps".into(),
                    false => format!("they have `{}`", known.join("`, `")),
                };
                let fault =
                    config.fault(rule, format!("`{pattern}` matches no texture in the maps of this rule"));
                plan.faults.push(fault.help(help).suggest(pattern, known.iter().copied()));
            }
        }
    }
}
