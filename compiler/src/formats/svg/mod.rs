//! SVG and SVGZ, through usvg and resvg, with nothing left to vanish in silence.
//!
//! [`load`] is the way in for other modules. A file goes from bytes to [`Text`] and, with what it
//! has to `borrow`, to a [`Document`]; a `prescan` and a `survey` hold those to the limits.
//! The [`Loader`] then resolves its pictures and `fonts` into a [`Drawing`], which `raster` draws.
//!
//! An `excerpt` writes part of a document as an SVG of its own, which is how `elements`
//! cuts a deck and how a card template is split into layers. The `cascade` writes `styles` into the
//! elements that they match, for excerpts and for `var()`.

mod borrow;
pub mod cascade;
mod document;
mod drawing;
mod elements;
pub mod excerpt;
mod fallback;
mod fonts;
pub mod geometry;
mod image;
mod links;
mod loader;
pub mod markup;
mod prescan;
pub mod raster;
mod rounding;
mod styles;
mod survey;

pub use borrow::{Lenders, Text};
pub use document::{Document, decode};
pub use drawing::Drawing;
pub use elements::cut;
pub use fonts::{FONTS, Library};
pub use loader::{AbsentFamily, Loader, Trouble};
pub use styles::Styles;
pub use survey::{CELL_HELP, Cost};

use crate::discover::File;
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::Art;

pub fn read(cx: &Context<'_>, file: &File) -> Result<Text, Fault> {
    Text::new(file, cx.read(file)?)
}

/// The XML of a file by itself, for a look at it while jobs are planned. `None` if it is at fault.
pub fn peek<'t>(file: &File, text: &'t str) -> Option<roxmltree::Document<'t>> {
    prescan::check(file, text).ok().and_then(|_| document::xml(text).ok())
}

/// Reads a file, with all that it links to. `color` is the value of `currentColor`.
pub fn load(cx: &Context<'_>, file: &File, color: Option<[u8; 4]>) -> Result<Art, Fault> {
    Loader::new(cx, color).file(file)
}
