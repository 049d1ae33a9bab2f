//! The properties that can change a picture, and their values as usvg reads them.

use std::borrow::Cow;
use std::sync::LazyLock;

use cssparser::Token;
use rustc_hash::FxHashMap;

use super::syntax::{Part, list, parts, span};
use super::{color, transform};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A colour, or a link with a colour to fall back on.
    Paint,
    Color,
    /// Lengths, or one of these words. A percentage is of this axis, or of the diagonal.
    Lengths(&'static str, Option<usize>),
    Number,
    Words(&'static str),
    Link,
    Filters,
    Transform,
    Origin,
    PathData,
    FontSize,
    FontWeight,
    Families,
    /// Handed on as it is.
    Any,
    /// Only the initial value can be drawn.
    Undrawn,
}

pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    /// There is one if the property is inherited.
    pub initial: Option<&'static str>,
    /// Whether an attribute of this name sets it.
    pub is_attribute: bool,
}

const BLENDS: &str = "normal multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light \
                      difference exclusion hue saturation color luminosity plus-lighter";

/// Names, their kind, and their initial value if they are inherited. A `*` marks those that are no attribute.
#[rustfmt::skip]
const PROPERTIES: &[(&str, Kind, &str)] = {
    use Kind::*;
    &[
        ("fill", Paint, "black"), ("stroke", Paint, "none"), ("color", Color, "black"),
        ("stop-color flood-color lighting-color *background-color", Color, ""),
        ("fill-opacity stroke-opacity", Number, "1"), ("opacity stop-opacity flood-opacity", Number, ""),
        ("fill-rule clip-rule", Words("nonzero evenodd"), "nonzero"),
        ("stroke-width", Lengths("", None), "1"), ("stroke-miterlimit", Number, "4"),
        ("stroke-dashoffset", Lengths("", None), "0"), ("stroke-dasharray", Lengths("none", None), "none"),
        ("stroke-linecap", Words("butt round square"), "butt"),
        ("stroke-linejoin", Words("miter miter-clip round bevel"), "miter"),
        ("paint-order", Any, "normal"), ("*animation", Any, ""), ("vector-effect", Words("none non-scaling-stroke"), ""),
        ("marker-start marker-mid marker-end", Link, "none"), ("clip-path mask", Link, ""), ("filter", Filters, ""),
        ("mask-type", Words("luminance alpha"), ""), ("*mix-blend-mode", Words(BLENDS), ""),
        ("*isolation", Words("auto isolate"), ""), ("enable-background", Any, ""),
        ("display", Words("none inline block inline-block flex inline-flex grid table list-item flow-root contents"), ""),
        ("visibility", Words("visible hidden collapse"), "visible"),
        ("overflow", Words("visible hidden scroll auto clip"), ""),
        ("color-interpolation", Words("sRGB linearRGB auto"), "sRGB"),
        ("color-interpolation-filters", Words("sRGB linearRGB auto"), "linearRGB"),
        ("shape-rendering", Words("auto optimizeSpeed crispEdges geometricPrecision"), "auto"),
        ("image-rendering", Words("auto optimizeSpeed optimizeQuality smooth crisp-edges pixelated"), "auto"),
        ("text-rendering", Words("auto optimizeSpeed optimizeLegibility geometricPrecision"), "auto"),
        ("transform *translate *rotate *scale", Transform, ""), ("transform-origin", Origin, ""),
        ("*transform-box", Words("view-box fill-box stroke-box content-box border-box"), ""),
        ("x cx rx width", Lengths("auto", Some(0)), ""), ("y cy ry height", Lengths("auto", Some(1)), ""),
        ("r", Lengths("", None), ""), ("d", PathData, ""),
        ("font-size", FontSize, "16"), ("font-weight", FontWeight, "400"), ("font-family", Families, "sans-serif"),
        ("font-style font-stretch font-variant *font-variation-settings *font-feature-settings \
          *font-variant-caps *font-variant-numeric *font-variant-ligatures *font-variant-position \
          *font-variant-east-asian *font-variant-emoji *white-space *line-height *color-scheme", Any, "normal"),
        ("letter-spacing word-spacing", Lengths("normal", None), "normal"),
        ("*font-synthesis", Any, "weight style small-caps"),
        ("*font-kerning *font-optical-sizing kerning dominant-baseline", Any, "auto"),
        ("text-anchor", Words("start middle end"), "start"), ("*text-align", Any, "start"),
        ("direction", Words("ltr rtl"), "ltr"), ("writing-mode", Any, "horizontal-tb"),
        ("*text-transform", Any, "none"), ("xml:space", Any, "default"),
        ("text-decoration baseline-shift alignment-baseline unicode-bidi *shape-inside *shape-subtract \
          *shape-padding *inline-size", Any, ""),
        ("*backdrop-filter *offset-path *text-shadow *mask-mode *outline *text-orientation", Undrawn, ""),
    ]
};

