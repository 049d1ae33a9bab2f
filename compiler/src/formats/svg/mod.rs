//! SVG and SVGZ, through usvg, with nothing left to vanish in silence.
//!
//! [`load`] is the way in for other modules. A file becomes a [`Document`], whose `css` and references are
//! resolved as it is written again as `plain` SVG, with its `text` set in the `fonts`. The [`Loader`] has
//! usvg read that, with its pictures, into a [`Drawing`], which `raster` draws.
//!
//! An `excerpt` writes part of a document as an SVG of its own, which is how a card template is split
//! into layers.

mod blocks;
pub mod css;
mod document;
mod drawing;
mod elements;
pub mod excerpt;
mod filters;
mod fonts;
pub mod geometry;
mod guard;
mod html;
mod image;
mod loader;
pub mod markup;
pub mod placeholder;
mod places;
mod plain;
pub mod print;
pub mod raster;
mod rounding;
pub mod text;

pub use blocks::BlockPainter;
pub use css::Styles;
pub use document::{Document, decode};
pub use drawing::Drawing;
pub use elements::cut;
pub use fonts::{FONTS, Library};
pub use image::{FILTERS, linked, own_filter};
pub use loader::{AbsentFamily, DrawingFault, Loader};
pub use places::Shapes;
pub use plain::placing::with_style;

use crate::config::Reading;
use crate::discover::File;
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::Art;

pub fn read(cx: &Context<'_>, file: &File) -> Result<String, Fault> {
    decode(file, cx.read(file)?)
}

/// The XML of a file by itself, for a look at it while jobs are planned. `None` if it is at fault.
pub fn peek<'t>(file: &File, text: &'t str) -> Option<roxmltree::Document<'t>> {
    document::check(&file.path, text).ok().and_then(|_| document::xml(text).ok())
}

/// Reads a file, with all that it links to.
pub fn load(cx: &Context<'_>, file: &File, reading: Reading) -> Result<Art, Fault> {
    Loader::new(cx, reading).bytes(file, cx.read(file)?)
}
