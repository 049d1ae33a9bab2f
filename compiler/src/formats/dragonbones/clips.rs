//! Clips, from the timelines of any version: it goes by the keys that are there.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use deckle_runtime::armature::WHITE;
use deckle_runtime::stored::{Bone, Clip, Deform, Shape, Slot, Track, member_name};
use rustc_hash::FxHashMap;

use super::actions;
use super::displays::{MeshPlace, Meshes};
use super::json::Json;
use super::keys::{Curves, Timeline, closing_short, unwound};
use super::skeleton::{Skeleton, radians, tint};
use crate::formats::rig::reduce::{straighten, without_repeats};
use crate::limits::CLIP_FRAMES;

const BAKE: &str = "key the bones themselves, and remove these timelines";

/// A clip without its tables of curves, which are slow to make, and those curves.
pub fn read(
    json: Json<'_>,
    name: &str,
    frame_rate: f64,
    skeleton: &Skeleton,
    meshes: &Meshes,
) -> Option<(Clip, Curves)> {
    let (frames, scale) = (json.number("duration", 0.0).ceil() as u32, json.number("scale", 1.0));
    if frames > CLIP_FRAMES {
        json.log.fault(format!("has {frames} frames, and a clip may have {CLIP_FRAMES}"), "split the clip");
        return None;
    }
    let clip = Clip {
        name: member_name(&skeleton.armature.name, name),
        name_start: skeleton.armature.name.len() as u32 + 1,
        frames,
        rate: frame_rate / if scale > 0.0 { scale } else { 1.0 },
        // The official runtime does not repeat a clip of one frame.
        plays: if frames > 1 { json.number("playTimes", 1.0) as u32 } else { 1 },
        fade_in: json.number("fadeInTime", 0.0) as f32,
        ..Clip::default()
    };
    for (key, features) in [("surface", "surface timelines"), ("animation", "timelines that blend clips")] {
        if json.list(key).len() > 0 {
            json.log.unsupported(features, BAKE);
        }
    }
    let mut reader = Reader { clip, curves: Curves::default(), skeleton, meshes };
    let mut frame = 0u32;
    for key in json.list("frame") {
        reader.clip.events.extend(actions::events(key, frame, [None; 2], skeleton));
        frame = frame.saturating_add(key.number("duration", 1.0) as u32);
    }
    json.list("bone").for_each(|timeline| reader.bone(timeline));
    json.list("slot").for_each(|timeline| reader.slot(timeline));
    json.list("ffd").for_each(|timeline| reader.ffd(timeline));
    for timeline in json.list("ik") {
        reader.ik(timeline, |key| (key.flag("bendPositive", true), key.number("weight", 1.0)));
    }
    json.list("timeline").for_each(|timeline| reader.typed(timeline));
    reader.order(json.get("zOrder"));
    Some(reader.finish())
}

struct Reader<'a> {
    clip: Clip,
    curves: Curves,
    skeleton: &'a Skeleton,
    meshes: &'a Meshes,
}

fn pair(json: Json<'_>, keys: [&'static str; 2], default: f64) -> [f32; 2] {
    keys.map(|key| json.number(key, default) as f32)
}

impl<'a> Reader<'a> {
    fn timeline<'j>(&self, timeline: Json<'j>, list: &'static str) -> Timeline<'j> {
        Timeline::new(timeline, timeline.get(list), self.clip.frames)
    }

    fn events(&mut self, keys: &Timeline<'_>, bone_and_slot: [Option<u16>; 2]) {
        let events = keys
            .keys
            .iter()
            .flat_map(|&(key, start, _)| actions::events(key, start, bone_and_slot, self.skeleton));
        self.clip.events.extend(events);
    }

    /// Editors leave behind the timelines of bones and slots that are gone, and those are passed over.
    fn bone(&mut self, json: Json<'_>) {
        let name = json.text("name");
        let Some(&bone) = self.skeleton.bones.get(&name) else { return };
        let [moves, turns, sizes, all] =
            ["translateFrame", "rotateFrame", "scaleFrame", "frame"].map(|list| self.timeline(json, list));
        let (clip, curves) = (&mut self.clip, &mut self.curves);
        clip.positions.push(moves.eased(bone, curves, |key| pair(key, ["x", "y"], 0.0)));
        let angles =
            unwound("clockwise", |key| ["rotate", "skew"].map(|name| key.number(name, 0.0).to_radians()));
        clip.angles.push(closing_short(turns.eased(bone, curves, angles)));
        clip.scales.push(sizes.eased(bone, curves, |key| pair(key, ["x", "y"], 1.0)));

        clip.positions.push(all.eased(bone, curves, |key| pair(key.get("transform"), ["x", "y"], 0.0)));
        clip.angles.push(all.eased(
            bone,
            curves,
            unwound("tweenRotate", |key| radians(key.get("transform"))),
        ));
        clip.scales.push(all.eased(bone, curves, |key| pair(key.get("transform"), ["scX", "scY"], 1.0)));
        self.events(&all, [Some(bone), self.skeleton.slots.get(&name).copied()]);
    }

