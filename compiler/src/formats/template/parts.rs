//! Parts that templates share. A `<use>` of an element in another file is only a picture, so one that has
//! placeholders is written into the template instead, with all that it refers to.

use std::collections::BTreeMap;

use roxmltree::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{placeholders, with_braces};
use super::reader::ATTRIBUTES;
use crate::discover::File;
use crate::formats::svg::{self, markup};
use crate::limits::{SVG_DEPTH, SVG_LEN};

/// The `text` of the template `file`, with its parts in the lines of their `<use>` elements. `read` gives the file
/// that a link leads to, with its text. Whatever is at fault is left for drawing to report.
pub fn with_parts<'f>(
    file: &File,
    text: String,
    read: impl Fn(&str) -> Option<(&'f File, String)>,
) -> String {
    let has_use = text.split("use").skip(1).any(|rest| rest.starts_with(char::is_whitespace));
    let Some(xml) = has_use.then(|| svg::peek(file, &text)).flatten() else { return text };
    let mut users = BTreeMap::<_, Vec<_>>::new();
    for node in xml.descendants().filter(|&node| markup::tag(node) == "use") {
        let link = markup::href(node).and_then(|link| link.trim().rsplit_once('#'));
        if let Some((path, id)) = link.filter(|(path, _)| !path.is_empty()) {
            users.entry(path).or_default().push((node, id));
        }
    }
    let mut taken: FxHashSet<String> =
        xml.descendants().filter_map(|node| Some(node.attribute("id")?.into())).collect();
    let (mut parts, mut len) = (Vec::new(), 0);
    for (path, users) in users {
        let Some((lender, source)) = read(path) else { continue };
        let Some(xml) = svg::peek(lender, &source) else { continue };
        let ids: BTreeMap<_, _> =
            xml.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
        let up = file.folder().split('/').filter(|part| !part.is_empty()).map(|_| "../");
        let way =
            up.chain([lender.folder(), "/"].into_iter().filter(|_| !lender.folder().is_empty())).collect();
        let way: String = if lender.folder() == file.folder() { String::new() } else { way };
        for (user, id) in users {
            let Some(&part) = ids.get(id).filter(|_| len <= SVG_LEN) else { continue };
            let needed = needed(part, &ids);
            let all = || needed.iter().flat_map(Node::descendants);
            if !all().any(is_filled_in) {
                continue;
            }
            let scope = format!("deckle-part-{}", parts.len());
            let clashes =
                all().filter_map(|node| node.attribute("id")).filter(|&id| !taken.insert(id.into()));
            let renamed = clashes.map(|id| (id, format!("{id}-{scope}"))).collect();
            let mut copy = Writer { out: String::new(), way: &way, renamed };
            copy.part(user, &needed, &scope);
            copy.out.extend(text[user.range()].matches('\n'));
            len += copy.out.len();
            parts.push((user.range(), copy.out));
        }
    }
    parts.sort_by_key(|(range, _)| range.start);
    let (mut whole, mut done) = (String::new(), 0);
    for (range, part) in parts {
        if let Some(before) = text.get(done..range.start) {
            whole.extend([before, &part]);
            done = range.end;
        }
    }
    whole + &text[done..]
}

fn is_filled_in(node: Node<'_, '_>) -> bool {
    node.is_text() && node.text().is_some_and(|text| text.contains("{{"))
        || markup::attributes(node)
            .any(|(name, value)| ATTRIBUTES.contains(&name) || with_braces(value).contains("{{"))
}

/// `part`, and then the elements outside it that it refers to, however indirectly. None is inside another.
fn needed<'a, 't>(part: Node<'a, 't>, ids: &BTreeMap<&str, Node<'a, 't>>) -> Vec<Node<'a, 't>> {
    let (mut found, mut seen, mut at) = (vec![part], FxHashSet::from_iter([part.id()]), 0);
    while let Some(&node) = found.get(at) {
        at += 1;
        let links = node
            .descendants()
            .flat_map(markup::attributes)
            .flat_map(|(name, value)| markup::targets(name, value));
        for link in links.filter_map(|link| link.strip_prefix('#')).map(with_braces) {
            // A cell may choose any id that starts so.
            let open = placeholders(&link).next().map(|range| &link[..range.start]);
            let start = open.unwrap_or(&link);
            let alike = ids.range::<str, _>((std::ops::Bound::Included(start), std::ops::Bound::Unbounded));
            let meant = alike
                .take_while(|(id, _)| if open.is_some() { id.starts_with(start) } else { **id == start });
            let outside =
                meant.map(|(_, &node)| node).filter(|node| !part.ancestors().any(|around| around == *node));
            found.extend(outside.filter(|node| seen.insert(node.id())));
        }
    }
    found.retain(|node| !node.ancestors().skip(1).any(|around| seen.contains(&around.id())));
    found
}

