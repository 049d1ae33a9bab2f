//! Layers and mist as the quads that `map.wgsl` fills.

use super::tiles::{Cover, Grid};
use crate::map::{Blend, Layer, Mist, Mode, View};
use crate::render::list::{self, Item};
use crate::render::{Bounds, Color, Renderer, Vertex};
use crate::{Filter, Result};

/// The flags of `map.wgsl`.
const TILED: u32 = 1;
const CLASSIC: u32 = 2;
const HARD: u32 = 4;
const ADD: u32 = 8;
const REPEAT: [u32; 2] = [16, 32];

/// One quad. `map.wgsl` explains the numbers.
pub(super) struct Plane {
    area: Bounds,
    tint: Color,
    blend: Blend,
    flags: u32,
    across: [f32; 4],
    down: [f32; 4],
    scale: [f32; 2],
    fade: [f32; 2],
    grid: Grid,
}

impl Plane {
    pub(super) fn plain(area: Bounds, tint: Color) -> Self {
        let (across, down, scale, fade) = Default::default();
        Self { area, tint, blend: Blend::Normal, flags: 0, across, down, scale, fade, grid: Grid::default() }
    }

    fn tiled(self, grid: Grid, repeat: [bool; 2]) -> Self {
        let flags = [
            (true, TILED),
            (grid.filter == Filter::Nearest, HARD),
            (repeat[0], REPEAT[0]),
            (repeat[1], REPEAT[1]),
        ];
        Self { flags: flags.iter().map(|&(set, flag)| u32::from(set) * flag).sum(), grid, ..self }
    }
}

impl Item {
    /// For a plane: where the last of its five rows of numbers lies among the vertices.
    pub(crate) fn last_plane_row(&self) -> usize {
        self.shape[4] as usize + 4
    }
}

impl Renderer {
    pub(super) fn push_layers(&mut self, view: &View<'_>, seconds: f64) -> Result<()> {
        let scanlines = (view.mode() == Mode::Classic).then(|| {
            // Each number is whole and small enough to be exact as a float.
            let line = |(row, stride): (i32, u32)| {
                [row as f32, (stride >> 16) as f32, (stride & 0xffff) as f32, 0.0]
            };
            self.push_numbers(view.scanlines().map(line))
        });
        view.map().layers.iter().try_for_each(|layer| self.push_layer(layer, view, scanlines, seconds))
    }

    fn push_layer(
        &mut self,
        layer: &Layer,
        view: &View<'_>,
        scanlines: Option<u32>,
        seconds: f64,
    ) -> Result<()> {
        let projection = view.projection();
        let origin = [0, 1].map(|axis| f64::from(layer.at[axis]) + f64::from(layer.scroll[axis]) * seconds);
        let origin = if scanlines.is_some() { origin.map(f64::floor) } else { origin };
        // One tier serves the whole view, so that nothing changes as it moves up the screen.
        let detail = match scanlines {
            Some(_) => 1.0,
            None => {
                let [_, top, _, bottom] = view.window().map(f64::from);
                let [upper, lower] =
                    [0.25, 0.75].map(|share| projection.scale_at(top + (bottom - top) * share));
                upper.max(lower) as f32
            }
        };
        let cover = (!layer.repeat).then(|| Cover::new(view, self.list.visible, origin));
        let Some(grid) = self.push_tiles(&layer.picture, seconds, |_| [detail; 2], cover.as_ref())? else {
            return Ok(());
        };
        let area = cover.map_or(Bounds::EVERYWHERE, |cover| cover.on_screen(&grid));
        // Far from its origin, a repeating layer would run out of precision.
        let start = [0, 1].map(|axis| {
            let (camera, side) = ([projection.x, projection.y[0]][axis], f64::from(grid.logical[axis]));
            origin[axis] + if layer.repeat { ((camera - origin[axis]) / side).floor() * side } else { 0.0 }
        });
        let (plain, density) = (Plane::plain(area, Color::WHITE.with_alpha(layer.opacity)), grid.density());
        let mut plane = Plane { blend: layer.blend, ..plain.tiled(grid, [layer.repeat; 2]) };
        if let Some(scanlines) = scanlines {
            let [left, top] = view.corner();
            plane.flags |= CLASSIC;
            plane.across = [left, top, projection.x - start[0], -start[1]].map(|n| n as f32);
            plane.down = [view.zoom(), view.map().perspective.columns as f32, scanlines as f32, 0.0];
            plane.scale = density.map(|n| n as f32);
        } else {
            let ([x, y], [at, slope, bend]) = (projection.middle, projection.y);
            plane.across = [x, y, (projection.x - start[0]) * density[0], density[0]].map(|n| n as f32);
            plane.down = [at - start[1], slope, bend, 0.0].map(|n| (n * density[1]) as f32);
            plane.scale = projection.scale.map(|n| n as f32);
        }
        self.push_plane(&plane);
        Ok(())
    }

