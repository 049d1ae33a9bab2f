//! A real window on a virtual screen, under a real pointer and keyboard.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use deckle_tests::Project;
use serde_json::{Value, json};

use crate::fixtures::{BLUE, GREEN, RED};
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

/// A screen whose pixels can be read.
struct Watched {
    screen: Screen,
    folder: tempfile::TempDir,
}

impl Watched {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { screen: Screen::with(&["-fbdir".as_ref(), folder.path().as_ref()]), folder }
    }

    fn start(&self, mut command: Command) -> Running {
        Running(command.env("DISPLAY", &self.screen.display).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// The pixel at 200, 50. The screen's file ends in its pixels: blue, green, red and a byte of padding.
    fn colour(&self) -> [u8; 4] {
        let (file, mut pixel) = (File::open(self.folder.path().join("Xvfb_screen0")).unwrap(), [0; 4]);
        file.read_exact_at(&mut pixel, file.metadata().unwrap().len() - (950 * 1000 - 200) * 4).unwrap();
        [pixel[2], pixel[1], pixel[0], 255]
    }

    #[track_caller]
    fn await_colour(&self, colour: [u8; 4]) {
        let start = Instant::now();
        while self.colour() != colour {
            assert!(start.elapsed() < Duration::from_secs(60), "the screen has no {colour:?}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn dot(art: &Project, colour: [u8; 4]) -> Vec<u8> {
    art.png("dot.png", &deckle_tests::pictures::solid(8, 8, colour)).build().as_bytes().to_vec()
}

const DOT: &str = "--show dot --size 400x400 --scale 1";

#[test]
fn an_idle_window_shows_each_rebuild_and_outlives_a_copy_in_place() {
    let (art, screen) = (Project::new(), Watched::new());
    let blue = dot(&art, BLUE);
    dot(&art, RED);
    let mut player = screen.start(Play::new(&art.output(), DOT).command());
    screen.await_colour(RED);
    dot(&art, GREEN);
    screen.await_colour(GREEN);
    std::fs::write(art.output(), &blue[..40]).unwrap();
    let mut messages = BufReader::new(player.0.stderr.take().unwrap()).lines();
    assert!(messages.any(|line| line.unwrap().contains("cut short")));
    screen.await_colour(GREEN);
    std::fs::write(art.output(), blue).unwrap();
    screen.await_colour(BLUE);
}

#[test]
fn a_blob_that_is_replaced_again_and_again_shows_as_the_old_or_the_new() {
    let (art, screen, mut rng) = (Project::new(), Watched::new(), fastrand::Rng::with_seed(9));
    let [blue, green, red] = [BLUE, GREEN, RED].map(|colour| dot(&art, colour));
    let mut player = screen.start(Play::new(&art.output(), DOT).command());
    screen.await_colour(RED);
    for round in 0..200 {
        let (whole, colour) = if round % 2 == 0 { (&green, GREEN) } else { (&red, RED) };
        // Blue is never whole: it is cut short, has a hole, or has one bit wrong.
        let (mut broken, at) = (blue.clone(), rng.usize(..blue.len()));
        match round % 3 {
            0 => broken.truncate(at),
            1 => broken[at.min(blue.len() - 16)..].fill(0),
            _ => broken[at] ^= 1 << rng.u8(..8),
        }
        for bytes in [&broken, whole] {
            let path = if rng.bool() { art.output() } else { art.scratch("next") };
            std::fs::write(&path, bytes).unwrap();
            std::fs::rename(path, art.output()).unwrap();
            for _ in 0..rng.u8(..20) {
                std::thread::sleep(Duration::from_millis(1));
                assert!([RED, GREEN].contains(&screen.colour()), "{:?} in round {round}", screen.colour());
            }
        }
        if round % 25 == 24 {
            screen.await_colour(colour);
        }
    }
    assert!(player.0.try_wait().unwrap().is_none());
}

#[test]
fn a_window_draws_on_after_losing_its_gpu_its_surface_or_its_size() {
    let (art, screen) = (Project::new(), Watched::new());
    let play = Play::new(&art.output(), DOT);
    for (loss, devices) in [
        ("unplug; unplug", 2),
        ("unplug surface; wait 0.1; unplug surface", 0),
        ("resize 0x0; wait 0.2; resize 400x400", 0),
        ("resize 0x0; unplug; unplug surface; resize 300x300", 1),
    ] {
        dot(&art, RED);
        let mut command = play.scripted(&format!("{loss}; print; await reloads 1; await reloads 2; close"));
        command.stdout(Stdio::piped());
        let mut player = screen.start(command);
        let mut printed = BufReader::new(player.0.stdout.take().unwrap()).lines();
        assert!(printed.any(|line| line.unwrap().starts_with("reloads")), "after {loss}");
        dot(&art, GREEN);
        screen.await_colour(GREEN);
        dot(&art, BLUE);
        let messages = std::io::read_to_string(player.0.stderr.take().unwrap()).unwrap();
        assert!(player.0.wait().unwrap().success() && !messages.contains("panicked"), "{messages}");
        assert_eq!(messages.matches("the GPU was lost").count(), devices, "{messages}");
    }
}
