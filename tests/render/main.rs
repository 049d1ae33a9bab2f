//! What the renderer draws, on a real adapter.

mod blobs;
mod budget;
mod cases;
mod options;
mod steady;
mod streaming;
mod support;
