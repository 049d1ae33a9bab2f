//! Cards, as the tools show and check them.

use deckle_runtime::format::Record;
use deckle_runtime::{Blob, Card, Id, Result, Sprite};
use serde_json::{Map, Value, json};

use super::Kind;
use super::sprites::short;

pub const CARDS: Kind = Kind {
    tag: Card::TAG,
    rust_type: "Card<'static>",
    entry: card,
    detail: |blob, name, _| Ok(blob.id_of::<Card>(name)?.map(|id| card(blob, id)).transpose()?),
    verify: |blob, id| blob.require::<Sprite>(blob.get::<Card>(id)?.name).map(drop),
};

fn card(blob: &Blob, id: Id) -> Result<Value> {
    let card: Card = blob.get(id)?;
    let fields: Map<_, _> = card.fields.iter().map(|&(column, cell)| (column.into(), cell.into())).collect();
    let boxes: Map<_, _> =
        card.boxes.iter().map(|found| (found.name.into(), json!(found.rect.map(short)))).collect();
    Ok(json!({ "name": card.name, "fields": fields, "boxes": boxes }))
}
