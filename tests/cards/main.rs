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
