//! The nine schedules of a rule.

use deckle::tools::{Query, inspect, inspect_asset};
use deckle_runtime::format::{Layout, Record};
use deckle_runtime::scribble::{Origin, Scribble};
use serde_json::json;

use crate::{pencil, rows, tables};

fn all(keys: &str) -> String {
    let blob = pencil(keys).build();
    tables(Origin::ALL.map(|origin| (origin.name(), rows(&blob, "pencil", origin))))
}

#[test]
fn the_default_schedules() {
    insta::assert_snapshot!(all(""));
}

#[test]
fn irregular_schedules() {
    let keys = "cells = [5, 3]\nirregularity = 0.5\ntiming = { spread = 2000 }\nseed =";
    insta::assert_snapshot!(all(&format!("{keys} 7")));
    assert_ne!(all(&format!("{keys} 7")), all(&format!("{keys} 8")));
}

#[test]
fn a_corner_spreads_diagonally_and_a_side_from_its_middle() {
    let blob = pencil("").build();
    let (corner, side) = (rows(&blob, "pencil", Origin::NorthWest), rows(&blob, "pencil", Origin::North));
    for (x, y) in (0..100).map(|cell| (cell % 10, cell / 10)) {
        assert_eq!(usize::from(corner[y][x]), 50 * (x + y));
        let steps = y + x.abs_diff(4).min(x.abs_diff(5));
        assert_eq!(side[y][x], (steps as f32 * 900.0 / 13.0).round() as u16);
    }
}

#[test]
fn schedules_turn_with_their_origins() {
    let blob = pencil("cells = [7, 7]").build();
    for origin in Origin::ALL {
        let (before, after) = (rows(&blob, "pencil", origin), rows(&blob, "pencil", origin.turned(1)));
        assert!(
            (0..49).all(|cell| before[cell / 7][cell % 7] == after[cell % 7][6 - cell / 7]),
            "{origin:?}"
        );
    }
}

#[test]
fn every_grid_starts_at_once_and_keeps_within_its_spread() {
    for cells in ["[1, 1]", "[2, 2]", "[1, 9]", "[128, 3]"] {
        let blob = pencil(&format!("cells = {cells}\nirregularity = 1")).build();
        for delays in Origin::ALL.map(|origin| rows(&blob, "pencil", origin).concat()) {
            assert!(delays.contains(&0) && delays.iter().all(|&delay| delay <= 900), "{cells}");
        }
    }
}

#[test]
fn the_default_record_is_under_two_kilobytes() {
    assert!(pencil("").build().table(Scribble::TAG).bytes(0).unwrap().len() < 2000);
}

#[test]
fn the_built_in_strokes_build_up_and_leave_something_for_the_solid_step() {
    let blob = pencil("").build();
    let [strokes, eraser] = blob.require::<Scribble>("pencil").unwrap().masks(&blob).unwrap().map(|masks| {
        let mean = |frame: &[u8]| frame.iter().map(|&alpha| usize::from(alpha)).sum::<usize>() / frame.len();
        masks.pixels().unwrap().chunks(usize::from(masks.side).pow(2)).map(mean).collect::<Vec<_>>()
    });
    assert!(strokes.len() == 4 && strokes[0] > 20 && strokes[3] < 245, "{strokes:?}");
    assert!(strokes.is_sorted_by(|a, b| a + 20 < *b), "{strokes:?}");
    assert!(eraser.is_sorted() && eraser[0] < 30 && eraser[eraser.len() - 1] > 230, "{eraser:?}");
}

#[test]
fn inspect_lists_a_scribble_and_gives_its_delays() {
    let blob = pencil("cells = [3, 2]\ntiming = { spread = 300 }").build();
    assert_eq!(inspect(&blob).unwrap()["scribbles"][0]["name"], "pencil");
    let detail = inspect_asset(&blob, "pencil", &Query::default()).unwrap();
    assert_eq!(detail["cells"], json!([3, 2]));
    assert_eq!(detail["delays"]["ne"], json!([200, 100, 0, 300, 200, 100]));
    let mut origins: Vec<_> = detail["delays"].as_object().unwrap().keys().collect();
    origins.sort();
    assert_eq!(origins, ["center", "e", "n", "ne", "nw", "s", "se", "sw", "w"]);
}

#[test]
fn a_record_that_makes_no_sense_is_an_error() {
    let blob = pencil("").build();
    let sound: Scribble = blob.require("pencil").unwrap();
    let edited = |edit: fn(&mut Scribble<'_>)| {
        let mut scribble = sound;
        edit(&mut scribble);
        scribble
    };
    let unsound = [
        edited(|it| (it.cells, it.schedules) = ([0, 10], &[])),
        edited(|it| it.schedules = &it.schedules[2..]),
        edited(|it| it.step_ms = 0),
        edited(|it| it.cell_size = Some(f32::NAN)),
    ];
    assert!(unsound.iter().all(|scribble| scribble.pace().is_err()));
    assert!(edited(|it| it.strokes.1 = 5).masks(&blob).is_err());
    let [strokes, _] = sound.masks(&blob).unwrap();
    assert!(deckle_runtime::scribble::Masks { side: strokes.side - 1, ..strokes }.pixels().is_err());
}
