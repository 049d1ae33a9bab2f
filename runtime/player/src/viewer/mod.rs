//! The viewer, for any blob: a [`gallery`] of all its assets, or one [shown](show()) alone. Both know
//! assets as one of the [`kinds`].

mod gallery;
pub mod kinds;
mod show;

pub use self::gallery::ENTRY as GALLERY;
pub use self::show::show;
