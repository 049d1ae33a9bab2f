//! What the end-to-end tests share: temporary content folders, pictures to fill them with, and the
//! comparison with golden pictures.

pub mod craft;
pub mod examples;
pub mod fonts;
pub mod golden;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod manual;
pub mod mask;
pub mod pictures;
mod project;
pub mod svg;
pub mod workbook;

pub use project::{Project, miniature, sample_content};
