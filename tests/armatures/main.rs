//! Rigs, from DragonBones files to what the runtime draws. `cargo xtask conformance` holds the same
//! calls to the official runtime's values.

mod clips;
mod faults;
mod finding;
mod flatten;
mod import;
mod nesting;
mod official;
mod skins;
mod support;
