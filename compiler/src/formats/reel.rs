//! What a file of one or more frames holds, whatever its format.

use crate::limits;
use crate::picture::Bitmap;

#[derive(Default)]
pub struct Reel {
    /// All of one size.
    pub frames: Vec<Frame>,
    /// How often the whole plays; 0 is for ever.
    pub plays: u32,
    pub tags: Vec<Tag>,
}

pub struct Frame {
    pub bitmap: Bitmap,
    /// In milliseconds.
    pub duration: f32,
    /// In fractions of the size.
    pub pivot: Option<[f32; 2]>,
    /// The left, top, right and bottom edges, in the bitmap's pixels.
    pub nine_slice: Option<[u32; 4]>,
}

/// A named run of frames.
pub struct Tag {
    pub name: String,
    /// The frame that it starts on and the one that it goes to, which may be an earlier one.
    pub ends: [u32; 2],
    /// Whether every other pass goes back.
    pub bounces: bool,
    /// 0 is for ever.
    pub passes: u32,
}

impl Frame {
    pub fn new(bitmap: Bitmap, duration: f32) -> Self {
        Self { bitmap, duration, pivot: None, nine_slice: None }
    }
}

impl Tag {
    /// The frames in the order that they show, and whether they then start again. Programs write a huge
    /// count for "for ever", so passes that are too many to list are a loop.
    pub fn unrolled(&self) -> (Vec<u32>, bool) {
        let [from, to] = self.ends;
        let mut cycle: Vec<u32> =
            if from <= to { (from..=to).collect() } else { (to..=from).rev().collect() };
        let (pass, passes) = (cycle.len(), self.passes as usize);
        let mut len = pass.saturating_mul(passes);
        if self.bounces && pass > 1 {
            // A frame at which it turns shows once.
            cycle.extend_from_within(1..pass - 1);
            cycle[pass..].reverse();
            len = (pass - 1).saturating_mul(passes).saturating_add(1);
        }
        if passes == 0 || (passes > 1 && len > limits::REPEATED_FRAMES) {
            return (cycle, true);
        }
        (cycle.into_iter().cycle().take(len).collect(), false)
    }
}

/// Refuses, with the cause, more frames of a `size` than one file may have.
pub fn check_frames(count: usize, size: [u32; 2]) -> Result<(), String> {
    if count > limits::FRAMES {
        return Err(format!("has more than {} frames", limits::FRAMES));
    }
    if count as u64 * u64::from(size[0]) * u64::from(size[1]) > limits::FRAME_PIXELS {
        return Err(format!("has more than {} pixels in its frames", limits::FRAME_PIXELS));
    }
    Ok(())
}
