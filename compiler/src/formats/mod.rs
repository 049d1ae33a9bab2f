//! Source formats. Each turns untidy files into a small typed value, and is a row of the `readers`.

mod aseprite;
pub mod bitmap;
pub mod cell;
pub mod dragonbones;
pub mod dungeondraft;
mod json;
pub mod lettering;
pub mod outlines;
mod readers;
pub mod reel;
pub mod rig;
pub mod shape;
pub mod svg;
pub mod table;
pub mod template;

pub use readers::{
    Format, gives_way, is_of_a_rig, is_picture, mask, picture, pictures, precedence, reel, size, source_kind,
    sources, still,
};
