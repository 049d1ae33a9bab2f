//! Materials and their levels, as the tools show, check and trace them.

use std::path::Path;

use deckle_runtime::format::{Level, Material, PackedTile, Pattern, Record, Tile};
use deckle_runtime::output;
use deckle_runtime::paint::Surface;
use deckle_runtime::{Blob, Id, Result, Sprite};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::sprites::short;
use super::{Error, Kind, Target, unknown};
use crate::discover::nfc;
use crate::faults::Faults;

pub const MATERIALS: Kind = Kind {
    tag: Material::TAG,
    rust_type: "material::Material<'static>",
    entry: |blob, id| Ok(entry(&blob.get(id)?)),
    detail: |blob, name, _| Ok(blob.find(name)?.as_ref().map(detail).transpose()?),
    verify,
};

pub const LEVELS: Kind = Kind {
    tag: Level::TAG,
    rust_type: "material::Level<'static>",
    entry: |blob, id| Ok(level(&blob.get(id)?)),
    detail: |blob, name, _| Ok(blob.find(name)?.as_ref().map(level)),
    verify: |blob, id| {
        blob.get::<Level>(id)?.materials.iter().try_for_each(|name| blob.require::<Material>(name).map(drop))
    },
};

fn level(level: &Level<'_>) -> Value {
    json!({"name": level.name, "label": level.label, "materials": level.materials})
}

fn entry(material: &Material<'_>) -> Value {
    let Material { name, grid, edge, layer, texture, fill, border, .. } = *material;
    let pattern =
        |Pattern { sprite, size, color }| json!({"sprite": sprite, "size": size.map(short), "color": color});
    json!({
        "name": name, "layer": layer, "texture": texture,
        "size": grid.size, "origin": grid.origin.map(short), "cell": short(grid.cell),
        "jitter": short(edge.jitter), "seed": edge.seed, "smooth": edge.smooth,
        "fill": pattern(fill), "border": border.map(pattern),
    })
}

fn detail(material: &Material<'_>) -> Result<Value> {
    let surface = Surface::of(material)?;
    let tiles = material.tiles.iter().map(PackedTile::unpack).collect::<Result<Vec<_>>>()?;
    let mut value = entry(material);
    add_geometry(&mut value, &surface, &tiles);
    if let Some(bits) = surface.entrances() {
        let entrances = Surface::new(surface.grid(), surface.edge(), bits.clone());
        add_geometry(&mut value["entrances"], &entrances, &entrances.mesh());
    }
    Ok(value)
}

/// The tiles' fills as one mesh, in which the two sides of a seam share their vertices.
fn add_geometry(value: &mut Value, surface: &Surface, tiles: &[Tile]) {
    let (mut vertices, mut triangles, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    for tile in tiles {
        for &corner in tile.triangles.as_flattened() {
            let position = tile.position(tile.vertices[usize::from(corner)]);
            triangles.push(*numbers.entry(position.map(f32::to_bits)).or_insert_with(|| {
                vertices.push(surface.grid().to_pixels(position));
                vertices.len() - 1
            }));
        }
    }
    let loops: Vec<Value> =
        surface.outlines().iter().map(|outline| outline.points.as_flattened().into()).collect();
    value["set_bits"] = surface.bits().count().into();
    value["vertices"] = vertices.as_flattened().into();
    value["triangles"] = triangles.into();
    value["loops"] = loops.into();
}

fn verify(blob: &Blob, id: Id) -> Result<()> {
    let material: Material = blob.get(id)?;
    Surface::of(&material)?;
    material.tiles.iter().try_for_each(|tile| tile.unpack().map(drop))?;
    material
        .border
        .iter()
        .chain([&material.fill])
        .try_for_each(|pattern| blob.require::<Sprite>(pattern.sprite).map(drop))
}

/// Writes each material to `dir/NAME.svg` as [smooth paths](Surface::trace), and returns how many. A
/// name may be that of a level; no names means every material.
///
/// These files are made to be edited, so one that is there and differs is replaced only if
/// `overwrite` is set. Otherwise it is a fault, and nothing is written.
pub fn trace(blob: &Blob, names: &[impl AsRef<str>], dir: &Path, overwrite: bool) -> Result<usize, Error> {
    let (mut wanted, mut faults) = (Vec::new(), Vec::new());
    for name in names.iter().map(|name| nfc(name.as_ref())) {
        match (blob.id_of::<Material>(&name)?, blob.find::<Level>(&name)?) {
            (Some(id), _) => wanted.push(blob.name_of::<Material>(id)?),
            (None, Some(level)) => wanted.extend(level.materials),
            (None, None) => faults.push(unknown(blob, &name, "material", &[Material::TAG, Level::TAG])),
        }
    }
    if names.is_empty() {
        wanted =
            (0..blob.count::<Material>()).map(|id| blob.name_of::<Material>(id)).collect::<Result<_>>()?;
    }
    wanted.sort_unstable();
    wanted.dedup();
    let mut orders = FxHashMap::default();
    for level in blob.iter::<Level>() {
        orders.extend(level?.materials.into_iter().zip(0..));
    }
    let traced = |name: &&str| {
        let (material, order): (Material, _) = (blob.require(name)?, orders.get(name).copied().unwrap_or(0));
        let svg = Surface::of(&material)?.trace_in_level(material.layer, order);
        Ok((format!("{name}.svg"), svg))
    };
    let (files, svgs): (Vec<_>, Vec<_>) = wanted.par_iter().map(traced).collect::<Result<_, Error>>()?;
    Faults::check(faults)?;
    let is_unedited = |index: usize, path: &Path| output::holds(path, svgs[index].as_bytes());
    let outputs = Target { dir, force: overwrite, sources: None }.claim(&files, is_unedited)?;
    outputs.iter().zip(&svgs).try_for_each(|(output, svg)| output.write(svg.as_bytes()))?;
    Ok(files.len())
}
