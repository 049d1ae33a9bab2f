//! An armature's bones and slots, and the handle that plays its clips.

use std::sync::OnceLock;

use super::{Bone, Clip, Local, key_of, member_name};
use crate::format::wire::stored_as;
use crate::{Blob, Error, NameOf, Result};

/// What red, green, blue and alpha are multiplied by, and then what is added to each, with 1 for
/// full strength. Both apply to straight colour.
pub type Tint = [f32; 8];

/// The tint that changes nothing.
pub const WHITE: Tint = [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0];

stored_as! {
    StoredArmature, b"ARMA", "armature";
    /// A body plan: bones and slots, with the names of its clips and skins.
    #[derive(Clone, Debug, Default)]
    pub struct Armature {
        /// Its file's name, and its own within that.
        pub name: String,
        /// Parents before their children.
        pub bones: Vec<Bone>,
        /// Back to front.
        pub slots: Vec<Slot>,
        /// The bones that inverse kinematics turns in the setup pose, and how far.
        pub(crate) turns: Vec<(u16, f32)>,
        /// The names of its clips.
        pub clips: Vec<String>,
        /// The clip that it starts with when it is nested in another armature.
        pub default_clip: u16,
        /// The names of its skins, the default first.
        pub skins: Vec<String>,
    }
}

stored_as! {
    StoredSlot;
    /// A place in the drawing order, which shows one of the parts that a skin gives it.
    #[derive(Clone, Debug)]
    pub struct Slot {
        /// Its name.
        pub name: String,
        /// The bone that it hangs on.
        pub bone: u16,
        /// Which part it shows: none if negative, and the last if there are not so many.
        pub(crate) display: i16,
        /// Its colour, unless that is [`WHITE`].
        pub(crate) tint: Option<Box<Tint>>,
        /// Its opacity, beside that of its colour.
        pub(crate) alpha: f32,
        /// Slots of a higher layer are drawn in front, whatever their order.
        pub(crate) layer: i16,
    }
}

/// An armature, ready to play. Each clip is read from the blob when it is first asked for. One rig
/// serves any number of characters, on any threads.
#[derive(Clone, Debug)]
pub struct Rig {
    pub(super) blob: Blob,
    pub(super) armature: Armature,
    pub(super) key: u32,
    clips: Vec<OnceLock<Clip>>,
    /// The setup pose, in the form that a frame starts as a copy of.
    pub(super) locals: Vec<Local>,
    pub(super) displays: Vec<i16>,
    pub(super) tints: Vec<Tint>,
    /// Whether any bone or slot has an opacity, or any slot a layer, in the setup pose.
    pub(super) has_alphas: bool,
    pub(super) has_layers: bool,
}

impl Rig {
    /// Reads the armature of this name.
    pub fn load(blob: &Blob, name: impl NameOf<Armature>) -> Result<Self> {
        let name = name.text();
        let armature: Armature = blob.require(name)?;
        let Armature { bones, slots, .. } = &armature;
        let sound = bones.len().max(slots.len()) <= u16::MAX.into()
            && bones
                .iter()
                .enumerate()
                .all(|(index, bone)| bone.parent.is_none_or(|parent| usize::from(parent) < index))
            && slots.iter().all(|slot| usize::from(slot.bone) < bones.len())
            && armature.turns.iter().all(|&(bone, _)| usize::from(bone) < bones.len());
        if !sound {
            return Err(Error::damaged(format!("the armature `{name}` refers to bones that it lacks")));
        }
        let mut locals: Vec<Local> = bones.iter().map(|bone| bone.setup).collect();
        armature.turns.iter().for_each(|&(bone, turn)| locals[usize::from(bone)].turn = turn);
        Ok(Self {
            blob: blob.clone(),
            key: key_of(name),
            clips: armature.clips.iter().map(|_| OnceLock::new()).collect(),
            locals,
            displays: slots.iter().map(|slot| slot.display).collect(),
            tints: slots.iter().map(|slot| slot.tint.as_deref().copied().unwrap_or(WHITE)).collect(),
            has_alphas: bones.iter().any(|bone| bone.alpha != 1.0)
                || slots.iter().any(|slot| slot.alpha != 1.0),
            has_layers: slots.iter().any(|slot| slot.layer != 0),
            armature,
        })
    }

    /// Its bones and slots, and the names of its clips and skins.
    pub fn armature(&self) -> &Armature {
        &self.armature
    }

    /// The clip of this name.
    pub fn clip(&self, name: &str) -> Result<&Clip> {
        let missing =
            || Error::not_found::<Clip>(&member_name(&self.armature.name, name), vec![self.blob.clone()]);
        self.find_clip(name)?.ok_or_else(missing)
    }

    /// The clip of this name, if it has one.
    pub fn find_clip(&self, name: &str) -> Result<Option<&Clip>> {
        self.armature.clips.iter().position(|clip| clip == name).map_or(Ok(None), |index| self.clip_at(index))
    }

    /// The clip at this place among [`Armature::clips`], if there are so many.
    #[inline]
    pub(super) fn clip_at(&self, index: usize) -> Result<Option<&Clip>> {
        let load = || {
            let name = member_name(&self.armature.name, &self.armature.clips[index]);
            self.blob.require(&name).map(Clip::indexed)
        };
        self.clips.get(index).map(|cell| once(cell, load)).transpose()
    }

    /// Whether `clip` is one of its own.
    #[inline]
    pub(super) fn has(&self, clip: &Clip) -> bool {
        let name = &self.armature.name;
        clip.name_start as usize == name.len() + 1 && clip.name.starts_with(name)
    }

    /// The error for a skin or a clip that is not its own.
    #[cold]
    pub(super) fn misfit(&self) -> Error {
        Error::Misfit(format!("the skin or the clip is not one of `{}`", self.armature.name))
    }

    /// The index of the bone of this name, for [`Posture::bone`](super::Posture::bone).
    pub fn bone(&self, name: &str) -> Option<u16> {
        self.armature.bone(name)
    }

    /// The index of the slot of this name, for [`Posture::slot`](super::Posture::slot).
    pub fn slot(&self, name: &str) -> Option<u16> {
        self.armature.slot(name)
    }
}

impl Armature {
    /// The index of the bone of this name.
    pub fn bone(&self, name: &str) -> Option<u16> {
        self.bones.iter().position(|bone| bone.name == name).map(|index| index as u16)
    }

    /// The index of the slot of this name.
    pub fn slot(&self, name: &str) -> Option<u16> {
        self.slots.iter().position(|slot| slot.name == name).map(|index| index as u16)
    }
}

/// The value in `cell`, which `load` makes if there is none yet.
#[inline(always)]
pub(super) fn once<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    #[cold]
    #[inline(never)]
    fn fill<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
        load().map(|value| cell.get_or_init(|| value))
    }
    cell.get().map_or_else(|| fill(cell, load), Ok)
}
