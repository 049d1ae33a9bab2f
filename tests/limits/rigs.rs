//! Skeletons and atlases.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use serde_json::{Value, json};

use crate::{accepts, edge, limit, past, refuses, with};

fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn named(count: usize) -> Value {
    list(count, |n| json!({"name": n.to_string()}))
}

fn rig_of(armatures: Value) -> Project {
    let project = with("r_ske.json", json!({"version": "5.5", "armature": armatures}).to_string());
    let atlas = json!({"SubTexture": [{"name": "dot", "width": 2, "height": 2}]});
    project.file("r_tex.json", atlas.to_string()).png("r_tex.png", &solid(2, 2, [255; 4]));
    project
}

/// An armature with the bone `0` and the slot `0`, but for what `keys` say.
fn armature(name: usize, keys: Value) -> Value {
    let mut armature =
        json!({"name": name.to_string(), "bone": named(1), "slot": [{"name": "0", "parent": "0"}]});
    armature.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    armature
}

fn rig(keys: Value) -> Project {
    rig_of(json!([armature(0, keys)]))
}

fn showing(displays: Value) -> Value {
    json!({"skin": [{"slot": [{"name": "0", "display": displays}]}]})
}

#[test]
fn json_has_a_most_bytes_and_levels() {
    let most = limit("Size of a skeleton");
    let padded = with("r_ske.json", r#"{"armature": []}"#.to_owned() + &" ".repeat(most));
    refuses(&padded, &[&format!("r_ske.json: holds more than {} MiB", most >> 20)]);

    let lists = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let nested = |depth| with("r_ske.json", format!(r#"{{"armature": [], "more": {}}}"#, lists(depth - 1)));
    edge("Levels of JSON", "r_ske.json, line 1, column ", nested);
    past("Levels of JSON", "r_ske.json", |depth| nested(depth * 1000));
    edge("Levels of JSON", "m.dungeondraft_map, line 1, column ", |depth| {
        let world = format!(r#"{{"width": 1, "height": 1, "levels": {{}}, "msi": {}}}"#, lists(depth - 2));
        with("m.dungeondraft_map", format!(r#"{{"world": {world}}}"#))
    });
}

#[test]
fn an_armature_may_have_the_most_of_every_member_at_once() {
    let slots = |count| list(count, |n| json!({"name": n.to_string(), "parent": "0"}));
    for key in ["bone", "slot", "ik", "skin", "animation"] {
        past("Bones", "r_ske.json, armature `0`", |count| rig(json!({key: slots(count)})));
    }
    let most = limit("Bones");
    accepts(&rig(
        json!({"bone": named(most), "slot": slots(most), "skin": named(most), "animation": named(most)}),
    ));
}

#[test]
fn meshes_and_their_vertices_are_counted() {
    let mesh = |vertices: usize| json!({"type": "mesh", "name": "dot", "vertices": vec![0; 2 * vertices], "uvs": vec![0; 2 * vertices]});
    edge("Meshes", "display `dot`", |count| rig(showing(json!([mesh(count)]))));
    past("Meshes", "r_ske.json, armature `0`", |count| {
        let slot = json!({"name": "0", "display": vec![mesh(0); count.div_ceil(4)]});
        rig(json!({"skin": list(4, |n| json!({"name": n.to_string(), "slot": [slot]}))}))
    });
}

#[test]
fn a_clip_is_bounded_and_so_is_the_work_on_all_of_them() {
    edge("Frames of a clip", "clip `default`", |frames| rig(json!({"animation": [{"duration": frames}]})));
    let long = limit("Frames of a clip");
    past("Frames that a file's easing", "r_ske.json, armature `0`", |frames| {
        let keys = |n| json!([{"duration": long, "curve": [0, n, 1, 1]}, {"x": 1}]);
        let count = frames.div_ceil(long);
        let timelines = list(count, |n| json!({"name": n.to_string(), "translateFrame": keys(n)}));
        rig(json!({"bone": named(count), "animation": [{"duration": long, "bone": timelines}]}))
    });
    past("Frames times bones", "r_ske.json, armature `0`", |product| {
        let ik = json!([{"bone": "1", "target": "0"}]);
        rig(json!({"bone": named(product.div_ceil(long)), "ik": ik, "animation": [{"duration": long}]}))
    });
}

#[test]
fn regions_may_not_repeat_a_picture_without_end() {
    past("Pixels of an atlas's", "r_tex.json", |pixels| {
        let regions =
            list(pixels.div_ceil(1 << 20), |n| json!({"name": n.to_string(), "width": 1024, "height": 1024}));
        let project = rig(json!({}));
        project.file("r_tex.json", json!({"SubTexture": regions}).to_string());
        project
    });
}

#[test]
fn nesting_is_bounded_in_depth_and_in_all() {
    let holding = |count, inner: usize| {
        showing(list(count, |_| json!({"type": "armature", "name": inner.to_string()})))
    };
    edge("Levels of armatures", "r_ske.json", |depth| {
        rig_of(list(depth + 1, |n| armature(n, holding(usize::from(n < depth), n + 1))))
    });
    edge("Armatures nested", "r_ske.json", |count| {
        rig_of(json!([armature(0, holding(count, 1)), armature(1, json!({}))]))
    });
}
