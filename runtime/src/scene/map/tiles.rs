//! Which tiles a view shows, and which it soon may.

use std::ops::Range;

use super::plane::Plane;
use crate::map::Tiled;
use crate::scene::catalog::{PatchSpec, Piece, Tier};
use crate::scene::list::Item;
use crate::scene::{Backend, Scene};
use crate::{Filter, Result};

/// The most copies of a picture of several tiles to either side of the camera. Only the far edge of a
/// perspective that nearly folds shows more.
const MAX_COPIES: f64 = 64.0;

/// One tier of a tiled sprite, as it lies on a plane. Lengths are pixels of the map.
#[derive(Clone, Copy)]
struct Grid {
    plane: Plane,
    tier: Tier,
    /// What is wanted of each tile, and its side in texels.
    spec: PatchSpec,
    tile: u32,
    size: [f64; 2],
    /// Texels for each pixel.
    density: [f64; 2],
}

impl Grid {
    /// Where a column or a row starts and ends, with a margin.
    fn span(&self, axis: usize, cell: u32, margin: f64) -> [f64; 2] {
        let start = |cell| (f64::from(cell) * f64::from(self.tile) / self.density[axis]).min(self.size[axis]);
        [start(cell) - margin, start(cell + 1) + margin]
    }

    /// The columns or rows that reach between two places.
    fn between(&self, axis: usize, ends: [f64; 2]) -> Range<u32> {
        let [from, to] = ends.map(|at| at.min(self.size[axis]) * self.density[axis] / f64::from(self.tile));
        if ends[0] < self.size[axis] { from as u32..to.ceil() as u32 } else { 0..0 }
    }

    /// The row and the column of a piece, which is the order that pieces are in.
    fn cell(&self, piece: &Piece) -> [u32; 2] {
        [1, 0].map(|axis| (u32::from(piece.offset[axis]) + u32::from(piece.joined[axis])) / self.tile)
    }

    /// The top and the bottom of the plane's area on the screen.
    fn screen(&self) -> [f64; 2] {
        [self.plane.area.min[1], self.plane.area.max[1]].map(f64::from)
    }

    /// What a soft edge and rounding can reach.
    fn slack(&self) -> f64 {
        let Plane { projection, classic, .. } = self.plane;
        let [far, near] = self.screen().map(|y| projection.step_at(y).max(projection.scale_at(y).recip()));
        classic.map_or(1.5 * far.max(near), |(_, [zoom, ..])| {
            3.0 + far.max(near) * zoom + self.density[0].recip()
        })
    }

    /// The first and the last x, and the same of y, that the screen shows of the picture between two of its rows.
    fn shown(&self, rows: [f64; 2], margin: f64) -> [[f64; 2]; 2] {
        let Plane { projection, origin, area, .. } = self.plane;
        let [from, to] = [area.min[0], area.max[0]].map(|x| rows.map(|y| projection.to_map([x.into(), y])));
        let ends = [[from[0][0].min(from[1][0]), to[0][0].max(to[1][0])], [from[0][1], from[1][1]]];
        [0, 1].map(|axis| [ends[axis][0] - origin[axis] - margin, ends[axis][1] - origin[axis] + margin])
    }

    /// The rows of the screen between which a row of tiles shows.
    fn on_screen(&self, row: u32, margin: f64) -> [f64; 2] {
        let (Plane { projection, origin, .. }, [top, bottom]) = (self.plane, self.screen());
        self.span(1, row, margin).map(|y| projection.to_screen([0.0, origin[1] + y])[1].max(top).min(bottom))
    }

    /// The trapezoid round a tile. The lean keeps columns straight.
    fn outline(&self, [row, column]: [u32; 2], slack: f64) -> [f32; 6] {
        let (Plane { projection, origin, .. }, [top, bottom]) = (self.plane, self.on_screen(row, slack));
        let sides = self.span(0, column, slack).map(|x| origin[0] + x - projection.x);
        let [above, below] =
            [top, bottom].map(|y| sides.map(|x| projection.middle[0] + x * projection.scale_at(y)));
        [top, bottom, above[0], above[1], below[0], below[1]].map(|n| n as f32)
    }
}

