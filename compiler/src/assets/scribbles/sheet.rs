//! Stroke and erase sheets: a row of square frames, whose alpha is the mask.

use deckle_runtime::scribble::Masks;
use serde::{Serialize, Serializer};

use super::pencil;
use crate::config::{Reading, SpriteSettings};
use crate::discover::File;
use crate::faults::{Fault, Level};
use crate::formats;
use crate::job::Context;
use crate::limits::SHEET_FRAMES;
use crate::picture::Picture;

/// The least side at which a vector sheet's frames are drawn.
const VECTOR_SIDE: f32 = 64.0;

#[derive(Clone, Copy)]
pub enum Sheet<'a> {
    Strokes,
    Eraser,
    File(&'a File),
}

impl Serialize for Sheet<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'a> Sheet<'a> {
    /// Of its record. No file's path starts with a dot and a letter, as hidden files are passed over.
    pub fn name(self) -> &'a str {
        match self {
            Self::Strokes => ".pencil",
            Self::Eraser => ".eraser",
            Self::File(file) => &file.path,
        }
    }

    /// How many frames it has. A stroke sheet must have the `wanted` number.
    pub fn frames(self, cx: &Context<'_>, wanted: Option<u8>, reading: Reading) -> Result<u8, Fault> {
        let file = match self {
            Self::Strokes => return Ok(pencil::STROKE_FRAMES),
            Self::Eraser => return Ok(pencil::ERASE_FRAMES),
            Self::File(file) => file,
        };
        let size @ [width, height] = formats::mask(cx, file, reading)?.size();
        let (sheet, count, help) = match (wanted, frames_in(size)) {
            (Some(wanted), Some(frames)) if frames == wanted => return Ok(frames),
            (None, Some(frames @ 2..)) => return Ok(frames),
            (Some(wanted), _) => (
                "a stroke sheet",
                wanted.to_string(),
                format!(
                    "make it {} by {height}, or give its number of `stroke_frames`",
                    height * f32::from(wanted)
                ),
            ),
            (None, _) => (
                "an erase sheet",
                format!("2 to {SHEET_FRAMES}"),
                "make its width a multiple of its height".into(),
            ),
        };
        let cause = format!("is {width} by {height} pixels, but {sheet} is a row of {count} square frames");
        Err(file.fault(cause).help(help))
    }

    /// Adds its frames to the blob, each laid over those before it.
    pub fn record(self, cx: &Context<'_>, reading: Reading) -> Result<(), Fault> {
        let (side, mut coverage) = match self {
            Self::Strokes => pencil::strokes(),
            Self::Eraser => pencil::eraser(),
            Self::File(file) => {
                let art = formats::mask(cx, file, reading)?;
                // The scribbles that use a sheet of the wrong shape say what the right one is.
                let Some(frames) = frames_in(art.size()) else { return Ok(()) };
                let least = if art.is_bitmap() { 1.0 } else { VECTOR_SIDE };
                let side = art.size()[1].clamp(least, Masks::MAX_SIDE.into()) as usize;
                let coverage = cut(&*art, side, frames.into())?;
                if coverage.iter().all(|&alpha| alpha == 1.0) {
                    let message = "a scribble's sheet masks by its alpha, but this is opaque all over; \
                                   give it a clear background";
                    cx.note(Level::Warning, &file.path, message);
                }
                (side, coverage)
            }
        };
        for at in side * side..coverage.len() {
            coverage[at] += (1.0 - coverage[at]) * coverage[at - side * side];
        }
        let pixels: Vec<u8> = coverage.iter().map(|alpha| (alpha * 255.0).round() as u8).collect();
        let packed = zstd::bulk::compress(&pixels, 0).map_err(|cause| Fault::new(self.name(), cause))?;
        let frames = (pixels.len() / (side * side)) as u8;
        cx.record(&Masks { name: self.name(), side: side as u16, frames, packed: &packed });
        Ok(())
    }
}

fn frames_in([width, height]: [f32; 2]) -> Option<u8> {
    let frames = (width / height).round();
    ((1.0..=SHEET_FRAMES.into()).contains(&frames) && (width - frames * height).abs() < 0.5)
        .then_some(frames as u8)
}

/// The alpha of each frame in turn, from 0 to 1.
fn cut(picture: &dyn Picture, side: usize, frames: usize) -> Result<Vec<f32>, Fault> {
    let alpha = alpha(picture, [side * frames, side])?;
    let row = |row: usize| &alpha[(row % side * frames + row / side) * side..][..side];
    Ok((0..side * frames).flat_map(row).map(|&alpha| f32::from(alpha) / 255.0).collect())
}

/// The alpha of `picture` when it is stretched to `size`, row by row.
pub fn alpha(picture: &dyn Picture, size: [usize; 2]) -> Result<Vec<u8>, Fault> {
    let bitmap = picture.draw(size.map(|side| side as u32), &SpriteSettings::default())?;
    Ok(bitmap.pixels.iter().copied().skip(3).step_by(4).collect())
}
