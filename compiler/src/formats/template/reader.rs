//! What it takes to read a template's elements: its columns, references and styles.

use std::cell::RefCell;

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::condition::{self, Condition};
use super::{Mode, Stencil, span_box};
use crate::faults::Fault;
use crate::formats::svg::css::syntax;
use crate::formats::svg::css::values::Units;
use crate::formats::svg::excerpt::{Excerpt, Role};
use crate::formats::svg::{self, Document, Styles, markup};
use crate::formats::table::{Table, fold};
use crate::formats::template::pattern::{self, Pattern};

/// Starts the id of an element that rules text can show.
const ICON: &str = "icon-";

/// The attributes that mean something in a template.
pub const ATTRIBUTES: &[&str] =
    &["data-if", "data-box", "data-fit", "data-valign", "data-min-size", "data-live", "data-characters"];

/// Attributes that other programs write, though they are a letter away from those.
const FOREIGN: &[&str] = &["data-id", "data-bbox", "data-line", "data-character"];

pub struct Reader<'a, 't> {
    pub document: &'a Document<'t>,
    pub styles: &'a Styles,
    pub table: &'a Table<'a>,
    /// The spans whose place is wherever the cell before them ends.
    pub followers: FxHashSet<NodeId>,
    faults: RefCell<Vec<Fault>>,
}

impl<'a, 't> Reader<'a, 't> {
    pub fn new(document: &'a Document<'t>, table: &'a Table<'a>) -> Self {
        Self {
            document,
            styles: &document.styles,
            table,
            followers: FxHashSet::default(),
            faults: RefCell::default(),
        }
    }

    /// The faults that reading found.
    pub fn finish(self) -> Vec<Fault> {
        self.faults.into_inner()
    }

    pub fn fault(&self, fault: Fault) {
        self.faults.borrow_mut().push(fault);
    }

    /// Reports each attribute that is one slip away from one of ours.
    pub fn check_spelling(&self) {
        let letters = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        for node in self.document.xml.descendants() {
            let names = markup::attributes(node).map(|(name, _)| name).filter(|name| name.len() > 4);
            for name in names.filter(|name| {
                name.starts_with(['d', 'D']) && !ATTRIBUTES.contains(name) && !FOREIGN.contains(name)
            }) {
                let is_near = |ours: &&&str| strsim::osa_distance(&letters(name), &letters(ours)) <= 1;
                if let Some(ours) = ATTRIBUTES.iter().find(is_near) {
                    let fault = self.document.fault(node, format!("`{name}` means nothing in a template"));
                    self.fault(fault.help(format!("did you mean `{ours}`?")));
                }
            }
        }
    }

    /// The SVG that shows `targets` and nothing else.
    pub fn stencil(&self, targets: &[Node<'a, 't>], mode: Mode) -> Stencil {
        let build = |icons: &[Node<'a, 't>]| {
            let role = if matches!(mode, Mode::Matte(_)) { Role::Around } else { Role::Target };
            let mut builder = Builder::new(self, mode);
            Excerpt::new(self.document, targets, role, icons, &|target| self.lookup(target))
                .write(&mut builder);
            builder.finish()
        };
        let stencil = build(&[]);
        let icons: Vec<_> = if stencil.has_flow { self.icons().collect() } else { Vec::new() };
        if icons.is_empty() { stencil } else { build(&icons) }
    }

    /// The elements that `#id` can mean, whatever its placeholders come to.
    pub fn lookup(&self, target: &str) -> Vec<Node<'a, 't>> {
        let target = pattern::with_braces(target);
        let (first, last) = (pattern::placeholders(&target).next(), pattern::placeholders(&target).last());
        let Some((first, last)) = first.zip(last) else {
            return self.document.by_link(&target).into_iter().collect();
        };
        let Some(start) = target[..first.start].strip_prefix('#') else { return Vec::new() };
        // A group that holds a placeholder of this kind could be asked to draw itself.
        let is_endless = |node: &Node<'_, '_>| {
            let mut values = node.descendants().flat_map(markup::attributes);
            values.any(|(_, value)| pattern::with_braces(value).contains(&*target))
        };
        let ids = self
            .document
            .ids()
            .keys()
            .filter(|id| id.starts_with(start) && id.ends_with(&target[last.end..]));
        ids.filter_map(|id| self.document.by_id(id)).filter(|node| !is_endless(node)).collect()
    }

