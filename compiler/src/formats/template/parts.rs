//! Parts that templates share. A `<use>` of an element in another file is only a picture, so one that has
//! placeholders is written into the template instead, with all that it refers to.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use cssparser::Token;
use roxmltree::Node;
use rustc_hash::FxHashSet;

use super::pattern::{placeholders, with_braces};
use super::reader::ATTRIBUTES;
use crate::discover::File;
use crate::formats::svg::css::syntax;
use crate::formats::svg::{self, markup};
use crate::limits::{SVG_DEPTH, SVG_LEN};

/// A range of some text, and what takes its place.
type Edit = (Range<usize>, String);

/// The elements of a file, by their ids.
type Ids<'a, 't> = BTreeMap<&'a str, Node<'a, 't>>;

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
        let ids: Ids<'_, '_> =
            xml.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
        let sheets = xml.descendants().filter(|node| node.parent().map(markup::tag) == Some("style"));
        let css: String = sheets.filter(Node::is_text).filter_map(|node| node.text()).collect();
        let up = file.folder().split('/').filter(|part| !part.is_empty()).map(|_| "../");
        let way =
            up.chain([lender.folder(), "/"].into_iter().filter(|_| !lender.folder().is_empty())).collect();
        let way: String = if lender.folder() == file.folder() { String::new() } else { way };
        for (user, id) in users {
            let Some(&part) = ids.get(id).filter(|_| len <= SVG_LEN) else { continue };
            let needed = needed(part, &css, &ids);
            let all = || needed.iter().flat_map(Node::descendants);
            if !all().any(is_filled_in) {
                continue;
            }
            let scope = format!("deckle-part-{}", parts.len());
            let own = all().filter_map(|node| node.attribute("id"));
            let mut renamed: FxHashSet<&str> = own.filter(|&id| !taken.insert(id.into())).collect();
            // Ids that cells choose among are renamed together, so that one link still leads to any of them.
            let open = needed.iter().copied().flat_map(links).chain(markup::urls(&css));
            let open = open.filter(|link| with_braces(link).contains("{{"));
            let choices: Vec<&str> = open.flat_map(|link| meant(link, &ids)).map(|(id, _)| id).collect();
            if choices.iter().any(|id| renamed.contains(id)) {
                renamed.extend(choices);
            }
            let mut copy = Writer { out: String::new(), way: &way, scope: &scope, ids: &ids, renamed };
            copy.part(user, &needed, &css);
            copy.out.extend(text[user.range()].matches('\n'));
            len += copy.out.len();
            parts.push((user.range(), copy.out));
        }
    }
    parts.sort_by_key(|(range, _)| range.start);
    spliced(&text, parts)
}

/// `text` with other text in some ranges, which are in order. One that lies in another is passed over.
fn spliced(text: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let (mut whole, mut done) = (String::new(), 0);
    for (range, new) in edits {
        if let Some(before) = text.get(done..range.start) {
            whole.extend([before, &new]);
            done = range.end;
        }
    }
    whole + &text[done..]
}

/// Where `piece`, a slice of `text`, lies in it.
fn range_in(text: &str, piece: &str) -> Range<usize> {
    let start = piece.as_ptr().addr() - text.as_ptr().addr();
    start..start + piece.len()
}

fn is_filled_in(node: Node<'_, '_>) -> bool {
    node.is_text() && node.text().is_some_and(|text| text.contains("{{"))
        || markup::attributes(node)
            .any(|(name, value)| ATTRIBUTES.contains(&name) || with_braces(value).contains("{{"))
}

/// What the attributes in an element point to.
fn links<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    node.descendants().flat_map(markup::attributes).flat_map(|(name, value)| markup::targets(name, value))
}

/// The elements that `link` can lead to. With a placeholder, a cell may choose any id that starts as it does.
fn meant<'a, 't>(link: &str, ids: &Ids<'a, 't>) -> Vec<(&'a str, Node<'a, 't>)> {
    let Some(link) = link.strip_prefix('#').map(with_braces) else { return Vec::new() };
    let open = placeholders(&link).next().map(|range| &link[..range.start]);
    let alike = ids.range::<str, _>((Bound::Included(open.unwrap_or(&link)), Bound::Unbounded));
    let alike = alike.map(|(&id, &node)| (id, node));
    alike.take_while(|(id, _)| open.map_or(*id == link, |start| id.starts_with(start))).collect()
}

