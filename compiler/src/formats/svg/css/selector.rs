//! What the `selectors` crate has to know of an XML document that nobody points at or clicks.

use std::cell::Cell;
use std::fmt;

use cssparser::{ParseError, ToCss};
use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::context::{MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode};
use selectors::matching::{ElementSelectorFlags, MatchingContext, SelectorCaches};
use selectors::parser::{self, ParseRelative, SelectorParseErrorKind};
use selectors::{OpaqueElement, SelectorList};

use crate::formats::svg::markup::NAMESPACE;
use crate::limits::SELECTOR_STEPS;

pub type Selector = parser::Selector<Xml>;
pub type Selectors = SelectorList<Xml>;

/// By their prefixes. The default one has none.
#[derive(Default)]
pub struct Namespaces(pub FxHashMap<String, Name>);

/// The pseudo-classes that a browser knows and the `selectors` crate does not. Any other voids its rule.
const STATES: &str = "active any-link autofill checked default defined dir disabled enabled focus focus-visible \
    focus-within fullscreen hover in-range indeterminate invalid lang link modal open optional out-of-range \
    placeholder-shown popover-open read-only read-write required state target valid visited";

fn state(name: &str, argument: &str) -> Parsed {
    let is_known = STATES.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    is_known.then(|| Name(format!("{name} {argument}").to_ascii_lowercase())).ok_or_else(unknown)
}

fn unknown() -> ParseError<SelectorParseErrorKind> {
    ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement)
}

/// The selectors in `text`, for a rule that may be nested in another.
pub fn parse(text: &str, outer: Option<&Selectors>, namespaces: &Namespaces) -> Option<Selectors> {
    let relative = if outer.is_some() { ParseRelative::ForNesting } else { ParseRelative::No };
    let list = Selectors::parse(namespaces, &mut cssparser::Parser::new(text), relative).ok()?;
    Some(outer.map(|outer| list.replace_parent_selector(outer)).unwrap_or(list))
}

/// `top` is an element that counts as having no parent and no siblings. So does each, once there have been too many
/// `steps` from one element to another.
pub fn matches(
    selector: &Selector,
    node: Node<'_, '_>,
    top: Option<NodeId>,
    caches: &mut SelectorCaches,
    steps: &Cell<usize>,
) -> bool {
    let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
    let mut context =
        MatchingContext::new(MatchingMode::Normal, None, caches, QuirksMode::NoQuirks, flags, invalidation);
    selectors::matching::matches_selector(selector, 0, None, Element(node, top, steps), &mut context)
}

#[derive(Clone, Debug)]
pub struct Xml;

/// Any word of a selector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name(pub String);

