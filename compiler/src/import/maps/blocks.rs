//! Draws parts of a large SVG, each with only the shapes that reach it. resvg would go through all.

use deckle_runtime::format::Rect;
use resvg::tiny_skia::{self, PixmapMut, Transform};
use resvg::usvg::{Group, Node, Paint, Path, Tree};

use crate::bake::{Alpha, Bitmap};

/// The pixels past a shape's bounds that smoothing can colour.
const FRINGE: f32 = 2.0;

pub struct Painter<'t> {
    /// What can be drawn by itself, in order, with its parent's transform and its bounds. `None` if
    /// the tree can only be drawn whole.
    shapes: Option<Vec<(&'t Node, Transform, tiny_skia::Rect)>>,
    tree: &'t Tree,
    transform: Transform,
    side: u32,
}

impl<'t> Painter<'t> {
    /// `side` is that of the parts that will be asked for.
    pub fn new(tree: &'t Tree, transform: Transform, side: u32) -> Self {
        let mut shapes = Vec::new();
        let parted = can_part(tree.root());
        if parted {
            gather(tree.root(), transform, &mut shapes);
        }
        Self { shapes: parted.then_some(shapes), tree, transform, side }
    }

    pub fn paint(&self, part: Rect) -> Bitmap {
        // How far a filter reads depends on the size of the target, so a narrow part gets a full one.
        let mut bitmap = Bitmap::clear(part.size().map(|side| side.max(self.side)), Alpha::Premultiplied);
        let [left, top, width, height] = [part.x, part.y, part.width, part.height].map(|n| n as f32);
        let Some(mut target) = PixmapMut::from_bytes(&mut bitmap.pixels, bitmap.size[0], bitmap.size[1])
        else {
            return bitmap;
        };
        let Some(shapes) = &self.shapes else {
            resvg::render(self.tree, self.transform.post_translate(-left, -top), &mut target);
            return bitmap;
        };
        let reaches = |bounds: &tiny_skia::Rect| {
            (bounds.left() - FRINGE < left + width && bounds.right() + FRINGE > left)
                && (bounds.top() - FRINGE < top + height && bounds.bottom() + FRINGE > top)
        };
        for (node, transform, _) in shapes.iter().filter(|shape| reaches(&shape.2)) {
            draw(node, transform.post_translate(-left, -top), &mut target);
        }
        bitmap
    }
}

/// Whether the children of a group can be drawn one by one.
fn can_part(group: &Group) -> bool {
    group.children().iter().all(|node| match node {
        Node::Path(path) if node.abs_layer_bounding_box().is_none() => {
            path.stroke().is_none_or(|stroke| matches!(stroke.paint(), Paint::Color(_)))
        }
        _ => true,
    })
}

fn gather<'t>(
    group: &'t Group,
    transform: Transform,
    shapes: &mut Vec<(&'t Node, Transform, tiny_skia::Rect)>,
) {
    for node in group.children() {
        let bounds = match node {
            Node::Group(inner) if !inner.should_isolate() && can_part(inner) => {
                gather(inner, transform.pre_concat(inner.transform()), shapes);
                continue;
            }
            Node::Group(inner) => inner
                .layer_bounding_box()
                .and_then(|bounds| bounds.to_rect().transform(transform.pre_concat(inner.transform()))),
            _ => node.stroke_bounding_box().and_then(|bounds| bounds.transform(transform)),
        };
        shapes.extend(bounds.map(|bounds| (node, transform, bounds)));
    }
}

fn draw(node: &Node, transform: Transform, target: &mut PixmapMut<'_>) {
    match (node.abs_layer_bounding_box(), node) {
        // resvg moves the node's corner to the target's, which this undoes.
        (Some(own), _) => drop(resvg::render_node(node, transform.pre_translate(own.x(), own.y()), target)),
        (None, Node::Path(line)) => draw_line(line, transform, target),
        (None, _) => {}
    }
}

/// A level or upright line, which has no area, so that resvg does not draw it by itself.
fn draw_line(line: &Path, transform: Transform, target: &mut PixmapMut<'_>) {
    let Some(stroke) = line.stroke().filter(|_| line.is_visible()) else { return };
    let Paint::Color(color) = stroke.paint() else { return };
    let mut paint =
        tiny_skia::Paint { anti_alias: line.rendering_mode().use_shape_antialiasing(), ..Default::default() };
    paint.set_color_rgba8(color.red, color.green, color.blue, stroke.opacity().to_u8());
    target.stroke_path(line.data(), &paint, &stroke.to_tiny_skia(), transform, None);
}
