//! Turns an excerpt of a template into a [`Stencil`].

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use super::cut::CLIP;
use super::live::Source;
use super::stencil::Op;
use super::{BOX, Reader, Stencil, Tag, span_box};
use crate::formats::svg::excerpt::{Role, Writer};
use crate::formats::svg::markup;
use crate::formats::svg::text::SCALE;
use crate::formats::template::pattern::{Part, Pattern, placeholders, with_braces};
use crate::formats::template::text::{Fit, Flow, line_height};

/// What a stencil is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Drawing its targets, without the clips and opacities around them, which mattes apply.
    Layer,
    /// Drawing how much of each pixel this group lets through.
    Matte(NodeId),
    /// Finding the named boxes.
    Outline,
    /// Measuring this text, on a straight line.
    Fit(NodeId),
    /// Measuring the path of this text, which is made too small to outrun it.
    Path(NodeId),
    /// Measuring what takes the place of this flowed text.
    Flow(NodeId),
}

/// Covers any card, whatever the style sheets say.
const EVERYWHERE: &str = "<path d='M-1e5-1e5H1e5V1e5H-1e5z' style='fill:#fff;fill-opacity:1;stroke:none;opacity:1;\
                          visibility:visible;display:inline;clip-path:none;mask:none;filter:none'/>";

pub struct Builder<'r, 'a, 't> {
    reader: &'r Reader<'a, 't>,
    mode: Mode,
    stencil: Stencil,
    /// Text that is to become the next [`Op::Raw`].
    raw: String,
    /// The text nodes of the `<text>` that is being written; see [`Reader::texts`].
    texts: FxHashMap<NodeId, (Pattern, bool)>,
}

impl<'r, 'a, 't> Builder<'r, 'a, 't> {
    pub fn new(reader: &'r Reader<'a, 't>, mode: Mode) -> Self {
        Self { reader, mode, stencil: Stencil::default(), raw: String::new(), texts: FxHashMap::default() }
    }

    pub fn finish(mut self) -> Stencil {
        self.flush();
        self.stencil
    }

    fn flush(&mut self) {
        if !self.raw.is_empty() {
            self.stencil.ops.push(Op::Raw(std::mem::take(&mut self.raw)));
        }
    }

    fn push(&mut self, op: Op) {
        self.flush();
        self.stencil.ops.push(op);
    }

    /// Makes the stencil depend on all that `other` does.
    fn inherit(&mut self, other: &Stencil) {
        self.stencil.needs.columns.extend(&other.needs.columns);
        self.stencil.needs.conditions.extend(other.needs.conditions.iter().cloned());
    }

    fn prints(&mut self, column: usize, may_spill: bool) {
        self.stencil.needs.columns.insert(column);
        self.stencil.printed.extend((!may_spill).then_some(column));
    }

    /// Whether a text node is in a `<textPath>`, and nothing but `data-if` could hide it.
    fn is_displayed_on_a_path(&self, node: Node<'_, '_>) -> bool {
        let Some(node) = self.reader.document.xml.get_node(node.id()) else { return false };
        let mut around = node.ancestors().filter(Node::is_element);
        let is_displayed = |node: Node<'a, 't>| {
            matches!(markup::tag(node), "svg" | "g" | "a" | "text" | "textPath" | "tspan")
                && (node.has_attribute("data-if")
                    || self
                        .reader
                        .styles
                        .own(node, "display")
                        .is_none_or(|value| matches!(value, "inline" | "block")))
                && !node.attribute("class").is_some_and(|class| class.contains("{{"))
        };
        around.clone().any(|node| markup::tag(node) == "textPath") && around.all(is_displayed)
    }

    /// Leaves an empty group with the clip that a matte applies for `node`, to hold its text to.
    fn mark_clip(&mut self, node: Node<'a, 't>) {
        let Some(clip) = self.reader.styles.own(node, "clip-path") else { return };
        let tag = Tag::group(Pattern(vec![Part::Text(CLIP.into())]));
        let tag = tag.styled("clip-path", self.reader.pattern(node, &with_braces(clip)));
        self.stencil.needs.columns.extend(tag.columns());
        self.push(Op::Tag(tag));
        self.raw.push_str("</g>");
    }

