//! From stored chunks to pixels: ready for the GPU, or as the source file had them.

mod alpha;
mod cell;
mod codecs;
mod decoder;
#[cfg(feature = "scene")]
mod job;
mod over;

pub use alpha::{cover_light, demultiply, premultiply};
#[doc(hidden)]
pub use cell::{decode_blocks, extrude, write_cell};
pub use decoder::{Bc7, Decoder};
#[cfg(feature = "scene")]
pub use job::Job;
#[doc(hidden)]
pub use over::{Pixel, faded, over};
#[cfg(feature = "scene")]
pub(crate) use {decoder::is_sound, job::Part};
