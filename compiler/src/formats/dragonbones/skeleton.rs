//! An armature's bones, IK constraints and slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{PI, TAU};

use deckle_runtime::armature::{Blend, Tint, WHITE};
use deckle_runtime::stored::{Armature, Bone, Inherit, Local, Slot};
use rustc_hash::FxHashMap;

use super::json::Json;
use crate::formats::rig::{Constraint, Solver};
use crate::limits::ARMATURE_MEMBERS;

/// In the order of their numbers.
const BLEND_MODES: [&str; 14] = [
    "normal",
    "add",
    "alpha",
    "darken",
    "difference",
    "erase",
    "hardlight",
    "invert",
    "layer",
    "lighten",
    "multiply",
    "overlay",
    "screen",
    "subtract",
];

pub struct Skeleton {
    pub armature: Armature,
    pub solver: Solver,
    /// By slot.
    pub blends: Vec<Blend>,
    /// The index of each of the file's bones, which need not come after its parent there.
    pub indices: Vec<u16>,
    pub bones: FxHashMap<String, u16>,
    pub slots: FxHashMap<String, u16>,
    /// By IK constraint: which way it bends, if it has two bones, and its weight.
    pub constraints: FxHashMap<String, (Option<bool>, f64)>,
}

pub fn read(json: Json<'_>, name: String) -> Option<Skeleton> {
    if let Some(key) = ["bone", "slot", "ik", "skin", "animation"]
        .into_iter()
        .find(|key| json.list(key).len() > ARMATURE_MEMBERS)
    {
        json.log.fault(
            format!("has over {ARMATURE_MEMBERS} entries under `{key}`"),
            "split it into several armatures",
        );
        return None;
    }
    for (key, features) in [("path", "path constraints"), ("physics", "physics constraints")] {
        if json.list(key).len() > 0 {
            json.log.unsupported(features, "key the bones themselves, and remove the constraints");
        }
    }
    let raw: Vec<Json<'_>> = json.list("bone").collect();
    let mut bones = by_name(&raw);
    let find = |bones: &FxHashMap<String, u16>, of: Json<'_>, key: &'static str, what: &str| {
        let wanted = of.text(key);
        let found = bones.get(&wanted).copied();
        if found.is_none() {
            json.log.broken(format!(
                "the {what} `{}` has the {key} `{wanted}`, which is no bone",
                of.text("name")
            ));
        }
        found
    };
    let parent = |bone: &Json<'_>| {
        if bone.text("parent").is_empty() { None } else { find(&bones, *bone, "parent", "bone") }
    };
    let parents: Vec<Option<u16>> = raw.iter().map(parent).collect();
    let mut settings = FxHashMap::default();
    // Editors leave behind the constraints of bones that are gone, and those are passed over.
    let constraint = |ik: Json<'_>| {
        let (bone, target) = (*bones.get(&ik.text("bone"))?, *bones.get(&ik.text("target"))?);
        let (bends_positive, weight) = (ik.flag("bendPositive", true), ik.number("weight", 1.0));
        let parent = parents[usize::from(bone)].filter(|_| ik.number("chain", 0.0) > 0.0);
        settings.entry(ik.text("name")).or_insert((parent.map(|_| bends_positive), weight));
        Some(Constraint {
            root: parent.unwrap_or(bone),
            tip: parent.map(|_| bone),
            target,
            length: raw[usize::from(bone)].number("length", 0.0),
            bends_positive,
            weight,
        })
    };
    let mut constraints: Vec<Constraint> = json.list("ik").filter_map(constraint).collect();

    let order = sorted(&parents, &constraints);
    if order.len() < raw.len() {
        let stuck = (0..raw.len() as u16)
            .find(|bone| !order.contains(bone))
            .map(|bone| raw[usize::from(bone)].text("name"));
        json.log.broken(format!(
            "the bone `{}` depends on itself, through parents or IK targets",
            stuck.unwrap_or_default()
        ));
        return None;
    }
    let mut indices = vec![0; raw.len()];
    order.iter().zip(0..).for_each(|(&bone, index)| indices[usize::from(bone)] = index);
    let renumber = |bone: &mut u16| *bone = indices[usize::from(*bone)];
    bones.values_mut().for_each(renumber);
    for Constraint { root, tip, target, .. } in &mut constraints {
        [root, target].into_iter().chain(tip).for_each(renumber);
    }

    let (mut armature, mut setup, mut blends) =
        (Armature { name, ..Armature::default() }, Vec::new(), Vec::new());
    for index in order.into_iter().map(usize::from) {
        let local = transform(raw[index].get("transform"));
        armature
            .bones
            .push(bone(raw[index], parents[index].map(|parent| indices[usize::from(parent)]), &local).into());
        setup.push(local);
    }
    let raw: Vec<Json<'_>> = json.list("slot").collect();
    for &slot in &raw {
        armature.slots.push(
            Slot {
                name: slot.text("name"),
                bone: find(&bones, slot, "parent", "slot")?,
                display: slot.number("displayIndex", 0.0) as i16,
                tint: Some(tint(slot.get("color"), |percent| percent))
                    .filter(|tint| *tint != WHITE)
                    .map(Box::new),
                alpha: slot.number("alpha", 1.0) as f32,
                layer: slot.number("zIndex", 0.0) as i16,
            }
            .into(),
        );
        blends.push(blend(slot));
    }
    Some(Skeleton {
        armature,
        solver: Solver::new(setup, constraints),
        blends,
        indices,
        bones,
        slots: by_name(&raw),
        constraints: settings,
    })
}

