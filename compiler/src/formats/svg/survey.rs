//! One pass over a document before usvg reads it: the limits, and what usvg would drop without a word.

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use super::{Document, Styles, markup};
use crate::discover::File;
use crate::faults::{Fault, Level};
use crate::job::Context;
use crate::limits::{CSS_DECLARATIONS, LINE_CHARACTERS, LINE_SPANS, SVG_DEPTH, SVG_ELEMENTS};

/// What to do about a cell that would name the file of an element.
pub const CELL_HELP: &str = "name the file in the template, as in `icons.svg#{{column}}`, and put the id alone \
                             in the cell; or draw all of a file with `<image>`";

/// What drawing something takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub depth: usize,
    pub elements: usize,
}

pub fn too_deep(file: &File) -> Fault {
    file.fault(format!("is nested more than {SVG_DEPTH} levels deep, counting references and linked files"))
}

pub fn too_many(file: &File) -> Fault {
    let cause = format!(
        "draws more than {SVG_ELEMENTS} elements, counting each copy that a reference or a link makes"
    );
    file.fault(cause).help("simplify it, or export it as a bitmap")
}

pub fn is_long_rule(declarations: &str) -> bool {
    declarations.len() > CSS_DECLARATIONS
        && markup::declarations(declarations).nth(CSS_DECLARATIONS).is_some()
}

pub fn long_rule(file: &File) -> Fault {
    file.fault(format!("a CSS rule or a `style` has more than {CSS_DECLARATIONS} declarations"))
        .help("split it")
}

/// The cost of an element, and how often a pattern or a marker that it passes on would be drawn.
#[derive(Clone, Copy, Default)]
struct Tally {
    cost: Cost,
    shapes: usize,
    vertices: usize,
}

impl Tally {
    fn add(&mut self, part: Self) {
        self.cost.depth = self.cost.depth.max(part.cost.depth);
        self.cost.elements = self.cost.elements.saturating_add(part.cost.elements);
        self.shapes = self.shapes.saturating_add(part.shapes);
        self.vertices = self.vertices.saturating_add(part.vertices);
    }

    /// How often what `property` refers to is drawn; `None` if shapes do not inherit it.
    fn repeats(&self, property: &str) -> Option<usize> {
        match property {
            "fill" | "stroke" | "marker-start" | "marker-end" => Some(self.shapes),
            "marker" | "marker-mid" => Some(self.vertices),
            _ => None,
        }
    }

    /// Adds the cost of what the element's `property` refers to.
    fn refer(&mut self, property: &str, Cost { depth, elements }: Cost) {
        let cost = match self.repeats(property) {
            Some(times) => Cost { depth: self.cost.depth + depth, elements: elements.saturating_mul(times) },
            None => Cost { depth, elements },
        };
        self.add(Self { cost, ..Self::default() });
    }
}

struct Survey<'a, 't> {
    cx: &'a Context<'a>,
    document: &'a Document<'t>,
    has_markers: bool,
    /// The elements that are referred to. One that is being measured costs nothing, as usvg drops a
    /// reference that leads back to itself.
    referred: FxHashMap<NodeId, Tally>,
}

impl Document<'_> {
    /// Holds the document to the limits, and reports what could not be drawn.
    pub fn survey(&self, cx: &Context<'_>) -> Result<Cost, Fault> {
        let has_markers = self.xml.descendants().any(|node| node.tag_name().name() == "marker");
        let mut survey = Survey { cx, document: self, has_markers, referred: FxHashMap::default() };
        Ok(survey.element(self.xml.root_element(), 0)?.cost)
    }

    /// The same for a document that has been flattened, whose lines are not those of its file.
    pub fn survey_flat(&self, cx: &Context<'_>) -> Result<Cost, Fault> {
        self.survey(cx).map_err(|fault| Fault { place: None, ..fault })
    }

    /// Gives a hint if something is painted with `currentColor`, and nothing says what that is.
    pub fn check_current_color(&self, cx: &Context<'_>) {
        let text = self.xml.input_text();
        if !text.contains("currentColor") && !text.contains("currentcolor") {
            return;
        }
        let styles = Styles::new(&self.css);
        let black = |node: Node<'_, '_>| {
            let mut paints =
                ["fill", "stroke", "stop-color"].into_iter().filter_map(|name| styles.own(node, name));
            paints.any(|paint| paint.eq_ignore_ascii_case("currentColor"))
        };
        let mut elements = self.xml.descendants().filter(Node::is_element);
        let coloured =
            |node| styles.own(node, "color").is_some_and(|color| !color.eq_ignore_ascii_case("currentColor"));
        if elements.clone().any(black) && !elements.any(coloured) {
            let hint = "`currentColor` is drawn black; a rule with `color = \"white\"` lets a tint colour it";
            cx.note(Level::Hint, &self.file.path, hint);
        }
    }
}

