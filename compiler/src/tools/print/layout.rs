//! Where cards of one size go on a sheet of paper. Lengths are in points, from the bottom left.

use resvg::tiny_skia::Transform;

use super::POINTS_PER_MM;
use crate::picture::pdf::Sketch;

/// Most printers reach no nearer to the paper's edge.
const MARGIN: f32 = 5.0 * POINTS_PER_MM;

/// Between a card and a cut mark.
const GAP: f32 = 0.75 * POINTS_PER_MM;

/// Cards that touch, so that one cut parts two, in the middle of the paper.
pub struct Grid {
    paper: [f32; 2],
    /// Columns and rows.
    count: [usize; 2],
    cell: [f32; 2],
    /// Whether the cards lie on their sides.
    is_turned: bool,
}

impl Grid {
    /// The one that holds the most; `None` if a card does not fit.
    pub fn new(paper: [f32; 2], [width, height]: [f32; 2]) -> Option<Self> {
        let grid = |cell: [f32; 2], is_turned| {
            let count = [0, 1].map(|axis| ((paper[axis] - 2.0 * MARGIN + 0.01) / cell[axis]) as usize);
            Self { paper, count, cell, is_turned }
        };
        let grids = [grid([height, width], true), grid([width, height], false)];
        grids.into_iter().max_by_key(Self::len).filter(|grid| grid.len() > 0)
    }

    pub fn len(&self) -> usize {
        self.count[0].saturating_mul(self.count[1])
    }

    /// The corner where so many columns and rows end, from the top left.
    fn corner(&self, column: usize, row: usize) -> [f32; 2] {
        let along =
            |axis: usize, cells: usize| (cells as f32 - self.count[axis] as f32 / 2.0) * self.cell[axis];
        [self.paper[0] / 2.0 + along(0, column), self.paper[1] / 2.0 - along(1, row)]
    }

    /// Takes a card, from its top left and downwards, to its place. A back is behind its front once the
    /// sheet is turned over its long edge, with its top at the same end.
    pub fn place(&self, index: usize, is_back: bool) -> Transform {
        let (column, row) = (index % self.count[0], index / self.count[0]);
        let [left, top] = self.corner(if is_back { self.count[0] - 1 - column } else { column }, row);
        match (self.is_turned, is_back) {
            (false, _) => Transform::from_row(1.0, 0.0, 0.0, -1.0, left, top),
            (true, false) => Transform::from_row(0.0, 1.0, 1.0, 0.0, left, top - self.cell[1]),
            (true, true) => Transform::from_row(0.0, -1.0, -1.0, 0.0, left + self.cell[0], top),
        }
    }

    /// Draws the lines of the cuts round so many cards, from just outside them to the paper's edges.
    pub fn marks(&self, cards: usize, sketch: &mut Sketch) {
        let (columns, rows) = (cards.min(self.count[0]), cards.div_ceil(self.count[0]));
        let ([left, top], [right, bottom]) = (self.corner(0, 0), self.corner(columns, rows));
        let content = sketch.content.set_line_width(0.3);
        for x in (0..=columns).map(|column| self.corner(column, 0)[0]) {
            content.move_to(x, top + GAP).line_to(x, self.paper[1]).move_to(x, bottom - GAP).line_to(x, 0.0);
        }
        for y in (0..=rows).map(|row| self.corner(0, row)[1]) {
            content.move_to(left - GAP, y).line_to(0.0, y).move_to(right + GAP, y).line_to(self.paper[0], y);
        }
        content.stroke();
    }
}