/// `part`, and then the elements outside it that it or its file's `css` refers to, however indirectly. None is
/// inside another.
fn needed<'a, 't>(part: Node<'a, 't>, css: &str, ids: &Ids<'a, 't>) -> Vec<Node<'a, 't>> {
    let (mut found, mut seen, mut at) = (vec![part], FxHashSet::from_iter([part.id()]), 0);
    let mut styled = markup::urls(css);
    while let Some(&node) = found.get(at) {
        at += 1;
        for link in links(node).chain(styled.by_ref()) {
            let meant = meant(link, ids).into_iter().map(|(_, node)| node);
            let outside = meant.filter(|node| !part.ancestors().any(|around| around == *node));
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
    /// The id of the group that its file's styles hold within.
    scope: &'c str,
    ids: &'c Ids<'c, 'c>,
    /// The ids that get the `scope` as an ending, since the template has them too.
    renamed: FxHashSet<&'c str>,
}

impl Writer<'_> {
    /// Writes the first of the `needed` elements where `user` puts it, with its file's `css`.
    fn part(&mut self, user: Node<'_, '_>, needed: &[Node<'_, '_>], css: &str) {
        const OWN: [&str; 5] = ["href", "x", "y", "width", "height"];
        let (part, scope) = (needed[0], self.scope);
        markup::start_tag(
            &mut self.out,
            "g",
            markup::attributes(user).filter(|(name, _)| !OWN.contains(name)),
            "",
        );
        // Only a style's transform takes units, and only in `calc` may it lack them. An empty cell drops a whole
        // declaration, so each axis has its own.
        let [x, y] = ["x", "y"]
            .map(|axis| format!("transform:translate{axis}(calc({}))", user.attribute(axis).unwrap_or("0")));
        markup::start_tag(&mut self.out, "g", [("style", &*x)].into_iter(), "");
        markup::start_tag(&mut self.out, "g", [("id", scope), ("style", &y)].into_iter(), "");
        if !css.trim().is_empty() {
            let css = format!("#{scope}{{{} }}", self.css(css, false, 0));
            self.out += "<style>";
            markup::escape(&mut self.out, &css);
            self.out += "</style>";
        }
        let has_viewport = matches!(markup::tag(part), "svg" | "symbol");
        self.out += "<defs>";
        needed.iter().skip(usize::from(!has_viewport)).for_each(|&node| self.element(node, 0));
        self.out += "</defs>";
        if has_viewport {
            let link = self.link(&format!("#{}", part.attribute("id").unwrap_or_default()));
            let size = markup::attributes(user).filter(|(name, _)| OWN[3..].contains(name));
            markup::start_tag(&mut self.out, "use", size.chain([("href", &*link)]), "");
            markup::end_tag(&mut self.out, "use");
        } else {
            self.element(part, 0);
        }
        self.out += "</g></g></g>";
    }

    fn element(&mut self, node: Node<'_, '_>, depth: usize) {
        let tag = markup::tag(node);
        if node.is_text() {
            return markup::escape(&mut self.out, node.text().unwrap_or_default());
        } else if matches!(tag, "" | "style" | "metadata") || depth > SVG_DEPTH {
            return;
        }
        let value = |name: &str, value: &str| match name {
            "id" if self.renamed.contains(value) => format!("{value}-{}", self.scope),
            _ => self.with_links(value, markup::targets(name, value)),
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

    /// A link of the part's file, as the template has to write it.
    fn link(&self, link: &str) -> String {
        if meant(link, self.ids).first().is_some_and(|(id, _)| self.renamed.contains(id)) {
            return format!("{link}-{}", self.scope);
        }
        let is_relative = !link.is_empty() && !link.starts_with(['#', '/']) && !link.contains(':');
        [if is_relative { self.way } else { "" }, link].concat()
    }

    /// The same for each of the `links` in `text`.
    fn with_links<'t>(&self, text: &'t str, links: impl Iterator<Item = &'t str>) -> String {
        spliced(text, links.map(|link| (range_in(text, link), self.link(link))))
    }

    /// The same for some CSS, in which a hash is an id only in a selector, and otherwise a colour.
    fn css(&self, text: &str, is_selector: bool, depth: usize) -> String {
        let (parts, mut edits) = (syntax::parts(text), Vec::new());
        for statement in parts.split_inclusive(|part| part.is(";") || part.is_block()) {
            let is_rule = statement.last().is_some_and(syntax::Part::is_block);
            let selects = is_selector || is_rule && !statement[0].is("@supports");
            edits.extend(statement.iter().filter_map(|part| {
                let (old, new) = match &part.token {
                    Token::IDHash(id) if selects && self.renamed.contains(&**id) => {
                        (part.text, format!("{}-{}", part.text, self.scope))
                    }
                    Token::QuotedString(_) => return None,
                    _ if part.link().is_some() => {
                        (part.text, self.with_links(part.text, markup::urls(part.text)))
                    }
                    _ if part.inner.is_empty() || depth > SVG_DEPTH => return None,
                    _ => (part.inner, self.css(part.inner, selects && !part.is_block(), depth + 1)),
                };
                Some((range_in(text, old), new))
            }));
        }
        spliced(text, edits)
    }
}
