//! Sprites as pictures.

use deckle_runtime::format::{MAX_SIDE, Tier};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Card, Error, Result, Sprite};
use image::RgbaImage;

/// The sprite that has the pixels of the card or other sprite `name`: with the row's own values in its live text,
/// or, if it is to be `blank`, with nothing there.
pub fn sprite<'a>(blob: &'a Blob, name: &str, blank: bool) -> Result<Sprite<'a>> {
    let own = name.strip_suffix(&Card::without_figure("")).unwrap_or(name);
    let card = if blank { blob.find::<Card>(own)? } else { None };
    blob.require(card.map_or(name.into(), |card| card.blank(name)))
}

/// One tier of a sprite, or its smallest if it has fewer: untrimmed, with straight alpha.
pub fn of_tier(blob: &Blob, sprite: &Sprite<'_>, tier: usize, decoder: &mut Decoder) -> Result<RgbaImage> {
    let empty = Tier { size: sprite.size.map(|side| side.clamp(1, MAX_SIDE)), pieces: Vec::new() };
    let tier = sprite.tiers.get(tier).or(sprite.tiers.last()).unwrap_or(&empty);
    let picture = RgbaImage::from_raw(tier.size[0], tier.size[1], decoder.tier(blob, tier)?);
    picture
        .filter(|picture| !picture.is_empty())
        .ok_or_else(|| Error::Damaged(format!("`{}` has no size", sprite.name)))
}
