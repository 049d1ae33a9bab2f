//! Writes a document again as the plain SVG that usvg understands.
//!
//! Only what is displayed is written, with what that refers to, in this file or another. Styles become
//! attributes with computed values, and each text element has all that it inherits. A `<use>` holds its own
//! copy, references lead to ids that are made here, and the `href` of a picture is its number.

mod arcs;
mod attributes;
mod flowed;
mod lacks;
mod links;
pub mod placing;
mod stops;
mod text;

use std::fmt::Display;
use std::sync::Arc;

use roxmltree::{Node, NodeId};

use self::links::Links;
pub use self::links::Pictures;
use super::css::Style;
use super::html::{self, Conic};
use super::text::{Fonts, Typesetter};
use super::{Document, DrawingFault, Loader, filters, markup, placeholder};
use crate::faults::Fault;
use crate::limits::{LINE_CHARACTERS, LINE_SPANS, SVG_DEPTH, SVG_ELEMENTS, SVG_LEN};

/// Starts the id of a group around something that is wrongly drawn, before its place in [`Plain::marks`]. A comment
/// with that number follows the group.
pub const MARK: &str = "deckle-mark-";

/// What drawing something takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub depth: usize,
    pub elements: usize,
}

#[derive(Default)]
pub struct Plain {
    pub text: String,
    pub pictures: Pictures,
    pub fonts: Fonts,
    pub cost: Cost,
    /// What is wrong, and whether that matters only where it shows.
    pub troubles: Vec<(DrawingFault, bool)>,
    /// For each marked group, its places in `troubles`.
    pub marks: Vec<Vec<usize>>,
}

struct Writer<'w> {
    loader: &'w Loader<'w>,
    /// The root's `color`.
    color: Option<&'w str>,
    /// The elements from the root down to the only one that is wanted, if there is one.
    way: Vec<NodeId>,
    plain: Plain,
    links: Links,
    /// There is one once there is text.
    typesetter: Option<Typesetter>,
    level: usize,
    /// Whether this is inside a `<use>` or a definition, where usvg keeps no ids.
    is_copy: bool,
    /// The troubles that have no mark yet.
    unmarked: Vec<usize>,
}

/// Writes all of `document`, or `only` one element, which then shows even from a definition or a hidden layer.
pub fn write(
    loader: &Loader<'_>,
    document: &Document<'_>,
    only: Option<Node<'_, '_>>,
) -> Result<Plain, Fault> {
    let color = loader.reading.color.map(|color| format!("#{:08x}", u32::from_be_bytes(color)));
    let mut way: Vec<_> =
        only.iter().flat_map(Node::ancestors).filter(Node::is_element).map(|node| node.id()).collect();
    way.reverse();
    let (plain, links, color) = (Plain::default(), Links::default(), color.as_deref());
    let mut writer = Writer {
        loader,
        color,
        way,
        plain,
        links,
        typesetter: None,
        level: 0,
        is_copy: false,
        unmarked: Vec::new(),
    };
    writer.plain.text.reserve(if only.is_none() {
        document.xml.input_text().len().min(1 << 20) + 256
    } else {
        0
    });
    let mut root = Style::new(None, document, document.xml.root_element(), color);
    writer.element(&mut root, None)?;
    placing::spread_background(&root, &mut writer.plain.text);
    writer.plain.fonts = writer.fonts();
    let Writer { mut plain, links, unmarked, .. } = writer;
    unmarked.iter().for_each(|&index| plain.troubles[index].1 = false);
    plain.marks.push(unmarked);
    plain.text.insert_str(plain.text.len() - "</svg>".len(), &links.definitions());
    Ok(plain)
}

/// Adds to the fault of something that cannot be drawn what to do.
pub fn unsupported(fault: Fault, help: &str) -> Fault {
    fault.help(format!("{help}; or give its rule `allow_unsupported = true`, to draw the rest"))
}

