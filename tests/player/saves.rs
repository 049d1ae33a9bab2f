//! The deck builder's save, from one run to the next.

use std::fs;

use deckle_tests::Project;

use crate::{Play, fixtures};

#[test]
fn decks_and_the_collection_last() {
    let game = fixtures::cards(&fixtures::table());
    let play = Play::new(&game.output(), "--scene deck").saving();
    play.run(
        "click card:c/wyrm; click craft; click add; click enlist; click done; click name; text \"é\"; close",
    );
    assert_eq!(play.saved()["version"], 1);
    play.run("expect slot:1 c/wyrm; expect member:1 c/wyrm; expect graphite 480; expect name 'Deck 1\"é\"'");
}

#[test]
fn pictures_and_benchmarks_leave_the_users_folder_alone() {
    let game = fixtures::cards(&fixtures::table());
    let play = Play::new(&game.output(), "--scene deck --size 320x200");
    play.run("click card:c/imp");
    play.run("expect count 0/20");
    play.bench(2);
    assert!(!play.path("data").exists());

    let play = play.saving();
    play.run("click card:c/imp");
    let before = play.saved();
    play.bench(2);
    assert_eq!(play.saved(), before);
}

#[test]
fn a_card_that_leaves_the_blob_is_kept_and_marked() {
    let (game, smaller) = (
        fixtures::cards(&fixtures::table()),
        fixtures::cards(&fixtures::table().replace("imp,Imp", "elf,Elf")),
    );
    let play = Play::new(&game.output(), "--scene deck").saving();
    play.run("click card:c/imp; click card:c/imp");
    fs::copy(smaller.output(), game.output()).unwrap();
    play.run("expect count 2/20; expect unsound:c/imp; expect new:c/elf; click card:c/axe; click search; text missing; expect owned:c/imp 2");
    game.build();
    play.run("expect count 3/20; absent unsound:c/imp; expect limit:c/imp 2/2");
}

#[test]
fn a_damaged_or_newer_save_is_left_alone_and_leaving_asks_first() {
    let game = fixtures::cards(&fixtures::table());
    let play = Play::new(&game.output(), "--scene deck").saving();
    play.run("");
    for (text, cause) in [("{\"version\": 1, \"dec", "is damaged"), ("{\"version\": 2}", "has version 2")] {
        fs::write(play.save(), text).unwrap();
        let script = "expect dialog 'Not being saved'; click done; click card:c/imp; expect trouble
                      click back; click stay; expect scene deck; close; expect dialog 'Leave without saving?'; click leave";
        let output = play.attempt(script);
        let messages = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && messages.contains(cause), "{messages}");
        assert_eq!(fs::read_to_string(play.save()).unwrap(), text);
    }
    play.run("click set-aside; absent trouble; click card:c/imp");
    assert_eq!(fs::read_to_string(play.save().with_extension("kept-1.json")).unwrap(), "{\"version\": 2}");
    assert_eq!(play.saved()["decks"][0]["cards"][0], "c/imp");
}

/// The files here are as the first release saved them, so they never change.
#[test]
fn a_deck_and_a_painting_of_version_1_open() {
    let game = fixtures::cards(&fixtures::table());
    let play = Play::new(&game.output(), "--scene deck").saving();
    fs::create_dir_all(play.path("saves/art")).unwrap();
    fs::write(play.save(), include_str!("version_1/decks.json")).unwrap();
    play.run(
        "absent trouble; expect name Dragons; expect graphite 480; expect count 3/20; expect member:1 c/wyrm
         expect limit:c/imp 2/2; expect new:c/ogre",
    );

    let levels = crate::paint::levels();
    let play = Play::new(&levels.output(), "--scene paint --size 900x700").saving();
    let folder = play.path("saves/art/painting/masks/one");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("blue.png"), include_bytes!("version_1/blue.png")).unwrap();
    let picture = play.shot("click open; expect steps 1; expect changed false");
    assert!(picture[(582, 350)].0 == fixtures::BLUE && picture[(582, 200)].0 != fixtures::BLUE);
}

/// A game with two cards, in a blob of the same file name as every other's.
fn game(first: &str, second: &str) -> Project {
    fixtures::cards(&format!("id,name,colour\n{first},red\n{second},blue\n"))
}

impl Play {
    #[track_caller]
    fn run_on(&mut self, blob: std::path::PathBuf, script: &str) {
        self.blobs = vec![blob];
        self.run(script);
    }
}

#[test]
fn games_whose_blobs_have_one_name_save_apart_wherever_they_are_moved() {
    let (one, two) = (game("a,Ant", "b,Bee"), game("a,Ash", "b,Birch"));
    let mut play = Play::new(&one.output(), "--scene deck --size 480x300").saving();
    play.run("click card:c/a");
    play.run_on(two.output(), "expect count 0/20; click card:c/a; click card:c/b");
    play.run_on(one.scratch("art/../art.deckle"), "expect count 1/20");

    // Moved, and grown by a card.
    let moved = game("a,Ash", "b,Birch,red\nc,Cedar");
    drop(two);
    play.run_on(moved.output(), "expect count 2/20; click card:c/c");
    assert_eq!(fs::read_dir(play.path("saves")).unwrap().count(), 2);

    // A copy starts from the original's save, and goes its own way.
    let copy = game("a,Ant", "b,Bee");
    play.run_on(copy.output(), "expect count 1/20; click card:c/b");
    play.run_on(one.output(), "expect count 1/20");
    play.run_on(copy.output(), "expect count 2/20");

    // A rebuild may change every card, and the game that was there before still finds its deck.
    let elsewhere = play.path("art.deckle");
    fs::rename(moved.output(), &elsewhere).unwrap();
    fs::copy(game("x,Yew", "y,Yam").output(), moved.output()).unwrap();
    play.run_on(moved.output(), "expect count 3/20; expect unsound:c/a");
    play.run_on(elsewhere, "expect count 3/20; absent unsound:c/a");
}

#[test]
fn a_folder_of_version_1_is_found_by_each_game_that_saved_in_it_and_by_no_other() {
    let (stranger, cards, levels) =
        (game("a,Ant", "b,Bee"), game("imp,Imp", "wyrm,Wyrm"), crate::paint::levels());
    let mut play = Play::new(&stranger.output(), "--scene deck --size 900x700").saving();
    let masks = play.path("saves/art/painting/masks/one");
    fs::create_dir_all(&masks).unwrap();
    fs::write(masks.join("blue.png"), include_bytes!("version_1/blue.png")).unwrap();
    fs::write(play.save(), include_str!("version_1/decks.json")).unwrap();

    play.run("expect count 0/20; click card:c/a");
    assert_eq!(fs::read_to_string(play.save()).unwrap(), include_str!("version_1/decks.json"));
    play.run_on(cards.output(), "expect name Dragons; expect count 3/20; click name; text !");
    assert_eq!(play.saved()["decks"][0]["name"], "Dragons!");
    play.run_on(stranger.output(), "expect count 1/20");
    play.flags[1] = "paint".into();
    play.run_on(levels.output(), "click open; expect steps 1");
}
