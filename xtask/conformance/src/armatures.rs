//! Rigs, against the official DragonBones runtime. Each folder has a `reference.json` of cases. Every
//! case is checked as a stored pose, and those at whole frames as a playing clip too.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use deckle::Build;
use deckle::runtime::Blob;
use deckle::runtime::armature::{Armature, Blend, DEFAULT_SKIN, Frame, Play, Pose, Posture, Rig, Skin, Swap};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;

/// How far a vertex may be off, in pixels, and a channel of a colour.
const TOLERANCE: Errors = Errors { vertex: 0.05, color: 0.002 };

#[derive(Deserialize)]
struct Reference {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    #[serde(flatten)]
    of: Source,
    skin: Option<String>,
    #[serde(default)]
    swap: Vec<Source>,
    animation: Option<String>,
    frame: f64,
    draws: Vec<Drawn>,
}

#[derive(Deserialize)]
struct Source {
    skeleton: String,
    armature: String,
    #[serde(default)]
    exclude: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Drawn {
    slot: String,
    #[serde(default)]
    via: Vec<String>,
    display: String,
    region: Option<String>,
    kind: String,
    color: [f32; 4],
    #[serde(default)]
    color_offset: [f32; 4],
    blend: Blend,
    vertices: Vec<f32>,
}

#[derive(Clone, Copy, Default)]
struct Errors {
    vertex: f32,
    color: f32,
}

impl Errors {
    fn max(self, other: Self) -> Self {
        Self { vertex: self.vertex.max(other.vertex), color: self.color.max(other.color) }
    }
}

pub fn check(dir: &Path) -> Result<(usize, Vec<String>)> {
    let mut folders = fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.join("reference.json").exists());
    folders.sort();
    let results: Vec<_> = folders.par_iter().map(|folder| check_folder(folder)).collect();
    let (mut cases, mut failures) = (0, Vec::new());
    for (folder, results) in folders.iter().zip(results) {
        let name = folder.file_name().unwrap_or_default().display();
        let results = results.with_context(|| format!("in {name}"))?;
        let Errors { vertex, color } = results.iter().flatten().copied().fold(Errors::default(), Errors::max);
        let matched = results.iter().flatten().count();
        println!(
            "  {name:<14} {matched:>3} of {:>3} cases, within {vertex:.4} px and {color:.5} in colour",
            results.len()
        );
        cases += results.len();
        failures
            .extend(results.into_iter().filter_map(Result::err).map(|error| format!("{name}: {error:#}")));
    }
    Ok((cases, failures))
}

fn check_folder(folder: &Path) -> Result<Vec<Result<Errors>>> {
    let Reference { cases } = serde_json::from_slice(&fs::read(folder.join("reference.json"))?)?;
    let scratch = tempfile::tempdir()?;
    let (output, config) = (scratch.path().join("rig.deckle"), scratch.path().join("poses.toml"));
    let build = |build: Build<'_>| -> Result<Blob> {
        build.run()?;
        Ok(Blob::from_bytes(fs::read(&output)?)?)
    };
    let plain = build(Build::new(folder, &output))?;
    fs::write(&config, poses(&cases)?)?;
    let posed = build(Build::new(folder, &output).config(config))?;

    let check = |(index, case): (usize, &Case)| {
        let what =
            || format!("case {index} ({}, {:?}, frame {})", case.of.armature, case.animation, case.frame);
        let as_pose = as_pose(&posed, index, case).context("as a pose").with_context(what)?;
        Ok(as_pose.max(as_clip(&plain, case).context("as a clip").with_context(what)?))
    };
    Ok(cases.iter().enumerate().map(check).collect())
}

impl Source {
    fn name(&self) -> String {
        format!("{}/{}", self.skeleton.trim_end_matches(".json").trim_end_matches("_ske"), self.armature)
    }
}

/// Settings with a pose for each case. A string of JSON is also one of TOML.
fn poses(cases: &[Case]) -> Result<String> {
    let mut text = String::new();
    for (index, case) in cases.iter().enumerate() {
        writeln!(
            text,
            "[[poses]]\nname = \"case/{index}\"\narmature = {}\nframe = {:?}",
            json!(case.of.name()),
            case.frame
        )?;
        for (key, value) in [("clip", &case.animation), ("skin", &case.skin)] {
            value.iter().try_for_each(|value| writeln!(text, "{key} = {}", json!(value)))?;
        }
        let swap = |swap: &Source| {
            format!("{{ armature = {}, exclude = {} }}", json!(swap.name()), json!(swap.exclude))
        };
        writeln!(text, "swap = [{}]", case.swap.iter().map(swap).collect::<Vec<_>>().join(", "))?;
    }
    Ok(text)
}

