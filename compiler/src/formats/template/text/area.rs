//! The shapes that a template's text flows in and round, which a row may change.

use roxmltree::Node;

use crate::formats::svg::markup;
use crate::formats::svg::text::flow::refusal;
use crate::formats::template::condition::Condition;
use crate::formats::template::{Reader, Tag};

const GEOMETRY: &[&str] =
    &["x", "y", "width", "height", "rx", "ry", "cx", "cy", "r", "d", "points", "transform"];

/// An outline, after a group with the transform of any `<use>` that stands for it.
pub type Shape = Vec<Tag>;

pub enum Area {
    Shape(Shape),
    /// A width, with the text's anchor on its first baseline.
    Column {
        anchor: [f32; 2],
        width: f32,
    },
}

/// A shape that the text keeps clear of, on the cards that have it.
pub struct Obstacle {
    pub shape: Shape,
    pub conditions: Vec<Condition>,
    pub margin: f32,
}

impl Area {
    pub fn new<'a, 't>(reader: &Reader<'a, 't>, text: Node<'a, 't>) -> Self {
        let targets = targets(reader, text, "shape-inside", "flowRegion");
        if let Some(way) = refusal(targets.len(), reader.styles.inherited(text, "writing-mode")) {
            let fault = reader.document.fault(text, format!("this text {way}, which a card's cannot"));
            reader.fault(fault.help("flow it from side to side in one shape, or use Text > Convert to Text"));
        }
        let link = reader.styles.own(text, "shape-inside").filter(|value| !matches!(*value, "auto" | "none"));
        if link.is_none() && markup::tag(text) == "text" {
            return Self::Column {
                anchor: ["x", "y"].map(|name| reader.length(text, name).unwrap_or(0.0)),
                width: reader.length(text, "inline-size").unwrap_or(1.0),
            };
        }
        Self::Shape(
            shape(reader, text, "shape-inside", targets.first().copied().flatten()).unwrap_or_default(),
        )
    }
}

impl Obstacle {
    pub fn all<'a, 't>(reader: &Reader<'a, 't>, text: Node<'a, 't>) -> Vec<Self> {
        let obstacle = |target| {
            let (shape, target) = (shape(reader, text, "shape-subtract", target)?, target?);
            let conditions = target.ancestors().filter_map(|holder| reader.condition(holder)).collect();
            Some(Self { shape, conditions, margin: reader.length(target, "shape-margin").unwrap_or(0.0) })
        };
        targets(reader, text, "shape-subtract", "flowRegionExclude")
            .into_iter()
            .filter_map(obstacle)
            .collect()
    }
}

/// What a text's child `holder` has, and what each link of its `property` leads to, if anything.
fn targets<'a, 't>(
    reader: &Reader<'a, 't>,
    text: Node<'a, 't>,
    property: &str,
    holder: &str,
) -> Vec<Option<Node<'a, 't>>> {
    let links = markup::urls(reader.styles.own(text, property).unwrap_or_default());
    markup::held(text, holder).map(Some).chain(links.map(|link| reader.document.by_link(link))).collect()
}

/// The outline of the `target` that a text's `property` names.
fn shape<'a, 't>(
    reader: &Reader<'a, 't>,
    text: Node<'a, 't>,
    property: &str,
    target: Option<Node<'a, 't>>,
) -> Option<Shape> {
    let is_shape = |&shape: &Node<'_, '_>| {
        matches!(markup::tag(shape), "rect" | "circle" | "ellipse" | "polygon" | "polyline" | "path")
    };
    let original = target.and_then(|target| reader.document.by_link(markup::href(target)?));
    let Some(shape) = original.or(target).filter(is_shape) else {
        let way = if property == "shape-inside" { "in" } else { "round" };
        let cause = format!("this text flows {way} a shape that the template does not have");
        let help =
            format!("write `{property}:url(#ID)`, with the id of a rect, circle, ellipse, polygon or path");
        reader.fault(reader.document.fault(text, cause).help(help));
        return None;
    };
    let group = original.and(target).map(|copy| {
        let mut group = Tag::new(reader, copy, |name, value| (name == "transform").then_some(value));
        group.name = "g".into();
        group
    });
    let outline = Tag::new(reader, shape, |name, value| GEOMETRY.contains(&name).then_some(value));
    Some(group.into_iter().chain([outline]).collect())
}
