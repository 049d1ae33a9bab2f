//! What cannot be played is an error that names it: never a wrong pose, or a rig that vanishes.

use deckle_tests::Project;
use deckle_tests::pictures::solid;
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn assert_says(project: &Project, words: &str) {
    let faults = project.faults();
    assert!(faults.contains(words), "`{words}` is not in:\n{faults}");
}

#[test]
fn each_unsupported_feature_and_each_broken_reference_is_named() {
    let body = |keys: Value| with(arm(), keys);
    let bones =
        |last: Value| body(json!({"bone": [{"name": "arm"}, {"name": "hand", "parent": "arm"}, last]}));
    for (armature, words) in [
        (
            bones(json!({"name": "cloth", "type": "surface"})),
            "surface bones, such as `cloth`, are not supported",
        ),
        (body(json!({"path": [{"name": "rail"}]})), "path constraints are not supported"),
        (body(holding(json!([{"type": "mesh", "name": "red", "share": "m"}]))), "shared meshes (`share`)"),
        (animated(json!({"timeline": [{"type": 40}]})), "timelines that blend clips"),
        (
            body(json!({"slot": [{"name": "arm", "parent": "arm", "blendMode": "erase"}]})),
            "the blend mode `erase`",
        ),
        (bones(json!({"name": "x", "parent": "gone"})), "has the parent `gone`, which is no bone"),
        (bones(json!({"name": "x", "parent": "x"})), "the bone `x` depends on itself"),
        (bones(json!({"name": "x", "transform": {"x": [1]}})), "`x` holds `[1]` where a number"),
        (body(json!({"ik": [{"bone": "arm", "target": "hand"}]})), "depends on itself"),
        (body(holding(json!([{"type": "armature", "name": "a"}]))), "`r/a` is nested in itself"),
        (body(holding(json!([mesh(json!({"triangles": [0, 1, 4]}))]))), "do not fit its 4 vertices"),
        (
            body(holding(json!([mesh(json!({"weights": [1, 9, 1]}))]))),
            "slot `hand`, display `red`: the `weights`",
        ),
        (animated(json!({"zOrder": {"frame": [{"zOrder": [1, 5]}]}})), "`zOrder` key"),
        (animated(json!({"duration": 5e6})), "a clip may have 108000"),
    ] {
        let project = project(&[armature]);
        assert_says(&project, "r_ske.json");
        assert_says(&project, words);
    }
}

