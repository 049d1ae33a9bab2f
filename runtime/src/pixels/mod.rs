//! From stored chunks to pixels: ready for the GPU, or as the source file had them.

mod alpha;
mod codecs;
pub(crate) mod decoder;
#[cfg(feature = "scene")]
mod job;
pub(crate) mod over;

pub use alpha::{cover_light, demultiply, premultiply};
pub use decoder::{Bc7, Decoder};
#[cfg(feature = "scene")]
pub use job::Job;
use over::{Pixel, over};
#[cfg(feature = "scene")]
pub(crate) use {decoder::is_sound, job::Part};
