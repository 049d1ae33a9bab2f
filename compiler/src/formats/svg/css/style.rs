//! The cascade: the computed properties of one element, where it is drawn.

use std::borrow::Cow;

use cssparser::Token;
use resvg::tiny_skia::Transform;
use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use super::sheet::UNSURE;
use super::shorthands;
use super::syntax::{self, list, parts, span};
use super::values::{self, Kind, Property, Units};
use crate::formats::svg::{Document, markup};

/// The most `var()`s that one value may lead to. Properties that refer to each other run out of them.
const STEPS: usize = 64;

pub struct Style<'s> {
    /// What it inherits from: the element around it, or the `<use>` that copies it.
    pub parent: Option<&'s Style<'s>>,
    pub document: &'s Document<'s>,
    pub node: Node<'s, 's>,
    pub tag: &'s str,
    /// The attributes that set no property.
    pub others: Vec<(&'s str, &'s str)>,
    /// The outermost element of the copy that it is in. Selectors see nothing around that.
    top: Option<NodeId>,
    pub own: Vec<(&'static Property, Cow<'s, str>)>,
    variables: FxHashMap<&'s str, &'s str>,
    /// For its children. Its own percentages are of its parent's view.
    pub units: Units,
    /// From its content to the file's pixels, but for any shift.
    pub stretch: Transform,
    /// The names and the values of what cannot be drawn. An at-rule has no name.
    pub undrawn: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
}

impl<'s> Style<'s> {
    /// `color` is that of the root, unless CSS gives it one.
    pub fn new(
        parent: Option<&'s Self>,
        document: &'s Document<'s>,
        node: Node<'s, 's>,
        color: Option<&'s str>,
    ) -> Self {
        let top = parent.and_then(|parent| if parent.tag == "use" { Some(node.id()) } else { parent.top });
        let declared = document.styles.declared(node, top);
        let variables =
            declared.iter().filter(|found| found.name.starts_with("--") && found.value != "inherit");
        let mut style = Self {
            parent,
            document,
            node,
            tag: markup::tag(node),
            others: Vec::with_capacity(node.attributes().len()),
            top,
            own: Vec::new(),
            variables: variables.map(|found| (found.name, found.value)).collect(),
            units: parent.map_or(Units::new([100.0; 2]), |parent| parent.units),
            stretch: parent.map_or(Transform::identity(), |parent| parent.stretch),
            undrawn: Vec::new(),
            warnings: Vec::new(),
        };
        let has_geometry = markup::has_geometry(style.tag);
        let applies = |property: &&Property| has_geometry || !is_geometry(property);
        let mut all = Vec::new();
        for (name, value) in markup::attributes(node) {
            match values::property(name) {
                // An attribute has a syntax of its own, with no units.
                Some(property) if name == "transform" => style
                    .own
                    .extend(value.parse::<svgtypes::Transform>().is_ok().then_some((property, value.into()))),
                Some(property) if property.is_attribute && applies(&property) => {
                    // A radius that cannot be read is 0, where one that is not given follows the other.
                    all.extend(matches!(name, "rx" | "ry").then_some((property, "0".into())));
                    all.push((property, Cow::from(value.trim())))
                }
                Some(property) if !is_geometry(property) && property.kind != Kind::Transform => {}
                _ => style.others.push((name, value)),
            }
        }
        all.extend(
            color
                .filter(|_| parent.is_none())
                .and_then(|color| Some((values::property("color")?, color.into()))),
        );
        for found in &declared {
            let name = match found.name.bytes().any(|byte| byte.is_ascii_uppercase() || byte == b'\\') {
                true => {
                    syntax::unescaped(found.name).as_deref().unwrap_or(found.name).to_ascii_lowercase().into()
                }
                false => Cow::from(found.name),
            };
            match values::property(&name) {
                Some(property) => all.extend(applies(&property).then(|| (property, found.value.into()))),
                None if name == UNSURE => style.undrawn.push(("", found.value.into())),
                None if name.starts_with("--") => {}
                None => {
                    let whole = matches!(&*name, "font" | "background") && style.is_indirect(found.value);
                    let value = whole.then(|| style.substitute(found.value).unwrap_or_default());
                    let mut set = |names: &str, value: &str| {
                        let properties = names.split(' ').filter_map(values::property).filter(applies);
                        all.extend(properties.map(|property| (property, value.to_owned().into())));
                    };
                    if shorthands::expand(&name, value.as_deref().unwrap_or(found.value), &mut set).is_none()
                    {
                        style.undrawn.push(("font", found.value.into()));
                    }
                }
            }
        }
        if !document.styles.registered.is_empty() {
            let values = all.iter().map(|(_, value)| &**value).chain(style.variables.values().copied());
            let words = values.flat_map(|value| value.split(['(', ')', ',', ' ']));
            let name = words.filter(|word| document.styles.registered.contains(*word)).min();
            style.undrawn.extend(name.map(|name| ("", format!("@property {name}"))));
        }
        // The others may be measured in the font's size, or name the colour, which may depend on the scheme.
        all.sort_by_key(|(property, _)| match property.name {
            "color-scheme" => 0,
            "font-size" | "color" => 1,
            _ => 2,
        });
        all.into_iter().for_each(|(property, value)| style.declare(property, value));
        if parent.is_none() && style.is_dark() && style.own("color").is_none() {
            style.set("color", Some("white".into()));
        }
        style
    }

