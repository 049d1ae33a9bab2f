//! Compiles a folder of 2D game art into one blob, which `deckle-runtime` maps and draws.
//!
//! From a game's `build.rs`:
//!
//! ```no_run
//! let blob = std::path::Path::new(&std::env::var("OUT_DIR")?).join("art.deckle");
//! deckle::Build::new("art", blob).run()?.tell_cargo();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Imports point one way: each module uses only those before it in the list of
//! `docs/architecture.md`. [`tools`] reads finished blobs.

#![warn(missing_docs, clippy::disallowed_methods)]

mod assets;
mod build;
mod config;
mod discover;
mod faults;
mod formats;
mod job;
mod limits;
mod pack;
mod picture;
mod store;
pub mod tools;
mod write;

pub use build::{Build, Report};
pub use config::config_schema;
pub use deckle_runtime as runtime;
pub use faults::{Fault, Faults, Level, Note};
pub use job::Progress;
