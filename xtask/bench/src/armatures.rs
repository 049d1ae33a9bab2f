//! Rigs, beside the official DragonBones runtime in Node.
//!
//! The subjects are the sample game's rigs, and the rigs of `../shared/samples/dragonbones` where that
//! folder is. Those have licences of their own, so they are not in the repository.

use std::fmt::Write;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use deckle_runtime::armature::{Armature, Clip, Frame, Pose, Posture, Rig, Skin};
use deckle_runtime::format::{Layout, Record};
use deckle_runtime::render::{Affine, Paint};
use deckle_runtime::stored::SkinRecord;
use deckle_runtime::{Blob, Sprite};
use deckle_tests::gpu::Gpu;
use deckle_tests::sample_content;
use serde_json::{Value, json};

use crate::harness::measure::{self, median};
use crate::harness::{self, Bench, peers, write};
use crate::runtime::{SCREEN, compile, crowd};

/// How many poses are each looked up once.
const POSES: usize = 201;

/// One character, playing one clip.
struct Subject {
    title: String,
    dir: PathBuf,
    /// Each skeleton file, with its atlases.
    files: Value,
    /// As a case of `reference.json`: `skeleton`, `armature`, `animation`, and perhaps `swap`.
    case: Value,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let subjects = subjects()?;
    for subject in &subjects {
        speed_and_size(bench, subject).with_context(|| format!("with {}", subject.title))?;
    }
    let named = |title: &str| subjects.iter().find(|subject| subject.title == title);
    let walker = named("dragon_boy").unwrap_or(&subjects[0]);
    sharing(bench, [walker, &subjects[1], named("ubbie").unwrap_or(&subjects[0])])?;
    army(bench, walker)
}

fn subjects() -> Result<Vec<Subject>> {
    let own = |(rig, clip): (&str, &str)| Subject {
        title: format!("the sample {rig}"),
        dir: sample_content().join("rigs"),
        files: json!({format!("{rig}_ske.json"): [format!("{rig}_tex.json")]}),
        case: json!({"skeleton": format!("{rig}_ske.json"), "armature": "body", "animation": clip}),
    };
    let mut subjects = Vec::from([("hero", "walk"), ("dragon", "fly")].map(own));
    let samples = sample_content().join("../../shared/samples/dragonbones");
    if !samples.is_dir() {
        println!("  there is no {}, so only the sample game's rigs are measured", samples.display());
        return Ok(subjects);
    }
    for file in harness::files(&samples)?.iter().filter(|file| file.ends_with("reference.json")) {
        let (reference, title) =
            (read(&samples.join(file))?, file.parent().context("a sample needs a folder")?);
        // The fullest case, and of those the one that is furthest into its clip.
        let cases =
            reference["cases"].as_array().into_iter().flatten().filter(|case| case["animation"].is_string());
        let case = cases.max_by_key(|case| {
            (case["draws"].as_array().map(Vec::len), case["frame"].as_f64().map(|frame| frame as u64))
        });
        let (files, case) = (reference["files"].clone(), case.context("a sample needs a clip")?.clone());
        subjects.push(Subject { title: title.display().to_string(), dir: samples.join(title), files, case });
    }
    Ok(subjects)
}

