//! Transforms, viewports, and what depends on the size of an element.

use std::fmt::Write;

use resvg::tiny_skia::{Path, PathSegment, Rect, Transform};
use resvg::usvg::{self, Tree};
use roxmltree::Node;
use svgtypes::AspectRatio;

use super::Writer;
use crate::faults::Level;
use crate::formats::svg::css::syntax::parts;
use crate::formats::svg::css::values::{Kind, Units};
use crate::formats::svg::css::{self, Style, transform};
use crate::formats::svg::{Document, Drawing, geometry, markup};

/// The `width` or the `height` that an element states. A percentage needs the `view` around it.
pub fn side(node: Node<'_, '_>, axis: usize, view: Option<[f32; 2]>) -> Option<f32> {
    let text =
        node.attribute(["width", "height"][axis]).filter(|text| view.is_some() || !text.contains('%'))?;
    Units::new(view.unwrap_or_default()).along(Some(axis)).number(parts(text).first()?)
}

/// The size of an `<svg>` or a `<symbol>`, which its `user` may set, and the size of the view in it.
pub fn viewport(
    node: Node<'_, '_>,
    user: Option<Node<'_, '_>>,
    around: Option<[f32; 2]>,
) -> ([f32; 2], [f32; 2]) {
    let view_box = node.attribute("viewBox").and_then(|text| text.parse::<svgtypes::ViewBox>().ok());
    let view = view_box.map(|view| [view.w as f32, view.h as f32]);
    let given = |axis| user.into_iter().chain([node]).find_map(|node| side(node, axis, around));
    let size = [0, 1].map(|axis| {
        let in_proportion = || {
            Some(
                view?[axis] * given(1 - axis).map_or(1.0, |other| other / view.unwrap_or_default()[1 - axis]),
            )
        };
        given(axis).or(around.map(|around| around[axis])).or_else(in_proportion).unwrap_or(100.0)
    });
    (size, view.unwrap_or(size))
}

/// The `preserveAspectRatio` of an `<svg>` that has a view box, unless it is the usual one.
pub fn fit<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let is_unusual = |text: &&str| text.parse().is_ok_and(|fit: AspectRatio| fit != AspectRatio::default());
    node.attribute("preserveAspectRatio").filter(is_unusual).filter(|_| node.has_attribute("viewBox"))
}

/// usvg gives the background to the view box, and a browser to the whole picture. Where those differ, this puts
/// the `text` of the `root` in an `<svg>` that has no view box.
pub fn spread_background(root: &Style<'_>, text: &mut String) {
    let Some(color) = root.own("background-color") else { return };
    let ([width, height], view) = viewport(root.node, None, None);
    let is_moved = root.own.iter().any(|(property, _)| property.kind == Kind::Transform);
    if is_moved || (width * view[1] / (height * view[0]) - 1.0).abs() > 1e-3 {
        *text = format!("<svg width='{width}' height='{height}' background-color='{color}'>{text}</svg>");
    }
}

/// The size of a `<foreignObject>`.
pub fn size(style: &Style<'_>) -> [f32; 2] {
    [0, 1].map(|axis| side(style.node, axis, Some(style.units.view)).unwrap_or(1.0))
}

/// Whether an inner `<svg>` or a `<symbol>` has a size or a view of 0, and so shows nothing.
pub fn is_shut(style: &Style<'_>) -> bool {
    let view = style.node.attribute("viewBox").into_iter().flat_map(svgtypes::NumberListParser::from);
    viewport(style.node, user(style), Some(style.units.view)).0.contains(&0.0)
        || view.skip(2).flatten().any(|side| side == 0.0)
}

/// The `<use>` that copies the element.
pub fn user<'s>(style: &Style<'s>) -> Option<Node<'s, 's>> {
    style.parent.filter(|parent| parent.tag == "use").map(|parent| parent.node)
}

