//! Dungeondraft maps.

use deckle_runtime::format::{Level, Material};
use deckle_runtime::paint::Bits;
use deckle_tests::Project;
use deckle_tests::pictures::solid;
use serde_json::{Value, json};

use crate::{inspected, surface_in};

/// Samples in the bitmaps of a map of 2 by 1 squares.
const CAVE: [u32; 2] = [11, 7];
const MATERIAL: [u32; 2] = [7, 5];

/// A bitmap with these bits set, counted row by row.
fn bitmap([width, height]: [u32; 2], set: &[u32]) -> String {
    let byte =
        |at: u32| set.iter().filter(|bit| *bit / 8 == at).map(|bit| 1 << (bit % 8)).sum::<u32>().to_string();
    format!("PoolByteArray( {} )", (0..(width * height).div_ceil(8)).map(byte).collect::<Vec<_>>().join(", "))
}

fn material(texture: &str, set: &[u32]) -> Value {
    json!({"bitmap": bitmap(MATERIAL, set), "texture": format!("res://textures/materials/{texture}.png")})
}

fn level(cave: &[u32], entrances: &[u32], materials: Value) -> Value {
    let cave = json!({"bitmap": bitmap(CAVE, cave), "entrance_bitmap": bitmap(CAVE, entrances), "ground_color": "ff102030"});
    json!({"label": "Ground ", "cave": cave, "materials": materials, "walls": [{"unknown": 1}]})
}

fn map(levels: Value) -> String {
    serde_json::to_string_pretty(&json!({"header": {}, "world": {"width": 2, "height": 1, "levels": levels}}))
        .unwrap()
}

fn two_levels() -> String {
    let mut round = material("My Moss (dry)", &[3]);
    round["smooth"] = true.into();
    let layers = json!({
        "100": [material("lava_tile", &[9]), material("ice_tile", &[]), round],
        "-100": [], "1000": [material("acid_tile", &[1])], "-400": [material("lava_tile", &[0])],
    });
    map(json!({"10": level(&[], &[5], json!({})), "2": level(&[12, 13], &[13], layers)}))
}

#[test]
fn a_map_needs_no_settings_and_keeps_its_order() {
    let blob = Project::new().file("m.dungeondraft_map", two_levels()).build();
    let level: Level = blob.require("m/2").unwrap();
    assert_eq!(level.materials, ["m/2/lava", "m/2/cave", "m/2/lava_2", "m/2/my_moss_dry", "m/2/acid"]);
    assert_eq!(level.label, "Ground");

    let (cave, lava) = (surface_in(&blob, "m/2/cave"), surface_in(&blob, "m/2/lava_2"));
    assert!(cave.contains([0.0, 0.0]) && cave.contains([64.0, 0.0]) && !cave.contains([128.0, 0.0]));
    assert_eq!(cave.entrances(), Some(&Bits::from_fn(CAVE, |x, y| [x, y] == [2, 1])));
    assert!(lava.contains([128.0, 0.0]) && lava.bits().count() == 1);
    assert!(surface_in(&blob, "m/2/lava").contains([-128.0, -128.0]), "the ring beyond the map counts");
    assert!(surface_in(&blob, "m/2/my_moss_dry").edge().smooth && !lava.edge().smooth);
    assert_eq!(blob.require::<Material>("m/2/cave").unwrap().fill.color, [0x10, 0x20, 0x30, 0xff]);

    let doorway = inspected(&blob, "m/10/cave");
    assert_eq!((&doorway["triangles"], &doorway["entrances"]["set_bits"]), (&json!([]), &json!(1)));
}

#[test]
fn a_map_with_nothing_painted_is_no_fault() {
    let project = Project::new();
    project.file("m.dungeondraft_map", map(json!({"0": level(&[], &[], json!({"100": []})), "1": {}})));
    project.builder().strict(true).run().unwrap();
    assert_eq!((project.blob().count::<Material>(), project.blob().count::<Level>()), (0, 2));
}

