//! The scribble effect as it is usually done, on the CPU: a timer for each step of each cell stamps a
//! mask, and every frame that mask is inverted, erased from a copy of the art, and the copy shown.
//! It is what the GPU's frames are checked against, and what its speed is measured beside.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use image::{GrayImage, Luma, RgbaImage};

/// The alpha of each square frame in a row of them.
pub fn frames(sheet: &RgbaImage) -> Vec<GrayImage> {
    let side = sheet.height();
    let frame = |index| GrayImage::from_fn(side, side, |x, y| Luma([sheet[(index * side + x, y)][3]]));
    (0..sheet.width() / side).map(frame).collect()
}

/// One tile that is being scribbled in.
pub struct MaskedTile<'a> {
    /// Premultiplied, and a whole number of stroke frames wide and high.
    art: &'a RgbaImage,
    strokes: &'a [GrayImage],
    step_ms: u32,
    /// When each fires, its cell, and its step.
    timers: BinaryHeap<Reverse<(u32, u32, usize)>>,
    mask: GrayImage,
    inverted: GrayImage,
    room: RgbaImage,
    shown: RgbaImage,
}

impl<'a> MaskedTile<'a> {
    /// Sets a timer for each of the cells' `delays`, which go row by row.
    pub fn new(art: &'a RgbaImage, strokes: &'a [GrayImage], delays: &[u16], step_ms: u32) -> Self {
        let mask = GrayImage::new(art.width(), art.height());
        let timers = (0..).zip(delays).map(|(cell, &delay)| Reverse((delay.into(), cell, 0))).collect();
        Self {
            art,
            strokes,
            step_ms,
            timers,
            inverted: mask.clone(),
            mask,
            room: art.clone(),
            shown: art.clone(),
        }
    }

    /// Fires the timers that are due by `now_ms`. Each stamps its frame, and sets the next.
    pub fn advance(&mut self, now_ms: u32) {
        let side = self.strokes[0].width();
        let columns = self.art.width() / side;
        while let Some(&Reverse((due, cell, step))) = self.timers.peek().filter(|timer| timer.0.0 <= now_ms) {
            self.timers.pop();
            let (column, row, stroke) = (cell % columns, cell / columns, self.strokes.get(step));
            for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
                let from = if (column + row) % 2 == 0 { (x, y) } else { (y, x) };
                let alpha = stroke.map_or(255, |stroke| stroke[from][0]);
                let Luma([mask]) = &mut self.mask[(column * side + x, row * side + y)];
                *mask = alpha + erased(*mask, alpha);
            }
            if stroke.is_some() {
                self.timers.push(Reverse((due + self.step_ms, cell, step + 1)));
            }
        }
    }

    /// Stops the timers, and takes a frame of the erase sheet, as large as the tile, from the mask.
    pub fn rub(&mut self, frame: &GrayImage) {
        self.timers.clear();
        self.mask.iter_mut().zip(frame.iter()).for_each(|(mask, &alpha)| *mask = erased(*mask, alpha));
    }

    pub fn is_done(&self) -> bool {
        self.timers.is_empty()
    }

    /// One frame's three blits, and the reset of the room's copy.
    pub fn draw(&mut self) -> &RgbaImage {
        self.inverted.fill(255);
        for (inverted, &mask) in self.inverted.iter_mut().zip(self.mask.iter()) {
            *inverted = erased(*inverted, mask);
        }
        for (pixel, &alpha) in self.room.as_chunks_mut::<4>().0.iter_mut().zip(self.inverted.iter()) {
            *pixel = pixel.map(|channel| erased(channel, alpha));
        }
        self.shown.copy_from_slice(&self.room);
        self.room.copy_from_slice(self.art);
        &self.shown
    }
}

/// What an eraser of `alpha` leaves of `value`.
fn erased(value: u8, alpha: u8) -> u8 {
    let product = u16::from(value) * u16::from(255 - alpha) + 128;
    ((product + (product >> 8)) >> 8) as u8
}

/// A row of `count` frames of `side`, whose alpha is noise of at most `most`.
pub fn noisy_sheet(side: u32, count: u32, most: u8) -> RgbaImage {
    let mut sheet = crate::pictures::noise(side * count, side, side.into());
    sheet.pixels_mut().for_each(|pixel| pixel.0 = [0, 0, 0, pixel[0] % most]);
    sheet
}
