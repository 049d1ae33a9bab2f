//! The seam to the libraries that place rectangles on one sheet.

use std::collections::BTreeMap;

use binpack2d::Dimension;
use binpack2d::maxrects::{Heuristic, MaxRectsBin};
use rectangle_pack::{
    GroupedRectsToPlace, RectToInsert, TargetBin, contains_smallest_box, pack_rects, volume_heuristic,
};

use super::{Size, area};

/// The top left corner of each cell, or `None` for one that was left off the sheet.
pub type Places = Vec<Option<[u32; 2]>>;

pub trait Placer: Sync {
    /// Places the first `required` of `cells` on a sheet, or fails, and then as many of the others
    /// as it can. Both parts come tallest first, then widest first.
    fn place(&self, sheet: Size, cells: &[Size], required: usize) -> Option<Places>;
}

/// MaxRects, bottom-left, from binpack2d.
pub struct MaxRects;

impl Placer for MaxRects {
    fn place(&self, sheet: Size, cells: &[Size], required: usize) -> Option<Places> {
        let mut bin = MaxRectsBin::new(sheet[0] as i32, sheet[1] as i32);
        let mut insert = |[width, height]: Size| {
            let rect = bin
                .insert(&Dimension::with_id(0, width as i32, height as i32, 0), Heuristic::BottomLeftRule)?;
            Some([rect.x() as u32, rect.y() as u32])
        };
        let mut places: Places =
            cells[..required].iter().map(|&cell| insert(cell).map(Some)).collect::<Option<_>>()?;
        // Once a size has failed, its twins are not tried.
        let mut failed = None;
        places.extend(cells[required..].iter().map(|&cell| {
            let place = if failed == Some(cell) { None } else { insert(cell) };
            failed = place.is_none().then_some(cell);
            place
        }));
        Some(places)
    }
}

/// The rectangle-pack crate. Its time is quadratic in the cells of a sheet.
pub struct RectanglePack;

impl Placer for RectanglePack {
    fn place(&self, sheet: Size, cells: &[Size], required: usize) -> Option<Places> {
        // It places everything or nothing, and in an order of its own. So it gets about two sheets'
        // worth and a second, endless sheet for the rest, and fewer if a required cell lands there.
        let mut total = 0;
        let worth = cells.iter().take_while(|&&cell| {
            total += area(cell);
            total <= 2 * area(sheet)
        });
        let mut optional = worth.count().saturating_sub(required);
        loop {
            let mut places = Self::place_all(sheet, &cells[..required + optional])?;
            if places[..required].iter().all(Option::is_some) {
                places.resize(cells.len(), None);
                return Some(places);
            }
            optional = optional.checked_sub(1)? / 2;
        }
    }
}

impl RectanglePack {
    fn place_all(sheet: Size, cells: &[Size]) -> Option<Places> {
        const ENDLESS: u32 = 1 << 30;
        let mut rects = GroupedRectsToPlace::<usize, ()>::new();
        for (index, cell) in cells.iter().enumerate() {
            rects.push_rect(index, None, RectToInsert::new(cell[0], cell[1], 1));
        }
        let mut bins = BTreeMap::from([
            (true, TargetBin::new(sheet[0], sheet[1], 1)),
            (false, TargetBin::new(ENDLESS, ENDLESS, 1)),
        ]);
        let packed = pack_rects(&rects, &mut bins, &volume_heuristic, &contains_smallest_box).ok()?;
        let place = |index: usize| {
            let (on_sheet, location) = packed.packed_locations().get(&index)?;
            on_sheet.then(|| [location.x(), location.y()])
        };
        Some((0..cells.len()).map(place).collect())
    }
}