/// The functions that a browser knows, which a value that cannot be read here must not lose in silence.
const ADVANCED: &str = "circle ellipse inset polygon path rect xywh shape linear-gradient radial-gradient \
                        conic-gradient perspective rotate3d color-mix";

pub fn property(name: &str) -> Option<&'static Property> {
    static BY_NAME: LazyLock<FxHashMap<&str, Property>> = LazyLock::new(|| {
        let rows =
            PROPERTIES.iter().flat_map(|row| row.0.split(' ').map(move |marked| (marked, row.1, row.2)));
        let property = |(marked, kind, initial): (&'static str, _, &'static str)| {
            let (name, initial) =
                (marked.trim_start_matches('*'), Some(initial).filter(|value| !value.is_empty()));
            (name, Property { name, kind, initial, is_attribute: name == marked })
        };
        rows.map(property).collect()
    });
    BY_NAME.get(name)
}

/// Whether a property can have this value; `None` if the property is not known.
pub fn is_valid(name: &str, value: &str) -> Option<bool> {
    Some(compute(property(name)?, value, Units::new([1.0; 2]), "black").is_some())
}

/// Whether a browser may draw a value that [`compute`] refuses.
pub fn is_advanced(property: &Property, value: &str) -> bool {
    let is_advanced = |part: &Part<'_>| {
        let has_sums = matches!(property.kind, Kind::Paint | Kind::Color)
            && (part.inner.contains("calc(") || part.inner.contains("from "));
        has_sums || part.function().is_some_and(|name| ADVANCED.split(' ').any(|known| known == name))
    };
    parts(value).iter().any(is_advanced)
}

