//! Where a map can be walked on.

use serde::{Deserialize, Serialize};

use super::Map;

/// A mask that is stretched over the map, as runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Collision {
    /// The number of its columns.
    pub width: u16,
    /// For each of its rows, the columns where free ground turns to blocked and back, rising.
    pub rows: Vec<Vec<u16>>,
}

impl Map {
    /// Whether `point` is off the map, or covered by its collision mask.
    pub fn is_blocked(&self, point: [f32; 2]) -> bool {
        let [x, y] = [0, 1].map(|axis| f64::from(point[axis]) / f64::from(self.size[axis]));
        if !(0.0..1.0).contains(&x) || !(0.0..1.0).contains(&y) {
            return true;
        }
        self.collision.as_ref().is_some_and(|Collision { width, rows }| {
            let column = (x * f64::from(*width)) as u16;
            let row = rows.get((y * rows.len() as f64) as usize);
            row.is_some_and(|edges| edges.partition_point(|&edge| edge <= column) % 2 == 1)
        })
    }

    /// Where a walker at `from` ends after trying to move by `step`. It passes through nothing that is
    /// a pixel thick, however long the step, and slides along what it meets at a slant.
    pub fn walk(&self, from: [f32; 2], step: [f32; 2]) -> [f32; 2] {
        /// The longest move between two looks at the mask.
        const PACE: f32 = 0.5;
        /// Straight on first, and then ever farther to either side, in radians.
        const TURNS: [f32; 9] = [0.0, 0.4, -0.4, 0.785, -0.785, 1.1, -1.1, 1.35, -1.35];
        let paces = (step[0].hypot(step[1]) / PACE).ceil();
        let [x, y] = step.map(|length| length / paces);
        let mut at = from;
        for _ in 0..paces.min(1e6) as u32 {
            // Each turn keeps only the part of the pace that lies its way.
            let turned = |(sin, cos): (f32, f32)| {
                [at[0] + (x * cos - y * sin) * cos, at[1] + (x * sin + y * cos) * cos]
            };
            // The look ahead is a whole pixel, or the mask's own stairs would stop a slide.
            let is_open = |&to: &[f32; 2]| {
                let reach = (to[0] - at[0]).hypot(to[1] - at[1]);
                let ahead = [0, 1].map(|axis| at[axis] + (to[axis] - at[axis]) / reach * 2.0 * PACE);
                !self.is_blocked(to) && !self.is_blocked(ahead)
            };
            match TURNS.iter().map(|turn| turned(turn.sin_cos())).find(is_open) {
                Some(to) => at = to,
                None => break,
            }
        }
        at
    }
}