    pub fn icons(&self) -> impl Iterator<Item = Node<'a, 't>> {
        self.document
            .xml
            .descendants()
            .filter(|node| node.attribute("id").is_some_and(|id| id.starts_with(ICON)))
    }

    /// The folded name and the id of each of those.
    pub fn icon_ids(&self) -> Vec<(String, String)> {
        let ids = self.icons().filter_map(|node| node.attribute("id"));
        ids.map(|id| (fold(&id[ICON.len()..]), id.to_owned())).collect()
    }

    fn column(&self, node: Node<'_, '_>, name: &str) -> Option<usize> {
        let here = |fault: Fault| Fault { help: fault.help, ..self.document.fault(node, fault.cause) };
        self.table.column(name).map_err(|fault| self.fault(here(fault))).ok()
    }

    pub fn pattern(&self, node: Node<'_, '_>, text: &str) -> Pattern {
        Pattern::parse(text, &mut |name| self.column(node, name).map(|column| self.table.placed(column)))
    }

    pub fn condition(&self, node: Node<'_, '_>) -> Option<Condition> {
        let text = node.attribute("data-if")?;
        Condition::parse(text, &mut |name| self.column(node, name).map(|column| self.table.original(column)))
            .unwrap_or_else(|cause| {
                let fault =
                    self.document.fault(node, format!("the condition `{text:.80}` cannot be read: {cause}"));
                self.fault(fault.help(condition::HELP));
                None
            })
    }

    /// The declarations that show an element which is hidden in the editor, if `data-if` decides on it, and
    /// those that make a span a box.
    pub fn forced(&self, node: Node<'_, '_>) -> String {
        let is = |name, value| self.styles.own(node, name) == Some(value);
        let revealing =
            match node.has_attribute("data-if") && (is("display", "none") || is("visibility", "hidden")) {
                true => "display:inline!important;visibility:inherit!important;",
                false => "",
            };
        span_box::name(node).map(span_box::declarations).unwrap_or_default() + revealing
    }

    /// Each text node of an element with its pattern, and whether it starts inside a placeholder.
    pub fn texts<'n, 'i>(&self, element: Node<'n, 'i>) -> Vec<(Node<'n, 'i>, Pattern, bool)> {
        let pieces: Vec<&str> = markup::text_nodes(element).filter_map(|node| node.text()).collect();
        let patterns = Pattern::parse_pieces(&pieces, &mut |name| self.column(element, name));
        markup::text_nodes(element)
            .zip(patterns)
            .map(|(node, (pattern, inside))| (node, pattern, inside))
            .collect()
    }

    /// In user units, the first length in `text`, which `node` gives for `name`.
    pub fn pixels(&self, node: Node<'_, '_>, name: &str, text: &str) -> Option<f32> {
        svg::with_style(self.document, node, |style| {
            let units = match name {
                "data-min-size" => Units { whole: style.units.em, ..style.units },
                _ => style.units.along(Some((name == "y").into())),
            };
            units.first_length(&style.substitute(text)?)
        })
    }

    /// The same for what `node` has as an attribute or a property. One that is no length is a fault.
    pub fn length(&self, node: Node<'_, '_>, name: &str) -> Option<f32> {
        let text = self.styles.own(node, name).filter(|text| !matches!(*text, "" | "auto"))?;
        let is_list = syntax::parts(text).len() > 1 && !matches!(name, "x" | "y");
        let length = self.pixels(node, name, text).filter(|_| !is_list);
        if length.is_none() {
            let fault = self.document.fault(node, format!("`{name}` must be a number, and not `{text}`"));
            self.fault(fault.help("write one as in `12.5` or `3mm`; a cell cannot give it"));
        }
        length
    }
}
