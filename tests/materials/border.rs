//! The band along the outlines.

use deckle_runtime::format::{Edge, Rib, Strip};
use deckle_runtime::paint::{Bits, Surface};
use fastrand::Rng;

use crate::grids::*;

fn strips(surface: &Surface) -> Vec<Strip> {
    surface.mesh().into_iter().flat_map(|tile| tile.strips).collect()
}

fn length(ribs: &[Rib]) -> f64 {
    ribs.windows(2).map(|pair| distance(pair[0].at.map(f64::from), pair[1].at.map(f64::from))).sum()
}

fn perimeter(surface: &Surface) -> f64 {
    loops(surface).iter().flat_map(|points| sides(points)).map(|[a, b]| distance(a, b)).sum()
}

#[test]
fn it_runs_round_every_outline_evenly_with_no_seam() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let (repeat, width) = (1.0 + rng.f32() * 4.0, 0.3 + rng.f32() * 4.0);
        let surface = surface(random_bits(rng), random_edge(rng)).with_border(Some([repeat, width]));
        let strips = strips(&surface);
        let total: f64 = strips.iter().map(|strip| length(&strip.ribs)).sum();
        assert!((total - perimeter(&surface)).abs() < 1e-6, "seed {seed}");

        let shape = |rib: &Rib| (rib.at.map(f32::to_bits), rib.out.map(f32::to_bits), rib.reach);
        let mut starts: Vec<_> = strips.iter().map(|strip| shape(&strip.ribs[0])).collect();
        let mut ends: Vec<_> = strips.iter().map(|strip| shape(strip.ribs.last().unwrap())).collect();
        starts.sort_unstable();
        ends.sort_unstable();
        assert!(starts == ends, "seed {seed}: a strip does not end where another starts");

        for Strip { ribs, .. } in &strips {
            let (first, last) = (ribs[0], ribs[ribs.len() - 1]);
            assert!(first.along == 0.0 && last.along >= 1.0 && last.along.fract() == 0.0, "seed {seed}");
            let period = length(ribs) / f64::from(last.along);
            for pair in ribs.windows(2) {
                assert!((f64::from(pair[1].along - pair[0].along) * period - length(pair)).abs() < 1e-3);
            }
            let whole_outline = first.at == last.at;
            assert!(
                whole_outline || (period / f64::from(repeat) - 1.0).abs() < 0.06,
                "seed {seed}: {period}"
            );
        }
    }
}

#[test]
fn no_corner_folds_or_spikes() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let width = 0.3 + rng.f32() * 5.0;
        for strip in strips(&surface(random_bits(rng), random_edge(rng)).with_border(Some([3.0, width]))) {
            for pair in strip.ribs.windows(2) {
                let corners = [pair[0].vertices(), pair[1].vertices()].concat();
                let corner = |at: u32| [0, 1].map(|axis| f64::from(corners[at as usize][axis]));
                assert!(
                    Rib::TRIANGLES.iter().all(|triangle| area(&triangle.map(corner)) > -1e-3),
                    "seed {seed}"
                );
                assert!(distance(corner(0), corner(1)) < f64::from(width) * 0.71, "seed {seed}");
            }
        }
    }
}

#[test]
fn an_entrance_opens_the_wall_and_adds_no_floor() {
    let cave = surface(Bits::from_fn([30, 30], |x, _| x < 20), Edge::default()).with_border(Some([3.0, 1.0]));
    let door = Bits::from_fn([30, 30], |x, y| (17..25).contains(&x) && (10..=15).contains(&y));
    let opened = cave.clone().with_entrances(Some(door));
    let wall: f64 = strips(&opened).iter().map(|strip| length(&strip.ribs)).sum();
    assert!((perimeter(&cave) - wall - 5.0).abs() < 1e-9);
    assert_eq!(triangles(&opened.mesh()), triangles(&cave.mesh()));
}
