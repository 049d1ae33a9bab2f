//! What the renderer draws, on a real adapter.

mod armatures;
mod blobs;
mod budget;
mod cases;
mod limits;
mod manual;
mod maps;
mod materials;
mod options;
mod scribbles;
mod steady;
mod streaming;
mod support;
