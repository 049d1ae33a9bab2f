//! Which tiles a view shows, and which it soon may.

use std::ops::Range;

use crate::map::{Projection, Tiled, View};
use crate::render::catalog::{Entry, Piece, Tier};
use crate::render::{Bounds, Renderer};
use crate::{Filter, Result};

/// How far past the view tiles are loaded, as a share of its rows.
const AHEAD: f64 = 0.2;

/// One tier of a tiled sprite, and the rectangle of its tiles that the shader has a table of.
#[derive(Clone, Copy, Default)]
pub(super) struct Grid {
    /// The sprite's size, and the tier's.
    pub logical: [f32; 2],
    pub size: [f32; 2],
    pub tile: f32,
    pub filter: Filter,
    /// The first column and row, and how many there are of each.
    pub cells: [u32; 4],
    /// Where the table starts. It has each tile's use, row by row, or -1 for none.
    pub table: u32,
}

impl Grid {
    fn new(entry: &Entry, tier: &Tier, tile: u32) -> Self {
        let (size, tile) = (tier.size.map(f32::from), tile.max(1) as f32);
        Self { logical: entry.size, size, tile, filter: entry.filter, ..Self::default() }
    }

    /// Texels for each logical pixel.
    pub(super) fn density(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.size[axis]) / f64::from(self.logical[axis]))
    }

    /// The logical pixels that a tile spans.
    fn span(&self, axis: usize) -> f64 {
        f64::from(self.tile) / self.density()[axis]
    }

    /// The columns or rows that reach between two places, in logical pixels.
    fn between(&self, axis: usize, from: f64, to: f64) -> Range<u32> {
        let count = (self.size[axis] / self.tile).ceil() as u32;
        ((from / self.span(axis)) as u32).min(count)..((to / self.span(axis)).ceil() as u32).min(count)
    }

    /// The row and the column of a piece, which is the order that pieces are in.
    fn cell(&self, piece: &Piece) -> [u32; 2] {
        [1, 0].map(|axis| (u32::from(piece.offset[axis]) + u32::from(piece.joined[axis])) / self.tile as u32)
    }
}

/// The part of a layer that a part of the screen shows: wider at the far end.
pub(super) struct Cover<'a> {
    projection: &'a Projection,
    screen: [f64; 4],
    /// Where the layer lies on the map.
    origin: [f64; 2],
    /// In pixels of the map: what filters and rounding can reach, and what is loaded ahead.
    slack: f64,
    ahead: f64,
}

impl<'a> Cover<'a> {
    pub(super) fn new(view: &'a View<'_>, screen: Bounds, origin: [f64; 2]) -> Self {
        let (projection, screen) = (view.projection(), screen.to_array().map(f64::from));
        let pixel = |y: f64| projection.step_at(y).max(projection.scale_at(y).recip());
        let ahead = f64::from(view.map().perspective.rows) * AHEAD;
        Self { projection, screen, origin, slack: 3.0 + pixel(screen[1]).max(pixel(screen[3])), ahead }
    }

    /// The part of the screen that the tiles in a grid's table can colour.
    pub(super) fn on_screen(&self, grid: &Grid) -> Bounds {
        let ends = |axis: usize| {
            let (first, slack) = (grid.cells[axis], self.slack + grid.density()[axis].recip());
            [(first, -slack), (first + grid.cells[axis + 2], slack)]
                .map(|(cell, slack)| self.origin[axis] + f64::from(cell) * grid.span(axis) + slack)
        };
        let corners = ends(0).into_iter().flat_map(|x| ends(1).map(|y| self.projection.to_screen([x, y])));
        Bounds::around(corners.map(|corner| corner.map(|n| n as f32)))
    }

    fn rows(&self, grid: &Grid, margin: f64) -> Range<u32> {
        let [top, bottom] =
            [1, 3].map(|side| self.projection.to_map([0.0, self.screen[side]])[1] - self.origin[1]);
        grid.between(1, top - margin, bottom + margin)
    }

    fn columns(&self, grid: &Grid, row: u32, margin: f64) -> Range<u32> {
        let [left, top, right, bottom] = self.screen;
        let ends = [(row, -margin), (row + 1, margin)].map(|(row, margin)| {
            let y = self.origin[1] + f64::from(row) * grid.span(1) + margin;
            self.projection.to_screen([0.0, y])[1].max(top).min(bottom)
        });
        let [from, to] =
            [left, right].map(|x| ends.map(|y| self.projection.to_map([x, y])[0] - self.origin[0]));
        grid.between(0, from[0].min(from[1]) - margin, to[0].max(to[1]) + margin)
    }
}