    fn flow(&mut self, node: Node<'a, 't>) {
        self.stencil.has_flow = true;
        match self.mode {
            Mode::Flow(id) if id == node.id() => self.push(Op::Hole),
            // Text that is only referred to has no bearing on a measurement.
            Mode::Flow(_) | Mode::Fit(_) | Mode::Path(_) => {}
            _ => {
                let flow = Flow::new(self.reader, node);
                self.inherit(&flow.measure);
                self.stencil.needs.columns.extend(flow.styled_by());
                self.stencil.needs.conditions.extend(flow.conditions().cloned());
                self.stencil.has_live |= flow.has_live();
                let may_spill = may_spill(node);
                flow.printed().for_each(|column| self.prints(column, may_spill));
                self.push(Op::Flow { flow: Box::new(flow), may_spill });
            }
        }
    }

    /// Writes the start tag, and gives the name to end it with.
    fn start(&mut self, node: Node<'a, 't>, role: Role) -> &'a str {
        let own = markup::tag(node);
        let measures = matches!(self.mode, Mode::Fit(_) | Mode::Path(_) | Mode::Flow(_));
        let name = if role == Role::Around && (own == "switch" || !markup::is_graphic(node) && measures) {
            "g"
        } else if own == "textPath" && matches!(self.mode, Mode::Fit(_)) {
            "tspan"
        } else {
            own
        };
        let is_fixed = !markup::attributes(node).any(|(_, value)| with_braces(value).contains("{{"));
        let forced = match self.mode {
            Mode::Outline if node.has_attribute("data-box") => {
                "display:inline!important;stroke:none!important;filter:none!important;"
            }
            Mode::Outline if role == Role::Around && is_fixed => "display:inline!important;",
            Mode::Matte(id) if id == node.id() => "",
            _ if role == Role::Around => {
                "clip-path:none!important;opacity:1!important;isolation:auto!important;"
            }
            _ => "",
        };
        let forced = &format!(
            "{forced}{}",
            if role == Role::Shell { String::new() } else { self.reader.forced(node) }
        );
        if own == "text" {
            let texts = self.reader.texts(node).into_iter();
            self.texts = texts.map(|(node, pattern, inside)| (node.id(), (pattern, inside))).collect();
        }
        // The places that an editor gave to the letters of a placeholder mean nothing for a cell.
        let patterns = || markup::text_nodes(node).filter_map(|node| self.texts.get(&node.id()));
        let in_text = matches!(own, "text" | "tspan");
        let continues = in_text && patterns().next().is_some_and(|(_, inside)| *inside)
            || self.reader.followers.contains(&node.id());
        let has_cell = in_text && patterns().any(|(pattern, _)| pattern.columns().next().is_some());
        let fits = own == "text" && node.has_attribute("data-fit") && !measures;
        let is_tiny = self.mode == Mode::Path(node.id());
        if is_fixed && !continues && !has_cell && !fits && !is_tiny {
            markup::start_tag(&mut self.raw, name, markup::attributes(node), forced);
            return name;
        }
        let mut tag = Tag::new(self.reader, node, |name, value| match name {
            "x" | "y" | "dx" | "dy" if continues => None,
            "x" | "y" | "dx" | "dy" if has_cell && !value.contains("{{") => first_number(value),
            _ => Some(value),
        });
        (tag.name, tag.forced) = (name.into(), forced.clone());
        self.stencil.needs.columns.extend(tag.columns());
        if fits {
            let fit = Fit::new(self.reader, node, tag);
            self.inherit(&fit.measure);
            self.push(Op::Fit(Box::new(fit)));
        } else {
            self.push(Op::Tag(if is_tiny { tag.with(SCALE, 0.01) } else { tag }));
        }
        name
    }

    fn words(&mut self, node: Node<'_, '_>, pattern: Pattern) {
        for part in pattern.0 {
            match part {
                Part::Text(text) => markup::escape(&mut self.raw, &text),
                Part::Cell(column) => {
                    let mut spans =
                        node.ancestors().filter(|&node| matches!(markup::tag(node), "text" | "tspan"));
                    let x = spans.find_map(|span| {
                        let x = span.attribute("x")?;
                        Some(self.reader.pattern(span, if x.contains("{{") { x } else { first_number(x)? }))
                    });
                    let x = x.unwrap_or_default();
                    let (spacing, may_spill) = (line_height(self.reader, node), may_spill(node));
                    self.prints(column, may_spill);
                    if !may_spill && self.is_displayed_on_a_path(node) {
                        self.push(Op::OnPath(column));
                    }
                    self.push(Op::Cell { column, x, spacing, may_spill });
                }
            }
        }
    }

    fn shown(&mut self, node: Node<'a, 't>, role: Role, children: &mut dyn FnMut(&mut Self)) {
        if Flow::is_flowed(self.reader, node) {
            return self.flow(node);
        }
        let name = self.start(node, role);
        children(self);
        if self.mode == Mode::Matte(node.id()) {
            self.raw.push_str(EVERYWHERE);
        }
        if self.mode == Mode::Layer && role == Role::Around && !self.stencil.printed.is_empty() {
            self.mark_clip(node);
        }
        markup::end_tag(&mut self.raw, name);
    }
}

