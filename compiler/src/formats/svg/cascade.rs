//! Writes a document again with its style sheets in the `style` of each element, and with the values of
//! custom properties in the place of `var()`, which usvg does not know.

use std::collections::{BTreeMap, BTreeSet};

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use super::styles::ROOT;
use super::{Styles, document, markup};
use crate::discover::File;
use crate::faults::{Fault, Level};
use crate::job::Context;
use crate::limits::{CSS_STEPS, SVG_LEN};

/// Starts the value that stands for a declaration which is set aside, before its index.
const ASIDE: &str = "deckle-aside-";

/// The most `var()`s that one value may lead to. Properties that refer to each other run out of them.
const MAX_STEPS: usize = 64;

/// The rules above which flattening is quicker than usvg, which tries each on every element.
const MANY_RULES: usize = 100;

/// Whether `xml`, which links to the sheets in `linked`, has to be flattened before usvg reads it: for its
/// custom properties, for speed, or so that the survey sees the references that its sheets make.
pub fn is_needed(xml: &roxmltree::Document<'_>, linked: &str) -> bool {
    let css = linked.to_owned() + &document::own_css(xml);
    let holds_shapes =
        |node| matches!(markup::tag(node), "clipPath" | "filter" | "marker" | "mask" | "pattern");
    let is_elsewhere = |link: &str| link.find('#').is_some_and(|at| at > 0);
    // usvg would try every way through the ancestors for these, however many there are.
    let selectors = css.split_inclusive(['{', '}', ';']).filter_map(|piece| piece.strip_suffix('{'));
    let mut selectors = selectors.flat_map(|list| list.split(','));
    has_variables(xml, linked)
        || selectors.any(|selector| selector.split_whitespace().nth(2).is_some())
        || css.matches(['{', ',']).nth(MANY_RULES).is_some()
        || css.contains("url(")
            && (markup::urls(&css).any(is_elsewhere) || xml.descendants().any(holds_shapes))
}

/// Whether custom properties are set or used in `xml`, or in the `css` that it links to.
pub fn has_variables(xml: &roxmltree::Document<'_>, css: &str) -> bool {
    let has_some = |node: Node<'_, '_>| {
        let mut attributes = markup::attributes(node);
        attributes.any(|(name, value)| uses(name, value) || name == "style" && value.contains("--"))
            || node.has_tag_name("style")
                && node.children().any(|text| text.text().is_some_and(|text| text.contains("--")))
    };
    css.contains("--") || xml.input_text().contains("--") && xml.descendants().any(has_some)
}

/// Whether an attribute or a declaration has a `var()` in its value.
fn uses(name: &str, value: &str) -> bool {
    !matches!(name, "d" | "href" | "id" | "class") && !name.starts_with("data-") && value.contains("var(")
}

/// The name and the value of a declaration that sets or uses a custom property.
fn variable(declaration: &str) -> Option<(&str, &str)> {
    markup::declarations(declaration)
        .next()
        .filter(|(name, value)| name.starts_with("--") || uses(name, value))
}

pub fn without_comments(css: &str) -> String {
    let mut parts = css.split("/*");
    let first = parts.next().into_iter();
    first.chain(parts.filter_map(|part| Some(part.split_once("*/")?.1))).collect()
}

/// A style sheet that simplecss can read, as its custom properties and their uses are set aside.
#[derive(Default)]
pub struct Sheet {
    pub text: String,
    aside: Vec<(String, String)>,
}

impl Sheet {
    pub fn new(css: &str) -> Self {
        let mut sheet = Self::default();
        for piece in without_comments(css).split_inclusive([';', '{', '}']) {
            let declaration = piece.trim_end_matches([';', '}']);
            match variable(declaration) {
                _ if piece.ends_with('{') => sheet.text += &piece.replace(":root", &format!("[{ROOT}]")),
                Some((name, value)) => {
                    let stand_in = if name.starts_with("--") { "custom" } else { name };
                    sheet.text +=
                        &format!("{stand_in}:{ASIDE}{}{}", sheet.aside.len(), &piece[declaration.len()..]);
                    sheet.aside.push((name.into(), value.into()));
                }
                None => sheet.text += piece,
            }
        }
        sheet
    }
}

