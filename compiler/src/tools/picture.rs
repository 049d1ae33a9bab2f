//! Sprites as pictures, and pictures as PNG files.

use deckle_runtime::format::{MAX_SIDE, Tier};
use deckle_runtime::output::Mark;
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Card, Error, Result, Sprite};
use image::RgbaImage;
use png::{DeflateCompression, Filter};

/// That of each PNG that the tools write.
pub const MARK: Mark = Mark::png(b"Software\0Deckle");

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

/// For files that are looked at, and not shipped.
pub fn quick_png(picture: &RgbaImage) -> Vec<u8> {
    png(picture, picture.width(), DeflateCompression::FdeflateUltraFast, Filter::Up, None)
}

/// Encodes whole rows of RGBA, at least one.
pub fn png(
    pixels: &[u8],
    width: u32,
    compression: DeflateCompression,
    filter: Filter,
    dpi: Option<[f64; 2]>,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, (pixels.len() / 4 / width as usize) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_deflate_compression(compression);
    encoder.set_filter(filter);
    encoder.set_pixel_dims(dpi.map(|dpi| {
        let [xppu, yppu] = dpi.map(|dots| (dots / 0.0254).round() as u32);
        png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter }
    }));
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.expect("whole rows encode, and memory takes every write");
    MARK.stamp(bytes)
}
