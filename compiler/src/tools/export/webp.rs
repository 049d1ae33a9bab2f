//! Pages as WebP files.

use deckle_runtime::output::seal;
use webp::{Encoder, WebPConfig};

use crate::discover::exported::APP;
use crate::picture::Bitmap;

/// The longest side that the format has room for.
pub const MAX_SIDE: u32 = 16_383;

fn chunk(tag: &[u8], body: &[u8]) -> Vec<u8> {
    [tag, &(body.len() as u32).to_le_bytes(), body].concat()
}

/// The file of these `chunks`, and of XMP that seals it.
fn sealed(chunks: &[&[u8]]) -> Vec<u8> {
    // The whole is of an even length, so it needs no padding.
    let (open, close) = (format!(r#"<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{APP}"#), br#"" />"#);
    let rest = seal(&[], &[]).len() + close.len();
    let xmp = chunk(b"XMP ", &[open.as_bytes(), &vec![0; rest]].concat());
    let mut file = chunk(b"RIFF", &[&[&b"WEBP"[..]], chunks, &[&xmp]].concat().concat());
    file.truncate(file.len() - rest);
    file.extend(seal(&file, close).bytes().chain(*close));
    file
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
    Some(sealed(&[&chunk(b"VP8X", &header), image]))
}