/// `None` if the value is not understood. `current` is the value of `currentColor`.
pub fn compute<'v>(property: &Property, value: &'v str, units: Units, current: &str) -> Option<Cow<'v, str>> {
    let word =
        |words: &'static str| words.split(' ').find(|word| word.eq_ignore_ascii_case(value)).map(Cow::from);
    let is_number = || value.parse::<f32>().is_ok_and(f32::is_finite) && !value.ends_with('.');
    // Most values need no tokens.
    match property.kind {
        _ if value.is_empty() => return None,
        Kind::Words(words) => return word(words),
        Kind::Undrawn
            if value.split(' ').any(|word| word == "none")
                || word("0 0px blur(0px) match-source luminance mixed").is_some() =>
        {
            return Some("none".into());
        }
        Kind::Undrawn => return Some(value.into()),
        _ if property.name == "stroke-width" && value.starts_with('-') => return None,
        Kind::Any if property.name == "paint-order" => return Some(value.to_ascii_lowercase().into()),
        Kind::Any => return Some(value.into()),
        Kind::Lengths(..) | Kind::Number if is_number() => return Some(value.into()),
        Kind::Paint | Kind::Color if matches!(value.as_bytes(), [b'#', digits @ ..] if matches!(digits.len(), 3 | 6) && digits.iter().all(u8::is_ascii_hexdigit)) =>
        {
            return Some(value.into());
        }
        Kind::Paint | Kind::Link | Kind::Filters | Kind::PathData if value.eq_ignore_ascii_case("none") => {
            return Some("none".into());
        }
        Kind::PathData if !value.starts_with("path(") => return Some(value.into()),
        _ => {}
    }
    let all = parts(value);
    let color = |color: &[Part<'_>]| match color {
        [only] if only.is("currentColor") && property.name != "color" => Some("currentColor".into()),
        // Inkscape follows a colour with its value in a profile for print.
        [first] | [first, Part { token: Token::Function(_), .. }] => {
            let write = if property.name == "stop-color" && color::has_own_space(first) {
                color::oklab
            } else {
                color::hex
            };
            color::parse(first, current).map(write)
        }
        _ => None,
    };
    Some(match (property.kind, &all[..]) {
        (Kind::Paint, [link, rest @ ..]) if link.link().is_some() && !link.text.starts_with(['"', '\'']) => {
            format!("{} {}", link.text, color(rest).as_deref().unwrap_or("none")).into()
        }
        (Kind::Paint, _) => word("context-fill context-stroke").or_else(|| color(&all).map(Cow::from))?,
        (Kind::Color, _) => color(&all)?.into(),
        (Kind::Link, [link, ..]) => link.link().and(Some(link.text))?.into(),
        (Kind::Number, [number]) => Units { whole: 1.0, ..units }.number(number)?.to_string().into(),
        (Kind::Lengths(words, _), [_]) if let Some(word) = word(words) => word,
        (Kind::Lengths(_, axis), _) if all.len() == 1 || property.name == "stroke-dasharray" => {
            let lengths = all.iter().filter(|part| !part.is(",")).map(|part| match part.token {
                Token::Percentage { .. } => Some(part.text.into()),
                _ => Some(units.along(axis).length(part, true)?.to_string()),
            });
            lengths.collect::<Option<Vec<String>>>()?.join(" ").into()
        }
        (Kind::FontSize, [size]) => {
            let named = [
                ("xx-small", 9.0),
                ("x-small", 10.0),
                ("small", 13.0),
                ("medium", 16.0),
                ("large", 18.0),
                ("x-large", 24.0),
                ("xx-large", 32.0),
                ("xxx-large", 48.0),
                ("smaller", units.em / 1.2),
                ("larger", units.em * 1.2),
            ];
            let named = named.iter().find(|(name, _)| size.is(name)).map(|(_, size)| *size);
            named
                .or(Units { whole: units.em, ..units }.length(size, true))
                .filter(|size| *size >= 0.0)?
                .to_string()
                .into()
        }
        (Kind::FontWeight, _) => word("normal bold bolder lighter").or(is_number().then_some(value.into()))?,
        (Kind::Families, _) => list(&all).filter_map(family).collect::<Vec<_>>().join(",").into(),
        (Kind::PathData, [path]) => parts(path.inner).last()?.link()?.into(),
        (Kind::Origin, _) => transform::position(&all, units, [1.0; 2]).and(Some(value))?.into(),
        (Kind::Transform, _) => {
            transform::parse(property.name, value, units, [1.0; 2]).and(Some(value))?.into()
        }
        (Kind::Filters, _) => {
            let is_valid = |part: &Part<'_>| {
                part.link().is_some()
                    || crate::formats::svg::filters::function(part, units, current, 1.0).is_some()
            };
            all.iter().all(is_valid).then_some(value)?.into()
        }
        _ => return None,
    })
}