impl Renderer {
    /// Makes the table of the tiles of a picture's present frame that `cover` shows, or of all without
    /// one; `None` if there are none. Those of its other frames, and those near by, are loaded too.
    /// `detail` gives the pixels of the target for each logical pixel of a sprite of some size.
    pub(super) fn push_tiles(
        &mut self,
        picture: &Tiled,
        seconds: f64,
        detail: impl Fn([f32; 2]) -> [f32; 2],
        cover: Option<&Cover<'_>>,
    ) -> Result<Option<Grid>> {
        let (now, mut shown) = (picture.frames.at(seconds), None);
        for name in &picture.frames.sprites {
            let sprite = self.sprite_or_blank(name)?;
            let Some(entry) = sprite.and_then(|sprite| self.catalog.entry(sprite).copied()) else { continue };
            let wanted = [0, 1].map(|axis| (entry.size[axis] * detail(entry.size)[axis]).powi(2));
            let Some(tier) = self.catalog.tier_for(&entry, wanted) else { continue };
            let grid = Grid::new(&entry, &tier, picture.tile);
            let near = cover.map(|cover| (cover, cover.slack + cover.ahead));
            self.each_tile(&tier, &grid, near, |renderer, piece, _| {
                renderer.streamer.borrow(renderer.catalog.pieces[piece as usize].image);
            });
            self.borrow_stand_in(&tier);
            if now == Some(name) {
                shown = Some((tier, grid));
            }
        }
        Ok(shown.and_then(|(tier, grid)| self.push_table(&tier, grid, cover)))
    }

    /// Has the stand-in ready for a jump of the camera, and lets it leave with the tiles.
    fn borrow_stand_in(&mut self, tier: &Tier) {
        let Some(piece) = tier.pieces().next().map(|piece| &self.catalog.pieces[piece as usize]) else {
            return;
        };
        for piece in self.catalog.tiers[piece.tier as usize + usize::from(tier.coarser)].pieces() {
            self.streamer.borrow(self.catalog.pieces[piece as usize].image);
        }
    }

    fn push_table(&mut self, tier: &Tier, mut grid: Grid, cover: Option<&Cover<'_>>) -> Option<Grid> {
        let cover = cover.map(|cover| (cover, cover.slack + grid.density()[0].recip()));
        let (mut first, mut end) = ([u32::MAX; 2], [0; 2]);
        self.each_tile(tier, &grid, cover, |_, _, cell| {
            first = [0, 1].map(|axis| first[axis].min(cell[axis]));
            end = [0, 1].map(|axis| end[axis].max(cell[axis] + 1));
        });
        let [rows, columns] = [end[0].checked_sub(first[0])?, end[1].checked_sub(first[1])?];
        grid.cells = [first[1], first[0], columns, rows];
        grid.table = self.push_numbers(std::iter::repeat_n([-1.0; 4], (rows * columns) as usize));
        self.each_tile(tier, &grid, cover, |renderer, piece, [row, column]| {
            let index = grid.table + (row - first[0]) * columns + column - first[1];
            renderer.list.vertices[index as usize].position[0] = renderer.use_of(piece) as f32;
        });
        Some(grid)
    }

    /// Calls `visit` with each piece within a margin of what a cover shows, and with its row and column.
    fn each_tile(
        &mut self,
        tier: &Tier,
        grid: &Grid,
        cover: Option<(&Cover<'_>, f64)>,
        mut visit: impl FnMut(&mut Self, u32, [u32; 2]),
    ) {
        let Range { mut start, end } = tier.pieces();
        let all = |axis| grid.between(axis, 0.0, f64::MAX);
        for row in cover.map_or(all(1), |(cover, margin)| cover.rows(grid, margin)) {
            let columns = cover.map_or(all(0), |(cover, margin)| cover.columns(grid, row, margin));
            let rest = &self.catalog.pieces[start as usize..end as usize];
            start += rest.partition_point(|piece| grid.cell(piece) < [row, columns.start]) as u32;
            for piece in start..end {
                let cell = grid.cell(&self.catalog.pieces[piece as usize]);
                if cell[0] != row || cell[1] >= columns.end {
                    break;
                }
                visit(self, piece, cell);
            }
        }
    }
}
