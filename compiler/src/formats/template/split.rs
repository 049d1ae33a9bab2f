//! Splits a template into runs of elements that depend on the same cells, wherever drawing them apart
//! gives the picture that drawing them together would.

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashSet;

use super::stencil::Needs;
use super::{Mode, Reader};
use crate::formats::svg::markup;

pub enum Part<'a, 't> {
    Run(Vec<Node<'a, 't>>, Needs),
    /// A group whose clip, opacity or isolation applies to its parts once they are put together.
    Group(Node<'a, 't>, Vec<Part<'a, 't>>),
}

/// How a group's children reach the picture.
#[derive(PartialEq, Eq)]
enum Passage {
    Untouched,
    /// Each pixel is scaled, by an amount that does not depend on the children.
    Scaled,
    Otherwise,
}

struct Splitter<'r, 'a, 't> {
    reader: &'r Reader<'a, 't>,
    /// A group that something copies has to stay whole.
    referred: FxHashSet<NodeId>,
}

pub fn parts<'a, 't>(reader: &Reader<'a, 't>) -> Vec<Part<'a, 't>> {
    let root = reader.document.xml.root_element();
    let attributes = root.descendants().flat_map(markup::attributes);
    let targets = attributes.flat_map(|(name, value)| markup::targets(name, value));
    let referred =
        targets.flat_map(|target| reader.lookup(target)).chain(reader.icons()).map(|node| node.id());
    let mut parts = Vec::new();
    Splitter { reader, referred: referred.collect() }.add(root, &mut parts);
    parts
}

fn drawn_children<'a, 't>(node: Node<'a, 't>) -> impl Iterator<Item = Node<'a, 't>> {
    node.children().filter(|&child| markup::is_graphic(child) && !child.has_attribute("data-box"))
}

impl<'a, 't> Splitter<'_, 'a, 't> {
    fn add(&self, node: Node<'a, 't>, parts: &mut Vec<Part<'a, 't>>) {
        let needs = self.reader.stencil(&[node], Mode::Layer).needs;
        // A painting may be stored with loss, and what lies on it may not.
        let has_image = |node: &Node<'_, '_>| node.descendants().any(|node| markup::tag(node) == "image");
        let passage = if needs == Needs::default() && !has_image(&node) {
            Passage::Otherwise
        } else {
            self.passage(node)
        };
        match passage {
            Passage::Untouched => return drawn_children(node).for_each(|child| self.add(child, parts)),
            Passage::Scaled => {
                let mut inner = Vec::new();
                drawn_children(node).for_each(|child| self.add(child, &mut inner));
                return parts.push(Part::Group(node, inner));
            }
            Passage::Otherwise => {}
        }
        match parts.last_mut() {
            Some(Part::Run(nodes, same)) if *same == needs && has_image(&nodes[0]) == has_image(&node) => {
                nodes.push(node)
            }
            _ => parts.push(Part::Run(vec![node], needs)),
        }
    }

    fn passage(&self, node: Node<'a, 't>) -> Passage {
        let is_group = match markup::tag(node) {
            "g" | "a" => true,
            "svg" => node.parent_element().is_none(),
            // Illustrator wraps a drawing in one, beside its private data.
            "switch" => drawn_children(node).count() == 1,
            _ => false,
        };
        let set = |property: &str| {
            let value = self.reader.styles.own(node, property);
            value.filter(|value| !matches!(*value, "none" | "normal" | "auto" | "1"))
        };
        // Which rules of a style sheet apply can depend on the row.
        let class_varies =
            node.ancestors().any(|node| node.attribute("class").is_some_and(|class| class.contains("{{")));
        let may_be_set = |property: &&str| class_varies && self.reader.document.css.contains(property);
        let (whole, scaling) =
            (["filter", "mask", "mix-blend-mode", "background-color"], ["clip-path", "opacity", "isolation"]);
        if !is_group
            || self.referred.contains(&node.id())
            || whole.iter().any(|property| set(property).is_some() || may_be_set(property))
            || may_be_set(&"clip-path")
            || set("clip-path").is_some_and(|clip| !self.is_fixed_clip(clip))
        {
            return Passage::Otherwise;
        }
        let starts_background = self.reader.document.has_blends() && set("enable-background").is_some();
        match starts_background
            || scaling.iter().any(|property| set(property).is_some() || may_be_set(property))
        {
            true => Passage::Scaled,
            false => Passage::Untouched,
        }
    }

    /// Whether a clip is where it is whatever it clips.
    fn is_fixed_clip(&self, value: &str) -> bool {
        let clips: Vec<_> = markup::urls(value).flat_map(|target| self.reader.lookup(target)).collect();
        let is_fixed = |&clip: &Node<'a, 't>| {
            clip.attribute("clipPathUnits") != Some("objectBoundingBox")
                && self.reader.styles.own(clip, "clip-path").is_none()
        };
        !clips.is_empty() && clips.iter().all(is_fixed)
    }
}
