//! Turns a usvg tree into pixels.
//!
//! A shape becomes a `polygon`, whose `cover` says which pixels `fill` paints, with a colour, a `gradient` or
//! a `texture`. A group with effects is drawn on a `layer`, and a `picture` straight from its own pixels.

mod cover;
mod fill;
mod gradient;
mod layer;
mod picture;
mod polygon;
mod texture;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::Arc;

use resvg::tiny_skia::{self, ColorU8, IntRect, PathBuilder, Rect, Transform};
use resvg::usvg::{BlendMode, FillRule, Group, Node, Opacity, Paint, PaintOrder, Path, Pattern};

use self::cover::Kind;
use self::fill::Ink;
use self::gradient::Gradient;
use self::texture::Texture;
use super::geometry;
use crate::config::SpriteSettings;
use crate::faults::Fault;
use crate::picture::{Alpha, Bitmap, Picture};

/// The pixels past a shape's bounds that smoothing can colour.
pub const FRINGE: f32 = 2.0;

/// A filter's region is cut down to this many times the picture's width and height.
pub const FILTER_REACH: f32 = 5.0;

/// The longest side of a pattern's tile.
const MAX_TILE_SIDE: f32 = 65_000.0;

/// Draws over a premultiplied target.
#[derive(Clone, Copy)]
pub struct Painter<'a> {
    file: &'a str,
    /// The pictures that the tree has stand-ins for.
    links: &'a [Arc<dyn Picture>],
    settings: &'a SpriteSettings<'a>,
    /// The pixels that a filter may read.
    reach: Rect,
}

impl<'a> Painter<'a> {
    /// For a target of this `size`.
    pub fn new(
        file: &'a str,
        links: &'a [Arc<dyn Picture>],
        settings: &'a SpriteSettings<'a>,
        size: [u32; 2],
    ) -> Self {
        let [[x, width], [y, height]] =
            size.map(|side| [(1.0 - FILTER_REACH) / 2.0, FILTER_REACH].map(|times| times * side as f32));
        Self {
            file,
            links,
            settings,
            reach: Rect::from_xywh(x, y, width, height).expect("a bitmap has pixels"),
        }
    }

    /// `transform` is that of the content of the node's parent.
    pub fn node(&self, node: &Node, transform: Transform, target: &mut Bitmap) -> Result<(), Fault> {
        match node {
            Node::Path(path) => self.path(path, Opacity::ONE, transform, target),
            Node::Group(group) => self.group(group, transform, target),
            Node::Text(text) => self.group(text.flattened(), transform, target),
            Node::Image(image) if image.is_visible() => self.image(image, transform, target),
            Node::Image(_) => Ok(()),
        }
    }

    fn children(&self, group: &Group, transform: Transform, target: &mut Bitmap) -> Result<(), Fault> {
        group.children().iter().try_for_each(|child| self.node(child, transform, target))
    }

    fn group(&self, group: &Group, transform: Transform, target: &mut Bitmap) -> Result<(), Fault> {
        let transform = transform.pre_concat(group.transform());
        let only_fades = group.filters().is_empty()
            && group.clip_path().is_none()
            && group.mask().is_none()
            && group.blend_mode() == BlendMode::Normal;
        match group.children() {
            _ if !group.should_isolate() => self.children(group, transform, target),
            // One coat of paint cannot show through itself, so it needs no layer.
            [Node::Path(only)] if only_fades && only.fill().and(only.stroke()).is_none() => {
                self.path(only, group.opacity(), transform, target)
            }
            _ => self.layer(group, transform, target),
        }
    }

