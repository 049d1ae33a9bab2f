//! Schedules that follow a room's floor from its doorways.

use deckle::tools::{Query, inspect_asset};
use deckle_runtime::Sprite;
use deckle_runtime::scribble::Side::{East, North, South, West};
use deckle_runtime::scribble::{Origin, Scribble, Side, Sides};
use deckle_tests::Project;
use deckle_tests::pictures::solid;
use image::{Rgba, RgbaImage};

use crate::{pencil, rows, tables};

/// In at the top, down, across, and back up to a doorway in the east. The speck is no floor.
const HOOK: [&str; 7] = [".#.....", ".#.####", ".#.#...", ".#.#...", ".#.#.#.", ".###...", "......."];

fn floor(plan: &[&str]) -> RgbaImage {
    RgbaImage::from_fn(plan[0].len() as u32 * 10, plan.len() as u32 * 10, |x, y| {
        Rgba([200, 190, 170, 255 * u8::from(plan[y as usize / 10].as_bytes()[x as usize / 10] == b'#')])
    })
}

fn hook(keys: &str) -> Project {
    let project = pencil(&format!(
        "cells = [7, 7]\ntiming = {{ spread = 600 }}\n[[scribbles.rooms]]\nfiles = 'hook.png'\n{keys}"
    ));
    project.png("hook.png", &floor(&HOOK));
    project
}

fn doors<const N: usize>(sides: [Side; N]) -> Sides {
    sides.into_iter().collect()
}

#[test]
fn a_bent_corridor_is_drawn_round_its_bend() {
    let blob = hook("").build();
    let (north, east) = (rows(&blob, "hook", doors([North])), rows(&blob, "hook", doors([East])));
    let way = [
        (1, 0),
        (1, 1),
        (1, 2),
        (1, 3),
        (1, 4),
        (1, 5),
        (2, 5),
        (3, 4),
        (3, 3),
        (3, 2),
        (3, 1),
        (5, 1),
        (6, 1),
    ];
    assert!(way.map(|(x, y)| north[y][x]).is_sorted_by(|a, b| a < b), "{north:?}");
    assert_eq!((north[0][1], north[4][1], east[1][6]), (0, 400, 0));
    assert!(north[1][3] > 800, "two cells away through the wall, but nine along the floor");
    insta::assert_snapshot!(tables([("n", north), ("e", east)]));
}

#[test]
fn a_wall_thinner_than_a_cell_is_not_crossed() {
    let mut room = solid(70, 70, [9, 9, 9, 255]);
    let is_rock = |x: u32, y: u32| (29..31).contains(&x) && y < 60 || y < 3 && x >= 29;
    room.enumerate_pixels_mut().filter(|&(x, y, _)| is_rock(x, y)).for_each(|(.., pixel)| pixel[3] = 0);
    let delays = rows(&hook("").png("hook.png", &room).build(), "hook", doors([North]));
    assert!(delays[0][2] == 0 && delays[0][3] > 1000, "{delays:?}");
}

#[test]
fn several_doorways_start_at_once() {
    let blob = hook("").build();
    let [north, east, both] = [doors([North]), doors([East]), doors([North, East, West])]
        .map(|doors| rows(&blob, "hook", doors).concat());
    assert_eq!(both, north.iter().zip(&east).map(|(a, b)| *a.min(b)).collect::<Vec<_>>());
    let pace = blob.require::<Scribble>("hook").unwrap().pace().unwrap();
    assert!(pace.duration(doors([North, East])) < pace.duration(doors([North])) - 0.3);
    assert_eq!(rows(&blob, "hook", doors([South])), rows(&blob, "hook", Origin::Center));
}

#[test]
fn doorways_are_found_or_named_and_the_room_is_still_a_sprite() {
    for (keys, expected) in
        [("", doors([North, East])), ("doors = ['e']\n[[sprites]]\nfiles = '*'", doors([East]))]
    {
        let blob = hook(keys).build();
        assert_eq!(blob.require::<Scribble>("hook").unwrap().doors, expected);
        assert_eq!(blob.require::<Sprite>("hook").unwrap().size, [70, 70]);
        let detail = inspect_asset(&blob, "hook", &Query::default()).unwrap();
        assert_eq!(detail["door_delays"]["e"][13], 0);
    }
}

#[test]
fn a_shape_gives_the_floor_of_a_flat_picture() {
    let project = hook("shape = 'floor.png'");
    let blob = project.png("hook.png", &solid(140, 140, [9; 4])).png("floor.png", &floor(&HOOK)).build();
    assert_eq!(rows(&blob, "hook", doors([North])), rows(&hook("").build(), "hook", doors([North])));
    assert!(blob.find::<Sprite>("floor").unwrap().is_none());
}

#[test]
fn with_a_cell_size_a_room_has_the_cells_of_its_sprite() {
    let project = pencil("cell_size = 25\nrooms = [{ files = '*' }]\n[[sprites]]\nfiles = '*'\nscale = 2");
    let blob = project.png("hall.png", &floor(&["...", "###", "...", "..."])).build();
    assert_eq!(blob.require::<Scribble>("hall").unwrap().cells, [3, 4]);
}

#[test]
fn a_doorway_that_leads_nowhere_is_an_error() {
    let walled = hook("doors = ['n', 's', 'w']").faults();
    let cut_off = hook("doors = ['n', 'e']").png("hook.png", &floor(&[".#...", ".#..#", ".#..."])).faults();
    let closed = hook("").png("hook.png", &floor(&["...", ".#.", "..."])).faults();
    insta::assert_snapshot!([walled, cut_off, closed, hook("doors = ['up']").faults()].join("\n\n"));
}

#[test]
fn a_rebuild_follows_a_change_of_room_rule_or_sheet() {
    let project = hook("");
    let before = rows(&project.build(), "hook", doors([North]));
    project.png("hook.png", &floor(&[".#.", ".#.", ".#."])).rebuild_equals_clean();
    assert_ne!(rows(&project.blob(), "hook", doors([North])), before);
    let rule = "[[scribbles]]\nname = 'pencil'\nerase = 'rub.png'\nrooms = [{ files = 'hook.png' }]";
    for (frames, more) in [(2, ""), (3, ""), (3, "\n[[sprites]]\nfiles = 'hook.png'")] {
        project
            .png("rub.png", &solid(4 * frames, 4, [9; 4]))
            .config(&format!("{rule}{more}"))
            .rebuild_equals_clean();
        assert_eq!(u32::from(project.blob().require::<Scribble>("hook").unwrap().erase.1), frames);
    }
}

#[test]
fn a_room_cannot_be_cut_by_a_grid() {
    let faults = hook("[[sprites]]\nfiles = 'hook.png'\ngrid = 10").faults();
    assert!(faults.contains("hook.png: is a room, so it cannot be cut by a `grid`"), "{faults}");
}
