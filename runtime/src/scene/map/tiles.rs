//! Which tiles a view shows, and which it soon may.

use std::ops::Range;

use super::plane::Plane;
use crate::Filter;
use crate::map::{Projection, View};
use crate::scene::catalog::{Catalog, Piece, Tier, Want};
use crate::scene::list::Item;
use crate::scene::{Backend, Scene, SpriteId};

/// How far past the view tiles are loaded, as a share of its rows.
const AHEAD: f64 = 0.2;

/// The most copies of a picture of several tiles to either side of the camera. Only the far edge of a
/// perspective that nearly folds shows more.
const MAX_COPIES: f64 = 64.0;

/// One tier of a tiled sprite.
pub(super) struct Grid {
    /// The sprite's size, and the tier's.
    pub logical: [f64; 2],
    pub size: [f32; 2],
    pub filter: Filter,
    tile: u32,
    tier: Tier,
    /// What is wanted of each tile.
    want: Want,
}

impl Grid {
    /// The tier of a sprite for `zoom` pixels of the target to each of its own.
    pub(super) fn new(
        catalog: &Catalog,
        sprite: SpriteId,
        tile: u32,
        zoom: [f32; 2],
        plane: &Plane,
    ) -> Option<Self> {
        let entry = catalog.entry(sprite)?;
        let detail = [0, 1].map(|axis| (entry.size[axis] * zoom[axis]).powi(2));
        let (tier, halvings) = catalog.tier_for(entry, detail, plane.classic.is_none())?;
        let (logical, size) = (entry.size.map(f64::from), tier.size.map(f32::from));
        let want = Want { piece: tier.pieces().next()?, halvings, repeat: plane.repeat };
        Some(Self { logical, size, filter: entry.filter, tile: tile.max(1), tier, want })
    }

    /// Texels for each logical pixel.
    pub(super) fn density(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.size[axis]) / self.logical[axis])
    }

    /// Where a column or a row starts, in logical pixels.
    fn start(&self, axis: usize, cell: u32) -> f64 {
        (f64::from(cell) * f64::from(self.tile) / self.density()[axis]).min(self.logical[axis])
    }

    /// The columns or rows that reach between two places, in logical pixels.
    fn between(&self, axis: usize, [from, to]: [f64; 2]) -> Range<u32> {
        let (count, span) = (
            u32::from(self.tier.size[axis]).div_ceil(self.tile),
            f64::from(self.tile) / self.density()[axis],
        );
        if from >= self.logical[axis] {
            0..0
        } else {
            (from / span) as u32..((to / span).ceil() as u32).min(count)
        }
    }

    /// The row and the column of a piece, which is the order that pieces are in.
    fn cell(&self, piece: &Piece) -> [u32; 2] {
        [1, 0].map(|axis| (u32::from(piece.offset[axis]) + u32::from(piece.joined[axis])) / self.tile)
    }
}

/// The part of a picture that a part of the screen shows: wider at the far end.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    projection: Projection,
    screen: [f64; 4],
    /// Where the picture lies on the map.
    origin: [f64; 2],
    /// What a soft edge and rounding can reach, in pixels of the map.
    slack: f64,
}

impl Cover {
    pub(super) fn new(plane: &Plane, grid: &Grid) -> Self {
        let (projection, screen) = (plane.projection, plane.area.to_array().map(f64::from));
        let pixel = |y: f64| projection.step_at(y).max(projection.scale_at(y).recip());
        let pixel = pixel(screen[1]).max(pixel(screen[3]));
        let rounding = |zoom: f32| 3.0 + pixel * f64::from(zoom) + grid.density()[0].recip();
        let slack = plane.classic.map_or(1.5 * pixel, |classic| rounding(classic.zoom));
        Self { projection, screen, origin: plane.origin, slack }
    }

    /// How far past a view tiles are loaded, in pixels of the map.
    pub(super) fn ahead(view: &View<'_>) -> f64 {
        f64::from(view.map().perspective.rows) * AHEAD
    }

    /// The first and the last y of the picture that the screen shows, with a margin.
    fn down(&self, margin: f64) -> [f64; 2] {
        let [top, bottom] =
            [1, 3].map(|side| self.projection.to_map([0.0, self.screen[side]])[1] - self.origin[1]);
        [top - margin, bottom + margin]
    }

    /// The rows of the screen that show two of the picture, with a margin.
    fn on_screen(&self, [top, bottom]: [f64; 2], margin: f64) -> [f64; 2] {
        let row = |y: f64| self.projection.to_screen([0.0, self.origin[1] + y])[1];
        [top - margin, bottom + margin].map(|y| row(y).max(self.screen[1]).min(self.screen[3]))
    }

