//! What one sprite is at one of an export's scales.

use deckle_runtime::format::{Image, MAX_SIDE, Piece, Rect, Tier};
use deckle_runtime::map::Map;
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Filter, Id, Result, Sprite};

use super::Source;
use crate::Fault;
use crate::picture::{Alpha, Bitmap};
use crate::tools::Error;

/// 1, and each other scale at which some sprite has a tier. The pictures of maps and materials add
/// none: their tiers go down to a few pixels, and nobody asked for them.
pub fn scales(blob: &Blob, sprites: &[Sprite<'_>]) -> Result<Vec<f64>> {
    let mut scales = vec![1.0];
    let maps = (0..blob.count::<Map>()).map(|id| Ok(format!("{}#", blob.name_of::<Map>(id)?)));
    let prefixes = maps.chain([Ok(".".into())]).collect::<Result<Vec<_>>>()?;
    let counts = |sprite: &&Sprite<'_>| {
        sprite.tiers.len() > 1 && !prefixes.iter().any(|prefix| sprite.name.starts_with(prefix))
    };
    // Tiers are whole pixels, so a small sprite's density is known only roughly; large ones go first.
    let mut sprites: Vec<_> = sprites.iter().filter(counts).collect();
    sprites.sort_by_key(|sprite| std::cmp::Reverse(sprite.size[0].max(sprite.size[1])));
    for sprite in sprites {
        let Some(own) = sprite.tiers.iter().position(|tier| tier.size == sprite.size) else { continue };
        let halves = (1..sprite.tiers.len() - own).map(|halvings| 0.5f64.powi(halvings as i32));
        let ratio = f64::from(sprite.tiers[0].size[0]) / f64::from(sprite.size[0].max(1));
        let roundest = [1.0, 2.0, 4.0, 10.0, 100.0].map(|parts| (ratio * parts).round() / parts);
        let density = scales
            .iter()
            .copied()
            .chain(roundest)
            .find(|&scale| size_at(sprite, scale) == sprite.tiers[0].size);
        scales.extend(halves.chain(density));
        scales.sort_by(f64::total_cmp);
        scales.dedup();
    }
    Ok(scales)
}

fn size_at(sprite: &Sprite<'_>, scale: f64) -> [u32; 2] {
    crate::picture::whole_pixels(sprite.size.map(|side| f64::from(side) * scale))
}

/// Every sprite at one scale, since a game loads the atlas of only one.
pub fn at_scale<'a>(blob: &Blob, sprites: &'a [Sprite<'a>], scale: f64) -> Result<Vec<Frame<'a>>, Error> {
    let frame = |sprite: &'a Sprite<'a>| {
        let size = size_at(sprite, scale);
        if size[0].max(size[1]) > MAX_SIDE {
            let cause = format!(
                "would be {} by {} pixels at {scale}x, and fit no page of {MAX_SIDE}",
                size[0], size[1]
            );
            return Err(Fault::new(sprite.name, cause)
                .help("shrink it, or lower the highest `density`")
                .into());
        }
        Ok(Frame::new(blob, sprite, size)?)
    };
    sprites.iter().map(frame).collect()
}

pub struct Frame<'a> {
    pub sprite: &'a Sprite<'a>,
    /// The untrimmed size at this scale.
    pub size: [u32; 2],
    /// The part of that which goes on the page.
    pub crop: Rect,
    /// The tier that it comes from. One of another size is resampled, as an atlas has one scale.
    tier: usize,
}

/// Frames with equal keys have equal pixels. Keys sort as the blob's chunks do.
pub type Key = (Vec<(Id, [u32; 2])>, Option<([[u32; 2]; 3], bool)>);

impl<'a> Frame<'a> {
    fn new(blob: &Blob, sprite: &'a Sprite<'a>, size: [u32; 2]) -> Result<Self> {
        let tier = sprite
            .tiers
            .iter()
            .rposition(|tier| tier.size[0] >= size[0] && tier.size[1] >= size[1])
            .unwrap_or(0);
        let mut frame = Self { sprite, size, crop: Rect::new([0, 0], [1, 1]), tier };
        if sprite.nine_slice.is_some() {
            // Neither engine slices a trimmed frame rightly.
            frame.crop = Rect::new([0, 0], size);
        } else if let Some(source) = sprite.tiers.get(tier) {
            // A map's clear tiles are left out, so any piece may be the outermost.
            let placed = |piece: &Piece| Ok((piece.offset, blob.get::<Image>(piece.image)?.rect.size()));
            let pieces = source.pieces.iter().map(placed).collect::<Result<Vec<_>>>()?;
            let [[x, width], [y, height]] = [0, 1].map(|axis| {
                let ratio = f64::from(size[axis]) / f64::from(source.size[axis].max(1));
                // Resampling spreads a pixel over its neighbours.
                let spread = if source.size == size { 0.0 } else { (ratio / 2.0).max(1.0) };
                let start = pieces.iter().map(|(at, _)| at[axis]).min().unwrap_or(0);
                let end =
                    pieces.iter().map(|(at, size)| at[axis].saturating_add(size[axis])).max().unwrap_or(0);
                let from = ((f64::from(start) * ratio - spread) as u32).min(size[axis] - 1);
                let to = (f64::from(end) * ratio + spread).ceil() as u32;
                [from, to.clamp(from + 1, size[axis]) - from]
            });
            frame.crop = Rect { x, y, width, height };
        }
        Ok(frame)
    }

    pub fn key(&self) -> Key {
        let source = self.sprite.tiers.get(self.tier);
        let source_size = source.map_or(self.size, |tier| tier.size);
        let as_stored = source_size == self.size && self.sprite.nine_slice.is_none();
        let [x, y] = if as_stored { [self.crop.x, self.crop.y] } else { [0, 0] };
        let piece = |piece: &Piece| (piece.image, [piece.offset[0] - x, piece.offset[1] - y]);
        let pieces = source.iter().flat_map(|tier| &tier.pieces).map(piece).collect();
        (
            pieces,
            (!as_stored).then_some((
                [source_size, self.size, self.crop.size()],
                self.sprite.filter == Filter::Nearest,
            )),
        )
    }

    /// The cropped pixels, with straight alpha.
    pub fn pixels(&self, source: &Source<'_>, decoder: &mut Decoder) -> Result<Bitmap> {
        if let Some(tier) = self.sprite.tiers.get(self.tier).filter(|tier| tier.size == self.size) {
            let Rect { x, y, .. } = self.crop;
            let moved =
                |piece: &Piece| Piece { offset: [piece.offset[0] - x, piece.offset[1] - y], ..*piece };
            let tier = Tier { size: self.crop.size(), pieces: tier.pieces.iter().map(moved).collect() };
            return Ok(Bitmap {
                size: tier.size,
                alpha: Alpha::Straight,
                pixels: decoder.tier(source.blob, &tier)?,
            });
        }
        let stored = source.pixels(self.sprite, self.tier, decoder)?;
        Ok(stored.scaled(self.size, self.sprite.filter, self.is_raw(source.blob)?).crop(self.crop).straight())
    }

    /// Whether its channels are data, which must stay as they are.
    pub fn is_raw(&self, blob: &Blob) -> Result<bool> {
        let Some(piece) = self.sprite.tiers.first().and_then(|tier| tier.pieces.first()) else {
            return Ok(false);
        };
        Ok(blob.get::<Image>(piece.image)?.encoding == deckle_runtime::format::Encoding::Raw)
    }
}
