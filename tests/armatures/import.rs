//! Finding rigs, and what their atlases and bones come to.

use deckle_runtime::Sprite;
use deckle_runtime::armature::Armature;
use deckle_tests::Project;
use deckle_tests::pictures::{noise, solid, visible};
use image::imageops::rotate90;
use serde_json::json;

use crate::support::*;

#[test]
fn a_rig_needs_no_settings_and_other_json_is_left_alone() {
    let project = project(&[animated(json!({}))]);
    project.file("level.json", r#"{"hero": {"armature": ["r"]}}"#).file("list.json", "[[1], [2]]");
    project.file("text.json", "{ not JSON").file("hero.json", r#"{"armature": "r/a"}"#);
    let blob = project.build();
    let all = deckle::tools::inspect(&blob).unwrap();
    assert_eq!(all["armatures"], json!([{"name": "r/a", "clips": ["c"], "skins": ["default"]}]));
    let sprites: Vec<_> =
        blob.iter::<Sprite>().map(Result::unwrap).map(|sprite| (sprite.name, sprite.group)).collect();
    let group = Some("r/a#default");
    assert_eq!(sprites, [("r_tex/blue", None), ("r_tex/green", group), ("r_tex/red", group)]);
    assert_eq!(project.picture("r_tex/green", 0), solid(10, 10, GREEN));
    assert_near(&vertices(&draws(&blob, "r/a", None, None)[1]), &[95., -5., 105., -5., 105., 5., 95., 5.]);
}

#[test]
fn a_turned_trimmed_and_scaled_region_comes_back_upright_and_in_place() {
    let (project, picture) =
        (project(&[with(arm(), holding(json!([{"name": "part"}])))]), visible(&noise(6, 4, 1)));
    let region = json!({
        "name": "part", "width": 4, "height": 6, "rotated": true,
        "frameX": -1, "frameY": -2, "frameWidth": 10, "frameHeight": 8,
    });
    project.file("r_tex.json", json!({"scale": 0.5, "SubTexture": [region]}).to_string());
    project.png("r_tex.png", &rotate90(&picture));
    let blob = project.build();
    assert_eq!(project.picture("r_tex/part", 0), picture);
    assert_near(&vertices(&draws(&blob, "r/a", None, None)[0]), &[92., -4., 104., -4., 104., 4., 92., 4.]);
}

#[test]
fn files_as_people_save_them_give_the_same_rig() {
    let clean = draws(&project(&[arm()]).build(), "r/a", None, None);
    let mut odd = arm();
    odd["bone"].as_array_mut().unwrap().reverse();
    odd["bone"][0]["transform"]["x"] = json!("100");
    let project = project(&[]);
    let text = format!("\u{feff}{:#}", skeleton("renamed", &[odd])).replace('\n', "\r\n");
    project.remove("r_ske.json").file("r.JSON", text).file("r_ske.dbbin", "DBDT");
    assert_eq!(draws(&project.build(), "r/a", None, None), clean);
}

#[test]
fn copies_of_one_export_keep_their_own_atlases() {
    let project = project(&[arm()]);
    for end in ["ske.json", "tex.json"] {
        let text = std::fs::read_to_string(project.dir().join(format!("r_{end}"))).unwrap();
        project.file(&format!("s_{end}"), text.replace("r_tex.png", "s_tex.png"));
    }
    project.png("s_tex.png", &solid(30, 10, BLUE));
    assert_eq!(each(&draws(&project.build(), "s/a", None, None), "sprite"), "s_tex/red s_tex/red");
}

#[test]
fn an_atlas_with_the_rigs_name_counts_whatever_its_file_is_called() {
    let project = project(&[arm()]);
    let path = project.dir().join("r_tex.json");
    let mut atlas: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let mut rig: serde_json::Value =
        serde_json::from_slice(&std::fs::read(project.dir().join("r_ske.json")).unwrap()).unwrap();
    (atlas["name"], rig["name"]) = (json!("r"), json!("r"));
    project
        .file("r_ske.json", rig.to_string())
        .file("weapons.json", atlas.to_string().replace("r_tex.png", "weapons.png"));
    atlas["SubTexture"] = json!([]);
    project.file("r_tex.json", atlas.to_string()).png("weapons.png", &solid(30, 10, BLUE));
    assert_eq!(each(&draws(&project.build(), "r/a", None, None), "sprite"), "weapons/red weapons/red");

    // The first of two numbered atlases is gone, and its regions with it.
    project.remove("weapons.json").remove("r_tex.json").file("r_tex_1.json", atlas.to_string());
    assert!(project.faults().contains("r_tex_0.json"));
}

#[test]
fn a_skin_that_is_larger_than_a_page_still_builds() {
    let project = project(&[arm()]);
    let blob = project.config("[atlas]\npage = 16").build();
    assert_eq!(blob.require::<Sprite>("r_tex/red").unwrap().group, None);
}

#[test]
fn bones_inherit_only_what_their_flags_allow() {
    let hand = |flags| {
        let mut armature = arm();
        armature["bone"][1]["transform"] = json!({"skX": 90, "skY": 90, "scX": 2, "scY": 2});
        armature["bone"][2] = with(armature["bone"][2].clone(), flags);
        let (rig, skin, mut frame) = loaded(&[armature]);
        frame.set(&rig, &skin, deckle_runtime::armature::Play::SETUP).unwrap();
        frame.posture().bone(rig.bone("hand").unwrap()).unwrap().0
    };
    assert_near(&hand(json!({})), &[0., 2., -2., 0., 0., 200.]);
    assert_near(&hand(json!({"inheritScale": "false"})), &[0., 1., -1., 0., 0., 200.]);
    assert_near(&hand(json!({"inheritRotation": false})), &[2., 0., 0., 2., 0., 200.]);
    assert_near(&hand(json!({"inheritTranslation": false})), &[0., 2., -2., 0., 100., 0.]);
}

#[test]
fn each_edit_rebuilds_to_what_a_clean_build_gives() {
    let project = project(&[animated(json!({}))]);
    let skins = "[[skins]]\narmature = 'r/a'\nfolder = 'blue'\n";
    project.png("blue/red.png", &solid(20, 20, BLUE));
    project.config(&(pose("p", "flatten = true\nskin = 'blue'") + skins)).build();
    assert_eq!(project.picture("p", 0)[(5, 5)].0, BLUE);

    project.png("blue/red.png", &solid(20, 20, GREEN)).rebuild_equals_clean();
    assert_eq!(project.picture("p", 0)[(5, 5)].0, GREEN);
    project.config(&(pose("p", "flatten = true") + skins)).rebuild_equals_clean();
    assert_eq!(project.picture("p", 0)[(5, 5)].0, RED);
    let mut longer = arm();
    longer["bone"][2]["transform"]["x"] = json!(150);
    add_rig(&project, "r", &[longer]);
    project.rebuild_equals_clean();
    assert_eq!(project.picture("p", 0).dimensions(), (160, 10));
}

#[test]
fn a_rig_can_be_ignored() {
    let project = Project::new();
    let blob = project.file("r_ske.json", "{").config("[[sprites]]\nfiles = '*.json'\nignore = true").build();
    assert_eq!(blob.count::<Armature>(), 0);
}