/// `xml` as text that needs no style sheet. `css` is all of its sheets.
pub fn flatten(
    cx: &Context<'_>,
    file: &File,
    xml: &roxmltree::Document<'_>,
    css: &str,
) -> Result<String, Fault> {
    let sheet = Sheet::new(css);
    let mut cascade = Cascade {
        sheet: &sheet,
        styles: &Styles::new(&sheet.text),
        out: String::with_capacity(xml.input_text().len()),
        set: FxHashMap::default(),
        used: BTreeMap::new(),
        warnings: BTreeSet::new(),
    };
    cascade.element(xml.root_element());
    if cascade.out.len() > SVG_LEN {
        return Err(document::too_long(file));
    }
    if cascade.styles.has_given_up() {
        let fault = file.fault(format!("has a CSS selector that takes more than {CSS_STEPS} steps to match"));
        return Err(fault.help("select by class or id, with fewer ancestors"));
    }
    cascade.check_copies(xml);
    cascade.warnings.into_iter().for_each(|warning| cx.note(Level::Warning, &file.path, warning));
    Ok(cascade.out)
}

struct Cascade<'a> {
    sheet: &'a Sheet,
    styles: &'a Styles<'a>,
    out: String,
    /// The custom properties that each element sets.
    set: FxHashMap<NodeId, FxHashMap<String, String>>,
    /// The elements that use each property, in order.
    used: BTreeMap<String, Vec<u32>>,
    warnings: BTreeSet<String>,
}

