//! What the renderer draws, on a real adapter.

mod blobs;
mod budget;
mod cases;
mod materials;
mod options;
mod scribbles;
mod steady;
mod streaming;
mod support;
