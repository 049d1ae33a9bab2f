//! The style sheets of a document, and the declarations that they give an element.

use std::cell::Cell;
use std::cmp::Reverse;
use std::sync::LazyLock;

use cssparser::Token;
use roxmltree::{Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};
use selectors::matching::SelectorCaches;
use selectors::parser::Component;

use super::selector::{self, Name, Namespaces, Selector, Selectors};
use super::shorthands::is_known;
use super::syntax::{self, Declaration, Part, holds, list, parts, span};
use super::values::{self, Units};
use crate::faults::Fault;
use crate::formats::svg::markup;
use crate::limits::{SELECTOR_LEN, SELECTOR_STEPS};

/// Appends the rules of `sheet`, for these `media`, to `css`. `import` does so for a link and its media.
pub fn gather(
    css: &mut String,
    (sheet, media): (&str, &str),
    import: &mut dyn FnMut(&mut String, &str, &str) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut parts = parts(sheet);
    parts.retain(|part| !matches!(part.token, Token::CDO | Token::CDC));
    let mut rest = &parts[..];
    let is_conditional = !media.trim().is_empty();
    css.extend(is_conditional.then(|| format!("@media {media}{}{{", syntax::ending(media))));
    // Nothing in a sheet may reach beyond it, into the next.
    let is_sound =
        |parts: &[Part<'_>]| !parts.iter().any(|part| part.token.is_parse_error() || part.is("\\"));
    // Only rules with no block may come before an import.
    while let [first, ..] = rest
        && matches!(first.token, Token::AtKeyword(_))
    {
        let end = rest.iter().position(|part| part.is(";") || part.is_block()).unwrap_or(rest.len());
        match &rest[..end] {
            _ if rest.get(end).is_some_and(Part::is_block) => break,
            rule if !is_sound(rule) => {}
            [_, link, media @ ..] if first.is("@import") => {
                let around: Vec<String> = media.iter().map_while(rule_around).collect();
                css.extend(around.iter().rev().map(String::as_str));
                import(css, &link.link().unwrap_or_default(), span(&media[around.len()..]))?;
                css.extend(around.iter().map(|_| "}"));
            }
            rule if !rule.last().is_some_and(Part::is_open) => css.extend([span(rule), ";"]),
            _ => {}
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    // The end of a sheet closes its last block.
    let mut rules = rest.split_inclusive(Part::is_block).peekable();
    while let Some(rule) = rules.next() {
        let Some((block, prelude)) = rule.split_last().filter(|(last, _)| last.is_block()) else { break };
        let end = (rules.peek().is_none() && block.is_open()).then(|| syntax::ending(block.inner));
        if is_sound(prelude) {
            css.extend([span(prelude), "{", block.inner, &end.unwrap_or_default(), "}\n"]);
        }
    }
    css.extend(parts.iter().any(|part| part.is("@namespace")).then_some("@namespace;"));
    css.extend(is_conditional.then_some("}"));
    Ok(())
}

/// The start of the rule that a `layer()` or `supports()` puts round an imported sheet.
fn rule_around(part: &Part<'_>) -> Option<String> {
    let is_name = || parts(part.inner).iter().all(|it| matches!(it.token, Token::Ident(_)) || it.is("."));
    let inner = format!("{}{}", part.inner, syntax::ending(part.inner));
    match part.function().as_deref() {
        Some("supports") => Some(format!("@supports ({inner}){{")),
        Some("layer") if is_name() => Some(format!("@layer {inner}{{")),
        _ => part.is("layer").then(|| "@layer{".into()),
    }
}

/// The name of the declaration that stands for those under an at-rule that cannot be followed.
pub const UNSURE: &str = "@";

/// The media features that a browser knows, and that cannot be decided here.
const FEATURES: &str = "aspect-ratio color color-index device-aspect-ratio display-mode dynamic-range grid monochrome \
                        any-hover any-pointer overflow-block overflow-inline update prefers-reduced-transparency";

/// What the rules in a block are inside.
#[derive(Clone, Default)]
struct Nest {
    selectors: Option<Selectors>,
    /// How long they are, with those of the rules round them written out.
    len: usize,
    /// The rank of each layer, outermost first.
    layers: Vec<usize>,
    /// The start of an at-rule that cannot be followed.
    unsure: Option<String>,
}

/// Looks up the declarations of elements.
#[derive(Default)]
pub struct Styles {
    /// Each with the ranks of its layers, and its place in `blocks`.
    rules: Vec<(Selector, Vec<usize>, usize)>,
    /// Names and values, and whether they are important.
    blocks: Vec<Vec<(String, String, bool)>>,
    /// The rules that can only match in or on an element with some class or id, by that name.
    keyed: FxHashMap<String, Vec<usize>>,
    others: Vec<usize>,
    /// By the layers around them, and their names.
    layers: FxHashMap<(Vec<usize>, String), usize>,
    namespaces: Namespaces,
    /// The custom properties that an `@property` gives rules of their own.
    pub registered: FxHashSet<String>,
    /// Whether a rule was left out for a selector that is longer than the limit.
    pub has_long_selector: bool,
    screen: [f32; 2],
    /// What is in the braces of each `@font-face`.
    pub font_faces: Vec<String>,
}

impl Styles {
    /// Media conditions are those of a light screen of the size `screen`.
    pub fn new(css: &str, screen: [f32; 2]) -> Self {
        let mut styles = Self { screen, ..Self::default() };
        styles.block(css, &Nest::default());
        styles
    }

    fn block(&mut self, text: &str, nest: &Nest) {
        let (parts, mut own) = (parts(text), Vec::new());
        let mut start = 0;
        for (at, part) in parts.iter().enumerate() {
            let before = &parts[start..at];
            let is_at_rule = matches!(parts[start].token, Token::AtKeyword(_));
            if part.is_block() {
                self.add(nest, std::mem::take(&mut own));
                self.rule(before, part.inner, nest);
            } else if part.is(";") && is_at_rule {
                self.rule(before, "", nest);
            } else if nest.selectors.is_some() && (part.is(";") || at + 1 == parts.len()) {
                let found = syntax::declaration(if part.is(";") { before } else { &parts[start..] });
                own.extend(found.map(|found| (found.name.into(), found.value.into(), found.important)));
            } else {
                continue;
            }
            start = at + 1;
        }
        self.add(nest, own);
    }

    fn rule(&mut self, prelude: &[Part<'_>], body: &str, outer: &Nest) {
        let (mut nest, is_unsure) = (outer.clone(), Cell::new(false));
        let doubts = |is_doubtful: bool| is_unsure.set(is_unsure.get() || is_doubtful);
        let applies = match prelude {
            [name, queries @ ..] if name.is("@media") => {
                let is_true = |term: &[Part<'_>]| {
                    let is_open = |part: &Part<'_>| {
                        let name = part.text.trim_start_matches("min-").trim_start_matches("max-");
                        FEATURES.split(' ').any(|known| known == name)
                    };
                    let is_true = self.is_true(term);
                    doubts(!is_true && term.iter().any(is_open));
                    is_true
                };
                queries.is_empty() || list(queries).any(|query| holds(query, &is_true))
            }
            [name, condition @ ..] if name.is("@supports") => holds(condition, &|term| {
                syntax::declaration(term).is_none_or(|term| {
                    let (is_foreign, is_valid) =
                        (term.name.starts_with("-m"), values::is_valid(term.name, term.value));
                    doubts(!is_foreign && !term.name.starts_with("--") && is_valid.is_none());
                    !is_foreign && is_valid != Some(false)
                })
            }),
            [name, ..] if name.is("@container") => (doubts(true), true).1,
            [name, limits @ ..] if name.is("@scope") => {
                let start = limits.first().map(|start| start.inner).filter(|start| !start.is_empty());
                self.select(&parts(start.unwrap_or("*")), &mut nest);
                nest.unsure = Some(span(prelude).into());
                return self.block(&body.replace(":scope", "&"), &nest);
            }
            [name] if name.is("@font-face") => return self.font_faces.push(body.into()),
            [name, property] if name.is("@property") => {
                return self.registered.extend([property.text.into()]);
            }
            [name] if name.is("@namespace") => return self.namespaces.0.clear(),
            [name, prefix @ .., link] if name.is("@namespace") && outer.selectors.is_none() => {
                return self.namespaces.0.extend(link.link().map(|link| (span(prefix).into(), Name(link))));
            }
            [name, layers @ ..] if name.is("@layer") => {
                for path in list(layers) {
                    nest.layers.clone_from(&outer.layers);
                    for name in span(path).splitn(syntax::NESTING, '.') {
                        let next = self.layers.len();
                        let name = if name.is_empty() { next.to_string() } else { name.into() };
                        nest.layers.push(*self.layers.entry((nest.layers.clone(), name)).or_insert(next));
                    }
                }
                true
            }
            _ => {
                self.select(prelude, &mut nest);
                nest.selectors.is_some()
            }
        };
        nest.unsure = nest.unsure.or_else(|| is_unsure.get().then(|| span(prelude).into()));
        if applies || is_unsure.get() {
            self.block(body, &nest);
        }
    }

    /// Enters a rule with these selectors.
    fn select(&mut self, selectors: &[Part<'_>], nest: &mut Nest) {
        let written_out = |text: &str| text.matches('&').count().max(1).saturating_mul(nest.len) + text.len();
        let lens: Vec<usize> = list(selectors).map(span).map(written_out).collect();
        nest.selectors = selector::parse(span(selectors), nest.selectors.as_ref(), &self.namespaces);
        nest.len = lens.iter().sum();
        self.has_long_selector |=
            nest.selectors.take_if(|_| lens.iter().any(|&len| len > SELECTOR_LEN)).is_some();
    }

    /// Whether a media type or feature is the screen's.
    fn is_true(&self, term: &[Part<'_>]) -> bool {
        const WORDS: &str = "all screen width height resolution color hover pointer prefers-color-scheme prefers-color-scheme:light \
            prefers-reduced-motion:no-preference prefers-contrast:no-preference forced-colors:none hover:hover \
            pointer:fine color-gamut:srgb scripting:none";
        let words: String = term.iter().map(|part| part.text.to_ascii_lowercase()).collect();
        let value = |part: &Part<'_>| match part.text.rsplit('-').next()?.to_ascii_lowercase().as_str() {
            "width" => Some(self.screen[0]),
            "height" => Some(self.screen[1]),
            "resolution" | "ratio" => Some(1.0),
            _ => Units::new(self.screen).number(part),
        };
        let compares = |left, right, sign: &str| {
            value(left).zip(value(right)).is_some_and(|(left, right)| {
                sign.contains(if left < right {
                    '<'
                } else if left > right {
                    '>'
                } else {
                    '='
                })
            })
        };
        match term {
            _ if WORDS.split(' ').any(|known| known == words) => true,
            [name, _, shape] if name.is("orientation") => {
                shape.is("landscape") == (self.screen[0] > self.screen[1])
            }
            [name, colon, limit] if colon.is(":") => compares(
                name,
                limit,
                if words.contains("min-") {
                    ">="
                } else if words.contains("max-") {
                    "<="
                } else {
                    "="
                },
            ),
            _ => {
                let sides: Vec<_> =
                    (0..term.len()).filter(|&at| !matches!(term[at].token, Token::Delim(_))).collect();
                let holds =
                    |at: &[usize]| compares(&term[at[0]], &term[at[1]], span(&term[at[0] + 1..at[1]]));
                sides.len() > 1 && sides.windows(2).all(holds)
            }
        }
    }

    fn add(&mut self, nest: &Nest, mut block: Vec<(String, String, bool)>) {
        let Some(selectors) = nest.selectors.as_ref().filter(|_| !block.is_empty()) else { return };
        if let Some(rule) = &nest.unsure {
            let counts = |name: &str| name.starts_with("--") || is_known(name);
            block.retain(|(name, ..)| counts(name));
            block.iter_mut().for_each(|own| *own = (UNSURE.into(), rule.clone(), false));
        }
        // What is in a layer itself comes after the layers in that.
        let layers = [&nest.layers[..], &[usize::MAX]].concat();
        for selector in selectors.slice() {
            let is_sibling =
                |part: &&Component<_>| matches!(part, Component::Combinator(way) if way.is_sibling());
            let key = selector.iter_raw_match_order().take_while(|part| !is_sibling(part)).find_map(|part| {
                match part {
                    Component::ID(name) | Component::Class(name) => Some(name.0.clone()),
                    _ => None,
                }
            });
            key.map_or(&mut self.others, |key| self.keyed.entry(key).or_default()).push(self.rules.len());
            self.rules.push((selector.clone(), layers.clone(), self.blocks.len()));
        }
        self.blocks.push(block);
    }

    /// About the most rules that have to be tried on one element.
    pub fn most_candidates(&self) -> usize {
        self.others.len() + self.keyed.values().map(Vec::len).max().unwrap_or(0)
    }

    /// What the sheets and its `style` declare for the element, from the weakest to the strongest.
    pub fn declared<'s>(&'s self, node: Node<'s, '_>, top: Option<NodeId>) -> Vec<Declaration<'s>> {
        let mut found = Vec::new();
        if !self.rules.is_empty() {
            let lists = node.ancestors().flat_map(|node| [node.attribute("class"), node.attribute("id")]);
            let keys = lists.flatten().flat_map(str::split_ascii_whitespace);
            let candidates = keys.filter_map(|key| self.keyed.get(key)).flatten().chain(&self.others);
            let (mut caches, steps) = (SelectorCaches::default(), Cell::new(0));
            let rules = candidates.map(|&index| &self.rules[index]);
            let rules = rules.filter(|rule| selector::matches(&rule.0, node, top, &mut caches, &steps));
            let mut rules: Vec<_> = rules.map(|rule| (&rule.1, rule.0.specificity(), rule.2)).collect();
            rules.sort_unstable();
            if steps.get() > SELECTOR_STEPS {
                static SLOW: LazyLock<String> =
                    LazyLock::new(|| format!("selectors that take over {SELECTOR_STEPS} steps to match"));
                found.push(Declaration { name: UNSURE, value: &SLOW, important: false });
            }
            for is_important in [false, true] {
                let all =
                    rules.iter().flat_map(|rule| &self.blocks[rule.2]).filter(|own| own.2 == is_important);
                found.extend(all.map(|(name, value, _)| Declaration {
                    name,
                    value,
                    important: is_important,
                }));
                // Of important declarations, those of an earlier layer win.
                rules.sort_by_key(|rule| Reverse(rule.0));
            }
        }
        found.extend(node.attribute("style").map(syntax::declarations).unwrap_or_default());
        found.sort_by_key(|declaration| declaration.important);
        found
    }

    /// What the element itself is given, as it is written.
    pub fn own<'s>(&'s self, node: Node<'s, '_>, property: &str) -> Option<&'s str> {
        let declared = self.declared(node, None).into_iter().rev().map(|found| (found.name, found.value));
        let found =
            declared.chain(markup::attributes(node)).find(|(name, _)| name.eq_ignore_ascii_case(property));
        found.map(|(_, value)| value.trim())
    }

    /// What the element or its nearest ancestor is given.
    pub fn inherited<'s>(&'s self, node: Node<'s, '_>, property: &str) -> Option<&'s str> {
        let elements = node.ancestors().filter(Node::is_element);
        elements.filter_map(|node| self.own(node, property)).find(|value| *value != "inherit")
    }
}
