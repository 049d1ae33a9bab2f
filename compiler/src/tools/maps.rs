//! Maps, as the tools show and check them.

use deckle_runtime::format::Record;
use deckle_runtime::map::{Landmark, Layer, Map, Mist, Perspective};
use deckle_runtime::{Blob, Error, Id, Result, Sprite};
use serde_json::{Value, json};

use super::Kind;
use super::sprites::short;

pub const MAPS: Kind = Kind {
    tag: Map::TAG,
    rust_type: "map::Map",
    entry: |blob, id| Ok(entry(&blob.get(id)?)),
    detail: |blob, name, _| Ok(blob.find(name)?.as_ref().map(detail)),
    verify,
};

fn entry(map: &Map) -> Value {
    let Perspective { columns, rows, near_step, far_step, spread } = map.perspective;
    let layer = |layer: &Layer| {
        json!({
            "sprites": layer.picture.frames.sprites, "fps": short(layer.picture.frames.fps), "at": layer.at.map(short),
            "repeat": layer.repeat, "scroll": layer.scroll.map(short), "opacity": short(layer.opacity), "blend": layer.blend,
        })
    };
    let mist = |mist: &Mist| {
        json!({
            "sprites": mist.picture.iter().flat_map(|picture| &picture.frames.sprites).collect::<Vec<_>>(),
            "color": mist.color, "opacity": short(mist.opacity), "blend": mist.blend,
            "reach": mist.reach.map(short), "scroll": mist.scroll.map(short),
        })
    };
    json!({
        "name": map.name, "size": map.size, "start": map.start.map(short), "background": map.background,
        "columns": columns, "rows": rows, "near_step": near_step, "far_step": far_step, "spread": spread,
        "letterbox": map.letterbox, "collision": map.collision.is_some(),
        "layers": map.layers.iter().map(layer).collect::<Value>(), "mist": map.mist.iter().map(mist).collect::<Value>(),
    })
}

fn detail(map: &Map) -> Value {
    let landmark = |Landmark { name, link, frames, at, scale, flip }: &Landmark| {
        json!({
            "name": name, "link": link, "sprites": frames.sprites, "at": at.map(short), "scale": short(*scale), "flip": flip,
        })
    };
    let mut value = entry(map);
    value["row_offset"] = map.rows.iter().map(|row| row.offset).collect();
    value["x_scale"] = map.rows.iter().map(|row| row.x_scale).collect();
    value["landmarks"] = map.landmarks.iter().map(landmark).collect();
    value
}

fn verify(blob: &Blob, id: Id) -> Result<()> {
    let map: Map = blob.get(id)?;
    let sound = deckle_runtime::stored::check_perspective(&map.perspective).is_ok()
        && map.rows == map.perspective.table()
        && map.landmarks.is_sorted_by_key(|landmark| landmark.at[1])
        && map.collision.iter().flat_map(|collision| &collision.rows).all(|edges| edges.is_sorted());
    if !sound {
        return Err(Error::Damaged(format!("the map `{}` makes no sense", map.name)));
    }
    let frames =
        map.tiled().map(|tiled| &tiled.frames).chain(map.landmarks.iter().map(|landmark| &landmark.frames));
    let names: std::collections::BTreeSet<_> = frames.flat_map(|frames| &frames.sprites).collect();
    names.into_iter().try_for_each(|name| blob.require::<Sprite>(name).map(drop))
}
