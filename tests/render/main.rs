//! What the renderer draws, on a real adapter. `cargo xtask test` runs these on OpenGL too.

mod armatures;
mod blobs;
mod budget;
mod cases;
mod handles;
mod hosts;
mod limits;
mod live;
mod loading;
mod manual;
mod maps;
mod materials;
mod options;
mod ranges;
mod recipes;
mod residency;
mod scribbles;
mod steady;
mod streaming;
mod support;
mod text;
