//! From stored chunks to pixels: ready for the GPU, or as the source file had them.

mod alpha;
mod cell;
mod decoder;

pub use alpha::{demultiply, premultiply};
pub use cell::{decode_bc7, extrude, write_cell};
pub use decoder::Decoder;
