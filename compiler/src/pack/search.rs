//! Searches for the sheet size that wastes least.
//!
//! How much is tried depends on the number of cells alone, never on time or threads, so that the
//! result is the same everywhere.

use rayon::prelude::*;

use super::area;
use super::estimate::{self, Shape};
use super::fill::{Layout, Set};
use super::placer::Placer;

/// The layers of a texture array within wgpu's default limits.
const MAX_LAYERS: usize = 256;

/// The tightest layout found; `None` if some group fits no page.
pub fn tightest(set: &Set, page: u32, placer: &dyn Placer) -> Option<Layout> {
    let cells = set.sizes();
    let search =
        Search { set, page, placer, total: cells.iter().copied().map(area).sum(), cells: cells.len() };
    let mut shapes = estimate::shapes(&cells, page);

    // With groups, each further sheet is a further change of sheet for whoever draws them in order.
    let full = if set.has_groups() { Some(set.fill([page; 2], placer)?) } else { None };
    let most = match &full {
        Some(full) => full.sheets.len(),
        None if shapes.iter().any(|shape| shape.count <= MAX_LAYERS) => MAX_LAYERS,
        None => usize::MAX,
    };
    shapes.retain(|shape| shape.count <= most);
    shapes.truncate((2400 / cells.len()).clamp(2, 16));
    // Shelves misjudge groups and sets of very unequal cells; those are tried on whole pages too.
    let tight = |shape: &Shape| shape.count as u64 * area(shape.size) * 9 / 10 <= search.total;
    if set.has_groups() || !shapes.first().is_some_and(tight) {
        shapes.push(Shape { size: [page; 2], count: most });
    }

    let tried: Vec<Layout> =
        shapes.into_par_iter().flat_map_iter(|shape| search.try_heights(shape)).collect();
    let layouts = full.into_iter().chain(tried);
    layouts
        .min_by_key(|layout| (layout.sheets.len() > most, layout.shape().cost()))
        .or_else(|| set.fill([page; 2], placer))
}

impl Layout {
    pub fn shape(&self) -> Shape {
        Shape { size: self.size, count: self.sheets.len() }
    }
}

struct Search<'a> {
    set: &'a Set,
    page: u32,
    placer: &'a dyn Placer,
    /// The area and the number of the cells.
    total: u64,
    cells: usize,
}

impl Search<'_> {
    /// Packs at `shape`, and then closes in on the least height that needs no more sheets.
    fn try_heights(&self, shape: Shape) -> Vec<Layout> {
        let Shape { size: [width, mut height], mut count } = shape;
        let (mut layouts, mut fails, mut fits) = (Vec::new(), 0, None);
        // A further packing of thousands of cells costs more than the last two percent are worth.
        let close_enough = if self.cells > 2000 { 50 } else { 200 };
        for step in 0..(12_000 / self.cells).clamp(2, 6) {
            let layout = self.set.fill([width, height], self.placer);
            match &layout {
                Some(layout) if layout.sheets.len() <= count => {
                    count = layout.sheets.len();
                    fits = Some(layout.size[1]);
                }
                _ => fails = height,
            }
            layouts.extend(layout);
            let low = fails.max((self.total / (count as u64 * u64::from(width))) as u32);
            height = match fits {
                Some(high) if high.saturating_sub(low) <= (high / close_enough).max(1) => break,
                Some(high) => u32::midpoint(low, high),
                None if height == self.page => break,
                None => (height + (height << step).div_ceil(32)).min(self.page),
            };
        }
        layouts
    }
}
