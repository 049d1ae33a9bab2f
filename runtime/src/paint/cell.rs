//! The part of the fill that lies in one cell, and the curves that smoothing gives it.

use super::contour::{Contour, Crossing, Point};
use super::{Vector, add, bezier, cross, length, scale, sub, unit};
use crate::format::Tile;

const UNIT: i32 = Tile::UNIT;

/// The points that smoothing adds between two vertices.
pub(super) const CURVE_POINTS: usize = 3;

/// The corners of a cell, clockwise from its top left. Each has the next one on the side of its number.
const CORNERS: [[i32; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];

/// A cell's part of the fill, which is convex until it is smoothed.
#[derive(Clone, Copy)]
pub(super) struct Polygon {
    /// Clockwise: `2 * n` is corner `n`, and `2 * n + 1` the outline's vertex on the side after it.
    /// The first is a corner from which all the others can be seen.
    pub places: [u8; 6],
    pub len: u8,
}

/// The polygon for each [`case`].
pub(super) const POLYGONS: [Polygon; 16] = {
    let mut all = [Polygon { places: [0; 6], len: 0 }; 16];
    let mut case = 1;
    while case < 16 {
        // The corners in clockwise order, twice over.
        let set = (case & 3 | case >> 1 & 4 | case << 1 & 8) * 17_usize;
        let three = case.count_ones() == 3;
        let first =
            if three { (set.trailing_ones() as usize + 2) % 4 } else { set.trailing_zeros() as usize };
        let (polygon, mut step) = (&mut all[case], 0);
        while step < 8 {
            let place = (2 * first + step) % 8;
            let corners = set >> (place / 2);
            if (if place % 2 == 0 { corners } else { corners ^ corners >> 1 }) & 1 == 1 {
                polygon.places[polygon.len as usize] = place as u8;
                polygon.len += 1;
            }
            step += 1;
        }
        case += 1;
    }
    all
};

/// Which corners of a cell are set, from the rows of samples that start at its top and bottom left.
#[inline]
pub(super) fn case(top: u64, bottom: u64) -> usize {
    (top & 3 | (bottom & 3) << 2) as usize
}

impl Contour<'_> {
    /// A curve from `from` to the next vertex, aimed by their neighbours. It is flattened as far as
    /// it must be to stay in its cell, and in sight of the corner that the cell's triangles share.
    pub(super) fn curve(&self, from: Crossing) -> [Point; CURVE_POINTS] {
        let cell = [0, 1].map(|axis| from.inside()[axis] - CORNERS[from.side()][axis]);
        let eye = CORNERS[usize::from(self.polygon(cell).places[0] / 2)].map(|side| (side * UNIT) as f32);
        let to = self.next(from);
        let [before, start, end, after] = [self.previous(from), from, to, self.next(to)].map(|crossing| {
            let point = self.point(crossing);
            [0, 1].map(|axis| (point[axis] - cell[axis] * UNIT) as f32)
        });
        let (chord, third) = (unit(sub(end, start)), length(sub(end, start)) / 3.0);
        let aims = [sub(start, before), sub(after, end)].map(|aim| unit(add(unit(aim), chord)));
        let bent = |bend: f32| -> [Vector; CURVE_POINTS] {
            let [first, last] = aims.map(|aim| scale(add(scale(aim, bend), scale(chord, 1.0 - bend)), third));
            let curve = [start, add(start, first), sub(end, last), end];
            [0.25, 0.5, 0.75].map(|t| bezier(curve, t).map(|units| (units + 0.5) as i32 as f32))
        };
        // These are whole numbers below 2^11, so the products are exact.
        let sound = |points: &[Vector; CURVE_POINTS]| {
            let all = [start, points[0], points[1], points[2], end];
            points.as_flattened().iter().all(|&units| units > 0.0 && units < UNIT as f32)
                && all.windows(2).all(|pair| cross(sub(pair[0], eye), sub(pair[1], eye)) > 0.0)
        };
        let points = [1.0, 0.5].into_iter().map(bent).find(sound).unwrap_or_else(|| bent(0.0));
        points.map(|point| [0, 1].map(|axis| point[axis] as i32 + cell[axis] * UNIT))
    }

    fn polygon(&self, [x, y]: [i32; 2]) -> Polygon {
        POLYGONS[case(self.bits.window(x, y), self.bits.window(x, y + 1))]
    }

    /// Gives `add` the corners of the fill in the cell whose top left sample is `cell`, in order.
    /// Each comes with its place in the [`Polygon`], unless smoothing added it.
    pub(super) fn cell(&self, cell: [i32; 2], mut add: impl FnMut(Point, Option<u8>)) {
        let polygon = self.polygon(cell);
        for &place in &polygon.places[..usize::from(polygon.len)] {
            let side = usize::from(place / 2);
            let crossing = self.crossing([0, 1].map(|axis| cell[axis] + CORNERS[side][axis]), side);
            if place % 2 == 0 {
                add(crossing.inside().map(|sample| sample * UNIT), Some(place));
                continue;
            }
            add(self.point(crossing), Some(place));
            if self.smooth && self.bits.get(crossing.inside()[0], crossing.inside()[1]) {
                self.curve(crossing).into_iter().for_each(|point| add(point, None));
            }
        }
    }
}