#[test]
fn the_way_that_a_map_was_saved_changes_nothing() {
    let build =
        |text: String| inspected(&Project::new().file("m.DUNGEONDRAFT_MAP", text).build(), "m/2/cave");
    let odd = two_levels().replace('\n', "\r\n").replace(", ", ",").replace("\"width\": 2", "\"width\": 2.0");
    assert_eq!(build(format!("\u{feff}{odd}")), build(two_levels()));
}

#[test]
fn rules_give_textures_by_name() {
    let project = Project::new();
    project.file("m.dungeondraft_map", two_levels()).png("red.png", &solid(8, 8, [255, 0, 0, 255]));
    let rule =
        |texture: &str| format!("[[materials]]\nfiles = 'm.*'\ntexture = {texture}\nfill = 'red.png'\n");
    for texture in
        ["'lava'", "'lava_tile.png'", "'res://textures/materials/lava_tile.png'", "['*a*', '!cave', '!acid']"]
    {
        let blob = project.config(&rule(texture)).build();
        let red = blob
            .iter::<Material>()
            .map(Result::unwrap)
            .filter(|material| material.fill.sprite.ends_with("/red"));
        assert_eq!(
            red.map(|material| material.name).collect::<Vec<_>>(),
            ["m/2/lava", "m/2/lava_2"],
            "{texture}"
        );
    }
    assert!(project.config(&rule("'larva'")).faults().contains("did you mean `lava`?"));

    project.config("").report();
    project.file("m.dungeondraft_map", two_levels().replace("( 0, 48,", "( 1, 48,")).rebuild_equals_clean();
    assert_eq!(surface_in(&project.blob(), "m/2/cave").bits().count(), 3);
}

#[test]
fn each_bad_bitmap_is_named_with_its_level_and_layer() {
    let layers = json!({"-400": [material("ice", &[]), {"bitmap": "PoolByteArray( 1, 2 )"}], "7": [{"bitmap": "PoolByteArray( 256 )"}]});
    let mut broken = level(&[], &[], layers);
    broken["cave"]["entrance_bitmap"] = "PoolByteArray(  )".into();
    let project = Project::new();
    project
        .file("m.dungeondraft_map", map(json!({"3": broken})))
        .file("cut.dungeondraft_map", &two_levels()[..99]);
    let faults = project
        .file("vast.dungeondraft_map", map(json!({})).replace("\"width\": 2", "\"width\": 1e9"))
        .faults();
    for words in [
        "level 3 (`Ground`), layer -400, material 1: `bitmap` has 2 bytes, but its 7 by 5 samples take 5",
        "layer 7, material 0: `bitmap` holds `256`",
        "level 3 (`Ground`), cave: `entrance_bitmap` has 0 bytes",
        "cut.dungeondraft_map, line",
        "from 1 to 4095",
    ] {
        assert!(faults.contains(words), "{words} is not in {faults}");
    }
}

#[test]
fn a_traced_level_keeps_its_order_unless_a_rule_says_otherwise() {
    let layers =
        json!({"100": [material("lava", &[9]), material("acid", &[1])], "-400": [material("water", &[0])]});
    let blob =
        Project::new().file("m.dungeondraft_map", map(json!({"0": level(&[12], &[], layers)}))).build();
    let project = Project::new();
    deckle::tools::trace(&blob, &["m/0"], &project.dir(), false).unwrap();
    let order = || {
        project.rebuild_equals_clean();
        project.blob().require::<Level>("m/0").unwrap().materials.join(" ").replace("m/0/", "")
    };
    let rule = "[[materials]]\nfiles = '**/*.svg'\n";
    project.config(rule);
    assert_eq!(order(), "water cave lava acid");
    assert_eq!(project.blob().require::<Material>("m/0/cave").unwrap().layer, -300);

    let cave = std::fs::read_to_string(project.dir().join("m/0/cave.svg")).unwrap();
    project.file("m/0/cave.svg", cave.replace("layer=\"-300", "layer=\"-5000"));
    assert_eq!(order(), "cave water lava acid");
    project.config(&format!("{rule}[[materials]]\nfiles = '**/cave.svg'\nlayer = 200"));
    assert_eq!(order(), "water lava acid cave");
}
