//! Which images are on the GPU, and where.
//!
//! Textures are [`Banks`]: arrays that are all bound at once, so that memory grows and shrinks
//! without copying and nothing starts a draw call. A bank holds either the shared sheets of a blob,
//! laid out as the compiler packed them, or pages on whose `shelves` loose images come and go. The
//! `cache` knows what lies where and evicts; the [`Streamer`] decides what a frame needs; the
//! `loader` has it decoded into `staging` buffers, at once or by `workers`, and uploads it.

mod banks;
mod cache;
mod loader;
mod loans;
mod placement;
mod plan;
mod shelves;
mod source;
mod staging;
mod streamer;
mod unit;
mod workers;

pub(super) use banks::{BANKS, Banks, halved};
pub(super) use cache::Cache;
pub(super) use placement::Placement;
pub use source::BlobId;
pub(super) use source::{ImageKey, Source};
pub use streamer::Progress;
pub(super) use streamer::{Patience, Streamer};
pub(super) use unit::uploaded;
