//! Matches a style sheet against the elements of a document.

use std::cell::Cell;

use roxmltree::Node;
use rustc_hash::FxHashMap;
use simplecss::{AttributeOperator, Declaration, PseudoClass, StyleSheet};

use super::markup;
use crate::limits::CSS_STEPS;

/// An attribute that only the root has. It stands for `:root`, which simplecss cannot read.
pub const ROOT: &str = "deckle-root";

/// A class or an id, as the attribute's name and a value.
type Key<'a> = (&'static str, &'a str);

/// Looks up the CSS properties of elements.
pub struct Styles<'a> {
    sheet: StyleSheet<'a>,
    /// The rules that can only match in or on an element with some class or id, by the hash of that.
    keyed: FxHashMap<u64, Vec<usize>>,
    others: Vec<usize>,
    /// The elements that the selector being matched has visited. It stays past the limit once it is.
    steps: Cell<usize>,
}

impl<'a> Styles<'a> {
    pub fn new(css: &'a str) -> Self {
        let mut styles =
            Self { sheet: parse(css), keyed: FxHashMap::default(), others: Vec::new(), steps: Cell::new(0) };
        for (index, rule) in styles.sheet.rules.iter().enumerate() {
            let key = Cell::new(None);
            rule.selector.matches(&Probe(&key));
            key.get()
                .filter(|&key| key != UNKEYED)
                .map_or(&mut styles.others, |key| styles.keyed.entry(key).or_default())
                .push(index);
        }
        styles
    }

    /// About the most rules that have to be tried on one element.
    pub fn most_candidates(&self) -> usize {
        self.others.len() + self.keyed.values().map(Vec::len).max().unwrap_or(0)
    }

    /// Whether a selector has taken too many steps, after which none matches through an ancestor.
    pub fn has_given_up(&self) -> bool {
        self.steps.get() > CSS_STEPS
    }

    /// What the sheet declares for the element, from the weakest rule to the strongest.
    pub fn declared(&self, node: Node<'_, '_>) -> impl DoubleEndedIterator<Item = &Declaration<'a>> {
        let mut rules = self.others.clone();
        for holder in node.ancestors().take_while(|_| !self.keyed.is_empty()) {
            let classes = holder.attribute("class").into_iter().flat_map(|list| list.split(' '));
            let keys =
                classes.map(|class| ("class", class)).chain(holder.attribute("id").map(|id| ("id", id)));
            rules.extend(keys.filter_map(|key| self.keyed.get(&hash(key))).flatten());
        }
        rules.sort_unstable();
        rules.dedup();
        rules.retain(|&index| {
            if !self.has_given_up() {
                self.steps.set(0);
            }
            self.sheet.rules[index].selector.matches(&Selectable(node, &self.steps))
        });
        rules.into_iter().flat_map(|index| &self.sheet.rules[index].declarations)
    }

    /// What the element itself is given, by its `style`, a sheet or an attribute.
    pub fn own(&self, node: Node<'a, '_>, property: &str) -> Option<&'a str> {
        let inline = markup::declarations(node.attribute("style").unwrap_or_default());
        let sheet = self.declared(node).rev().map(|found| (found.name, found.value));
        let found =
            inline.rev().chain(sheet).chain(markup::attributes(node)).find(|(name, _)| *name == property);
        found.map(|(_, value)| value.trim_end_matches("!important").trim())
    }

    /// What the element or its nearest ancestor is given.
    pub fn inherited(&self, node: Node<'a, '_>, property: &str) -> Option<&'a str> {
        let elements = node.ancestors().filter(Node::is_element);
        elements.filter_map(|node| self.own(node, property)).find(|value| *value != "inherit")
    }
}

/// Parses each rule by itself, since simplecss takes time by the square of the text that it is given.
fn parse(css: &str) -> StyleSheet<'_> {
    let (mut rules, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, brace) in css.match_indices(['{', '}']) {
        depth = if brace == "{" { depth + 1 } else { depth.saturating_sub(1) };
        if depth == 0 {
            rules.extend(StyleSheet::parse(&css[start..=at]).rules);
            start = at + 1;
        }
    }
    rules.extend(StyleSheet::parse(&css[start..]).rules);
    rules.sort_by_cached_key(|rule| rule.selector.specificity());
    StyleSheet { rules }
}

fn hash(key: Key<'_>) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, key)
}

/// Passes every test, and notes the first class or id that a selector asks of it or of its ancestors.
struct Probe<'c>(&'c Cell<Option<u64>>);

impl simplecss::Element for Probe<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.get().is_none().then_some(Self(self.0))
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.set(self.0.get().or(Some(UNKEYED)));
        None
    }

    fn has_local_name(&self, _: &str) -> bool {
        true
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        let key = match (name, operator) {
            ("class", AttributeOperator::Contains(class)) => ("class", class),
            ("id", AttributeOperator::Matches(id)) => ("id", id),
            _ => return true,
        };
        self.0.set(self.0.get().or(Some(hash(key))));
        true
    }

    fn pseudo_class_matches(&self, _: PseudoClass<'_>) -> bool {
        true
    }
}

/// What a [`Probe`] notes if it is asked for a sibling first. It ends the search.
const UNKEYED: u64 = 0;

/// An element, and the count of the steps that led to it.
struct Selectable<'a, 't>(Node<'a, 't>, &'a Cell<usize>);

impl simplecss::Element for Selectable<'_, '_> {
    fn parent_element(&self) -> Option<Self> {
        self.1.set(self.1.get().saturating_add(1));
        self.0.parent_element().filter(|_| self.1.get() <= CSS_STEPS).map(|parent| Self(parent, self.1))
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(|sibling| Self(sibling, self.1))
    }

    fn has_local_name(&self, name: &str) -> bool {
        markup::tag(self.0) == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        self.0.attribute(name).is_some_and(|value| operator.matches(value))
            || name == ROOT && self.0.parent_element().is_none()
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}
