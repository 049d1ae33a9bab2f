//! Layers and mist, as the numbers that `map.wgsl` finds each pixel's texels with.

use crate::Result;
use crate::map::{Blend, Layer, Mist, Mode, Projection, View};
use crate::scene::catalog::WHITE_ROW;
use crate::scene::list::{Item, Shading};
use crate::scene::{Backend, Bounds, Color, List, Scene};

/// How far past the view tiles are loaded, as a share of its rows.
const AHEAD: f64 = 0.2;

/// How a picture lies under the screen.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// The part of the target that it may cover.
    pub area: Bounds,
    pub tint: Color,
    blend: Blend,
    /// In the classic mode: the view's corner; and its zoom, its columns, and the row and count of its scanlines.
    pub classic: Option<([f64; 2], [f64; 4])>,
    /// The row where it starts to fade, and how much it fades in a row.
    fade: [f32; 2],
    pub projection: Projection,
    /// Where the picture's top left corner lies on the map.
    pub origin: [f64; 2],
    pub repeat: [bool; 2],
    /// The pixels of the target for each of the picture's, by which its tier is chosen.
    pub zoom: [f32; 2],
    /// How far past the view its tiles are loaded, in pixels of the map; `None` if all are.
    pub ahead: Option<f64>,
}

impl Plane {
    /// The black plane that all of a view's ground starts from.
    pub(super) fn ground(view: &View<'_>, list: &mut List) -> Self {
        // Each number is whole and small enough to be exact as a float.
        let line = |(row, by): (i32, u32)| [row as f32, (by >> 16) as f32, (by & 0xffff) as f32, 0.0];
        let (map, projection) = (view.map(), *view.projection());
        let classic = (view.mode() == Mode::Classic && list.admit(map.rows.len())).then(|| {
            let (first, count) = (list.push_rows(view.scanlines().map(line)), map.rows.len() as f64);
            (view.corner(), [view.zoom().into(), map.perspective.columns.into(), first.into(), count])
        });
        // One tier serves the whole view, so that nothing changes as it moves up the screen.
        let [_, top, _, bottom] = view.window().map(f64::from);
        let [upper, lower] = [0.25, 0.75].map(|share| projection.scale_at(top + (bottom - top) * share));
        let zoom = [if classic.is_some() { 1.0 } else { upper.max(lower) as f32 }; 2];
        let (area, tint, (blend, fade, origin, repeat)) = (list.visible, Color::BLACK, Default::default());
        let ahead = Some(f64::from(map.perspective.rows) * AHEAD);
        Self { area, tint, blend, classic, fade, projection, origin, repeat, zoom, ahead }
    }

    /// Fills the part of its area that lies in `rect` with a colour.
    pub(super) fn fill(&self, list: &mut List, rect: Bounds, tint: Color) {
        let plane = Self { area: self.area.intersect(&rect), tint, ..*self };
        if let Some(first) = plane.open(list, [1.0; 2], [1.0; 2]) {
            plane.push_tile(list, [first, WHITE_ROW, 0, 0], plane.outline(), 0);
        }
    }

    /// Keeps its rows, unless it shows nothing, and says where they start. Its tier has `size` texels, and
    /// `density` of them for each pixel of the map.
    pub(super) fn open(&self, list: &mut List, size: [f32; 2], density: [f64; 2]) -> Option<u32> {
        let Projection { middle: [x, y], y: [at, slope, bend], scale, .. } = self.projection;
        let (column, top) = (self.projection.x - self.origin[0], self.origin[1]);
        let curve = [at - top, slope, bend, 0.0].map(|n| n * density[1]);
        let (across, down, [first, second]) = match self.classic {
            Some((corner, scanlines)) => ([corner[0], corner[1], column, -top], scanlines, density),
            None => ([x, y, column * density[0], density[0]], curve, scale),
        };
        // As a sprite's, an opaque edge fades outside itself, so that layers which meet leave no seam: over
        // a pixel where it slants, and elsewhere over so little that whole pixels stay exact.
        let soft =
            f32::from(self.blend == Blend::Normal && self.tint.0[3] == u8::MAX && self.ahead.is_some());
        let tier = [size[0], size[1], soft * if scale[1] == 0.0 { 2.0 } else { 1.0 }, soft * 2.0];
        let [across, down] = [across, down].map(|row| row.map(|n| n as f32));
        let rows = [
            across,
            down,
            [first as f32, second as f32, self.fade[0], self.fade[1]],
            self.area.to_array(),
            tier,
        ];
        let shows = self.area.size().iter().all(|&side| side > 0.0) && self.tint.0[3] > 0;
        (shows && list.admit(rows.len())).then(|| list.push_rows(rows))
    }

