//! Draws one page of an export, and encodes it.

use deckle_runtime::pixels::Decoder;
use deckle_runtime::pixels::extrude;
use deckle_runtime::{Blob, Result};
use png::{DeflateCompression, Filter};

use super::frames::Frame;
use super::layout::Page;
use crate::config::Atlas;
use crate::pack::plain;
use crate::picture::{Alpha, Bitmap, trim};
use crate::tools::picture;

/// The most pixels that get the slower compression: at about 20 million a second on each core, they
/// make nobody wait.
const THOROUGH_PIXELS: u64 = 32 << 20;

/// How hard to compress each of `pages`.
pub fn compression(pages: &[Page<'_>]) -> DeflateCompression {
    let pixels: u64 = pages.iter().map(|page| u64::from(page.size[0]) * u64::from(page.size[1])).sum();
    DeflateCompression::Level(if pixels <= THOROUGH_PIXELS { 6 } else { 3 })
}

/// The page, and whether it has data or pixel art, which no loss may touch.
pub fn draw(blob: &Blob, frames: &[Frame<'_>], page: &Page<'_>, atlas: &Atlas) -> Result<(Bitmap, bool)> {
    let (mut sheet, mut decoder) = (Bitmap::clear(page.size, Alpha::Straight), Decoder::default());
    let (stride, mut is_exact) = (sheet.stride(), false);
    for (corner, twins) in &page.cells {
        let frame = &frames[twins[0]];
        let mut picture = frame.pixels(blob, &mut decoder)?;
        let is_raw = frame.is_raw(blob)?;
        is_exact |= is_raw || frame.sprite.filter == deckle_runtime::Filter::Nearest;
        if !is_raw {
            bleed(&mut picture);
        }
        let border = plain::border(picture.size, atlas);
        let cell = &mut sheet.pixels[corner[1] as usize * stride + corner[0] as usize * 4..];
        for (row, to) in
            picture.pixels.chunks_exact(picture.stride()).zip(cell.chunks_mut(stride).skip(border[1].into()))
        {
            to[usize::from(border[0]) * 4..][..row.len()].copy_from_slice(row);
        }
        extrude(picture.size, border, cell, stride);
    }
    Ok((sheet, is_exact))
}

pub fn png(sheet: &Bitmap, compression: DeflateCompression) -> Vec<u8> {
    // Flat art compresses best as it is and painted art as differences; a few strips tell which this is.
    let strips: Vec<u8> =
        sheet.pixels.chunks(sheet.stride() * 8).skip(2).step_by(32).flatten().copied().collect();
    let size = |filter: &Filter| {
        if strips.is_empty() { 0 } else { picture::png(&strips, sheet.size[0], compression, *filter).len() }
    };
    let filter =
        [Filter::NoFilter, Filter::Up, Filter::Paeth].into_iter().min_by_key(size).unwrap_or_default();
    picture::png(&sheet.pixels, sheet.size[0], compression, filter)
}

/// Gives each clear pixel next to a visible one that pixel's colour, and carries it on from there, so
/// that an engine that filters straight alpha draws no dark fringe.
fn bleed(picture: &mut Bitmap) {
    /// Pixels that are looked at together, since most are far from an edge.
    const BLOCK: usize = 16;
    let width = picture.size[0] as usize;
    let pixels = picture.pixels.as_chunks_mut::<4>().0;
    let Some(mut colour) = pixels.iter().copied().find(|pixel| pixel[3] != 0) else { return };
    for start in (0..pixels.len()).step_by(width) {
        let rows =
            [Some(start), start.checked_sub(width), Some(start + width).filter(|&next| next < pixels.len())];
        let rows = rows.map(|row| row.unwrap_or(start));
        for left in (0..width).step_by(BLOCK) {
            let right = (left + BLOCK).min(width);
            let around = |row: &usize| &pixels[row + left.saturating_sub(1)..row + (right + 1).min(width)];
            if !pixels[start + left..start + right].iter().fold(false, |any, pixel| any | (pixel[3] == 0)) {
                continue;
            }
            if !rows.iter().map(around).any(trim::any_visible) {
                pixels[start + left..start + right].fill([colour[0], colour[1], colour[2], 0]);
                continue;
            }
            for x in left..right {
                if pixels[start + x][3] == 0 {
                    let columns = [x, x.saturating_sub(1), (x + 1).min(width - 1)];
                    let mut neighbours =
                        rows.iter().flat_map(|row| columns.map(|column| pixels[row + column]));
                    colour = neighbours.find(|pixel| pixel[3] != 0).unwrap_or(colour);
                    pixels[start + x] = [colour[0], colour[1], colour[2], 0];
                }
            }
        }
    }
}
