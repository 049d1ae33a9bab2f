//! One pose in many skins.

use deckle_runtime::armature::{Frame, Play, Pose, Rig, Skin};
use deckle_runtime::format::{Layout, Record};
use deckle_runtime::{Error, Sprite};
use deckle_tests::pictures::solid;
use serde_json::json;

use crate::support::*;

const DISC: &str =
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle cx='1' cy='1' r='1'/></svg>";

#[test]
fn a_pose_is_stored_once_and_worn_by_every_kind_of_skin() {
    let mut armature = animated(json!({"bone": [{"name": "arm", "rotateFrame": [{"rotate": 90}]}]}));
    let cold = json!({"name": "cold", "slot": [{"name": "hand", "display": [{"name": "blue"}]}]});
    armature["skin"].as_array_mut().unwrap().push(cold);
    let project = project(&[armature]);
    add_rig(&project, "gear", &[arm()]);
    let alone = project.config(&pose("p", "clip = 'c'")).build().table(Pose::TAG).bytes(0).unwrap().to_vec();

    project.file("skins/ink/red.svg", DISC).png("skins/big/red.png", &solid(40, 40, BLUE));
    let skins = "[[skins]]\narmature = 'r/a'\nfolder = 'skins/*'\ndensity = 4\n\
        [[skins]]\narmature = 'r/a'\nname = 'mixed'\nbase = 'cold'\nswap = [{ armature = 'gear/a', exclude = ['hand'] }]\n";
    let blob = project.config(&(pose("p", "clip = 'c'") + skins)).build();
    assert_eq!((blob.count::<Pose>(), blob.table(Pose::TAG).bytes(0).unwrap()), (1, &alone[..]));
    for (skin, sprites) in [
        ("default", "r_tex/red r_tex/red"),
        ("cold", "r_tex/red r_tex/blue"),
        ("mixed", "gear_tex/red r_tex/blue"),
        ("gear/a", "gear_tex/red gear_tex/red"),
        ("ink", "r/a/ink/red r/a/ink/red"),
        ("big", "r/a/big/red r/a/big/red"),
    ] {
        let draws = draws(&blob, "p", None, Some(skin));
        assert_eq!(each(&draws, "sprite"), sprites);
        assert_near(&vertices(&draws[1]), &[5., 95., 5., 105., -5., 105., -5., 95.]);
    }
    let drawing: Sprite = blob.require("r/a/ink/red").unwrap();
    assert_eq!((drawing.size, drawing.tiers[0].size, drawing.group), ([10, 10], [40, 40], Some("r/a#ink")));
    assert!(blob.find::<Sprite>("skins/ink/red").unwrap().is_none());
}

#[test]
fn a_part_fills_what_its_region_was_before_it_was_trimmed() {
    let displays = json!({"skin": [{"slot": [
        {"name": "arm", "display": [{"name": "red"}]}, {"name": "hand", "display": [mesh(json!({}))]},
    ]}]});
    let project = project(&[with(arm(), displays)]);
    let region =
        json!({"name": "red", "width": 10, "height": 10, "frameX": -10, "frameWidth": 20, "frameHeight": 20});
    project.file("r_tex.json", json!({"SubTexture": [region]}).to_string()).file("ink/red.svg", DISC);
    let blob = project.config(&pose("p", "skin = 'ink'")).build();
    assert_near(&vertices(&draws(&blob, "p", None, None)[0]), &[-10., -10., 10., -10., 10., 10., -10., 10.]);
    let mut uvs = Vec::new();
    Skin::load(&blob, "r/a", "ink")
        .unwrap()
        .pictures(&mut |_, mesh| uvs.extend(mesh.map(|mesh| mesh.uvs.concat())));
    assert_near(&uvs[0], &[0.5, 0., 1., 0., 1., 0.5, 0.5, 0.5]);
}

#[test]
fn a_skin_can_allow_what_cannot_be_drawn() {
    let project = project(&[animated(json!({}))]);
    project.file("ink/red.svg", DISC.replace("<circle", "<hatch id='h'/><circle fill='url(#h)'"));
    let rule = "[[skins]]\narmature = 'r/a'\nfolder = 'ink'\n";
    assert!(project.config(rule).faults().contains("`<hatch>`"));
    assert!(
        project
            .config(&format!("{rule}allow_unsupported = true"))
            .build()
            .find::<Sprite>("r/a/ink/red")
            .unwrap()
            .is_some()
    );
}

#[test]
fn a_swapped_mesh_binds_by_name_and_takes_no_deform() {
    let weights = json!({"weights": [1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1], "slotPose": [1, 0, 0, 1, 0, 0], "bonePose": [0, 1, 0, 0, 1, 0, 0]});
    let glove = |bone| {
        let body = json!({"name": "a", "bone": [{"name": bone}], "slot": [{"name": "hand", "parent": bone}]});
        with(body, holding(json!([mesh(weights.clone())])))
    };
    let deform = json!({"ffd": [{"slot": "hand", "name": "red", "frame": [{"vertices": [40]}]}]});
    let project = project(&[with(animated(deform), holding(json!([mesh(json!({}))])))]);
    add_rig(&project, "glove", &[glove("hand")]);
    let blob = project.config(&pose("p", "clip = 'c'\nswap = 'glove/a'")).build();
    assert_near(&centre(&draws(&blob, "p", None, None)[0]), &[105., 5.]);
    assert_near(&centre(&draws(&blob, "p", None, Some("default"))[0]), &[115., 5.]);

    add_rig(&project, "glove", &[glove("paw")]);
    assert!(project.faults().contains("a mesh of `glove/a` follows the bone `paw`, which `r/a` lacks"));
}

#[test]
fn what_belongs_to_another_armature_is_refused() {
    let project = project(&[animated(json!({}))]);
    add_rig(&project, "s", &[animated(json!({}))]);
    let blob = project.config(&pose("p", "")).build();
    let [ours, theirs] = ["r/a", "s/a"]
        .map(|name| (Rig::load(&blob, name).unwrap(), Skin::load(&blob, name, "default").unwrap()));
    let outcomes = [
        blob.require::<Pose>("p").unwrap().posture.draws(&theirs.1, |_| ()),
        Frame::default().set(&ours.0, &theirs.1, Play::SETUP),
        Frame::default().set(&ours.0, &ours.1, theirs.0.clip("c").unwrap().at(0.0)),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Misfit(_)))), "{outcomes:?}");
}

#[test]
fn a_part_may_be_of_any_format_and_an_export_wins_over_its_source() {
    let project = project(&[animated(json!({}))]);
    let gif = deckle_tests::pictures::encode(solid(10, 10, BLUE), image::ImageFormat::Gif);
    project.file("skins/ink/red.gif", &gif).file("skins/ink/sketch.gif", &gif);
    let notes = project.config("[[skins]]\narmature = 'r/a'\nfolder = 'skins/*'").report().notes;
    assert_eq!(project.picture("r/a/ink/red", 0), solid(10, 10, BLUE));
    assert!(notes.iter().any(|note| note.file == "skins/ink/sketch.gif"));
    assert!(notes.iter().all(|note| note.level == deckle::Level::Hint));
    project.png("skins/ink/red.png", &solid(10, 10, [9, 9, 9, 255])).rebuild_equals_clean();
    assert_eq!(project.picture("r/a/ink/red", 0), solid(10, 10, [9, 9, 9, 255]));
}
