//! Says what a browser would do to an element, and usvg would not.

use roxmltree::Node;

use super::Writer;
use crate::faults::Level;
use crate::formats::svg::css::Style;
use crate::formats::svg::css::values::{self, Effect, Kind};
use crate::formats::svg::{filters, geometry, html, markup};

const EXPORT: &str = "export it from an editor, as plain SVG";

impl Writer<'_> {
    pub(super) fn report(&mut self, style: &Style<'_>) {
        let animated =
            is_animated(style).then_some("its animations are not run, so it is drawn as an editor shows it");
        for warning in style.warnings.iter().map(String::as_str).chain(animated) {
            self.loader.cx.note(Level::Warning, style.document.path, warning);
        }
        let undrawn = style.undrawn.iter().map(|(name, value)| (*name, value.as_str()));
        let own = style.own.iter().map(|(property, value)| (property.name, &**value));
        let misplaced = own.filter(|(name, value)| is_misplaced(style, name, value));
        for (name, value) in undrawn.filter(|(name, _)| is_felt(style, name)).chain(misplaced) {
            match name {
                "" => self.lack(style, format_args!("is styled by `{value:.60}`"), EXPORT),
                _ => self.lack(style, format_args!("has `{name}: {value:.60}`"), EXPORT),
            };
        }
        if style.tag == "filter" && markup::href(style.node).is_some() {
            self.lack(style, "takes after another filter", "copy that filter's content into it");
        } else if let Some(name) = filters::odd_attribute(style.tag, style.node) {
            self.lack(
                style,
                format_args!("has a `{name}` with a side missing"),
                "correct it, or remove the filter",
            );
        } else if let Some(input) =
            style.tag.starts_with("fe").then(|| filters::lacking_input(style.node)).flatten()
        {
            let help = "in Figma, remove the background blur; in Inkscape, use a blend mode or Edit > Make a Bitmap Copy";
            self.lack(style, format_args!("takes the filter input `{input}`"), help);
        }
    }
}

/// Whether a browser would change the element by itself, with no click. The root answers for the animations
/// that name their element.
fn is_animated(style: &Style<'_>) -> bool {
    let starts = |node: Node<'_, '_>| {
        let is_timed =
            |list: &str| list.split(';').any(|begin| !begin.trim().starts_with(char::is_alphabetic));
        markup::is_animation(markup::tag(node)) && node.attribute("begin").is_none_or(is_timed)
    };
    let names_one = |node: Node<'_, '_>| starts(node) && markup::href(node).is_some();
    style.own("animation").is_some_and(|value| !value.starts_with("none"))
        || style.document.has_animations
            && (style.node.children().any(starts)
                || style.parent.is_none() && style.node.descendants().any(names_one))
}

/// Whether a property whose value cannot be drawn has an effect on the element.
fn is_felt(style: &Style<'_>, name: &str) -> bool {
    let has_letters = || !html::letters(style.node).is_empty();
    let is = |name: &str, starts: &[&str]| {
        style.get(name).is_some_and(|value| starts.iter().any(|start| value.contains(start)))
    };
    match (name, values::property(name).map(|property| property.kind)) {
        ("text-orientation", _) => {
            (is("writing-mode", &["vertical", "tb-"]) || style.get("writing-mode") == Some("tb"))
                && has_letters()
        }
        ("text-decoration-style" | "text-decoration-thickness", _) => {
            is("text-decoration", &["line"]) && has_letters()
        }
        ("inset", _) => style.parent.is_none() && style.document.styles.own(style.node, "position").is_some(),
        ("block-size", _) => markup::has_geometry(style.tag),
        ("background-color", _) | (_, Some(Kind::Undrawn(Effect::Root))) => style.parent.is_none(),
        (_, Some(Kind::Undrawn(Effect::Letters))) => has_letters(),
        _ if ["font", "text-", "writing-"].iter().any(|start| name.starts_with(start)) => has_letters(),
        _ => true,
    }
}

/// Whether usvg passes over this property on this element, or takes it in another way.
fn is_misplaced(style: &Style<'_>, name: &str, value: &str) -> bool {
    let is_scaled = || {
        let mut root = Style::new(None, style.document, style.node, None);
        super::placing::enter(&mut root, "svg");
        geometry::stretch(root.stretch).iter().any(|scale| (scale - 1.0).abs() > 0.01)
    };
    let leads = || markup::urls(value).any(|link| style.document.by_link(link).is_some());
    match (style.tag, name) {
        ("tspan" | "textPath" | "marker", "clip-path" | "filter" | "mask") => leads(),
        ("tspan" | "textPath", "mix-blend-mode") => value != "normal",
        ("marker", "opacity") => value.parse() != Ok(1.0),
        ("text", "baseline-shift") => {
            value != "baseline" && value.trim_end_matches(['%', 'p', 'x']).parse() != Ok(0.0)
        }
        ("svg", "clip-path" | "filter" | "mask") => style.parent.is_none() && leads() && is_scaled(),
        _ => false,
    }
}