impl Survey<'_, '_> {
    fn element(&mut self, node: Node<'_, '_>, level: usize) -> Result<Tally, Fault> {
        let (tag, document) = (markup::tag(node), self.document);
        if matches!(tag, "" | "metadata") {
            return Ok(Tally::default());
        }
        let shapes =
            usize::from(markup::is_graphic(node) && !matches!(tag, "a" | "g" | "svg" | "switch" | "use"));
        let vertices = if self.has_markers { shapes * vertices(node) } else { 0 };
        let mut tally = Tally { shapes, vertices, ..Tally::default() };
        if level < SVG_DEPTH {
            for child in node.children().filter(Node::is_element) {
                tally.add(self.element(child, level + 1)?);
            }
            for (property, target) in references(node) {
                let referred = self.reference(node, property, target, level)?;
                if property == "href" { tally.add(referred) } else { tally.refer(property, referred.cost) }
            }
        }
        tally.cost = Cost { depth: tally.cost.depth + 1, elements: tally.cost.elements.saturating_add(1) };
        if level + tally.cost.depth > SVG_DEPTH {
            return Err(too_deep(document.file).at(document.place(node)).help("ungroup some of it"));
        }
        if tally.cost.elements > SVG_ELEMENTS {
            return Err(too_many(document.file).at(document.place(node)));
        }
        if node.attribute("style").is_some_and(is_long_rule) {
            return Err(long_rule(document.file).at(document.place(node)));
        }
        if tag == "text" && has_long_line(node) {
            let cause =
                format!("a line of text has more than {LINE_CHARACTERS} characters or {LINE_SPANS} spans");
            return Err(document.fault(node, cause).help("break it into lines, or convert it to paths"));
        }
        if tag == "foreignObject" && node.parent().is_some_and(|parent| markup::tag(parent) != "switch") {
            self.cx.note(
                Level::Warning,
                &self.document.file.path,
                "HTML in a `<foreignObject>` is not drawn",
            );
        }
        Ok(tally)
    }

    fn reference(
        &mut self,
        from: Node<'_, '_>,
        name: &str,
        target: &str,
        level: usize,
    ) -> Result<Tally, Fault> {
        let document = self.document;
        let Some(id) = target.strip_prefix('#') else {
            let tag = markup::tag(from);
            let has_own_resolver = name == "href" && tag == "feImage";
            let elsewhere = target.contains('#') || tag == "use" && !target.contains("{{");
            if elsewhere && markup::refers(tag, name) && !has_own_resolver && !target.is_empty() {
                return Err(self.elsewhere(from, target));
            }
            return Ok(Tally::default());
        };
        // A gradient is converted once, however many shapes it paints.
        let is_gradient = |node: Node<'_, '_>| markup::tag(node).ends_with("Gradient");
        let adds =
            |&node: &Node<'_, '_>| (!is_gradient(node) || is_gradient(from)) && markup::tag(from) != "a";
        let Some(node) = document.by_id(id).filter(adds) else { return Ok(Tally::default()) };
        if let Some(&tally) = self.referred.get(&node.id()) {
            return Ok(tally);
        }
        self.referred.insert(node.id(), Tally::default());
        let mut tally = self.element(node, level + 1)?;
        // These inherit from where they stand, and not from what refers to them.
        if matches!(markup::tag(node), "marker" | "mask" | "pattern") {
            for holder in node.ancestors().skip(1) {
                for (property, target) in references(holder) {
                    if tally.repeats(property).is_some() {
                        tally.refer(property, self.reference(holder, property, target, level + 1)?.cost);
                    }
                }
            }
        }
        self.referred.insert(node.id(), tally);
        Ok(tally)
    }

    /// The fault of a reference into another file that could not be borrowed from.
    fn elsewhere(&self, from: Node<'_, '_>, target: &str) -> Fault {
        let (file, path) = (self.document.file, target.split('#').next().unwrap_or(target));
        if path.contains("{{") {
            let cause = format!("refers to `{target:.80}`, but a cell cannot choose the file of an element");
            return self.document.fault(from, cause).help(CELL_HELP);
        }
        let fault = self.cx.link(&file.path, file.folder(), path).err().unwrap_or_else(|| {
            file.fault(format!("refers to `{target:.80}`, which is not an element of an SVG file"))
                .help("write it as in `icons.svg#star`, or draw all of that file with `<image>`")
        });
        fault.at(self.document.place(from))
    }
}

/// Each property of an element that points to something, with its target. Its link comes first.
fn references<'a>(node: Node<'a, '_>) -> Vec<(&'a str, &'a str)> {
    let mut found = Vec::new();
    for (name, value) in markup::attributes(node) {
        if name != "style" {
            found.extend(markup::targets(name, value).map(|target| (name, target)));
        } else if value.contains("url(") {
            for (property, value) in markup::declarations(value) {
                found.extend(markup::urls(value).map(|target| (property, target)));
            }
        }
    }
    found.sort_by_key(|(property, _)| *property != "href");
    found
}

/// About how many places a shape has for markers.
fn vertices(shape: Node<'_, '_>) -> usize {
    match (shape.attribute("d"), shape.attribute("points")) {
        (Some(data), _) => svgtypes::SimplifyingPathParser::from(data).take_while(Result::is_ok).count(),
        (_, Some(points)) => svgtypes::PointsParser::from(points).count(),
        _ => 2,
    }
}

/// Whether a `<text>` goes over the limits before a span that has a place of its own starts a new line.
fn has_long_line(text: Node<'_, '_>) -> bool {
    let (mut characters, mut spans) = (0, 0);
    text.descendants().skip(1).any(|node| {
        if node.has_attribute("x") || node.has_attribute("y") {
            (characters, spans) = (0, 0);
        }
        match node.text().filter(|_| node.is_text()) {
            Some(words) => characters += words.trim().chars().count(),
            None => spans += 1,
        }
        characters > LINE_CHARACTERS || spans > LINE_SPANS
    })
}
