//! References into other files, as in `<use href="icons.svg#star">`. usvg follows none, so each such
//! file is copied into the definitions of the one that refers to it, under ids of its own.

use std::collections::BTreeSet;

use roxmltree::Node;

use super::{Document, cascade, decode, document, markup};
use crate::discover::{File, is_remote};
use crate::fault::Fault;
use crate::job::Context;
use crate::limits::SVG_LEN;

/// Starts the id of each element that is copied, before the number of its file.
pub const PREFIX: &str = "deckle-borrowed-";

/// The longest link that is looked for.
const LONGEST: usize = 1024;

struct Borrower<'a> {
    cx: &'a Context<'a>,
    /// The file itself, and then those that it borrows from.
    files: Vec<&'a File>,
    /// The ids that are referred to, each with the number of its file and of the one that refers.
    wanted: BTreeSet<(usize, String, usize)>,
}

/// The `text` of `file`, needing no other SVG. Its lines stay where they were.
pub fn inline(cx: &Context<'_>, file: &File, text: String) -> Result<String, Fault> {
    if !text.contains(".svg#") && !text.contains(".svgz#") {
        return Ok(text);
    }
    let mut borrower = Borrower { cx, files: vec![file], wanted: BTreeSet::new() };
    let mut out = borrower.redirect(0, &text);
    let Some(end) = out.rfind("</svg") else { return Ok(text) };
    let tail = out.split_off(end);
    let mut ids = vec![None];
    while let Some(&other) = borrower.files.get(ids.len()) {
        let text = borrower.redirect(ids.len(), &decode(other, cx.read(other)?)?);
        let styled = Document::parse(cx, other, &text)?;
        styled.survey(cx)?;
        let text = cascade::flatten(cx, other, &styled.xml, &styled.css)?;
        let flat = Document::parse(cx, other, &text)?;
        markup::start_tag(&mut out, "defs", [("xmlns", markup::NAMESPACE)].into_iter(), "");
        borrower.copy(ids.len(), flat.xml.root_element(), &mut out);
        markup::end_tag(&mut out, "defs");
        if out.len() > SVG_LEN {
            return Err(document::too_long(file));
        }
        ids.push(Some(flat.ids().keys().cloned().collect::<BTreeSet<_>>()));
    }
    for (owner, id, user) in &borrower.wanted {
        if let Some(known) = ids[*owner].as_ref().filter(|known| !known.contains(id) && !id.contains("{{")) {
            let cause =
                format!("refers to `#{id}` in `{}`, which has no such id", borrower.files[*owner].path);
            let fault = borrower.files[*user].fault(cause).help("give the element that id");
            return Err(fault.suggest(id, known.iter().map(String::as_str)));
        }
    }
    Ok(out + &tail)
}

fn prefix(number: usize) -> String {
    if number == 0 { String::new() } else { format!("{PREFIX}{number}-") }
}

impl Borrower<'_> {
    /// The `text` of one of the files, with each link into an SVG that is there leading to its copy.
    /// The survey reports the others.
    fn redirect(&mut self, number: usize, text: &str) -> String {
        const AROUND: [char; 4] = ['"', '\'', '(', ')'];
        let (cx, from) = (self.cx, self.files[number]);
        let mut out = String::with_capacity(text.len());
        for piece in text.split_inclusive(AROUND) {
            let link = piece.split_once('#').filter(|(path, _)| {
                piece.len() <= LONGEST
                    && (path.ends_with(".svg") || path.ends_with(".svgz"))
                    && !is_remote(path)
            });
            let found = |path| cx.content().folder.find(from.folder(), path, |tried| cx.depend(tried)).ok();
            let Some((other, rest)) = link.and_then(|(path, rest)| Some((found(path)?, rest))) else {
                out.push_str(piece);
                continue;
            };
            let known = self.files.iter().position(|known| known.path == other.path);
            let owner = known.unwrap_or(self.files.len());
            self.files.extend(known.is_none().then_some(other));
            self.wanted.insert((owner, rest.trim_end_matches(AROUND).trim().into(), number));
            // In a file that is copied, an id that has the prefix already keeps it alone.
            out.extend([
                "#",
                &if number > 0 && owner == 0 { format!("{PREFIX}0-") } else { prefix(owner) },
                rest,
            ]);
        }
        out
    }

    /// Writes what is in `parent`, an element of the file with this `number`.
    fn copy(&self, number: usize, parent: Node<'_, '_>, out: &mut String) {
        for node in parent.children() {
            if node.is_text() {
                markup::escape(out, node.text().unwrap_or_default());
            } else if node.is_element() {
                // The borrower's style sheets are not meant for it.
                let own = markup::attributes(node).filter(|(name, _)| *name != "class");
                let values: Vec<_> =
                    own.map(|(name, value)| (name, self.value(number, name, value))).collect();
                markup::start_tag(
                    out,
                    markup::tag(node),
                    values.iter().map(|(name, value)| (*name, &**value)),
                    "",
                );
                self.copy(number, node, out);
                markup::end_tag(out, markup::tag(node));
            }
        }
    }

    /// An attribute's value, in its copy.
    fn value(&self, number: usize, name: &str, value: &str) -> String {
        let renamed = |id: &str| match id.strip_prefix(PREFIX) {
            Some(rest) => rest.strip_prefix("0-").unwrap_or(id).to_owned(),
            None => prefix(number) + id,
        };
        match name {
            "id" => renamed(value),
            "href" if !value.starts_with(['#', '/']) && !value.contains(':') => {
                let up = "../".repeat(self.files[0].path.matches('/').count());
                format!("{up}./{}/{value}", self.files[number].folder())
            }
            _ => markup::targets(name, value).fold(value.to_owned(), |value, target| {
                let Some(id) = target.strip_prefix('#') else { return value };
                value.replacen(target, &format!("#{}", renamed(id)), 1)
            }),
        }
    }
}
