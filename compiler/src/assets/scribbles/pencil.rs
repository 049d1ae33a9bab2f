//! The built-in sheets: a pencil going to and fro across a cell, and an eraser across the whole art.
//! Each is the side of a frame, and the coverage of each frame's pixels in turn.

use super::schedule::noise;

pub const STROKE_FRAMES: u8 = 4;
pub const ERASE_FRAMES: u8 = 16;

/// A line through points of the unit square.
struct Mark<'a> {
    points: &'a [[f32; 2]],
    width: f32,
    /// How much it covers where it covers most.
    pressure: f32,
}

pub fn strokes() -> (usize, Vec<f32>) {
    const SIDE: usize = 32;
    // Two light passes work down the cell, and two heavier ones fill their gaps.
    let passes: [Mark<'_>; STROKE_FRAMES as usize] = [
        Mark {
            points: &[[0.14, 0.15], [0.82, 0.1], [0.06, 0.33], [0.92, 0.27], [0.16, 0.5], [0.66, 0.47]],
            width: 0.07,
            pressure: 0.75,
        },
        Mark {
            points: &[[0.95, 0.42], [0.04, 0.66], [0.94, 0.6], [0.08, 0.83], [0.88, 0.78], [0.34, 0.95]],
            width: 0.1,
            pressure: 0.82,
        },
        Mark {
            points: &[[0.0, 0.1], [0.9, 0.03], [0.0, 0.42], [1.0, 0.46], [0.08, 0.88], [0.98, 0.86]],
            width: 0.17,
            pressure: 0.85,
        },
        Mark {
            points: &[
                [1.0, 0.06],
                [0.0, 0.14],
                [1.0, 0.26],
                [0.0, 0.4],
                [1.0, 0.56],
                [0.0, 0.66],
                [1.0, 0.76],
                [0.0, 0.94],
            ],
            width: 0.2,
            pressure: 0.88,
        },
    ];
    (SIDE, (0..).zip(&passes).flat_map(|(frame, mark)| mark.coverage(SIDE, 0.04, frame)).collect())
}

pub fn eraser() -> (usize, Vec<f32>) {
    const SIDE: usize = 64;
    // The turns of a zigzag that works from the top left corner to the bottom right.
    let turn = |index: u32| {
        let along = (index as f32 - 0.5) / f32::from(ERASE_FRAMES - 1);
        let reach = (0.62 - (along - 0.5).abs()) * if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        [along + reach, along - reach]
    };
    let rub = |frame| {
        Mark { points: &[turn(frame), turn(frame + 1)], width: 0.3, pressure: 0.97 }
            .coverage(SIDE, 0.1, frame)
    };
    (SIDE, (0..ERASE_FRAMES.into()).flat_map(rub).collect())
}

impl Mark<'_> {
    /// Its edges fade over `softness`, and the paper's grain shows through it.
    fn coverage(&self, side: usize, softness: f32, seed: u32) -> Vec<f32> {
        let pixel = |at: usize| {
            let point = [at % side, at / side].map(|n| (n as f32 + 0.5) / side as f32);
            let distance =
                self.points.windows(2).map(|ends| distance(point, ends[0], ends[1])).fold(f32::MAX, f32::min);
            // The grain is coarse, and in few steps, so that the sheet compresses.
            let grain = (noise([seed, (at % side / 2) as u32, (at / side / 2) as u32]) * 4.0).floor() / 4.0;
            let edge = ((self.width / 2.0 - distance) / softness + 0.9 - 0.8 * grain).clamp(0.0, 1.0);
            edge * self.pressure * (1.0 - 0.25 * grain)
        };
        (0..side * side).map(pixel).collect()
    }
}

fn distance(point: [f32; 2], from: [f32; 2], to: [f32; 2]) -> f32 {
    let dot = |a: [f32; 2], b: [f32; 2]| a[0] * b[0] + a[1] * b[1];
    let [off, line] = [point, to].map(|end| [end[0] - from[0], end[1] - from[1]]);
    let along = (dot(off, line) / dot(line, line)).clamp(0.0, 1.0);
    let across = [off[0] - along * line[0], off[1] - along * line[1]];
    dot(across, across).sqrt()
}