    /// Sets a property, unless the value is not understood: that leaves the one before it in force.
    fn declare(&mut self, property: &'static Property, mut value: Cow<'s, str>) {
        let (name, around) = (property.name, self.parent);
        if !matches!(property.kind, Kind::PathData | Kind::Families) {
            value = syntax::unescaped(&value).map_or(value, Cow::from);
        }
        let written = (property.kind != Kind::PathData && self.is_indirect(&value)).then(|| value.clone());
        if written.is_some() {
            value = self.substitute(&value).unwrap_or_default().into();
        }
        let is = |word: &str| value.eq_ignore_ascii_case(word);
        let inherited = || around.and_then(|around| around.get(name)).or(property.initial).map(Cow::from);
        let computed = if is("inherit") || is("currentColor") && name == "color" {
            inherited().filter(|_| property.initial.is_none())
        } else if is("initial") {
            property.initial.map(Cow::from)
        } else if is("unset") || is("revert") {
            None
        } else {
            let em = around.map_or(16.0, |around| around.units.em);
            let units = if name == "font-size" { Units { em, ..self.units } } else { self.units };
            let names_color =
                property.kind != Kind::PathData && value.len() >= 12 && value.contains("urrent");
            let current = if names_color { self.get("color").unwrap_or("black") } else { "black" };
            let computed = match &value {
                Cow::Borrowed(value) => values::compute(property, value, units, current),
                Cow::Owned(value) => {
                    values::compute(property, value, units, current).map(|value| value.into_owned().into())
                }
            };
            if computed.as_ref().map_or_else(
                || values::is_advanced(property, &value),
                |value| matches!(property.kind, Kind::Undrawn(_)) && value != "none",
            ) {
                return self.undrawn.push((name, value.into()));
            }
            match written.filter(|_| computed.is_none()) {
                Some(written) if value.is_empty() => self.warnings.push(format!(
                    "`{name}: {written:.80}` has no value; set the custom property, or give a fallback"
                )),
                Some(written) => self
                    .warnings
                    .push(format!("`{name}: {written:.80}` comes to `{value:.80}`, which it cannot be")),
                None if computed.is_none() => return,
                None => {}
            }
            computed.map(|value| match (name, &*value) {
                ("font-weight", "bolder" | "lighter") => {
                    weight(&value, &inherited().unwrap_or_default()).into()
                }
                _ => value,
            })
        };
        self.undrawn.retain(|(other, _)| *other != name);
        self.own.retain(|(other, _)| !std::ptr::eq(*other, property));
        self.own.extend(computed.map(|value| (property, value)));
        if name == "font-size" {
            self.units.em = self.get(name).and_then(|size| size.parse().ok()).unwrap_or(16.0);
            self.units.rem = around.map_or(self.units.em, |around| around.units.rem);
        }
    }

    /// Gives the element a value of its own, or none.
    #[inline]
    pub fn set(&mut self, name: &str, value: Option<Cow<'s, str>>) {
        self.own.retain(|(property, _)| property.name != name);
        self.own.extend(value.and_then(|value| Some((values::property(name)?, value))));
    }

