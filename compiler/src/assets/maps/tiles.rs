//! The job that makes one picture of a map into a sprite: a pyramid of tiers, each cut into tiles.

use deckle_runtime::Filter;
use serde::Serialize;

use crate::config::maps::MapRule;
use crate::config::{Compression, Reading, SpriteSettings};
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::svg::{BlockPainter, Drawing};
use crate::formats::{self, Format};
use crate::job::bake::tiles::{Blocks, Tiler};
use crate::job::{Content, Context, Job};
use crate::picture::{Bitmap, Picture, check_size, whole_pixels};
use crate::store::{BakedSprite, BakedTier};

/// The side of a tile. A view shows the same part of a map at any size, and so twice as many texels
/// across of a denser one, which gets tiles twice as large.
const TILE: u32 = 128;
/// Sixteen of these take 64 MiB, and about as much again for each level of groups with opacity or clips.
const BLOCKS: Blocks = Blocks { side: 1024, at_once: 16 };
/// A filter is drawn for up to 25 times the area of a block.
const FILTERED_BLOCKS: Blocks = Blocks { side: 512, at_once: 2 };
/// The most pixels in a tier of a drawing that is held whole, for the smaller ones to be made from.
const MAX_HELD: u64 = 2048 * 2048;

/// All that a picture's sprite depends on, beside the picture.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Cutting {
    pub tile: u32,
    scale: f32,
    density: u32,
    filter: Filter,
    compression: Compression,
    quality: u8,
    allow_unsupported: bool,
}

impl Cutting {
    /// `scale` is in pixels of the map for each of the file's, and `density` is for drawings.
    pub fn new(content: &Content, rule: &MapRule, file: &File, scale: f32, density: u32) -> Self {
        let atlas = &content.config.atlas;
        let is_dense = if Format::Svg.has(file) { density >= 2 } else { scale <= 0.5 };
        let fitting = 1 << (atlas.page / 4 * 4).saturating_sub(2).max(2).ilog2();
        let tile = (TILE << u32::from(is_dense)).min(fitting);
        let (filter, compression) =
            (rule.filter.or(atlas.filter).unwrap_or_default(), rule.compression.unwrap_or(atlas.compression));
        Self {
            tile,
            scale,
            density,
            filter,
            compression,
            quality: rule.quality.unwrap_or(atlas.quality()),
            allow_unsupported: rule.allow_unsupported,
        }
    }

    pub fn job(self, name: String, file: &File) -> Job<'_> {
        Job::new(name.clone(), &file.path, &self, move |cx| self.cut(cx, &name, file))
    }

    fn cut(self, cx: &Context<'_>, name: &str, file: &File) -> Result<(), Fault> {
        let settings = SpriteSettings {
            stream: true,
            compression: self.compression,
            quality: self.quality,
            filter: self.filter,
            ..SpriteSettings::default()
        };
        let (art, tiler) = (
            formats::picture(cx, file, Reading::allowing(self.allow_unsupported))?,
            cx.tiler(self.tile, &settings),
        );
        let size = whole_pixels(art.size().map(|side| side * self.scale));
        let (mut tiers, rest) = match art.as_a::<Drawing>() {
            Some(drawing) => {
                let finest = size.map(|side| f64::from(side) * f64::from(self.density));
                let help =
                    "give it a lower `density` or `scale`, or split it into layers that lie side by side";
                check_size(finest).map_err(|cause| file.fault(cause).help(help))?;
                self.vector_tiers(&tiler, drawing, finest.map(|side| side as u32), &settings)?
            }
            None => {
                let own = art.size().map(|side| side as u32);
                (Vec::new(), self.bitmap_tiers(&tiler, &*art.draw(own, &settings)?)?)
            }
        };
        let (smaller, stand_in) = rest;
        tiers.extend(smaller);
        cx.baked(BakedSprite {
            name: name.into(),
            size,
            pivot: [0.0; 2],
            nine_slice: None,
            filter: self.filter,
            group: None,
            tiers,
            stand_in: Some(stand_in),
        });
        Ok(())
    }

    /// The tiers that are drawn block by block, and those that are made from the first small one.
    fn vector_tiers(
        self,
        tiler: &Tiler<'_>,
        drawing: &Drawing,
        finest: [u32; 2],
        settings: &SpriteSettings<'_>,
    ) -> Result<(Vec<BakedTier>, Pyramid), Fault> {
        let mut sizes = std::iter::successors(Some(finest), |&size| Some(half(size)));
        let is_large = |size: &[u32; 2]| u64::from(size[0]) * u64::from(size[1]) > MAX_HELD;
        let (large, small) =
            (sizes.clone().take_while(is_large), sizes.find(|size| !is_large(size)).unwrap_or(finest));
        let blocks = if drawing.has_filters() { FILTERED_BLOCKS } else { BLOCKS };
        let tier = |size: [u32; 2]| {
            let painter = BlockPainter::new(drawing, size, blocks.side)?;
            tiler.tier(size, blocks, |block| painter.paint(block, settings))
        };
        let (drawn, rest) = rayon::join(
            || large.map(tier).collect::<Result<Vec<_>, Fault>>(),
            || self.bitmap_tiers(tiler, &*drawing.draw(small, settings)?),
        );
        Ok((drawn?, rest?))
    }

    /// `bitmap` and its halves, down to one tile, which is also the stand-in.
    fn bitmap_tiers(self, tiler: &Tiler<'_>, bitmap: &Bitmap) -> Result<Pyramid, Fault> {
        if bitmap.size.iter().all(|&side| side <= self.tile) {
            return Ok((vec![tiler.whole(bitmap.clone())?], tiler.whole(bitmap.clone())?));
        }
        let (own, rest) = rayon::join(
            || tiler.tier(bitmap.size, BLOCKS, |block| Ok(bitmap.crop(block))),
            || self.bitmap_tiers(tiler, &bitmap.scaled(half(bitmap.size), Filter::Linear, false)),
        );
        let (mut tiers, stand_in) = rest?;
        tiers.insert(0, own?);
        Ok((tiers, stand_in))
    }
}

/// Tiers, largest first, and their stand-in.
type Pyramid = (Vec<BakedTier>, BakedTier);

fn half(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(2))
}
