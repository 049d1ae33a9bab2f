//! Aseprite's files. `cargo xtask conformance` compares real ones with the editor's exports.

use ::aseprite::*;
use deckle_runtime::Sprite;
use deckle_tests::Project;
use deckle_tests::svg::{BLUE, CLEAR, GREEN};

use crate::{RED, assert_says, names, played};

fn blank(width: u16, mode: ColorMode, durations: &[u16]) -> AsepriteFile {
    let mut file = AsepriteFile::new(width, 1, mode);
    durations.iter().for_each(|&time| _ = file.add_frame(time));
    file
}

fn row(data: &[u8], mode: ColorMode) -> Pixels {
    Pixels::new(data.to_vec(), (data.len() / mode.bytes_per_pixel()) as u16, 1, mode).unwrap()
}

fn paint(file: &mut AsepriteFile, layer: LayerRef, frame: usize, x: i16, colours: &[[u8; 4]]) {
    file.set_cel(layer, frame, row(colours.as_flattened(), ColorMode::Rgba), x, 0).unwrap();
}

fn bytes(file: &AsepriteFile) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.write_to(&mut bytes).unwrap();
    bytes
}

fn built(bytes: &[u8]) -> Project {
    let project = Project::new();
    project.file("a.aseprite", bytes).builder().strict(true).run().unwrap();
    project
}

