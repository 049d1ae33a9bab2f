//! Armatures and poses, for the tools.

use std::collections::BTreeMap;

use deckle_runtime::armature::{Armature, DEFAULT_SKIN, Draw, Frame, Play, Pose, Posture, Rig, Skin, Swap};
use deckle_runtime::format::Record;
use deckle_runtime::{Blob, Id, Result, Sprite};
use serde_json::{Map, Value, json};

use super::{Error, Kind, Query};
use crate::discover::nfc;
use crate::faults::Fault;

pub const ARMATURES: Kind = Kind {
    tag: Armature::TAG,
    rust_type: "armature::Armature",
    entry: |blob, id| {
        blob.get(id)
            .map(|Armature { name, clips, skins, .. }| json!({"name": name, "clips": clips, "skins": skins}))
    },
    detail: armature_detail,
    verify: verify_armature,
};

pub const POSES: Kind = Kind {
    tag: Pose::TAG,
    rust_type: "armature::Pose<'static>",
    entry: |blob, id| {
        blob.get(id).map(
            |Pose { name, armature, skin, .. }| json!({"name": name, "armature": armature, "skin": skin}),
        )
    },
    detail: pose_detail,
    verify: verify_pose,
};

fn armature_detail(blob: &Blob, name: &str, query: &Query) -> Result<Option<Value>, Error> {
    if blob.id_of::<Armature>(name)?.is_none() {
        return Ok(None);
    }
    let rig = Rig::load(blob, name)?;
    let Armature { clips, skins, .. } = rig.armature();
    let mut detail = json!({"name": name, "clips": clips, "skins": skins});
    let play = match (query.clip.as_deref().map(nfc), query.frame) {
        (None, Some(frame)) if frame != 0.0 => {
            return Err(Fault::new(name, "`--frame` needs a clip").help("add `--clip`").into());
        }
        (None, _) => Play::SETUP,
        (Some(wanted), frame) => {
            let clip = rig
                .find_clip(&wanted)?
                .ok_or_else(|| Fault::new(name, format!("has no clip `{wanted}`")).among(&wanted, clips))?;
            let event = |event: &deckle_runtime::armature::Event| json!({"frame": event.frame, "kind": format!("{:?}", event.kind).to_lowercase(), "name": event.name});
            let events: Vec<Value> = clip.events.iter().map(event).collect();
            detail["clip"] = json!({"name": wanted, "frames": clip.frames, "seconds": clip.duration(), "plays": clip.plays, "events": events});
            clip.at_frame(frame.unwrap_or(0.0))
        }
    };
    let skin = skin(blob, rig.armature(), DEFAULT_SKIN, query)?;
    let mut frame = Frame::default();
    frame.set(&rig, &skin, play)?;
    describe(blob, rig.armature(), frame.posture(), &skin, detail).map(Some)
}

fn pose_detail(blob: &Blob, name: &str, query: &Query) -> Result<Option<Value>, Error> {
    let Some(pose) = blob.find::<Pose<'_>>(name)? else { return Ok(None) };
    if query.clip.is_some() || query.frame.is_some() {
        // An armature of the same name takes those.
        let fault = Fault::new(name, "is a pose, which has no clips or frames")
            .help(format!("inspect its armature, `{}`", pose.armature));
        return blob.id_of::<Armature>(name)?.map(|_| None).ok_or(fault.into());
    }
    let armature: Armature = blob.require(pose.armature)?;
    let skin = skin(blob, &armature, pose.skin, query)?;
    let detail =
        json!({"name": name, "armature": pose.armature, "skin": query.skin.as_deref().unwrap_or(pose.skin)});
    describe(blob, &armature, pose.posture, &skin, detail).map(Some)
}

