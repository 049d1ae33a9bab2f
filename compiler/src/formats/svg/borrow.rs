//! References into other files, as in `<use href="icons.svg#star">`. usvg follows none, so each such
//! file is copied into the definitions of the one that refers to it, under ids of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use roxmltree::Node;

use super::{Document, cascade, document, markup};
use crate::discover::{File, is_remote};
use crate::faults::Fault;
use crate::formats::Format;
use crate::job::Context;
use crate::limits::SVG_LEN;

/// Starts the id of each element that is copied, before the number of its file.
pub const PREFIX: &str = "deckle-borrowed-";

/// Starts the link that replaces damaged base64, which usvg would skip without a word. usvg asks for the
/// link only if the picture is drawn.
const DAMAGED: &str = "deckle-damaged:";

/// The text of an SVG file.
pub struct Text {
    saved: String,
    /// What is parsed in its place, if its links have to change.
    rewritten: OnceLock<String>,
}

/// The paths of a file, and of those that it borrows from.
#[derive(Default)]
pub struct Lenders(Vec<String>);

struct Borrower<'a> {
    cx: &'a Context<'a>,
    /// The file itself, and then those that it borrows from.
    files: Vec<&'a File>,
    /// The ids that are referred to, each with the number of its file and of the one that refers.
    wanted: BTreeSet<(usize, String, usize)>,
}

impl Text {
    pub fn new(file: &File, bytes: Vec<u8>) -> Result<Self, Fault> {
        Ok(Self { saved: document::decode(file, bytes)?, rewritten: OnceLock::new() })
    }

    /// The document, needing no other SVG. Its lines stay where they were.
    pub fn parse<'t>(&'t self, cx: &Context<'_>, file: &'t File) -> Result<Document<'t>, Fault> {
        let saved = Document::parse(cx, file, &self.saved)?;
        let mut borrower = Borrower { cx, files: vec![file], wanted: BTreeSet::new() };
        let Some(mut text) = borrower.redirect(0, &saved) else { return Ok(saved) };
        let tail = self.saved.len() - saved.xml.root_element().range().end;
        drop(saved);
        let copies = borrower.copies()?;
        // A root with no end tag has nothing to draw with them.
        let root = &text[..text.len() - tail];
        if let Some(end) = root.rfind("</").filter(|_| !root.ends_with("/>")) {
            text.insert_str(end, &copies);
        }
        let mut document = Document::parse(cx, file, self.rewritten.get_or_init(|| text))?;
        document.lenders = Lenders(borrower.files.iter().map(|file| file.path.clone()).collect());
        Ok(document)
    }
}

impl Lenders {
    /// The file that an id is borrowed from, if any, and the id that it has there.
    pub fn origin<'i>(&self, id: &'i str) -> (Option<&str>, &'i str) {
        let borrowed = id.strip_prefix(PREFIX).and_then(|rest| {
            let (number, own) = rest.split_once('-')?;
            Some((Some(self.0.get(number.parse::<usize>().ok()?)?.as_str()), own))
        });
        borrowed.unwrap_or((None, id))
    }

    /// An attribute's value for a message: with its references leading into their files again.
    pub fn restore(&self, value: &str) -> String {
        let files = self.0.iter().enumerate().skip(1);
        files.fold(value.into(), |value: String, (number, path)| {
            value.replace(&format!("#{}", prefix(number)), &format!("{path}#"))
        })
    }
}

/// The fault of a picture whose `link` stands for damaged base64.
pub fn damaged(link: &str) -> Option<Fault> {
    let (_, path) = link.strip_prefix(DAMAGED)?.split_once(':')?;
    Some(Fault::new(path, "embeds a picture whose base64 is damaged").help("embed it again"))
}

fn is_damaged(link: &str) -> bool {
    let decodes = |url: data_url::DataUrl<'_>| url.decode(|_| Ok::<(), ()>(())).is_ok();
    data_url::DataUrl::process(link).is_ok_and(|url| !decodes(url)) && !has_placeholder(link)
}

fn has_placeholder(link: &str) -> bool {
    ["{{", "%7B%7B", "%7b%7b"].iter().any(|braces| link.contains(braces))
}