    /// Its area as a trapezoid: the top and the bottom, and the two ends of each.
    pub(super) fn outline(&self) -> [f32; 6] {
        let [left, top, right, bottom] = self.area.to_array();
        [top, bottom, left, right, left, right]
    }

    /// Draws one tile. `row` has the rows of this plane and of its placement, and which copy it is in.
    pub(super) fn push_tile(&self, list: &mut List, row: [u32; 4], outline: [f32; 6], flags: u32) {
        if list.admit(1) {
            let shading = if self.classic.is_some() { Shading::ClassicMap } else { Shading::Map };
            // No scribble takes an item that seems to have one.
            let word = list.enter(shading, self.blend) | flags | Item::SCRIBBLED | list.push_rows([row]);
            list.items.push(Item { shape: bytemuck::cast(outline), tint: self.tint.0, word });
        }
    }
}

impl<B: Backend> Scene<B> {
    pub(super) fn push_layer(&mut self, layer: &Layer, mut plane: Plane, seconds: f64) -> Result<()> {
        let origin = [0, 1].map(|axis| f64::from(layer.at[axis]) + f64::from(layer.scroll[axis]) * seconds);
        plane.origin = if plane.classic.is_some() { origin.map(f64::floor) } else { origin };
        (plane.tint, plane.blend) = (Color::WHITE.with_alpha(layer.opacity), layer.blend);
        (plane.repeat, plane.ahead) = ([layer.repeat; 2], plane.ahead.filter(|_| !layer.repeat));
        self.push_picture(&layer.picture, seconds, plane)
    }

    /// Stretches a mist over the `inside` of a view.
    pub(super) fn push_mist(
        &mut self,
        mist: &Mist,
        inside: Bounds,
        ground: Plane,
        seconds: f64,
    ) -> Result<()> {
        let (corner, size) = (inside.min, inside.size());
        let depth = size[1] * mist.reach.unwrap_or(1.0);
        let tint = Color(mist.color).with_alpha(f32::from(mist.color[3]) / 255.0 * mist.opacity);
        let area = Bounds::new(corner, [size[0], depth]).intersect(&ground.area);
        let fade = [corner[1], mist.reach.map_or(0.0, |_| depth.recip())];
        let mut plane = Plane { area, tint, blend: mist.blend, classic: None, fade, ahead: None, ..ground };
        let Some(picture) = &mist.picture else {
            plane.fill(&mut self.list, area, tint);
            return Ok(());
        };
        let sprite = picture.frames.at(seconds).map(|name| self.sprite_or_blank(name)).transpose()?;
        let Some(own) = sprite.flatten().and_then(|sprite| self.info(sprite)) else { return Ok(()) };
        plane.zoom = [0, 1].map(|axis| size[axis] / own.size[axis]);
        plane.projection = Projection::stretched(corner.map(f64::from), [0.0; 2], plane.zoom.map(f64::from));
        plane.origin = mist.scroll.map(|speed| f64::from(speed) * seconds);
        plane.repeat = mist.scroll.map(|speed| speed != 0.0);
        self.push_picture(picture, seconds, plane)
    }
}