    /// The first and the last x of the picture that the screen shows between two of its rows.
    fn across(&self, ends: [f64; 2], margin: f64) -> [f64; 2] {
        let [from, to] = [0, 2]
            .map(|side| ends.map(|y| self.projection.to_map([self.screen[side], y])[0] - self.origin[0]));
        [from[0].min(from[1]) - margin, to[0].max(to[1]) + margin]
    }

    /// The trapezoid round a tile, as [`Scene::push_tile`] takes it. The lean keeps columns straight.
    fn outline(&self, grid: &Grid, [row, column]: [u32; 2]) -> [f32; 6] {
        let [top, bottom] = self.on_screen([grid.start(1, row), grid.start(1, row + 1)], self.slack);
        let sides = [grid.start(0, column) - self.slack, grid.start(0, column + 1) + self.slack];
        let Projection { middle, x: camera, .. } = self.projection;
        let [above, below] = [top, bottom]
            .map(|y| sides.map(|x| middle[0] + (self.origin[0] + x - camera) * self.projection.scale_at(y)));
        [top, bottom, above[0], above[1], below[0], below[1]].map(|n| n as f32)
    }
}

impl<B: Backend> Scene<B> {
    /// Has the tiles within a margin of what a cover shows loaded, or else all. The stand-in is then ready
    /// for a jump of the camera, and leaves with them.
    pub(super) fn borrow_tiles(&mut self, grid: &Grid, near: Option<(&Cover, f64)>) {
        let stand_in = self.catalog.stand_in(grid.want);
        self.residency.borrow(&mut self.catalog, stand_in);
        self.each_tile(grid, near, |scene, want, _| scene.residency.borrow(&mut scene.catalog, want));
    }

    /// Draws the tiles that are in view, for a plane whose rows start at `first`.
    pub(super) fn push_tiles(&mut self, plane: &Plane, grid: &Grid, first: u32, flags: u32) {
        let cover = Cover::new(plane, grid);
        let repeats = (0..2).map(|axis| u32::from(plane.repeat[axis]) * Item::REPEAT[axis]).sum::<u32>();
        if repeats != 0 && grid.tier.size.iter().all(|&side| u32::from(side) <= grid.tile) {
            // The shader repeats a single tile by itself, however small that is.
            let row = self.list.place(grid.want, &mut self.catalog);
            return self.push_tile(plane, [first, row], [0.0; 2], None, flags | repeats | Item::TRIANGLES);
        }
        let reach = [cover.across([cover.screen[1], cover.screen[3]], cover.slack), cover.down(cover.slack)];
        let [across, down] = [0, 1].map(|axis| {
            let copy = |at: f64| (at / grid.logical[axis]).floor().clamp(-MAX_COPIES, MAX_COPIES) as i32;
            if plane.repeat[axis] { copy(reach[axis][0])..=copy(reach[axis][1]) } else { 0..=0 }
        });
        for copy in down.flat_map(|y| across.clone().map(move |x| [x, y])) {
            let origin = [0, 1].map(|axis| cover.origin[axis] + f64::from(copy[axis]) * grid.logical[axis]);
            let cover = Cover { origin, ..cover };
            self.each_tile(grid, Some((&cover, 0.0)), |scene, want, cell| {
                let rows = [first, scene.list.place(want, &mut scene.catalog)];
                scene.push_tile(
                    plane,
                    rows,
                    copy.map(|n| n as f32),
                    Some(cover.outline(grid, cell)),
                    flags | repeats,
                );
            });
        }
    }

    /// Calls `visit` with each tile within a margin of what a cover shows, and with its row and column.
    fn each_tile(
        &mut self,
        grid: &Grid,
        near: Option<(&Cover, f64)>,
        mut visit: impl FnMut(&mut Self, Want, [u32; 2]),
    ) {
        let near = near.map(|(cover, margin)| (cover, margin + cover.slack));
        let (Range { mut start, end }, all) = (grid.tier.pieces(), [0.0, f64::MAX]);
        for row in grid.between(1, near.map_or(all, |(cover, margin)| cover.down(margin))) {
            let ends = [grid.start(1, row), grid.start(1, row + 1)];
            let columns = grid.between(
                0,
                near.map_or(all, |(cover, margin)| cover.across(cover.on_screen(ends, margin), margin)),
            );
            let rest = &self.catalog.pieces[start as usize..end as usize];
            start += rest.partition_point(|piece| grid.cell(piece) < [row, columns.start]) as u32;
            for piece in start..end {
                let cell = grid.cell(&self.catalog.pieces[piece as usize]);
                if cell[0] != row || cell[1] >= columns.end {
                    break;
                }
                visit(self, Want { piece, ..grid.want }, cell);
            }
        }
    }
}
