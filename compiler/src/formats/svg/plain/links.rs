//! References to elements, in the same file or in another, and links to pictures.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use resvg::usvg::ImageKind;
use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use super::{Cost, Writer};
use crate::discover::hash::{self, Hash};
use crate::faults::{Fault, Level};
use crate::formats::Format;
use crate::formats::svg::css::Style;
use crate::formats::svg::{Document, Drawing, image, markup};
use crate::picture::Picture;

self_cell::self_cell!(
    /// A file that others refer into, which a build reads once: its path and its text, and those parsed.
    struct Lender {
        owner: (String, String),
        #[covariant]
        dependent: Document,
    }
);

/// The pictures of a document, by their numbers.
#[derive(Default)]
pub struct Pictures {
    pub art: Vec<Arc<dyn Picture>>,
    /// What usvg is given for each.
    pub images: Vec<Option<ImageKind>>,
}

impl Pictures {
    pub(super) fn add(&mut self, art: Arc<dyn Picture>) -> usize {
        let number = self.art.len();
        self.images.push(image::stand_in(&*art, number));
        self.art.push(art);
        number
    }
}

#[derive(Default)]
pub struct Links {
    ids: usize,
    definitions: String,
    /// By the address of a document and an element of it: the id, the cost and the troubles.
    defined: FxHashMap<(usize, NodeId), (String, Cost, Vec<usize>)>,
    pictures: FxHashMap<(String, Hash), Result<usize, Fault>>,
}

impl Links {
    pub fn new_id(&mut self) -> String {
        self.ids += 1;
        format!("deckle-{}", self.ids)
    }

    pub fn define(&mut self, markup: &str) {
        self.definitions += markup;
    }

    /// They inherit no paint from the root, which another file's are not inside.
    pub fn definitions(&self) -> String {
        ["<defs fill='black' stroke='none'>", &self.definitions, "</defs>"].concat()
    }
}

/// What to do with the element that a reference leads to.
type Then<'t, 'w, T> =
    &'t mut dyn FnMut(&mut Writer<'w>, &Document<'_>, Node<'_, '_>) -> Result<Option<T>, Fault>;

impl<'w> Writer<'w> {
    /// Follows a `link` of the element `from`. An id that its own file lacks is passed over, as in a browser.
    pub(super) fn follow<T>(
        &mut self,
        from: &Style<'_>,
        link: &str,
        then: Then<'_, 'w, T>,
    ) -> Result<Option<T>, Fault> {
        let (path, id) = link.trim().rsplit_once('#').unwrap_or((link.trim(), ""));
        let lender = match (!path.is_empty()).then(|| self.lender(from.document, link, path, id)).transpose()
        {
            Ok(lender) => lender,
            Err(fault) => return Ok((self.trouble(from, fault, link, false), None).1),
        };
        let document = lender.as_ref().map_or(from.document, |lender| lender.borrow_dependent());
        match document.by_id(id).or_else(|| document.by_id(&percent_decode_str(id).decode_utf8_lossy())) {
            Some(node) => return then(self, document, node),
            None if lender.is_some() => {
                let cause = format!("refers to `#{id}` in `{}`, which has no such id", document.path);
                let fault = Fault::new(from.document.path, cause).help("give the element that id");
                self.trouble(from, fault.suggest(id, document.ids().keys().map(String::as_str)), link, false);
            }
            None => {}
        }
        Ok(None)
    }

    fn lender(&self, from: &Document<'_>, link: &str, path: &str, id: &str) -> Result<Arc<Lender>, Fault> {
        let file = from.link(self.loader.cx, path)?;
        if id.is_empty() || !Format::Svg.has(file) {
            let fault = Fault::new(
                from.path,
                format!("refers to `{link:.80}`, which is not an element of an SVG file"),
            );
            return Err(
                fault.help("write it as in `icons.svg#star`, or draw all of that file with `<image>`")
            );
        }
        self.loader.cx.common(&file.path, |cx| {
            let owner = (file.path.clone(), crate::formats::svg::read(cx, file)?);
            Lender::try_new(owner, |(path, text)| Document::parse(cx, path, text))
        })
    }

