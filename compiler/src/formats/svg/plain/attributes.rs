//! The tags of an element, with its style as attributes.

use std::borrow::Cow;

use resvg::tiny_skia::{Rect, Transform};
use resvg::usvg::Group;
use roxmltree::Node;

use super::{Writer, arcs, placing};
use crate::faults::{Fault, Level};
use crate::formats::svg::css::syntax::parts;
use crate::formats::svg::css::{self, Style, transform, values};
use crate::formats::svg::{filters, geometry, markup};

/// What a shape inherits that may be a reference. It is written on the shape, so that only what is
/// painted with counts.
const PAINTS: [&str; 5] = ["fill", "stroke", "marker-start", "marker-mid", "marker-end"];

/// An element whose start tag is written.
pub struct Open<'t> {
    tag: &'t str,
    matrix: Transform,
    /// Where its start tag starts and ends in the text.
    start: usize,
    end: usize,
    /// Whether its effects need its size.
    is_measured: bool,
}

impl Writer<'_> {
    pub(super) fn open<'t>(
        &mut self,
        style: &mut Style<'_>,
        mut tag: &'t str,
        id: Option<&str>,
        link: Option<&str>,
    ) -> Result<Open<'t>, Fault> {
        arcs::check(style, tag)?;
        let has_functions = style
            .own("filter")
            .is_some_and(|value| value != "none" && parts(value).iter().any(|part| part.link().is_none()));
        // These take a transform from CSS, and not from an attribute of that name.
        let is_paint = tag == "pattern" || tag.ends_with("Gradient");
        if is_paint && style.own("transform") == style.node.attribute("transform") {
            let own =
                style.others.iter().find(|(name, _)| name.ends_with("Transform")).map(|(_, value)| *value);
            style.set("transform", own.filter(|_| style.own("transform-origin").is_some()).map(Cow::from));
        }
        let is_measured =
            has_functions || style.own("transform-box").is_some_and(|value| value != "view-box");
        if is_measured || matches!(tag, "text" | "textPath" | "tspan") {
            style.inherit_all();
        }
        let mut matrix = placing::enter(style, tag);
        if style.own("vector-effect") == Some("non-scaling-stroke")
            && style.get("stroke").is_some_and(|paint| paint != "none")
        {
            tag = self.keep_stroke(style, tag, &mut matrix);
        }
        // What the attributes refer to is written elsewhere meanwhile. An error ends the writing, and may drop the text.
        let mut text = std::mem::take(&mut self.plain.text);
        let before = text.len();
        text.push('<');
        text.push_str(tag);
        let own_id = || style.others.iter().find(|(name, _)| *name == "id").map(|(_, id)| *id);
        for (name, value) in [("id", id.or_else(own_id)), ("href", link)] {
            value.into_iter().for_each(|value| markup::attribute(&mut text, name, value));
        }
        let fit = match style.tag {
            "foreignObject" => Some("none".into()),
            _ => (tag == "image").then(|| self.place_image(style, link)).flatten(),
        };
        fit.iter().for_each(|fit| markup::attribute(&mut text, "preserveAspectRatio", fit));
        // usvg cuts off an inner `<svg>` only if it states both sides, and hands those of a `<use>` too far down.
        let is_inner = tag == "svg" && style.parent.is_some();
        for side in ["width", "height"].into_iter().filter(|_| is_inner) {
            let stated =
                placing::user(style).into_iter().chain([style.node]).find_map(|node| node.attribute(side));
            let value = stated.filter(|value| *value != "auto").unwrap_or("100%");
            markup::attribute(&mut text, side, resolved(style, side, value).as_deref().unwrap_or(value));
        }
        for &(name, value) in &style.others {
            let is_spent = match name {
                "id" | "href" | "class" | "style" | "systemLanguage" | "requiredExtensions"
                | "requiredFeatures" => true,
                "preserveAspectRatio" => fit.is_some(),
                "width" | "height" => is_inner,
                "x" | "y" => style.parent.is_none(),
                "gradientTransform" | "patternTransform" => style.own("transform").is_some(),
                _ => false,
            };
            if !is_spent {
                markup::attribute(&mut text, name, resolved(style, name, value).as_deref().unwrap_or(value));
            }
        }
        self.properties(style, tag, &mut text)?;
        if !is_measured {
            text += &self.effects(style, matrix, None)?;
        }
        text.push('>');
        self.plain.text = text;
        Ok(Open { tag, matrix, start: before, end: self.plain.text.len(), is_measured })
    }

    pub(super) fn close(
        &mut self,
        style: &Style<'_>,
        Open { tag, matrix, start, end, is_measured }: Open<'_>,
    ) -> Result<(), Fault> {
        if tag == "text" {
            self.set_text(style, start)?;
        }
        if is_measured {
            let start = start + 1 + tag.len();
            let name = if tag == "svg" { "g" } else { tag };
            let tree = self.measure(style, &format!("<{name}{}</{name}>", &self.plain.text[start..]));
            let effects = self.effects(style, matrix, tree.as_ref().map(|tree| tree.root()))?;
            self.plain.text.insert_str(start, &effects);
        }
        if self.plain.text.len() == end && !is_measured && self.level > 0 && tag != "text" {
            self.plain.text.pop();
            self.plain.text.push_str("/>");
        } else {
            markup::end_tag(&mut self.plain.text, tag);
        }
        Ok(())
    }

    fn properties(&mut self, style: &Style<'_>, tag: &str, out: &mut String) -> Result<(), Fault> {
        for (property, value) in &style.own {
            let value = match (property.name, &**value) {
                _ if css::is_reference(property, value) || property.kind == values::Kind::Transform => {
                    continue;
                }
                ("display" | "filter" | "transform-origin" | "mix-blend-mode" | "isolation", _) => continue,
                _ if css::is_geometry(property) && (value == "auto" || tag == "use") => continue,
                ("mask", _) if tag == "mask" => continue,
                ("color-interpolation" | "color-interpolation-filters", "auto") => "sRGB",
                ("clip-path" | "mask" | "shape-inside" | "shape-subtract", _) => {
                    &self.references(style, style, property.name, value)?
                }
                (_, value) => value,
            };
            markup::attribute(out, property.name, value);
        }
        let paints = matches!(
            tag,
            "circle"
                | "ellipse"
                | "line"
                | "path"
                | "polygon"
                | "polyline"
                | "rect"
                | "text"
                | "textPath"
                | "tspan"
                | "use"
        );
        for name in if paints { &PAINTS[..] } else { &["stop-color"] } {
            let Some((holder, value)) = style.chain().find_map(|holder| Some((holder, holder.own(name)?)))
            else {
                continue;
            };
            if paints && value.contains('(') {
                markup::attribute(out, name, &self.references(style, holder, name, value)?);
            } else if value == "currentColor" && tag != "use" && style.get("color").is_none() {
                let hint =
                    "`currentColor` is drawn black; a rule with `color = \"white\"` lets a tint colour it";
                self.loader.cx.note(Level::Hint, style.chain().last().unwrap_or(style).document.path, hint);
            }
        }
        Ok(())
    }

    /// A `value` of the property `name`, which `user` has from `holder`, with each reference that leads to
    /// something of the right kind. If none does, it is what follows them.
    fn references(
        &mut self,
        user: &Style<'_>,
        holder: &Style<'_>,
        name: &str,
        value: &str,
    ) -> Result<String, Fault> {
        let (mut found, mut rest, mut paints_nothing) = (String::new(), "none", false);
        for part in parts(value) {
            let Some(link) = part.link() else {
                rest = part.text;
                continue;
            };
            let id = self.follow(holder, &link, &mut |writer, document, node| {
                let is_zero = |name: &str| user.get(name).is_some_and(|value| value.parse() == Ok(0.0));
                let times = match (name, markup::tag(node)) {
                    ("fill" | "stroke", "linearGradient" | "radialGradient" | "pattern") if is_void(node) => {
                        paints_nothing = true;
                        return Ok(None);
                    }
                    ("clip-path", _) if document.styles.own(node, "display") == Some("none") => {
                        return Ok(None);
                    }
                    ("fill" | "stroke", "linearGradient" | "radialGradient" | "pattern") => 1,
                    ("fill", _) if is_zero("fill-opacity") => return Ok(None),
                    ("stroke", _) if is_zero("stroke-opacity") || is_zero("stroke-width") => return Ok(None),
                    (
                        "fill" | "stroke",
                        kind @ ("meshgradient" | "meshGradient" | "mesh" | "hatch" | "solidColor"
                        | "solidcolor"),
                    ) => {
                        writer.lack(
                            user,
                            format_args!("is painted with the `<{kind}>` `{link}`"),
                            "use Edit > Make a Bitmap Copy on it, or a gradient or a pattern",
                        );
                        return Ok(None);
                    }
                    // A vertex takes about this many bytes, at the least.
                    ("marker-mid", "marker") => {
                        user.own("d").or(user.node.attribute("points")).map_or(4, |data| data.len() / 4)
                    }
                    ("marker-start" | "marker-end", "marker")
                    | ("clip-path", "clipPath")
                    | ("mask", "mask") => 1,
                    ("shape-inside" | "shape-subtract", _) => 1,
                    _ => return Ok(None),
                };
                writer.define(user, document, node, times).map(Some)
            })?;
            found.extend(id.map(|id| format!("url(#{id}) ")));
        }
        Ok(match found.trim_end() {
            _ if paints_nothing => "none".into(),
            "" => rest.into(),
            found if rest == "none" => found.into(),
            found => format!("{found} {rest}"),
        })
    }

    /// The attributes for its transform, filters and blending. `measured` holds the element without them.
    fn effects(
        &mut self,
        style: &Style<'_>,
        matrix: Transform,
        measured: Option<&Group>,
    ) -> Result<String, Fault> {
        let area = measured.and_then(|group| match style.own("transform-box")? {
            "fill-box" | "content-box" => group.bounding_box(),
            "stroke-box" | "border-box" => group.stroke_bounding_box(),
            _ => None,
        });
        let (mut out, matrix) = (String::new(), area.map_or(matrix, |area| placing::matrix(style, area)));
        if !matrix.is_identity() {
            let name = match style.tag {
                "linearGradient" | "radialGradient" => "gradientTransform",
                "pattern" => "patternTransform",
                _ => "transform",
            };
            markup::attribute(&mut out, name, &transform::text(matrix));
            out += if style.parent.is_none() { " transform-origin='0 0'" } else { "" };
        }
        let (mut list, mut blend) = (String::new(), style.own("mix-blend-mode").map(str::to_owned));
        // The root's lengths are outside its view box.
        let pixel = if style.parent.is_none() { geometry::stretch(style.stretch)[0].recip() } else { 1.0 };
        let mut region = measured.and_then(Group::layer_bounding_box).map(|area| area.to_rect());
        for part in style.own("filter").filter(|value| *value != "none").map(parts).unwrap_or_default() {
            let id = match part.link() {
                Some(link) => self.follow(style, &link, &mut |writer, document, node| {
                    let mode = node.children().find_map(filters::blend);
                    blend = mode.map(str::to_owned).or(blend.take());
                    let is_needed =
                        mode.is_none() || node.children().filter(Node::is_element).nth(1).is_some();
                    (markup::tag(node) == "filter" && is_needed)
                        .then(|| writer.define(style, document, node, 1))
                        .transpose()
                })?,
                None => filters::function(&part, style.units, style.get("color").unwrap_or("black"), pixel)
                    .and_then(|(primitive, reach)| {
                        region = region?.outset(reach, reach);
                        Some(self.filter(&primitive, region?))
                    }),
            };
            list.extend(id.map(|id| format!("url(#{id}) ")));
        }
        if !list.is_empty() {
            markup::attribute(&mut out, "filter", list.trim_end());
        }
        // In Inkscape a layer blends only with what is in the nearest group that starts a background.
        let starts_background = style.own("enable-background").is_some_and(|value| value.starts_with("new"));
        let isolation = style
            .own("isolation")
            .or((starts_background && style.document.has_blends()).then_some("isolate"));
        // usvg reads these only from a `style`.
        let names = ["mix-blend-mode", "isolation", "font-kerning", "image-rendering"];
        let values = [blend.as_deref(), isolation, style.own(names[2]), style.own(names[3])];
        if values.iter().any(Option::is_some) {
            let declared =
                names.iter().zip(values).filter_map(|(name, value)| Some(format!("{name}:{};", value?)));
            markup::attribute(&mut out, "style", &declared.collect::<String>());
        }
        Ok(out)
    }

    /// Defines a filter of one primitive, and gives its id.
    fn filter(&mut self, primitive: &str, region: Rect) -> String {
        let (id, [x, y, width, height]) =
            (self.links.new_id(), [region.x(), region.y(), region.width(), region.height()]);
        self.links.define(&format!(
            "<filter id='{id}' filterUnits='userSpaceOnUse' x='{x}' y='{y}' width='{width}' height='{height}' \
             color-interpolation-filters='sRGB'>{primitive}</filter>"
        ));
        id
    }
}

