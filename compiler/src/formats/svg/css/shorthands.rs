//! The properties that stand for others.

use cssparser::Token;

use super::color;
use super::syntax::{Part, parts, span};
use super::values;

/// Names, and the properties that each sets to its own value.
#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("marker", "marker-start marker-mid marker-end"), ("animation-name", "animation"),
    ("text-decoration-line", "text-decoration"), ("mask-image", "mask"), ("overflow-x overflow-inline", "overflow"),
    ("offset", "offset-path"), ("outline-style", "outline"), ("left top", "inset"),
    ("border-style border-left border-top border-right border-bottom", "border"),
    ("margin-left margin-top", "margin"), ("padding-left padding-top", "padding"),
];

/// Those that a browser also takes after `-webkit-`.
const PREFIXED: &str = "animation animation-name border-radius box-shadow clip-path filter font-feature-settings mask \
                        mask-image opacity text-orientation transform transform-origin writing-mode";

const FONT: &str = "font-style font-variant font-weight font-stretch line-height";

/// Whether a declaration of this name can change a picture.
pub fn is_known(name: &str) -> bool {
    let mut sets = values::property(name).is_some();
    expand(name, "inherit", &mut |_, _| sets = true);
    sets
}

/// Calls `set` with names of properties and their value. `None` if a browser knows the value, and it cannot be drawn.
pub fn expand(name: &str, value: &str, set: &mut dyn FnMut(&str, &str)) -> Option<()> {
    let has = |names: &str, name: &str| names.split(' ').any(|own| own == name);
    let is_keyword = has("inherit initial unset revert", value);
    match name {
        _ if let Some(plain) = name.strip_prefix("-webkit-").filter(|plain| has(PREFIXED, plain)) => {
            set(plain, value);
            return expand(plain, value, set);
        }
        "all" if is_keyword => {
            let is_reset = |name: &&str| !has("direction unicode-bidi xml:space", name);
            values::names().filter(is_reset).for_each(|name| set(name, value));
        }
        "font" if is_keyword => set(&format!("{FONT} font-size font-family"), value),
        "font" if has("caption icon menu message-box small-caption status-bar", value) => return None,
        "font" => font(&parts(value), set),
        "background" if is_keyword => set("background-color background-image", value),
        "background" => {
            let all = parts(value);
            let (colors, rest): (Vec<_>, Vec<_>) =
                all.iter().partition(|part| color::parse(part, "black").is_some());
            let image = rest.iter().find(|part| part.function().is_some() || part.link().is_some());
            set("background-color", colors.last().map_or("transparent", |part| part.text));
            set("background-image", image.map_or("none", |part| part.text));
        }
        "white-space-collapse" => {
            set("white-space", if has("preserve break-spaces", value) { "pre" } else { "normal" })
        }
        _ => ALIASES.iter().filter(|row| has(row.0, name)).for_each(|row| set(row.1, value)),
    }
    Some(())
}

fn font(all: &[Part<'_>], set: &mut dyn FnMut(&str, &str)) {
    let is_size = |part: &Part<'_>| {
        !matches!(part.token, Token::Number { .. }) && values::is_valid("font-size", part.text) == Some(true)
    };
    let Some(at) = all.iter().position(is_size) else { return };
    set(FONT, "normal");
    for word in all[..at].iter().filter(|word| !word.is("normal")) {
        let name = match word.text {
            "italic" | "oblique" => "font-style",
            "small-caps" => "font-variant",
            text if text.ends_with("condensed") || text.ends_with("expanded") => "font-stretch",
            _ => "font-weight",
        };
        set(name, word.text);
    }
    set("font-size", all[at].text);
    match &all[at + 1..] {
        [slash, height, family @ ..] if slash.is("/") => {
            _ = (set("line-height", height.text), set("font-family", span(family)))
        }
        family => set("font-family", span(family)),
    }
}
