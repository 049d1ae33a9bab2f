//! Layers and mist, as the numbers that `map.wgsl` finds each pixel's texels with.

use super::tiles::{Cover, Grid};
use crate::map::{Blend, Layer, Mist, Mode, Projection, Tiled, View};
use crate::scene::list::Item;
use crate::scene::{Backend, Bounds, Color, List, Scene, Shading};
use crate::{Filter, Result};

/// How a picture lies under the screen.
pub(super) struct Plane {
    /// The part of the target that it may cover.
    pub area: Bounds,
    pub tint: Color,
    pub blend: Blend,
    /// In the classic mode: the row of the scanlines, and what `map.wgsl` needs to read them.
    pub classic: Option<Scanlines>,
    /// The row where it starts to fade, and how much it fades in a row.
    pub fade: [f32; 2],
    pub projection: Projection,
    /// Where the picture's top left corner lies on the map.
    pub origin: [f64; 2],
    pub repeat: [bool; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Scanlines {
    pub row: u32,
    corner: [f64; 2],
    pub zoom: f32,
    size: [u32; 2],
}

impl Plane {
    pub(super) fn plain(area: Bounds, tint: Color, classic: Option<Scanlines>) -> Self {
        let (projection, blend) = (Projection::stretched([0.0; 2], [0.0; 2], [1.0; 2]), Blend::Normal);
        Self { area, tint, blend, classic, fade: [0.0; 2], projection, origin: [0.0; 2], repeat: [false; 2] }
    }

    /// Its rows, for a tier of `size` texels that has `density` of them for each pixel of the map.
    fn rows(&self, size: [f32; 2], density: [f64; 2], softness: [f32; 2]) -> [[f32; 4]; 5] {
        let (Projection { middle: [x, y], y: [at, slope, bend], scale, .. }, origin) =
            (self.projection, self.origin);
        let column = self.projection.x - origin[0];
        let (across, down, scale) = match self.classic {
            Some(Scanlines { row, corner: [left, top], zoom, size }) => (
                [left, top, column, -origin[1]],
                [zoom.into(), size[0].into(), row.into(), size[1].into()],
                density,
            ),
            None => {
                let down = [at - origin[1], slope, bend, 0.0].map(|n| n * density[1]);
                ([x, y, column * density[0], density[0]], down, scale)
            }
        };
        let scale_fade = [scale[0] as f32, scale[1] as f32, self.fade[0], self.fade[1]];
        let [across, down] = [across, down].map(|row| row.map(|n| n as f32));
        [across, down, scale_fade, self.area.to_array(), [size[0], size[1], softness[0], softness[1]]]
    }
}

impl<B: Backend> Scene<B> {
    /// Keeps the table of a classic view.
    pub(super) fn push_scanlines(&mut self, view: &View<'_>) -> Option<Scanlines> {
        // Each number is whole and small enough to be exact as a float.
        let line =
            |(row, stride): (i32, u32)| [row as f32, (stride >> 16) as f32, (stride & 0xffff) as f32, 0.0];
        (view.mode() == Mode::Classic && self.list.admit(view.map().rows.len())).then(|| Scanlines {
            row: self.list.push_rows(view.scanlines().map(line)),
            corner: view.corner(),
            zoom: view.zoom(),
            size: [view.map().perspective.columns, view.map().rows.len() as u32],
        })
    }

    pub(super) fn push_layer(
        &mut self,
        layer: &Layer,
        view: &View<'_>,
        classic: Option<Scanlines>,
        seconds: f64,
    ) -> Result<()> {
        let projection = *view.projection();
        let origin = [0, 1].map(|axis| f64::from(layer.at[axis]) + f64::from(layer.scroll[axis]) * seconds);
        // One tier serves the whole view, so that nothing changes as it moves up the screen.
        let [_, top, _, bottom] = view.window().map(f64::from);
        let [upper, lower] = [0.25, 0.75].map(|share| projection.scale_at(top + (bottom - top) * share));
        let plane = Plane {
            blend: layer.blend,
            projection,
            origin: if classic.is_some() { origin.map(f64::floor) } else { origin },
            repeat: [layer.repeat; 2],
            ..Plane::plain(self.list.visible, Color::WHITE.with_alpha(layer.opacity), classic)
        };
        let zoom = [if classic.is_some() { 1.0 } else { upper.max(lower) as f32 }; 2];
        let ahead = (!layer.repeat).then(|| Cover::ahead(view));
        self.push_picture(&layer.picture, seconds, plane, zoom, ahead)
    }

    pub(super) fn push_mist(&mut self, mist: &Mist, view: &View<'_>, seconds: f64) -> Result<()> {
        let [left, top, right, bottom] = view.inside();
        let size = [right - left, bottom - top];
        let depth = size[1] * mist.reach.unwrap_or(1.0);
        let tint = Color(mist.color).with_alpha(f32::from(mist.color[3]) / 255.0 * mist.opacity);
        let area = Bounds::new([left, top], [size[0], depth]).intersect(&self.list.visible);
        let fade = [top, mist.reach.map_or(0.0, |_| depth.recip())];
        let plane = Plane { blend: mist.blend, fade, ..Plane::plain(area, tint, None) };
        let Some(picture) = &mist.picture else {
            self.push_plain(&plane);
            return Ok(());
        };
        let sprite = picture.frames.at(seconds).map(|name| self.sprite_or_blank(name)).transpose()?;
        let Some(own) = sprite.flatten().and_then(|sprite| self.info(sprite)) else { return Ok(()) };
        let zoom = [0, 1].map(|axis| size[axis] / own.size[axis]);
        let plane = Plane {
            projection: Projection::stretched([left.into(), top.into()], [0.0; 2], zoom.map(f64::from)),
            origin: mist.scroll.map(|speed| f64::from(speed) * seconds),
            repeat: mist.scroll.map(|speed| speed != 0.0),
            ..plane
        };
        self.push_picture(picture, seconds, plane, zoom, None)
    }

    /// Fills a plane's area with its tint.
    pub(super) fn push_plain(&mut self, plane: &Plane) {
        let plane = Plane { area: plane.area.intersect(&self.list.visible), ..*plane };
        if let Some(first) = self.open_plane(&plane, [1.0; 2], [1.0; 2], [0.0; 2]) {
            self.push_tile(&plane, [first, List::WHITE_ROW], [0.0; 2], None, 0);
        }
    }

    /// Draws the present frame of a picture at `zoom` pixels of the target to each of its own. Its tiles are
    /// loaded so far `ahead` of the view, or else all, and so are those of its other frames.
    fn push_picture(
        &mut self,
        picture: &Tiled,
        seconds: f64,
        mut plane: Plane,
        zoom: [f32; 2],
        ahead: Option<f64>,
    ) -> Result<()> {
        let (now, mut shown) = (picture.frames.at(seconds), None);
        for name in &picture.frames.sprites {
            let sprite = self.sprite_or_blank(name)?;
            let Some(grid) =
                sprite.and_then(|sprite| Grid::new(&self.catalog, sprite, picture.tile, zoom, &plane))
            else {
                continue;
            };
            let cover = Cover::new(&plane, &grid);
            self.borrow_tiles(&grid, ahead.map(|ahead| (&cover, ahead)));
            if now == Some(name) {
                shown = Some(grid);
            }
        }
        let Some(grid) = shown else { return Ok(()) };
        // Far from its origin, a picture that repeats would run out of precision.
        for axis in (0..2).filter(|&axis| plane.repeat[axis]) {
            let (camera, side) = ([plane.projection.x, plane.projection.y[0]][axis], grid.logical[axis]);
            plane.origin[axis] += ((camera - plane.origin[axis]) / side).floor() * side;
        }
        // As a sprite's, an opaque edge fades outside itself, so that layers which meet leave no seam: over
        // a pixel where it slants, and elsewhere over so little that whole pixels stay exact.
        let is_solid = plane.blend == Blend::Normal && plane.tint.0[3] == u8::MAX && ahead.is_some();
        let softness =
            if is_solid { [if plane.projection.scale[1] == 0.0 { 2.0 } else { 1.0 }, 2.0] } else { [0.0; 2] };
        if let Some(first) = self.open_plane(&plane, grid.size, grid.density(), softness) {
            let flags = u32::from(grid.filter == Filter::Nearest) * Item::NEAREST;
            self.push_tiles(&plane, &grid, first, flags);
        }
        Ok(())
    }

    /// Keeps a plane's rows, unless it shows nothing, and says where they start.
    fn open_plane(
        &mut self,
        plane: &Plane,
        size: [f32; 2],
        density: [f64; 2],
        softness: [f32; 2],
    ) -> Option<u32> {
        let shows = plane.area.size().iter().all(|&side| side > 0.0) && plane.tint.0[3] > 0;
        (shows && self.list.admit(5)).then(|| self.list.push_rows(plane.rows(size, density, softness)))
    }

    /// Draws one tile, whose plane and placement are in `rows`, in one `copy` of its picture. `outline` is
    /// the top and the bottom of a trapezoid round it, and the two ends of each; `None` is the whole area.
    pub(super) fn push_tile(
        &mut self,
        plane: &Plane,
        rows: [u32; 2],
        copy: [f32; 2],
        outline: Option<[f32; 6]>,
        flags: u32,
    ) {
        if self.list.admit(1) {
            let [left, top, right, bottom] = plane.area.to_array();
            let shape = bytemuck::cast(outline.unwrap_or([top, bottom, left, right, left, right]));
            let shading = if plane.classic.is_some() { Shading::ClassicMap } else { Shading::Map };
            let row = self.list.push_rows([[rows[0], rows[1], copy[0].to_bits(), copy[1].to_bits()]]);
            // No scribble takes an item that seems to have one.
            let word = self.list.enter(shading, plane.blend) | flags | Item::SCRIBBLED | row;
            self.list.items.push(Item { shape, tint: plane.tint.0, word });
        }
    }
}
