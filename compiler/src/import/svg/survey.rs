//! One pass over a document before usvg reads it: the limits, and what usvg would drop without a word.

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use super::{Document, Styles, markup};
use crate::fault::{Fault, Level};
use crate::job::Context;

/// The most levels of elements, counting those that references and linked files add.
pub const MAX_DEPTH: usize = 256;

/// The most elements, counting each as often as references and linked files repeat it.
pub const MAX_ELEMENTS: usize = 1_000_000;

/// What drawing something takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub depth: usize,
    pub elements: usize,
}

pub fn too_deep() -> String {
    format!("is nested more than {MAX_DEPTH} levels deep, counting references and linked files")
}

pub fn too_many() -> String {
    format!("draws more than {MAX_ELEMENTS} elements, counting each copy that a reference or a link makes")
}

struct Survey<'a, 't> {
    cx: &'a Context<'a>,
    document: &'a Document<'t>,
    /// The costs of elements that are referred to. One that is being measured costs nothing, as usvg
    /// drops a reference that leads back to itself.
    referred: FxHashMap<NodeId, Cost>,
}

impl Document<'_> {
    /// Holds the document to the limits, and reports what could not be drawn.
    pub fn survey(&self, cx: &Context<'_>) -> Result<Cost, Fault> {
        Survey { cx, document: self, referred: FxHashMap::default() }.element(self.xml.root_element(), 0)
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
    fn element(&mut self, node: Node<'_, '_>, level: usize) -> Result<Cost, Fault> {
        let tag = markup::tag(node);
        if matches!(tag, "" | "metadata") {
            return Ok(Cost::default());
        }
        let mut inside = Cost::default();
        let mut add = |part: Cost| {
            inside = Cost { depth: inside.depth.max(part.depth), elements: inside.elements + part.elements };
        };
        if level < MAX_DEPTH {
            for (name, value) in markup::attributes(node) {
                for target in markup::targets(name, value) {
                    add(self.reference(node, name, target, level)?);
                }
            }
            for child in node.children().filter(Node::is_element) {
                add(self.element(child, level + 1)?);
            }
        }
        let cost = Cost { depth: inside.depth + 1, elements: inside.elements + 1 };
        if level + cost.depth > MAX_DEPTH {
            return Err(self.document.fault(node, too_deep()).help("ungroup some of it"));
        }
        if cost.elements > MAX_ELEMENTS {
            return Err(self.document.fault(node, too_many()).help("simplify it, or export it as a bitmap"));
        }
        if tag == "foreignObject" && node.parent().is_some_and(|parent| markup::tag(parent) != "switch") {
            self.cx.note(
                Level::Warning,
                &self.document.file.path,
                "HTML in a `<foreignObject>` is not drawn",
            );
        }
        Ok(cost)
    }

    fn reference(
        &mut self,
        from: Node<'_, '_>,
        name: &str,
        target: &str,
        level: usize,
    ) -> Result<Cost, Fault> {
        let document = self.document;
        let Some(id) = target.strip_prefix('#') else {
            let has_own_resolver = name == "href" && matches!(markup::tag(from), "image" | "feImage");
            let draws_nothing =
                matches!(markup::tag(from), "a" | "script" | "color-profile" | "font-face-uri");
            if has_own_resolver && is_broken_data(target) {
                return Err(document
                    .fault(from, "embeds a picture whose base64 is damaged")
                    .help("embed it again"));
            }
            let elsewhere = target.contains('#') || markup::tag(from) == "use" && !target.contains("{{");
            if elsewhere && !has_own_resolver && !draws_nothing && !target.is_empty() {
                let fault =
                    document.fault(from, format!("refers to `{target:.80}`, which is in another file"));
                return Err(
                    fault.help("copy the element into this file, or draw all of that file with `<image>`")
                );
            }
            return Ok(Cost::default());
        };
        // A gradient is converted once, and what it refers to is followed without recursion.
        let adds =
            |node: &Node<'_, '_>| !markup::tag(*node).ends_with("Gradient") && markup::tag(from) != "a";
        let Some(node) = document.by_id(id).filter(adds) else { return Ok(Cost::default()) };
        if let Some(&cost) = self.referred.get(&node.id()) {
            return Ok(cost);
        }
        self.referred.insert(node.id(), Cost::default());
        let cost = self.element(node, level + 1)?;
        self.referred.insert(node.id(), cost);
        Ok(cost)
    }
}

fn is_broken_data(link: &str) -> bool {
    let decodes = |url: data_url::DataUrl<'_>| url.decode(|_| Ok::<(), ()>(())).is_ok();
    !link.contains("{{") && data_url::DataUrl::process(link).is_ok_and(|url| !decodes(url))
}
