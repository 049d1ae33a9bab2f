//! From stored chunks to pixels: ready for the GPU, or as the source file had them.

mod alpha;
mod codecs;
pub(crate) mod decoder;
#[cfg(feature = "scene")]
pub(crate) mod job;
pub(crate) mod over;

pub use alpha::{cover_light, demultiply, premultiply};
pub use decoder::{Bc7, Decoder};
use over::{Pixel, over};
