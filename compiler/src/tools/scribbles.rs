//! Scribbles, as the tools show and check them.

use deckle_runtime::format::Record;
use deckle_runtime::scribble::{Origin, Scribble, Sides, Source};
use deckle_runtime::{Blob, Id, Result, Sprite};
use serde_json::{Value, json};

use super::Kind;
use super::sprites::short;

pub const SCRIBBLES: Kind = Kind {
    tag: Scribble::TAG,
    rust_type: "scribble::Scribble<'static>",
    entry: |blob, id| Ok(entry(&blob.get(id)?)),
    detail: |blob, name, _| Ok(blob.find(name)?.as_ref().map(detail).transpose()?),
    verify,
};

fn entry(scribble: &Scribble<'_>) -> Value {
    let Scribble { name, cells, cell_size, doors, .. } = *scribble;
    json!({"name": name, "cells": cells, "cell_size": cell_size.map(short), "doors": Vec::from_iter(doors.iter())})
}

fn detail(scribble: &Scribble<'_>) -> Result<Value> {
    let (mut value, pace) = (entry(scribble), scribble.pace()?);
    let origins = Origin::ALL.map(|origin| ("delays", origin, Source::from(origin)));
    let doors =
        scribble.doors.iter().map(|side| ("door_delays", side.origin(), Sides::from_iter([side]).into()));
    for (key, origin, source) in origins.into_iter().chain(doors) {
        value[key][origin.name()] = scribble.delays(source)?.into();
    }
    let sheet = |(name, frames)| json!({"name": name, "frames": frames});
    value["strokes"] = sheet(scribble.strokes);
    value["erase"] = sheet(scribble.erase);
    let duration = (pace.duration(Origin::NorthWest) * 1000.0).round() as u32;
    value["timing"] = json!({"step": scribble.step_ms, "erase": scribble.erase_ms, "duration": duration});
    Ok(value)
}

fn verify(blob: &Blob, id: Id) -> Result<()> {
    let scribble: Scribble = blob.get(id)?;
    scribble.pace()?;
    if scribble.doors != Sides::NONE {
        blob.require::<Sprite>(scribble.name)?;
    }
    scribble.masks(blob)?.iter().try_for_each(|masks| masks.pixels().map(drop))
}