fn prefix(number: usize) -> String {
    if number == 0 { String::new() } else { format!("{PREFIX}{number}-") }
}

/// Whether a `#` in `text` may follow the name of an SVG file, written out or as an entity.
fn may_borrow(text: &str) -> bool {
    text.match_indices('#').any(|(at, _)| text[..at].ends_with(['g', 'G', 'z', 'Z', ';', '&']))
}

/// The `value` of the attribute `name` of a `tag`, with each reference to an element that `change`
/// gives another for; `None` if there is none. A style sheet counts as a `style`.
fn rewrite(
    tag: &str,
    name: &str,
    value: &str,
    mut change: impl FnMut(&str) -> Option<String>,
) -> Option<String> {
    if name == "href" {
        return markup::refers(tag, name).then(|| change(value.trim()))?;
    }
    if name != "style" && !markup::refers(tag, name) || !value.contains("url(") {
        return None;
    }
    let value = cascade::without_comments(value);
    let (mut out, mut property, mut done, mut has_changed) = (String::new(), name, 0, false);
    for range in markup::url_ranges(&value) {
        let (before, target) = (&value[done..range.start], &value[range.clone()]);
        if let Some((start, _)) = before.rsplit_once(':') {
            property = start.trim_end().rsplit([';', '{', ' ', '\t', '\n']).next().unwrap_or(name);
        }
        let new = markup::refers(tag, property).then(|| change(target)).flatten();
        out.extend([before, new.as_deref().unwrap_or(target)]);
        (done, has_changed) = (range.end, has_changed || new.is_some());
    }
    has_changed.then(|| out + &value[done..])
}

