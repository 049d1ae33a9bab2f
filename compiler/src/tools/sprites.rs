//! Sprites and sequences, as the tools show and check them.

use deckle_runtime::format::{Image, Piece, Record, Rect, Tier};
use deckle_runtime::{Blob, Error, Id, Result, Sequence, Sprite};
use serde_json::{Value, json};

use super::Kind;

pub const SPRITES: Kind = Kind {
    tag: Sprite::TAG,
    rust_type: "Sprite<'static>",
    entry: sprite,
    detail: |blob, name, _| Ok(blob.id_of::<Sprite>(name)?.map(|id| sprite(blob, id)).transpose()?),
    verify: verify_sprite,
};

pub const SEQUENCES: Kind = Kind {
    tag: Sequence::TAG,
    rust_type: "Sequence<'static>",
    entry: sequence,
    detail: |blob, name, _| Ok(blob.id_of::<Sequence>(name)?.map(|id| sequence(blob, id)).transpose()?),
    verify: |blob, id| sequence(blob, id).map(drop),
};

fn sprite(blob: &Blob, id: Id) -> Result<Value> {
    let sprite: Sprite = blob.get(id)?;
    let tiers = sprite.tiers.iter().map(|each| tier(blob, each)).collect::<Result<Vec<_>>>()?;
    let mut value = json!({
        "name": sprite.name,
        "size": sprite.size,
        "group": sprite.group,
        "pivot": sprite.pivot.map(short),
        "nine_slice": sprite.nine_slice,
        "filter": sprite.filter,
    });
    value["tiers"] = tiers.into();
    if let Some(stand_in) = &sprite.stand_in {
        value["stand_in"] = tier(blob, stand_in)?;
    }
    Ok(value)
}

fn tier(blob: &Blob, tier: &Tier) -> Result<Value> {
    let piece = |piece: &Piece| {
        let image: Image = blob.get(piece.image)?;
        let (rect, part) = (piece.drawn(image.rect), piece.drawn(Rect::new(piece.offset, image.rect.size())));
        Ok(
            json!({"sheet": image.sheet, "rect": [rect.x, rect.y, rect.width, rect.height], "offset": [part.x, part.y]}),
        )
    };
    let mut value = match tier.pieces.as_slice() {
        [only] => piece(only)?,
        pieces => {
            let pieces = pieces.iter().map(piece).collect::<Result<Vec<_>>>()?;
            json!({"offset": pieces.first().map(|first| &first["offset"]), "pieces": pieces})
        }
    };
    value["size"] = json!(tier.size);
    Ok(value)
}

fn sequence(blob: &Blob, id: Id) -> Result<Value> {
    let sequence: Sequence = blob.get(id)?;
    let frames = sequence.frames.iter().map(|&id| blob.name_of::<Sprite>(id)).collect::<Result<Vec<_>>>()?;
    Ok(
        json!({"name": sequence.name, "fps": sequence.fps.map(short), "frames": frames, "durations": durations(&sequence), "loop": sequence.loops()}),
    )
}

/// In milliseconds, and whole where they can be.
pub fn durations(sequence: &Sequence<'_>) -> Value {
    let number = |time: f32| if time.fract() == 0.0 { json!(time as u64) } else { json!(short(time)) };
    sequence.durations().map(number).collect()
}

/// The double that prints as `value` does: 0.1, and not 0.10000000149.
pub fn short(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

fn verify_sprite(blob: &Blob, id: Id) -> Result<()> {
    let sprite: Sprite = blob.get(id)?;
    for tier in sprite.tiers.iter().chain(&sprite.stand_in) {
        deckle_runtime::format::check_tier(tier, blob)?;
        if tier.pieces.is_empty() {
            return Err(Error::Damaged(format!("a tier of `{}` has no pieces", sprite.name)));
        }
    }
    Ok(())
}