    fn slot(&mut self, json: Json<'_>) {
        let Some(&slot) = self.skeleton.slots.get(&json.text("name")) else { return };
        let [displays, tints] = ["displayFrame", "colorFrame"]
            .map(|list| Timeline::new(json, json.either(list, "frame"), self.clip.frames));
        self.displays(slot, &displays);
        self.tints(slot, &tints);
    }

    fn displays(&mut self, slot: u16, keys: &Timeline<'_>) {
        self.clip.displays.push(
            keys.stepped(slot, |key| key.either("value", "displayIndex").as_number().unwrap_or(0.0) as i16),
        );
        self.events(keys, [Some(self.skeleton.armature.slots[usize::from(slot)].bone), Some(slot)]);
    }

    fn tints(&mut self, slot: u16, keys: &Timeline<'_>) {
        let color = |key: Json<'_>| {
            tint(
                if key.get("value").value.is_object() { key.get("value") } else { key.get("color") },
                f64::round,
            )
        };
        self.clip.tints.push(keys.eased(slot, &mut self.curves, color));
    }

    fn ffd(&mut self, json: Json<'_>) {
        let (skin, slot, name) =
            (json.name_or_default("skin"), self.skeleton.slots.get(&json.text("slot")), json.text("name"));
        if let Some(mesh) =
            self.named(&name).iter().find(|mesh| Some(&mesh.slot) == slot && mesh.skin == skin)
        {
            self.deform(mesh, &self.timeline(json, "frame"));
        }
    }

    /// Editors write a timeline for each constraint, which mostly repeats what that says. `setting` gives a
    /// key's way to bend and its weight.
    fn ik(&self, json: Json<'_>, setting: fn(Json<'_>) -> (bool, f64)) {
        let Some(&(own_way, own_weight)) = self.skeleton.constraints.get(&json.text("name")) else { return };
        // The official runtime keeps a key's weight in hundredths.
        let changes = |(way, weight): (bool, f64)| {
            own_way.is_some_and(|own| own != way) || (weight * 100.0).round() != (own_weight * 100.0).round()
        };
        if json.list("frame").map(setting).any(changes) {
            json.log.unsupported("IK timelines that change a constraint's weight or bend", BAKE);
        }
    }

    fn named(&self, name: &str) -> &'a [MeshPlace] {
        self.meshes.get(name).map_or(&[], Vec::as_slice)
    }

    fn deform(&mut self, &MeshPlace { id, vertices, .. }: &MeshPlace, keys: &Timeline<'_>) {
        let (mut shapes, mut known) = (Vec::new(), FxHashMap::default());
        let track = keys.eased(id, &mut self.curves, |key| {
            *known.entry(shape(key, vertices)).or_insert_with_key(|shape| {
                shapes.push(shape.clone());
                shapes.len() as u32 - 1
            })
        });
        if shapes.iter().any(|shape| !shape.offsets.is_empty()) {
            self.clip.deforms.push(Deform { vertices, track: without_repeats(track), shapes });
        }
    }

    /// A timeline of version 5.6, which says by a number what it is for.
    fn typed(&mut self, json: Json<'_>) {
        let (name, keys) = (json.text("name"), self.timeline(json, "frame"));
        let (bone, slot) = (self.skeleton.bones.get(&name).copied(), self.skeleton.slots.get(&name).copied());
        let (clip, curves) = (&mut self.clip, &mut self.curves);
        let alpha = |key: Json<'_>| [((key.number("value", 1.0) * 100.0).round() / 100.0) as f32];
        let angles = |key: Json<'_>| ["x", "y"].map(|name| (key.number(name, 0.0).to_radians() / TAU) as f32);
        match (json.number("type", 0.0) as i32, bone, slot) {
            (1, ..) => self.order(json),
            (11, Some(bone), _) => {
                clip.positions.push(keys.eased(bone, curves, |key| pair(key, ["x", "y"], 0.0)))
            }
            (12, Some(bone), _) => clip.angles.push(closing_short(keys.eased(bone, curves, angles))),
            (13, Some(bone), _) => {
                clip.scales.push(keys.eased(bone, curves, |key| pair(key, ["x", "y"], 1.0)))
            }
            (60, Some(bone), _) => clip.bone_alphas.push(keys.eased(bone, curves, alpha)),
            (20, _, Some(slot)) => self.displays(slot, &keys),
            (21, _, Some(slot)) => self.tints(slot, &keys),
            (23, _, Some(slot)) => {
                clip.layers.push(keys.eased(slot, curves, |key| [key.number("value", 0.0).round() as f32]))
            }
            (24, _, Some(slot)) => clip.slot_alphas.push(keys.eased(slot, curves, alpha)),
            (22, ..) => self.named(&name).iter().for_each(|mesh| self.deform(mesh, &keys)),
            (11..=13 | 20..=24 | 60, ..) => {}
            (30, ..) => self.ik(json, |key| (key.number("x", 1.0) > 0.0, key.number("y", 1.0))),
            (kind @ 40..=42, ..) => {
                json.log.unsupported(&format!("timelines that blend clips (type {kind})"), BAKE)
            }
            (50, ..) => json.log.unsupported("surface timelines (type 50)", BAKE),
            (kind, ..) => json.log.unsupported(&format!("timelines of type {kind}"), BAKE),
        }
    }

    fn order(&mut self, json: Json<'_>) {
        let slots = 0.0..self.skeleton.armature.slots.len() as f64;
        let track = self.timeline(json, "frame").stepped(0, |key| {
            let pairs = key.numbers("zOrder");
            let mut moved: Vec<[f64; 2]> =
                pairs.as_chunks::<2>().0.iter().map(|&[slot, shift]| [slot, slot + shift]).collect();
            moved.sort_by(|a, b| a[0].total_cmp(&b[0]));
            let distinct = |side: usize| {
                moved.iter().map(|pair| pair[side] as u16).collect::<BTreeSet<_>>().len() == moved.len()
            };
            if !(moved.as_flattened().iter().all(|n| slots.contains(n)) && distinct(0) && distinct(1)) {
                json.log.broken("a `zOrder` key puts two slots in one place, or one outside the order");
            }
            moved.into_iter().map(|pair| pair.map(|n| n as u16)).collect::<Vec<_>>()
        });
        if track.keys.iter().any(|key| !key.value.is_empty()) {
            self.clip.order = Some(without_repeats(track));
        }
    }

    fn finish(self) -> (Clip, Curves) {
        let Self { mut clip, curves, skeleton: Skeleton { armature, .. }, .. } = self;
        let bone = |bone: u16| Bone::from(&armature.bones[usize::from(bone)]);
        let slot = |slot: u16| Slot::from(&armature.slots[usize::from(slot)]);
        // Of two timelines of one mesh, the last counts.
        let mut seen = BTreeSet::new();
        clip.deforms.reverse();
        clip.deforms.retain(|deform| seen.insert(deform.track.target));
        clip.deforms.reverse();
        // The tolerances only take in the rounding of floats.
        tidy(&mut clip.positions, |_| [0.0; 2], |track| straighten(track, |_| 1e-4));
        tidy(&mut clip.angles, |_| [0.0; 2], |track| straighten(track, |_| 1e-7));
        tidy(&mut clip.scales, |_| [1.0; 2], |track| straighten(track, |_| 1e-6));
        tidy(
            &mut clip.tints,
            |at| slot(at).tint.as_deref().copied().unwrap_or(WHITE),
            |track| straighten(track, |_| 1e-4),
        );
        tidy(&mut clip.displays, |at| slot(at).display, |track| track);
        tidy(&mut clip.bone_alphas, |at| [bone(at).alpha], |track| track);
        tidy(&mut clip.slot_alphas, |at| [slot(at).alpha], |track| track);
        tidy(&mut clip.layers, |at| [slot(at).layer.into()], |track| track);
        clip.events.retain(|event| event.frame <= clip.frames.max(1));
        clip.events.iter_mut().for_each(|event| event.frame = event.frame.min(clip.frames));
        clip.events.sort_by_key(|event| event.frame);
        (clip, curves)
    }
}

