//! Small rigs whose right answers can be worked out on paper.

use deckle::tools::{Query, inspect_asset};
use deckle_runtime::Blob;
use deckle_runtime::armature::{Frame, Rig, Skin};
use deckle_tests::Project;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

/// The armature `a`, at 10 frames a second. The bone `hand` is 100 pixels along `arm`, which is at the
/// origin. A red square of 10 pixels is centred on each; the hand can also show a green one.
pub fn arm() -> Value {
    json!({
        "name": "a",
        "bone": [
            {"name": "root"},
            {"name": "arm", "parent": "root", "length": 100},
            {"name": "hand", "parent": "arm", "length": 100, "transform": {"x": 100}},
        ],
        "slot": [{"name": "arm", "parent": "arm"}, {"name": "hand", "parent": "hand"}],
        "skin": [{"slot": [
            {"name": "arm", "display": [{"name": "red"}]},
            {"name": "hand", "display": [{"name": "red"}, {"name": "green"}]},
        ]}],
    })
}

/// `base` with some of its keys replaced.
pub fn with(mut base: Value, keys: Value) -> Value {
    base.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    base
}

/// [`arm`] with one clip, `c`, of 10 frames unless its `keys` say otherwise.
pub fn animated(keys: Value) -> Value {
    with(arm(), json!({"animation": [with(json!({"name": "c", "duration": 10}), keys)]}))
}

/// A square mesh of 10 pixels on the region `red`, from the origin.
pub fn mesh(keys: Value) -> Value {
    let square = json!({
        "type": "mesh", "name": "red", "triangles": [0, 1, 2, 0, 2, 3],
        "vertices": [0, 0, 10, 0, 10, 10, 0, 10], "uvs": [0, 0, 1, 0, 1, 1, 0, 1],
    });
    with(square, keys)
}

/// A skin that gives the slot `hand` these displays.
pub fn holding(displays: Value) -> Value {
    json!({"skin": [{"slot": [{"name": "hand", "display": displays}]}]})
}

pub fn skeleton(name: &str, armatures: &[Value]) -> Value {
    json!({"name": name, "version": "5.5", "frameRate": 10, "armature": armatures})
}

/// Writes the rig `name`, whose atlas has the regions `red`, `green` and `blue`.
pub fn add_rig(project: &Project, name: &str, armatures: &[Value]) {
    let region = |(name, x)| json!({"name": name, "x": x, "y": 0, "width": 10, "height": 10});
    let regions = [("red", 0), ("green", 10), ("blue", 20)].map(region);
    let atlas = json!({"name": name, "imagePath": format!("{name}_tex.png"), "SubTexture": regions});
    project.file(&format!("{name}_ske.json"), skeleton(name, armatures).to_string());
    project.file(&format!("{name}_tex.json"), atlas.to_string());
    project.png(
        &format!("{name}_tex.png"),
        &RgbaImage::from_fn(30, 10, |x, _| Rgba([RED, GREEN, BLUE][x as usize / 10])),
    );
}

/// A project with the rig `r`.
pub fn project(armatures: &[Value]) -> Project {
    let project = Project::new();
    add_rig(&project, "r", armatures);
    project
}

/// The armature `r/a` of such a project, in its default skin.
pub fn loaded(armatures: &[Value]) -> (Rig, Skin, Frame) {
    let blob = project(armatures).build();
    (Rig::load(&blob, "r/a").unwrap(), Skin::load(&blob, "r/a", "default").unwrap(), Frame::default())
}

/// Settings for one pose of `r/a`.
pub fn pose(name: &str, keys: &str) -> String {
    format!("[[poses]]\nname = '{name}'\narmature = 'r/a'\n{keys}\n")
}

/// The `draws` that `inspect` lists.
#[track_caller]
pub fn draws(blob: &Blob, name: &str, moment: Option<f64>, skin: Option<&str>) -> Vec<Value> {
    let query = Query { clip: moment.map(|_| "c".into()), frame: moment, skin: skin.map(String::from) };
    inspect_asset(blob, name, &query).unwrap()["draws"].as_array().unwrap().clone()
}

/// The value of one key in each of `draws`, with spaces between.
pub fn each(draws: &[Value], key: &str) -> String {
    draws.iter().map(|draw| draw[key].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

pub fn vertices(draw: &Value) -> Vec<f32> {
    serde_json::from_value(draw["vertices"].clone()).unwrap()
}

/// The mean of a draw's vertices.
pub fn centre(draw: &Value) -> [f32; 2] {
    let all = vertices(draw);
    [0, 1].map(|axis| all.iter().skip(axis).step_by(2).sum::<f32>() * 2.0 / all.len() as f32)
}

#[track_caller]
pub fn assert_near(found: &[f32], expected: &[f32]) {
    let near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01);
    assert!(near, "{found:?} is not {expected:?}");
}
