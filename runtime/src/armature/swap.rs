//! Swapping: one armature's skin, worn by another.

use serde::{Deserialize, Serialize};

use super::{Armature, Packed, Part, Skin};
use crate::{Blob, Error, Result};

/// Stands for a bone or a slot that has no counterpart.
const NONE: u16 = u16::MAX;

/// The default skin of another armature, put on the slots of the same names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Swap {
    /// The other armature.
    pub armature: String,
    /// The slots that stay as they are.
    pub exclude: Vec<String>,
}

/// A [`Swap`] whose names have been matched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitting {
    pub(super) armature: String,
    /// The wearer's slot for each of the giver's, and the same for bones.
    slots: Packed<u16>,
    bones: Packed<u16>,
}

impl Fitting {
    /// Matches the slots and bones of `giver`, the armature that `swap` names, to those of `wearer`.
    pub fn new(swap: &Swap, giver: &Armature, wearer: &Armature) -> Self {
        let slot = |name: &String| wearer.slot(name).filter(|_| !swap.exclude.contains(name));
        Self {
            armature: swap.armature.clone(),
            slots: Packed(giver.slots.iter().map(|own| slot(&own.name).unwrap_or(NONE)).collect()),
            bones: Packed(giver.bones.iter().map(|own| wearer.bone(&own.name).unwrap_or(NONE)).collect()),
        }
    }

    /// Whether no slot is replaced.
    pub fn is_empty(&self) -> bool {
        self.slots.iter().all(|&slot| slot == NONE)
    }

    /// Moves the parts of `given` into `skin`.
    pub(super) fn put_on(&self, given: Skin, skin: &mut Skin, blob: &Blob) -> Result<()> {
        for (mut given, &slot) in given.outfits.into_iter().zip(self.slots.iter()) {
            let slot = usize::from(slot);
            if given.parts.is_empty() || slot >= skin.outfits.len() {
                continue;
            }
            for part in &mut given.parts {
                let Part::Mesh(_, _, mesh) = part else { continue };
                mesh.id = None;
                for binding in &mut mesh.bindings {
                    let bone = self.bones.get(usize::from(binding.bone)).filter(|&&bone| bone != NONE);
                    binding.bone = *bone.ok_or_else(|| self.lacks(binding.bone, skin, blob))?;
                }
            }
            skin.outfits[slot].parts = given.parts;
        }
        Ok(())
    }

    #[cold]
    fn lacks(&self, bone: u16, skin: &Skin, blob: &Blob) -> Error {
        let giver: Armature = blob.require(&self.armature).unwrap_or_default();
        let bone = giver.bones.get(usize::from(bone)).map_or("", |bone| &bone.name);
        let (giver, wearer) = (&self.armature, skin.armature());
        Error::Misfit(format!("a mesh of `{giver}` follows the bone `{bone}`, which `{wearer}` lacks"))
    }
}
