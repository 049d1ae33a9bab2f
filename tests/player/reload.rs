//! Live reload, by script: each scene takes up a rebuilt blob and keeps its place. Also losing the GPU.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use deckle_tests::Project;
use deckle_tests::pictures::{placed, solid};
use image::RgbaImage;

use crate::fixtures::{self, BLUE, GREEN, RED};
use crate::{Play, place};

/// What a run with edits left behind.
struct Run {
    /// What each `print` listed.
    printed: Vec<String>,
    messages: String,
    picture: RgbaImage,
}

/// Plays `script`, and calls `edit` with the number of each `print` as it is reached.
#[track_caller]
fn editing(play: &Play, script: &str, edit: impl Fn(usize)) -> Run {
    let mut command = play.scripted(script);
    command.arg("--shot").arg(play.path("shot.png")).stderr(File::create(play.path("messages")).unwrap());
    let mut player = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = vec![String::new()];
    for line in BufReader::new(player.stdout.take().unwrap()).lines().map(Result::unwrap) {
        *printed.last_mut().unwrap() += &format!("{line}\n");
        if line.starts_with("reloads\t") {
            edit(printed.len() - 1);
            printed.push(String::new());
        }
    }
    let (status, messages) = (player.wait().unwrap(), fs::read_to_string(play.path("messages")).unwrap());
    assert!(status.success(), "{status}: {messages}");
    Run { printed, messages, picture: image::open(play.path("shot.png")).unwrap().into_rgba8() }
}

/// Puts `bytes` in the place of the blob, by a rename.
fn put(project: &Project, bytes: &[u8]) {
    fs::write(project.scratch("next"), bytes).unwrap();
    fs::rename(project.scratch("next"), project.output()).unwrap();
}

/// A blob with one sprite, and nothing for any scene but the gallery.
fn dot(colour: [u8; 4]) -> Project {
    let project = Project::new();
    project.png("dot.png", &solid(8, 8, colour)).build();
    project
}

#[test]
fn a_damaged_cut_or_missing_file_leaves_the_last_good_blob() {
    let (art, green) = (dot(RED), dot(GREEN).blob().as_bytes().to_vec());
    let mut damaged = green.clone();
    *damaged.last_mut().unwrap() ^= 1;
    let play = Play::new(&art.output(), "--show dot --size 600x400");
    let script = "print; await fault; expect reloads 0; print; await reloads 1; absent fault
                  print; await fault; print; await reloads 2; absent fault; print; await fault; expect reloads 2";
    let run = editing(&play, script, |step| match step {
        0 => put(&art, &damaged),
        2 => fs::remove_file(art.output()).unwrap(),
        4 => put(&art, &green[..green.len() / 2]),
        _ => put(&art, &green),
    });
    assert_eq!(run.picture[(300, 200)].0, GREEN);
    let lines: Vec<_> = run.messages.lines().filter(|line| line.contains("art.deckle")).collect();
    assert_eq!(lines.len(), 3, "{lines:?}");
    for (line, cause) in lines.iter().zip(["checksum", "cannot open", "cut short"]) {
        assert!(line.contains(cause), "{line}");
    }
}

#[test]
fn a_shown_asset_that_vanishes_is_waited_for() {
    let art = dot(RED);
    let script = "print; await stalled; print; await reloads 2; absent stalled";
    let run = editing(&Play::new(&art.output(), "--show dot"), script, |step| match step {
        0 => _ = art.remove("dot.png").png("other.png", &solid(8, 8, GREEN)).build(),
        _ => _ = art.png("dot.png", &solid(8, 8, BLUE)).build(),
    });
    assert_eq!(run.picture[(4, 4)].0, BLUE);
    assert!(run.messages.contains("no asset named `dot`"), "{}", run.messages);
}

#[test]
fn the_gallery_keeps_its_search_scroll_selection_and_zoom() {
    let art = fixtures::sprites();
    let script = "key /; text tiles; key Enter; key End; expect inspected tiles/t59x; click inspector:1:1; wait 0.2
                  print; await reloads 1; wait 0.2; expect found 60; expect fact:size '40 × 30'; expect zoom 100%
                  print; await reloads 2; wait 0.2; absent inspected; expect found 59; expect search tiles";
    let run = editing(&Play::new(&art.output(), "--size 1000x600"), script, |step| match step {
        0 => _ = art.png("a.png", &solid(4, 4, RED)).png("tiles/t59x.png", &solid(40, 30, RED)).build(),
        _ => _ = art.remove("tiles/t59x.png").build(),
    });
    assert_eq!(place(&run.printed[0], "asset:tiles/t59x"), place(&run.printed[1], "asset:tiles/t59x"));
}

#[test]
fn the_deck_builder_keeps_its_deck_query_and_preview_as_cards_come_and_go() {
    let (game, none) = (fixtures::cards(&fixtures::table()), dot(RED).blob());
    let play = Play::new(&game.output(), "--scene deck").saving();
    let script =
        "click card:c/imp; click card:c/axe; key F; click type:spell; click done; click card:c/bolt right
                  print; await stalled; print; await reloads 2; wait 0.2
                  expect preview c/bolt; expect count 2/20; expect slot:1 c/imp; expect slot:2 c/axe
                  expect new:c/arc; absent card:c/aegis";
    editing(&play, script, |step| {
        if step == 0 {
            return put(&game, none.as_bytes());
        }
        // Every card and type gets another id.
        let more = "arc,Arc,spell,0,common,2,,red\naegis,Aegis,armour,1,common,2,,red\n\
                    a,A,armour,1,common,2,,red\nb,B,armour,1,common,2,,red\n";
        game.file("c.csv", fixtures::table().replace("axe,Axe,equipment,2,uncommon,2,,#74a85c\n", more))
            .build();
    });
    let saved = play.saved();
    assert_eq!(saved["decks"][0]["cards"], serde_json::json!(["c/imp", "c/axe"]));
    assert_eq!([&saved["cards"]["c/axe"]["owned"], &saved["cards"]["c/arc"]["owned"]], [2, 2]);
}

