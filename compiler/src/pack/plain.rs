//! Packing for exports, whose pages are plain pictures: units of cells, each unit on one page.

use std::collections::BTreeMap;

use super::fill::Set;
use super::placer::MaxRects;
use super::search;
use crate::config::Atlas;

pub type Size = super::Size;

/// The longest side of a texture that every phone and browser can be counted on to load.
pub const SAFE_SIDE: u32 = 4096;

/// How much of a page a run of small cells can be counted on to fill.
const FULL_PERCENT: u64 = 93;

pub struct Packed {
    /// For each sheet, the top left corner of each cell on it.
    pub corners: Vec<BTreeMap<usize, [u32; 2]>>,
    pub unit_sheets: Vec<usize>,
}

/// The border on the left, top, right and bottom of a picture, which may be larger than a page. It never takes
/// that past one of the powers of two at which GPUs stop.
pub fn border(size: Size, atlas: &Atlas) -> [u8; 4] {
    let longer = size[0].max(size[1]);
    let page = if longer <= atlas.page { atlas.page } else { longer.next_power_of_two().max(SAFE_SIDE) };
    crate::picture::cut::border(size, deckle_runtime::format::Encoding::Straight, &Atlas { page, ..*atlas })
}

/// The size of a picture with its border.
pub fn cell(size: Size, atlas: &Atlas) -> Size {
    super::with_border(size, border(size, atlas))
}

/// Whether the cells of one `unit` fit a page together.
pub fn fits(cells: &[Size], unit: Vec<usize>, page: u32) -> bool {
    subset(cells, &[unit]).0.fits_one([page; 2], &MaxRects)
}

/// Packs `units`, each of which [`fits`] the page.
pub fn pack(cells: &[Size], units: Vec<Vec<usize>>, page: u32) -> Packed {
    let (set, originals) = subset(cells, &units);
    let layout = search::tightest(&set, page, &MaxRects).expect("each unit fits a page");
    let corners = |sheet: &Vec<(usize, [u32; 2])>| {
        sheet.iter().map(|&(cell, corner)| (originals[cell], corner)).collect()
    };
    let corners: Vec<BTreeMap<usize, [u32; 2]>> = layout.sheets.iter().map(corners).collect();
    let sheet_of: BTreeMap<usize, usize> = corners
        .iter()
        .enumerate()
        .flat_map(|(sheet, cells)| cells.keys().map(move |&cell| (cell, sheet)))
        .collect();
    let mut group_sheets = layout.group_sheets.into_iter();
    let sheet = |unit: &Vec<usize>| {
        if unit.len() > 1 { group_sheets.next() } else { None }.unwrap_or(sheet_of[&unit[0]])
    };
    Packed { corners, unit_sheets: units.iter().map(sheet).collect() }
}

/// The cells that `units` use as a set of their own, in which a unit of one cell is loose; and the
/// index that each has in `cells`.
fn subset(cells: &[Size], units: &[Vec<usize>]) -> (Set, Vec<usize>) {
    let mut originals = units.concat();
    originals.sort_unstable();
    originals.dedup();
    let renumber =
        |unit: &Vec<usize>| unit.iter().map(|cell| originals.partition_point(|other| other < cell)).collect();
    let groups = units.iter().filter(|unit| unit.len() > 1).map(renumber).collect();
    (Set::new(originals.iter().map(|&cell| cells[cell]).collect(), groups), originals)
}
