//! Rigged characters: poses, the skins that wear them, and clips. `docs/armatures.md` is the guide.
//!
//! A [`Posture`] says where each bone is and what state each slot is in; a [`Skin`] says what the
//! slots show. Together they give a list of [`Draw`]s. A posture is either a [`Pose`] that the
//! compiler stored, read in place, or a [`Frame`] worked out from a [`Clip`] and a time.
//!
//! ```no_run
//! use deckle_runtime::Blob;
//! use deckle_runtime::armature::{Frame, Pose, Rig, Skin};
//!
//! let blob = Blob::open("art.deckle")?;
//! let skin = Skin::load(&blob, "rigs/knight/body", "paladin")?;
//!
//! let pose: Pose = blob.require("knight/strike")?;
//! pose.posture.draws(&skin, |draw| println!("{}", draw.picture.sprite))?;
//!
//! let rig = Rig::load(&blob, "rigs/knight/body")?;
//! let mut frame = Frame::default();
//! frame.set(&rig, &skin, rig.clip("walk")?.at(0.25).looping())?;
//! let hand = rig.bone("hand").and_then(|bone| frame.posture().bone(bone));
//! # Ok::<(), deckle_runtime::Error>(())
//! ```
//!
//! Lengths are pixels, y runs down, and the origin is the armature's. Angles are in whole turns,
//! clockwise.

mod bone;
mod clip;
mod draw;
mod events;
mod frame;
mod mesh;
mod nested;
mod outfits;
mod packed;
mod pose;
mod rig;
mod skin;
mod slots;
mod swap;
mod track;

pub use bone::Bone;
pub use clip::{Clip, Play};
pub use draw::{Draw, Host};
pub use events::{Cue, Event, EventKind};
pub use frame::Frame;
pub use mesh::Mesh;
pub use pose::{Pose, Posture};
pub use rig::{Armature, Rig, Slot, Tint, WHITE};
pub use skin::{Picture, Skin};
use stored::*;
pub use swap::Swap;

#[doc(no_inline)]
pub use crate::{Affine as Matrix, Blend};

/// The skin that every armature has.
pub const DEFAULT_SKIN: &str = "default";

/// What the compiler writes armatures with.
pub(crate) mod stored {
    pub use super::bone::{Inherit, Local, StoredBone as Bone, place_bone};
    pub use super::clip::{CURVE_UNIT, Deform, Shape, StoredClip as Clip, Turns};
    pub use super::frame::snapshot;
    pub use super::mesh::{Binding, StoredMesh as Mesh};
    pub use super::packed::Packed;
    pub use super::pose::StoredPose as Pose;
    pub use super::rig::{StoredArmature as Armature, StoredSlot as Slot};
    pub use super::skin::{Folder, Nested, Outfit, Part, SkinRecord, nests, picture};
    pub use super::swap::Fitting;
    pub use super::track::{Clock, Ease, Key, Track};

    /// How deep armatures may be nested, and skins based on each other.
    pub const MAX_DEPTH: usize = 16;

    /// How many armatures one skin may hold, at all depths.
    pub const MAX_NESTED: usize = 1024;

    /// The name of the record of a clip or a skin.
    pub fn member_name(armature: &str, member: &str) -> String {
        [armature, "#", member].concat()
    }
}

/// Stands for `name` where a comparison of strings would be too slow.
fn key_of(name: &str) -> u32 {
    crate::format::checksum(name.as_bytes()) as u32
}

crate::format::record!(SkinRecord, b"SKIN", "skin", name);