/// Gives `style` the view and the stretch that its content has, and returns its transform.
pub fn enter(style: &mut Style<'_>, tag: &str) -> Transform {
    let (mut outer, mut scale) = (style.units.view, [1.0; 2]);
    if tag == "svg" {
        let (size, view) = viewport(style.node, user(style), style.parent.map(|_| outer));
        let [x, y] = [0, 1].map(|axis| size[axis] / view[axis]);
        scale = match style.node.attribute("preserveAspectRatio").unwrap_or_default() {
            fit if fit.contains("none") => [x, y],
            fit if fit.contains("slice") => [x.max(y); 2],
            _ => [x.min(y); 2],
        };
        (style.units.view, outer) = (view, if style.parent.is_some() { outer } else { size });
    }
    let own = Rect::from_xywh(0.0, 0.0, outer[0], outer[1])
        .map_or(Transform::identity(), |area| matrix(style, area));
    style.stretch = style.stretch.pre_concat(own).pre_scale(scale[0], scale[1]);
    own
}

/// What `measure` makes of the style that an element has where it stands.
pub fn with_style<T>(
    document: &Document<'_>,
    node: Node<'_, '_>,
    measure: impl FnOnce(&Style<'_>) -> T,
) -> T {
    fn descend<T>(mut style: Style<'_>, inner: &[Node<'_, '_>], measure: impl FnOnce(&Style<'_>) -> T) -> T {
        let tag = style.tag;
        enter(&mut style, tag);
        let Some((&child, rest)) = inner.split_last() else { return measure(&style) };
        descend(Style::new(Some(&style), style.document, child, None), rest, measure)
    }
    let inner: Vec<_> =
        node.ancestors().filter(|node| node.is_element() && node.parent_element().is_some()).collect();
    descend(Style::new(None, document, document.xml.root_element(), None), &inner, measure)
}

/// The element's transform, with its origin and its percentages in `area`. A `<use>` first moves to its place.
pub fn matrix(style: &Style<'_>, area: Rect) -> Transform {
    let [x, y] = [(0, "x"), (1, "y")].map(|(axis, name)| {
        style.units.along(Some(axis)).number(parts(style.own(name).filter(|_| style.tag == "use")?).first()?)
    });
    own_matrix(style, area).pre_translate(x.unwrap_or(0.0), y.unwrap_or(0.0))
}

fn own_matrix(style: &Style<'_>, area: Rect) -> Transform {
    if !style.own.iter().any(|(property, _)| property.kind == Kind::Transform) {
        return Transform::identity();
    }
    let size = [area.width(), area.height()];
    let steps = ["translate", "rotate", "scale", "transform"].into_iter().filter_map(|name| {
        let value = style.own(name)?;
        match value.parse::<svgtypes::Transform>() {
            Ok(svgtypes::Transform { a, b, c, d, e, f }) if name == "transform" => {
                Some(Transform::from_row(a as f32, b as f32, c as f32, d as f32, e as f32, f as f32))
            }
            _ => transform::parse(name, value, style.units, size),
        }
    });
    let Some(product) = steps.reduce(|product, step| product.pre_concat(step)) else {
        return Transform::identity();
    };
    let origin = style.own("transform-origin").or(style.parent.is_none().then_some("center"));
    let [x, y] =
        origin.and_then(|origin| transform::position(&parts(origin), style.units, size)).unwrap_or_default();
    let [x, y] = [area.x() + x, area.y() + y];
    Transform::from_translate(x, y).pre_concat(product).pre_translate(-x, -y)
}

