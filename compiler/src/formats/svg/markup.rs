//! Reads and writes SVG's XML: the tags and attributes that count, references, and escapes.

use roxmltree::Node;

pub const NAMESPACE: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";

/// An SVG element's tag; empty for text, comments and editors' own elements.
#[inline]
pub fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    let name = node.tag_name();
    if matches!(name.namespace(), None | Some(NAMESPACE)) { name.name() } else { "" }
}

/// Whether it draws where it stands. Illustrator's own data stands in an element that needs an extension.
pub fn is_graphic(node: Node<'_, '_>) -> bool {
    matches!(
        tag(node),
        "a" | "circle"
            | "ellipse"
            | "flowRoot"
            | "foreignObject"
            | "g"
            | "image"
            | "line"
            | "path"
            | "polygon"
            | "polyline"
            | "rect"
            | "svg"
            | "switch"
            | "text"
            | "use"
    ) && node.attribute("requiredExtensions").is_none_or(|name| name.ends_with("xhtml"))
}

pub fn is_animation(tag: &str) -> bool {
    tag == "set" || tag.starts_with("animate")
}

/// Whether CSS can set the element's place and size.
pub fn has_geometry(tag: &str) -> bool {
    matches!(tag, "circle" | "ellipse" | "foreignObject" | "image" | "path" | "rect" | "use")
}

/// An element in a message: its tag, and its own id or the nearest.
pub fn describe(node: Node<'_, '_>) -> String {
    match node.ancestors().find_map(|holder| Some((holder, holder.attribute("id")?))) {
        Some((holder, id)) if holder == node => format!("the `<{}>` `{id}`", tag(node)),
        Some((_, id)) => format!("a `<{}>` in `{id}`", tag(node)),
        None => format!("a `<{}>`", tag(node)),
    }
}

/// The element's link, where `href` wins over `xlink:href`.
pub fn href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    attributes(node).find(|(name, _)| *name == "href").map(|(_, value)| value)
}

/// The attributes that mean something in SVG, under names that need no namespace declared.
pub fn attributes<'a>(node: Node<'a, '_>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let plain_href =
        move || node.attributes().any(|other| other.name() == "href" && other.namespace().is_none());
    node.attributes().filter_map(move |attribute| match (attribute.namespace(), attribute.name()) {
        (None, name) => Some((name, attribute.value())),
        (Some(XLINK), "href") if !plain_href() => Some(("href", attribute.value())),
        (Some(roxmltree::NS_XML_URI), "space") => Some(("xml:space", attribute.value())),
        _ => None,
    })
}

/// What each `url(…)` in an attribute or a style sheet points to.
pub fn urls(value: &str) -> impl Iterator<Item = &str> {
    let mut rest = value;
    std::iter::from_fn(move || {
        let inside = rest.contains("url(").then(|| rest.split_once("url("))??.1.trim_start();
        let quote = inside.chars().next().filter(|first| matches!(first, '"' | '\''));
        let inside = inside[usize::from(quote.is_some())..].trim_start();
        let target;
        (target, rest) = inside.split_once(quote.unwrap_or(')'))?;
        Some(target.trim_end())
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

/// The text nodes in an element, in order.
pub fn text_nodes<'a, 't>(node: Node<'a, 't>) -> impl Iterator<Item = Node<'a, 't>> {
    let shown = |parent: Node<'_, '_>| !matches!(tag(parent), "" | "title" | "desc" | "metadata");
    node.descendants().filter(move |node| node.is_text() && node.parent().is_some_and(shown))
}

/// The elements in those children of `node` that have the tag `holder`.
pub fn held<'a, 't>(node: Node<'a, 't>, holder: &str) -> impl Iterator<Item = Node<'a, 't>> {
    let holders = node.children().filter(move |&child| tag(child) == holder);
    holders.flat_map(|holder| holder.children()).filter(Node::is_element)
}

/// Whether it holds a line or a paragraph of a `<flowRoot>`.
pub fn is_paragraph(node: Node<'_, '_>) -> bool {
    matches!(tag(node), "flowPara" | "flowLine")
        || tag(node) == "flowDiv" && node.children().all(|child| tag(child) != "flowPara")
}

/// Appends `text` so that it stays text, between tags or in double quotes.
pub fn escape(out: &mut String, text: &str) {
    let is_special = |byte: u8| matches!(byte, b'&' | b'<' | b'>' | b'"' | 0..0x20);
    // Most text is path data, which a test with no early end goes through many bytes at a time.
    if text.bytes().fold(0, |found, byte| found | u8::from(is_special(byte))) == 0 {
        return out.push_str(text);
    }
    let mut rest = text;
    while let Some(at) = rest.bytes().position(is_special) {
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
    out.push(' ');
    out.push_str(name);
    out.push_str("=\"");
    escape(out, value);
    out.push('"');
}

/// Appends a start tag. The declarations in `forced` each end with `;`, and go after the element's own.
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
    let mut style = String::new();
    for (name, value) in attributes {
        match name {
            "style" => style.extend([value, ";"]),
            _ => attribute(out, name, value),
        }
    }
    style += forced;
    if !style.is_empty() {
        attribute(out, "style", &style);
    }
    out.push('>');
}

pub fn end_tag(out: &mut String, tag: &str) {
    out.extend(["</", tag, ">"]);
}
