//! Stores a tier as its layers, so that one which many pictures have is kept once.

use deckle_runtime::format::{Codec, Encoding, MAX_LAYERS, Rect};

use super::Baker;
use crate::discover::hash;
use crate::faults::Fault;
use crate::picture::codecs::{self, CodecOptions};
use crate::picture::{Layer, cut, trim};
use crate::store::{BakedImage, BakedLayer, BakedPiece, BakedTier, Chunking, Key};

impl Baker<'_> {
    /// The tier of `size` that `layers` make; `None` if it has to be stored whole.
    pub(super) fn stack(&self, size: [u32; 2], layers: &[Layer<'_>]) -> Result<Option<BakedTier>, Fault> {
        let encoding = Encoding::Premultiplied;
        if layers.len() > MAX_LAYERS / trim::MOST_PARTS {
            return Ok(None);
        }
        let mut parts = Vec::new();
        for layer in layers {
            let moved = |part: BakedLayer| BakedLayer {
                rect: Rect::new([part.rect.x + layer.at[0], part.rect.y + layer.at[1]], part.rect.size()),
                ..part
            };
            parts.extend(self.parts(layer)?.into_iter().map(moved));
        }
        let Some(visible) = parts.iter().map(|part| part.rect).reduce(union) else { return Ok(None) };
        let shown = if self.settings.trim { visible } else { Rect::new([0, 0], size) };
        if shown.width.max(shown.height) > cut::page(self.atlas, encoding) {
            return Ok(None);
        }
        for BakedLayer { rect, .. } in &mut parts {
            (rect.x, rect.y) = (rect.x - shown.x, rect.y - shown.y);
        }
        let image =
            BakedImage { key: Key::of_layers(&parts), size: shown.size(), encoding, codec: Codec::Plain };
        let piece = BakedPiece {
            image,
            layers: parts,
            offset: [shown.x, shown.y],
            joined: [false; 4],
            pending: None,
        };
        Ok(Some(BakedTier { size, pieces: vec![piece] }))
    }

    /// What shows of a layer, from its own corner. Only the first picture that has it codes it.
    fn parts(&self, Layer { bitmap, is_crisp, hash, .. }: &Layer<'_>) -> Result<Vec<BakedLayer>, Fault> {
        let options = CodecOptions { lossy: self.lossy.filter(|_| !is_crisp), is_alone: true };
        let part = |rect: Rect| {
            let (codec, bytes) = codecs::encode(bitmap.crop(rect), options);
            Ok(BakedLayer { rect, codec, key: self.store.add_image(bytes, codec, Chunking::Layer)?.0 })
        };
        let recipe =
            hash::of_value(&(hash.get_or_init(|| hash::of_bytes(&bitmap.pixels)), bitmap.size, options));
        self.store.layer(recipe, || trim::parts(bitmap).into_iter().map(part).collect())
    }
}

fn union(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    Rect {
        x,
        y,
        width: (a.x + a.width).max(b.x + b.width) - x,
        height: (a.y + a.height).max(b.y + b.height) - y,
    }
}
