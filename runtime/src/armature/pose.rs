//! Postures: an armature's state at one moment, whether stored or just worked out.

use serde::{Deserialize, Serialize};

use super::packed::View;
use super::{Matrix, Tint};
use crate::format::wire::stored_as;

stored_as! {
    StoredPose, b"POSE", "pose";
    /// A stored posture. Looking one up allocates nothing, and reads no other record.
    #[derive(Clone, Copy, Debug)]
    pub struct Pose<'a> {
        /// Its name in the settings.
        pub name: &'a str,
        /// The armature that it is of.
        pub armature: &'a str,
        /// The skin that its settings chose. Any other skin of the armature can wear it too.
        pub skin: &'a str,
        /// Its bones and slots.
        #[serde(borrow)]
        pub posture: Posture<'a>,
    }
}

/// Where the bones of an armature are and what state its slots are in, and the same for the
/// armatures nested in it. It names no picture.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Posture<'a> {
    /// The armature itself, and then those nested in it; see [`Node`].
    #[serde(borrow)]
    pub(super) nodes: View<'a, [u32; 9]>,
    /// Each bone's matrix, in the space of its own armature.
    #[serde(borrow)]
    pub(super) bones: View<'a, [f32; 6]>,
    /// Slots, back to front.
    #[serde(borrow)]
    pub(super) order: View<'a, u16>,
    /// By slot, as is the next.
    #[serde(borrow)]
    pub(super) displays: View<'a, i16>,
    #[serde(borrow)]
    pub(super) tints: View<'a, Tint>,
    /// For each deformed mesh: its id, and the start and number of its `offsets`.
    #[serde(borrow)]
    pub(super) deforms: View<'a, [u32; 3]>,
    #[serde(borrow)]
    pub(super) offsets: View<'a, [f32; 2]>,
}

/// One armature's share of a posture. Each pair is a start and a length.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub place: Place,
    pub bones: [u32; 2],
    pub slots: [u32; 2],
    pub deforms: [u32; 2],
}

/// The node and slot that an armature is nested in, and the key of the part that it is there. For
/// the outermost: no node, no slot, and the armature's own key.
pub(super) type Place = [u32; 3];

impl Node {
    #[inline]
    pub(super) fn outermost(key: u32) -> Place {
        [u32::MAX, u32::MAX, key]
    }

    #[inline]
    pub(super) fn pack(self) -> [u32; 9] {
        let Self { place: [a, b, c], bones: [d, e], slots: [f, g], deforms: [h, i] } = self;
        [a, b, c, d, e, f, g, h, i]
    }

    #[inline]
    pub(super) fn unpack([a, b, c, d, e, f, g, h, i]: [u32; 9]) -> Self {
        Self { place: [a, b, c], bones: [d, e], slots: [f, g], deforms: [h, i] }
    }
}

impl<'a> Posture<'a> {
    /// Where the bone of [that index](super::Rig::bone) is: from its space to the armature's.
    pub fn bone(&self, bone: u16) -> Option<Matrix> {
        self.only(Node::unpack(self.nodes.get(0)?))?.bones.get(bone.into()).map(Matrix)
    }

    /// The index of the node at `place`, and the posture of that armature alone.
    #[inline]
    pub(super) fn find(&self, place: Place) -> Option<(u32, Self)> {
        let (index, node) =
            self.nodes.iter().map(Node::unpack).enumerate().find(|(_, node)| node.place == place)?;
        Some((index as u32, self.only(node)?))
    }

    #[inline]
    fn only(&self, node: Node) -> Option<Self> {
        Some(Self {
            bones: self.bones.part(node.bones)?,
            order: self.order.part(node.slots)?,
            displays: self.displays.part(node.slots)?,
            tints: self.tints.part(node.slots)?,
            deforms: self.deforms.part(node.deforms)?,
            ..*self
        })
    }

    /// How far each vertex of the mesh `id` is moved, if any is.
    #[inline]
    pub(super) fn deform(&self, id: u16) -> Option<View<'a, [f32; 2]>> {
        let [_, start, len] = self.deforms.iter().find(|deform| deform[0] == id.into())?;
        self.offsets.part([start, len])
    }
}
