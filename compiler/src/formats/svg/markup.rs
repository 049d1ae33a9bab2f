//! Reads and writes SVG's XML: the tags and attributes that count, references, and escapes.

use std::ops::Range;

use roxmltree::{Attribute, Node};

pub const NAMESPACE: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";

/// The tags that draw where they stand.
const GRAPHICS: &[&str] = &[
    "a", "circle", "ellipse", "flowRoot", "g", "image", "line", "path", "polygon", "polyline", "rect", "svg",
    "switch", "text", "use",
];

/// An SVG element's tag; empty for text, comments and editors' own elements.
pub fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    let name = node.tag_name();
    if matches!(name.namespace(), None | Some(NAMESPACE)) { name.name() } else { "" }
}

pub fn is_graphic(node: Node<'_, '_>) -> bool {
    GRAPHICS.contains(&tag(node))
}

/// The element's link, where `href` wins over `xlink:href`.
pub fn href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    attributes(node).find(|(name, _)| *name == "href").map(|(_, value)| value)
}

/// The attributes that mean something in SVG, under names that need no namespace declared.
pub fn attributes<'a>(node: Node<'a, '_>) -> impl Iterator<Item = (&'a str, &'a str)> {
    named_attributes(node).map(|(name, attribute)| (name, attribute.value()))
}

/// The same, each with its place in the text.
pub fn named_attributes<'a, 't>(node: Node<'a, 't>) -> impl Iterator<Item = (&'a str, Attribute<'a, 't>)> {
    let plain_href =
        move || node.attributes().any(|other| other.name() == "href" && other.namespace().is_none());
    node.attributes().filter_map(move |attribute| match (attribute.namespace(), attribute.name()) {
        (None, name) => Some((name, attribute)),
        (Some(XLINK), "href") if !plain_href() => Some(("href", attribute)),
        (Some(roxmltree::NS_XML_URI), "space") => Some(("xml:space", attribute)),
        _ => None,
    })
}

/// What each `url(…)` in an attribute or a style sheet points to.
pub fn urls(value: &str) -> impl Iterator<Item = &str> {
    url_ranges(value).map(|range| &value[range])
}

/// Where each of those is, without its quotes and spaces.
pub fn url_ranges(value: &str) -> impl Iterator<Item = Range<usize>> {
    let mut rest = value;
    std::iter::from_fn(move || {
        let inside = rest.contains("url(").then(|| rest.split_once("url("))??.1.trim_start();
        let quote = inside.chars().next().filter(|first| matches!(first, '"' | '\''));
        let inside = inside[usize::from(quote.is_some())..].trim_start();
        let target;
        (target, rest) = inside.split_once(quote.unwrap_or(')'))?;
        let start = value.len() - inside.len();
        Some(start..start + target.trim_end().len())
    })
}

/// Whether a link in this attribute or property of a `tag` can lead to an element that it is drawn with.
pub fn refers(tag: &str, name: &str) -> bool {
    match name {
        "href" => !matches!(tag, "a" | "color-profile" | "cursor" | "font-face-uri" | "image" | "script"),
        "clip-path" | "fill" | "filter" | "mask" | "stroke" => true,
        _ => ["marker", "shape-", "--"].iter().any(|start| name.starts_with(start)),
    }
}

/// What one attribute points to: `#id`, or something outside the file.
pub fn targets<'a>(name: &str, value: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let with_urls = if matches!(name, "d" | "points" | "href" | "id" | "transform") { "" } else { value };
    (name == "href").then(|| value.trim()).into_iter().chain(urls(with_urls))
}

/// The declarations of a `style` attribute, as names and values.
pub fn declarations(style: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    style.split(';').filter_map(|part| part.split_once(':')).map(|(name, value)| (name.trim(), value.trim()))
}

/// The text nodes in an element, in order.
pub fn text_nodes<'a, 't>(node: Node<'a, 't>) -> impl Iterator<Item = Node<'a, 't>> {
    let shown = |parent: Node<'_, '_>| !matches!(tag(parent), "" | "title" | "desc" | "metadata");
    node.descendants().filter(move |node| node.is_text() && node.parent().is_some_and(shown))
}

/// Appends `text` so that it stays text, between tags or in double quotes.
pub fn escape(out: &mut String, text: &str) {
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'&' | b'<' | b'>' | b'"' | 0..0x20)) {
        out.push_str(&rest[..at]);
        out.push_str(match rest.as_bytes()[at] {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            b'\n' => "&#10;",
            // XML has no way to write most other control characters.
            _ => " ",
        });
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
}

/// Appends ` name="value"`.
pub fn attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\""]);
    escape(out, value);
    out.push('"');
}

/// Appends a start tag. The declarations in `forced` each end with `;`, and go before the element's own.
pub fn start_tag<'a>(
    out: &mut String,
    tag: &str,
    attributes: impl Iterator<Item = (&'a str, &'a str)>,
    forced: &str,
) {
    out.extend(["<", tag]);
    if tag == "svg" {
        attribute(out, "xmlns", NAMESPACE);
    }
    let mut style = forced.to_owned();
    for (name, value) in attributes {
        match name {
            "style" => style.push_str(value),
            _ => attribute(out, name, value),
        }
    }
    if !style.is_empty() {
        attribute(out, "style", &style);
    }
    out.push('>');
}

pub fn end_tag(out: &mut String, tag: &str) {
    out.extend(["</", tag, ">"]);
}