/// One name of a `font-family`. Editors leave out the quotes even where a name has a number in it.
fn family(name: &[Part<'_>]) -> Option<String> {
    let text = match name {
        [] => return None,
        [Part { token: Token::Ident(_), text, .. }]
            if text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-') =>
        {
            return Some((*text).into());
        }
        [only] => only.link(),
        _ => None,
    };
    let text =
        text.unwrap_or_else(|| span(name).split_whitespace().collect::<Vec<_>>().join(" ").replace('\\', ""));
    Some(if text.contains('\'') { format!("\"{text}\"") } else { format!("'{text}'") })
}

/// What relative lengths are measured by.
#[derive(Clone, Copy)]
pub struct Units {
    pub em: f32,
    pub rem: f32,
    /// 100%.
    pub whole: f32,
    /// The size of the nearest view box.
    pub view: [f32; 2],
}

impl Units {
    pub fn new(view: [f32; 2]) -> Self {
        Self { em: 16.0, rem: 16.0, whole: 0.0, view }
    }

    /// With percentages of one side of the view, or of its diagonal.
    pub fn along(self, axis: Option<usize>) -> Self {
        let [width, height] = self.view;
        Self {
            whole: axis.map_or(((width * width + height * height) / 2.0).sqrt(), |axis| self.view[axis]),
            ..self
        }
    }

    /// In pixels. Only 0 may lack a unit, unless `is_lenient`.
    pub fn length(self, part: &Part<'_>, is_lenient: bool) -> Option<f32> {
        let is_bare = matches!(part.token, Token::Number { value, .. } if value != 0.0);
        self.number(part).filter(|_| is_lenient || !is_bare)
    }

    /// In degrees.
    pub fn angle(self, part: &Part<'_>) -> Option<f32> {
        Self { whole: 360.0, ..self }.length(part, false)
    }

    /// A number of any unit, or a sum.
    pub fn number(self, part: &Part<'_>) -> Option<f32> {
        let number = match &part.token {
            Token::Number { value, .. } => *value,
            Token::Percentage { unit_value, .. } => unit_value * self.whole,
            Token::Dimension { value, unit, .. } => value * self.unit(&unit.to_ascii_lowercase())?,
            Token::ParenthesisBlock => self.sum(&parts(part.inner))?,
            _ => {
                let terms: Vec<f32> =
                    list(&parts(part.inner)).map(|term| self.sum(term)).collect::<Option<_>>()?;
                match (part.function()?.as_str(), &terms[..]) {
                    ("calc", &[only]) => only,
                    ("clamp", &[least, value, most]) => value.min(most).max(least),
                    ("min", _) => terms.into_iter().reduce(f32::min)?,
                    ("max", _) => terms.into_iter().reduce(f32::max)?,
                    _ => return None,
                }
            }
        };
        number.is_finite().then_some(number)
    }

    fn sum(self, terms: &[Part<'_>]) -> Option<f32> {
        let (mut sum, mut product) = (0.0, self.number(terms.first()?)?);
        for step in terms[1..].chunks(2) {
            let next = self.number(step.get(1)?)?;
            (sum, product) = match step[0].text {
                "+" => (sum + product, next),
                "-" => (sum + product, -next),
                "*" => (sum, product * next),
                "/" => (sum, product / next),
                _ => return None,
            };
        }
        Some(sum + product)
    }

    #[rustfmt::skip]
    fn unit(self, unit: &str) -> Option<f32> {
        let [width, height] = self.view.map(|side| side / 100.0);
        Some(match unit {
            "px" | "deg" | "dppx" | "x" => 1.0,
            "in" => 96.0, "cm" => 96.0 / 2.54, "mm" => 96.0 / 25.4, "q" => 24.0 / 25.4, "pt" => 96.0 / 72.0, "pc" => 16.0,
            "em" => self.em, "ex" | "ch" => self.em / 2.0, "rem" => self.rem,
            "vw" => width, "vh" => height, "vmin" => width.min(height), "vmax" => width.max(height),
            "turn" => 360.0, "grad" => 0.9, "rad" => 1f32.to_degrees(), "dpi" => 1.0 / 96.0,
            _ => return None,
        })
    }
}
