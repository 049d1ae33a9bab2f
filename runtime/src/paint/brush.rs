//! The round brush, and the samples that it covers as it moves.

use std::ops::Range;

use crate::format::Grid;

/// The least radius, in cells: half a diagonal, below which a stroke could slip between samples.
const LEAST_RADIUS: f64 = 0.7072;

/// What a brush does to the samples under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Sets them.
    #[default]
    Paint,
    /// Clears them.
    Erase,
    /// Makes them an entrance, which leaves a gap in the border.
    Open,
    /// Takes an entrance away.
    Close,
}

/// A round brush.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    /// In pixels. However small it is, a stroke leaves an unbroken line.
    pub radius: f32,
    /// What it does.
    pub mode: Mode,
}

impl Brush {
    /// Each row of `grid` that the brush covers on its way between two points, with the columns
    /// covered. The whole sweep is worked out, so no speed leaves a gap.
    pub(super) fn sweep(self, grid: Grid, ends: [[f32; 2]; 2]) -> impl Iterator<Item = (i32, Range<i32>)> {
        let radius = f64::from(self.radius / grid.cell).max(LEAST_RADIUS);
        let [a, b] = ends.map(|end| grid.to_cells(end).map(f64::from));
        let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
        let top = (a[1].min(b[1]) - radius).ceil().max(0.0) as i32;
        let bottom = (a[1].max(b[1]) + radius).floor().min(f64::from(grid.size[1]) - 1.0) as i32;
        (top..=bottom).map(move |row| {
            // The sweep reaches furthest either way from the points of the line at which the
            // brush's side is on this row, or else from an end of the line.
            let side = radius * dx / libm::hypot(dx, dy);
            let sides = [side, -side].map(|side| (f64::from(row) + side - a[1]) / dy);
            let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
            for t in [0.0, 1.0].into_iter().chain(sides).filter(|t| (0.0..=1.0).contains(t)) {
                let squared = radius * radius - (f64::from(row) - a[1] - t * dy).powi(2);
                if squared >= -1e-9 {
                    let (centre, half) = (a[0] + t * dx, squared.max(0.0).sqrt());
                    (left, right) = (left.min(centre - half), right.max(centre + half));
                }
            }
            (row, left.ceil() as i32..(right.floor() + 1.0) as i32)
        })
    }
}
