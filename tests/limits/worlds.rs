//! Scribbles, materials and maps.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use deckle_tests::svg::svg;
use serde_json::json;

use crate::{accepts, edge, limit, past, refuses, with};

fn dungeondraft(side: usize, materials: serde_json::Value) -> Project {
    let world = json!({"width": side, "height": 1, "levels": {"0": {"materials": {"0": materials}}}});
    with("m.dungeondraft_map", json!({"world": world}).to_string())
}

fn map(keys: &str) -> Project {
    let layers = if keys.contains("layers") { "" } else { "layers = 'land.png'" };
    let project = with("deckle.toml", format!("[[maps]]\nname = 'w'\n{keys}\n{layers}"));
    project.png("land.png", &solid(1000, 1, [255; 4]));
    project
}

#[test]
fn a_scribble_has_a_most_cells_and_frames() {
    let rule = |keys: &str| with("deckle.toml", format!("[[scribbles]]\nname = 's'\n{keys}"));
    edge("Cells along", "deckle.toml, line 3", |cells| rule(&format!("cells = [{cells}, {cells}]")));
    edge("Frames of a stroke", "erase.png", |frames| {
        let project = rule("erase = 'erase.png'");
        project.png("erase.png", &solid(frames as u32, 1, [128; 4]));
        project
    });
}

#[test]
fn a_grid_has_a_most_samples_and_vertices() {
    let rule = "[[materials]]\nfiles = 'a.*'\ncell = 1\nsmooth = true";
    edge("Samples along", "a.svg", |side| {
        let project = with("a.svg", svg(side as u32, 1, ""));
        project.config(rule);
        project
    });
    edge("Squares along", "m.dungeondraft_map", |side| dungeondraft(side, json!([])));
    past("Vertices in a material", "a.svg", |vertices| {
        // Both sides of each stripe have a vertex in each row, which smoothing makes four.
        let side = (vertices / 4).isqrt() + 2;
        let stripes = crate::repeated(side.div_ceil(2), |n| format!("M0 {}h{side}v1H0z", 2 * n));
        let project = with("a.svg", svg(side as u32, side as u32, &format!("<path d='{stripes}'/>")));
        project.config(rule);
        project
    });
}

#[test]
fn a_level_may_have_thousands_of_one_material() {
    let lava = json!({"bitmap": "PoolByteArray( 0, 16, 0, 0 )", "texture": "lava.png"});
    accepts(&dungeondraft(1, json!(vec![lava; 5000])));
}

#[test]
fn a_map_and_its_view_are_bounded() {
    edge("Side of a map", "deckle.toml, line 3", |side| map(&format!("size = [{side}, 1]")));
    past("Side of a map", "deckle.toml, line 3", |x| {
        map(&format!("layers = {{ file = 'land.png', at = [{x}, 0] }}"))
    });
    past("Side of a map", "deckle.toml, line 1", |_| map("layers = { file = 'land.png', scale = 1024 }"));
    edge("`rows`", "deckle.toml, line 1", |rows| map(&format!("rows = {rows}")));
    edge("`near_step`", "deckle.toml, line 1", |step| map(&format!("far_step = {step}")));

    let most = limit("Landmarks");
    let project = map(&format!("landmarks = [{}]", "{ at = 'places.svg' },".repeat(most / 1000 + 1)));
    project.file("places.svg", svg(8, 8, &"<rect width='1' height='1'/>".repeat(1000)));
    refuses(&project, &["deckle.toml, line 1", &format!("more than {most} landmarks")]);
}
