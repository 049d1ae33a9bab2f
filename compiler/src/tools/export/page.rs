//! Draws one page of an export, and encodes it.

use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Filter, Result};

use super::frames::Frame;
use super::layout::Page;
use super::{PageImage, Source, webp};
use crate::Fault;
use crate::config::Compression;
use crate::pack::pages;
use crate::picture::{Alpha, Bitmap, edges};
use crate::tools::{Error, png};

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
        let border = pages::border(picture.size, &source.atlas);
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
    /// At which a WebP may lose.
    pub quality: Option<u8>,
    /// Across and down.
    pub dpi: Option<[f64; 2]>,
}

impl Encoder {
    pub fn new(Source { atlas, style, .. }: &Source<'_>) -> Self {
        Self {
            image: style.image,
            quality: (atlas.compression == Compression::Lossy).then(|| atlas.quality()),
            dpi: None,
        }
    }

    /// The bytes of the file at `path`. What is drawn with [`Filter::Nearest`] stays exact.
    pub fn encode(&self, path: &str, sheet: &Bitmap, filter: Filter) -> Result<Vec<u8>, Error> {
        if self.image == PageImage::Png {
            return Ok(png::encode(&sheet.pixels, sheet.size[0], self.dpi));
        }
        webp::encode(sheet, self.quality.filter(|_| filter == Filter::Linear)).ok_or_else(|| {
            let cause = format!("cannot be a WebP, which has at most {} pixels along a side", webp::MAX_SIDE);
            Fault::new(path, cause).help("export it as PNG").into()
        })
    }
}
