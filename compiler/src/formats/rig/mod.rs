//! Rigs, as any format of them is handed over.

mod ik;
pub mod reduce;

use deckle_runtime::armature::Armature;
use deckle_runtime::format::Rect;
use deckle_runtime::stored::{Clip, SkinRecord};
pub use ik::{Constraint, Solver};
use serde::{Deserialize, Serialize};

/// One file of armatures, with the atlases that they draw from.
#[derive(Default, Serialize, Deserialize)]
pub struct Export {
    /// What the names of its armatures start with.
    pub name: String,
    pub atlases: Vec<Atlas>,
    /// There are none if the file is at fault.
    pub models: Vec<Model>,
}

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub armature: Armature,
    pub solver: Solver,
    /// These and the skins are most of a rig, and the blob keeps them as records of their own.
    #[serde(skip)]
    pub clips: Vec<Clip>,
    #[serde(skip)]
    pub skins: Vec<SkinRecord>,
}

#[derive(Serialize, Deserialize)]
pub struct Atlas {
    /// The path of the file that it stands in.
    pub file: String,
    pub name: String,
    /// The path of its picture.
    pub picture: String,
    /// The size that the picture must have, if the atlas says.
    pub size: Option<[u32; 2]>,
    pub regions: Vec<Region>,
}

#[derive(Serialize, Deserialize)]
pub struct Region {
    /// The name of its sprite.
    pub sprite: String,
    /// Where its own name starts in that.
    pub name_start: usize,
    /// Where it lies on the atlas's picture.
    pub rect: Rect,
    /// Whether it lies there turned a quarter clockwise.
    pub rotated: bool,
    /// Its size, the right way up and in the armature's pixels.
    pub size: [f64; 2],
    /// Its x, y, width and height before the exporter trimmed it, from its own corner.
    pub frame: [f64; 4],
}

impl Region {
    pub fn name(&self) -> &str {
        &self.sprite[self.name_start..]
    }
}
