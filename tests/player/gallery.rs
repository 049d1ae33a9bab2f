//! The gallery, by script.

use deckle_tests::{Project, golden};

use crate::{Play, fixtures, place};

#[test]
fn it_looks_as_it_should() {
    let art = fixtures::sprites();
    let play = Play::new(&art.output(), "--size 960x560");
    // The bar is left out: its buttons depend on which other scenes there are.
    let picture =
        image::imageops::crop_imm(&play.shot("click asset:block; move 1,1; wait 1"), 0, 100, 960, 460)
            .to_image();
    golden::check("player/gallery", &picture, golden::GPU);
}

#[test]
fn a_sheet_names_the_image_under_the_pointer() {
    let art = Project::new();
    art.png("only.png", &deckle_tests::pictures::noise(40, 30, 1)).build();
    let script =
        "click tab:sheets; click 'asset:sheet 0'; expect fact:images 1; move canvas; wait 0.1; print";
    assert!(Play::new(&art.output(), "").run(script).contains("\tonly: 40 × 30 at "));
}

#[test]
fn black_and_white_art_both_stand_out() {
    let art = fixtures::sprites();
    let play = Play::new(&art.output(), "");
    let (printed, picture) = (play.run("print"), play.shot(""));
    for (name, level) in [("asset:flat/black", 0), ("asset:flat/white", 255)] {
        let [x, y] = place(&printed, name);
        assert_eq!(picture[(x, y)][1], level);
        assert!(picture[(x + 45, y)][1].abs_diff(level) > 70);
    }
}

#[test]
fn search_and_scrolling_find_a_sprite() {
    let art = fixtures::sprites();
    Play::new(&art.output(), "--size 700x500").run(
        "absent asset:walk_10; move asset:block; wheel 0 100; wait 1; expect asset:walk_10; absent asset:block
         key /; text TILES 5x; expect found 6; expect asset:tiles/t5x
         key ctrl+a; text nothing; expect found 0",
    );
}

#[test]
fn keys_walk_the_grid_in_natural_order() {
    let art = fixtures::sprites();
    Play::new(&art.output(), "").run(
        "key End; wait 0.5; expect inspected walk_10; expect asset:walk_10; absent asset:block
         key Home; expect asset:block; key Right; expect inspected flat/black; key End
         key Left; expect inspected walk_2; key Escape; absent inspected",
    );
}

#[test]
fn the_inspector_zooms_and_pans_with_its_trim_box_and_pivot() {
    let art = fixtures::sprites();
    let play = Play::new(&art.output(), "");
    let from_centre = |script: &str| {
        let printed =
            play.run(&format!("click asset:block; expect fact:trimmed '6 × 10 at 2, 1'; {script}; print"));
        let centre = place(&printed, "canvas");
        ["trim", "pivot"]
            .map(|name| [0, 1].map(|axis| place(&printed, name)[axis] as i32 - centre[axis] as i32))
    };
    let near = |found: [[i32; 2]; 2], wanted: [i32; 4]| {
        found.as_flattened().iter().zip(wanted).all(|(a, b)| (a - b).abs() <= 1)
    };
    assert!(near(from_centre("click inspector:1:1; expect zoom 100%"), [-3, -6, 0, 12]));
    assert!(near(from_centre("click inspector:1:1; drag 1000,300 1040,330"), [37, 24, 40, 42]));
    assert!(from_centre("click inspector:1:1; move canvas; wheel 0 -8; wait 1")[1][1] > 24);
}

#[test]
fn a_sequence_plays_and_pauses() {
    let art = fixtures::sprites();
    Play::new(&art.output(), "").run(
        "click tab:sequences; click asset:walk; expect fact:frames 3; expect fact:showing walk_1
         wait 0.3; expect fact:showing walk_2; click pause; wait 0.5; expect fact:showing walk_2",
    );
}

#[test]
fn a_card_lists_its_fields() {
    let game = fixtures::cards(&fixtures::table());
    Play::new(&game.output(), "").run("click tab:cards; click asset:c/bolt; expect fact:text 'Deal 2.'");
}

#[test]
fn a_sprite_with_nothing_to_draw_still_opens() {
    let art = Project::new();
    art.png("clear.png", &image::RgbaImage::new(5, 7)).build();
    Play::new(&art.output(), "")
        .run("click asset:clear; expect fact:trimmed 'to nothing'; absent tab:sheets");
    assert_eq!(Play::new(&art.output(), "--show clear").shot(""), image::RgbaImage::new(5, 7));
}

#[test]
fn the_selection_stays_in_view_when_the_inspector_narrows_a_long_grid() {
    let (art, dot) = (Project::new(), deckle_tests::pictures::solid(1, 1, fixtures::RED));
    (0..400).fold(&art, |art, number| art.png(&format!("{number}x.png"), &dot)).build();
    Play::new(&art.output(), "")
        .run("key End; wait 0.5; expect asset:399x; key Escape; wait 0.5; expect asset:399x");
}

#[test]
fn a_label_has_as_much_of_its_name_as_tells_it_apart() {
    let (art, dot) = (Project::new(), deckle_tests::pictures::solid(1, 1, fixtures::RED));
    for name in ["body", "rigs/hero/body", "rigs/hero/hat", "rigs/imp/body", "old/imp/body"] {
        art.png(&format!("{name}.png"), &dot);
    }
    art.build();
    Play::new(&art.output(), "").run(
        "expect asset:body body; expect asset:rigs/hero/body hero/body; expect asset:rigs/hero/hat hat
         expect asset:rigs/imp/body rigs/imp/body",
    );
}

#[test]
fn the_compilers_own_sprites_are_not_listed() {
    let art = crate::armatures::art();
    art.png("t/grass.png", &deckle_tests::pictures::solid(4, 4, [255; 4]));
    let settings = std::fs::read_to_string(art.dir().join("deckle.toml")).unwrap();
    let blob = art.config(&(settings + "[[materials]]\nfiles = 't/*'")).build();
    let names: Vec<_> = blob.iter::<deckle_runtime::Sprite>().map(|sprite| sprite.unwrap().name).collect();
    let printed = Play::new(&art.output(), "").run("print");
    for own in [".materials/", "#empty"] {
        assert!(names.iter().any(|name| name.contains(own)) && !printed.contains(own), "{printed}");
    }
    assert!(printed.contains("asset:flat\t"), "{printed}");
}

#[test]
fn a_small_bitmap_is_enlarged_as_squares_whatever_its_filter() {
    let project = deckle_tests::Project::new();
    let checks = image::RgbaImage::from_fn(8, 8, |x, y| {
        image::Rgba([[255, 0, 0, 255], [0, 0, 255, 255]][(x + y) as usize % 2])
    });
    project.png("checks.png", &checks).build();
    let picture = Play::new(&project.output(), "--scene gallery").shot("");
    let count = |wanted: fn([u8; 4]) -> bool| picture.pixels().filter(|pixel| wanted(pixel.0)).count();
    assert!(count(|pixel| pixel == [255, 0, 0, 255]) >= 128);
    assert_eq!(count(|[red, green, blue, _]| green == 0 && red > 40 && blue > 40), 0);
}
