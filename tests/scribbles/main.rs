//! Scribbles: what the compiler bakes, and the runtime's pure functions. What the GPU draws of them
//! is in `render/scribbles.rs`.

mod effects;
mod origins;
mod rooms;
mod schedules;
mod settings;

use deckle_runtime::Blob;
use deckle_runtime::scribble::{Scribble, Source};
use deckle_tests::Project;

/// A project whose one rule is named `pencil`, and has these further `keys`.
fn pencil(keys: &str) -> Project {
    let project = Project::new();
    project.config(&format!("[[scribbles]]\nname = 'pencil'\n{keys}"));
    project
}

/// A schedule, by row and then by column.
fn rows(blob: &Blob, name: &str, source: impl Into<Source>) -> Vec<Vec<u16>> {
    let scribble: Scribble = blob.require(name).unwrap();
    scribble.delays(source).unwrap().chunks(scribble.cells[0].into()).map(Vec::from).collect()
}

/// Schedules as text, each under its name.
fn tables(schedules: impl IntoIterator<Item = (&'static str, Vec<Vec<u16>>)>) -> String {
    let line =
        |row: &Vec<u16>| row.iter().fold(String::new(), |line, delay| line + &format!("{delay:5}")) + "\n";
    let table = |(name, rows): (_, Vec<_>)| format!("{name}\n{}", String::from_iter(rows.iter().map(line)));
    schedules.into_iter().map(table).collect()
}
