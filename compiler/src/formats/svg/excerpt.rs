//! Writes some elements of a document as an SVG of their own, in which they look as they did: inside
//! their ancestors, with the style sheets, and with all that they refer to, hidden.

use std::collections::{BTreeMap, BTreeSet};

use roxmltree::{Node, NodeId};

use super::{Document, markup};

/// Why an element is in an excerpt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is one of those to draw.
    Target,
    /// It holds one of those.
    Around,
    /// It is referred to, or lies inside such an element or a target.
    Content,
    /// It only holds something that is referred to.
    Shell,
}

/// Turns the elements of an excerpt into text.
pub trait Writer {
    fn out(&mut self) -> &mut String;

    /// Writes one element, calling `children` where those belong.
    fn element(&mut self, node: Node<'_, '_>, role: Role, children: &mut dyn FnMut(&mut Self));

    fn text(&mut self, node: Node<'_, '_>) {
        markup::escape(self.out(), node.text().unwrap_or_default());
    }

    fn css(&mut self, css: &str) {
        markup::escape(self.out(), css);
    }
}

pub struct Excerpt<'a, 't> {
    document: &'a Document<'t>,
    /// By [`NodeId`], which orders elements as the document does.
    roles: BTreeMap<u32, Role>,
    /// The children to keep, of elements that are not kept whole.
    kept: BTreeMap<u32, BTreeSet<u32>>,
    /// Whether the style sheets select by position among siblings, which must then all be there.
    needs_siblings: bool,
}

/// Finds the elements that a reference such as `#id` can mean.
pub type Lookup<'f, 'a, 't> = &'f dyn Fn(&str) -> Vec<Node<'a, 't>>;

impl<'a, 't> Excerpt<'a, 't> {
    /// `role` is [`Role::Around`] to leave out what is in the `targets`. `also` are elements to include
    /// as though they were referred to.
    pub fn new(
        document: &'a Document<'t>,
        targets: &[Node<'a, 't>],
        role: Role,
        also: &[Node<'a, 't>],
        lookup: Lookup<'_, 'a, 't>,
    ) -> Self {
        let needs_siblings =
            ["+", "~", ":first-", ":last-", ":only-", ":nth-"].iter().any(|way| document.css.contains(way));
        let mut excerpt = Self { document, roles: BTreeMap::new(), kept: BTreeMap::new(), needs_siblings };
        let mut todo: Vec<_> =
            markup::urls(&document.css).flat_map(lookup).chain(also.iter().copied()).collect();
        for &target in targets {
            excerpt.keep(target, role, Role::Around, lookup, &mut todo);
        }
        while let Some(node) = todo.pop() {
            let is_whole =
                |node: Node<'_, '_>| matches!(excerpt.role(node), Some(Role::Target | Role::Content));
            if excerpt.role(node) != Some(Role::Around) && !node.ancestors().any(is_whole) {
                excerpt.keep(node, Role::Content, Role::Shell, lookup, &mut todo);
            }
        }
        excerpt
    }

    /// Keeps all of `node`, and the tags around it. What they refer to goes to `todo`.
    fn keep(
        &mut self,
        node: Node<'a, 't>,
        role: Role,
        outer: Role,
        lookup: Lookup<'_, 'a, 't>,
        todo: &mut Vec<Node<'a, 't>>,
    ) {
        let mut follow = |node: Node<'a, 't>| {
            todo.extend(
                markup::attributes(node)
                    .flat_map(|(name, value)| markup::targets(name, value))
                    .flat_map(lookup),
            );
        };
        self.roles.insert(node.id().get(), role);
        node.descendants().take(if role == Role::Around { 1 } else { usize::MAX }).for_each(&mut follow);
        for (child, parent) in node.ancestors().zip(node.ancestors().skip(1).filter(Node::is_element)) {
            self.kept.entry(parent.id().get()).or_default().insert(child.id().get());
            if self.role(parent).is_some() {
                break;
            }
            self.roles.insert(parent.id().get(), outer);
            follow(parent);
        }
    }

    fn role(&self, node: Node<'_, '_>) -> Option<Role> {
        self.roles.get(&node.id().get()).copied()
    }

    pub fn write<W: Writer>(&self, writer: &mut W) {
        let root = self.document.xml.root_element();
        self.element(root, self.role(root).unwrap_or(Role::Around), writer);
    }

    fn element<W: Writer>(&self, node: Node<'_, '_>, role: Role, writer: &mut W) {
        writer.element(node, role, &mut |writer| {
            match role {
                Role::Target | Role::Content => self.all_children(node, writer),
                Role::Around | Role::Shell => self.kept_children(node, role, writer),
            }
            if node == self.document.xml.root_element() && !self.document.css.is_empty() {
                writer.out().push_str("<style>");
                writer.css(&self.document.css);
                writer.out().push_str("</style>");
            }
        });
    }

    fn all_children<W: Writer>(&self, node: Node<'_, '_>, writer: &mut W) {
        for child in node.children() {
            match markup::tag(child) {
                "" if child.is_text() => writer.text(child),
                "" if markup::tag(node) == "foreignObject" => html(child, writer.out()),
                "" | "style" | "metadata" | "title" | "desc" => {}
                _ => self.element(child, Role::Content, writer),
            }
        }
    }

    fn kept_children<W: Writer>(&self, node: Node<'_, '_>, role: Role, writer: &mut W) {
        let kept = self.kept.get(&node.id().get()).into_iter().flatten();
        let children: Vec<Node<'_, '_>> = match self.needs_siblings {
            true => node.children().filter(|child| !markup::tag(*child).is_empty()).collect(),
            false => kept.filter_map(|&id| self.document.xml.get_node(NodeId::new(id))).collect(),
        };
        for child in children {
            let shows = matches!(self.role(child), Some(Role::Target | Role::Around));
            let hide = !shows && role == Role::Around && markup::is_graphic(child);
            if let Some(inner) = self.role(child) {
                writer.out().push_str(if hide { "<defs>" } else { "" });
                self.element(child, inner, writer);
                writer.out().push_str(if hide { "</defs>" } else { "" });
            }
            if self.needs_siblings && (hide || self.role(child).is_none()) {
                // A stand-in that selectors take for the sibling.
                let selected = markup::attributes(child).filter(|(name, _)| {
                    self.role(child).is_some()
                        || matches!(*name, "class" | "id")
                        || self.document.css.contains(&format!("[{name}"))
                });
                markup::start_tag(writer.out(), markup::tag(child), selected, "display:none!important;");
                markup::end_tag(writer.out(), markup::tag(child));
            }
        }
    }
}

/// Writes what a `<foreignObject>` holds.
fn html(node: Node<'_, '_>, out: &mut String) {
    if !node.is_element() {
        return markup::escape(out, node.text().filter(|_| node.is_text()).unwrap_or_default());
    }
    markup::start_tag(out, node.tag_name().name(), markup::attributes(node), "");
    node.children().for_each(|child| html(child, out));
    markup::end_tag(out, node.tag_name().name());
}
