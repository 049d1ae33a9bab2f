//! What a job makes, which the blob keeps for the next build.

use deckle_runtime::format::{Named, Tag};
use serde::{Deserialize, Serialize};

use super::BakedSprite;
use crate::discover::hash;
use crate::faults::{Fault, Note};

/// Something that a job read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Input {
    /// The file that is the job's origin; the usual case, stored without its path.
    Origin,
    /// Another file, or the lack of it.
    File(String),
    /// The same, for a file that the job does not use up: a picture stays a sprite.
    Aside(String),
    /// The page size and padding.
    Atlas,
    /// The answer to a question about the content as a whole: its topic, and what was asked.
    Fact(String, String),
    /// The processor, on which the last bits of its pixels depend.
    Processor,
}

/// What a build's summary says of one job's assets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Remark {
    /// A draft has a placeholder in the place of this fault.
    Placeholder(String),
    /// A cell's text has shrunk to so many percent of its size.
    Shrunk(u8),
}

/// A named record other than a sprite, as postcard bytes. It refers to other assets by name, never
/// by id, so that a later build can copy it as it is.
#[derive(Clone, Debug)]
pub struct Encoded {
    pub tag: Tag,
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Encoded {
    pub fn new<'r, T: Named<'r>>(record: &T) -> Self {
        Self { tag: T::TAG, name: record.name().into(), bytes: hash::encode(record) }
    }
}

/// What a job made, and from what. Each list is sorted, so that threads leave no trace in it.
#[derive(Debug, Default)]
pub struct Product {
    pub inputs: Vec<Input>,
    pub sprites: Vec<BakedSprite>,
    pub records: Vec<Encoded>,
    /// What it found out for the planning of later jobs, as postcard bytes.
    pub memo: Vec<u8>,
    pub notes: Vec<Note>,
    pub remarks: Vec<Remark>,
    pub faults: Vec<Fault>,
}

impl Product {
    /// Gives spare room back. Most lists hold one element in room for four, and a build keeps them all.
    pub fn compact(&mut self) {
        self.inputs.shrink_to_fit();
        self.sprites.shrink_to_fit();
        for sprite in &mut self.sprites {
            sprite.tiers.shrink_to_fit();
            sprite.tiers.iter_mut().chain(&mut sprite.stand_in).for_each(|tier| tier.pieces.shrink_to_fit());
        }
    }
}
