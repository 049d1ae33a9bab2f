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
#![cfg_attr(feature = "wgpu", doc = "Then give the blob to a [`Renderer`](render::Renderer), which")]
#![cfg_attr(not(feature = "wgpu"), doc = "The feature `render` adds a `Renderer`, which")]
//! draws every kind of asset into your own wgpu pass: sprites and [cards](Card), and the `armatures`,
//! `scribbles`, `materials` and `maps` that each have a default feature. The feature `paint` adds a brush
//! for materials. A game with a renderer of its own reads the [`atlas`] and its [`pixels`].

#![warn(missing_docs, unreachable_pub)]

mod affine;
#[cfg(feature = "armatures")]
pub mod armature;
#[doc(hidden)]
pub mod format;
mod live;
#[cfg(feature = "maps")]
pub mod map;
#[cfg(feature = "output")]
#[doc(hidden)]
pub mod output;
#[cfg(feature = "paint")]
pub mod paint;
pub mod pixels;
#[cfg(feature = "wgpu")]
pub mod render;
mod retry;
#[cfg(feature = "scene")]
pub mod scene;
#[cfg(feature = "scribbles")]
pub mod scribble;
#[cfg(all(feature = "web", target_family = "wasm"))]
mod web;

pub use affine::Affine;
#[doc(inline)]
pub use format::{
    Align, Blend, Blob, Card, CardBox, DEFAULT_BUDGET, Error, Filter, Font, Glyph, Id, LiveText, Name,
    NameOf, Named, NearMisses, Physical, Ranges, Record, Result, Sequence, Sprite, Timing, is_part,
};
pub use live::LiveFile;
#[cfg(all(feature = "web", target_family = "wasm"))]
pub use web::WebFile;

/// Where each sprite's pixels lie: for tools, and for a game with a renderer of its own.
pub mod atlas {
    #[doc(inline)]
    pub use crate::format::{Encoding, Image, Piece, Rect, Sheet, SheetFormat, Tier};
}

/// Painted terrain: grids of bits, and their finished meshes. `docs/materials.md` is the guide.
#[cfg(feature = "materials")]
pub mod material {
    #[doc(inline)]
    pub use crate::format::{Edge, Grid, Level, Material, PackedTile, Pattern, Rib, Strip, Tile};
}

/// The compiler's door to the kinds of asset and to pixels, as [`format`](mod@format) is to the blob. Any release may change it.
#[doc(hidden)]
pub mod stored {
    pub use crate::affine::Real;
    #[cfg(feature = "armatures")]
    pub use crate::armature::stored::*;
    #[cfg(feature = "maps")]
    pub use crate::map::{perspective::check_perspective, record::StoredMap as Map};
    #[cfg(feature = "paint")]
    pub use crate::paint::bits::edge_count;
    pub use crate::pixels::{decoder::decompress, over::*};
    #[cfg(feature = "scribbles")]
    pub use crate::scribble::record::{MAX_CELLS, StoredScribble as Scribble};
}