/// Keeps each target's last track, with the keys that it needs, unless it holds the value of `setup`.
fn tidy<T: PartialEq>(
    tracks: &mut Vec<Track<T>>,
    setup: impl Fn(u16) -> T,
    reduce: impl Fn(Track<T>) -> Track<T>,
) {
    let last: BTreeMap<u16, Track<T>> =
        tracks.drain(..).filter(|track| !track.keys.is_empty()).map(|track| (track.target, track)).collect();
    let reduced = last.into_values().map(|track| reduce(without_repeats(track)));
    tracks.extend(
        reduced.filter(|track| !matches!(&track.keys[..], [only] if only.value == setup(track.target))),
    );
}

/// The offsets of one deform key, without the zeros at either end.
fn shape(key: Json<'_>, vertices: u16) -> Shape {
    let start = key.number("offset", 0.0) as usize;
    let given =
        key.either("vertices", "value").items().take((2 * usize::from(vertices)).saturating_sub(start));
    let offsets: Vec<i32> = given
        .map(|offset| (offset.as_number().unwrap_or(0.0) / f64::from(Shape::UNIT)).round() as i32)
        .collect();
    let moves = |offset: &i32| *offset != 0;
    match (offsets.iter().position(moves), offsets.iter().rposition(moves)) {
        (Some(first), Some(last)) => {
            Shape { start: (start + first) as u32, offsets: offsets[first..=last].to_vec() }
        }
        _ => Shape::default(),
    }
}