fn pixels(project: &Project, name: &str) -> Vec<[u8; 4]> {
    project.picture(name, 0).pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn visible_layers_are_laid_in_order_with_their_links() {
    let mut file = blank(3, ColorMode::Rgba, &[100, 100]);
    let (low, high) = (file.add_layer("low"), file.add_layer("high"));
    let hidden = file.add_group_with("hidden", LayerOptions { visible: false, ..Default::default() });
    let inside = file.add_layer_in("inside", hidden);
    let guide = file.add_layer_with("guide", LayerOptions { reference_layer: true, ..Default::default() });
    paint(&mut file, low, 0, -1, &[BLUE, RED, RED]);
    paint(&mut file, high, 0, 1, &[GREEN, CLEAR, GREEN]);
    [inside, guide].into_iter().for_each(|layer| paint(&mut file, layer, 0, 0, &[BLUE; 3]));
    file.set_linked_cel(high, 1, 0).unwrap();
    file.set_linked_cel_with(low, 1, 0, LinkedCelOptions { z_index: 1, ..Default::default() }).unwrap();
    let project = built(&bytes(&file));
    assert_eq!(names(&project.blob()), ["a", "a/0", "a/1"]);
    assert_eq!(["a", "a/1"].map(|name| pixels(&project, name)), [[RED, GREEN, CLEAR], [RED, RED, CLEAR]]);
}

#[test]
fn blend_modes_follow_their_formulas() {
    use BlendMode::*;
    let (under, over) = ([204, 102, 51, 255], [51, 153, 255, 255]);
    #[rustfmt::skip]
    let modes = [
        (Multiply, [41, 61, 51]), (Screen, [214, 194, 255]), (Overlay, [173, 122, 102]), (Darken, [51, 102, 51]),
        (Lighten, [204, 153, 255]), (ColorDodge, [255, 255, 255]), (ColorBurn, [0, 0, 51]), (HardLight, [82, 133, 255]),
        (SoftLight, [180, 114, 114]), (Difference, [153, 51, 204]), (Exclusion, [173, 133, 204]), (Hue, [65, 141, 218]),
        (Saturation, [230, 94, 26]), (Color, [44, 146, 248]), (Luminosity, [211, 109, 58]), (Addition, [255, 255, 255]),
        (Subtract, [153, 0, 0]), (Divide, [255, 170, 51]),
    ];
    let project = Project::new();
    for (blend_mode, _) in modes {
        let mut file = blank(2, ColorMode::Rgba, &[100]);
        let low = file.add_layer("low");
        let high = file.add_layer_with("high", LayerOptions { blend_mode, ..Default::default() });
        paint(&mut file, low, 0, 0, &[under]);
        paint(&mut file, high, 0, 0, &[over, over]);
        project.file(&format!("{blend_mode:?}.ase"), bytes(&file));
    }
    project.build();
    for (mode, wanted) in modes {
        let found = pixels(&project, &format!("{mode:?}"));
        assert!(wanted.iter().zip(found[0]).all(|(a, b)| b.abs_diff(*a) <= 1), "{mode:?}: {found:?}");
        assert_eq!(found[1], over);
    }
}

#[test]
fn a_group_has_an_opacity_if_the_file_says_so() {
    let mut file = blank(2, ColorMode::Rgba, &[100]);
    let group = file.add_group_with("group", LayerOptions { opacity: 128, ..Default::default() });
    let low = file.add_layer_in("low", group);
    let high = file.add_layer_in_with("high", group, LayerOptions { opacity: 51, ..Default::default() });
    paint(&mut file, low, 0, 0, &[RED]);
    paint(&mut file, high, 0, 0, &[BLUE, BLUE]);
    let mut bytes = bytes(&file);
    assert_eq!(pixels(&built(&bytes), "a"), [[204, 0, 51, 255], [0, 0, 255, 51]]);
    bytes[14] |= 2;
    assert_eq!(pixels(&built(&bytes), "a"), [[204, 0, 51, 128], [0, 0, 255, 26]]);
}

#[test]
fn indexed_and_grey_colour() {
    let palette = [RED, GREEN].map(|[r, g, b, a]| Color { r, g, b, a, name: None });
    for (background, wanted) in [(false, [RED, CLEAR]), (true, [RED, GREEN])] {
        let mut file = blank(2, ColorMode::Indexed, &[100]);
        file.set_palette(&palette).unwrap();
        file.set_transparent_index(1);
        let layer = file.add_layer_with("only", LayerOptions { background, ..Default::default() });
        file.set_raw_cel(layer, 0, row(&[0, 1], ColorMode::Indexed), 0, 0).unwrap();
        assert_eq!(pixels(&built(&bytes(&file)), "a"), wanted);
    }
    let mut file = blank(1, ColorMode::Grayscale, &[100]);
    let layer = file.add_layer("only");
    file.set_cel(layer, 0, row(&[90, 200], ColorMode::Grayscale), 0, 0).unwrap();
    assert_eq!(pixels(&built(&bytes(&file)), "a"), [[90, 90, 90, 200]]);
}

/// Four tiles of 2 by 2: plain, empty, mirrored across and mirrored in the diagonal. The second frame links to them.
fn tilemap() -> AsepriteFile {
    let mut file = AsepriteFile::new(8, 2, ColorMode::Rgba);
    let pixels = [[CLEAR; 4], [RED, GREEN, BLUE, RED]].as_flattened().concat();
    file.add_tileset(Tileset {
        id: 0,
        flags: TilesetFlags(6),
        name: "set".into(),
        tile_count: 2,
        tile_width: 2,
        tile_height: 2,
        base_index: 1,
        data: TilesetData::Embedded { pixels, original_compressed: None },
        user_data: None,
        tile_user_data: Vec::new(),
    });
    let (layer, first, second) = (file.add_tilemap_layer("map", 0), file.add_frame(9), file.add_frame(9));
    file.set_tilemap_cel(layer, first, vec![1, 0, 0x2000_0001, 0x8000_0001], 4, 1, 0, 0).unwrap();
    file.set_linked_cel(layer, second, first).unwrap();
    file
}

#[test]
fn tilemaps_with_flipped_tiles() {
    let top = [RED, GREEN, CLEAR, CLEAR, GREEN, RED, RED, BLUE];
    let bottom = [BLUE, RED, CLEAR, CLEAR, RED, BLUE, GREEN, RED];
    assert_eq!(pixels(&built(&bytes(&tilemap())), "a/1"), [top, bottom].concat());
}

fn tagged(tags: &[(&str, LoopDirection, u16)]) -> AsepriteFile {
    let mut file = blank(1, ColorMode::Rgba, &[10, 20, 30, 40]);
    let layer = file.add_layer("only");
    (0..4).for_each(|frame| paint(&mut file, layer, frame, 0, &[[frame as u8, 0, 0, 255]]));
    tags.iter().for_each(|&(name, way, repeat)| _ = file.add_tag_with(name, 1..=3, way, repeat).unwrap());
    file
}

#[test]
fn tags_have_a_direction_and_a_count() {
    use LoopDirection::*;
    let tags = [
        ("f", Forward, 0),
        ("r", Reverse, 1),
        ("p", PingPong, 0),
        ("q", PingPongReverse, 2),
        ("f", Reverse, 0),
    ];
    let project = built(&bytes(&tagged(&tags)));
    assert_eq!(
        ["a", "a/f", "a/r", "a/p", "a/q"].map(|name| played(&project.blob(), name)),
        [
            "a/0 a/1 a/2 a/3; [10.0, 20.0, 30.0, 40.0]; loop",
            "a/1 a/2 a/3; [20.0, 30.0, 40.0]; loop",
            "a/3 a/2 a/1; [40.0, 30.0, 20.0]; once",
            "a/1 a/2 a/3 a/2; [20.0, 30.0, 40.0, 30.0]; loop",
            "a/3 a/2 a/1 a/2 a/3; [40.0, 30.0, 20.0, 30.0, 40.0]; once",
        ]
    );
    assert_says(&project.report().notes_text().to_string(), &["several tags would be `a/f`"]);
}

#[test]
fn it_leaves_its_export_the_name_and_comes_before_other_new_formats() {
    let project = built(&bytes(&tagged(&[("run", LoopDirection::Forward, 0)])));
    project.png("a.png", &deckle_tests::pictures::solid(1, 1, BLUE)).file("swatches.ase", b"ASEF\0\x01\0\0");
    project.file("a.gif", crate::animations::gif(None, &[(1, 0, 5), (1, 1, 5)]));
    assert!(project.rebuild_equals_clean().notes.iter().all(|note| note.level == deckle::Level::Hint));
    assert_eq!(["a", "a/1"].map(|name| pixels(&project, name)), [[BLUE], [[1, 0, 0, 255]]]);
    assert!(played(&project.blob(), "a").starts_with("a/0 a/1 a/2 a/3;"));
}

#[test]
fn slices_give_pivots_and_edges_unless_a_rule_does() {
    let mut file = AsepriteFile::new(16, 8, ColorMode::Rgba);
    (0..2).for_each(|_| _ = file.add_frame(100));
    let centre = NinePatch { center_x: 1, center_y: 2, center_width: 8, center_height: 3 };
    let key = |frame, x| SliceKey {
        frame,
        x,
        y: 0,
        width: 12,
        height: 8,
        nine_patch: Some(centre.clone()),
        pivot: Some((2, 8)),
    };
    let keys = vec![key(0, 2), key(1, 4)];
    file.add_slice(Slice { name: "s".into(), keys, has_nine_patch: true, has_pivot: true, user_data: None });
    let project = built(&bytes(&file));
    let of = |config: &str, name: &str| {
        let blob = project.config(&format!("[[sprites]]\nfiles = 'a.*'\n{config}")).build();
        let sprite: Sprite = blob.require(name).unwrap();
        (sprite.pivot, sprite.nine_slice.unwrap())
    };
    assert_eq!([of("", "a"), of("", "a/1")], [([0.25, 1.0], [3, 2, 5, 3]), ([0.375, 1.0], [5, 2, 3, 3])]);
    assert_eq!(of("scale = 2\npivot = [0.5, 0.5]", "a"), ([0.5, 0.5], [6, 4, 10, 6]));
}

#[test]
fn a_file_that_is_cut_short_is_named_with_the_cause() {
    let (project, whole) = (Project::new(), bytes(&tilemap()));
    for len in (0..whole.len()).step_by(7) {
        project.file(&format!("cut_{len}.ase"), &whole[..len]);
    }
    let report = project.report();
    assert_eq!((report.sprites, report.notes.len()), (0, report.jobs));
    let notes = format!("{:#}", report.notes_text());
    assert_says(&notes, &["cut short"]);
    assert!(!notes.contains("a bug"), "{notes}");
}

#[test]
fn it_serves_wherever_a_rule_takes_a_picture() {
    let mut file = blank(2, ColorMode::Rgba, &[100]);
    let layer = file.add_layer("paint");
    paint(&mut file, layer, 0, 0, &[[255; 4], CLEAR]);
    let project = Project::new();
    let rules = "[[materials]]\nfiles = 'ground/*'\n[[maps]]\nname = 'm'\nlayers = ['ground/a.aseprite']";
    let blob = project.file("ground/a.aseprite", bytes(&file)).config(rules).build();
    let surface = deckle_runtime::paint::Surface::of(&blob.require("ground/a").unwrap()).unwrap();
    assert_eq!([0, 1].map(|x| surface.bits().get(x, 0)), [true, false]);
    assert_eq!(blob.require::<deckle_runtime::map::Map>("m").unwrap().size, [2, 1]);
}
