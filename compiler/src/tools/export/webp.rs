//! Pages as WebP files.

use std::path::Path;

use deckle_runtime::format::checksum;
use webp::{Encoder, WebPConfig};

use crate::picture::Bitmap;

/// The longest side that the format has room for.
pub const MAX_SIDE: u32 = 16_383;

/// The XMP that ends a file after these `chunks`, by which a later export knows it. It has their checksum,
/// since an editor may keep the XMP of a file that it changes. Its length is even, so it needs no padding.
fn mark(chunks: &[u8]) -> Vec<u8> {
    let xmp = format!(r#"<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Deckle, {:016x}"/>"#, checksum(chunks));
    chunk(b"XMP ", xmp.as_bytes())
}

fn chunk(tag: &[u8], body: &[u8]) -> Vec<u8> {
    [tag, &(body.len() as u32).to_le_bytes(), body].concat()
}

pub fn is_ours(path: &Path) -> bool {
    let file = std::fs::read(path).unwrap_or_default();
    file.get(12..file.len().saturating_sub(mark(&[]).len()))
        .is_some_and(|chunks| file.ends_with(&mark(chunks)))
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
    let chunks = [&chunk(b"VP8X", &header), image].concat();
    Some(chunk(b"RIFF", &[b"WEBP", &*chunks, &mark(&chunks)].concat()))
}
