//! The dungeon, and scribbles in the gallery.

use deckle_tests::Project;
use deckle_tests::pictures::{max_difference, placed, solid};

use crate::fixtures::{BLUE, GREEN, RED};
use crate::{Play, place};

/// One room: a red corridor from north to south, in green rock with a blue border.
pub fn corridor() -> Project {
    let project = Project::new();
    project.config("[[scribbles]]\nname = 'pencil'\nrooms = [{ files = 'd/rooms/*' }]");
    project.png("d/rooms/long_hall.png", &placed(&solid(20, 100, RED), 100, 100, [40, 0]));
    project
        .png("d/hatching/long_hall.png", &solid(100, 100, GREEN))
        .png("d/border.png", &solid(100, 20, BLUE));
    project.build();
    project
}

fn dungeon(project: &Project) -> Play {
    Play::new(&project.output(), "--scene dungeon --size 760x640")
}

#[test]
fn a_room_is_picked_turned_put_down_and_taken_back() {
    dungeon(&corridor()).run(
        "expect rooms 1; expect card:1 'Long hall'; expect place:0_-1; expect place:0_1; absent place:1_0
         key R; absent place:0_1; expect advice 'Its doorways fit nowhere this way round. R turns it.'
         click card:1; click place:0_1; expect room:0_1 'Long hall'; expect drawing true; absent place:0_-1
         wait 3; expect drawing false; drag card:3 room:0_0; expect rooms 2
         drag card:3 place:0_2; expect rooms 3
         key ctrl+Z; absent room:0_2; click undo; click undo; expect rooms 1
         key 2; expect place:0_1; key Escape; absent place:0_1",
    );
}

#[test]
fn a_click_where_the_room_fits_another_way_round_turns_it() {
    dungeon(&corridor())
        .run("move place:0_1; key R; absent place:0_1; press; release; expect rooms 1; click place:0_1; expect rooms 2");
}

#[test]
fn undo_brings_the_map_back_with_its_border() {
    let project = corridor();
    let play = dungeon(&project);
    let start = "key Escape; move page; wheel 0 1; wait 2";
    let (before, printed) = (play.shot(start), play.run(&format!("{start}; key 1; print")));
    let ([x, top], [_, bottom]) = (place(&printed, "room:0_0"), place(&printed, "place:0_1"));
    let just_below = (x + (bottom - top) / 4, (top + bottom) / 2 + 5);
    assert_eq!((before[(x, top)].0, before[just_below].0), (RED, BLUE));

    let put = format!("{start}; key 1; click place:0_1; wait 3");
    let after = play.shot(&put);
    assert_eq!((after[(x, bottom)].0, after[just_below].0), (RED, GREEN));
    let undone = play.shot(&format!("{put}; key Backspace; move page; wait 3"));
    assert_eq!(max_difference(&before, &undone), 0);
}

#[test]
fn the_page_pans_and_zooms_and_comes_back() {
    let project = corridor();
    let after = |script: &str| {
        let printed = dungeon(&project).run(&format!("{script}; wait 2; print"));
        let [room, below] = ["room:0_0", "place:0_1"].map(|name| place(&printed, name));
        (room, below[1] - room[1])
    };
    let (([x, y], side), moved) = (after("wait 0"), "drag 100,200 160,230");
    assert_eq!(after(moved), ([x + 60, y + 30], side));
    let (at, zoomed) = after("move room:0_0; wheel 0 -1");
    assert!(at == [x, y] && zoomed > side + 10);
    assert_eq!(after("move card:1; wheel 0 -1"), ([x, y], side));
    assert_eq!(after(&format!("{moved}; click fit")), ([x, y], side));
}

#[test]
fn under_the_benchmark_every_tile_is_being_drawn() {
    let project = corridor();
    let figures = Play::new(&project.output(), "--scene dungeon --size 160x100 --count 300").bench(4);
    for (key, expected) in [("draw_calls", 1.0), ("quads", 300.0), ("blank", 0.0), ("steady_uploads", 0.0)] {
        assert_eq!(figures[key].as_f64(), Some(expected), "{key}");
    }
}

#[test]
fn a_scribble_is_shown_from_nothing_to_whole() {
    let project = corridor();
    let inked = [0.0, 0.5, 100.0].map(|time| {
        let picture = Play::new(&project.output(), &format!("--show pencil --time {time}")).shot("");
        [(5, 5), (315, 315)].map(|corner| picture[corner][3])
    });
    assert_eq!(inked, [[0, 0], [255, 0], [255, 255]]);
}

#[test]
fn the_gallery_plays_a_scribble_from_any_source() {
    Play::new(&corridor().output(), "").run(
        "click tab:scribbles; expect found 2; key ArrowRight; expect inspected d/rooms/long_hall
         expect 'from:door n' true; click 'from:door s'; expect 'from:door n' true; expect 'from:door s' true
         click from:ne; expect 'from:door s' false; expect fact:takes '1.14 s'; click pause; expect pause Play",
    );
}