impl Cascade<'_> {
    fn element(&mut self, node: Node<'_, '_>) {
        let (tag, sheet) = (markup::tag(node), self.sheet);
        if matches!(tag, "" | "style" | "metadata") || self.out.len() > SVG_LEN {
            return;
        }
        let declared = self.styles.declared(node).map(|found| {
            let aside = found
                .value
                .strip_prefix(ASIDE)
                .and_then(|index| sheet.aside.get(index.parse::<usize>().ok()?));
            match aside {
                Some((name, value)) => format!("{name}:{value}"),
                None => {
                    [found.name, ":", found.value, if found.important { "!important" } else { "" }].concat()
                }
            }
        });
        let own = without_comments(node.attribute("style").unwrap_or_default());
        let own = own.split(';').filter(|part| !part.trim().is_empty()).map(String::from);
        let declarations: Vec<String> = declared.chain(own).collect();
        let variables = declarations.iter().filter_map(|declaration| variable(declaration));
        for (name, value) in variables.filter(|(name, _)| name.starts_with("--")) {
            let value = value.trim_end_matches("!important").trim();
            self.set.entry(node.id()).or_default().insert(name.into(), value.into());
        }

        let mut style = String::new();
        for declaration in &declarations {
            match variable(declaration) {
                Some((name, _)) if name.starts_with("--") => {}
                Some((name, value)) => style.extend([name, ":", &self.value(node, name, value), ";"]),
                None => style.extend([declaration, ";"]),
            }
        }
        let attributes = || markup::attributes(node).filter(|(name, _)| *name != "style");
        let values: Vec<_> = attributes()
            .map(|(name, value)| uses(name, value).then(|| self.value(node, name, value)))
            .collect();
        let resolved =
            attributes().zip(&values).map(|((name, old), new)| (name, new.as_deref().unwrap_or(old)));
        markup::start_tag(&mut self.out, tag, resolved, &style);
        for child in node.children() {
            match child.text().filter(|_| child.is_text()) {
                Some(text) => markup::escape(&mut self.out, text),
                None => self.element(child),
            }
        }
        markup::end_tag(&mut self.out, tag);
    }

    /// The value of the property `name`, without `var()`. As in a browser, it is inherited if that fails.
    fn value(&mut self, node: Node<'_, '_>, name: &str, value: &str) -> String {
        let is_color =
            |value: &str| svgtypes::Paint::from_str(value.trim_end_matches("!important").trim()).is_ok();
        let needs_color = matches!(name, "fill" | "stroke") || name.ends_with("color");
        let warning = match self.resolve(node, node, value, &mut 0) {
            Some(resolved) if !needs_color || is_color(&resolved) => return resolved,
            Some(resolved) => {
                format!("`{name}: {value:.80}` comes to `{resolved:.80}`, which is not a colour")
            }
            None => {
                format!("`{name}: {value:.80}` has no value; set the custom property, or give a fallback")
            }
        };
        self.warnings.insert(warning);
        "inherit".into()
    }

    /// `value` as it is on the element `scope`, for the sake of `user`.
    fn resolve(
        &mut self,
        user: Node<'_, '_>,
        scope: Node<'_, '_>,
        value: &str,
        steps: &mut usize,
    ) -> Option<String> {
        let (mut out, mut rest) = (String::new(), value);
        while let Some((before, after)) = rest.split_once("var(") {
            *steps += 1;
            let mut depth = 1;
            let close = after.bytes().position(|byte| {
                depth += i32::from(byte == b'(') - i32::from(byte == b')');
                depth == 0
            });
            let inside = &after[..close.filter(|_| *steps <= MAX_STEPS)?];
            let (name, fallback) =
                inside.split_once(',').map_or((inside, None), |(name, rest)| (name, Some(rest)));
            self.used.entry(name.trim().into()).or_default().push(user.id().get());
            let found = self.find(scope, name.trim()).map(|(holder, value)| (holder, value.to_owned()));
            let own = found.and_then(|(holder, value)| self.resolve(user, holder, &value, steps));
            out.extend([before, &own.or_else(|| self.resolve(user, scope, fallback?.trim(), steps))?]);
            rest = &after[inside.len() + 1..];
        }
        Some(out + rest)
    }

    /// The nearest element that sets a custom property, with the value.
    fn find<'n, 't>(&self, node: Node<'n, 't>, name: &str) -> Option<(Node<'n, 't>, &str)> {
        node.ancestors().find_map(|holder| Some((holder, self.set.get(&holder.id())?.get(name)?.as_str())))
    }

    /// Warns of each property that a `<use>` would give its copy another value of.
    fn check_copies(&mut self, xml: &roxmltree::Document<'_>) {
        if self.used.is_empty() {
            return;
        }
        let ids: FxHashMap<_, _> =
            xml.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
        let copies: Vec<_> = xml.descendants().filter(|&node| markup::tag(node) == "use").collect();
        let copy_ids: Vec<u32> = copies.iter().map(|node| node.id().get()).collect();
        let mut lost = BTreeSet::new();
        for &copy in &copies {
            let Some(&target) = markup::href(copy).and_then(|link| ids.get(link.strip_prefix('#')?)) else {
                continue;
            };
            let last = target.descendants().next_back().unwrap_or(target).id().get();
            let holds = |nodes: &[u32]| {
                nodes.get(nodes.partition_point(|&id| id < target.id().get())).is_some_and(|&id| id <= last)
            };
            let value = |node: Option<Node<'_, '_>>, name: &str| Some(self.find(node?, name)?.1);
            // Only what is set around one of the two, and not around both, can differ.
            let [mut here, mut there] = [Some(copy), target.parent()]
                .map(|node| node.iter().flat_map(Node::ancestors).collect::<Vec<_>>());
            while here.pop_if(|holder| there.pop_if(|other| other == holder).is_some()).is_some() {}
            let set = here.iter().chain(&there).filter_map(|holder| self.set.get(&holder.id()));
            let differs = |name: &&String| {
                self.used.get(*name).is_some_and(|users| holds(users) || holds(&copy_ids))
                    && value(Some(copy), name) != value(target.parent(), name)
            };
            lost.extend(set.flat_map(FxHashMap::keys).filter(differs));
        }
        let warning =
            |name| format!("`{name}` does not pass through a `<use>`; set it on the element that is copied");
        self.warnings.extend(lost.into_iter().map(warning));
    }
}
