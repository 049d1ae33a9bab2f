//! Reads the blobs that the `deckle` compiler writes, and draws them.
//!
//! Open a [`Blob`], and look assets up by name. Opening reads only the header, and each look-up
//! reads and checks one record in place, so a damaged file gives an [`Error`], never a panic.
//!
//! ```no_run
//! use deckle_runtime::{Blob, Sprite};
//!
//! let blob = Blob::open("art.deckle")?;
//! let knight: Sprite = blob.require("heroes/knight")?;
//! println!("{} by {} pixels", knight.size[0], knight.size[1]);
//! # Ok::<(), deckle_runtime::Error>(())
//! ```
//!
#![cfg_attr(feature = "render", doc = "Then give the blob to a [`Renderer`](render::Renderer), which")]
#![cfg_attr(not(feature = "render"), doc = "The feature `render` adds a `Renderer`, which")]
//! draws every kind of asset into your own wgpu pass: sprites and [cards](Card), [armatures](armature),
//! [scribbles](scribble), [materials](material) and [maps](map). The feature `paint` adds a brush for
//! materials. A game with a renderer of its own reads the [`atlas`] and its [`pixels`].

#![warn(missing_docs, unreachable_pub)]

pub mod armature;
mod blob;
mod error;
#[doc(hidden)]
pub mod format;
mod live;
pub mod map;
mod name;
#[cfg(feature = "output")]
#[doc(hidden)]
pub mod output;
#[cfg(feature = "paint")]
pub mod paint;
pub mod pixels;
#[cfg(feature = "render")]
pub mod render;
mod retry;
pub mod scribble;

pub use blob::Blob;
pub use error::{Error, Result};
#[doc(inline)]
pub use format::{Blend, Card, CardBox, Filter, Id, Named, Record, Sequence, Sprite};
pub use live::LiveFile;
pub use name::Name;

/// The bytes of textures that a renderer keeps on the GPU, unless the game gives it another budget.
pub const DEFAULT_BUDGET: u64 = 512 << 20;

/// Where each sprite's pixels lie: for tools, and for a game with a renderer of its own.
pub mod atlas {
    #[doc(inline)]
    pub use crate::format::{Encoding, Image, Piece, Rect, Sheet, SheetFormat, Tier};
}

/// Painted terrain: grids of bits, and their finished meshes. `docs/materials.md` is the guide.
pub mod material {
    #[doc(inline)]
    pub use crate::format::{Edge, Grid, Level, Material, PackedTile, Pattern, Rib, Strip, Tile};
}
