//! The fill of one tile: a fan in each cell that the outline crosses, and merged blocks between.
//!
//! No vertex lies on another triangle's side, so the mesh has no cracks. Within a tile, each block
//! takes in every vertex on its rim. Between tiles, both sides must agree on the seam's vertices
//! without knowing each other's blocks. So a tile's first and last columns are blocks of their own:
//! the other blocks' corners then never touch the left or right seam, and on the top and bottom
//! seams they are either next to a clear sample or at four fixed places.

mod mesh;
mod rows;

use std::cell::RefCell;

use self::mesh::{Mesh, Numbers, ROOM, Vertex};
use self::rows::{CELLS, List, Rows, SAMPLES, SIDE, column, runs};
use super::bits::{self, Bits};
use super::contour::Contour;
use crate::format::{Edge, Tile};

/// The cells of a row but for its first and last.
const MIDDLE: u64 = CELLS >> 2 << 1;
/// The samples that are vertices on every top and bottom seam.
const POSTS: u64 = 0b11 | 0b11 << (SIDE - 1);

thread_local! {
    static FILLER: RefCell<Filler> = RefCell::new(Filler::new());
}

/// Every tile, row by row, and the result of `other`. With the feature `threads` they share all cores.
pub(super) fn fill_beside<T: Send>(
    bits: &Bits,
    edge: Edge,
    other: impl FnOnce() -> T + Send,
) -> (Vec<Tile>, T) {
    let ([across, down], contour) = (bits::tiles(bits.size()), Contour::new(bits, edge));
    let filled = |at: usize| {
        let mut tile = Tile { place: [at % across, at / across].map(|at| at as u16), ..Tile::default() };
        FILLER.with_borrow_mut(|filler| filler.fill(&contour, &mut tile));
        tile
    };
    cfg_select! {
        feature = "threads" => {
            use rayon::prelude::*;
            rayon::join(|| (0..across * down).into_par_iter().map(filled).collect(), other)
        }
        _ => ((0..across * down).map(filled).collect(), other()),
    }
}

/// Meshes tiles, in buffers that it keeps between them.
pub(super) struct Filler {
    numbers: Box<Numbers>,
    /// Left, top, right and bottom.
    blocks: Box<[[u8; 4]; SIDE * SIDE]>,
    vertices: Box<[Vertex; ROOM]>,
    triangles: Box<[[u16; 3]; ROOM]>,
    /// If the buffers hold a tile that is set all over, how much of them it fills. All such are alike.
    solid: Option<[usize; 2]>,
}

impl Filler {
    pub(super) fn new() -> Self {
        fn zeroed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
            vec![T::default(); N].try_into().unwrap_or_else(|_| unreachable!("the length is N"))
        }
        Self { numbers: zeroed(), blocks: zeroed(), vertices: zeroed(), triangles: zeroed(), solid: None }
    }

    /// Replaces the fill of `tile`.
    pub(super) fn fill(&mut self, contour: &Contour<'_>, tile: &mut Tile) {
        const WIDE: u64 = (1 << (SIDE + 3)) - 1;
        let corner = tile.corner();
        // The tile's samples, and one more all round.
        let wide: [u64; SIDE + 3] = contour.bits.windows(corner[0] - 1, corner[1] - 1);
        let (any, all) = wide.iter().fold((0, WIDE), |(any, all), row| (any | row, all & row));
        let [vertices, triangles] = if any & WIDE == 0 {
            [0; 2]
        } else {
            let lens =
                self.solid.filter(|_| all == WIDE).unwrap_or_else(|| self.mesh(contour, corner, &wide));
            self.solid = (all == WIDE).then_some(lens);
            lens
        };
        tile.vertices.clear();
        tile.vertices.extend(self.vertices[..vertices].iter().map(|&at| [at as u16, (at >> 16) as u16]));
        self.triangles[..triangles].clone_into(&mut tile.triangles);
    }

    /// Returns how many vertices and triangles there are.
    fn mesh(&mut self, contour: &Contour<'_>, corner: [i32; 2], wide: &[u64; SIDE + 3]) -> [usize; 2] {
        let [mut set, mut corners, mut full]: [Rows; 3] = [[0; SIDE + 1]; 3];
        for y in 0..SIDE + 1 {
            let columns = wide[y] & wide[y + 1] & wide[y + 2];
            set[y] = wide[y + 1] >> 1 & SAMPLES;
            corners[y] = set[y] & !(columns & columns >> 1 & columns >> 2);
            let pairs = wide[y + 1] & wide[y + 2];
            full[y] = pairs >> 1 & pairs >> 2 & CELLS;
        }
        full[SIDE] = 0;
        corners[0] |= set[0] & POSTS;
        corners[SIDE] |= set[SIDE] & POSTS;
        let blocks = find_blocks(&full, &mut corners, &mut self.blocks);

        let mesh = Mesh {
            numbers: &mut self.numbers,
            vertices: List::new(&mut self.vertices),
            triangles: List::new(&mut self.triangles),
        };
        mesh.make(contour, corner, [&set, &corners, &full], blocks)
    }
}

/// Cuts the `full` cells into blocks: runs along a row, each merged with equal runs below it. Their
/// corners are added to `corners`.
#[inline(always)]
fn find_blocks<'a>(full: &Rows, corners: &mut Rows, buffer: &'a mut [[u8; 4]; SIDE * SIDE]) -> &'a [[u8; 4]] {
    let mut blocks = List::new(buffer);
    let mut add = |[left, top, right, bottom]: [usize; 4]| {
        corners[top] |= 1 << left | 1 << right;
        corners[bottom] |= 1 << left | 1 << right;
        blocks.push([left, top, right, bottom].map(|side| side as u8));
    };
    let mut left_over = *full;
    for top in 0..SIDE {
        for [left, right] in runs(left_over[top] & MIDDLE) {
            let run = (1 << right) - (1 << left);
            let with_ends = (run << 1 | run | run >> 1) & MIDDLE;
            let mut bottom = top + 1;
            while full[bottom] & with_ends == run {
                left_over[bottom] &= !run;
                bottom += 1;
            }
            add([left, top, right, bottom]);
        }
    }
    for left in [0, SIDE - 1] {
        runs(column(full, left)).for_each(|[top, bottom]| add([left, top, left + 1, bottom]));
    }
    &blocks.buffer[..blocks.len]
}
