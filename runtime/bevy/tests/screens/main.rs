//! Runs Bevy without a window, and compares its screenshots with what the runtime draws by itself.
//! `cargo xtask check-platforms bevy` runs these, with the compiler's path in `DECKLE`.

mod blobs;
mod cameras;
mod clocks;
mod kinds;
mod manual;
mod order;
mod picking;
mod support;

#[allow(dead_code)]
#[path = "../../../../tests/src/gpu.rs"]
mod gpu;
#[allow(dead_code)]
#[path = "../../../../tests/src/pictures.rs"]
mod pictures;
