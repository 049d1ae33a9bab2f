//! The fill of one tile: a fan in each cell that the outline crosses, and merged blocks between.
//!
//! No vertex lies on another triangle's side, so the mesh has no cracks. Within a tile, each block
//! takes in every vertex on its rim. Between tiles, both sides must agree on the seam's vertices
//! without knowing each other's blocks. So a tile's first and last columns are blocks of their own:
//! the other blocks' corners then never touch the left or right seam, and on the top and bottom
//! seams they are either next to a clear sample or at four fixed places.

use super::bits::ones;
use super::contour::{Contour, POLYGONS, case};
use crate::format::Tile;

const SIDE: usize = Tile::SIDE as usize;
const UNIT: u16 = Tile::UNIT as u16;

/// A row's cells, and the samples at their corners.
const CELLS: u64 = (1 << SIDE) - 1;
const SAMPLES: u64 = (1 << (SIDE + 1)) - 1;
/// The cells of a row but for its first and last.
const MIDDLE: u64 = CELLS >> 2 << 1;
/// The samples that are vertices on every top and bottom seam.
const POSTS: u64 = 0b11 | 0b11 << (SIDE - 1);

/// The table of vertex numbers has, for each row of samples: the samples, the crossings to their
/// right, and the crossings below them.
const ROW: usize = 120;
const CROSSINGS: [usize; 2] = [40, 80];
const SLOTS: usize = 4096;
/// From a cell's slot to that of each place in its polygon.
const PLACES: [usize; 8] =
    [0, CROSSINGS[0], 1, CROSSINGS[1] + 1, ROW + 1, ROW + CROSSINGS[0], ROW, CROSSINGS[1]];
/// The same for each case, in the polygon's order.
const FANS: [[u8; 6]; 16] = {
    let (mut fans, mut at) = ([[0; 6]; 16], 0);
    while at < 16 * 6 {
        fans[at / 6][at % 6] = PLACES[POLYGONS[at / 6].places[at % 6] as usize] as u8;
        at += 1;
    }
    fans
};

/// One bit for each sample or cell of a tile, row by row.
type Rows = [u64; SIDE + 1];

/// Meshes tiles, in buffers that it keeps between them.
pub struct Filler {
    numbers: [u16; SLOTS],
    /// Left, top, right and bottom.
    blocks: Vec<[u8; 4]>,
    /// The two ways round a block, from its top left corner to its bottom right.
    rims: [[u16; 4 * SIDE]; 2],
    vertices: Vec<[u16; 2]>,
    triangles: Vec<[u16; 3]>,
    /// Whether the buffers hold a tile that is set all over. All such tiles are alike.
    solid: bool,
}

impl Filler {
    pub fn new() -> Self {
        let (blocks, vertices, triangles) =
            (Vec::with_capacity(64), Vec::with_capacity(512), Vec::with_capacity(1024));
        Self { numbers: [0; SLOTS], blocks, rims: [[0; 4 * SIDE]; 2], vertices, triangles, solid: false }
    }

    /// Replaces the fill of `tile`.
    pub fn fill(&mut self, contour: &Contour<'_>, tile: &mut Tile) {
        const WIDE: u64 = (1 << (SIDE + 3)) - 1;
        let corner = tile.corner();
        // The tile's samples, and one more all round.
        let mut wide = [0; SIDE + 3];
        let (mut any, mut all) = (0, WIDE);
        for (y, row) in (corner[1] - 1..).zip(&mut wide) {
            *row = contour.bits.window(corner[0] - 1, y) & WIDE;
            (any, all) = (any | *row, all & *row);
        }
        if any == 0 {
            tile.vertices.clear();
            tile.triangles.clear();
            return;
        }
        if !(self.solid && all == WIDE) {
            self.mesh(contour, corner, &wide);
        }
        self.solid = all == WIDE;
        tile.vertices.clone_from(&self.vertices);
        tile.triangles.clone_from(&self.triangles);
    }

    fn mesh(&mut self, contour: &Contour<'_>, corner: [i32; 2], wide: &[u64; SIDE + 3]) {
        let [mut set, mut corners, mut full]: [Rows; 3] = [[0; SIDE + 1]; 3];
        for y in 0..=SIDE {
            let columns = wide[y] & wide[y + 1] & wide[y + 2];
            set[y] = wide[y + 1] >> 1 & SAMPLES;
            corners[y] = set[y] & !(columns & columns >> 1 & columns >> 2);
            let pairs = wide[y + 1] & wide[y + 2];
            full[y] = pairs >> 1 & pairs >> 2 & CELLS;
        }
        full[SIDE] = 0;
        corners[0] |= set[0] & POSTS;
        corners[SIDE] |= set[SIDE] & POSTS;
        self.find_blocks(&full);
        for &[left, top, right, bottom] in &self.blocks {
            corners[usize::from(top)] |= 1 << left | 1 << right;
            corners[usize::from(bottom)] |= 1 << left | 1 << right;
        }

        self.vertices.clear();
        self.triangles.clear();
        for y in 0..=SIDE {
            let sample = |x: usize| [corner[0] + x as i32, corner[1] + y as i32];
            let units = |x: usize| [x as u16 * UNIT, y as u16 * UNIT];
            for x in ones(corners[y]) {
                self.vertex(y * ROW + x, units(x));
            }
            for (axis, crossed) in
                [(set[y] ^ set[y] >> 1) & CELLS, set[y] ^ set[SIDE.min(y + 1)]].into_iter().enumerate()
            {
                for x in ones(crossed) {
                    let mut at = units(x);
                    at[axis] += contour.offset(sample(x), axis) as u16;
                    self.vertex(y * ROW + CROSSINGS[axis] + x, at);
                }
            }
        }
        for y in 0..SIDE {
            let either = set[y] | set[y + 1];
            for x in ones((either | either >> 1) & !full[y] & CELLS) {
                if contour.smooth {
                    self.curved_fan(contour, corner, [x, y]);
                } else {
                    self.fan(y * ROW + x, case(set[y] >> x, set[y + 1] >> x));
                }
            }
        }
        for block in 0..self.blocks.len() {
            self.block(self.blocks[block].map(usize::from), &corners);
        }
    }

