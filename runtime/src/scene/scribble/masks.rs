//! One picture with the frames of every stroke and erase sheet in use, each at every halving.

use std::collections::HashMap;

use crate::format::checksum;
use crate::scene::MaskAtlas;
use crate::scene::list::Row;
use crate::scribble::Masks;
use crate::{Error, Result};

/// The sizes of a sheet, from the largest side down to one pixel.
const SIZES: usize = Masks::MAX_SIDE.ilog2() as usize + 1;

/// The picture is no wider, so that a few small sheets take little room.
const MAX_WIDTH: u32 = 2048;

/// Where the sheets lie in the picture.
#[derive(Default)]
pub(super) struct Sheets {
    /// Where the next block of frames goes.
    cursor: [u32; 2],
    /// The rows of each sheet, by its side and the checksum of its pixels.
    known: HashMap<(u16, u64), [Row; SIZES]>,
}

impl Sheets {
    /// Adds a sheet, with a clear frame before its own and a solid one after. For each size, gives the top
    /// left corner of those frames, their side, how many stand in a row, and how many there are.
    pub(super) fn add(
        &mut self,
        sheet: &Masks<'_>,
        masks: &mut MaskAtlas,
        max_side: u32,
    ) -> Result<[Row; SIZES]> {
        let key = (sheet.side, checksum(sheet.packed));
        if let Some(&rows) = self.known.get(&key) {
            return Ok(rows);
        }
        let (own, mut side, count) = (sheet.pixels()?, u32::from(sheet.side), u32::from(sheet.frames) + 2);
        let mut frames = [vec![0; side.pow(2) as usize], own, vec![u8::MAX; side.pow(2) as usize]].concat();
        (masks.width, masks.version) = (max_side.min(MAX_WIDTH), masks.version + 1);
        let mut rows = [Row::default(); SIZES];
        for row in &mut rows {
            let (columns, height) =
                ((masks.width / side).clamp(1, count), masks.pixels.len() as u32 / masks.width);
            let [left, top] =
                if self.cursor[0] + columns * side > masks.width { [0, height] } else { self.cursor };
            let height = height.max(top + count.div_ceil(columns) * side);
            if height.max(side) > max_side {
                let name = sheet.name;
                return Err(Error::Device(format!(
                    "its textures have no room for the scribble sheet `{name}`; use fewer or smaller frames"
                )));
            }
            masks.pixels.resize((height * masks.width) as usize, 0);
            for (line, pixels) in (0..).zip(frames.chunks(side as usize)) {
                let (x, y) =
                    (left + line / side % columns * side, top + line / side / columns * side + line % side);
                masks.pixels[(y * masks.width + x) as usize..][..pixels.len()].copy_from_slice(pixels);
            }
            (*row, self.cursor) = ([left | top << 16, side, columns, count], [left + columns * side, top]);
            (frames, side) = (halved(&frames, side as usize), side.div_ceil(2));
        }
        self.known.insert(key, rows);
        Ok(rows)
    }
}

/// Square frames of `side`, at half the size.
fn halved(frames: &[u8], side: usize) -> Vec<u8> {
    let half = side.div_ceil(2);
    let mean = |frame: &[u8], at: usize| {
        let [xs, ys] = [at % half, at / half].map(|n| [2 * n, (2 * n + 1).min(side - 1)]);
        let sum: u16 = ys.into_iter().flat_map(|y| xs.map(|x| u16::from(frame[y * side + x]))).sum();
        ((sum + 2) / 4) as u8
    };
    frames.chunks(side * side).flat_map(|frame| (0..half * half).map(move |at| mean(frame, at))).collect()
}