    pub(super) fn push_mist(&mut self, mist: &Mist, view: &View<'_>, seconds: f64) -> Result<()> {
        let [left, top, right, bottom] = view.inside();
        let size = [right - left, bottom - top];
        let depth = size[1] * mist.reach.unwrap_or(1.0);
        let tint = Color(mist.color).with_alpha(f32::from(mist.color[3]) / 255.0 * mist.opacity);
        let mut plane = Plane::plain(Bounds::new([left, top], [size[0], depth]), tint);
        plane.blend = mist.blend;
        plane.fade = [top, mist.reach.map_or(0.0, |_| depth.recip())];
        if let Some(picture) = &mist.picture {
            let detail = |own: [f32; 2]| [0, 1].map(|axis| size[axis] / own[axis]);
            let Some(grid) = self.push_tiles(picture, seconds, detail, None)? else { return Ok(()) };
            let [x, y] = [0, 1].map(|axis| {
                let turns = f64::from(mist.scroll[axis]) * seconds / f64::from(grid.logical[axis]);
                -turns.fract() as f32 * grid.size[axis]
            });
            plane.across = [left, top, x, grid.size[0] / size[0]];
            plane.down = [y, grid.size[1] / size[1], 0.0, 0.0];
            plane.scale = [1.0, 0.0];
            plane = plane.tiled(grid, mist.scroll.map(|speed| speed != 0.0));
        }
        self.push_plane(&plane);
        Ok(())
    }

    pub(super) fn push_plane(&mut self, plane: &Plane) {
        let area = plane.area.intersect(&self.list.visible);
        if !area.size().iter().all(|&side| side > 0.0) || plane.tint.0[3] == 0 {
            return;
        }
        let Grid { cells, size, tile, table, .. } = plane.grid;
        let numbers = self.push_numbers([
            plane.across,
            plane.down,
            [plane.scale[0], plane.scale[1], plane.fade[0], plane.fade[1]],
            cells.map(|n| n as f32),
            [size[0], size[1], tile, table as f32],
        ]);
        self.list.enter(match plane.blend {
            Blend::Normal | Blend::Add => list::Mode::MapOver,
            Blend::Multiply => list::Mode::MapMultiply,
            Blend::Screen => list::Mode::MapScreen,
        });
        let [left, top, right, bottom] = area.to_array().map(f32::to_bits);
        let word = plane.flags | (u32::from(plane.blend == Blend::Add) * ADD);
        self.list.items.push(Item {
            shape: [left, top, right, bottom, numbers, 0],
            tint: plane.tint.0,
            word,
        });
    }

    /// Keeps rows of four numbers among the frame's vertices, and says where they start.
    pub(super) fn push_numbers(&mut self, rows: impl IntoIterator<Item = [f32; 4]>) -> u32 {
        let first = self.list.vertices.len() as u32;
        self.list.vertices.extend(rows.into_iter().map(bytemuck::cast::<[f32; 4], Vertex>));
        first
    }
}
