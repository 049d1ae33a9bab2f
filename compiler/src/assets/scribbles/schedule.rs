//! From how far each cell is to when it is drawn.

use deckle_runtime::format::checksum;
use deckle_runtime::scribble::Origin;
use serde::Serialize;

use crate::config::scribbles::Timing;

/// The part of `spread` by which the highest irregularity may hold a cell back.
const WIDEST_LAG: f32 = 0.4;

#[derive(Clone, Copy, Serialize)]
pub struct Rhythm {
    pub timing: Timing,
    pub irregularity: f32,
    pub seed: u32,
}

impl Rhythm {
    /// The delays that spread from `origin`. They run from 0 to `spread`.
    pub fn spreading(&self, origin: Origin, cells: [u16; 2]) -> Vec<u16> {
        let [columns, rows] = cells.map(usize::from);
        let distance = |cell: usize| {
            let [x, y] = [(0, cell % columns), (1, cell / columns)].map(|(axis, at)| {
                let from = f32::from(cells[axis] - 1) * (origin.step()[axis] + 1) as f32 / 2.0;
                (at as f32 - from).abs()
            });
            if origin == Origin::Center { (x * x + y * y).sqrt() } else { x + y }
        };
        let distances = spanning((0..columns * rows).map(distance).collect());
        self.milliseconds(spanning(self.unsteady(distances, origin as u32)))
    }

    /// The delays for `distances`, of which 1 takes `spread`. A way so long that it would outlast what
    /// a delay can hold is hurried.
    pub fn following(&self, distances: Vec<f32>, salt: u32) -> Vec<u16> {
        let times = self.unsteady(distances, salt);
        let (least, most) = range(&times);
        let hurry = ((most - least) * f32::from(self.timing.spread) / f32::from(u16::MAX)).max(1.0);
        self.milliseconds(times.into_iter().map(|time| (time - least) / hurry).collect())
    }

    fn unsteady(&self, distances: Vec<f32>, salt: u32) -> Vec<f32> {
        let lag = |cell| self.irregularity * WIDEST_LAG * noise([self.seed, salt, cell]);
        (0..).zip(distances).map(|(cell, distance)| distance + lag(cell)).collect()
    }

    fn milliseconds(&self, times: Vec<f32>) -> Vec<u16> {
        times.into_iter().map(|time| (time * f32::from(self.timing.spread)).round() as u16).collect()
    }
}

/// A number from 0 to 1 that depends on nothing but `key`.
pub fn noise(key: [u32; 3]) -> f32 {
    f32::from(checksum(key.map(u32::to_le_bytes).as_flattened()) as u16) / f32::from(u16::MAX)
}

/// `values`, stretched to run from 0 to 1.
fn spanning(values: Vec<f32>) -> Vec<f32> {
    let (least, most) = range(&values);
    values.into_iter().map(|value| (value - least) / (most - least).max(f32::MIN_POSITIVE)).collect()
}

fn range(values: &[f32]) -> (f32, f32) {
    values.iter().fold((f32::MAX, f32::MIN), |(least, most), &value| (least.min(value), most.max(value)))
}