#[derive(Clone, Copy, Debug)]
struct Element<'a, 't>(Node<'a, 't>, Option<NodeId>, &'a Cell<usize>);

impl<'a, 't> Element<'a, 't> {
    fn around(self, other: Option<Node<'a, 't>>) -> Option<Self> {
        self.step(other.filter(|_| self.1 != Some(self.0.id())))
    }

    fn step(self, other: Option<Node<'a, 't>>) -> Option<Self> {
        self.2.update(|steps| steps + 1);
        other.filter(|_| self.2.get() <= SELECTOR_STEPS).map(|other| Self(other, self.1, self.2))
    }

    /// Whether it has one of the [`STATES`].
    fn is_in(self, state: &str) -> bool {
        let mut attributes = self.0.ancestors().flat_map(|node| node.attributes());
        match state.split_once(' ') {
            Some(("lang", wanted)) => attributes.find(|own| own.name() == "lang").is_some_and(|own| {
                format!("{}-", own.value().to_ascii_lowercase()).starts_with(&format!("{wanted}-"))
            }),
            _ => matches!(state, "defined " | "dir ltr"),
        }
    }
}

type Parsed = Result<Name, ParseError<SelectorParseErrorKind>>;

#[rustfmt::skip]
mod traits {
    use super::*;

    impl From<&str> for Name { fn from(name: &str) -> Self { Self(name.into()) } }
    impl AsRef<str> for Name { fn as_ref(&self) -> &str { &self.0 } }
    impl ToCss for Name { fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result { out.write_str(&self.0) } }
    // Only Bloom filters ask for it, and none is used.
    impl precomputed_hash::PrecomputedHash for Name { fn precomputed_hash(&self) -> u32 { 0 } }
    impl parser::PseudoElement for Name {}
    impl parser::NonTSPseudoClass for Name {
        fn is_active_or_hover(&self) -> bool { false }
        fn is_user_action_state(&self) -> bool { false }
    }

    impl parser::SelectorImpl for Xml {
        type ExtraMatchingData<'a> = ();
        type AttrValue = Name; type Identifier = Name; type LocalName = Name; type BorrowedLocalName = Name;
        type NamespaceUrl = Name; type NamespacePrefix = Name; type BorrowedNamespaceUrl = Name;
        type NonTSPseudoClass = Name; type PseudoElement = Name;
    }

    impl parser::Parser<'_> for Namespaces {
        type Impl = Xml;
        type Error = SelectorParseErrorKind;
        fn parse_nth_child_of(&self) -> bool { true }
        fn parse_is_and_where(&self) -> bool { true }
        fn parse_has(&self) -> bool { true }
        fn parse_host(&self) -> bool { true }
        fn parse_parent_selector(&self) -> bool { true }
        fn parse_non_ts_pseudo_class(&self, name: &str) -> Parsed { state(name, "") }
        fn parse_non_ts_functional_pseudo_class(&self, name: &str, rest: &mut cssparser::Parser<'_>, _: bool) -> Parsed {
            let start = rest.position();
            while rest.next().is_ok() {}
            state(name, rest.slice_from(start).trim())
        }
        fn parse_pseudo_element(&self, name: &str) -> Parsed { if name.starts_with("-m") { Err(unknown()) } else { Ok(name.into()) } }
        fn default_namespace(&self) -> Option<Name> { self.0.get("").cloned() }
        fn namespace_for_prefix(&self, prefix: &Name) -> Option<Name> { self.0.get(&prefix.0).cloned() }
    }

    impl selectors::Element for Element<'_, '_> {
        type Impl = Xml;
        fn opaque(&self) -> OpaqueElement {
            let number = std::num::NonZero::<usize>::MIN.saturating_add(self.0.id().get_usize());
            OpaqueElement::from_ptr(std::ptr::NonNull::without_provenance(number))
        }
        fn parent_element(&self) -> Option<Self> { self.around(self.0.parent_element()) }
        fn prev_sibling_element(&self) -> Option<Self> { self.around(self.0.prev_sibling_element()) }
        fn next_sibling_element(&self) -> Option<Self> { self.around(self.0.next_sibling_element()) }
        fn first_element_child(&self) -> Option<Self> { self.step(self.0.first_element_child()) }
        fn is_root(&self) -> bool { self.0.parent_element().is_none() }
        fn is_empty(&self) -> bool { !self.0.has_children() }
        fn is_same_type(&self, other: &Self) -> bool { self.0.tag_name() == other.0.tag_name() }
        fn has_local_name(&self, name: &Name) -> bool { self.0.tag_name().name() == name.0 }
        fn has_namespace(&self, name: &Name) -> bool { self.0.tag_name().namespace().unwrap_or(NAMESPACE) == name.0 }
        fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool { self.0.attribute("id") == Some(&id.0) }
        fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
            self.0.attribute("class").is_some_and(|list| list.split_ascii_whitespace().any(|class| class == name.0))
        }
        fn attr_matches(&self, _: &NamespaceConstraint<&Name>, name: &Name, test: &AttrSelectorOperation<&Name>) -> bool {
            self.0.attributes().any(|attribute| attribute.name() == name.0 && test.eval_str(attribute.value()))
        }
        fn match_non_ts_pseudo_class(&self, state: &Name, _: &mut MatchingContext<'_, Xml>) -> bool { self.is_in(&state.0) }
        fn match_pseudo_element(&self, _: &Name, _: &mut MatchingContext<'_, Xml>) -> bool { false }
        fn parent_node_is_shadow_root(&self) -> bool { false }
        fn containing_shadow_host(&self) -> Option<Self> { None }
        fn is_pseudo_element(&self) -> bool { false }
        fn is_html_element_in_html_document(&self) -> bool { false }
        fn is_html_slot_element(&self) -> bool { false }
        fn is_link(&self) -> bool { false }
        fn is_part(&self, _: &Name) -> bool { false }
        fn imported_part(&self, _: &Name) -> Option<Name> { None }
        fn has_custom_state(&self, _: &Name) -> bool { false }
        fn apply_selector_flags(&self, _: ElementSelectorFlags) {}
        fn add_element_unique_hashes(&self, _: &mut selectors::bloom::BloomFilter) -> bool { false }
    }
}
