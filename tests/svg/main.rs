//! SVG files as editors save them, and all that usvg would lose in silence.

mod borrowing;
mod css;
mod effects;
mod elements;
mod files;
mod flowed;
mod images;
mod shapes;
mod text;
mod unsupported;

use deckle_tests::Project;
use image::RgbaImage;

/// Adds `text` to `project` as `a.svg`, and gives what it draws.
#[track_caller]
fn draw_in(project: &Project, text: impl AsRef<[u8]>) -> RgbaImage {
    project.file("a.svg", text).build();
    project.picture("a", 0)
}

#[track_caller]
fn draw(text: impl AsRef<[u8]>) -> RgbaImage {
    draw_in(&Project::new(), text)
}

#[track_caller]
fn faults(text: impl AsRef<[u8]>) -> String {
    Project::new().file("a.svg", text).faults()
}

/// The messages of a build's warnings and hints.
fn notes(project: &Project) -> String {
    project.report().notes.iter().map(|note| format!("{:?}: {}\n", note.level, note.message)).collect()
}
