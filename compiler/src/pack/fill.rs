//! Fills sheets of a given size: whole groups in their order, and loose cells in the gaps.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::placer::Placer;
use super::{Size, area};

/// Cells to place, each known by its index.
pub struct Set {
    cells: Vec<Size>,
    groups: Vec<Vec<usize>>,
    /// The cells that are in no group, tallest first.
    loose: Vec<usize>,
}

/// Where the cells of a [`Set`] went. One that two groups share is on the sheet of each.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The smallest size that every sheet's cells fit in.
    pub size: Size,
    pub sheets: Vec<Vec<(usize, [u32; 2])>>,
    /// The sheet of each group; never less than that of the group before.
    pub group_sheets: Vec<usize>,
}

impl Set {
    pub fn new(cells: Vec<Size>, groups: Vec<Vec<usize>>) -> Self {
        let grouped: FxHashSet<usize> = groups.iter().flatten().copied().collect();
        let loose = (0..cells.len()).filter(|cell| !grouped.contains(cell)).collect();
        let mut set = Self { cells, groups, loose: Vec::new() };
        set.loose = set.tallest_first(loose);
        set
    }

    pub fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// The size of each cell, tallest first.
    pub fn sizes(&self) -> Vec<Size> {
        self.sizes_of(&self.tallest_first((0..self.cells.len()).collect()))
    }

    /// Whether one group, alone, fits a sheet.
    pub fn group_fits(&self, group: usize, sheet: Size, placer: &dyn Placer) -> bool {
        self.fit(&self.groups[group..=group], sheet, placer)
    }

    /// The corner of each cell, if the whole set fits one sheet.
    pub fn on_one(&self, sheet: Size, placer: &dyn Placer) -> Option<Vec<(usize, [u32; 2])>> {
        let cells = self.tallest_first((0..self.cells.len()).collect());
        let places = placer.place(sheet, &self.sizes_of(&cells), cells.len())?;
        Some(cells.into_iter().zip(places.into_iter().flatten()).collect())
    }

    /// Lays the set out on as many sheets as it takes; `None` if a cell or a group fits on none.
    pub fn fill(&self, sheet: Size, placer: &dyn Placer) -> Option<Layout> {
        let mut layout = Layout::default();
        let (mut groups, mut loose) = (self.groups.as_slice(), self.loose.clone());
        while !groups.is_empty() || !loose.is_empty() {
            let taken = self.groups_that_fit(groups, sheet, placer)?;
            let mut cells = self.cells_of(&groups[..taken]);
            let required = cells.len();
            cells.append(&mut loose);
            let mut placed = Vec::new();
            for (&cell, place) in cells.iter().zip(placer.place(sheet, &self.sizes_of(&cells), required)?) {
                match place {
                    Some(place) => placed.push((cell, place)),
                    None => loose.push(cell),
                }
            }
            if placed.is_empty() {
                return None;
            }
            for &(cell, place) in &placed {
                layout.size = [0, 1].map(|axis| layout.size[axis].max(place[axis] + self.cells[cell][axis]));
            }
            layout.group_sheets.extend(std::iter::repeat_n(layout.sheets.len(), taken));
            layout.sheets.push(placed);
            groups = &groups[taken..];
        }
        Some(layout)
    }

    /// How many of the first `groups` go on one sheet. They are packed afresh for each count, and
    /// not added to what is there, which is what closes most of the gaps between them.
    fn groups_that_fit(&self, groups: &[Vec<usize>], sheet: Size, placer: &dyn Placer) -> Option<usize> {
        if groups.is_empty() {
            return Some(0);
        }
        let (mut seen, mut total) = (FxHashSet::default(), 0);
        let by_area = groups.iter().take_while(|group| {
            total += group
                .iter()
                .filter(|&&cell| seen.insert(cell))
                .map(|&cell| area(self.cells[cell]))
                .sum::<u64>();
            total <= area(sheet)
        });
        // The answer is usually just under what area allows: step down from there, then bisect.
        let (mut fits, mut fails, mut step) = (0, by_area.count() + 1, 1);
        while fails - fits > 1 {
            let count = fails.saturating_sub(step).max(usize::midpoint(fits, fails));
            if self.fit(&groups[..count], sheet, placer) {
                fits = count;
            } else {
                fails = count;
            }
            step = step.saturating_mul(2);
        }
        (fits > 0).then_some(fits)
    }

    fn fit(&self, groups: &[Vec<usize>], sheet: Size, placer: &dyn Placer) -> bool {
        let sizes = self.sizes_of(&self.cells_of(groups));
        placer.place(sheet, &sizes, sizes.len()).is_some()
    }

    fn cells_of(&self, groups: &[Vec<usize>]) -> Vec<usize> {
        self.tallest_first(groups.concat())
    }

    fn sizes_of(&self, cells: &[usize]) -> Vec<Size> {
        cells.iter().map(|&cell| self.cells[cell]).collect()
    }

    fn tallest_first(&self, mut cells: Vec<usize>) -> Vec<usize> {
        cells.sort_unstable_by_key(|&cell| (Reverse([self.cells[cell][1], self.cells[cell][0]]), cell));
        cells.dedup();
        cells
    }
}