/// Of two items of one name, the first counts.
fn by_name(items: &[Json<'_>]) -> FxHashMap<String, u16> {
    items.iter().enumerate().rev().map(|(index, item)| (item.text("name"), index as u16)).collect()
}

/// The bones, each after its parent and its IK targets, and otherwise in their order. Those that
/// depend on themselves are left out.
fn sorted(parents: &[Option<u16>], constraints: &[Constraint]) -> Vec<u16> {
    let (mut waiting, mut followers) = (vec![0; parents.len()], vec![Vec::new(); parents.len()]);
    let families = parents.iter().zip(0..).filter_map(|(parent, bone)| Some(((*parent)?, bone)));
    for (first, then) in families.chain(constraints.iter().map(|ik| (ik.target, ik.root))) {
        waiting[usize::from(then)] += 1;
        followers[usize::from(first)].push(then);
    }
    let mut ready: BinaryHeap<_> =
        (0..parents.len() as u16).filter(|&bone| waiting[usize::from(bone)] == 0).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(bone)) = ready.pop() {
        order.push(bone);
        for &follower in &followers[usize::from(bone)] {
            waiting[usize::from(follower)] -= 1;
            ready.extend((waiting[usize::from(follower)] == 0).then_some(Reverse(follower)));
        }
    }
    order
}

fn bone(json: Json<'_>, parent: Option<u16>, local: &Local<f64>) -> Bone {
    let (name, kind) = (json.text("name"), json.word("type", &["bone", "surface"]));
    if kind != "bone" {
        json.log.unsupported(&format!("{kind} bones, such as `{name}`,"), "use a weighted mesh instead");
    }
    let [translation, rotation, scale, reflection] =
        ["inheritTranslation", "inheritRotation", "inheritScale", "inheritReflection"]
            .map(|key| json.flag(key, true));
    let [position, angles, size] =
        [local.position, local.angles, local.scale].map(|pair| pair.map(|n| n as f32));
    Bone {
        name,
        parent,
        inherit: Inherit { translation, rotation, scale, reflection: reflection || scale },
        setup: Local { position, angles, scale: size, turn: 0.0 },
        alpha: json.number("alpha", 1.0) as f32,
    }
}

fn blend(slot: Json<'_>) -> Blend {
    match slot.word("blendMode", &BLEND_MODES).as_str() {
        "normal" | "layer" => Blend::Normal,
        "add" => Blend::Add,
        "multiply" => Blend::Multiply,
        "screen" => Blend::Screen,
        other => {
            let features = format!("slots with the blend mode `{other}`, such as `{}`,", slot.text("name"));
            slot.log.unsupported(&features, "use normal, add, multiply or screen");
            Blend::Normal
        }
    }
}

/// The same angle, above -pi and up to pi. It is in radians so that a half turn rounds to the side
/// that it does in the official runtime.
pub fn wrap(radians: f64) -> f64 {
    let shifted = (radians + PI) % TAU;
    shifted + if shifted > 0.0 { -PI } else { PI }
}

/// The rotation and skew of a `transform`, in radians.
pub fn radians(json: Json<'_>) -> [f64; 2] {
    let angle = |key| wrap(json.number(key, 0.0).to_radians());
    if json.either("rotate", "skew").is_null() {
        [angle("skY"), angle("skX") - angle("skY")]
    } else {
        [angle("rotate"), angle("skew")]
    }
}

pub fn transform(json: Json<'_>) -> Local<f64> {
    Local {
        position: ["x", "y"].map(|key| json.number(key, 0.0)),
        angles: radians(json).map(|angle| angle / TAU),
        scale: ["scX", "scY"].map(|key| json.number(key, 1.0)),
        turn: 0.0,
    }
}

/// A `color`, each of whose numbers first goes through `round`.
pub fn tint(json: Json<'_>, round: fn(f64) -> f64) -> Tint {
    let [r, g, b, a] = ["rM", "gM", "bM", "aM"].map(|key| round(json.number(key, 100.0)) / 100.0);
    let [s, h, c, o] = ["rO", "gO", "bO", "aO"].map(|key| round(json.number(key, 0.0)) / 255.0);
    [r, g, b, a, s, h, c, o].map(|n| n as f32)
}
