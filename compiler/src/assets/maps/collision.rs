//! A picture as a map's collision mask.

use std::ops::RangeInclusive;

use deckle_runtime::map::{Collision, Map};
use rayon::prelude::*;

use crate::config::SpriteSettings;
use crate::faults::{Fault, Level};
use crate::job::Context;
use crate::picture::{Bitmap, Picture};

/// The most columns or rows that a vector mask is drawn with.
const MAX_DRAWN: u32 = 4096;

/// Clear pixels are strays if they are fewer than one in this many.
const STRAY: usize = 50;

/// How a mask is read, for messages.
pub const READING: &str =
    "a mask blocks where it is at least half opaque, or, if it has no clear pixel, where it is dark";

fn is_clear(pixel: &[u8; 4]) -> bool {
    pixel[3] < 128
}

fn lightness(&[red, green, blue, _]: &[u8; 4]) -> u32 {
    (3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue)) / 10
}

/// Whether only the dark pixels of a mask block, and not all that are opaque; and any doubt about that.
fn reading(pixels: &[[u8; 4]]) -> (bool, Option<&'static str>) {
    let count = |tones: RangeInclusive<u32>| {
        pixels.par_iter().filter(|pixel| !is_clear(pixel) && tones.contains(&lightness(pixel))).count()
    };
    let [opaque, black, white] = [0..=255, 0..=63, 192..=255].map(count);
    let clear = pixels.len() - opaque;
    let is_black_and_white = black > 0 && white > 0 && (black + white) * 10 >= opaque * 9;
    match clear * STRAY < pixels.len() {
        true if clear == 0 || is_black_and_white => (true, None),
        true => (false, Some("it has a few clear pixels, so it blocks nearly the whole map")),
        false if is_black_and_white && white * STRAY >= opaque => {
            (false, Some("it is black, white and clear, so its white blocks too"))
        }
        false => (false, None),
    }
}

/// A mask blocks where it is opaque, or where it is dark if it has no clear pixel or is black and white
/// but for strays. A bitmap keeps its own pixels, and a drawing gets one for each pixel of a map of `size`.
pub fn trace(cx: &Context<'_>, path: &str, art: &dyn Picture, size: [u32; 2]) -> Result<Collision, Fault> {
    let size = match art.as_a::<Bitmap>() {
        Some(bitmap) => bitmap.size,
        None => size.map(|side| side.clamp(1, MAX_DRAWN)),
    };
    let bitmap = art.draw(size, &SpriteSettings::default())?;
    let pixels = bitmap.pixels.as_chunks::<4>().0;
    let (by_darkness, doubt) = reading(pixels);
    let blocks = |pixel: &[u8; 4]| !is_clear(pixel) && (!by_darkness || lightness(pixel) < 128);
    if let Some(doubt) = doubt.or((!pixels.par_iter().any(blocks)).then_some("it blocks nothing")) {
        cx.note(Level::Warning, path, format!("as a `collision` mask, {doubt}; {READING}"));
    }
    let edges = |row: &[[u8; 4]]| {
        let mut blocked = false;
        let turns =
            (0..).zip(row).filter(|(_, pixel)| std::mem::replace(&mut blocked, blocks(pixel)) != blocked);
        turns.map(|(column, _)| column).collect()
    };
    Ok(Collision { width: size[0] as u16, rows: pixels.par_chunks(size[0] as usize).map(edges).collect() })
}

/// The middle of the map, or if that is blocked, the middle of the nearest run of open ground.
pub fn open_ground(map: &Map) -> Option<[f32; 2]> {
    let middle = map.size.map(|side| side as f32 / 2.0);
    let Some(Collision { width, rows }) = map.collision.as_ref().filter(|_| map.is_blocked(middle)) else {
        return Some(middle);
    };
    let cell = [map.size[0] as f32 / f32::from(*width), map.size[1] as f32 / rows.len() as f32];
    let places = rows.iter().enumerate().flat_map(|(row, edges)| {
        let ends = [&[0], &edges[..], &[*width]].concat();
        let runs = ends.as_chunks().0.iter().filter(|[from, to]| from < to);
        runs.map(|&[from, to]| [f32::from(from + to) / 2.0 * cell[0], (row as f32 + 0.5) * cell[1]])
            .collect::<Vec<_>>()
    });
    let distance = |at: &[f32; 2]| (at[0] - middle[0]).powi(2) + (at[1] - middle[1]).powi(2);
    places.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