/// Whether a browser that is set to English draws the element.
fn is_english(node: Node<'_, '_>) -> bool {
    let has_english =
        |list: &str| list.split(',').any(|language| language.trim().split('-').next() == Some("en"));
    node.attribute("systemLanguage").is_none_or(has_english)
}

fn is_chosen(node: Node<'_, '_>) -> bool {
    markup::is_graphic(node) && is_english(node)
}

/// Whether `child` takes part in drawing an element with this tag.
fn belongs(child: Node<'_, '_>, tag: &str) -> bool {
    match tag {
        _ if !child.is_element() => false,
        "text" => matches!(markup::tag(child), "a" | "textPath" | "tref" | "tspan") && is_english(child),
        "flowPara" => {
            matches!(markup::tag(child), "flowLine" | "flowPara" | "flowSpan") || belongs(child, "text")
        }
        "flowRoot" | "flowDiv" => matches!(markup::tag(child), "flowDiv" | "flowPara"),
        "a" | "clipPath" | "g" | "marker" | "mask" | "pattern" | "svg" | "symbol" => is_chosen(child),
        _ => {
            (tag == "filter" || tag.starts_with("fe"))
                && markup::tag(child).starts_with("fe")
                && filters::blend(child).is_none()
        }
    }
}

fn is_hidden(style: &Style<'_>) -> bool {
    style.own("display") == Some("none")
        && (markup::is_graphic(style.node)
            || matches!(markup::tag(style.node), "symbol" | "textPath" | "tref" | "tspan"))
}

