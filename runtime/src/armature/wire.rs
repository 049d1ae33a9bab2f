//! The stored forms of these records; see [`crate::format::wire`].

use super::stored::{Binding, Deform, Inherit, Local, Packed, Track, Turns};
use super::{Event, Posture, Tint};
use crate::format::wire::wire;

wire!(b"ARMA", "armature", #[derive(Default)] Armature {
    name: String,
    bones: Vec<super::Bone>,
    slots: Vec<super::Slot>,
    turns: Vec<(u16, f32)>,
    clips: Vec<String>,
    default_clip: u16,
    skins: Vec<String>,
});

wire!(Bone { name: String, parent: Option<u16>, inherit: Inherit, setup: Local, alpha: f32, });

wire!(Slot { name: String, bone: u16, display: i16, tint: Option<Box<Tint>>, alpha: f32, layer: i16, });

wire!(Mesh {
    id: Option<u16>,
    positions: Packed<[f32; 2]>,
    uvs: Packed<[f32; 2]>,
    triangles: Packed<u16>,
    bindings: Vec<Binding>,
    pulled: Packed<u16>,
    weights: Packed<f32>,
});

wire!(b"CLIP", "clip", #[derive(Default)] Clip {
    name: String,
    name_start: u32,
    frames: u32,
    rate: f64,
    plays: u32,
    fade_in: f32,
    curves: Vec<Vec<i16>>,
    positions: Vec<Track<[f32; 2]>>,
    angles: Vec<Track<[f32; 2]>>,
    scales: Vec<Track<[f32; 2]>>,
    turns: Turns,
    last_turns: Turns,
    bone_alphas: Vec<Track<[f32; 1]>>,
    displays: Vec<Track<i16>>,
    tints: Vec<Track<Tint>>,
    slot_alphas: Vec<Track<[f32; 1]>>,
    layers: Vec<Track<[f32; 1]>>,
    order: Option<Track<Vec<[u16; 2]>>>,
    deforms: Vec<Deform>,
    events: Vec<Event>,
});

wire!(b"POSE", "pose", Pose<'a> {
    name: &'a str,
    armature: &'a str,
    skin: &'a str,
    #[serde(borrow)]
    posture: Posture<'a>,
});
