//! The settings of the lean, and the table of rows that they give.

use serde::{Deserialize, Serialize};

/// How a map leans away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Perspective {
    /// The width of the classic view. The other modes are as wide as their window.
    pub columns: u32,
    /// The height of the view.
    pub rows: u32,
    /// Rows of the map for each row of the view, at the bottom.
    pub near_step: f64,
    /// The same, at the top.
    pub far_step: f64,
    /// How much wider things are at the bottom than in the middle, and how much narrower at the top.
    pub spread: f64,
}

impl Default for Perspective {
    fn default() -> Self {
        Self { columns: 416, rows: 256, near_step: 0.542, far_step: 2.34, spread: 0.405 }
    }
}

/// What one row of the view shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The map's row, counted from the camera's.
    pub offset: i32,
    /// Columns of the view for each of the map.
    pub x_scale: f64,
}

impl Row {
    /// Columns of the map for each of the view, in 65,536ths: what the classic mode counts in, so that
    /// every machine shows the same pixels.
    pub fn stride(&self) -> u32 {
        (65_536.0 / self.x_scale).round() as u32
    }
}

impl Perspective {
    /// The most rows or columns.
    pub const MAX_SIDE: u32 = 8192;
    /// The longest step.
    pub const MAX_STEP: f64 = 64.0;

    /// Each row of the view, from the top.
    pub fn table(&self) -> Vec<Row> {
        let (rows, n) = (self.rows as usize, f64::from(self.rows));
        let steps =
            (0..self.rows).map(|j| self.near_step + (self.far_step - self.near_step) * f64::from(j) / n);
        let sums: Vec<f64> = steps
            .scan(0.0, |sum, step| {
                *sum += step;
                Some(*sum)
            })
            .collect();
        let row = |i: usize| Row {
            offset: (sums[rows / 2] - sums[rows - 1 - i]).round() as i32,
            x_scale: 1.0 + self.spread - 2.0 * self.spread * (n - i as f64) / n,
        };
        (0..rows).map(row).collect()
    }
}

/// Checks that the settings give a picture, or says which of them is at fault, and why.
pub fn check_perspective(settings: &Perspective) -> Result<(), String> {
    for (key, side) in [("rows", settings.rows), ("columns", settings.columns)] {
        if !(2..=Perspective::MAX_SIDE).contains(&side) {
            return Err(format!("`{key}` must be from 2 to {}, not {side}", Perspective::MAX_SIDE));
        }
    }
    for (key, step) in [("near_step", settings.near_step), ("far_step", settings.far_step)] {
        if step <= 0.0 {
            return Err(format!("`{key}` must be over 0: at {step} the map folds over itself"));
        }
        if step.is_nan() || step > Perspective::MAX_STEP {
            return Err(format!("`{key}` must be at most {}, not {step}", Perspective::MAX_STEP));
        }
    }
    match settings.spread {
        spread if spread.abs() < 1.0 => Ok(()),
        spread => Err(format!("`spread` must be between -1 and 1: at {spread} the map folds over itself")),
    }
}