impl Writer<'_> {
    /// Sizes an `<image>` as Chromium does, and gives any `preserveAspectRatio` that takes the place of its own.
    pub(super) fn place_image(&self, style: &mut Style<'_>, link: Option<&str>) -> Option<String> {
        let node = style.node;
        for side in ["width", "height"] {
            if style.own(side).is_some_and(|length| length.starts_with('-')) {
                style.set(side, None);
            } else if let Some(text) = node.attribute(side)
                && style.own(side).is_none_or(|length| length == "auto")
                && style.document.styles.declared(node, None).iter().all(|found| found.name != side)
            {
                let warning = format!(
                    "{} has `{side}=\"{text:.40}\"`, for which a browser draws nothing; remove that, and it takes the picture's",
                    markup::describe(node)
                );
                self.loader.cx.note(Level::Warning, style.document.path, warning);
                style.set(side, Some("0".into()));
            }
        }
        // A linked drawing fits itself to the element, unless that stretches all that it shows.
        let drawing = self.plain.pictures.art.get(link?.parse::<usize>().ok()?)?.as_a::<Drawing>()?;
        drawing
            .fit
            .clone()
            .filter(|_| !node.attribute("preserveAspectRatio").is_some_and(|own| own.contains("none")))
    }

    /// What usvg makes of some plain `markup` alone, in the view of `style`.
    pub(super) fn measure(&self, style: &Style<'_>, markup: &str) -> Option<Tree> {
        let [width, height] = style.units.view;
        // Only these change its bounds, and a stroke does whatever it is painted with.
        let needs_definitions =
            [" filter=", " marker-", "<textPath"].iter().any(|name| markup.contains(name));
        let definitions = if needs_definitions { self.links.definitions() } else { String::new() };
        let markup = markup.replace(" stroke=\"url(", " stroke=\"red\" data-stroke=\"(");
        let text = format!("<svg width='{width}' height='{height}'>{markup}{definitions}</svg>");
        let fonts = if text.contains("<text") { self.fonts() } else { Default::default() };
        self.loader.reader(style.document.path, fonts).read(&text, &self.plain.pictures.images).ok()
    }

    /// Undoes for a `non-scaling-stroke` what the transforms do to it, and gives the tag to write.
    pub(super) fn keep_stroke<'t>(
        &mut self,
        style: &mut Style<'_>,
        tag: &'t str,
        matrix: &mut Transform,
    ) -> &'t str {
        let stretch = Transform { tx: 0.0, ty: 0.0, ..style.stretch };
        let scale = (stretch.sx * stretch.sy - stretch.kx * stretch.ky).abs().sqrt();
        if matches!(tag, "a" | "g" | "svg" | "use") || !scale.is_normal() {
            return tag;
        }
        if geometry::stretch(stretch).iter().any(|side| (side / scale - 1.0).abs() > 0.02) {
            // No width makes up for a stretch, so the outline is stretched instead of the stroke.
            let names =
                ["fill", "stroke", "clip-path", "mask", "filter", "marker-start", "marker-mid", "marker-end"];
            let is_plain = !names.iter().any(|name| style.get(name).is_some_and(|value| value.contains('(')));
            if let Some((path, back)) =
                self.outline(style, tag, stretch).filter(|_| is_plain).zip(stretch.invert())
            {
                style.set("d", Some(path_data(&path).into()));
                *matrix = matrix.pre_concat(back);
                return "path";
            }
            self.lack(style, "has effects and a stretched `non-scaling-stroke`", "use Path > Stroke to Path");
        }
        for (name, initial) in
            [("stroke-width", "1"), ("stroke-dasharray", "none"), ("stroke-dashoffset", "0")]
        {
            let length = |part| Some((style.units.along(None).number(&part)? / scale).to_string());
            let scaled: Vec<_> =
                parts(style.get(name).unwrap_or(initial)).into_iter().filter_map(length).collect();
            style.set(name, (!scaled.is_empty()).then(|| scaled.join(" ").into()));
        }
        tag
    }

    /// The outline of a shape, after `transform`.
    pub(super) fn outline(&self, style: &Style<'_>, tag: &str, transform: Transform) -> Option<Path> {
        let mut shape = String::new();
        let own = style
            .own
            .iter()
            .filter(|(property, _)| css::is_geometry(property))
            .map(|(property, value)| (property.name, &**value));
        let others = markup::attributes(style.node)
            .filter(|(name, _)| matches!(*name, "points" | "x1" | "y1" | "x2" | "y2"));
        own.chain(others).for_each(|(name, value)| markup::attribute(&mut shape, name, value));
        let tree = self.measure(style, &format!("<{tag}{shape}/>"))?;
        let usvg::Node::Path(path) = tree.root().children().first()? else { return None };
        path.data().clone().transform(transform)
    }
}

fn path_data(path: &Path) -> String {
    let mut data = String::new();
    for segment in path.segments() {
        _ = match segment {
            PathSegment::MoveTo(a) => write!(data, "M{} {}", a.x, a.y),
            PathSegment::LineTo(a) => write!(data, "L{} {}", a.x, a.y),
            PathSegment::QuadTo(a, b) => write!(data, "Q{} {} {} {}", a.x, a.y, b.x, b.y),
            PathSegment::CubicTo(a, b, c) => {
                write!(data, "C{} {} {} {} {} {}", a.x, a.y, b.x, b.y, c.x, c.y)
            }
            PathSegment::Close => write!(data, "Z"),
        };
    }
    data
}
