//! Poses as pictures: flattened into sprites, and on cards.

use deckle_runtime::Sprite;
use deckle_tests::pictures::solid;
use serde_json::json;

use crate::support::*;

#[test]
fn a_translucent_mesh_has_no_seams_and_nothing_is_blended_twice() {
    // A grid over 0 to 60, whose inner vertices are shaken, some onto the centres of pixels.
    let mut rng = fastrand::Rng::with_seed(7);
    let mut shaken = |step: u32| {
        f64::from(step * 10) + if step.is_multiple_of(6) { 0.0 } else { f64::from(rng.i32(-4..=4)) / 2.0 }
    };
    let points: Vec<f64> = (0..49).flat_map(|i| [shaken(i % 7), shaken(i / 7)]).collect();
    let triangles: Vec<u32> = (0..36)
        .map(|cell| cell / 6 * 7 + cell % 6)
        .flat_map(|i| [i, i + 1, i + 8, i, i + 7, i + 8])
        .collect();
    let uvs: Vec<f64> = points.iter().map(|n| n / 60.0).collect();
    let mut armature =
        with(arm(), holding(json!([mesh(json!({"vertices": points, "uvs": uvs, "triangles": triangles}))])));
    armature["slot"][1]["color"] = json!({"aM": 50});
    let project = project(&[armature]);
    project.config(&pose("p", "flatten = true\ntiers = 2\ndensity = 1.7")).build();
    for (tier, side) in [102, 60, 30].into_iter().enumerate() {
        assert_eq!(project.picture("p", tier), solid(side, side, [255, 0, 0, 128]));
    }
}

#[test]
fn a_flattened_pose_turns_about_the_armatures_origin() {
    let blob = project(&[arm()]).config(&pose("p", "flatten = true\nheight = 20")).build();
    let sprite: Sprite = blob.require("p").unwrap();
    assert_eq!((sprite.size, sprite.pivot), ([220, 20], [5.0 / 110.0, 0.5]));
}

#[test]
fn slots_blend_and_tint_as_they_say() {
    for (keys, over_red, alone) in [
        (json!({"blendMode": "add"}), [255, 255, 0, 255], GREEN),
        (json!({"blendMode": "multiply"}), [0, 0, 0, 255], GREEN),
        (json!({"blendMode": "screen"}), [255, 255, 0, 255], GREEN),
        (json!({"color": {"gM": 20, "bO": 100}}), [0, 51, 100, 255], [0, 51, 100, 255]),
    ] {
        let mut armature = arm();
        armature["bone"][2]["transform"]["x"] = json!(5);
        armature["slot"][1] = with(json!({"name": "hand", "parent": "hand", "displayIndex": 1}), keys);
        let project = project(&[armature]);
        project.config(&pose("p", "flatten = true")).build();
        assert_eq!([2, 7, 12].map(|x| project.picture("p", 0)[(x, 5)].0), [RED, over_red, alone]);
    }
}

#[test]
fn a_mesh_shows_nothing_where_it_reaches_past_its_picture() {
    let wide = mesh(json!({"vertices": [0, 0, 30, 0, 30, 10, 0, 10], "uvs": [-1, 0, 2, 0, 2, 1, -1, 1]}));
    let project = project(&[with(arm(), holding(json!([wide])))]);
    project.config(&pose("p", "flatten = true")).build();
    assert_eq!([8, 10, 19, 21].map(|x| project.picture("p", 0)[(x, 5)][3]), [0, 255, 255, 0]);
}

#[test]
fn a_vector_part_is_sharp_at_any_size() {
    let half = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><rect width='1' height='2'/></svg>";
    let project = project(&[arm()]);
    project.file("ink/red.svg", half).config(&pose("p", "flatten = true\nskin = 'ink'\nscale = 8")).build();
    assert_eq!([39, 40].map(|x| project.picture("p", 0)[(x, 40)][3]), [255, 0]);
}

#[test]
fn a_card_shows_the_pose_and_skin_of_its_row() {
    let template = "<svg xmlns='http://www.w3.org/2000/svg' width='220' height='20'>\
        <image href='pose:{{pose}}#{{skin}}' width='220' height='20'/><rect data-box='figure' width='220' height='20'/></svg>";
    let project = project(&[arm()]);
    let rules =
        "[[skins]]\narmature = 'r/a'\nfolder = 'cold'\n[[cards]]\ntable = 'c.csv'\ntemplate = 'frame.svg'\n";
    project.png("cold/red.png", &solid(10, 10, BLUE)).file("frame.svg", template);
    project
        .file("c.csv", "id,pose,skin\nplain,p,\ncold,p,cold\nnone,,\n")
        .config(&(pose("p", "") + rules))
        .build();
    let hand = |card: &str| project.picture(card, 0)[(210, 10)].0;
    assert_eq!(["c/plain", "c/cold", "c/none", "c/cold#empty"].map(hand), [RED, BLUE, [0; 4], [0; 4]]);

    project.config(&(pose("p", "skin = 'cold'") + rules)).rebuild_equals_clean();
    assert_eq!(hand("c/plain"), BLUE);
    let faults = project.file("c.csv", "id,pose,skin\nx,p,clod\n").faults();
    assert!(faults.contains("c.csv, row 2") && faults.contains("did you mean `cold`?"), "{faults}");
}
