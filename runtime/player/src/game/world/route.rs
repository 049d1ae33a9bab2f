//! The way to a place that was clicked, round whatever is between: A* on a grid, pulled straight.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use deckle_runtime::map::Map;
use egui::{Pos2, vec2};

/// The side of a cell, in pixels of the map.
const CELL: f32 = 4.0;
/// The most cells that are looked at: some views' worth.
const MOST_CELLS: usize = 30_000;

type Cell = [i32; 2];

/// The corners of a way from `from` to `goal`, or to as near to it as one can get; the last first.
pub fn find(map: &Map, from: Pos2, goal: Pos2, unit: f32) -> Vec<Pos2> {
    if is_clear(map, from, goal) {
        return vec![goal];
    }
    let place = |[x, y]: Cell| from + vec2(x as f32, y as f32) * CELL * unit;
    // Lengths are in tenths of a cell.
    let left = |cell: Cell| (place(cell).distance(goal) / (CELL * unit) * 10.0) as u32;
    let mut reached = HashMap::from([([0; 2], (0, [0; 2]))]);
    let (mut open, mut best) = (BinaryHeap::from([Reverse((0, [0; 2]))]), [0; 2]);
    while let Some(Reverse((_, cell))) = open.pop().filter(|_| left(best) > 7 && reached.len() < MOST_CELLS) {
        best = if left(cell) < left(best) { cell } else { best };
        for [x, y] in [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]] {
            let (next, length) =
                ([cell[0] + x, cell[1] + y], reached[&cell].0 + if x * y == 0 { 10 } else { 14 });
            if reached.get(&next).is_none_or(|known| length < known.0)
                && is_clear(map, place(cell), place(next))
            {
                reached.insert(next, (length, cell));
                open.push(Reverse((length + left(next), next)));
            }
        }
    }
    let mut corners = vec![place(best)];
    while best != [0; 2] {
        let before = reached[&best].1;
        if corners.last().is_some_and(|&last| !is_clear(map, last, place(before))) {
            corners.push(place(best));
        }
        best = before;
    }
    corners
}

fn is_clear(map: &Map, from: Pos2, to: Pos2) -> bool {
    let steps = from.distance(to).ceil().max(1.0);
    (1..=steps as u32).all(|step| !map.is_blocked(from.lerp(to, step as f32 / steps).into()))
}