    /// Makes all that it inherits its own, but for references, which stay with the file that makes them.
    pub fn inherit_all(&mut self) {
        let around = self.parent.into_iter().flat_map(Style::chain).flat_map(|holder| &holder.own);
        let mut seen: Vec<_> = self.own.iter().map(|(property, _)| property.name).collect();
        for (property, value) in around.filter(|(property, _)| property.initial.is_some()) {
            if !seen.contains(&property.name) {
                seen.push(property.name);
                self.own.extend((!is_reference(property, value)).then_some((*property, Cow::from(&**value))));
            }
        }
    }

    #[inline]
    pub fn own(&self, name: &str) -> Option<&str> {
        self.own.iter().find(|(property, _)| property.name == name).map(|(_, value)| &**value)
    }

    /// The element's, and then each that it inherits from.
    pub fn chain(&self) -> impl Iterator<Item = &Style<'s>> {
        std::iter::successors(Some(self), |style| style.parent)
    }

    /// The value of a property, inherited if it can be.
    #[inline]
    /// In pixels, a length that it has of its own.
    pub fn length(&self, name: &str) -> Option<f32> {
        self.units.along(None).first_length(self.own(name)?)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let around = self.chain().skip(1).flat_map(|holder| &holder.own);
        let mut inherited = around.filter(|(property, _)| property.initial.is_some());
        self.own(name).or_else(|| Some(&*inherited.find(|(property, _)| property.name == name)?.1))
    }

    /// Whether `value` has a `var()`, or a `light-dark()` of which the dark colour counts.
    fn is_indirect(&self, value: &str) -> bool {
        let ends = |at: usize, name: &str| {
            value.as_bytes()[..at]
                .rchunks(name.len())
                .next()
                .is_some_and(|end| end.eq_ignore_ascii_case(name.as_bytes()))
        };
        let mut brackets = value.bytes().enumerate().filter(|(_, byte)| *byte == b'(');
        brackets.any(|(at, _)| ends(at, "var") || ends(at, "light-dark") && self.is_dark())
    }

    fn is_dark(&self) -> bool {
        self.get("color-scheme").is_some_and(|scheme| scheme.contains("dark") && !scheme.contains("light"))
    }

    /// `value` without those.
    pub fn substitute(&self, value: &str) -> Option<String> {
        self.resolve(value, &mut 0)
    }

    fn resolve(&self, value: &str, steps: &mut usize) -> Option<String> {
        let mut out = String::new();
        for part in parts(value) {
            if part.function().is_some_and(|name| name == "var") {
                *steps += 1;
                let inner = parts(part.inner);
                let name = inner.first().filter(|_| *steps <= STEPS)?.text;
                let found = self.chain().find_map(|holder| Some((holder, *holder.variables.get(name)?)));
                let own = found
                    .filter(|(_, value)| *value != "initial")
                    .and_then(|(holder, value)| holder.resolve(value, steps));
                out += &own.or_else(|| self.resolve(span(inner.get(2..)?), steps))?;
            } else if part.function().is_some_and(|name| name == "light-dark") && self.is_dark() {
                out += &self.resolve(span(list(&parts(part.inner)).nth(1)?), steps)?;
            } else if self.is_indirect(part.inner) && !matches!(part.token, Token::CurlyBracketBlock) {
                out.extend([part.text.split_inclusive('(').next()?, &self.resolve(part.inner, steps)?, ")"]);
            } else {
                out += part.text;
            }
            out.push(' ');
        }
        out.pop();
        Some(out)
    }
}

/// Whether it is an attribute of every element, and a property only of shapes.
pub fn is_geometry(property: &Property) -> bool {
    matches!(property.kind, Kind::Lengths(_, Some(_)) | Kind::PathData) || property.name == "r"
}

/// Whether a value is a paint or a marker that leads to an element.
pub fn is_reference(property: &Property, value: &str) -> bool {
    property.initial.is_some() && matches!(property.kind, Kind::Paint | Kind::Link) && value.contains('(')
}

/// The weight that is `bolder` or `lighter` than the one `around` it.
fn weight(change: &str, around: &str) -> &'static str {
    match (change, around.parse::<f32>().unwrap_or(if around == "bold" { 700.0 } else { 400.0 })) {
        ("bolder", ..350.0) | ("lighter", 550.0..750.0) => "400",
        ("bolder", ..550.0) | ("lighter", 750.0..) => "700",
        ("bolder", _) => "900",
        _ => "100",
    }
}
