//! The fill and the outlines.

use std::collections::{BTreeMap, BTreeSet};

use deckle_runtime::format::Edge;
use deckle_runtime::paint::Bits;
use fastrand::Rng;

use crate::grids::*;

const JITTER: Edge = Edge { jitter: 0.2, seed: 1, smooth: false };

#[test]
fn known_shapes_have_their_areas_loops_and_holes() {
    let nested = ["#######", "#.....#", "#.###.#", "#.#.#.#", "#.###.#", "#.....#", "#######"];
    let cases: [(&[&str], f64, &[bool]); 7] = [
        (&["."], 0.0, &[]),
        (&["#"], 0.5, &[false]),
        (&["##", "##"], 3.5, &[false]),
        (&["#.", ".#"], 1.5, &[false]),
        (&[".#", "#."], 1.5, &[false]),
        (&[".#.", "#.#", ".#."], 4.0, &[false, true]),
        (&nested, 32.0, &[false, true, false, true]),
    ];
    for (rows, wanted, holes) in cases {
        let surface = surface(drawn(rows), Edge::default());
        let (tiles, outlines) = (surface.mesh(), surface.outlines());
        assert_eq!(triangles(&tiles).iter().map(|triangle| area(triangle)).sum::<f64>(), wanted, "{rows:?}");
        assert_eq!(outlines.iter().map(|outline| outline.hole).collect::<Vec<_>>(), holes, "{rows:?}");
    }
}

/// With every triangle facing one way, the second half also rules out overlaps and T-junctions.
#[test]
fn triangles_fill_the_loops_exactly_and_meet_side_to_side() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let surface = surface(random_bits(rng), random_edge(rng));
        let (triangles, loops) = (triangles(&surface.mesh()), loops(&surface));
        assert!(
            triangles.iter().all(|triangle| area(triangle) > 0.0),
            "seed {seed}: a triangle is folded or flat"
        );
        let filled: f64 = triangles.iter().map(|triangle| area(triangle)).sum();
        assert_eq!(filled, loops.iter().map(|points| area(points)).sum::<f64>(), "seed {seed}");
        for (outline, points) in surface.outlines().iter().zip(&loops) {
            assert_eq!(outline.hole, area(points) < 0.0, "seed {seed}");
        }

        let key = |side: [Point; 2]| side.map(|point| point.map(|cells| (cells * 1024.0) as i32));
        let all: BTreeSet<_> = triangles.iter().flat_map(|triangle| sides(triangle)).map(key).collect();
        assert_eq!(all.len(), triangles.len() * 3, "seed {seed}: two triangles overlap");
        let unshared: BTreeSet<_> = all.iter().copied().filter(|&[a, b]| !all.contains(&[b, a])).collect();
        let outline: BTreeSet<_> = loops.iter().flat_map(|points| sides(points)).map(key).collect();
        assert!(unshared == outline, "seed {seed}: the mesh has a crack");
    }
}

#[test]
fn outlines_never_cross_or_touch() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let edge = Edge { jitter: 0.5, seed: rng.u32(..), smooth: seed % 2 == 0 };
        let loops = loops(&surface(Bits::from_fn([24, 24], |_, _| rng.bool()), edge));
        let points: BTreeSet<_> = loops.iter().flatten().map(|point| point.map(f64::to_bits)).collect();
        assert_eq!(points.len(), loops.iter().map(Vec::len).sum::<usize>(), "seed {seed}");
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for [a, b] in loops.iter().flat_map(|points| sides(points)) {
            let cell = [0, 1].map(|axis| a[axis].midpoint(b[axis]).floor());
            assert!(
                [a, b].iter().all(|end| (0..2).all(|axis| (0.0..=1.0).contains(&(end[axis] - cell[axis]))))
            );
            let others = cells.entry(cell.map(|side| side as i32)).or_default();
            let splits = |[a, b]: [Point; 2], [c, d]: [Point; 2]| area(&[a, b, c]) * area(&[a, b, d]) < 0.0;
            assert!(
                !others.iter().any(|&other| splits([a, b], other) && splits(other, [a, b])),
                "seed {seed}"
            );
            others.push([a, b]);
        }
    }
}

#[test]
fn jitter_keeps_its_bound_and_depends_on_seed_and_place_alone() {
    let bits =
        |size, speck: bool| Bits::from_fn(size, |x, y| (x < 40 && y < 40) || (speck && [x, y] == [50, 50]));
    let first = |bits, edge| loops(&surface(bits, edge)).remove(0);
    let (plain, moved) =
        (first(bits([60, 60], false), Edge::default()), first(bits([60, 60], false), JITTER));
    let most = plain.iter().zip(&moved).map(|(&a, &b)| distance(a, b)).fold(0.0, f64::max);
    assert!((0.18..=0.2).contains(&most), "{most}");
    assert_eq!(first(bits([200, 70], true), JITTER), moved);
    assert_ne!(first(bits([60, 60], false), Edge { seed: 2, ..JITTER }), moved);
}

#[test]
fn smoothing_brings_a_disc_closer_to_a_circle() {
    let disc = Bits::from_fn([50, 50], |x, y| distance([x, y].map(f64::from), [24.3, 24.6]) < 20.0);
    let excess = |smooth| {
        let points = loops(&surface(disc.clone(), Edge { smooth, ..Edge::default() })).remove(0);
        sides(&points).map(|[a, b]| distance(a, b)).sum::<f64>() / (40.0 * std::f64::consts::PI) - 1.0
    };
    assert!(excess(false) > 0.04 && excess(true).abs() < 0.015, "{} and {}", excess(false), excess(true));
}

#[test]
fn the_interior_is_merged_and_threads_leave_no_trace() {
    let solid = surface(Bits::from_fn([600, 600], |_, _| true), JITTER);
    let tiles = solid.mesh();
    assert!(triangles(&tiles).len() < 600 * 600 * 2 / 50);
    assert_eq!(tiles[30].triangles.len(), 6);
    assert_eq!(triangles(&tiles).iter().map(|triangle| area(triangle)).sum::<f64>(), area(&loops(&solid)[0]));
    assert!(tiles == solid.mesh());
}

#[test]
fn a_point_is_inside_exactly_when_the_outlines_wind_round_it() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let surface = surface(random_bits(rng), random_edge(rng));
        let loops = loops(&surface);
        for _ in 0..40 {
            let point = surface.grid().size.map(|side| rng.f32() * (side + 4) as f32 - 2.0);
            assert_eq!(
                i32::from(surface.contains(point)),
                winding(&loops, point.map(f64::from)),
                "seed {seed}"
            );
        }
        assert!(!surface.contains([f32::NAN, 1e30]));
    }
}

#[test]
fn bits_survive_packing() {
    for seed in 0..20 {
        let bits = random_bits(&mut Rng::with_seed(seed));
        let packed = bits.to_packed();
        assert_eq!(Bits::from_packed(bits.size(), &packed).as_ref(), Some(&bits));
        assert_eq!(Bits::from_packed(bits.size(), &packed[1..]), None);
        assert_eq!(
            deckle_runtime::stored::edge_count(&bits) as usize,
            loops(&surface(bits, JITTER)).iter().map(Vec::len).sum::<usize>()
        );
    }
    assert_eq!(drawn(&["#..", ".#.", "..#"]).to_packed(), [0b0001_0001, 1]);
}
