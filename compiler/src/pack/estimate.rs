//! Guesses which sheet sizes are worth a real packing, by stacking shelves, which costs far less.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Size, area};

/// What a sheet costs beyond its pixels, in pixels. It keeps a small set on one sheet, and a large
/// one from spreading over hundreds for the sake of a percent.
const SHEET_COST: u64 = 256 * 256;

/// A number of sheets of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub size: Size,
    pub count: usize,
}

impl Shape {
    /// What packing makes as small as it can. Of two equal areas, the squarer costs less.
    pub fn cost(&self) -> u64 {
        self.count as u64 * (area(self.size) + SHEET_COST) + u64::from(self.size[0] + self.size[1])
    }
}

/// Shapes that should hold `cells`, which come tallest first and fit a page; cheapest first.
pub fn shapes(cells: &[Size], page: u32) -> Vec<Shape> {
    let for_width = |width: u32| {
        let (width, shelves) = shelves(cells, width);
        let shape = |sixteenths: u32| {
            let mut high = (page * sixteenths / 16).max(shelves[0]);
            let (mut low, count) = (shelves[0], sheets(&shelves, high));
            while low < high {
                let middle = u32::midpoint(low, high);
                (low, high) =
                    if sheets(&shelves, middle) <= count { (low, middle) } else { (middle + 1, high) };
            }
            Shape { size: [width, high], count }
        };
        (8..=16).map(shape).collect::<Vec<_>>()
    };
    let mut shapes: Vec<Shape> = widths(cells, page).into_par_iter().flat_map_iter(for_width).collect();
    shapes.sort_by_key(|shape| (shape.cost(), *shape));
    shapes.dedup();
    shapes
}

/// Even steps round the likely width, and the widths that the most common and the tallest cells
/// fill exactly.
fn widths(cells: &[Size], page: u32) -> Vec<u32> {
    let mut area_by_width = BTreeMap::new();
    for &cell in cells {
        *area_by_width.entry(cell[0]).or_insert(0) += area(cell);
    }
    let widest = area_by_width.keys().copied().max().unwrap_or(1);
    let common = area_by_width.iter().max_by_key(|(_, area)| **area).map_or(1, |(width, _)| *width);
    let square = area_by_width.values().sum::<u64>().isqrt();
    let most = (2 * square).clamp(widest.into(), page.into()) as u32;

    let steps = (4..=16).map(|sixteenths| most * sixteenths / 16);
    let multiples = steps.clone().map(|width| width - width % common);
    let sums = cells.iter().take(4).scan(0, |sum, cell| {
        *sum += cell[0];
        Some(*sum)
    });
    let mut widths: Vec<u32> =
        steps.chain(multiples).chain(sums).map(|width| width.clamp(widest, page)).collect();
    widths.sort_unstable();
    widths.dedup();
    widths
}

/// The width that shelves of at most `width` really take, and their heights, tallest first.
fn shelves(cells: &[Size], width: u32) -> (u32, Vec<u32>) {
    let (mut heights, mut filled, mut widest) = (Vec::new(), width, 0);
    for cell in cells {
        if filled + cell[0] > width {
            heights.push(cell[1]);
            filled = 0;
        }
        filled += cell[0];
        widest = widest.max(filled);
    }
    (widest, heights)
}

/// How many sheets `shelves` fill, each taking the tallest that are left and then the lowest.
fn sheets(mut shelves: &[u32], height: u32) -> usize {
    let mut count = 0;
    while !shelves.is_empty() {
        let mut room = height;
        while let [first, rest @ ..] = shelves
            && *first <= room
        {
            (room, shelves) = (room - first, rest);
        }
        while let [rest @ .., last] = shelves
            && *last <= room
        {
            (room, shelves) = (room - last, rest);
        }
        count += 1;
    }
    count
}
