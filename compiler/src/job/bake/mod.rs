//! Draws a picture at each tier, trims it, and cuts it to fit a page.

mod layers;
pub mod tiles;

use std::borrow::Cow;

use deckle_runtime::Filter;
use deckle_runtime::format::{Codec, Encoding, Rect};

use crate::config::{Atlas, Compression, Resize, SpriteSettings};
use crate::faults::Fault;
use crate::job::Job;
use crate::picture::codecs::{self, CodecOptions};
use crate::picture::{Alpha, Bitmap, Picture, bc7, check_size, cut, trim, whole_pixels};
use crate::store::{BakedImage, BakedPiece, BakedSprite, BakedTier, Chunking, Store};

/// The longest side of a streamed sprite's stand-in: a few microseconds' decoding.
const STAND_IN_SIDE: u32 = 40;

pub fn sprite(
    name: &str,
    picture: &dyn Picture,
    settings: &SpriteSettings<'_>,
    atlas: &Atlas,
    store: &Store,
    job: &Job<'_>,
) -> Result<BakedSprite, Fault> {
    let (size, sizes) = sizes(picture.size(), settings).map_err(|cause| {
        job.fault(format!("`{name}` {cause}"))
            .help("give it a smaller `height` or `scale` in a [[sprites]] rule")
    })?;
    if let Some([left, top, right, bottom]) = settings.nine_slice
        && (left.saturating_add(right) > size[0] || top.saturating_add(bottom) > size[1])
    {
        let cause =
            format!("the `nine_slice` edges of `{name}` overlap: it is {} by {} pixels", size[0], size[1]);
        return Err(job
            .fault(cause)
            .help("give [left, top, right, bottom] in pixels of the sprite as resized"));
    }

    let baker = Baker::new(settings, atlas, store);
    let (mut tiers, mut stand_in) = (Vec::new(), None);
    for (index, &tier_size) in sizes.iter().enumerate() {
        let has_stand_in = settings.stream && index + 1 == sizes.len();
        let layers = if settings.compression == Compression::Bc7 {
            None
        } else {
            picture.layers(tier_size, settings)?
        };
        // Put together, layers no longer say where their text is.
        let whole_baker = Baker { lossy: baker.lossy.filter(|_| layers.is_none()), ..baker };
        let stack = layers.map(|layers| baker.stack(tier_size, &layers)).transpose()?.flatten();
        if stack.is_some() && !has_stand_in {
            tiers.extend(stack);
            continue;
        }
        let bitmap = picture.draw(tier_size, settings)?;
        let shown = baker.shown(&bitmap);
        if index == 0 && shown.is_none() {
            break;
        }
        if has_stand_in {
            let shrink = (f64::from(STAND_IN_SIDE) / f64::from(tier_size[0].max(tier_size[1]))).min(1.0);
            let twin = picture.twin().map(|twin| twin.draw(tier_size, settings)).transpose()?;
            let small = twin
                .as_ref()
                .unwrap_or(&bitmap)
                .draw(whole_pixels(tier_size.map(|side| f64::from(side) * shrink)), settings)?;
            stand_in = Some(baker.tier(baker.shown(&small), small)?);
        }
        tiers.push(stack.map_or_else(|| whole_baker.tier(shown, bitmap), Ok)?);
    }
    Ok(BakedSprite {
        name: name.into(),
        size,
        pivot: settings.pivot,
        nine_slice: settings.nine_slice,
        filter: settings.filter,
        group: settings.group.clone(),
        tiers,
        stand_in,
    })
}

/// The logical size and the tiers' sizes of a picture whose `own` size this is, or why it is too large.
pub fn sizes(own: [f32; 2], settings: &SpriteSettings<'_>) -> Result<([u32; 2], Vec<[u32; 2]>), String> {
    let exact = logical_size(own, settings.resize);
    check_size(exact.map(|side| side.round() * f64::from(settings.density)))?;
    Ok((whole_pixels(exact), tier_sizes(whole_pixels(exact), settings)))
}

