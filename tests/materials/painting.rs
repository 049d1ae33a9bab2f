//! The brush, its history, and meshing only what it touched.

use deckle_runtime::format::Edge;
use deckle_runtime::paint::{Bits, Brush, Canvas, Mode};
use fastrand::Rng;

use crate::grids::*;

fn blank(size: u32) -> Canvas {
    Canvas::new(
        surface(Bits::new([size; 2]), Edge { jitter: 0.2, ..Edge::default() }).with_border(Some([3.0, 1.0])),
    )
}

fn stroke(canvas: &mut Canvas, points: &[[f32; 2]], radius: f32, mode: Mode) -> bool {
    points.iter().for_each(|&point| canvas.stroke_to(point, Brush { radius, mode }));
    canvas.end_stroke()
}

#[test]
fn local_meshing_equals_full_and_undo_restores_the_bits() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let border = [0.5 + rng.f32() * 5.0, 0.5 + rng.f32() * 4.0];
        let mut canvas = Canvas::new(surface(random_bits(rng), random_edge(rng)).with_border(Some(border)));
        let state =
            |canvas: &Canvas| (canvas.surface().bits().clone(), canvas.surface().entrances().cloned());
        let mut states = vec![state(&canvas)];
        for _ in 0..8 {
            let mode = rng
                .choice([Mode::Paint, Mode::Paint, Mode::Erase, Mode::Erase, Mode::Open, Mode::Close])
                .unwrap();
            let size = canvas.surface().grid().size;
            let points: Vec<_> =
                (0..rng.u8(1..3)).map(|_| size.map(|side| rng.f32() * (side + 8) as f32 - 4.0)).collect();
            let (tiles, revisions) = (canvas.tiles().to_vec(), canvas.revisions().to_vec());
            if stroke(&mut canvas, &points, rng.f32().powi(2) * 9.0, mode) {
                states.push(state(&canvas));
            }
            assert!(canvas.tiles() == canvas.surface().mesh(), "seed {seed}");
            for (at, tile) in tiles.iter().enumerate() {
                assert!(
                    *tile == canvas.tiles()[at] || revisions[at] != canvas.revisions()[at],
                    "seed {seed}"
                );
            }
        }
        for before in states.iter().rev().skip(1) {
            assert!(canvas.undo());
            assert_eq!(&state(&canvas), before, "seed {seed}");
        }
        assert!(!canvas.undo() && canvas.tiles() == canvas.surface().mesh(), "seed {seed}");
        for after in &states[1..] {
            assert!(canvas.redo());
            assert_eq!(&state(&canvas), after, "seed {seed}");
        }
        assert!(!canvas.redo() && canvas.tiles() == canvas.surface().mesh(), "seed {seed}");
    }
}

#[test]
fn a_stroke_covers_exactly_the_samples_within_its_radius() {
    let rng = &mut Rng::with_seed(1);
    for round in 0..60 {
        let [a, mut b] = [(); 2].map(|()| [(); 2].map(|()| rng.f32() * 50.0 - 5.0));
        (0..2).filter(|axis| round >> axis & 1 == 1).for_each(|axis| b[axis] = a[axis]);
        let (radius, mut canvas) = (0.8 + rng.f32() * 8.0, blank(40));
        stroke(&mut canvas, &[a, b], radius, Mode::Paint);
        let [a, b] = [a, b].map(|end| end.map(f64::from));
        let wanted = Bits::from_fn([40, 40], |x, y| {
            let point = [x, y].map(f64::from);
            let along = (0..2).map(|axis| (point[axis] - a[axis]) * (b[axis] - a[axis])).sum::<f64>();
            let t = (along / distance(a, b).powi(2).max(1e-12)).clamp(0.0, 1.0);
            distance(point, [0, 1].map(|axis| a[axis] + t * (b[axis] - a[axis]))) <= f64::from(radius)
        });
        assert_eq!(canvas.surface().bits(), &wanted, "round {round}");
    }
}

#[test]
fn the_thinnest_and_fastest_stroke_has_no_gap() {
    let line = [[-9.0, -8.5], [109.0, 109.5]];
    let mut canvas = blank(100);
    stroke(&mut canvas, &line, 0.0, Mode::Paint);
    assert_eq!(canvas.surface().outlines().len(), 1);
    stroke(&mut canvas, &[[50.0, 50.0]], 1e9, Mode::Paint);
    stroke(&mut canvas, &line, 0.0, Mode::Erase);
    assert_eq!(canvas.surface().outlines().len(), 2);
}

#[test]
fn a_dab_leaves_the_far_end_of_its_own_outline_alone() {
    let coast = surface(Bits::from_fn([2000, 20], |_, y| y < 10), Edge { jitter: 0.2, ..Edge::default() });
    let mut canvas = Canvas::new(coast.with_border(Some([3.0, 1.0])));
    let before = canvas.revision();
    stroke(&mut canvas, &[[1000.0, 10.0]], 3.0, Mode::Paint);
    let redone = canvas.tiles().iter().zip(canvas.revisions()).filter(|(_, revision)| **revision != before);
    let columns: Vec<u16> = redone.map(|(tile, _)| tile.place[0]).collect();
    assert!(columns.contains(&31) && columns.iter().all(|column| column.abs_diff(31) < 8), "{columns:?}");
}

#[test]
fn history_grows_with_the_strokes_and_not_with_the_grid() {
    let history = |size| {
        let mut canvas = blank(size);
        stroke(&mut canvas, &[[10.0, 10.0], [40.0, 30.0]], 4.0, Mode::Paint);
        assert!(!stroke(&mut canvas, &[[10.0, 10.0], [f32::NAN, 0.0]], 2.0, Mode::Paint), "nothing changed");
        canvas.history_bytes()
    };
    assert_eq!(history(64), history(1024));
    assert!((1..1000).contains(&history(64)));
}

#[test]
fn a_new_stroke_ends_redo_and_a_replacement_is_one_step() {
    let mut canvas = blank(70);
    stroke(&mut canvas, &[[10.0, 10.0]], 4.0, Mode::Paint);
    canvas.undo();
    let stripes = Bits::from_fn([70, 70], |x, y| (x + y) % 9 < 4);
    assert!(canvas.replace(&stripes, Some(&stripes)) && !canvas.redo());
    assert!(canvas.surface().bits() == &stripes && canvas.tiles() == canvas.surface().mesh());
    assert!(canvas.undo() && canvas.surface().bits().is_blank() && canvas.surface().entrances().is_none());
}
