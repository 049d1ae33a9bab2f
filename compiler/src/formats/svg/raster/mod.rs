//! Turns a usvg tree into pixels.
//!
//! Most art is shapes in plain colours, which `fill` draws about twice as fast as resvg. This
//! module walks the tree for those, with the opacity and clips around them. Any other node (a
//! gradient, pattern, bitmap, filter, mask or blend mode) is drawn by resvg, on the same pixels.

mod fill;
mod polygon;

use std::cell::RefCell;

use resvg::tiny_skia::{ColorU8, FillRule, IntRect, PixmapMut, Rect, Transform};
use resvg::usvg::{
    self, BlendMode, ClipPath, Group, ImageKind, Node, Opacity, Paint, PaintOrder, Path, Tree,
};

use self::fill::{Filler, Ink};
use super::geometry;
use crate::picture::{Alpha, Bitmap, blend};

/// The pixels past a shape's bounds that smoothing can colour.
pub const FRINGE: f32 = 2.0;

thread_local! {
    static FILLER: RefCell<Filler> = RefCell::default();
}

/// Draws `tree` over `target`, which is premultiplied.
pub fn tree(tree: &Tree, transform: Transform, target: &mut Bitmap) {
    if can_part(tree.root()) {
        children(tree.root(), transform, target);
    } else {
        resvg::render(tree, transform, &mut pixmap(target));
    }
}

/// Whether the children of a group can be drawn one by one. resvg does not draw a level or upright
/// line by itself, since it has no area.
pub fn can_part(group: &Group) -> bool {
    group.children().iter().all(|node| match node {
        Node::Path(path) => is_plain(path) || node.abs_layer_bounding_box().is_some(),
        _ => true,
    })
}

/// Draws a child of a group that [`can_part`]. `transform` is that of the group's content.
pub fn node(node: &Node, transform: Transform, target: &mut Bitmap) {
    match node {
        Node::Path(shape) if is_plain(shape) => path(shape, Opacity::ONE, transform, target),
        Node::Group(inner) if opens(inner) => group(inner, transform, target),
        Node::Text(text) if opens(text.flattened()) => group(text.flattened(), transform, target),
        Node::Image(image) if !image.is_visible() => {}
        Node::Image(image)
            if let ImageKind::SVG(linked) = image.kind()
                && !geometry::blends(linked.root()) =>
        {
            tree(linked, transform, target)
        }
        _ => {
            if let Some(own) = node.abs_layer_bounding_box() {
                // resvg moves the node's corner to the target's, which this undoes.
                resvg::render_node(node, transform.pre_translate(own.x(), own.y()), &mut pixmap(target));
            }
        }
    }
}

/// The pixels of a picture of this size that something within `bounds` can colour.
pub fn touched(bounds: Rect, transform: Transform, [width, height]: [u32; 2]) -> Option<IntRect> {
    let whole = IntRect::from_xywh(0, 0, width, height)?;
    let area = bounds.transform(transform)?.outset(FRINGE, FRINGE)?;
    area.intersect(&whole.to_rect())?.round_out()?.intersect(&whole)
}

fn pixmap(bitmap: &mut Bitmap) -> PixmapMut<'_> {
    PixmapMut::from_bytes(&mut bitmap.pixels, bitmap.size[0], bitmap.size[1])
        .expect("a bitmap has pixels, and four bytes for each")
}

fn is_plain(path: &Path) -> bool {
    path.fill().is_none_or(|fill| matches!(fill.paint(), Paint::Color(_)))
        && path.stroke().is_none_or(|stroke| matches!(stroke.paint(), Paint::Color(_)))
}

/// Whether [`group`] can draw it.
fn opens(group: &Group) -> bool {
    fn is_unclipped(group: &Group) -> bool {
        group.clip_path().is_none() && group.children().iter().filter_map(inner_group).all(is_unclipped)
    }
    group.filters().is_empty()
        && group.mask().is_none()
        && group.blend_mode() == BlendMode::Normal
        && group.clip_path().is_none_or(|clip| clip.clip_path().is_none() && is_unclipped(clip.root()))
        && can_part(group)
        && !(group.should_isolate() && has_filter(group))
}

