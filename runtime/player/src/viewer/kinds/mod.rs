//! The kinds of asset that the gallery lists and `--show` draws. A new one is a module here, and
//! an entry in [`KINDS`].

pub mod actor;
mod armature;
pub mod card;
mod font;
pub mod map;
mod material;
mod scribble;
mod sequence;
mod sheet;
mod sprite;
mod view;

pub use self::view::{Kind, Opened, View, bytes};

/// In the order of the gallery's tabs. Of assets with one name, `--show` draws the first.
pub const KINDS: &[Kind] = &[
    sprite::KIND,
    card::KIND,
    font::KIND,
    sequence::KIND,
    armature::ARMATURES,
    armature::POSES,
    material::MATERIALS,
    material::LEVELS,
    scribble::KIND,
    map::KIND,
    sheet::KIND,
];
