//! Cuts a sheet into equal cells.

use deckle_runtime::format::Rect;

use crate::config::SpriteSettings;

/// Each pair is across and down, in pixels.
#[derive(Clone, Copy)]
pub struct Grid {
    pub cell: [u32; 2],
    /// Round all the cells.
    pub margin: [u32; 2],
    /// Between them.
    pub spacing: [u32; 2],
}

impl Grid {
    pub fn of(settings: &SpriteSettings<'_>) -> Option<Self> {
        Some(Self { cell: settings.cell?, margin: settings.margin, spacing: settings.spacing })
    }

    /// The columns and rows, if the cells fill a sheet of `size`.
    pub fn counts(self, size: [u32; 2]) -> Option<[u32; 2]> {
        Some([self.count(size, 0)?, self.count(size, 1)?])
    }

    /// Some programs leave a gap after the last cell too.
    fn count(self, size: [u32; 2], axis: usize) -> Option<u32> {
        let (gap, step) = (self.spacing[axis], self.cell[axis] + self.spacing[axis]);
        let room = size[axis].checked_sub(2 * self.margin[axis])? + gap;
        (room >= step && [0, gap].contains(&(room % step))).then_some(room / step)
    }

    /// The cell of this number, row by row.
    pub fn cell(self, number: u32, columns: u32) -> Rect {
        let place = [number % columns, number / columns];
        Rect::new(
            [0, 1].map(|axis| self.margin[axis] + place[axis] * (self.cell[axis] + self.spacing[axis])),
            self.cell,
        )
    }

    /// Settings near these that do fill a sheet of `size`, as they are written.
    pub fn alternatives(self, size: [u32; 2]) -> Vec<String> {
        let [widths, heights] = [0, 1].map(|axis| {
            let fits = |&side: &u32| Self { cell: [side; 2], ..self }.count(size, axis).is_some();
            let mut sides: Vec<u32> = (1..=size[axis]).filter(fits).collect();
            // A side that fits already stays.
            sides.retain(|&side| side == self.cell[axis] || !fits(&self.cell[axis]));
            sides.sort_by_key(|side| side.abs_diff(self.cell[axis]));
            sides.truncate(2);
            sides
        });
        let cells = widths
            .iter()
            .flat_map(|width| heights.iter().map(move |height| format!("`grid = [{width}, {height}]`")));
        let gaps = (0..=4).flat_map(|margin| (0..=4).map(move |spacing| (margin, spacing))).find(
            |&(margin, spacing)| {
                Self { margin: [margin; 2], spacing: [spacing; 2], ..self }.counts(size).is_some()
            },
        );
        cells
            .chain(gaps.map(|(margin, spacing)| format!("`margin = {margin}` with `spacing = {spacing}`")))
            .collect()
    }
}
