//! Where the shapes of a drawing lie.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use resvg::tiny_skia::Transform;
use resvg::usvg::{Group, Node};

use super::Drawing;

#[derive(Default)]
pub struct Shapes {
    /// In the order of their file.
    middles: Vec<[f32; 2]>,
    /// Those that are in each element with an id.
    by_id: BTreeMap<String, Vec<Range<usize>>>,
}

impl Shapes {
    /// Those of a `drawing` that is stretched to `size`.
    pub fn new(drawing: &Drawing, size: [u32; 2]) -> Self {
        let mut shapes = Self::default();
        shapes.add(drawing.tree().root(), drawing.to_size(size));
        shapes
    }

    /// The middle of each shape, or of each in the element with this `id`.
    pub fn middles(&self, id: Option<&str>) -> Vec<[f32; 2]> {
        let Some(id) = id else { return self.middles.clone() };
        let inside: BTreeSet<usize> = self.by_id.get(id).into_iter().flatten().cloned().flatten().collect();
        inside.into_iter().map(|index| self.middles[index]).collect()
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.by_id.keys().map(String::as_str)
    }

    fn add(&mut self, group: &Group, transform: Transform) {
        for node in group.children() {
            let first = self.middles.len();
            if let Node::Group(inner) = node {
                self.add(inner, transform.pre_concat(inner.transform()));
            } else if let Some(area) = node.bounding_box().and_then(|area| area.transform(transform)) {
                self.middles.push([area.x() + area.width() / 2.0, area.y() + area.height() / 2.0]);
            }
            if !node.id().is_empty() {
                self.by_id.entry(node.id().into()).or_default().push(first..self.middles.len());
            }
        }
    }
}
