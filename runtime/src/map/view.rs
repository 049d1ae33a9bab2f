//! One camera's look at a map: from the map to the screen, and back.

use super::{Map, Perspective};

/// How a map is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// In perspective at any size, filtered, with a camera that moves by fractions of a pixel.
    #[default]
    Smooth,
    /// In whole pixels, by the table of rows, enlarged a whole number of times.
    Classic,
    /// From straight above, for people whom the lean makes unwell.
    Flat,
}

/// Where something stands on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The place of its feet.
    pub position: [f32; 2],
    /// Pixels of the screen for each pixel of the map, in that row.
    pub scale: f32,
}

/// The curves that a table of rows is a rounded sample of. Each is a polynomial, lowest power first,
/// in the pixels below the middle of the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The middle of the screen.
    pub middle: [f64; 2],
    /// The map's x there.
    pub x: f64,
    /// The map's y.
    pub y: [f64; 3],
    /// Pixels of the screen for each column of the map.
    pub scale: [f64; 2],
    /// The pixels from the middle to the top, past which the curves go straight on.
    reach: f64,
}

impl Projection {
    /// The least scale, which the edge of a spread that nearly folds would otherwise go under.
    const MIN_SCALE: f64 = 1e-4;

    fn leaning(perspective: &Perspective, middle: [f64; 2], camera: [f64; 2], zoom: f64) -> Self {
        let (&Perspective { near_step, far_step, spread, .. }, n) =
            (perspective, f64::from(perspective.rows));
        let growth = (far_step - near_step) / n;
        let sum = |k: f64| (k + 1.0) * (near_step + growth * k / 2.0);
        // A row of the table names a row of pixels, whose middle is half a pixel lower.
        let y = camera[1] + 0.5 + sum((n / 2.0).floor()) - sum(n / 2.0 - 0.5);
        Self {
            middle,
            x: camera[0],
            y: [y, (near_step + far_step) / 2.0 / zoom, -growth / 2.0 / (zoom * zoom)],
            scale: [(1.0 - spread / n) * zoom, 2.0 * spread / n],
            reach: n / 2.0 * zoom,
        }
    }

    /// From straight above, with so many pixels of the screen for each column, and for each row.
    pub(crate) fn stretched(middle: [f64; 2], camera: [f64; 2], zoom: [f64; 2]) -> Self {
        Self { middle, x: camera[0], y: [camera[1], 1.0 / zoom[1], 0.0], scale: [zoom[0], 0.0], reach: 0.0 }
    }

    /// Pixels of the screen for each column of the map, in the screen's row `y`.
    pub fn scale_at(&self, y: f64) -> f64 {
        (self.scale[0] + self.scale[1] * self.within(y - self.middle[1])).max(Self::MIN_SCALE)
    }

    /// Rows of the map for each row of the screen, in the screen's row `y`.
    pub fn step_at(&self, y: f64) -> f64 {
        self.y[1] + 2.0 * self.y[2] * self.within(y - self.middle[1])
    }

    /// The point of the map at a point of the screen.
    pub fn to_map(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (below, inside) = (y - self.middle[1], self.within(y - self.middle[1]));
        [
            self.x + (x - self.middle[0]) / self.scale_at(y),
            self.y[0] + inside * (self.y[1] + inside * self.y[2]) + (below - inside) * self.step_at(y),
        ]
    }

    /// The point of the screen that shows a point of the map.
    pub fn to_screen(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [top, bottom] = [-self.reach, self.reach].map(|below| below * (self.y[1] + below * self.y[2]));
        let inside = (y - self.y[0]).max(top).min(bottom);
        // This form of the root stays exact as the curve straightens.
        let root = (self.y[1] * self.y[1] + 4.0 * self.y[2] * inside).max(0.0).sqrt();
        let row = self.middle[1] + 2.0 * inside / (self.y[1] + root);
        let row = row + (y - self.y[0] - inside) / self.step_at(row);
        [self.middle[0] + (x - self.x) * self.scale_at(row), row]
    }

    fn within(&self, below: f64) -> f64 {
        below.max(-self.reach).min(self.reach)
    }
}

/// A map as one camera shows it in one window. Rectangles are left, top, right and bottom, and the
/// screen is measured in the pixels of the render target.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    map: &'a Map,
    mode: Mode,
    window: [f32; 4],
    inside: [f32; 4],
    /// Pixels of the screen for each row of the view.
    zoom: f32,
    camera: [f64; 2],
    projection: Projection,
    moving_vertically: bool,
}

