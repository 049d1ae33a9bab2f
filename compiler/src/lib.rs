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
//! Data flows one way, through a module for each stage: `discover`, `import`, `bake`, `pack` and
//! `write`. [`tools`] reads finished blobs.

#![warn(missing_docs)]

mod bake;
mod budget;
mod build;
mod config;
mod discover;
mod fault;
mod hash;
mod import;
mod job;
mod limits;
mod pack;
mod paths;
mod report;
mod store;
pub mod tools;
mod watch;
mod write;

pub use build::{Build, Progress};
pub use config::config_schema;
pub use deckle_runtime as runtime;
pub use fault::{Fault, Faults, Level, Note};
#[doc(hidden)] // For the `deckle` command.
pub use paths::real_path;
pub use report::Report;

/// Identifies this compiler's source and dependencies; see `build.rs`.
fn fingerprint() -> u64 {
    deckle_runtime::format::checksum(env!("DECKLE_FINGERPRINT").as_bytes())
}
