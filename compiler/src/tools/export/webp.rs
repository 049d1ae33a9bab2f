//! Pages as WebP files.

use std::path::Path;

use webp::{Encoder, WebPConfig};

use crate::picture::Bitmap;

/// The longest side that the format has room for.
pub const MAX_SIDE: u32 = 16_383;

/// Ends each file, as its XMP, by which a later export knows it.
const MARK: &[u8] = br#"<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Deckle"/>"#;

pub fn is_ours(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| bytes.ends_with(MARK))
}

/// Encodes straight RGBA, with loss if there is a `quality`. Alpha is always exact.
pub fn encode(page: &Bitmap, quality: Option<u8>) -> Option<Vec<u8>> {
    let mut config = WebPConfig::new().ok()?;
    // The colour under clear pixels keeps edges clean in an engine that filters straight alpha.
    (config.lossless, config.exact) = (quality.is_none().into(), 1);
    // Without loss, these two say how hard it tries. More takes several times as long for a few percent.
    (config.quality, config.method) = quality.map_or((25.0, 1), |quality| (quality.into(), 2));
    let file = Encoder::from_rgba(&page.pixels, page.size[0], page.size[1]).encode_advanced(&config).ok()?;

    // Only the extended layout may have XMP.
    const ALPHA: u8 = 0x10;
    const XMP: u8 = 0x04;
    let chunks = file.get(12..)?;
    let image = if chunks.starts_with(b"VP8X") { chunks.get(18..)? } else { chunks };
    let [width, height] = page.size.map(|side| (side - 1).to_le_bytes());
    let header = [&[ALPHA | XMP, 0, 0, 0], &width[..3], &height[..3]].concat();
    let chunk = |tag: &[u8], body: &[u8]| [tag, &(body.len() as u32).to_le_bytes(), body].concat();
    Some(chunk(b"RIFF", &[b"WEBP", &*chunk(b"VP8X", &header), image, &chunk(b"XMP ", MARK)].concat()))
}

const _: () = assert!(MARK.len().is_multiple_of(2), "a chunk of odd length would need padding");