fn as_pose(blob: &Blob, index: usize, case: &Case) -> Result<Errors> {
    let pose: Pose<'_> = blob.require(format!("case/{index}"))?;
    compare(blob, pose.posture, &Skin::load(blob, pose.armature, pose.skin)?, &case.draws)
}

fn as_clip(blob: &Blob, case: &Case) -> Result<Errors> {
    if case.frame.fract() != 0.0 {
        return Ok(Errors::default());
    }
    let rig = Rig::load(blob, case.of.name())?;
    let mut skin = Skin::load(blob, case.of.name(), case.skin.as_deref().unwrap_or(DEFAULT_SKIN))?;
    let swaps: Vec<Swap> =
        case.swap.iter().map(|swap| Swap { armature: swap.name(), exclude: swap.exclude.clone() }).collect();
    skin.swap(blob, &swaps)?;
    let play = match &case.animation {
        Some(clip) => rig.clip(clip)?.at_frame(case.frame),
        None => Play::SETUP,
    };
    let mut frame = Frame::default();
    frame.set(&rig, &skin, play)?;
    compare(blob, frame.posture(), &skin, &case.draws)
}

fn compare(blob: &Blob, posture: Posture<'_>, skin: &Skin, expected: &[Drawn]) -> Result<Errors> {
    let slot_name = |armature: &str, slot: u16| {
        blob.require::<Armature>(armature)
            .map_or(String::new(), |mut armature| armature.slots.swap_remove(slot.into()).name)
    };
    let (mut found, mut vertices) = (Vec::new(), Vec::new());
    posture.draws(skin, |draw| {
        draw.vertices(&mut vertices);
        let mut via: Vec<String> = std::iter::successors(draw.host, |host| host.host)
            .map(|host| slot_name(host.armature, host.slot))
            .collect();
        via.reverse();
        found.push(Drawn {
            slot: slot_name(draw.armature, draw.slot),
            via,
            display: draw.picture.region().into(),
            region: None,
            kind: if draw.mesh.is_some() { "mesh" } else { "image" }.into(),
            color: [0, 1, 2, 3].map(|channel| draw.tint[channel]),
            color_offset: [4, 5, 6, 7].map(|channel| draw.tint[channel] * 255.0),
            blend: draw.blend,
            vertices: vertices.as_flattened().into(),
        });
    })?;

    let identity = |draw: &Drawn| {
        let region = draw.region.as_ref().unwrap_or(&draw.display);
        format!(
            "{:?} {}: {} {region}, {:?}, {} numbers",
            draw.via,
            draw.slot,
            draw.kind,
            draw.blend,
            draw.vertices.len()
        )
    };
    let mut worst = Errors::default();
    for (ours, theirs) in found.iter().zip(expected) {
        ensure!(identity(ours) == identity(theirs), "drew {}, and not {}", identity(ours), identity(theirs));
        // A number that is not one counts as infinitely far off.
        let most = |errors: &mut dyn Iterator<Item = f32>| {
            errors.map(|error| error.min(f32::INFINITY)).fold(0.0, f32::max)
        };
        let points = ours.vertices.chunks(2).zip(theirs.vertices.chunks(2));
        let vertex = most(&mut points.map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1])));
        let channel = |i: usize| {
            [
                (ours.color[i] - theirs.color[i]).abs(),
                (ours.color_offset[i] - theirs.color_offset[i]).abs() / 255.0,
            ]
        };
        let color = most(&mut (0..4).flat_map(channel));
        ensure!(
            vertex <= TOLERANCE.vertex && color <= TOLERANCE.color,
            "{} is off by {vertex} px and {color} in colour",
            identity(ours)
        );
        worst = worst.max(Errors { vertex, color });
    }
    ensure!(found.len() == expected.len(), "drew {} parts, and not {}", found.len(), expected.len());
    Ok(worst)
}