struct Writer<'c> {
    /// It is all one line.
    out: String,
    /// From the template's folder to the part's.
    way: &'c str,
    /// The ids that the template has too.
    renamed: FxHashMap<&'c str, String>,
}

impl Writer<'_> {
    /// Writes the first of the `needed` elements where `user` puts it. Its file's styles hold within `scope`.
    fn part(&mut self, user: Node<'_, '_>, needed: &[Node<'_, '_>], scope: &str) {
        const OWN: [&str; 5] = ["href", "x", "y", "width", "height"];
        let (part, place) = (needed[0], |name| user.attribute(name).unwrap_or("0").trim_end_matches("px"));
        markup::start_tag(
            &mut self.out,
            "g",
            markup::attributes(user).filter(|(name, _)| !OWN.contains(name)),
            "",
        );
        let shift = format!("translate({} {})", place("x"), place("y"));
        markup::start_tag(&mut self.out, "g", [("id", scope), ("transform", &shift)].into_iter(), "");
        let sheets = part
            .document()
            .descendants()
            .filter(|node| node.is_text() && node.parent().map(markup::tag) == Some("style"));
        let css: String = sheets.filter_map(|node| node.text()).collect();
        if !css.trim().is_empty() {
            let css = format!("#{scope}{{{} }}", self.with_new_ids(&css));
            self.out += "<style>";
            markup::escape(&mut self.out, &css);
            self.out += "</style>";
        }
        let has_viewport = matches!(markup::tag(part), "svg" | "symbol");
        self.out += "<defs>";
        needed.iter().skip(usize::from(!has_viewport)).for_each(|&node| self.element(node, 0));
        self.out += "</defs>";
        if has_viewport {
            let link = self.with_new_ids(&format!("#{}", part.attribute("id").unwrap_or_default()));
            let size = markup::attributes(user).filter(|(name, _)| OWN[3..].contains(name));
            markup::start_tag(&mut self.out, "use", size.chain([("href", &*link)]), "");
            markup::end_tag(&mut self.out, "use");
        } else {
            self.element(part, 0);
        }
        self.out += "</g></g>";
    }

    fn element(&mut self, node: Node<'_, '_>, depth: usize) {
        let tag = markup::tag(node);
        if node.is_text() {
            return markup::escape(&mut self.out, node.text().unwrap_or_default());
        } else if matches!(tag, "" | "style" | "metadata") || depth > SVG_DEPTH {
            return;
        }
        let value = |name: &str, value: &str| match name {
            "id" => self.renamed.get(value).map_or(value, String::as_str).to_owned(),
            "href" if !value.is_empty() && !value.starts_with(['#', '/']) && !value.contains(':') => {
                format!("{}{value}", self.way)
            }
            _ => self.with_new_ids(value),
        };
        // Inkscape's lines of text.
        let role = node
            .attributes()
            .find(|it| it.name() == "role")
            .filter(|_| markup::attributes(node).all(|(name, _)| name != "role"));
        let own = markup::attributes(node).chain(role.map(|role| ("role", role.value())));
        let attributes: Vec<_> = own.map(|(name, own)| (name, value(name, own))).collect();
        markup::start_tag(
            &mut self.out,
            tag,
            attributes.iter().map(|(name, value)| (*name, value.as_str())),
            "",
        );
        node.children().for_each(|child| self.element(child, depth + 1));
        markup::end_tag(&mut self.out, tag);
    }

    fn with_new_ids(&self, text: &str) -> String {
        let mut pieces = text.split('#');
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (id, rest) =
                piece.split_at(piece.find([')', '"', '\'', ' ', ',', ';', '{']).unwrap_or(piece.len()));
            out.extend(["#", self.renamed.get(id).map_or(id, String::as_str), rest]);
        }
        out
    }
}