impl<'a> View<'a> {
    /// The view in `window` that has the point `camera` in its middle.
    pub fn new(map: &'a Map, mode: Mode, window: [f32; 4], camera: [f32; 2]) -> Self {
        let size = [0, 1].map(|axis| (window[axis + 2] - window[axis]).max(1.0));
        let own = [map.perspective.columns, map.perspective.rows].map(|side| side.max(1) as f32);
        let (zoom, picture, camera) = if mode == Mode::Classic {
            let zoom = (size[0] / own[0]).min(size[1] / own[1]).floor().max(1.0);
            let [left, top] =
                [0, 1].map(|axis| (window[axis] + (size[axis] - own[axis] * zoom) / 2.0).floor());
            (zoom, [left, top, left + own[0] * zoom, top + own[1] * zoom], camera.map(f32::floor))
        } else {
            (size[1] / own[1], window, camera)
        };
        let (middle, camera) = (middle(picture), camera.map(f64::from));
        let projection = match mode {
            Mode::Flat => Projection::stretched(middle, camera, [zoom.into(); 2]),
            _ => Projection::leaning(&map.perspective, middle, camera, zoom.into()),
        };
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let bar = (map.letterbox[axis] as f32 * zoom).round();
            let from = (picture[axis] + bar).max(window[axis]).min(window[axis + 2]);
            [from, (picture[axis + 2] - bar).min(window[axis + 2]).max(from)]
        });
        let inside = [left, top, right, bottom];
        Self { map, mode, window, inside, zoom, camera, projection, moving_vertically: false }
    }

    /// The whole map from above, as large as fits `window`, with no letterbox.
    pub fn overview(map: &'a Map, window: [f32; 4]) -> Self {
        let size = map.size.map(|side| side.max(1) as f32);
        let [across, down] = [0, 1].map(|axis| (window[axis + 2] - window[axis]).max(1.0) / size[axis]);
        let (flat, zoom) =
            (Self::new(map, Mode::Flat, window, size.map(|side| side / 2.0)), across.min(down));
        Self {
            inside: window,
            zoom,
            projection: Projection::stretched(middle(window), flat.camera, [zoom.into(); 2]),
            ..flat
        }
    }

    /// Says whether the camera is moving up or down, which is when the classic mode jitters.
    pub fn moving_vertically(self, moving_vertically: bool) -> Self {
        Self { moving_vertically, ..self }
    }

    /// The map.
    pub fn map(&self) -> &'a Map {
        self.map
    }

    /// The mode.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// All that the view fills.
    pub fn window(&self) -> [f32; 4] {
        self.window
    }

    /// The part of the window that is not black bars.
    pub fn inside(&self) -> [f32; 4] {
        self.inside
    }

    /// Pixels of the screen for each row of the view.
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    /// The curves of the view, without the rounding of the classic mode.
    pub fn projection(&self) -> &Projection {
        &self.projection
    }

    /// The map's row that each row of the classic view shows, from the top, with its
    /// [stride](super::Row::stride).
    ///
    /// Where rows are skipped, small shapes would seem to pass under a fixed seam. So while the camera
    /// moves vertically and its y is a multiple of 3, even rows show the map's next row down.
    pub fn scanlines(&self) -> impl Iterator<Item = (i32, u32)> + use<'a> {
        let camera = self.camera[1].floor() as i32;
        let jitter = self.moving_vertically && camera % 3 == 0;
        self.map.rows.iter().enumerate().map(move |(index, row)| {
            let down = i32::from(jitter && index % 2 == 0);
            (camera.saturating_add(row.offset).saturating_add(down), row.stride())
        })
    }

    /// The top left corner of the classic view.
    pub fn corner(&self) -> [f64; 2] {
        let own = [self.map.perspective.columns, self.map.perspective.rows];
        [0, 1].map(|axis| self.projection.middle[axis] - f64::from(own[axis]) * f64::from(self.zoom) / 2.0)
    }

    /// The point of the map that shows at a point of the screen, for picking; `None` outside the view
    /// and on its bars. In the classic mode it is the middle of the very pixel that shows.
    pub fn to_map(&self, point: [f32; 2]) -> Option<[f32; 2]> {
        if !(0..2).all(|axis| (self.inside[axis]..self.inside[axis + 2]).contains(&point[axis])) {
            return None;
        }
        if self.mode != Mode::Classic {
            return Some(self.projection.to_map(point.map(f64::from)).map(|n| n as f32));
        }
        let [column, row] =
            [0, 1].map(|axis| (f64::from(point[axis]) - self.corner()[axis]) / f64::from(self.zoom));
        let (y, stride) = self.scanlines().nth(row as usize)?;
        let halves = 2 * column as i64 + 1 - i64::from(self.map.perspective.columns);
        Some([(self.camera[0] + ((halves * i64::from(stride)) >> 17) as f64) as f32 + 0.5, y as f32 + 0.5])
    }

    /// Where a point of the map shows, and how large things are that stand there. The place may be
    /// outside the window.
    pub fn to_screen(&self, point: [f32; 2]) -> Spot {
        let mut position = self.projection.to_screen(point.map(f64::from));
        let scale = self.projection.scale_at(position[1]) as f32;
        if self.mode == Mode::Classic {
            let (corner, zoom) = (self.corner(), f64::from(self.zoom));
            position = [0, 1]
                .map(|axis| corner[axis] + (((position[axis] - corner[axis]) / zoom).floor() + 0.5) * zoom);
        }
        Spot { position: position.map(|n| n as f32), scale }
    }
}

fn middle(rect: [f32; 4]) -> [f64; 2] {
    [0, 1].map(|axis| (f64::from(rect[axis]) + f64::from(rect[axis + 2])) / 2.0)
}
