//! Perspective: the table that a build bakes, and the curves of the smooth mode, against a reference.

use std::fs;
use std::path::Path;

use anyhow::Result;
use deckle::runtime::Blob;
use deckle::runtime::map::{Map, Mode, View};
use serde::Deserialize;

/// The reference's scales have six decimals.
const SCALE_TOLERANCE: f64 = 1e-6;

#[derive(Deserialize)]
struct Reference {
    rows: u32,
    near_step: f64,
    far_step: f64,
    spread: f64,
    row_offset: Vec<i32>,
    x_scale: Vec<f64>,
}

/// Each row is a case, for a map with the reference's settings and for one with none.
pub fn check(dir: &Path) -> Result<(usize, Vec<String>)> {
    let Reference { rows, near_step, far_step, spread, row_offset, x_scale } =
        serde_json::from_slice(&fs::read(dir.join("reference.json"))?)?;
    let art = tempfile::tempdir()?;
    let settings =
        format!("rows = {rows}\nnear_step = {near_step:?}\nfar_step = {far_step:?}\nspread = {spread:?}");
    let rule = |name: &str| format!("[[maps]]\nname = '{name}'\nlayers = ['land.svg']\n");
    fs::write(art.path().join("deckle.toml"), rule("default") + &rule("given") + &settings)?;
    fs::write(
        art.path().join("land.svg"),
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>"#,
    )?;
    let output = art.path().join("maps.deckle");
    deckle::Build::new(art.path(), &output).run()?;
    let blob = Blob::from_bytes(fs::read(output)?)?;

    let mut failures = Vec::new();
    for name in ["default", "given"] {
        let map: Map = blob.require(name)?;
        let view = View::new(&map, Mode::Smooth, [0.0, 0.0, 416.0, rows as f32], [0.0; 2]);
        for (index, (&offset, &scale)) in row_offset.iter().zip(&x_scale).enumerate() {
            let (baked, y) = (map.rows.get(index), index as f64 + 0.5);
            let curve = (view.projection().to_map([0.0, y])[1].floor() as i32, view.projection().scale_at(y));
            let matches = |found: (i32, f64)| found.0 == offset && (found.1 - scale).abs() <= SCALE_TOLERANCE;
            if !baked.is_some_and(|row| matches((row.offset, row.x_scale))) || !matches(curve) {
                failures
                    .push(format!("{name}, row {index}: {baked:?} and {curve:?}, not ({offset}, {scale})"));
            }
        }
    }
    Ok((2 * row_offset.len(), failures))
}
