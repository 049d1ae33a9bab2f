//! The table of rows, and going between the map and the screen.

use deckle::tools::{Query, inspect, inspect_asset};
use deckle_runtime::map::{Mode, Perspective, View};
use serde_json::json;

use crate::{map, project};

#[test]
fn inspect_gives_the_table_of_the_settings() {
    // The steps are 1, 2, 3 and 4, so their sums are 1, 3, 6 and 10.
    let blob = project("rows = 4\nnear_step = 1\nfar_step = 5\nspread = 0.5").build();
    let found = inspect_asset(&blob, "world", &Query::default()).unwrap();
    assert_eq!(found["row_offset"], json!([-4, 0, 3, 5]));
    assert_eq!(found["x_scale"], json!([0.5, 0.75, 1.0, 1.25]));
    let all = inspect(&blob).unwrap();
    assert_eq!((&all["maps"][0]["name"], &all["maps"][0]["size"]), (&json!("world"), &json!([200, 100])));
    assert_eq!(all["sprites"].as_array().unwrap().len(), 1, "a layer is one sprite, and its file no other");
}

#[test]
fn the_default_view_is_416_by_256_and_sees_240_rows_ahead() {
    let map = map(&project(""));
    assert_eq!((map.perspective.columns, map.rows.len()), (416, 256));
    assert_eq!([0, 1, 2, 127, 128].map(|row| map.rows[row].offset), [-240, -238, -235, 0, 1]);
    assert!((map.rows[0].x_scale - 0.595).abs() < 1e-9 && (map.rows[255].x_scale - 1.401836).abs() < 1e-6);
}

#[test]
fn the_curves_pass_through_the_table_and_undo_each_other() {
    let (mut map, mut random) = (map(&project("")), fastrand::Rng::with_seed(7));
    for _ in 0..200 {
        let [near_step, far_step] = [(); 2].map(|()| 0.1 + random.f64() * 4.0);
        let (rows, spread) = (random.u32(40..400), random.f64() * 1.6 - 0.8);
        map.set_perspective(Perspective { rows, near_step, far_step, spread, ..map.perspective }).unwrap();
        let (zoom, camera) = (0.5 + random.f32() * 5.0, [random.f32() * 16384.0, random.f32() * 16384.0]);
        let window = [30.0, 20.0, 900.0, 20.0 + rows as f32 * zoom];
        let smooth = View::new(&map, Mode::Smooth, window, camera);
        for (index, row) in map.rows.iter().enumerate() {
            let point = [100.0, 20.0 + (index as f32 + 0.5) * zoom];
            let found = smooth.to_map(point).unwrap();
            assert!((found[1] - camera[1] - 0.5 - row.offset as f32).abs() < 0.51, "{:?}", map.perspective);
            let spot = smooth.to_screen(found);
            assert!((spot.scale / zoom - row.x_scale as f32).abs() < 1e-3);
            assert!((0..2).all(|axis| (spot.position[axis] - point[axis]).abs() < 0.2), "{spot:?} {point:?}");
        }
        // What stands beyond the edges still has a place, in the right order.
        let heights =
            (-40..40).map(|step| smooth.to_screen([0.0, camera[1] + step as f32 * 100.0]).position[1]);
        assert!(heights.is_sorted_by(|above, below| above < below));
    }
}

#[test]
fn the_flat_mode_has_no_lean() {
    let map = map(&project(""));
    let view = View::new(&map, Mode::Flat, [0.0, 0.0, 1000.0, 512.0], [60.0, 40.0]);
    for (point, position) in
        [([60.0, 40.0], [500.0, 256.0]), ([0.0, -80.0], [380.0, 16.0]), ([0.0, 160.0], [380.0, 496.0])]
    {
        assert_eq!((view.to_screen(point).position, view.to_screen(point).scale), (position, 2.0));
        assert_eq!(view.to_map(position), Some(point));
    }
}

#[test]
fn the_classic_view_is_enlarged_whole_times_and_bars_pick_nothing() {
    let map = map(&project("letterbox = [4, 10]"));
    let view = View::new(&map, Mode::Classic, [0.0, 0.0, 1280.0, 800.0], [0.0; 2]);
    assert_eq!((view.zoom(), view.inside()), (3.0, [28.0, 46.0, 1252.0, 754.0]));
    assert!(view.to_map([640.0, 45.5]).is_none() && view.to_map([640.0, 46.5]).is_some());
}

#[test]
fn settings_that_fold_leave_a_map_as_it_was() {
    let mut map = map(&project(""));
    let before = map.clone();
    for near_step in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(map.set_perspective(Perspective { near_step, ..before.perspective }).is_err());
    }
    assert_eq!(map, before);
}