    /// Cuts the `full` cells into blocks: runs along a row, each merged with equal runs below it.
    fn find_blocks(&mut self, full: &Rows) {
        self.blocks.clear();
        let mut left_over = *full;
        let mut outer = [0_u64; 2];
        for top in 0..SIDE {
            outer[0] |= (full[top] & 1) << top;
            outer[1] |= (full[top] >> (SIDE - 1)) << top;
            for [left, right] in runs(left_over[top] & MIDDLE) {
                let run = (1 << right) - (1 << left);
                let with_ends = (run << 1 | run | run >> 1) & MIDDLE;
                let mut bottom = top + 1;
                while full[bottom] & with_ends == run {
                    left_over[bottom] &= !run;
                    bottom += 1;
                }
                self.blocks.push([left, top as u8, right, bottom as u8]);
            }
        }
        for (column, left) in outer.into_iter().zip([0, SIDE as u8 - 1]) {
            self.blocks.extend(runs(column).map(|[top, bottom]| [left, top, left + 1, bottom]));
        }
    }

    #[inline(always)]
    fn vertex(&mut self, slot: usize, at: [u16; 2]) {
        self.numbers[slot % SLOTS] = self.vertices.len() as u16;
        self.vertices.push(at);
    }

    /// Writes the largest fan and keeps what this case has, which is quicker than to branch on it.
    #[inline(always)]
    fn fan(&mut self, slot: usize, case: usize) {
        let [a, b, c, d, e, f] = FANS[case].map(|place| self.numbers[(slot + usize::from(place)) % SLOTS]);
        let len = self.triangles.len() + usize::from(POLYGONS[case].len) - 2;
        self.triangles.extend_from_slice(&[[a, b, c], [a, c, d], [a, d, e], [a, e, f]]);
        self.triangles.truncate(len);
    }

    fn curved_fan(&mut self, contour: &Contour<'_>, corner: [i32; 2], [x, y]: [usize; 2]) {
        let (mut first, mut last) = (None, None);
        contour.cell([corner[0] + x as i32, corner[1] + y as i32], |point, place| {
            let number = match place {
                Some(place) => self.numbers[y * ROW + x + PLACES[usize::from(place)]],
                None => {
                    self.vertices.push([0, 1].map(|axis| (point[axis] - corner[axis] * Tile::UNIT) as u16));
                    self.vertices.len() as u16 - 1
                }
            };
            match first {
                Some(first) => self.triangles.extend(last.replace(number).map(|last| [first, last, number])),
                None => first = Some(number),
            }
        });
    }

    /// Zips together the two ways round a block. They have no side in common, so no triangle is flat.
    #[inline(always)]
    fn block(&mut self, [left, top, right, bottom]: [usize; 4], corners: &Rows) {
        const RIM: usize = 4 * SIDE;
        let number = |x: usize, y: usize| self.numbers[(y * ROW + x) % SLOTS];
        let [upper, lower] = &mut self.rims;
        let (mut uppers, mut lowers) = (0, 0);
        let columns = (1 << right) - (1 << left);
        for x in ones(corners[top] & columns << 1) {
            upper[uppers % RIM] = number(x, top);
            uppers += 1;
        }
        for (y, row) in (top + 1..).zip(&corners[top + 1..bottom]) {
            (upper[uppers % RIM], lower[lowers % RIM]) = (number(right, y), number(left, y));
            uppers += (row >> right & 1) as usize;
            lowers += (row >> left & 1) as usize;
        }
        for x in ones(corners[bottom] & columns) {
            lower[lowers % RIM] = number(x, bottom);
            lowers += 1;
        }
        self.triangles.push([number(left, top), upper[0], lower[0]]);
        let (mut up, mut low) = (0, 0);
        self.triangles.extend((2..uppers + lowers).map(|_| {
            let upper_lags = (up + 1) * lowers <= (low + 1) * uppers;
            let on_upper = (low + 1 == lowers) | (up + 1 < uppers) & upper_lags;
            let next =
                std::hint::select_unpredictable(on_upper, upper[(up + 1) % RIM], lower[(low + 1) % RIM]);
            let triangle = [upper[up % RIM], next, lower[low % RIM]];
            (up, low) = (up + usize::from(on_upper), low + usize::from(!on_upper));
            triangle
        }));
        self.triangles.push([upper[up % RIM], number(right, bottom), lower[low % RIM]]);
    }
}

/// Where each run of set bits starts and ends.
#[inline(always)]
fn runs(word: u64) -> impl Iterator<Item = [u8; 2]> {
    ones(word & !(word << 1)).zip(ones(!word & word << 1)).map(|(start, end)| [start as u8, end as u8])
}