/// The skin that `--skin` names, or the `usual` one. It may also name other armatures to swap in,
/// with commas between.
fn skin(blob: &Blob, armature: &Armature, usual: &str, query: &Query) -> Result<Skin, Error> {
    let wanted = nfc(query.skin.as_deref().unwrap_or(usual));
    if wanted == DEFAULT_SKIN || armature.skins.iter().any(|skin| *skin == wanted) {
        return Ok(Skin::load(blob, &armature.name, &wanted)?);
    }
    let mut skin = Skin::load(blob, &armature.name, usual)?;
    for other in wanted.split(',') {
        if blob.id_of::<Armature>(other)?.is_none() {
            return Err(Fault::new(&armature.name, format!("has no skin `{other}`"))
                .among(other, &armature.skins)
                .into());
        }
        skin.swap(blob, &[Swap { armature: other.into(), exclude: Vec::new() }])?;
    }
    Ok(skin)
}

/// Adds the bones and the draws of a posture to `detail`.
fn describe(
    blob: &Blob,
    armature: &Armature,
    posture: Posture<'_>,
    skin: &Skin,
    mut detail: Value,
) -> Result<Value, Error> {
    let mut armatures = BTreeMap::new();
    let mut slot_name = |armature: &str, slot: u16| {
        let armature = armatures
            .entry(armature.to_owned())
            .or_insert_with(|| blob.require::<Armature>(armature).unwrap_or_default());
        armature.slots.get(usize::from(slot)).map(|slot| slot.name.clone())
    };
    let (mut draws, mut vertices) = (Vec::new(), Vec::new());
    posture.draws(skin, |draw: &Draw<'_>| {
        draw.vertices(&mut vertices);
        let mut entry = json!({
            "slot": slot_name(draw.armature, draw.slot),
            "kind": if draw.mesh.is_some() { "mesh" } else { "image" },
            "region": draw.picture.region(),
            "sprite": draw.picture.sprite,
            "color": rounded(&draw.tint[..4], 1.0),
            "blend": draw.blend,
            "vertices": rounded(vertices.as_flattened(), 1.0),
        });
        if draw.tint[4..] != [0.0; 4] {
            entry["colorOffset"] = rounded(&draw.tint[4..], 255.0);
        }
        let hosts: Vec<_> = std::iter::successors(draw.host, |host| host.host).collect();
        if !hosts.is_empty() {
            entry["via"] = hosts.iter().rev().map(|host| slot_name(host.armature, host.slot)).collect();
        }
        draws.push(entry);
    })?;
    let bones = armature
        .bones
        .iter()
        .zip(0..)
        .filter_map(|(bone, index)| Some((bone.name.clone(), rounded(&posture.bone(index)?.0, 1.0))));
    detail["bones"] = bones.collect::<Map<_, _>>().into();
    detail["bounds"] = json!(posture.bounds(skin)?);
    detail["draws"] = draws.into();
    Ok(detail)
}

/// `numbers` times `scale`, without the digits that are only a float's noise.
fn rounded(numbers: &[f32], scale: f64) -> Value {
    numbers.iter().map(|&n| (f64::from(n) * scale * 1e4).round() / 1e4 + 0.0).collect()
}

/// Plays each clip in the default skin, and puts each skin on.
fn verify_armature(blob: &Blob, id: Id) -> Result<()> {
    let name = blob.name_of::<Armature>(id)?;
    let (rig, mut frame) = (Rig::load(blob, name)?, Frame::default());
    for skin in &rig.armature().skins {
        let skin = Skin::load(blob, name, skin)?;
        let mut sprites = Ok(());
        skin.pictures(&mut |picture, _| {
            sprites = std::mem::replace(&mut sprites, Ok(()))
                .and(blob.require::<Sprite<'_>>(&picture.sprite).map(drop))
        });
        sprites?;
        frame.set(&rig, &skin, Play::SETUP)?;
        frame.posture().draws(&skin, |_| ())?;
    }
    let skin = Skin::load(blob, name, DEFAULT_SKIN)?;
    rig.armature().clips.iter().try_for_each(|clip| frame.set(&rig, &skin, rig.clip(clip)?.at(0.0)))
}

fn verify_pose(blob: &Blob, id: Id) -> Result<()> {
    let pose: Pose<'_> = blob.get(id)?;
    pose.posture.draws(&Skin::load(blob, pose.armature, pose.skin)?, |_| ())
}
