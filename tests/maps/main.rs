//! Maps, from settings to records, and the functions over them. `tests/render/maps.rs` draws them.

mod faults;
mod ground;
mod perspective;
mod sample;
mod tiles;

use deckle_runtime::map::Map;
use deckle_tests::Project;
use deckle_tests::pictures::solid;

/// A project whose map `world` has these keys, beside a plain picture `land.png` of 200 by 100.
fn project(keys: &str) -> Project {
    let project = Project::new();
    let layers = if keys.contains("layers") { "" } else { "layers = ['land.png']" };
    project.png("land.png", &solid(200, 100, [90, 160, 70, 255]));
    project.config(&format!("[[maps]]\nname = 'world'\n{layers}\n{keys}"));
    project
}

#[track_caller]
fn map(project: &Project) -> Map {
    project.build().require("world").unwrap()
}

fn svg([width, height]: [u32; 2], body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>"#)
}
