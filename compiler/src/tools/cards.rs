//! Cards, as the tools show and check them.

use deckle_runtime::format::Record;
use deckle_runtime::{Blob, Card, Font, Id, LiveText, Physical, Result, Sprite};
use serde_json::{Map, Value, json};

use super::Kind;
use super::fonts::css;
use super::sprites::short;

pub const CARDS: Kind = Kind {
    tag: Card::TAG,
    rust_type: "Card<'static>",
    entry: card,
    detail: |blob, name, _| Ok(blob.id_of::<Card>(name)?.map(|id| card(blob, id)).transpose()?),
    verify,
};

fn card(blob: &Blob, id: Id) -> Result<Value> {
    facts(blob, &blob.get(id)?)
}

pub fn facts(blob: &Blob, card: &Card<'_>) -> Result<Value> {
    let fields: Map<_, _> = card.fields.iter().map(|&(column, cell)| (column.into(), cell.into())).collect();
    let boxes: Map<_, _> =
        card.boxes.iter().map(|found| (found.name.into(), json!(found.rect.map(short)))).collect();
    let mut value = json!({ "name": card.name, "fields": fields, "boxes": boxes });
    if let Some(Physical { millimetres, copies }) = card.physical {
        (value["millimetres"], value["copies"]) = (json!(millimetres.map(short)), copies.into());
    }
    if blob.id_of::<Sprite>(&Card::back(card.name))?.is_some() {
        value["back"] = Card::back(card.name).into();
    }
    if !card.live.is_empty() {
        value["live"] = card.live.iter().map(|text| live(blob, text)).collect::<Result<_>>()?;
    }
    Ok(value)
}

/// The place and the style of a live text, for an engine to draw it.
pub fn live(blob: &Blob, text: &LiveText<'_>) -> Result<Value> {
    let font: Font = blob.require(text.font)?;
    let values = text.parts.iter().filter(|part| !part.0.is_empty());
    let piece = |&(name, words): &(&str, &str)| {
        if name.is_empty() { words.into() } else { format!("{{{{{name}}}}}") }
    };
    let rounded = |length: f32| short((length * 1e4).round() / 1e4 + 0.0);
    let outline = json!({
        "width": rounded(font.outline * text.size / font.size),
        "color": css(text.outline_color),
        "on_top": text.outline_on_top,
    });
    Ok(json!({
        "text": text.parts.iter().map(piece).collect::<String>(),
        "values": values.map(|&(name, words)| (name.to_owned(), words.into())).collect::<Map<_, _>>(),
        "matrix": text.matrix.0.map(rounded),
        "align": text.align,
        "width": text.width.map(rounded),
        "font": text.font,
        "family": font.family,
        "weight": font.weight,
        "italic": font.italic,
        "size": rounded(text.size),
        "color": css(text.color),
        "outline": (font.outline > 0.0).then_some(outline),
    }))
}

fn verify(blob: &Blob, id: Id) -> Result<()> {
    let card: Card = blob.get(id)?;
    [card.name, &card.blank(card.name)].iter().try_for_each(|name| blob.require::<Sprite>(name).map(drop))?;
    card.live.iter().try_for_each(|text| blob.require::<Font>(text.font).map(drop))
}