fn read(path: &Path) -> Result<Value> {
    Ok(serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The name of the armature that a case or a swap is about.
fn armature(of: &Value) -> String {
    format!(
        "{}/{}",
        text(&of["skeleton"]).trim_end_matches(".json").trim_end_matches("_ske"),
        text(&of["armature"])
    )
}

impl Subject {
    fn swaps(&self) -> impl Iterator<Item = &Value> {
        self.case["swap"].as_array().into_iter().flatten()
    }

    /// The paths of a skeleton file and its atlases.
    fn paths(&self, skeleton: &Value) -> Vec<PathBuf> {
        let atlases = self.files[text(skeleton)].as_array().into_iter().flatten();
        [skeleton].into_iter().chain(atlases).map(|file| self.dir.join(text(file))).collect()
    }

    /// Copies all of its rig's files into `dir`.
    fn copy(&self, dir: &Path) -> Result<()> {
        for path in self
            .files
            .as_object()
            .into_iter()
            .flatten()
            .flat_map(|(skeleton, _)| self.paths(&json!(skeleton)))
        {
            for path in [path.with_extension("png"), path].iter().filter(|path| path.exists()) {
                write(&dir.join(path.strip_prefix(&self.dir)?), fs::read(path)?)?;
            }
        }
        Ok(())
    }

    /// Settings for `count` poses of the rig in `folder`, which are named by it and their numbers.
    fn poses(&self, folder: &str, count: usize) -> Result<String> {
        let name = |of: &Value| json!(format!("{folder}/{}", armature(of)));
        let exclude = |swap: &Value| swap.get("exclude").cloned().unwrap_or(json!([]));
        let swaps: Vec<_> = self
            .swaps()
            .map(|swap| format!("{{ armature = {}, exclude = {} }}", name(swap), exclude(swap)))
            .collect();
        let (clip, frame, mut settings) =
            (&self.case["animation"], self.case["frame"].as_f64().unwrap_or(5.0), String::new());
        for number in 0..count {
            writeln!(
                settings,
                "[[poses]]\nname = \"{folder}/{number}\"\narmature = {}\nclip = {clip}",
                name(&self.case)
            )?;
            writeln!(
                settings,
                "frame = {:?}\nswap = [{}]",
                frame * (1.0 - number as f64 / 1e3),
                swaps.join(", ")
            )?;
        }
        Ok(settings)
    }

    /// Settings for `count` skins of the rig in `folder` of `dir`, each a folder of SVG parts in its own colour.
    fn skins(&self, dir: &Path, folder: &str, count: usize) -> Result<String> {
        let atlas = read(&self.paths(&self.case["skeleton"])[1])?;
        for (skin, region) in (0..count).flat_map(|skin| {
            atlas["SubTexture"].as_array().into_iter().flatten().map(move |region| (skin, region))
        }) {
            let [width, height] = [["frameWidth", "width"], ["frameHeight", "height"]]
                .map(|[whole, own]| region.get(whole).unwrap_or(&region[own]));
            let disc = format!("<circle cx='50%' cy='50%' r='8' fill='#{:06x}'/>", skin * 40_503 % (1 << 24));
            let svg = format!(
                "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}'>{disc}</svg>"
            );
            write(&dir.join(format!("{folder}/skins/{skin}/{}.svg", text(&region["name"]))), svg)?;
        }
        Ok(format!(
            "[[skins]]\narmature = \"{folder}/{}\"\nfolder = \"{folder}/skins/*\"\n",
            armature(&self.case)
        ))
    }

    /// The microseconds that the official runtime takes to parse, to build and to pose.
    fn official(&self, bench: &Bench) -> Result<[f64; 3]> {
        let mut skeletons = vec![&self.case["skeleton"]];
        let mut swaps = Vec::new();
        for swap in self.swaps() {
            skeletons.extend(Some(&swap["skeleton"]).filter(|skeleton| !skeletons.contains(skeleton)));
            swaps.push(json!([
                skeletons.iter().position(|known| **known == swap["skeleton"]),
                swap["armature"],
                swap["exclude"]
            ]));
        }
        let files: Vec<_> = skeletons.iter().map(|skeleton| self.paths(skeleton)).collect();
        let job = json!({"files": files, "armature": self.case["armature"], "clip": self.case["animation"], "swaps": swaps});
        let mut node = peers::node(bench, "dragonbones.mjs", include_str!("../peers/dragonbones.mjs"))?;
        let times: Value = serde_json::from_str(
            harness::run(node.arg(job.to_string()))?.lines().last().unwrap_or_default(),
        )?;
        Ok(["parse", "build", "pose"].map(|key| times[key].as_f64().unwrap_or(f64::NAN)))
    }
}

/// Builds the content folder `art` in `scratch` with these settings.
fn built(scratch: &Path, settings: &str) -> Result<Blob> {
    write(&scratch.join("art/deckle.toml"), settings)?;
    Ok(Blob::open(compile(&scratch.join("art"), &scratch.join("art"))?)?)
}

/// The bytes of the records of some kinds, with their checksums and offsets.
fn bytes(blob: &Blob, tags: &[[u8; 4]]) -> f64 {
    blob.header()
        .sections
        .iter()
        .filter(|section| tags.contains(&section.tag))
        .map(|section| section.len as f64)
        .sum()
}

/// Works out every vertex, as drawing does.
fn skin_all(posture: Posture<'_>, skin: &Skin, vertices: &mut Vec<[f32; 2]>) -> Result<()> {
    Ok(posture.draws(skin, |draw| {
        draw.vertices(vertices);
        black_box((&vertices, draw.tint));
    })?)
}

fn speed_and_size(bench: &mut Bench, subject: &Subject) -> Result<()> {
    let (title, scratch) = (&subject.title, bench.scratch("armatures")?);
    subject.copy(&scratch.join("art/rig"))?;
    let size = bytes(&built(&scratch, "")?, &[Armature::TAG, Clip::TAG, SkinRecord::TAG]);
    let skeletons = subject.files.as_object().into_iter().flatten();
    let minified = skeletons
        .map(|(file, _)| Ok(read(&subject.dir.join(file))?.to_string().len()))
        .sum::<Result<usize>>()?;
    bench.report.at_most(
        &format!("{title}: records, of its minified JSON"),
        100.0 * size / minified as f64,
        100.0,
        "%",
    );

    // Nothing is kept from one pose to the next: the skin is read again, and its sprites are found again.
    let (blob, mut vertices) = (built(&scratch, &subject.poses("rig", POSES)?)?, Vec::new());
    let first_use = |name: String| {
        let (seconds, skin) = measure::seconds(|| -> Result<Skin> {
            let pose: Pose = blob.require(&name)?;
            let skin = Skin::load(&blob, pose.armature, pose.skin)?;
            pose.posture.draws(&skin, |draw| _ = black_box(blob.id_of::<Sprite>(&draw.picture.sprite)))?;
            skin_all(pose.posture, &skin, &mut vertices).map(|()| skin)
        });
        skin.map(|_| seconds * 1e6)
    };
    let new_pose =
        median((0..POSES).map(|number| format!("rig/{number}")).map(first_use).collect::<Result<_>>()?);

    let pose: Pose = blob.require("rig/0")?;
    let (rig, skin, mut frame) =
        (Rig::load(&blob, pose.armature)?, Skin::load(&blob, pose.armature, pose.skin)?, Frame::default());
    let clip = rig.clip(text(&subject.case["animation"]))?;
    let one_frame = measure::median_of(150, || {
        const FRAMES: u32 = 400;
        let (seconds, played) = measure::seconds(|| {
            (0..FRAMES).try_for_each(|step| {
                frame.set(&rig, &skin, clip.at(f64::from(step) / 60.0).looping())?;
                skin_all(frame.posture(), &skin, &mut vertices)
            })
        });
        played.map(|()| seconds * 1e6 / f64::from(FRAMES))
    })?;
    bench.report.figure(&format!("{title}: a new pose in a new skin"), new_pose, "µs");
    bench.report.figure(&format!("{title}: a frame of a clip"), one_frame, "µs");
    // The build of the official runtime that npm has passes over the timelines of version 5.6.
    if bench.peers && read(&subject.paths(&subject.case["skeleton"])[0])?["version"] != "5.6" {
        let [parse, build, pose] = subject.official(bench)?;
        bench.report.figure(&format!("{title}: official parse, build and pose"), parse + build + pose, "µs");
        bench.report.figure(&format!("{title}: official pose"), pose, "µs");
        bench.report.at_least(
            &format!("{title}: a new pose, faster by"),
            (parse + build + pose) / new_pose,
            100.0,
            "x",
        );
        bench.report.at_least(&format!("{title}: a frame, faster by"), pose / one_frame, 3.0, "x");
    }
    Ok(())
}

/// 400 characters on three body plans. What the characters' skins add counts against the poses.
fn sharing(bench: &mut Bench, plans: [&Subject; 3]) -> Result<()> {
    let (scratch, mut poses, mut skins) = (bench.scratch("armatures")?, String::new(), String::new());
    let counts = [134, 133, 133];
    for (number, (plan, count)) in plans.into_iter().zip(counts).enumerate() {
        let folder = format!("plan{number}");
        plan.copy(&scratch.join("art").join(&folder))?;
        poses += &plan.poses(&folder, 5)?;
        skins += &plan.skins(&scratch.join("art"), &folder, count)?;
    }
    let blob = built(&scratch, &(skins + &poses))?;
    let (mut copies, mut own_skins) = (0.0, 0.0);
    for id in 0..blob.count::<Pose>() {
        copies += (blob.table(Pose::TAG).bytes(id)?.len() * counts[id as usize / 5]) as f64;
    }
    for (id, skin) in (0..).zip(blob.iter::<SkinRecord>()) {
        own_skins +=
            if skin?.folder.is_some() { blob.table(SkinRecord::TAG).bytes(id)?.len() as f64 } else { 0.0 };
    }
    let shared = bytes(&blob, &[Pose::TAG]) + own_skins;
    bench.report.figure("400 characters, 5 poses each: poses and skins", shared / 1e3, "kB");
    bench.report.at_least(
        "400 characters, 5 poses each: smaller than a copy for each by",
        copies / shared,
        20.0,
        "x",
    );
    Ok(())
}

fn army(bench: &mut Bench, subject: &Subject) -> Result<()> {
    let scratch = bench.scratch("armatures")?;
    subject.copy(&scratch.join("art/rig"))?;
    let mut renderer =
        Gpu::shared().renderer(&built(&scratch, &subject.skins(&scratch.join("art"), "rig", 15)?)?);
    let rig = renderer.rig(format!("rig/{}", armature(&subject.case)))?;
    let Armature { name, skins, clips, .. } = rig.armature();
    let costumes = skins.iter().map(|skin| renderer.costume(name, skin)).collect::<Result<Vec<_>, _>>()?;
    let clips = clips.iter().map(|clip| rig.clip(clip)).collect::<Result<Vec<_>, _>>()?;
    let mut rng = fastrand::Rng::with_seed(1);
    let soldier = |_| {
        let place = Affine::translate(SCREEN.map(|side| 200.0 + (side as f32 - 400.0) * rng.f32()))
            * Affine::scale([0.15; 2]);
        (&costumes[rng.usize(..costumes.len())], clips[rng.usize(..clips.len())], rng.f64() * 10.0, place)
    };
    let (soldiers, frame): (Vec<_>, _) =
        ((0..1000).map(soldier).collect(), std::cell::RefCell::new(Frame::default()));
    let (what, parts) =
        (format!("1,000 of {}, in {} skins", subject.title, skins.len()), rig.armature().slots.len() as u32);
    // What fails to draw is missed in the count of quads.
    crowd(bench, &mut renderer, &what, 3.0, 1000 * parts, |renderer, time| {
        let mut frame = frame.borrow_mut();
        for &(costume, clip, start, place) in &soldiers {
            let posed = frame.set(&rig, costume.skin(), clip.at(start + f64::from(time)).looping());
            _ = posed.and_then(|()| renderer.draw_posture(frame.posture(), costume, place, Paint::PLAIN));
        }
    })
}
