//! Reads the blobs that the `deckle` compiler writes, and draws them.
//!
//! Opening a [`Blob`] reads its header and nothing else. Each look-up then reads one record in
//! place and checks it, so a damaged file gives an [`Error`], never a panic or a wrong picture.
//!
//! ```no_run
//! use deckle_runtime::{Blob, Sprite};
//!
//! let blob = Blob::open("art.deckle")?;
//! let knight: Sprite = blob.require("heroes/knight")?;
//! println!("{} by {} pixels", knight.size[0], knight.size[1]);
//! # Ok::<(), deckle_runtime::Error>(())
//! ```

#![warn(missing_docs)]

pub mod armature;
mod blob;
mod error;
pub mod format;
mod live;
pub mod map;
mod name;
#[cfg(feature = "paint")]
pub mod paint;
pub mod pixels;
#[cfg(feature = "render")]
pub mod render;
pub mod scribble;

pub use blob::Blob;
pub use error::{Error, Result};
pub use format::{Card, Filter, Id, Sequence, Sprite};
pub use live::LiveFile;
pub use name::Name;
