//! The style sheets of a document, and the declarations that they give an element.

use cssparser::Token;
use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;
use selectors::matching::SelectorCaches;
use selectors::parser::Component;

use super::selector::{self, Selector, Selectors};
use super::syntax::{self, Declaration, Part, holds, list, parts, span};
use super::values::{self, Units};
use crate::faults::Fault;
use crate::formats::svg::markup;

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
    css.extend(is_conditional.then(|| format!("@media {media}{{")));
    // Only rules with no block may come before an import.
    while let [first, ..] = rest
        && matches!(first.token, Token::AtKeyword(_))
    {
        let end = rest.iter().position(|part| part.is(";") || part.is_block()).unwrap_or(rest.len());
        match &rest[..end] {
            _ if rest.get(end).is_some_and(Part::is_block) => break,
            [_, link, media @ ..] if first.is("@import") => {
                let start =
                    media.iter().take_while(|part| part.is("layer") || part.function().is_some()).count();
                import(css, &link.link().unwrap_or_default(), span(&media[start..]))?
            }
            rule => css.extend([span(rule), ";"]),
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    // The end of a sheet closes its last block.
    for rule in rest.split_inclusive(Part::is_block) {
        let Some((block, prelude)) = rule.split_last().filter(|(last, _)| last.is_block()) else { break };
        css.extend([span(prelude), "{", block.inner, "}\n"]);
    }
    css.extend(is_conditional.then_some("}"));
    Ok(())
}

/// Looks up the declarations of elements.
#[derive(Default)]
pub struct Styles {
    /// Each with the rank of its layer, and its place in `blocks`.
    rules: Vec<(Selector, usize, usize)>,
    /// Names and values, and whether they are important.
    blocks: Vec<Vec<(String, String, bool)>>,
    /// The rules that can only match in or on an element with some class or id, by that name.
    keyed: FxHashMap<String, Vec<usize>>,
    others: Vec<usize>,
    layers: FxHashMap<String, usize>,
    screen: [f32; 2],
    /// What is in the braces of each `@font-face`.
    pub font_faces: Vec<String>,
}

impl Styles {
    /// Media conditions are those of a light screen of the size `screen`.
    pub fn new(css: &str, screen: [f32; 2]) -> Self {
        let mut styles = Self { screen, ..Self::default() };
        styles.block(css, None, usize::MAX);
        styles
    }

    fn block(&mut self, text: &str, outer: Option<&Selectors>, layer: usize) {
        let (parts, mut own) = (parts(text), Vec::new());
        let mut start = 0;
        for (at, part) in parts.iter().enumerate() {
            let before = &parts[start..at];
            let is_at_rule = matches!(parts[start].token, Token::AtKeyword(_));
            if part.is_block() {
                self.add(outer, layer, std::mem::take(&mut own));
                self.rule(before, part.inner, outer, layer);
            } else if part.is(";") && is_at_rule {
                self.rule(before, "", outer, layer);
            } else if outer.is_some() && (part.is(";") || at + 1 == parts.len()) {
                let found = syntax::declaration(if part.is(";") { before } else { &parts[start..] });
                own.extend(found.map(|found| (found.name.into(), found.value.into(), found.important)));
            } else {
                continue;
            }
            start = at + 1;
        }
        self.add(outer, layer, own);
    }

    fn rule(&mut self, prelude: &[Part<'_>], body: &str, outer: Option<&Selectors>, mut layer: usize) {
        let applies = match prelude {
            [name, queries @ ..] if name.is("@media") => {
                queries.is_empty() || list(queries).any(|query| holds(query, &|term| self.is_true(term)))
            }
            [name, condition @ ..] if name.is("@supports") => holds(condition, &|term| {
                syntax::declaration(term).is_none_or(|term| {
                    !term.name.starts_with("-m") && values::is_valid(term.name, term.value) != Some(false)
                })
            }),
            [name] if name.is("@font-face") => return self.font_faces.push(body.into()),
            [name, layers @ ..] if name.is("@layer") => {
                for name in list(layers) {
                    let next = self.layers.len();
                    layer = *self.layers.entry(span(name).into()).or_insert(next);
                }
                true
            }
            _ => {
                let Some(selectors) = selector::parse(span(prelude), outer) else { return };
                return self.block(body, Some(&selectors), layer);
            }
        };
        if applies {
            self.block(body, outer, layer);
        }
    }

    /// Whether a media type or feature is the screen's.
    fn is_true(&self, term: &[Part<'_>]) -> bool {
        const WORDS: &str = "all screen color hover pointer prefers-color-scheme prefers-color-scheme:light \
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

    fn add(&mut self, selectors: Option<&Selectors>, layer: usize, block: Vec<(String, String, bool)>) {
        let Some(selectors) = selectors.filter(|_| !block.is_empty()) else { return };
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
            self.rules.push((selector.clone(), layer, self.blocks.len()));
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
            let mut caches = SelectorCaches::default();
            let rules = candidates.map(|&index| &self.rules[index]);
            let rules = rules.filter(|rule| selector::matches(&rule.0, node, top, &mut caches));
            let mut rules: Vec<_> = rules.map(|rule| (rule.1, rule.0.specificity(), rule.2)).collect();
            rules.sort_unstable();
            let all = rules.iter().flat_map(|rule| &self.blocks[rule.2]);
            found.extend(all.map(|(name, value, important)| Declaration {
                name,
                value,
                important: *important,
            }));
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
