//! Packing for exports, whose pages are plain pictures: units of cells, each unit on one page.

use std::collections::{BTreeMap, HashSet};

use rayon::iter::Either;
use rayon::prelude::*;

use super::fill::Set;
use super::placer::MaxRects;
use super::{area, search};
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
    subset(cells, &[unit]).0.on_one([page; 2], &MaxRects).is_some()
}

/// Packs `units`, each of which [`fits`] the page.
///
/// Those that follow each other share a sheet if they nearly fill it. Sprites that are drawn together then tend to be
/// on one page, a page needs few of the blob's chunks, and each is packed once. Only the rest is searched over.
pub fn pack(cells: &[Size], units: Vec<Vec<usize>>, page: u32) -> Packed {
    // A loose cell is wherever another unit has put it.
    let mut known: HashSet<usize> = units.iter().filter(|unit| unit.len() > 1).flatten().copied().collect();
    let own = (0..units.len()).filter(|&unit| units[unit].len() > 1 || known.insert(units[unit][0]));
    let (mut runs, mut room) = (Vec::<Vec<usize>>::new(), 0);
    let mut last_run = vec![0; cells.len()];
    for unit in own {
        let mut needs = |run: usize| -> u64 {
            let is_new = |&&cell: &&usize| std::mem::replace(&mut last_run[cell], run) != run;
            units[unit].iter().filter(is_new).map(|&cell| area(cells[cell])).sum()
        };
        room = u64::checked_sub(room, needs(runs.len())).filter(|_| !runs.is_empty()).unwrap_or_else(|| {
            runs.push(Vec::new());
            (area([page; 2]) * FULL_PERCENT / 100).saturating_sub(needs(runs.len()))
        });
        runs.last_mut().into_iter().for_each(|run| run.push(unit));
    }

    let set_of =
        |run: &[usize]| subset(cells, &run.iter().map(|&unit| units[unit].clone()).collect::<Vec<_>>());
    let is_alone = runs.len() == 1;
    let (sheets, rest): (Vec<_>, Vec<_>) = runs.into_par_iter().partition_map(|run| {
        let (set, originals) = set_of(&run);
        match if is_alone { None } else { set.on_one([page; 2], &MaxRects) } {
            Some(sheet) => Either::Left((corners(&sheet, &originals), run)),
            None => Either::Right(run),
        }
    });
    let mut packed = Packed { corners: Vec::new(), unit_sheets: vec![0; units.len()] };
    for (sheet, run) in sheets {
        run.into_iter().for_each(|unit| packed.unit_sheets[unit] = packed.corners.len());
        packed.corners.push(sheet);
    }
    let rest = rest.concat();
    if !rest.is_empty() {
        let (set, originals) = set_of(&rest);
        let layout = search::tightest(&set, page, &MaxRects).expect("each unit fits a page");
        for (&unit, sheet) in rest.iter().filter(|&&unit| units[unit].len() > 1).zip(layout.group_sheets) {
            packed.unit_sheets[unit] = packed.corners.len() + sheet;
        }
        packed.corners.extend(layout.sheets.iter().map(|sheet| corners(sheet, &originals)));
    }
    let mut sheet_of = vec![0; cells.len()];
    for (sheet, corners) in packed.corners.iter().enumerate() {
        corners.keys().for_each(|&cell| sheet_of[cell] = sheet);
    }
    for (sheet, unit) in packed.unit_sheets.iter_mut().zip(&units).filter(|(_, unit)| unit.len() == 1) {
        *sheet = sheet_of[unit[0]];
    }
    packed
}

fn corners(sheet: &[(usize, [u32; 2])], originals: &[usize]) -> BTreeMap<usize, [u32; 2]> {
    sheet.iter().map(|&(cell, corner)| (originals[cell], corner)).collect()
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

#[test]
fn each_unit_is_whole_on_its_sheet_and_no_cells_overlap() {
    const PAGE: u32 = 128;
    let mut rng = fastrand::Rng::with_seed(1);
    for longest in [8, 20, 40, 64].repeat(3) {
        let cells: Vec<Size> = (0..300).map(|_| [(); 2].map(|()| rng.u32(1..=longest))).collect();
        // Many cells are in several units.
        let mut unit = |cell: usize| {
            (0..rng.usize(..6).saturating_sub(2)).map(|_| rng.usize(..300)).chain([cell]).collect()
        };
        let mut units: Vec<Vec<usize>> = (0..400).map(|index| unit(index % 300)).collect();
        units.retain(|unit| fits(&cells, unit.clone(), PAGE));
        let Packed { corners, unit_sheets } = pack(&cells, units.clone(), PAGE);
        for (unit, sheet) in units.iter().zip(unit_sheets) {
            assert!(unit.iter().all(|cell| corners[sheet].contains_key(cell)), "{unit:?}");
        }
        for sheet in &corners {
            let mut taken = [[false; PAGE as usize]; PAGE as usize];
            for (&cell, corner) in sheet {
                let [columns, rows] =
                    [0, 1].map(|axis| corner[axis] as usize..(corner[axis] + cells[cell][axis]) as usize);
                let mut pixels = taken[rows].iter_mut().flat_map(|row| &mut row[columns.clone()]);
                assert!(pixels.all(|pixel| !std::mem::replace(pixel, true)));
            }
        }
    }
}
