//! Dungeondraft maps: every bitmap against ideal marching squares, and every trace against its bits.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use deckle::runtime::Blob;
use deckle::runtime::format::{Level, Material};
use deckle::runtime::paint::{Bits, Surface};
use deckle::tools::{self, Query};
use serde::Deserialize;

/// The part of the set bits that tracing and compiling again may change.
const ROUND_TRIP: f64 = 0.01;

#[derive(Deserialize)]
struct Reference {
    map: String,
    levels: Vec<LevelReference>,
}

#[derive(Deserialize)]
struct LevelReference {
    id: String,
    bitmaps: Vec<Bitmap>,
}

#[derive(Deserialize)]
struct Bitmap {
    kind: String,
    layer: Option<i32>,
    set_bits: u64,
    bounds: Option<[f64; 4]>,
    joined: Measures,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
struct Measures {
    area: f64,
    perimeter: f64,
    outer_loops: usize,
    holes: usize,
}

/// What `deckle inspect` gives of a material, or of its entrances.
#[derive(Default, Deserialize)]
struct Geometry {
    set_bits: u64,
    vertices: Vec<f64>,
    triangles: Vec<usize>,
    loops: Vec<Vec<f64>>,
    entrances: Option<Box<Geometry>>,
}

pub fn check(dir: &Path) -> Result<(usize, Vec<String>)> {
    let mut folders = fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.join("reference.json").is_file());
    folders.sort();
    let (mut cases, mut failures) = (0, Vec::new());
    for folder in folders {
        let reference: Reference = serde_json::from_slice(&fs::read(folder.join("reference.json"))?)?;
        let outcomes = check_map(&folder, &reference).unwrap_or_else(|fault| vec![Err(fault)]);
        cases += outcomes.len();
        failures.extend(
            outcomes.into_iter().filter_map(Result::err).map(|fault| format!("{}: {fault:#}", reference.map)),
        );
    }
    Ok((cases, failures))
}

fn check_map(folder: &Path, reference: &Reference) -> Result<Vec<Result<()>>> {
    let scratch = tempfile::tempdir()?;
    let build = |dir: &Path, name: &str, settings: &str| {
        let (config, blob) = (scratch.path().join("deckle.toml"), scratch.path().join(name));
        fs::write(&config, format!("[[materials]]\njitter = 0\nsmooth = false\nborder = false\n{settings}"))?;
        deckle::Build::new(dir, &blob).config(config).run()?;
        anyhow::Ok(Blob::open(blob)?)
    };
    let blob = build(folder, "map.deckle", "files = '*.dungeondraft_map'")?;
    let mut outcomes = Vec::new();
    for level in &reference.levels {
        let name = format!("{}/{}", reference.map.trim_end_matches(".dungeondraft_map"), level.id);
        let mut left = blob.require::<Level>(&name)?.materials;
        let geometry = |name: &str| {
            anyhow::Ok(serde_json::from_value(tools::inspect_asset(&blob, name, &Query::default())?)?)
        };
        let cave =
            left.iter().position(|material| *material == format!("{name}/cave")).map(|at| left.remove(at));
        let cave: Geometry = cave.map(geometry).transpose()?.unwrap_or_default();
        for bitmap in &level.bitmaps {
            // A blank bitmap makes no material. The others of a layer keep their order.
            let on_layer = |name: &&str| {
                blob.require::<Material>(name).is_ok_and(|material| Some(material.layer) == bitmap.layer)
            };
            let own =
                left.iter().position(on_layer).filter(|_| bitmap.set_bits > 0).map(|at| left.remove(at));
            let own: Geometry = own.map(geometry).transpose()?.unwrap_or_default();
            let found = match bitmap.kind.as_str() {
                "cave" => &cave,
                "cave_entrance" => cave.entrances.as_deref().unwrap_or(&own),
                _ => &own,
            };
            outcomes.push(
                compare(found, bitmap).with_context(|| {
                    format!("level {}, {}, layer {:?}", level.id, bitmap.kind, bitmap.layer)
                }),
            );
        }
        ensure!(left.is_empty(), "the reference does not have {left:?}");
    }

    let (bitmaps, paths) = (outcomes.len(), scratch.path().join("paths"));
    let (mut changed, mut bytes) = (0, 0);
    if tools::trace(&blob, &[""; 0], &paths, false)? > 0 {
        let again = build(&paths, "paths.deckle", "files = '**'")?;
        for material in blob.iter::<Material>() {
            let material = material?;
            let [before, after] = [Surface::of(&material)?, Surface::of(&again.require(material.name)?)?];
            bytes += fs::metadata(paths.join(format!("{}.svg", material.name)))?.len();
            let counts = [(Some(before.bits()), Some(after.bits())), (before.entrances(), after.entrances())]
                .map(|(old, new)| (differences(old, new, material.grid.size), old.map_or(0, Bits::count)));
            changed += counts[0].0 + counts[1].0;
            let kept = counts
                .iter()
                .all(|&(changed, set)| changed == 0 || (changed as f64) < ROUND_TRIP * set as f64);
            let kept = kept && before.grid() == after.grid();
            outcomes.push(
                kept.then_some(())
                    .with_context(|| format!("the trace of {} changes {counts:?}", material.name)),
            );
        }
    }
    println!(
        "  {:48} {bitmaps:2} bitmaps; traced in {bytes:5} bytes, which change {changed} bits",
        reference.map
    );
    Ok(outcomes)
}

fn differences(old: Option<&Bits>, new: Option<&Bits>, size: [u32; 2]) -> u64 {
    let get = |bits: Option<&Bits>, x: u32, y: u32| bits.is_some_and(|bits| bits.get(x as i32, y as i32));
    Bits::from_fn(size, |x, y| get(old, x, y) != get(new, x, y)).count()
}

fn compare(found: &Geometry, wanted: &Bitmap) -> Result<()> {
    let sides = |points: &[[f64; 2]]| {
        (0..points.len()).map(|at| (points[at], points[(at + 1) % points.len()])).collect::<Vec<_>>()
    };
    let area =
        |points: &[[f64; 2]]| sides(points).iter().map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0;
    let vertices = found.vertices.as_chunks::<2>().0;
    let loops = || found.loops.iter().map(|points| points.as_chunks::<2>().0);
    let perimeter: f64 = loops().flat_map(sides).map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1])).sum();
    let measures = Measures {
        area: found
            .triangles
            .as_chunks::<3>()
            .0
            .iter()
            .map(|triangle| area(&triangle.map(|at| vertices[at])).abs())
            .sum(),
        // The reference has three decimals.
        perimeter: (perimeter * 1000.0).round() / 1000.0,
        outer_loops: loops().filter(|points| area(points) > 0.0).count(),
        holes: loops().filter(|points| area(points) < 0.0).count(),
    };
    ensure!(measures == wanted.joined, "{measures:?}, and not {:?}", wanted.joined);
    let boxes = vertices.iter().map(|&[x, y]| [x, y, x, y]);
    let bounds = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    ensure!(
        (found.set_bits, bounds) == (wanted.set_bits, wanted.bounds),
        "{} bits in {bounds:?}",
        found.set_bits
    );
    Ok(())
}
