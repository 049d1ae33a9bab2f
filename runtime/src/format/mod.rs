//! The blob's layout and records, shared by the compiler and the reader. `docs/format.md`
//! describes the same bytes in prose.
//!
//! This is the compiler's door into the crate. It is left out of the documentation, and any release may change it.
//!
//! A blob is a [`Header`], one table for each kind of [`Record`], and then the pixel chunks. A new
//! kind of asset is a type that implements [`Record`] and [`Named`]; nothing here lists the kinds.

mod atlas;
mod blob;
mod card;
mod edition;
mod error;
mod font;
mod header;
#[cfg(feature = "materials")]
mod material;
mod name;
mod near;
mod ranges;
mod sequence;
mod source;
mod sprite;
mod storage;
mod table;
#[cfg(feature = "materials")]
mod tile;
pub mod wire;

pub use atlas::{Chunk, Encoding, Image, Rect, Sheet, SheetFormat, Texture};
pub use blob::{Blob, Layout};
#[cfg(feature = "scene")]
pub(crate) use card::is_column;
pub use card::{Card, CardBox, Physical};
pub use edition::{Draft, Language};
pub use error::{Error, Result};
pub use font::{Align, Font, GLYPH_PREFIX, Glyph, LIVE_PREFIX, LiveText, check_font, is_part};
#[cfg(feature = "output")]
pub(crate) use header::MAGIC;
pub use header::{Header, PIXELS, Section, Tag, VERSION};
#[cfg(feature = "materials")]
pub use material::{Edge, Grid, Level, Material, Pattern, is_sound_grid};
pub use name::{Name, NameOf};
pub use near::{NearMisses, nearest};
pub use ranges::Ranges;
pub use sequence::{Sequence, Timing};
pub(crate) use source::Source;
pub use sprite::{Blend, Filter, Piece, Sprite, Tier, check_tier};
pub use storage::{Codec, Layer, Stack, Storage};
pub(crate) use table::record;
pub use table::{Bucket, Id, NameKey, Named, Record, Table, TableWriter, checksum};
#[cfg(feature = "materials")]
pub use tile::{PackedTile, Rib, Strip, Tile, union};

/// The bytes of textures that a renderer keeps on the GPU, unless the game gives it another budget.
pub const DEFAULT_BUDGET: u64 = 512 << 20;

/// The longest side of a sprite's tier, in pixels, and of a material's grid, in samples.
pub const MAX_SIDE: u32 = 16_384;

/// The longest side of a sheet, in pixels: the largest texture within wgpu's default limits.
pub const MAX_SHEET_SIDE: u32 = 8192;

/// The most bytes that a chunk decompresses to: those of the largest sheet.
pub const MAX_CHUNK_LEN: u32 = MAX_SHEET_SIDE * MAX_SHEET_SIDE * 4;

/// How many times over the pieces of a tier may cover it. They overlap only where they join.
pub const MAX_OVERLAP: u64 = 4;

/// The most layers in a stack.
pub const MAX_LAYERS: usize = 256;

/// The most sections in a blob. Each look-up goes through their list.
pub const MAX_SECTIONS: u32 = 256;
