//! The paint scene, and materials in the gallery.

use std::fs;

use deckle_runtime::paint::Surface;
use deckle_tests::Project;
use deckle_tests::pictures::solid;

use crate::Play;
use crate::fixtures::{BLUE, RED};

const FLAGS: &str = "--scene paint --size 900x700";
/// A stroke through the middle of the easel, and a point on it.
const STROKE: &str = "drag 450,350 700,350";
const MIDDLE: (u32, u32) = (582, 350);

/// Two blank levels: `one` has `blue` under `red`, and `two` has `red`.
pub fn levels() -> Project {
    let project = Project::new();
    for name in ["one/blue", "one/red", "two/red"] {
        project.png(&format!("{name}.png"), &solid(40, 40, [0; 4]));
    }
    let rule = |colour| format!("[[materials]]\nfiles = '*/{colour}.png'\nfill = '{colour}.png'\n");
    project
        .png("red.png", &solid(8, 8, RED))
        .png("blue.png", &solid(8, 8, BLUE))
        .config(&(rule("red") + &rule("blue")))
        .build();
    project
}

#[test]
fn it_paints_erases_and_undoes_across_materials_and_levels() {
    let project = levels();
    let play = Play::new(&project.output(), FLAGS);
    let both = format!("{STROKE}; click material:red; expect chosen red; {STROKE}; expect steps 2");
    let cases = [
        ("", Some(RED)),
        ("key ctrl+Z", Some(BLUE)),
        ("click undo; click undo; expect changed false; click redo", Some(BLUE)),
        ("click erase; click easel", Some(BLUE)),
        ("click easel right; key 2; click easel right; expect steps 4", None),
        ("click next; expect level two; expect steps 0", None),
        ("click next; click previous; expect steps 2", Some(RED)),
    ];
    for (script, colour) in cases {
        let pixel = play.shot(&format!("{both}; {script}; move 5,5"))[MIDDLE].0;
        assert_eq!(Some(pixel).filter(|pixel| [RED, BLUE].contains(pixel)), colour, "{script}");
    }
}

#[test]
fn it_pans_and_zooms_without_painting_and_shows_what_lies_under() {
    let project = levels();
    let play = Play::new(&project.output(), FLAGS);
    let after = |script: &str| play.shot(&format!("{STROKE}; {script}; expect steps 1; move 5,5; wait 0.3"));
    let plain = after("");
    let panned = after("move 600,300; press middle; move 600,350; move 600,450; release middle");
    assert!(panned[(582, 500)].0 == BLUE && panned[MIDDLE].0 != BLUE);
    assert!(after("move easel; wheel 0 -8; wait 0.5")[(582, 420)].0 == BLUE && plain[(582, 420)].0 != BLUE);
    assert!(after("key Plus; click fit") == plain);
    let easel =
        |picture: image::RgbaImage| image::imageops::crop_imm(&picture, 400, 250, 400, 200).to_image();
    let views = ["click bits", "click contour", "click mesh"].map(|script| easel(after(script)));
    assert!(
        views[0] != views[1]
            && views[1] != views[2]
            && views[0] != views[2]
            && !views.contains(&easel(plain))
    );
}

#[test]
fn a_save_asks_before_it_overwrites_opens_again_and_compiles() {
    let project = levels();
    let play = Play::new(&project.output(), FLAGS).saving();
    let folder = play.path("saves/art/painting");
    let mask = || fs::read(folder.join("masks/one/blue.png")).unwrap();
    play.run(&format!(
        "{STROKE}; click entrance; click 700,350; click save; absent dialog; expect changed false"
    ));
    let first = mask();

    let compiled = Project::new();
    for file in ["masks/one/blue.png", "masks/one/blue.entrances.png", "paths/one/blue.svg"] {
        compiled.file(file, fs::read(folder.join(file)).unwrap());
    }
    let blob = compiled.config("[[materials]]\nfiles = '**'").build();
    let [from_mask, from_paths] =
        ["masks/one/blue", "paths/one/blue"].map(|name| Surface::of(&blob.require(name).unwrap()).unwrap());
    assert!(from_mask == from_paths && from_mask.contains([320.0, 320.0]) && from_mask.entrances().is_some());

    assert_eq!(play.shot("expect steps 0; click open; expect changed false")[MIDDLE].0, BLUE);
    play.run("click 600,200; click save; expect dialog; click keep; expect steps 1; expect changed true");
    assert_eq!(mask(), first);
    play.run("click save; click replace; expect changed false");
    assert!(mask() != first && !folder.join("masks/one/blue.entrances.png").exists());

    fs::write(folder.join("masks/one/red.png"), "not a picture").unwrap();
    assert!(play.run("click open; expect steps 0; print").contains("Not opened: cannot read"));
}

