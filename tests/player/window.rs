//! A real window on a virtual screen, under a real pointer and keyboard.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Play, fixtures, place, succeeded};

const NEEDS: &str = "the window tests need Xvfb and xdotool, which `cargo xtask test` installs";

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn new() -> Self {
        Self::with(&[])
    }

    fn with(flags: &[&std::ffi::OsStr]) -> Self {
        let mut command = Command::new("Xvfb");
        command.args(flags);
        command.args("-displayfd 1 -screen 0 1000x1000x24 -nolisten tcp -noreset".split(' '));
        let mut server = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(NEEDS));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect(NEEDS).unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    /// Runs xdotool with these words, and returns what it printed.
    #[track_caller]
    fn xdotool(&self, words: &str) -> String {
        let output =
            Command::new("xdotool").env("DISPLAY", &self.display).args(words.split_whitespace()).output();
        succeeded(output.expect(NEEDS)).trim().into()
    }

    fn drag(&self, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        let step = |part: u32| {
            format!(
                "mousemove {} {} sleep 0.03 ",
                (x * (4 - part) + to_x * part) / 4,
                (y * (4 - part) + to_y * part) / 4
            )
        };
        self.xdotool(&format!("{} mousedown 1 {} mouseup 1", step(0), (1..=4).map(step).collect::<String>()));
    }
}

/// Waits until the part of the save at this JSON pointer has this value.
#[track_caller]
fn await_save(play: &Play, pointer: &str, wanted: Value) {
    let start = Instant::now();
    while play.saved().pointer(pointer) != Some(&wanted) {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "{pointer} is {:?}",
            play.saved().pointer(pointer)
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn real_drags_clicks_and_keys_build_a_deck_in_the_users_data_folder() {
    let (game, screen) = (fixtures::cards(&fixtures::table()), Screen::new());
    let play = Play::new(&game.output(), "--scene deck --size 960x600 --scale 1");
    let landscape = play.run("click card:c/imp; print");
    let portrait = play.run("resize 450x800; print");
    let at = |name| place(&landscape, name);

    // The folder that `Play` reads saves from is made the user's own.
    std::fs::create_dir(play.path("saves")).unwrap();
    std::fs::create_dir(play.path("data")).unwrap();
    std::os::unix::fs::symlink(play.path("saves"), play.path("data/deckle")).unwrap();
    let _player = Running(play.command().env("DISPLAY", &screen.display).spawn().unwrap());
    await_save(&play, "/decks/0/cards", json!([]));
    let window = screen.xdotool("search --sync --onlyvisible --name Deckle");
    screen.xdotool(&format!("windowmove {window} 0 0 windowfocus {window}"));

    screen.drag(at("card:c/imp"), at("deck"));
    await_save(&play, "/decks/0/cards", json!(["c/imp"]));
    screen.drag(at("card:c/ogre"), at("party"));
    await_save(&play, "/decks/0/party", json!(["c/ogre"]));
    screen.drag(at("slot:1"), at("shelf"));
    await_save(&play, "/decks/0/cards", json!([]));
    let [x, y] = at("card:c/axe");
    screen.xdotool(&format!("mousemove {x} {y} click 1"));
    await_save(&play, "/decks/0/cards", json!(["c/axe"]));

    screen.xdotool(&format!(
        "windowsize {window} 1 1 sleep 0.3 windowunmap {window} sleep 0.3 windowmap --sync {window}"
    ));
    screen
        .xdotool(&format!("windowsize --sync {window} 450 800 windowfocus --sync {window} key Home Return"));
    await_save(&play, "/decks/0/cards", json!(["c/bolt", "c/axe"]));
    screen.drag(place(&portrait, "card:c/rat1"), place(&portrait, "deck"));
    await_save(&play, "/decks/0/cards", json!(["c/bolt", "c/axe", "c/rat1"]));
}

#[test]
fn the_gallery_plays_a_script_in_a_window_and_closes() {
    let (art, screen) = (fixtures::sprites(), Screen::new());
    let play = Play::new(&art.output(), "--size 640x400 --scale 1");
    let script = "click asset:block; expect fact:size '16 × 24'; absent asset:block; resize 960x400; wait 0.3; print; close";
    let printed = succeeded(play.scripted(script).env("DISPLAY", &screen.display).output().unwrap());
    assert_eq!(place(&printed, "scene"), [480, 200]);
    assert!(printed.contains("asset:block") && printed.contains(" draw call"), "{printed}");
}

#[test]
fn an_idle_window_shows_each_rebuild_and_outlives_a_copy_in_place() {
    use fixtures::{BLUE, GREEN, RED};
    let (art, folder) = (deckle_tests::Project::new(), tempfile::tempdir().unwrap());
    let build = |colour| art.png("dot.png", &deckle_tests::pictures::solid(8, 8, colour)).build();
    let (blue, screen) = (build(BLUE), Screen::with(&["-fbdir".as_ref(), folder.path().as_ref()]));
    // The screen's file holds its pixels as blue, green, red and a byte of padding.
    let await_colour = |[red, green, blue, _]: [u8; 4]| {
        let (start, shown) = (Instant::now(), |bytes: &[u8]| bytes.starts_with(&[blue, green, red]));
        while !std::fs::read(folder.path().join("Xvfb_screen0")).unwrap().rchunks(4).step_by(61).any(shown) {
            assert!(start.elapsed() < Duration::from_secs(60), "the screen has no {red},{green},{blue}");
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    build(RED);
    let play = Play::new(&art.output(), "--show dot --size 400x400 --scale 1");
    let mut player =
        Running(play.command().env("DISPLAY", &screen.display).stderr(Stdio::piped()).spawn().unwrap());
    await_colour(RED);
    build(GREEN);
    await_colour(GREEN);
    std::fs::write(art.output(), &blue.as_bytes()[..40]).unwrap();
    let mut messages = BufReader::new(player.0.stderr.take().unwrap()).lines();
    assert!(messages.any(|line| line.unwrap().contains("cut short")));
    await_colour(GREEN);
    std::fs::write(art.output(), blue.as_bytes()).unwrap();
    await_colour(BLUE);
}

#[test]
fn a_window_that_loses_the_gpu_exits_with_a_message() {
    let (art, screen) = (fixtures::sprites(), Screen::new());
    let play = Play::new(&art.output(), "--size 640x400 --scale 1");
    let output = play.scripted("unplug; wait 1; close").env("DISPLAY", &screen.display).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{messages}");
    assert!(messages.contains("error: the GPU was lost") && !messages.contains("panicked"), "{messages}");
}
