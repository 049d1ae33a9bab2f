//! Draws one page of an export, and encodes it.

use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Filter, Result};
use png::DeflateCompression;

use super::frames::Frame;
use super::layout::Page;
use super::{PageImage, Source, webp};
use crate::Fault;
use crate::config::Compression;
use crate::pack::plain;
use crate::picture::{Alpha, Bitmap, edges};
use crate::tools::{Error, picture};

/// The most pixels that get the slower compression: at about 35 million a second on each core, they
/// make nobody wait.
const THOROUGH_PIXELS: u64 = 32 << 20;

/// The page, and [`Filter::Nearest`] if it has data or pixel art, which no loss may touch.
pub fn draw(source: &Source<'_>, frames: &[Frame<'_>], page: &Page<'_>) -> Result<(Bitmap, Filter)> {
    let (mut sheet, mut decoder) = (Bitmap::clear(page.size, Alpha::Straight), Decoder::default());
    let (stride, mut is_exact) = (sheet.stride(), false);
    for (corner, twins) in &page.cells {
        let frame = &frames[twins[0]];
        let mut picture = frame.pixels(source, &mut decoder)?;
        let is_raw = frame.is_raw(source.blob)?;
        is_exact |= is_raw || frame.sprite.filter == Filter::Nearest;
        if !is_raw {
            edges::bleed(&mut picture);
        }
        let border = plain::border(picture.size, &source.atlas);
        let cell = &mut sheet.pixels[corner[1] as usize * stride + corner[0] as usize * 4..];
        for (row, to) in
            picture.pixels.chunks_exact(picture.stride()).zip(cell.chunks_mut(stride).skip(border[1].into()))
        {
            to[usize::from(border[0]) * 4..][..row.len()].copy_from_slice(row);
        }
        crate::picture::cut::extrude(picture.size, border, cell, stride);
    }
    Ok((sheet, if is_exact { Filter::Nearest } else { Filter::Linear }))
}

/// Makes files of an export's pictures.
#[derive(Clone, Copy)]
pub struct Encoder {
    pub image: PageImage,
    pub compression: DeflateCompression,
    /// At which a WebP may lose.
    pub quality: Option<u8>,
    /// Across and down.
    pub dpi: Option<[f64; 2]>,
}

impl Encoder {
    /// For pictures of these `sizes`.
    pub fn new(Source { atlas, style, .. }: &Source<'_>, sizes: impl Iterator<Item = [u32; 2]>) -> Self {
        let pixels: u64 = sizes.map(|[width, height]| u64::from(width) * u64::from(height)).sum();
        Self {
            image: style.image,
            compression: DeflateCompression::Level(if pixels <= THOROUGH_PIXELS { 4 } else { 2 }),
            quality: (atlas.compression == Compression::Lossy).then(|| atlas.quality()),
            dpi: None,
        }
    }

    /// The bytes of the file at `path`. What is drawn with [`Filter::Nearest`] stays exact.
    pub fn encode(&self, path: &str, sheet: &Bitmap, filter: Filter) -> Result<Vec<u8>, Error> {
        if self.image == PageImage::Png {
            return Ok(self.png(sheet));
        }
        webp::encode(sheet, self.quality.filter(|_| filter == Filter::Linear)).ok_or_else(|| {
            let cause = format!("cannot be a WebP, which has at most {} pixels along a side", webp::MAX_SIDE);
            Fault::new(path, cause).help("export it as PNG").into()
        })
    }

    fn png(&self, sheet: &Bitmap) -> Vec<u8> {
        use png::Filter::{NoFilter, Paeth, Up};
        // Flat art compresses best as it is and painted art as differences; a few strips tell which this is.
        let strips: Vec<u8> =
            sheet.pixels.chunks(sheet.stride() * 8).skip(2).step_by(32).flatten().copied().collect();
        let encode =
            |pixels: &[u8], filter| picture::png(pixels, sheet.size[0], self.compression, filter, self.dpi);
        let size = |&filter: &png::Filter| if strips.is_empty() { 0 } else { encode(&strips, filter).len() };
        encode(&sheet.pixels, [NoFilter, Up, Paeth].into_iter().min_by_key(size).unwrap_or_default())
    }
}
