//! CSS, which usvg never sees: a `sheet` gives the declarations of an element, and its [`Style`] has the
//! `values` that win, spelt as usvg reads them.

pub mod color;
mod selector;
mod sheet;
mod shorthands;
mod style;
pub mod syntax;
pub mod transform;
pub mod values;

pub use sheet::{Styles, gather};
pub use style::{Style, is_geometry, is_reference};
