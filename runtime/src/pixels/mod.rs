//! From stored chunks to pixels: ready for the GPU, or as the source file had them.

mod alpha;
#[cfg(feature = "render")]
mod batch;
mod cell;
mod decoder;

pub use alpha::{cover_light, demultiply, premultiply};
#[cfg(feature = "render")]
pub use batch::{Job, batches, decode_batch, on_all_cores};
pub use cell::{decode_bc7, extrude, shrink, write_cell};
pub use decoder::{Bc7, Decoder};
#[cfg(feature = "render")]
pub(crate) use {batch::batch_len, decoder::is_sound};