/// The value of an attribute that is no property, if it has a custom property, a sum or a unit that usvg lacks.
fn resolved(style: &Style<'_>, name: &str, value: &str) -> Option<String> {
    if value.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'.' | b'-')) {
        return None;
    }
    let substituted = (value.as_bytes().contains(&b'(') && value.contains("var("))
        .then(|| style.substitute(value))
        .flatten();
    let text = substituted.as_deref().unwrap_or(value);
    let axis = match name {
        "x" | "x1" | "x2" | "cx" | "fx" | "dx" | "width" => 0,
        "y" | "y1" | "y2" | "cy" | "fy" | "dy" | "height" => 1,
        _ => return substituted,
    };
    let pixels = match text.parse::<svgtypes::Length>().is_err().then(|| parts(text)).as_deref() {
        Some([only]) => style.units.along(Some(axis)).number(only),
        _ => None,
    };
    pixels.map(|pixels| pixels.to_string()).or(substituted)
}

/// Whether a paint is a gradient with no stops, or has a transform that leaves nothing of it.
fn is_void(paint: Node<'_, '_>) -> bool {
    let is_empty = !paint.has_children() && markup::tag(paint) != "pattern" && markup::href(paint).is_none();
    let text = paint.attributes().find(|own| own.name().ends_with("Transform")).map(|own| own.value());
    // Only a 0 flattens one, and most need not be read.
    let matrix =
        text.filter(|text| text.contains("(0") || text.contains(" 0)")).and_then(|text| text.parse().ok());
    is_empty || matrix.is_some_and(|svgtypes::Transform { a, b, c, d, .. }| a * d == b * c)
}