#[test]
fn the_dungeon_keeps_its_rooms_and_camera_even_when_a_room_is_gone() {
    let art = crate::dungeon::corridor();
    let hall = |colour| placed(&solid(20, 100, colour), 100, 100, [40, 0]);
    let script =
        "click place:0_1; drag 100,200 160,230; wait 3; print; await reloads 1; expect room:0_1 'Long hall'
                  print; await reloads 2; expect room:0_1 'Long hall'; expect card:1 Alley
                  click undo; expect rooms 1; expect card:1 Alley; key 1; click place:0_1; wait 3; print";
    let run =
        editing(&Play::new(&art.output(), "--scene dungeon --size 760x640"), script, |step| match step {
            0 => _ = art.png("d/rooms/alley.png", &hall(BLUE)).build(),
            1 => _ = art.remove("d/rooms/long_hall.png").build(),
            _ => {}
        });
    let [x, y] = place(&run.printed[0], "room:0_1");
    assert_eq!((place(&run.printed[2], "room:0_1"), run.picture[(x, y)].0), ([x, y], BLUE));
}

#[test]
fn a_painting_and_its_history_outlive_new_textures_and_the_loss_of_its_level() {
    let (art, none) = (crate::paint::levels(), dot(RED).blob());
    let script = "drag 450,350 700,350; drag 450,250 700,250; click undo; print; await reloads 1
                  expect level one; expect steps 1; expect changed true; print; await reloads 2
                  expect chosen blue; click redo; expect steps 2; click undo; click undo; click redo; move 5,5";
    let play = Play::new(&art.output(), "--scene paint --size 900x700");
    let run = editing(&play, script, |step| {
        if step == 0 {
            return put(&art, none.as_bytes());
        }
        art.png("one/red.png", &placed(&solid(40, 10, [255; 4]), 40, 40, [0, 30]));
        art.png("blue.png", &solid(8, 8, GREEN)).build();
    });
    let [stroke, undone, rebuilt] = [350, 250, 570].map(|y| run.picture[(582, y)].0);
    assert!(stroke == GREEN && undone != GREEN && rebuilt == RED, "{stroke:?} {undone:?} {rebuilt:?}");
}

#[test]
fn the_world_under_another_scene_keeps_its_place_and_tuning() {
    let art = crate::world::island();
    let config = fs::read_to_string(art.dir().join("deckle.toml")).unwrap();
    let script = "click door:gallery; wait 3; click back; wait 0.3; key T; click spread; print
                  key Enter; wait 0.3; expect scene gallery; print; await reloads 1; click back; wait 0.3
                  expect door:gallery Library; expect far_step 3; print";
    let run = editing(&Play::new(&art.output(), "--scene world --size 900x800"), script, |step| {
        if step == 1 {
            art.config(&(config.replace("Museum", "Library") + "\nfar_step = 3.0")).build();
        }
    });
    let value = |print: usize, name: &str| {
        run.printed[print].lines().find(|line| line.starts_with(name)).unwrap().rsplit('\t').next()
    };
    assert!(value(0, "hero\t") != Some("200,200") && value(0, "spread\t") != Some("0.405"));
    assert_eq!([value(0, "hero\t"), value(0, "spread\t")], [value(2, "hero\t"), value(2, "spread\t")]);
}

#[test]
fn every_scene_carries_on_as_it_was_when_the_gpu_is_lost() {
    let (levels, rooms) = (crate::paint::levels(), crate::dungeon::corridor());
    let (cards, island) = (fixtures::cards(&fixtures::table()), crate::world::island());
    for (art, scene, before, after) in [
        (&levels, "paint", "drag 450,350 700,350; drag 450,250 700,250", "click undo; expect steps 1"),
        (&rooms, "dungeon", "click place:0_1; wait 3", "expect rooms 2"),
        (&cards, "deck", "click card:c/imp; wait 1", "expect count 1/20"),
        (&cards, "gallery", "click asset:c/axe", "expect inspected c/axe"),
        (&island, "world", "key M", "expect hero 200,200"),
    ] {
        let play = Play::new(&art.output(), &format!("--scene {scene} --size 900x700"));
        let [kept, lost] = ["move 5,5", "unplug"].map(|step| {
            editing(&play, &format!("{before}; move 5,5; {step}; {step}; {after}; wait 1"), |_| {})
        });
        assert_eq!(lost.messages.matches("the GPU was lost").count(), 2, "{}", lost.messages);
        // The gallery's bottom bar counts the GPU's memory, which now holds less.
        let differs = kept.picture.rows().zip(lost.picture.rows()).take(660).any(|(a, b)| a.ne(b));
        assert!(!lost.messages.contains("panicked") && !differs, "in {scene}");
    }
}