#[test]
fn closing_keeps_unsaved_work_or_asks() {
    let project = levels();
    let play = Play::new(&project.output(), FLAGS).saving();
    assert!(
        play.scripted(&format!("{STROKE}; close"))
            .arg("--shot")
            .arg(play.path("none.png"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(play.shot("expect changed true")[MIDDLE].0, BLUE);
    play.run("click undo; expect changed false");
    play.run("expect steps 0");

    // A file is in the way of the draft.
    fs::remove_dir_all(play.path("saves/art/painting")).unwrap();
    fs::write(play.path("saves/art/painting"), "").unwrap();
    play.run(&format!("{STROKE}; close; expect dialog; click stay; expect steps 1; click undo"));
}

#[test]
fn a_level_is_one_draw_call_while_it_is_painted() {
    let figures = Play::new(&levels().output(), FLAGS).bench(70);
    assert!(
        figures["draw_calls"] == 1 && figures["blank"] == 0 && figures["quads"].as_u64() > Some(50),
        "{figures}"
    );
}

#[test]
fn a_material_and_its_level_show_at_their_own_size() {
    let project = levels();
    project
        .png("two/red.png", &solid(5, 3, [255; 4]))
        .config("[[materials]]\nfiles = 'two/*'\nfill = 'red.png'\njitter = 0")
        .build();
    for name in ["two/red", "two"] {
        let picture = Play::new(&project.output(), &format!("--show {name}")).shot("");
        assert_eq!((picture.dimensions(), picture[(40, 24)].0, picture[(1, 1)].0), ((80, 48), RED, [0; 4]));
    }
}

#[test]
fn a_bad_draft_is_set_aside_and_the_other_layers_come_back() {
    let project = levels();
    let play = Play::new(&project.output(), FLAGS).saving();
    let draft = |name: &str| play.path("saves/art/painting/draft/one").join(name);
    play.run(&format!("click material:red; {STROKE}"));
    fs::write(draft("blue.png"), "not a picture").unwrap();
    assert!(play.run("expect steps 1; print").contains("set aside as blue.kept-1.png"));
    assert_eq!(fs::read(draft("blue.kept-1.png")).unwrap(), b"not a picture");

    solid(7, 7, RED).save(draft("blue.png")).unwrap();
    play.run("click 582,200; expect steps 2");
    let picture = play.shot("");
    assert_eq!([picture[MIDDLE].0, picture[(582, 200)].0], [RED, BLUE]);
    assert_eq!(image::image_dimensions(draft("blue.kept-2.png")).unwrap(), (7, 7));
}

#[test]
fn a_saved_painting_is_pointed_out_and_opening_it_asks_before_it_covers_work() {
    let project = levels();
    project.config("[[materials]]\nfiles = '*/*'\nfill = 'blue.png'\nlayer = 7").build();
    let play = Play::new(&project.output(), FLAGS).saving();
    play.run(&format!("expect notice ''; {STROKE}; click open; absent dialog; click save"));
    let paths = fs::read_to_string(play.path("saves/art/painting/paths/one/red.svg")).unwrap();
    assert!(paths.contains(r#"data-layer="7" data-order="1""#), "{paths}");
    play.run(
        "expect notice 'This level has a saved painting. Open shows it.'
         click 582,200; click open; expect dialog; click keep; expect steps 1",
    );
    let picture = play.shot("expect changed true; click open; click replace; expect changed false");
    assert!(picture[MIDDLE].0 == BLUE && picture[(582, 200)].0 != BLUE);
}

#[test]
fn a_stroke_is_kept_without_leaving() {
    let project = levels();
    let play = Play::new(&project.output(), FLAGS).saving();
    // A script that fails ends the player at once.
    play.fails(&format!("{STROKE}; wait 2.2; expect steps 9"), 1);
    assert_eq!(play.shot("expect changed true")[MIDDLE].0, BLUE);
}
