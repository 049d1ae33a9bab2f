//! The example `skirmish`, whose parts are the manual's recipes, on the sample game's art.

#[path = "../../runtime/examples/skirmish/screen.rs"]
mod screen;

use deckle_tests::gpu::Gpu;
use deckle_tests::{Project, sample_content};

use self::screen::{SIZE, Screen};
use crate::support::*;

/// As much of the sample game as the screen shows: the rest is slow to draw unoptimised.
fn art() -> Project {
    let (project, content) = (Project::new(), sample_content());
    let read = |path: &str| std::fs::read_to_string(content.join(path)).unwrap();
    let skins = ["knight", "goblin", "skeleton", "orc", "shroom", "minotaur"];
    let folders = ["cards", "floors", "fonts", "icons", "props", "ui", "dungeon/rooms"].map(String::from);
    for folder in folders.into_iter().chain(skins.map(|skin| format!("rigs/hero/{skin}"))) {
        project.copy(&content.join(&folder), folder);
    }
    for file in ["ske.json", "tex.json", "tex.png"].map(|end| format!("rigs/hero_{end}")) {
        project.file(&file, std::fs::read(content.join(&file)).unwrap());
    }
    let (table, settings) = (read("cards/core.csv"), read("deckle.toml"));
    let rows = table
        .lines()
        .filter(|row| ["id"].iter().chain(&skins[1..]).any(|id| row.starts_with(&format!("{id},"))));
    let others = ["dragon", "terrain", "world", "ui/button", "keywords", "density"];
    let rules = settings.split("\n\n").filter(|rule| !others.iter().any(|word| rule.contains(word)));
    let rules = rules.map(|rule| rule.replace("rooms/*", "rooms/hoard.svg") + "\n");
    let unused = "[[sprites]]\nfiles = ['cards/**', 'icons/**', 'dungeon/**', 'props/*', 'ui/*', '!*/coin*', '!*/panel.svg', '!**/hoard.svg']\nignore = true";
    project
        .file("cards/core.csv", rows.collect::<Vec<_>>().join("\n"))
        .config(&(rules.collect::<String>() + unused));
    project
}

#[test]
fn a_card_lifts_under_the_pointer_and_a_click_wounds_it() {
    let mut renderer = Gpu::shared().renderer(&art().build());
    let mut screen = Screen::new(&mut renderer).unwrap();
    let mut play = |now: f64, pointer: [f32; 2], is_click: bool| {
        screen.update(&mut renderer, now, pointer, is_click).unwrap();
        let picture = shot(&mut renderer, SIZE.map(|side| side as u32), |it| screen.draw(it).unwrap());
        let stats = renderer.stats();
        assert_eq!((stats.draw_calls, stats.unbaked, stats.blank), (1, 0, 0));
        picture
    };
    let (away, orc) = ([0.0; 2], [640.0, 600.0]);
    let [start, rest, lifted] = [(0.0, away), (4.0, away), (8.0, orc)].map(|(now, at)| play(now, at, false));
    play(9.0, orc, true);
    let wounded = play(12.0, away, false);
    let differs = |a: &image::RgbaImage, b: &image::RgbaImage, [x, y, width, height]: [u32; 4]| {
        let [a, b] = [a, b].map(|it| image::imageops::crop_imm(it, x, y, width, height).to_image());
        a != b
    };
    let (room, above, health, name) =
        ([940, 130, 200, 200], [600, 400, 80, 30], [705, 710, 30, 30], [600, 465, 100, 30]);
    assert!(differs(&start, &rest, room) && !differs(&rest, &lifted, room));
    assert!(differs(&rest, &lifted, above) && !differs(&rest, &wounded, above));
    assert!(differs(&rest, &wounded, health) && !differs(&rest, &wounded, name));
}
