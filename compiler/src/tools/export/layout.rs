//! Packs an export's frames into pages, keeping each group on one, and each sequence that fits one.

use std::collections::BTreeMap;

use deckle_runtime::Sequence;
use deckle_runtime::format::MAX_SIDE;

use super::frames::Frame;
use super::{Format, SAFE_SIDE};
use crate::Fault;
use crate::config::Atlas;
use crate::pack::pages::{self, Size};

pub struct Page<'a> {
    pub size: Size,
    /// The top left corner of each cell, with the frames that show it, in the order of the blob's chunks.
    pub cells: Vec<([u32; 2], Vec<usize>)>,
    /// Those that start on it.
    pub sequences: Vec<&'a Sequence<'a>>,
}

pub fn pages<'a>(
    frames: &[Frame<'_>],
    sequences: &'a [Sequence<'a>],
    atlas: &Atlas,
    format: Format,
) -> Result<Vec<Page<'a>>, Fault> {
    let mut by_key = BTreeMap::<_, Vec<usize>>::new();
    frames.iter().enumerate().for_each(|(index, frame)| by_key.entry(frame.key()).or_default().push(index));
    let (mut cell_of, mut cells) = (vec![0; frames.len()], Vec::new());
    for twins in by_key.values() {
        twins.iter().for_each(|&frame| cell_of[frame] = cells.len());
        cells.push(pages::cell(frames[twins[0]].crop.size(), atlas));
    }
    let cells_of = |frames: &[usize]| frames.iter().map(|&frame| cell_of[frame]).collect::<Vec<_>>();
    let fits = |frames: &[usize], page: u32| pages::fits(&cells, cells_of(frames), page);

    // Units of frames that must share a page. Each frame starts in its group's, or in its own.
    let (mut units, mut unit_of, mut groups) = (vec![Vec::new(); frames.len()], Vec::new(), BTreeMap::new());
    for (index, frame) in frames.iter().enumerate() {
        unit_of.push(frame.sprite.group.map_or(index, |group| *groups.entry(group).or_insert(index)));
        units[unit_of[index]].push(index);
    }
    // PixiJS looks for a sequence's frames on the page that lists it.
    let is_whole = |sequence: &&Sequence<'_>| {
        !sequence.frames.is_empty() && sequence.frames.iter().all(|&frame| (frame as usize) < frames.len())
    };
    let sequences: Vec<_> = sequences.iter().filter(is_whole).collect();
    for sequence in &sequences {
        let largest = match (sequence.fps, format) {
            (Some(_), _) => MAX_SIDE,
            // Numbered files that are no animation may be thousands of icons, which every phone must load.
            (None, Format::Pixi) => SAFE_SIDE.max(atlas.page),
            (None, _) => atlas.page,
        };
        let mut parts: Vec<usize> = sequence.frames.iter().map(|&frame| unit_of[frame as usize]).collect();
        parts.sort_unstable();
        parts.dedup();
        let joined: Vec<usize> = parts.iter().flat_map(|&part| &units[part]).copied().collect();
        if fits(&joined, atlas.page) || fits(&joined, largest) {
            parts.iter().for_each(|&part| units[part].clear());
            joined.iter().for_each(|&frame| unit_of[frame] = parts[0]);
            units[parts[0]] = joined;
        }
    }
    units.retain(|unit| !unit.is_empty());

    // A unit that is too large for the page gets a larger page to itself.
    let (shared, large): (Vec<_>, Vec<_>) = units.into_iter().partition(|unit| fits(unit, atlas.page));
    let mut batches = vec![(atlas.page, shared)];
    for unit in large {
        let page = (0..=MAX_SIDE.ilog2())
            .map(|power| 1 << power)
            .find(|&page| page > atlas.page && fits(&unit, page));
        let fault = || {
            Fault::new(
                frames[unit[0]].sprite.name,
                format!("this sprite, with its group, fits no page of {MAX_SIDE}"),
            )
            .help("shrink the sprites, or split the group")
        };
        batches.push((page.ok_or_else(fault)?, vec![unit]));
    }

    let (mut pages, mut page_of) = (Vec::new(), vec![0; frames.len()]);
    for (page, units) in batches.iter().filter(|(_, units)| !units.is_empty()) {
        let packed = pages::pack(&cells, units.iter().map(|unit| cells_of(unit)).collect(), *page);
        let mut shown = vec![BTreeMap::<usize, Vec<usize>>::new(); packed.corners.len()];
        for (unit, &sheet) in units.iter().zip(&packed.unit_sheets) {
            for &frame in unit {
                shown[sheet].entry(cell_of[frame]).or_default().push(frame);
                page_of[frame] = pages.len() + sheet;
            }
        }
        for (corners, shown) in packed.corners.iter().zip(shown) {
            let extent = |axis: usize| {
                corners.iter().map(|(&cell, corner)| corner[axis] + cells[cell][axis]).max().unwrap_or(1)
            };
            let cells = shown.into_iter().map(|(cell, frames)| (corners[&cell], frames)).collect();
            pages.push(Page { size: [0, 1].map(extent), cells, sequences: Vec::new() });
        }
    }
    for sequence in sequences {
        pages[page_of[sequence.frames[0] as usize]].sequences.push(sequence);
    }
    // A game loads the first page by name, even if there is nothing on it.
    if pages.is_empty() {
        pages.push(Page { size: [1, 1], cells: Vec::new(), sequences: Vec::new() });
    }
    Ok(pages)
}
