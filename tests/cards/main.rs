//! Cards, from templates and tables as people save them.

mod conditions;
mod drafts;
mod exports;
mod fonts;
mod languages;
mod layers;
mod live;
mod physical;
#[cfg(target_os = "linux")]
mod print;
mod rebuilds;
mod recipes;
mod sharing;
mod slots;
mod tables;
mod templates;
mod text;
mod workbooks;

use std::process::Command;

use deckle_tests::Project;
use deckle_tests::svg::svg;
use image::RgbaImage;

const RULE: &str = "[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'\n";

/// A project whose template, of 200 by 100 pixels, holds `body`.
fn project(body: &str, table: impl AsRef<[u8]>) -> Project {
    let project = Project::new();
    project.config(RULE).file("frame.svg", svg(200, 100, body)).file("t.csv", table);
    project
}

/// The card of a table whose only row has this `text`.
#[track_caller]
fn card(body: &str, text: &str) -> RgbaImage {
    let project = project(body, one_row(text));
    project.build();
    project.picture("t/a", 0)
}

/// Runs the program beside the project: whether it succeeded, and all that it said.
fn deckle(project: &Project, words: &str) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_deckle"));
    let output = command.args(words.split(' ')).current_dir(project.scratch("")).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn one_row(text: &str) -> String {
    format!("id,text\na,\"{}\"\n", text.replace('"', "\"\""))
}

/// What `body` draws as a plain sprite of the same size.
#[track_caller]
fn plain(body: &str) -> RgbaImage {
    let project = Project::new();
    project.file("a.svg", svg(200, 100, body)).build();
    project.picture("a", 0)
}