/// resvg lets a filter reach in proportion to the pixels that it is given, so it must not get a layer's.
fn has_filter(group: &Group) -> bool {
    let mut found = false;
    geometry::walk(group, Transform::identity(), &mut |node, _| {
        found |= inner_group(node).is_some_and(|inner| !inner.filters().is_empty());
    });
    found
}

fn inner_group(node: &Node) -> Option<&Group> {
    match node {
        Node::Group(group) => Some(group),
        Node::Text(text) => Some(text.flattened()),
        Node::Path(_) | Node::Image(_) => None,
    }
}

fn children(group: &Group, transform: Transform, target: &mut Bitmap) {
    group.children().iter().for_each(|child| node(child, transform, target));
}

fn group(group: &Group, transform: Transform, target: &mut Bitmap) {
    let transform = transform.pre_concat(group.transform());
    match (group.children(), group.clip_path()) {
        _ if !group.should_isolate() => children(group, transform, target),
        // One coat of paint cannot show through itself, so it needs no layer.
        ([Node::Path(only)], None) if is_plain(only) && only.fill().and(only.stroke()).is_none() => {
            path(only, group.opacity(), transform, target)
        }
        (_, clip) => _ = layer(group, clip, transform, target),
    }
}

/// Draws a group by itself, and then over `target`. `None` if none of it is there.
fn layer(group: &Group, clip: Option<&ClipPath>, transform: Transform, target: &mut Bitmap) -> Option<()> {
    let area = touched(group.layer_bounding_box()?.to_rect(), transform, target.size)?;
    let transform = transform.post_translate(-area.x() as f32, -area.y() as f32);
    let clear = || Bitmap::clear([area.width(), area.height()], Alpha::Premultiplied);
    let mut layer = clear();
    children(group, transform, &mut layer);
    if let Some(clip) = clip {
        let mut shown = clear();
        matte(clip.root(), transform.pre_concat(clip.transform()), &mut shown);
        layer.combine(&shown, [0, 0], blend::within);
    }
    blend::fade(layer.pixels.as_chunks_mut().0, group.opacity().to_u8());
    target.combine(&layer, [area.x(), area.y()], blend::over);
    Some(())
}

/// Draws the shapes of a clip, opaque.
fn matte(group: &Group, transform: Transform, target: &mut Bitmap) {
    for child in group.children() {
        if let Some(inner) = inner_group(child) {
            matte(inner, transform.pre_concat(inner.transform()), target);
        } else if let Node::Path(shape) = child
            && let Some(own) = shape.fill().filter(|_| shape.is_visible())
        {
            fill(shape, own, ink(shape, usvg::Color::black(), Opacity::ONE), transform, target);
        }
    }
}

fn path(path: &Path, opacity: Opacity, transform: Transform, target: &mut Bitmap) {
    let paint_fill = |target: &mut Bitmap| {
        if let Some(own) = path.fill()
            && let Paint::Color(color) = own.paint()
        {
            fill(path, own, ink(path, *color, own.opacity() * opacity), transform, target);
        }
    };
    let paint_stroke = |target: &mut Bitmap| {
        if let Some(own) = path.stroke()
            && let Paint::Color(color) = own.paint()
        {
            let (stroke, ink) = (own.to_tiny_skia(), ink(path, *color, own.opacity() * opacity));
            FILLER.with_borrow_mut(|filler| filler.stroke(path.data(), &stroke, ink, transform, target));
        }
    };
    match path.paint_order() {
        _ if !path.is_visible() => {}
        PaintOrder::FillAndStroke => _ = (paint_fill(target), paint_stroke(target)),
        PaintOrder::StrokeAndFill => _ = (paint_stroke(target), paint_fill(target)),
    }
}

fn fill(path: &Path, fill: &usvg::Fill, ink: Ink, transform: Transform, target: &mut Bitmap) {
    let rule = if fill.rule() == usvg::FillRule::EvenOdd { FillRule::EvenOdd } else { FillRule::Winding };
    FILLER.with_borrow_mut(|filler| filler.fill(path.data(), rule, ink, transform, target));
}

fn ink(path: &Path, usvg::Color { red, green, blue }: usvg::Color, opacity: Opacity) -> Ink {
    let color = ColorU8::from_rgba(red, green, blue, opacity.to_u8());
    Ink { color, is_smooth: path.rendering_mode().use_shape_antialiasing() }
}
