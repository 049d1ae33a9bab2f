//! Fonts, as the tools show and check them.

use deckle_runtime::format::Record;
use deckle_runtime::{Blob, Font, Id, Result, Sprite};
use serde_json::{Value, json};

use super::Kind;
use super::sprites::short;

pub const FONTS: Kind = Kind {
    tag: Font::TAG,
    rust_type: "Font<'static>",
    entry: font,
    detail: |blob, name, _| Ok(blob.id_of::<Font>(name)?.map(|id| font(blob, id)).transpose()?),
    verify,
};

fn font(blob: &Blob, id: Id) -> Result<Value> {
    let font: Font = blob.get(id)?;
    let outline = json!({"width": short(font.outline), "color": css(font.outline_color)});
    Ok(json!({
        "name": font.name,
        "family": font.family,
        "weight": font.weight,
        "italic": font.italic,
        "size": short(font.size),
        "baseline": short(font.baseline),
        "line_height": short(font.line_height),
        "outline": (font.outline > 0.0).then_some(outline),
        "characters": font.glyphs.iter().skip(1).map(|glyph| glyph.character).collect::<String>(),
        "kerning_pairs": font.kerning.len(),
    }))
}

/// A colour as `#rrggbb`, with its alpha if it is not opaque.
pub fn css(color: [u8; 4]) -> String {
    let all = format!("#{:08x}", u32::from_be_bytes(color));
    all.strip_suffix("ff").unwrap_or(&all).into()
}

/// The names of all its sprites.
pub fn sprites(font: &Font<'_>) -> impl Iterator<Item = String> {
    font.glyphs.iter().flat_map(|glyph| {
        (0..2)
            .filter(|&layer| glyph.layers[layer])
            .map(|layer| Font::sprite_name(font.name, glyph.character, layer))
    })
}

fn verify(blob: &Blob, id: Id) -> Result<()> {
    let font: Font = blob.get(id)?;
    deckle_runtime::format::check_font(&font)?;
    sprites(&font).try_for_each(|name| blob.require::<Sprite>(name).map(drop))
}