#[test]
fn files_that_are_missing_broken_or_of_another_version_are_named() {
    let version = |version| with(skeleton("r", &[arm()]), json!({"version": version})).to_string();
    let rig = || project(&[arm()]);
    assert_says(rig().remove("r_tex.json"), "r_ske.json: its atlas `r_tex.json` is missing");
    assert_says(rig().remove("r_tex.png"), "r_tex.json: links to `r_tex.png`");
    assert_says(rig().file("r_tex.json", "{"), "r_tex.json, line 1, column 1: is not readable JSON");
    assert_says(rig().png("r_tex.png", &solid(12, 10, RED)), "too small for the region `r_tex/green`");
    assert_says(rig().file("r_ske.json", ""), "r_ske.json, line 1, column 1: is not readable JSON");
    assert_says(rig().file("r_ske.json", "{}"), "has no `armature` list");
    assert_says(
        rig().file("hero.json", r#"{"armature": [{"na"#),
        "hero.json, line 1, column 18: is not readable",
    );
    assert_says(rig().file("hero_ske.dbbin", "DBDT"), "hero_ske.dbbin: is a binary DragonBones rig");
    assert_says(rig().file("r_ske.json", version("3.0")), "version 3.0");
    assert_says(rig().file("r_ske.json", version("6.0")), "version 6.0");

    let project = project(&[with(arm(), holding(json!([{"name": "red"}, {"name": "gone"}])))]);
    assert!(
        project
            .builder()
            .strict(true)
            .run()
            .unwrap_err()
            .to_string()
            .contains("no atlas has a region for `gone`")
    );
    assert_says(project.png("r_tex_1.png", &solid(4, 4, RED)), "its atlas `r_tex_1.json` is missing");
}

#[test]
fn slips_in_the_settings_get_their_line_and_a_suggestion() {
    let project = project(&[with(arm(), json!({"animation": [{"name": "attack"}]}))]);
    project.png("skins/cold/rde.png", &solid(10, 10, BLUE));
    for (settings, words) in [
        (pose("p", "clip = 'atack'"), "line 1: `r/a` has no clip `atack`\n  help: did you mean `attack`?"),
        (pose("p", "skin = 'gold'"), "has no skin `gold`\n  help: it has `default`"),
        (pose("p", "frame = 3"), "a `frame`, but no `clip`"),
        (pose("p", "height = 30"), "add `flatten = true`"),
        (pose("p", "swap = ['r/b']"), "there is no armature `r/b`"),
        (pose("p", "swap = [{ armature = 'r/a', exclude = ['hnad'] }]"), "did you mean `hand`?"),
        (pose("p", "") + &pose("p", ""), "makes `p`, and so does deckle.toml, line 1"),
        ("[[skins]]\narmature = 'r/a'\nfolder = 'skins/clod'".into(), "did you mean `skins/cold`?"),
        ("[[skins]]\narmature = 'r/a'\nfolder = 'skins/cold'".into(), "did you mean `red`?"),
    ] {
        assert_says(project.config(&settings), words);
    }
}

/// Replaces the `nth` value that `json` holds, counting those within others.
fn replace(json: &mut Value, nth: &mut usize, new: &Value) {
    *nth = nth.wrapping_sub(1);
    match json {
        _ if *nth == 0 => *json = new.clone(),
        Value::Array(items) => items.iter_mut().for_each(|item| replace(item, nth, new)),
        Value::Object(keys) => keys.values_mut().for_each(|item| replace(item, nth, new)),
        _ => {}
    }
}

#[test]
fn any_one_wrong_value_gives_a_rig_or_a_fault_and_never_a_panic() {
    let turns =
        json!([{"duration": 4, "curve": [0.2, 0, 0.5, 1], "rotate": 40, "clockwise": 1}, {"tweenEasing": 2}]);
    let clip = json!({
        "scale": 2, "playTimes": 0, "bone": [{"name": "arm", "offset": 0.5, "rotateFrame": turns}],
        "slot": [{"name": "hand", "displayFrame": [{"value": 1, "action": "c"}, {"value": 0}]}],
        "ffd": [{"slot": "hand", "name": "red", "frame": [{"offset": 2, "vertices": [1, 2]}]}],
    });
    let displays = holding(json!([mesh(json!({})), {"type": "armature", "name": "b"}]));
    let mut sound =
        with(with(animated(clip), displays), json!({"ik": [{"bone": "hand", "target": "root", "chain": 1}]}));
    sound["bone"][1]["transform"] = json!({"scX": 2, "y": 30});
    let odd = [
        json!(null),
        json!(0),
        json!(-1),
        json!(1e-30),
        json!(70_000.5),
        json!(1e9),
        json!("b"),
        json!([]),
        json!({}),
    ];
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(2));
    project.config(&pose("p", "clip = 'c'\nframe = 12.5\nflatten = true\nheight = 8"));
    for nth in 2..110 {
        let (mut armature, new) = (sound.clone(), &odd[rng.usize(..odd.len())]);
        replace(&mut armature, &mut { nth }, new);
        add_rig(&project, "r", &[armature, with(animated(json!({})), json!({"name": "b"}))]);
        match project.builder().run() {
            Ok(_) => assert!(deckle::tools::verify(&project.blob()).is_empty(), "value {nth} as {new}"),
            Err(faults) => assert!(!faults.to_string().contains("a bug in Deckle"), "value {nth} as {new}"),
        }
    }
}
