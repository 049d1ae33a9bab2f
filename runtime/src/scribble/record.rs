//! What a blob holds of a scribble: its schedules, and the sheets that it shares with others.

use serde::{Deserialize, Serialize};

use super::{Origin, Pace, Sides, Source};
use crate::format::record;
use crate::format::wire::stored_as;
use crate::{Blob, Error, Result};

/// The most cells along a side.
pub const MAX_CELLS: u16 = 128;

stored_as! {
    StoredScribble, b"SCRB", "scribble";
    /// The schedules of one `[[scribbles]]` rule, or of one of its rooms.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Scribble<'a> {
        /// The rule's name; for a room, that of its sprite.
        pub name: &'a str,
        /// The columns and rows of each schedule.
        pub cells: [u16; 2],
        /// If set, art is cut into cells of so many logical pixels, and the schedules are stretched over
        /// however many that makes. Otherwise `cells` are stretched over the art.
        pub cell_size: Option<f32>,
        /// From one stroke frame of a cell to the next.
        pub step_ms: u16,
        /// How long rubbing out takes.
        pub erase_ms: u16,
        /// The name of the sheet for a cell's strokes, and their number of frames.
        pub strokes: (&'a str, u8),
        /// The same for the eraser, whose frames cover the whole art.
        pub erase: (&'a str, u8),
        /// For a room, the sides that have a doorway.
        pub doors: Sides,
        /// A schedule for each of [`Origin::ALL`], and then for each doorway. Each is little-endian 16-bit
        /// milliseconds for each cell, row by row.
        pub schedules: &'a [u8],
    }
}

impl Scribble<'_> {
    /// When each cell gets its first stroke, in milliseconds from the start, row by row.
    pub fn delays(&self, source: impl Into<Source>) -> Result<Vec<u16>> {
        let (count, doors) = (usize::from(self.cells[0]) * usize::from(self.cells[1]), self.doors.iter());
        let sound = self.cells.iter().all(|side| (1..=MAX_CELLS).contains(side))
            && self.schedules.len() == 2 * count * (Origin::ALL.len() + doors.clone().count())
            && self.cell_size.is_none_or(|size| size >= 1.0)
            && ![self.step_ms, self.erase_ms, self.strokes.1.into(), self.erase.1.into()].contains(&0);
        if !sound {
            return Err(Error::damaged(format!("the scribble `{}` makes no sense", self.name)));
        }
        let stored = self.schedules.as_chunks().0;
        let delay = |schedule: usize, cell: usize| u16::from_le_bytes(stored[schedule * count + cell]);
        let schedules: Vec<usize> = match source.into().among(self.doors) {
            Source::Origin(origin) => vec![origin as usize],
            Source::Doors(open) => (Origin::ALL.len()..)
                .zip(doors)
                .filter(|(_, side)| open.has(*side))
                .map(|(at, _)| at)
                .collect(),
        };
        Ok((0..count).filter_map(|cell| schedules.iter().map(|&at| delay(at, cell)).min()).collect())
    }

    /// Its stroke and erase sheets, from the blob that it is in.
    pub fn masks<'b>(&self, blob: &'b Blob) -> Result<[Masks<'b>; 2]> {
        let find = |(name, frames)| {
            let masks = blob.find::<Masks>(name)?.filter(|masks| masks.frames == frames);
            masks.ok_or_else(|| Error::damaged(format!("the scribble `{}` lacks a sheet", self.name)))
        };
        Ok([find(self.strokes)?, find(self.erase)?])
    }

    /// Its timing, which says when an effect ends.
    pub fn pace(&self) -> Result<Pace> {
        let (step_ms, stroke_frames) = (u32::from(self.step_ms), u32::from(self.strokes.1));
        let mut durations_ms = [0; Source::COUNT];
        for (duration, source) in durations_ms.iter_mut().zip(Source::all()) {
            let last = self.delays(source)?.into_iter().max().unwrap_or(0);
            *duration = u32::from(last) + stroke_frames * step_ms;
        }
        let (erase_ms, erase_frames) = (self.erase_ms.into(), self.erase.1.into());
        Ok(Pace { step_ms, stroke_frames, erase_ms, erase_frames, durations_ms })
    }
}

/// A stroke or erase sheet: square frames of coverage, each of which includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Masks<'a> {
    /// The path of the sheet's file; a built-in sheet's starts with a dot.
    pub name: &'a str,
    /// Pixels along the side of a frame.
    pub side: u16,
    /// How many frames there are.
    pub frames: u8,
    /// The [pixels](Self::pixels), compressed with zstd.
    pub packed: &'a [u8],
}

impl Masks<'_> {
    /// The longest side of a frame.
    pub const MAX_SIDE: u16 = 256;

    /// One byte for each pixel, row by row, and frame after frame.
    pub fn pixels(&self) -> Result<Vec<u8>> {
        let len = usize::from(self.side.min(Self::MAX_SIDE)).pow(2) * usize::from(self.frames);
        let pixels = zstd::bulk::decompress(self.packed, len).ok();
        pixels
            .filter(|pixels| pixels.len() == len && len > 0 && self.side <= Self::MAX_SIDE)
            .ok_or_else(|| Error::damaged(format!("the scribble sheet `{}` cannot be decoded", self.name)))
    }
}

record!(Masks<'a>, b"MASK", "scribble sheet", name);
