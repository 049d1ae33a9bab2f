//! The kinds of asset that the tools know. Each is a row here, and has its functions in a module beside this one.

use deckle_runtime::format::{Layout, Tag};
use deckle_runtime::{Blob, Id, Result, is_part};
use serde_json::Value;

use super::{Error, Query, cards, materials, sprites};

pub struct Kind {
    /// The section of its records, which are named.
    pub tag: Tag,
    /// The path of its record's type, from the runtime's root.
    pub rust_type: &'static str,
    /// Its entry in the list of all assets: an object with at least a `name`.
    pub entry: fn(&Blob, Id) -> Result<Value>,
    /// The object that `inspect FILE NAME` gives; `None` if no asset of this kind has that name.
    /// Where kinds share a name, as a card does with its sprite, their keys are merged.
    pub detail: fn(&Blob, &str, &Query) -> Result<Option<Value>, Error>,
    /// Checks that one record makes sense, and that what it refers to is there.
    pub verify: fn(&Blob, Id) -> Result<()>,
}

pub const KINDS: &[Kind] = &[
    cards::CARDS,
    super::fonts::FONTS,
    super::maps::MAPS,
    materials::LEVELS,
    materials::MATERIALS,
    super::scribbles::SCRIBBLES,
    sprites::SEQUENCES,
    sprites::SPRITES,
    super::armatures::ARMATURES,
    super::armatures::POSES,
];

/// The ids of a section's records, but for those that are parts of other assets.
pub fn listed(blob: &Blob, tag: Tag) -> Result<Vec<Id>> {
    let table = blob.table(tag);
    let own = |id| table.decode(id).map(|name| (!is_part(name)).then_some(id)).transpose();
    (0..table.count()).filter_map(own).collect()
}
