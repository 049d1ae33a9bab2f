//! A game's own JSON is no rig, no rig goes missing in silence, and a rebuild reads only what changed.

use deckle_runtime::armature::Armature;
use deckle_tests::pictures::solid;
use deckle_tests::svg::assert_says;
use serde_json::json;

use crate::support::*;

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";

#[test]
fn a_games_own_json_may_speak_of_armatures() {
    for text in [
        r#"{"sword": {"armature": [{"bone": "hand"}]}, }"#,
        "// Items\n{\"sword\": {\"armature\": [1]}}",
        "{\"a\": {\"armature\": []}}\n{\"b\": {\"armature\": []}}",
        r#"[{"armature": [{"bone": []}]}]"#,
        r#"{"armature": ["plate", "mail"], "version": 2}"#,
        r#"{"armature": [{"name": "plate", "slot": "chest"}]}"#,
        "",
    ] {
        let project = project(&[arm()]);
        project.png("items_texture.png", &solid(1, 1, RED));
        let report = project.file("items.json", text).builder().strict(true).run().unwrap();
        assert_eq!((project.blob().count::<Armature>(), report.unused), (1, [("json".into(), 1)].into()));
    }
}

#[test]
fn a_broken_skeleton_is_an_error_whatever_it_is_called() {
    for (text, words) in
        [("", "is not readable JSON"), (POINTER, "git lfs pull"), ("{}", "has no `armature` list")]
    {
        for skeleton in ["r.json", "skeleton.json"] {
            let faults = project(&[arm()]).remove("r_ske.json").file(skeleton, text).faults();
            assert_says(&faults, &[&format!("error: {skeleton}"), words]);
        }
    }
    let project = project(&[arm()]);
    project.remove("r_ske.json").file("r.json", POINTER).file("r_tex.json", POINTER);
    assert_says(&project.faults(), &["r.json: is a Git LFS pointer"]);
    project.remove("r.json").remove("r_tex.json").file("hero.json", POINTER);
    let faults = project.builder().strict(true).run().unwrap_err().to_string();
    assert_says(&faults, &["hero.json: this may be a rig"]);
}

#[test]
fn a_strict_build_passes_no_rig_that_is_too_broken_to_tell() {
    let atlas = r#"{"SubTexture": []}"#;
    for (skeleton, atlas) in
        [("\0\0\0", atlas), (r#"{"name": "r", "ver"#, atlas), ("<<<<<<< HEAD", atlas), ("", "")]
    {
        let project = deckle_tests::Project::new();
        project
            .file("skeleton.json", skeleton)
            .file("texture.json", atlas)
            .png("texture.png", &solid(1, 1, RED));
        assert_says(
            &project.builder().strict(true).run().unwrap_err().to_string(),
            &["may be part of a rig"],
        );
    }
}

#[test]
fn an_atlas_with_no_skeleton_is_named() {
    let report = project(&[arm()]).remove("r_ske.json").report();
    assert_says(&report.to_string(), &["hint: r_tex.json: this atlas has no readable DragonBones skeleton"]);
}

#[test]
fn a_rig_in_utf_16_is_the_same_rig() {
    let (clean, project) = (project(&[arm()]).build(), project(&[]));
    let text = format!("\u{feff}{}", skeleton("r", &[arm()]));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let blob = project.remove("r_ske.json").file("r.json", bytes).build();
    assert_eq!(draws(&blob, "r/a", None, None), draws(&clean, "r/a", None, None));
}

#[test]
fn a_picture_must_have_the_size_that_its_atlas_states() {
    let project = project(&[arm()]);
    let atlas = std::fs::read(project.dir().join("r_tex.json")).unwrap();
    let atlas = with(serde_json::from_slice(&atlas).unwrap(), json!({"width": 30, "height": 10}));
    project.file("r_tex.json", atlas.to_string()).build();
    let faults = project.png("r_tex.png", &solid(60, 20, RED)).faults();
    assert_says(&faults, &["r_tex.png: is 60 by 20 pixels, but its atlas `r_tex.json` is for 30 by 10"]);
}

#[test]
fn a_rebuild_reads_only_the_rigs_that_changed() {
    let project = project(&[animated(json!({}))]);
    add_rig(&project, "s", &[arm()]);
    project.config(&pose("p", "clip = 'c'\nflatten = true")).png("a.png", &solid(1, 1, RED)).build();
    let redone = || {
        let report = project.rebuild_equals_clean();
        report.jobs - report.reused
    };
    project.png("a.png", &solid(2, 2, RED));
    assert_eq!(redone(), 1);
    // Its reading, its armature and its atlas.
    add_rig(&project, "t", &[arm()]);
    assert_eq!(redone(), 3);

    // A further atlas is the rig's own, though the skeleton is as it was.
    let atlas = json!({"name": "s", "SubTexture": [{"name": "more", "width": 2, "height": 2}]});
    project.file("more.json", atlas.to_string()).png("more.png", &solid(2, 2, BLUE)).rebuild_equals_clean();
    assert_eq!(project.picture("more/more", 0), solid(2, 2, BLUE));
}
