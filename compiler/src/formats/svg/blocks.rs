//! Draws parts of a large SVG, each with only the shapes that reach it.

use deckle_runtime::format::Rect;
use resvg::tiny_skia::{self, Transform};
use resvg::usvg::{Group, Node};

use super::Drawing;
use super::raster::FRINGE;
use crate::config::SpriteSettings;
use crate::faults::Fault;
use crate::picture::{Alpha, Bitmap};

pub struct BlockPainter<'t> {
    /// What can be drawn by itself, in order, with its parent's transform and its bounds.
    shapes: Vec<(&'t Node, Transform, tiny_skia::Rect)>,
    drawing: &'t Drawing,
    side: u32,
}

impl<'t> BlockPainter<'t> {
    /// For the whole `drawing` at `size`. `side` is that of the parts that will be asked for.
    pub fn new(drawing: &'t Drawing, size: [u32; 2], side: u32) -> Result<Self, Fault> {
        let transform = drawing.to_size(size);
        drawing.check_memory([transform.sx, transform.sy], [side as f32; 2])?;
        let mut shapes = Vec::new();
        gather(drawing.tree().root(), transform, &mut shapes);
        Ok(Self { shapes, drawing, side })
    }

    pub fn paint(&self, part: Rect, settings: &SpriteSettings<'_>) -> Result<Bitmap, Fault> {
        // How far a filter reads depends on the size of the target, so a narrow part gets a full one.
        let mut bitmap = Bitmap::clear(part.size().map(|side| side.max(self.side)), Alpha::Premultiplied);
        let [left, top, width, height] = [part.x, part.y, part.width, part.height].map(|n| n as f32);
        let reaches = |bounds: &tiny_skia::Rect| {
            (bounds.left() - FRINGE < left + width && bounds.right() + FRINGE > left)
                && (bounds.top() - FRINGE < top + height && bounds.bottom() + FRINGE > top)
        };
        let shapes = self.shapes.iter().filter(|shape| reaches(&shape.2));
        let nodes = shapes.map(|&(node, transform, _)| (node, transform.post_translate(-left, -top)));
        self.drawing.render_nodes(nodes, &mut bitmap, settings).map(|()| bitmap)
    }
}

fn gather<'t>(
    group: &'t Group,
    transform: Transform,
    shapes: &mut Vec<(&'t Node, Transform, tiny_skia::Rect)>,
) {
    for node in group.children() {
        let bounds = match node {
            Node::Group(inner) if !inner.should_isolate() => {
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