fn logical_size(own: [f32; 2], resize: Resize) -> [f64; 2] {
    let own = own.map(f64::from);
    let scale = match resize {
        Resize::Scale(scale) => f64::from(scale),
        Resize::Width(width) => f64::from(width) / own[0],
        Resize::Height(height) => f64::from(height) / own[1],
        Resize::Both(size) => return size.map(f64::from),
    };
    own.map(|side| side * scale)
}

/// Largest first: the denser tier if there is one, the logical size, and then its halves.
fn tier_sizes(size: [u32; 2], settings: &SpriteSettings<'_>) -> Vec<[u32; 2]> {
    let halves = (0..settings.tiers).map(|tier| 0.5f64.powi(tier as i32));
    let scales = std::iter::once(f64::from(settings.density)).chain(halves);
    let mut sizes: Vec<_> =
        scales.map(|scale| whole_pixels(size.map(|side| f64::from(side) * scale))).collect();
    sizes.dedup();
    sizes
}

struct Baker<'a> {
    settings: &'a SpriteSettings<'a>,
    atlas: &'a Atlas,
    store: &'a Store,
    /// The quality at which paintings may be stored with loss.
    lossy: Option<u8>,
}

impl<'a> Baker<'a> {
    fn new(settings: &'a SpriteSettings<'a>, atlas: &'a Atlas, store: &'a Store) -> Self {
        // Data and pixel art stay exact.
        let is_lossy =
            settings.compression == Compression::Lossy && !settings.raw && settings.filter == Filter::Linear;
        Self { settings, atlas, store, lossy: is_lossy.then_some(settings.quality) }
    }

    /// The part of `bitmap` to keep; `None` if it is all clear.
    fn shown(&self, bitmap: &Bitmap) -> Option<Rect> {
        let all = Rect::new([0, 0], bitmap.size);
        if self.settings.raw {
            return Some(all);
        }
        trim::visible(bitmap).map(|visible| if self.settings.trim { visible } else { all })
    }

    fn tier(&self, shown: Option<Rect>, mut bitmap: Cow<'_, Bitmap>) -> Result<BakedTier, Fault> {
        let size = bitmap.size;
        // Data stays exact whatever the compression.
        let encoding = match (self.settings.raw, self.settings.compression, bitmap.alpha) {
            (true, _, Alpha::Straight) => Encoding::Raw,
            (false, Compression::Bc7, _) => Encoding::Bc7,
            (_, _, Alpha::Premultiplied) => Encoding::Premultiplied,
            (_, _, Alpha::Straight) => Encoding::Straight,
        };
        // A thin line can fade away at a small tier; one clear pixel keeps the tier drawable.
        let shown = shown.unwrap_or(Rect::new([0, 0], [1, 1]));
        let mut pieces = Vec::new();
        for (rect, joined) in cut::pieces(shown, encoding, self.atlas) {
            let mut part = match &mut bitmap {
                Cow::Owned(all) if rect.size() == size => {
                    Bitmap { pixels: std::mem::take(&mut all.pixels), ..*all }
                }
                _ => bitmap.crop(rect),
            };
            if encoding == Encoding::Straight {
                trim::clear_hidden_colour(&mut part.pixels);
            }
            let chunking = if self.settings.stream { Chunking::Streamed } else { Chunking::Shared };
            let options = CodecOptions { lossy: self.lossy, is_alone: chunking.is_alone(part.pixels.len()) };
            let (codec, bytes) = match encoding {
                Encoding::Bc7 => {
                    (Codec::Plain, bc7::encode(&part, cut::border(rect.size(), encoding, self.atlas)))
                }
                _ => codecs::encode(part, options),
            };
            let chunking = if options.is_alone && codec != Codec::Plain {
                chunking.max(Chunking::Own)
            } else {
                chunking
            };
            let encoding = if codec == Codec::Jpeg { Encoding::Premultiplied } else { encoding };
            let (key, pending) = self.store.add_image(bytes, codec, chunking)?;
            let image = BakedImage { key, size: rect.size(), encoding, codec };
            pieces.push(BakedPiece { image, layers: Vec::new(), offset: [rect.x, rect.y], joined, pending });
        }
        Ok(BakedTier { size, pieces })
    }
}
