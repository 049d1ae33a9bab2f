//! From stored chunks to pixels: ready for the GPU, or as the source file had them.

mod alpha;
#[cfg(feature = "render")]
mod batch;
mod cell;
mod decoder;

pub use alpha::{cover_light, demultiply, premultiply};
pub use decoder::{Bc7, Decoder};
pub(crate) use stored::*;
#[cfg(feature = "render")]
pub(crate) use {batch::batch_len, cell::shrink, decoder::is_sound};

/// What the compiler and its benchmarks share with the runtime, through [`crate::format`].
pub(crate) mod stored {
    #[cfg(feature = "render")]
    pub use super::batch::{Job, batches, decode_batch, on_all_cores};
    pub use super::cell::{decode_bc7, extrude, write_cell};
}