    fn path(
        &self,
        path: &Path,
        opacity: Opacity,
        transform: Transform,
        target: &mut Bitmap,
    ) -> Result<(), Fault> {
        let shares_edges = LazyCell::new(|| fill::shares_edges(path.data()));
        let mut coat = |shape: &tiny_skia::Path, place, kind, paint, own: Opacity| {
            let kind = if matches!(kind, Kind::NonZero | Kind::Stroke) && *shares_edges {
                Kind::Doubled
            } else {
                kind
            };
            if let Some(ink) = self.ink(paint, own * opacity, transform)? {
                fill::shape(shape, (kind, is_smooth(path)), ink, place, target);
            }
            Ok::<(), Fault>(())
        };
        let fills_first = path.paint_order() == PaintOrder::FillAndStroke;
        for is_fill in [fills_first, !fills_first].into_iter().filter(|_| path.is_visible()) {
            if is_fill && let Some(own) = path.fill() {
                coat(path.data(), transform, kind(own.rule()), own.paint(), own.opacity())?;
            } else if let Some(own) = path.stroke().filter(|_| !is_fill)
                && let Some((outline, place, kind)) =
                    fill::outline(path.data(), &own.to_tiny_skia(), transform)
            {
                coat(&outline, place, kind, own.paint(), own.opacity())?;
            }
        }
        Ok(())
    }

    fn ink<'p>(
        &self,
        paint: &'p Paint,
        opacity: Opacity,
        transform: Transform,
    ) -> Result<Option<Ink<'p>>, Fault> {
        Ok(match paint {
            Paint::Color(color) => {
                let color =
                    ColorU8::from_rgba(color.red, color.green, color.blue, opacity.to_u8()).premultiply();
                Some(Ink::Color([color.red(), color.green(), color.blue(), color.alpha()]))
            }
            Paint::LinearGradient(own) => Gradient::linear(own, opacity.get(), transform).map(Ink::Gradient),
            Paint::RadialGradient(own) => Gradient::radial(own, opacity.get(), transform).map(Ink::Gradient),
            Paint::Pattern(pattern) => self.tile(pattern, transform)?.map(|mut texture| {
                (texture.repeats, texture.opacity) = (true, opacity.to_u8());
                Ink::Texture(texture)
            }),
        })
    }

    fn tile(&self, pattern: &Pattern, transform: Transform) -> Result<Option<Texture<'static>>, Fault> {
        let (transform, area) = (transform.pre_concat(pattern.transform()), pattern.rect());
        let [across, down] = geometry::stretch(transform);
        let size = [area.width() * across, area.height() * down]
            .map(|side| side.min(MAX_TILE_SIDE).round().max(1.0));
        let [x, y] = [size[0] / area.width(), size[1] / area.height()];
        let mut tile = Bitmap::clear(size.map(|side| side as u32), Alpha::Premultiplied);
        let own = Rect::from_xywh(0.0, 0.0, size[0], size[1]);
        let painter = Self { reach: own.map_or(self.reach, |own| geometry::union(self.reach, own)), ..*self };
        painter.children(pattern.root(), Transform::from_scale(x, y), &mut tile)?;
        Ok(Texture::new(
            Cow::Owned(tile),
            transform.pre_translate(area.x(), area.y()).pre_scale(1.0 / x, 1.0 / y),
        ))
    }
}

/// The pixels of a picture of this size that something within `bounds` can colour.
pub fn touched(bounds: Rect, transform: Transform, [width, height]: [u32; 2]) -> Option<IntRect> {
    let area = bounds.transform(transform)?;
    let [[left, right], [top, bottom]] =
        [(area.left(), area.right(), width), (area.top(), area.bottom(), height)].map(|(from, to, side)| {
            [from - FRINGE, to + FRINGE + 0.99].map(|at| (at as i32).clamp(0, side as i32))
        });
    IntRect::from_ltrb(left, top, right, bottom)
}

fn kind(rule: FillRule) -> Kind {
    if rule == FillRule::EvenOdd { Kind::EvenOdd } else { Kind::NonZero }
}

fn is_smooth(path: &Path) -> bool {
    path.rendering_mode().use_shape_antialiasing()
}

fn rectangle(area: Rect, ink: Ink<'_>, transform: Transform, target: &mut Bitmap) {
    fill::shape(&PathBuilder::from_rect(area), (Kind::NonZero, true), ink, transform, target);
}
