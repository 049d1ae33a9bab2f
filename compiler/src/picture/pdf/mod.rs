//! What a PDF is drawn from. Each object is known by a hash of its content, so a file holds it once.

mod file;
mod image;

use std::io::Write;
use std::sync::Arc;

pub use file::File;
use flate2::write::ZlibEncoder;
pub use image::image;
use pdf_writer::types::BlendMode;
use pdf_writer::{Content, Name};
use resvg::tiny_skia::{FillRule, Path, PathSegment, Point, Rect, Transform};

use crate::discover::hash::{self, Hash};

/// CSS's, which make a template's `63mm` its true size.
pub const PIXELS_PER_INCH: f32 = 96.0;
pub const PIXELS_PER_MM: f32 = PIXELS_PER_INCH / 25.4;

pub struct Object {
    key: Hash,
    body: Body,
}

/// All bytes are deflated, but a JPEG's.
enum Body {
    Form { content: Vec<u8>, uses: Vec<Arc<Object>>, area: Rect, is_group: bool, blends: bool },
    Image { size: [u32; 2], colours: Vec<u8>, is_jpeg: bool, alphas: Option<Vec<u8>> },
    State { opacity: f32, blend: BlendMode, mask: Option<Arc<Object>> },
}

impl Object {
    fn name(&self) -> String {
        format!("{:x}", u128::from_le_bytes(self.key) as u64)
    }
}

/// How something is laid on what is under it, once its parts are put together.
#[derive(Clone, Default)]
pub struct Effects {
    pub clips: Vec<(Path, FillRule)>,
    pub opacity: Option<f32>,
    pub blend: BlendMode,
    /// A [group](Sketch::group), as far as which is opaque it shows.
    pub mask: Option<Arc<Object>>,
}

/// A form or a page, while it is drawn.
pub struct Sketch {
    pub content: Content,
    uses: Vec<Arc<Object>>,
    /// Whether something in it blends with what is under it.
    blends: bool,
}

impl Default for Sketch {
    fn default() -> Self {
        Self { content: Content::new(), uses: Vec::new(), blends: false }
    }
}

impl Sketch {
    /// Runs `draw` with this transform, and undoes whatever it sets.
    pub fn with(&mut self, transform: Transform, draw: impl FnOnce(&mut Self)) {
        let Transform { sx, ky, kx, sy, tx, ty } = transform;
        self.content.save_state();
        if !transform.is_identity() {
            self.content.transform([sx, ky, kx, sy, tx, ty]);
        }
        draw(self);
        self.content.restore_state();
    }

    /// Draws a form.
    pub fn add(&mut self, object: &Arc<Object>) {
        self.blends |= matches!(object.body, Body::Form { blends: true, is_group: false, .. });
        self.content.x_object(Name(object.name().as_bytes()));
        self.uses.push(object.clone());
    }

    /// Draws an [`image`] so that it fills `area`.
    pub fn picture(&mut self, image: &Arc<Object>, area: Rect, transform: Transform) {
        let square = Transform::from_row(area.width(), 0.0, 0.0, -area.height(), area.left(), area.bottom());
        self.with(transform.pre_concat(square), |sketch| sketch.add(image));
    }

    /// Draws `inner`, which keeps within `area`, by itself and then with `effects`.
    pub fn apart(&mut self, inner: Self, area: Rect, effects: &Effects) {
        let Effects { clips, opacity, blend, mask } = effects;
        let has_state = opacity.is_some() || *blend != BlendMode::Normal || mask.is_some();
        self.with(Transform::identity(), |sketch| {
            for (path, rule) in clips {
                sketch.path(path, 1000.0);
                match rule {
                    FillRule::Winding => sketch.content.clip_nonzero().end_path(),
                    FillRule::EvenOdd => sketch.content.clip_even_odd().end_path(),
                };
            }
            if has_state {
                sketch.state(opacity.unwrap_or(1.0), *blend, mask.clone());
            }
            sketch.add(&if has_state || inner.blends { inner.group(area) } else { inner.form(area) });
        });
    }

    /// Sets how all that follows is laid on.
    pub fn state(&mut self, opacity: f32, blend: BlendMode, mask: Option<Arc<Object>>) {
        let key = hash::of_value(&(opacity, blend as u8, mask.as_ref().map(|mask| mask.key)));
        let state = Object { key, body: Body::State { opacity, blend, mask } };
        self.blends |= blend != BlendMode::Normal;
        self.content.set_parameters(Name(state.name().as_bytes()));
        self.uses.push(state.into());
    }

    /// Adds the outline of `path`, rounded to so many `steps` in a unit.
    pub fn path(&mut self, path: &Path, steps: f32) {
        let round = |point: Point| [point.x, point.y].map(|value| (value * steps).round() / steps);
        let mut last = Point::zero();
        for segment in path.segments() {
            let toward = |from: Point, to: Point| {
                Point::from_xy((from.x + 2.0 * to.x) / 3.0, (from.y + 2.0 * to.y) / 3.0)
            };
            let (operator, points): (_, &[Point]) = match segment {
                PathSegment::MoveTo(end) => ("m", &[end]),
                PathSegment::LineTo(end) => ("l", &[end]),
                PathSegment::QuadTo(control, end) => {
                    ("c", &[toward(last, control), toward(end, control), end])
                }
                PathSegment::CubicTo(first, second, end) => ("c", &[first, second, end]),
                PathSegment::Close => ("h", &[]),
            };
            self.content.op(operator).operands(points.iter().copied().flat_map(round));
            last = points.last().copied().unwrap_or(last);
        }
    }

    /// What was drawn within `area`. Its parts are laid on one by one.
    pub fn form(self, area: Rect) -> Arc<Object> {
        self.finish(area, false)
    }

    /// The same, with its parts put together first.
    pub fn group(self, area: Rect) -> Arc<Object> {
        self.finish(area, true)
    }

    fn finish(self, area: Rect, is_group: bool) -> Arc<Object> {
        let Self { content, mut uses, blends } = self;
        uses.sort_by_key(|object| object.key);
        uses.dedup_by_key(|object| object.key);
        let content = deflate(content.as_bytes());
        let key = hash::of_value(&(hash::of_bytes(&content), corners(area), is_group));
        Arc::new(Object { key, body: Body::Form { content, uses, area, is_group, blends } })
    }
}

fn corners(area: Rect) -> [f32; 4] {
    [area.left(), area.top(), area.right(), area.bottom()]
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::new(4));
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes every write")
}
