//! The world map: walking, doors, tuning, and a map as an asset.

use deckle_runtime::map::{Blend, Map};
use deckle_tests::Project;
use deckle_tests::pictures::{noise, placed, solid};

use crate::{Play, fixtures};

const RULE: &str =
    "[[maps]]\nname = 'world'\nlayers = ['land.png']\ncollision = 'walls.png'\nstart = [200, 200]
landmarks = [{ name = 'Museum', link = 'gallery', sprite = 'hall', at = [270, 180] }]\n";
const SMALL: &str = "--scene world --size 416x256";

/// A wall stands between the start and the only door.
pub fn island() -> Project {
    let project = Project::new();
    project.png("land.png", &noise(400, 400, 1)).png("hall.png", &solid(30, 30, fixtures::RED));
    project.png("walls.png", &placed(&solid(10, 60, fixtures::BLUE), 400, 400, [230, 165]));
    project.png("fog 'a'.png", &solid(4, 4, [255; 4]));
    project
        .config(&format!(
            "{RULE}mist = {{ file = \"fog 'a'.png\", color = '#ffeeffff', opacity = 0.1, scroll = [1, 0] }}"
        ))
        .build();
    project
}

#[test]
fn a_click_on_a_door_walks_round_the_wall_and_in_and_back_returns() {
    let project = island();
    Play::new(&project.output(), "--scene world --size 640x400").run(
        "expect scene world;expect hero 200,200;key Enter;wait 0.3;expect scene world
         click door:gallery;wait 3;expect scene gallery;expect tab:maps;click back;wait 0.3;expect scene world
         expect hint 'Museum: press Enter to go in';key Enter;wait 0.3;expect scene gallery",
    );
}

#[test]
fn keys_walk_and_a_wall_stops_them() {
    let project = island();
    let printed = Play::new(&project.output(), SMALL)
        .run(&format!("key Up;key W;key Up;expect hero 200,196;{}print", "key Right;".repeat(26)));
    let hero = printed.lines().find(|line| line.starts_with("hero\t")).unwrap();
    assert!(hero.contains("\t208,127\t230,19"), "at the wall, and in the middle of the screen: {hero}");
}

#[test]
fn the_tuned_settings_build_the_map_that_was_tuned() {
    let project = island();
    let printed = Play::new(&project.output(), "--scene world --size 700x800")
        .run("click tune;click spread;click far_step;click 'above and below';click 'mist 1:screen';click copy;expect copy Copied;print");
    let value = |name: &str| {
        printed
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')?.split_once('\t'))
            .unwrap()
            .1
    };
    let before: Map = project.blob().require("world").unwrap();
    let after: Map = project
        .config(&(RULE.to_owned() + &value("settings").replace("\\n", "\n")))
        .build()
        .require("world")
        .unwrap();
    assert!(after.perspective.spread.abs() < 0.05 && (after.perspective.far_step - 2.55).abs() < 0.1);
    assert_eq!((after.perspective.far_step as f32).to_string(), value("far_step"));
    assert_eq!(
        (after.letterbox[1].to_string().as_str(), after.letterbox[1] > 30),
        (value("above and below"), true)
    );
    assert_eq!(after.mist, [deckle_runtime::map::Mist { blend: Blend::Screen, ..before.mist[0].clone() }]);
}

#[test]
fn the_mode_is_remembered() {
    let project = island();
    let play = Play::new(&project.output(), SMALL).saving();
    let (smooth, flat) = (play.shot(""), play.shot("key M;key M"));
    assert!(smooth != flat && play.shot("") == flat);
}

#[test]
fn a_map_shows_as_its_first_view_and_its_bench_walks() {
    let project = island();
    assert_eq!(Play::new(&project.output(), "--show world --scale 2").shot("").dimensions(), (832, 512));
    let figures = Play::new(&project.output(), SMALL).bench(10);
    assert_eq!([&figures["blank"], &figures["draw_calls"]], [0, 3]);
    assert!(figures["walked"].as_f64() > Some(10.0));
}

#[test]
fn only_the_sample_game_opens_in_the_world() {
    let (sprites, cards, project) = (fixtures::sprites(), fixtures::cards(&fixtures::table()), island());
    let linked = |links: &[&str]| {
        let door = |link| format!("{{ link = '{link}', sprite = 'hall', at = [9, 9] }},");
        let doors: String = links.iter().map(door).collect();
        project.config(&RULE.replace("landmarks = [", &format!("landmarks = [{doors}"))).build();
        Play::new(&project.output(), "--size 900x400")
    };
    let mut play = linked(&["dungeon", "deck"]);
    play.blobs.push(cards.output());
    play.run("expect scene gallery;absent back;click go:world;expect door:gallery;click back;wait 0.3;expect scene gallery");
    linked(&["dungeon", "deck", "paint"]).run("expect scene world;absent back");
    assert!(Play::new(&sprites.output(), "--scene world").fails("", 1).contains("[[maps]]"));
}

#[test]
fn a_press_on_a_button_does_not_walk_the_hero_and_a_drag_on_the_ground_does() {
    let project = island();
    let play = Play::new(&project.output(), "--scene world --size 640x400");
    play.run(
        "click mode:flat;wait 0.3;click mode:smooth;wait 0.3;drag mode:classic 100,200;wait 0.3
         click tune;wait 0.3;expect hero 200,200",
    );
    let printed = play.run("move 320,200;press;move 250,200;move 100,200;wait 0.5;release;print");
    let hero = printed.lines().find(|line| line.starts_with("hero\t")).unwrap();
    let x: u32 = hero.rsplit(['\t', ',']).nth(1).unwrap().parse().unwrap();
    assert!(x < 190, "{hero}");
}