impl Borrower<'_> {
    /// The text of one of the files, with each reference into an SVG that is there leading to its copy;
    /// `None` if nothing changes. The survey reports the other references.
    fn redirect(&mut self, number: usize, document: &Document<'_>) -> Option<String> {
        let text = document.xml.input_text();
        let may_borrow = may_borrow(text);
        // By their start, since the elements of an entity lie before the root, and may come twice.
        let mut edits = BTreeMap::new();
        for node in document.xml.descendants() {
            let tag = markup::tag(node);
            let is_picture = matches!(tag, "image" | "feImage");
            if !is_picture && (!may_borrow || tag.is_empty()) {
                continue;
            }
            if tag == "style" {
                let css: String = node.children().filter_map(|child| child.text()).collect();
                if let Some(css) = rewrite(tag, "style", &css, |link| self.borrow(number, link)) {
                    let mut new = String::new();
                    let namespace = [("xmlns", markup::NAMESPACE)].into_iter();
                    markup::start_tag(&mut new, tag, namespace.chain(markup::attributes(node)), "");
                    markup::escape(&mut new, &css);
                    markup::end_tag(&mut new, tag);
                    edits.insert(node.range().start, (node.range().end, new));
                }
                continue;
            }
            for (name, attribute) in markup::named_attributes(node) {
                let value = if is_picture && name == "href" && is_damaged(attribute.value()) {
                    Some(format!("{DAMAGED}{}:{}", node.id().get(), document.file.path))
                } else {
                    rewrite(tag, name, attribute.value(), |link| self.borrow(number, link))
                };
                let Some(value) = value else { continue };
                let (mut new, range) = (String::new(), attribute.range_value());
                markup::escape(&mut new, &value);
                // The closing quote goes with it, so that the line breaks can follow that.
                edits.insert(
                    range.start,
                    (range.end + 1, new.replace('\'', "&apos;") + &text[range.end..][..1]),
                );
            }
        }
        edits.first_key_value()?;
        let (mut out, mut done) = (String::with_capacity(text.len()), 0);
        for (start, (end, new)) in edits {
            out.extend([text.get(done..start)?, &new]);
            out.extend(text[start..end].matches('\n'));
            done = end;
        }
        Some(out + &text[done..])
    }

    /// What takes the place of a `link` in the file with this `number`, if it leads into an SVG.
    fn borrow(&mut self, number: usize, link: &str) -> Option<String> {
        let cx = self.cx;
        let is_file = |path: &str| !path.is_empty() && !is_remote(path) && !path.starts_with("data:");
        let (path, id) = link.rsplit_once('#').filter(|(path, _)| is_file(path))?;
        let other = cx.content().folder.find(self.files[number].folder(), path, |tried| cx.depend(tried));
        let other = other.ok().filter(|other| Format::Svg.has(other))?;
        let known = self.files.iter().position(|known| known.path == other.path);
        let owner = known.unwrap_or(self.files.len());
        self.files.extend(known.is_none().then_some(other));
        self.wanted.insert((owner, id.into(), number));
        // In a file that is copied, an id that has the prefix already keeps it alone.
        Some(if number > 0 && owner == 0 {
            format!("#{PREFIX}0-{id}")
        } else {
            format!("#{}{id}", prefix(owner))
        })
    }

    /// The definitions that hold each file that is borrowed from, however indirectly.
    fn copies(&mut self) -> Result<String, Fault> {
        let (cx, mut out, mut ids) = (self.cx, String::new(), vec![None]);
        while let Some(&other) = self.files.get(ids.len()) {
            let text = document::decode(other, cx.read(other)?)?;
            let saved = Document::parse(cx, other, &text)?;
            let redirected = self.redirect(ids.len(), &saved);
            let styled = redirected.as_deref().map_or(Ok(saved), |text| Document::parse(cx, other, text))?;
            styled.survey(cx)?;
            let text = cascade::flatten(cx, other, &styled.xml, &styled.css)?;
            let flat = Document::parse(cx, other, &text)?;
            markup::start_tag(&mut out, "defs", [("xmlns", markup::NAMESPACE)].into_iter(), "");
            self.copy(ids.len(), flat.xml.root_element(), &mut out);
            markup::end_tag(&mut out, "defs");
            if out.len() > SVG_LEN {
                return Err(document::too_long(self.files[0]));
            }
            ids.push(Some(flat.ids().keys().cloned().collect::<BTreeSet<_>>()));
        }
        for (owner, id, user) in &self.wanted {
            if let Some(known) =
                ids[*owner].as_ref().filter(|known| !known.contains(id) && !has_placeholder(id))
            {
                let cause =
                    format!("refers to `#{id}` in `{}`, which has no such id", self.files[*owner].path);
                let fault = self.files[*user].fault(cause).help("give the element that id");
                return Err(fault.suggest(id, known.iter().map(String::as_str)));
            }
        }
        Ok(out)
    }

    /// Writes a `node` of the file with this `number`, with all that is in it.
    fn copy(&self, number: usize, node: Node<'_, '_>, out: &mut String) {
        if !node.is_element() {
            return markup::escape(out, node.text().unwrap_or_default());
        }
        let tag = markup::tag(node);
        // The borrower's style sheets are not meant for it.
        let own = || markup::attributes(node).filter(|(name, _)| *name != "class");
        let changed: Vec<_> = own().map(|(name, value)| self.value(number, tag, name, value)).collect();
        let values = own().zip(&changed).map(|((name, old), new)| (name, new.as_deref().unwrap_or(old)));
        markup::start_tag(out, tag, values, "");
        node.children().for_each(|child| self.copy(number, child, out));
        markup::end_tag(out, tag);
    }

    /// An attribute's value in its copy, if that is another.
    fn value(&self, number: usize, tag: &str, name: &str, value: &str) -> Option<String> {
        let renamed = |id: &str| match id.strip_prefix(PREFIX) {
            Some(rest) => rest.strip_prefix("0-").unwrap_or(id).to_owned(),
            None => prefix(number) + id,
        };
        let link = value.trim();
        match name {
            "id" => Some(renamed(value)),
            "href" if !link.is_empty() && !link.starts_with(['#', '/']) && !link.contains(':') => {
                let up = "../".repeat(self.files[0].path.matches('/').count());
                Some(format!("{up}./{}/{link}", self.files[number].folder()))
            }
            _ => rewrite(tag, name, value, |target| Some(format!("#{}", renamed(target.strip_prefix('#')?)))),
        }
    }
}