    /// The tag and the link that an element is to have.
    pub(super) fn link<'t>(
        &mut self,
        style: &Style<'_>,
        tag: &'t str,
    ) -> Result<(&'t str, Option<String>), Fault> {
        let own = style.others.iter().find(|(name, _)| *name == "href");
        let Some(own) = own.map(|(_, link)| link.trim()).filter(|own| !own.is_empty()) else {
            return Ok((tag, None));
        };
        let mut link = None;
        let is_picture =
            tag == "image" || tag == "feImage" && (own.starts_with("data:") || !own.contains('#'));
        if tag == "use" {
            link = Some(format!("#{}", self.links.new_id()));
        } else if is_picture {
            let key = (style.document.path.to_owned(), hash::of_bytes(own.as_bytes()));
            let number = self.links.pictures.entry(key).or_insert_with(|| {
                Ok(self.plain.pictures.add(self.loader.picture(style.document, own, self.level)?))
            });
            match number.clone() {
                Ok(number) => {
                    link = Some(number.to_string());
                    self.count(
                        style,
                        self.plain.pictures.art[number]
                            .as_a::<Drawing>()
                            .map_or(Cost::default(), |drawing| drawing.cost),
                    )?;
                }
                Err(fault) => {
                    self.trouble(style, fault, own, style.own("width").and(style.own("height")).is_some());
                    return Ok((if tag == "image" { "rect" } else { tag }, None));
                }
            }
        } else if markup::refers(tag, "href") {
            let id = self.follow(style, own, &mut |writer, document, node| {
                writer.define(style, document, node, 1).map(Some)
            })?;
            link = id.map(|id| format!("#{id}"));
        }
        Ok((tag, link))
    }

    /// Writes what a `<use>` copies, for its new `link` to lead to.
    pub(super) fn copy(&mut self, user: &Style<'_>, link: &str) -> Result<(), Fault> {
        let (Some(own), Some(id)) = (markup::href(user.node), link.strip_prefix('#')) else { return Ok(()) };
        let found = self.follow(user, own, &mut |writer, document, node| {
            let is_endless = user
                .chain()
                .any(|around| std::ptr::eq(around.document, document) && around.node.id() == node.id());
            if !is_endless && (markup::is_graphic(node) || markup::tag(node) == "symbol") {
                let was_copy = std::mem::replace(&mut writer.is_copy, true);
                writer.element(&mut Style::new(Some(user), document, node, None), Some(id))?;
                writer.is_copy = was_copy;
            }
            Ok(Some(()))
        })?;
        // A row of a table may have left the original out of a template's layer.
        if found.is_none() && user.document.has_places && own.trim().starts_with('#') {
            let warning = format!(
                "{} copies `{own:.80}`, which is gone; delete that clone",
                markup::describe(user.node)
            );
            self.loader.cx.note(Level::Warning, user.document.path, warning);
        }
        Ok(())
    }

    /// The id of an element that `user` is drawn with, so many `times`. The first to ask has it written.
    pub(super) fn define(
        &mut self,
        user: &Style<'_>,
        document: &Document<'_>,
        node: Node<'_, '_>,
        times: usize,
    ) -> Result<String, Fault> {
        let key = (std::ptr::from_ref(document).addr(), node.id());
        if !self.links.defined.contains_key(&key) {
            // While it is written it costs nothing, as usvg drops a reference that leads back to itself.
            let id = self.links.new_id();
            self.links.defined.insert(key, (id.clone(), Cost::default(), Vec::new()));
            let (text, outer) =
                (std::mem::replace(&mut self.plain.text, String::with_capacity(1024)), self.plain.cost);
            let (was_copy, before, level) =
                (std::mem::replace(&mut self.is_copy, true), self.unmarked.len(), self.level);
            (self.plain.cost.depth, self.level) = (level, level + node.ancestors().count() + 2);
            let root = user.chain().last().filter(|root| std::ptr::eq(root.document, document));
            in_place(document, root, node.id(), self.color, &mut |mut style| {
                (style.units.view, style.stretch) = (user.units.view, user.stretch);
                style.set("display", None);
                style.inherit_all();
                self.element(&mut style, Some(&id))
            })?;
            self.links.definitions += &std::mem::replace(&mut self.plain.text, text);
            let inner = std::mem::replace(&mut self.plain.cost, outer);
            let cost = Cost { depth: inner.depth - level, elements: inner.elements - outer.elements };
            (self.is_copy, self.level) = (was_copy, level);
            self.links.defined.insert(key, (id, cost, self.unmarked.split_off(before)));
        }
        let (id, cost, troubles) = self.links.defined[&key].clone();
        self.unmarked.extend(troubles);
        // A gradient is converted once, however many shapes it paints.
        let times = if markup::tag(node).ends_with("Gradient") { 0 } else { times };
        self.count(user, Cost { elements: cost.elements.saturating_mul(times), ..cost })?;
        Ok(id)
    }
}

/// Calls `then` with the style that an element has where it stands. That of the `root` may be known.
fn in_place(
    document: &Document<'_>,
    root: Option<&Style<'_>>,
    id: NodeId,
    color: Option<&str>,
    then: &mut dyn FnMut(Style<'_>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let Some(node) = document.xml.get_node(id) else { return Ok(()) };
    match node.parent_element() {
        Some(parent) if root.is_some_and(|root| root.node.id() == parent.id()) => {
            then(Style::new(root, document, node, None))
        }
        Some(parent) => in_place(document, root, parent.id(), color, &mut |outer| {
            then(Style::new(Some(&outer), document, node, None))
        }),
        None => then(Style::new(None, document, node, color)),
    }
}
