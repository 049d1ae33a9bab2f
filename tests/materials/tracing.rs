//! From bits to paths, and back.

use std::fs;
use std::process::Command;

use deckle_runtime::format::{Edge, Grid};
use deckle_runtime::paint::{Bits, Surface};
use deckle_tests::Project;
use fastrand::Rng;

use crate::grids::*;
use crate::{mask, surface_in};

#[test]
fn a_trace_compiles_back_to_the_same_material() {
    let project = Project::new();
    let surfaces = (0..24).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let (bits, cell) = (random_bits(rng), rng.choice([0.25, 1.0, 7.5, 128.0]).unwrap());
        let entrances = Bits::from_fn(bits.size(), |x, y| seed % 2 == 0 && x + y < 9);
        let grid = Grid { size: bits.size(), origin: [-cell, 3.0 * cell], cell };
        let surface = Surface::new(grid, Edge { jitter: 0.2, ..random_edge(rng) }, bits)
            .with_entrances(Some(entrances));
        project.file(&format!("{seed}.svg"), surface.trace());
        surface
    });
    let surfaces: Vec<_> = surfaces.collect();
    let blob = project.config("[[materials]]\nfiles = '*.svg'\nborder = false").build();
    for (seed, before) in surfaces.iter().enumerate() {
        let after = surface_in(&blob, &seed.to_string());
        assert_eq!((after.grid(), after.edge()), (before.grid(), before.edge()), "seed {seed}");
        assert_eq!((after.bits(), after.entrances()), (before.bits(), before.entrances()), "seed {seed}");
    }
}

#[test]
fn a_disc_takes_few_curves() {
    let disc = surface(
        Bits::from_fn([90, 90], |x, y| distance([x, y].map(f64::from), [44.2, 44.7]) < 40.0),
        Edge::default(),
    );
    let curves = disc.trace().matches(',').count() / 3;
    assert!(curves * 12 < loops(&disc)[0].len(), "{curves} curves");
}

#[test]
fn the_command_does_not_replace_an_edited_trace_unless_forced() {
    let project = Project::new();
    project.png("t/a.png", &mask(&drawn(&["##"]))).config("[[materials]]\nfiles = 't/*'").build();
    let trace = |more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deckle"));
        command.arg("trace").arg(project.output()).arg("-o").arg(project.scratch("out")).args(more);
        command.output().unwrap().status.code()
    };
    let file = project.scratch("out/t/a.svg");
    assert_eq!([trace(&[]), trace(&["t"]), trace(&["t/b"])], [Some(0), Some(0), Some(1)]);
    let traced = fs::read_to_string(&file).unwrap();
    fs::write(&file, "edited").unwrap();
    assert_eq!((trace(&["t/a"]), fs::read_to_string(&file).unwrap()), (Some(1), "edited".into()));
    assert_eq!((trace(&["--force"]), fs::read_to_string(&file).unwrap()), (Some(0), traced));
}
