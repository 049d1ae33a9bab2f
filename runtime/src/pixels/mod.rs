//! From stored chunks to pixels: ready for the GPU, or as the source file had them.

mod alpha;
#[cfg(feature = "render")]
mod batch;
mod cell;
mod decoder;

pub use alpha::{demultiply, premultiply};
#[cfg(feature = "render")]
pub use batch::{Job, batches, decode_batch, on_all_cores};
pub use cell::{decode_bc7, extrude, write_cell};
#[cfg(feature = "render")]
pub(crate) use decoder::is_sound;
pub use decoder::{Bc7, Decoder};