/// Whether the template lets this text be cut off.
fn may_spill(node: Node<'_, '_>) -> bool {
    let mut around = node.ancestors().filter(|&node| !matches!(markup::tag(node), "" | "svg" | "symbol"));
    around.any(|node| node.attribute("overflow") == Some("visible") || markup::tag(node) == "pattern")
}

/// The name and the value of each declaration in a style sheet that has a placeholder in its value.
fn varying_declarations(css: &str) -> Vec<(&str, &str)> {
    let mut masked = css.to_owned();
    placeholders(css).for_each(|range| masked.replace_range(range.clone(), &"\0".repeat(range.len())));
    let mut end = 0;
    let declaration = |piece: &str| {
        let start = end;
        end += piece.len();
        let cell = piece.find('\0').filter(|_| !piece.ends_with('{'))?;
        let colon = piece[..cell].rfind(':')?;
        let name = css[start..start + colon].trim_end().rsplit([' ', '\n', '\t', '/']).next()?;
        let value = piece[colon + 1..].split([';', '}', '!']).next()?.split("/*").next()?;
        Some((name, css[start + colon + 1..][..value.len()].trim()))
    };
    masked.split_inclusive([';', '{', '}']).filter_map(declaration).collect()
}

fn first_number(list: &str) -> Option<&str> {
    list.split([' ', ',']).find(|number| !number.is_empty())
}

impl Writer for Builder<'_, '_, '_> {
    fn out(&mut self) -> &mut String {
        &mut self.raw
    }

    fn element(&mut self, node: Node<'_, '_>, role: Role, children: &mut dyn FnMut(&mut Self)) {
        let Some(node) = self.reader.document.xml.get_node(node.id()) else { return };
        let name =
            node.attribute("data-box").filter(|_| role != Role::Shell && span_box::name(node).is_none());
        if name.is_some() && self.mode != Mode::Outline {
            return;
        }
        let may_hide = role != Role::Shell && node.parent_element().is_some();
        let condition = self.reader.condition(node).filter(|_| may_hide).map(|condition| {
            self.stencil.needs.conditions.insert(condition.clone());
            self.push(Op::Unless(condition, 0));
            self.stencil.ops.len() - 1
        });
        if let Some(name) = name {
            let tag = Tag::group(self.reader.pattern(node, &format!("{BOX}{}", name.trim())));
            self.stencil.needs.columns.extend(tag.columns());
            self.push(Op::Tag(tag));
        }
        self.shown(node, role, children);
        self.raw.push_str(if name.is_some() { "</g>" } else { "" });
        if let Some(at) = condition {
            self.flush();
            let after = self.stencil.ops.len();
            if let Op::Unless(_, end) = &mut self.stencil.ops[at] {
                *end = after;
            }
        }
    }

    fn text(&mut self, node: Node<'_, '_>) {
        let Some((pattern, _)) = self.texts.remove(&node.id()) else { return };
        let Some(source) = Source::new(self.reader, node, &pattern) else { return self.words(node, pattern) };
        let (before, pattern, after) = pattern.trimmed();
        self.stencil.has_live = true;
        markup::escape(&mut self.raw, &before);
        self.push(Op::Live(source));
        self.words(node, pattern);
        self.raw.push_str("</tspan>");
        markup::escape(&mut self.raw, &after);
    }

    fn css(&mut self, css: &str) {
        let sheet = self.reader.document.xml.descendants().find(|node| node.has_tag_name("style"));
        let sheet = sheet.unwrap_or(self.reader.document.xml.root_element());
        for (name, value) in varying_declarations(css) {
            self.push(Op::Check(Tag::declaration(name, self.reader.pattern(sheet, value))));
        }
        for part in self.reader.pattern(sheet, css).0 {
            match part {
                Part::Text(text) => markup::escape(&mut self.raw, &text),
                Part::Cell(column) => {
                    self.stencil.needs.columns.insert(column);
                    self.push(Op::Css(column));
                }
            }
        }
    }
}