impl Writer<'_> {
    /// `id` is the one that something refers to it by. The steps are functions of their own, so that
    /// little stays on the stack while the children are written.
    fn element(&mut self, style: &mut Style<'_>, id: Option<&str>) -> Result<(), Fault> {
        let (start, before) = (self.plain.text.len(), self.unmarked.len());
        let is_on_way = !self.is_copy && self.way.get(self.level) == Some(&style.node.id());
        let Some((tag, link)) = self.prepare(style, is_on_way)? else { return Ok(()) };
        let open = self.open(style, tag, id, link.as_deref())?;
        self.level += 1;
        self.children(style, is_on_way, link.as_deref())?;
        self.level -= 1;
        self.close(style, open)?;
        self.mark(style, start, before);
        Ok(())
    }

    /// The tag and the link to write for an element, if anything.
    fn prepare<'s>(
        &mut self,
        style: &mut Style<'s>,
        is_on_way: bool,
    ) -> Result<Option<(&'s str, Option<String>)>, Fault> {
        let (node, is_wanted) = (style.node, is_on_way && self.level + 1 == self.way.len());
        if is_on_way {
            ["display", "background-color"].into_iter().for_each(|name| style.set(name, None));
            style.set("visibility", Some("visible".into()));
        }
        if is_hidden(style) && style.parent.is_some() {
            return Ok(None);
        }
        self.count(style, Cost { depth: 1, elements: 1 })?;
        self.report(style);
        let tag = match style.tag {
            "symbol" if is_wanted && node.has_attribute("viewBox") => {
                return self.symbol(style).map(|()| None);
            }
            "svg" | "symbol" if !is_on_way && style.parent.is_some() && placing::is_shut(style) => None,
            "svg" => Some("svg"),
            _ if is_on_way && !(is_wanted && markup::is_graphic(node)) => Some("g"),
            // usvg puts the clip and the filters of a `<use>` of a symbol in the wrong place.
            "symbol" => Some("svg"),
            "switch" => Some("g"),
            "tref" | "flowDiv" | "flowLine" | "flowPara" | "flowSpan" => Some("tspan"),
            "foreignObject" if html::is_blank(node) => None,
            "foreignObject" if let Some(conic) = Conic::new(node, placing::size(style)) => {
                return Ok(Some(("image", Some(self.plain.pictures.add(Arc::new(conic)).to_string()))));
            }
            // What stands in for these tells whether they are on the page.
            "foreignObject" => {
                let help = "remove its background blur, or export its text as SVG text";
                self.lack(style, "holds HTML", help).then_some("rect")
            }
            "flowRoot" if html::letters(node).is_empty() => None,
            "text" | "flowRoot" if has_long_line(node) => {
                let cause = format!(
                    "a line of text has more than {LINE_CHARACTERS} characters or {LINE_SPANS} spans"
                );
                let help = "break it into lines, or convert it to paths";
                return Err(style.document.fault(node, cause).help(help));
            }
            "flowRoot" => Some("text"),
            tag => Some(tag),
        };
        if node.has_attribute(placeholder::FLAG) && self.loader.cx.is_draft() {
            self.trouble(style, Fault::new(style.document.path, ""), "", false);
        }
        let linked = tag.map(|tag| self.link(style, tag)).transpose()?;
        if matches!(linked, Some(("rect", _))) && markup::tag(node) != "rect" {
            style.set("fill", Some(placeholder::PAPER.into()));
        }
        Ok(linked)
    }

    /// Puts a mark around the element that was written from `start`, if it has troubles past the first `before`.
    fn mark(&mut self, style: &Style<'_>, start: usize, before: usize) {
        if self.unmarked.len() == before {
            return;
        }
        let is_placed = markup::is_graphic(style.node) && markup::tag(style.node) != "a";
        let is_leaf =
            is_placed && !matches!(markup::tag(style.node), "g" | "svg" | "switch" | "text" | "use");
        let mut around = style.chain().take(if self.is_copy { 1 } else { usize::MAX });
        let is_clear =
            around.any(|style| style.own("opacity").is_some_and(|opacity| opacity.parse() == Ok(0.0)));
        if is_clear || is_leaf && style.get("visibility").is_some_and(|value| value != "visible") {
            self.unmarked.truncate(before);
        } else if is_placed && !self.is_copy && self.level > 0 {
            self.plain.text.insert_str(start, &format!("<g id='{MARK}{}'>", self.plain.marks.len()));
            self.plain.text += &format!("</g><!--{}-->", self.plain.marks.len());
            self.plain.marks.push(self.unmarked.split_off(before));
        }
    }

    fn children(&mut self, style: &Style<'_>, is_on_way: bool, link: Option<&str>) -> Result<(), Fault> {
        let (node, tag) = (style.node, style.tag);
        let next = self.way.get(self.level).filter(|_| is_on_way);
        let only = match tag {
            _ if is_hidden(style) => return Ok(()),
            _ if let Some(&id) = next => style.document.xml.get_node(id),
            "use" => return self.copy(style, link.unwrap_or_default()),
            "linearGradient" | "radialGradient" => return self.stops(style),
            "switch" => self.choose(style),
            "tref" => {
                let quoted = markup::href(style.node).and_then(|link| style.document.by_link(link));
                let words = quoted.into_iter().flat_map(markup::text_nodes).filter_map(|words| words.text());
                words.for_each(|words| markup::escape(&mut self.plain.text, words));
                None
            }
            _ => None,
        };
        let is_paragraph = tag.starts_with("flow") && markup::is_paragraph(node);
        let tag = match tag {
            _ if is_paragraph || tag == "flowSpan" => "flowPara",
            "textPath" | "tspan" => "text",
            "a" if node.ancestors().any(|node| markup::tag(node) == "text") => "text",
            tag => tag,
        };
        for child in node.children().take(if only.is_some() { 0 } else { usize::MAX }).chain(only) {
            if matches!(tag, "text" | "flowPara") && child.is_text() {
                markup::escape(
                    &mut self.plain.text,
                    &text::for_language(style, child.text().unwrap_or_default()),
                );
            } else if only.is_some() || belongs(child, tag) {
                self.element(&mut Style::new(Some(style), style.document, child, None), None)?;
            }
        }
        self.plain.text.extend(is_paragraph.then_some('\u{2029}'));
        Ok(())
    }

    /// The child of a `<switch>` to draw. draw.io follows each label in HTML with a picture of it, or with
    /// a text that may have other words.
    fn choose<'s>(&mut self, style: &Style<'s>) -> Option<Node<'s, 's>> {
        let mut options = style.node.children().filter(|&child| is_chosen(child));
        let first = options.next()?;
        let Some(other) = options.next().filter(|_| markup::tag(first) == "foreignObject") else {
            return Some(first);
        };
        if markup::tag(other) == "text" && !html::is_shown_by(first, other) {
            if html::is_blank(first) {
                return None;
            }
            self.lack(
                style,
                "has a label in HTML",
                "turn off Word Wrap and Formatted Text, or export with Convert Labels to SVG",
            );
        }
        Some(other)
    }

    /// Shows a symbol as large as it says that it is, and not as its shapes are.
    fn symbol(&mut self, style: &mut Style<'_>) -> Result<(), Fault> {
        let [width, height] = placing::viewport(style.node, None, None).0;
        let (id, size) = (self.links.new_id(), format!("width='{width}' height='{height}'"));
        self.plain.text += &format!("<rect {size} fill='none' stroke='none'/><use {size} href='#{id}'>");
        self.is_copy = true;
        self.element(style, Some(&id))?;
        self.is_copy = false;
        self.plain.text += "</use>";
        Ok(())
    }

    /// Holds the drawing to the limits, with `more` added at this level.
    fn count(&mut self, style: &Style<'_>, more: Cost) -> Result<(), Fault> {
        let cost = &mut self.plain.cost;
        *cost = Cost {
            depth: cost.depth.max(self.level + more.depth),
            elements: cost.elements.saturating_add(more.elements),
        };
        if self.loader.depth + cost.depth > SVG_DEPTH {
            return Err(style.document.too_deep(style.node));
        }
        let cause = match cost.elements > SVG_ELEMENTS {
            true => format!("{SVG_ELEMENTS} elements"),
            false if self.plain.text.len() > SVG_LEN => format!("{} MiB of XML", SVG_LEN >> 20),
            false => return Ok(()),
        };
        let cause = format!("draws more than {cause}, counting each copy that a reference or a link makes");
        Err(style.document.fault(style.node, cause).help("simplify it, or export it as a bitmap"))
    }

    /// Notes that an element has something that cannot be drawn. `false` if the rule allows that.
    fn lack(&mut self, style: &Style<'_>, what: impl Display, help: &str) -> bool {
        let cause = format!("{} {what}, which cannot be drawn", markup::describe(style.node));
        if !self.loader.reading.allow_unsupported {
            self.trouble(style, unsupported(Fault::new(style.document.path, cause), help), "", true);
        }
        !self.loader.reading.allow_unsupported
    }

    /// Notes a fault of an element, which may matter only if that `has_area` on the page.
    fn trouble(&mut self, style: &Style<'_>, fault: Fault, about: &str, has_area: bool) {
        let is_here = fault.file == style.document.path && fault.place.is_none();
        let fault = if is_here { style.document.at(style.node, fault) } else { fault };
        self.unmarked.push(self.plain.troubles.len());
        self.plain.troubles.push((DrawingFault { fault, about: about.into() }, has_area));
    }
}

/// Whether a `<text>` goes over the limits before a span that has a place of its own starts a new line.
fn has_long_line(text: Node<'_, '_>) -> bool {
    let (mut characters, mut spans) = (0, 0);
    text.descendants().skip(1).any(|node| {
        if node.has_attribute("x") || node.has_attribute("y") || markup::is_paragraph(node) {
            (characters, spans) = (0, 0);
        }
        match node.text().filter(|_| node.is_text()) {
            Some(words) => characters += words.trim().chars().count(),
            None => spans += 1,
        }
        characters > LINE_CHARACTERS || spans > LINE_SPANS
    })
}