impl<B: Backend> Scene<B> {
    /// Draws the present frame of a picture, and has the tiles of all its frames loaded ahead of the view.
    pub(super) fn push_picture(&mut self, picture: &Tiled, seconds: f64, plane: Plane) -> Result<()> {
        let (now, mut shown) = (picture.frames.at(seconds), None);
        for name in &picture.frames.sprites {
            let Some(&entry) = self.sprite_or_blank(name)?.and_then(|it| self.catalog.entry(it)) else {
                continue;
            };
            let detail = [0, 1].map(|axis| (entry.size[axis] * plane.zoom[axis]).powi(2));
            let tier = self.catalog.tier_for(&entry, detail, plane.classic.is_none());
            let Some((tier, halvings)) = tier.filter(|(tier, _)| tier.piece_count > 0) else { continue };
            let spec = PatchSpec { piece: tier.pieces().start, halvings, repeat: plane.repeat };
            let size = entry.size.map(|side| f64::from(side).max(1.0));
            let density = [0, 1].map(|axis| f64::from(tier.size[axis]) / size[axis]);
            let grid = Grid { plane, tier, spec, tile: picture.tile.max(1), size, density };
            // The stand-in is ready for a jump of the camera, and leaves with the tiles.
            let stand_in = self.catalog.stand_in(spec);
            self.residency.prefetch_briefly(&mut self.catalog, stand_in);
            let margin = plane.ahead.map_or(f64::MAX, |ahead| ahead + grid.slack());
            self.each_tile(&grid, margin, |scene, spec, _| {
                scene.residency.prefetch_briefly(&mut scene.catalog, spec)
            });
            shown = shown.or((now == Some(name)).then_some((grid, entry.filter)));
        }
        shown.into_iter().for_each(|(grid, filter)| self.push_tiles(grid, filter));
        Ok(())
    }

    fn push_tiles(&mut self, mut grid: Grid, filter: Filter) {
        let (Plane { projection, repeat, .. }, slack) = (grid.plane, grid.slack());
        let mut flags = u32::from(filter == Filter::Nearest) * Item::NEAREST;
        for axis in (0..2).filter(|&axis| repeat[axis]) {
            // Far from its origin, a picture that repeats would run out of precision.
            let away = [projection.x, projection.y[0]][axis] - grid.plane.origin[axis];
            grid.plane.origin[axis] += (away / grid.size[axis]).floor() * grid.size[axis];
            flags |= Item::REPEAT[axis];
        }
        let plane = grid.plane;
        let Some(first) = plane.open(&mut self.list, grid.tier.size.map(f32::from), grid.density) else {
            return;
        };
        if repeat.contains(&true) && grid.tier.size.iter().all(|&side| u32::from(side) <= grid.tile) {
            // The shader repeats a single tile by itself, however small that is.
            let row = [first, self.list.place(grid.spec, &mut self.catalog), 0, 0];
            return plane.push_tile(&mut self.list, row, plane.outline(), flags | Item::TRIANGLES);
        }
        let shown = grid.shown(grid.screen(), slack);
        let [across, down] = [0, 1].map(|axis| {
            let copy = |at: f64| (at / grid.size[axis]).floor().clamp(-MAX_COPIES, MAX_COPIES) as i16;
            if repeat[axis] { copy(shown[axis][0])..=copy(shown[axis][1]) } else { 0..=0 }
        });
        for copy in down.flat_map(|y| across.clone().map(move |x| [x, y].map(f32::from))) {
            grid.plane.origin =
                [0, 1].map(|axis| plane.origin[axis] + f64::from(copy[axis]) * grid.size[axis]);
            self.each_tile(&grid, slack, |scene, spec, cell| {
                let row =
                    [first, scene.list.place(spec, &mut scene.catalog), copy[0].to_bits(), copy[1].to_bits()];
                plane.push_tile(&mut scene.list, row, grid.outline(cell, slack), flags);
            });
        }
    }

    /// Calls `visit` with each tile within a margin of what the screen shows, and with its row and column.
    fn each_tile(&mut self, grid: &Grid, margin: f64, mut visit: impl FnMut(&mut Self, PatchSpec, [u32; 2])) {
        let Range { mut start, end } = grid.tier.pieces();
        for row in grid.between(1, grid.shown(grid.screen(), margin)[1]) {
            let columns = grid.between(0, grid.shown(grid.on_screen(row, margin), margin)[0]);
            let rest = &self.catalog.pieces[start as usize..end as usize];
            start += rest.partition_point(|piece| grid.cell(piece) < [row, columns.start]) as u32;
            for piece in start..end {
                let cell = grid.cell(&self.catalog.pieces[piece as usize]);
                if cell[0] != row || cell[1] >= columns.end {
                    break;
                }
                visit(self, PatchSpec { piece, ..grid.spec }, cell);
            }
        }
    }
}
