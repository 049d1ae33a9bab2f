//! The properties that can change a picture, and their values as usvg reads them.

use std::borrow::Cow;
use std::sync::LazyLock;

use cssparser::Token;
use rustc_hash::FxHashMap;

use super::syntax::{self, Part, list, parts, span};
use super::{color, transform};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A colour, or a link with a colour to fall back on.
    Paint,
    Color,
    /// Lengths, or one of these words. A percentage is of this axis, or of the diagonal.
    Lengths(&'static str, Option<usize>),
    Number,
    /// One of these words. A browser also knows those after a `|`, which cannot be drawn.
    Words(&'static str),
    /// The same, for any number of them.
    Phrase(&'static str),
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
    /// Only a value that changes nothing can be drawn, where the property has an effect.
    Undrawn(Effect),
}

/// What a property that cannot be drawn has an effect on.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    All,
    /// The outermost `<svg>`, which is a box of CSS.
    Root,
    Letters,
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
    use {Effect::*, Kind::*};
    &[
        ("fill", Paint, "black"), ("stroke", Paint, "none"), ("color", Color, "black"),
        ("stop-color flood-color lighting-color *background-color", Color, ""),
        ("fill-opacity stroke-opacity", Number, "1"), ("opacity stop-opacity flood-opacity", Number, ""),
        ("fill-rule clip-rule", Words("nonzero evenodd"), "nonzero"),
        ("stroke-width", Lengths("", None), "1"), ("stroke-miterlimit", Number, "4"),
        ("stroke-dashoffset", Lengths("", None), "0"), ("stroke-dasharray", Lengths("none", None), "none"),
        ("stroke-linecap", Words("butt round square"), "butt"),
        ("stroke-linejoin", Words("miter miter-clip round bevel"), "miter"),
        ("paint-order", Phrase("normal fill stroke markers"), "normal"), ("*animation", Any, ""), ("vector-effect", Words("none non-scaling-stroke"), ""),
        ("marker-start marker-mid marker-end", Link, "none"), ("clip-path mask", Link, ""), ("filter", Filters, ""),
        ("mask-type", Words("luminance alpha"), ""), ("*mix-blend-mode", Words(BLENDS), ""),
        ("*isolation", Words("auto isolate"), ""), ("enable-background", Any, ""),
        ("display", Words("none inline block inline-block flex inline-flex grid inline-grid table inline-table \
                           table-row table-cell list-item flow-root -webkit-box | contents"), ""),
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
        ("font-style", Phrase("normal italic oblique"), "normal"),
        ("font-stretch font-variant *font-variation-settings *font-feature-settings \
          *font-variant-caps *font-variant-numeric *font-variant-ligatures *font-variant-position \
          *font-variant-east-asian *font-variant-emoji *line-height *color-scheme", Any, "normal"),
        ("letter-spacing word-spacing", Lengths("normal", None), "normal"),
        ("*font-synthesis", Any, "weight style small-caps"),
        ("*font-synthesis-weight *font-synthesis-style *font-synthesis-small-caps", Words("auto | none"), ""),
        ("*font-kerning *font-optical-sizing kerning", Any, "auto"),
        ("dominant-baseline", Words("auto alphabetic central hanging ideographic mathematical middle no-change reset-size \
                                     text-after-edge text-before-edge use-script"), "auto"),
        ("*white-space", Words("normal nowrap pre pre-line pre-wrap break-spaces"), "normal"),
        ("text-anchor", Words("start middle end"), "start"), ("*text-align", Any, "start"),
        ("direction", Words("ltr rtl"), "ltr"), 
        ("writing-mode", Words("horizontal-tb lr lr-tb rl rl-tb tb tb-rl vertical-rl vertical-lr | sideways-rl sideways-lr"),
         "horizontal-tb"),
        ("*text-transform", Words("none capitalize uppercase lowercase"), "none"), ("xml:space", Any, "default"),
        ("text-decoration", Phrase("none underline overline line-through blink solid auto | wavy dotted dashed double"), ""),
        ("*text-decoration-style", Words("solid | wavy dotted dashed double"), ""),
        ("baseline-shift alignment-baseline unicode-bidi *shape-inside *shape-subtract \
          *shape-padding *shape-margin *inline-size", Any, ""),
        ("*backdrop-filter *offset-path *mask-mode *outline *content-visibility *block-size", Undrawn(All), ""),
        ("*background-image *border *border-radius *box-shadow *margin *padding *inset", Undrawn(Root), ""),
        ("*text-shadow *text-orientation *text-decoration-thickness *-webkit-text-security", Undrawn(Letters), ""),
    ]
};

/// The words of a value that changes nothing, for a property that cannot be drawn.
const IDLE: &str = "0 0px 0% auto blur(0px) match-source mixed static transparent visible";

/// The functions, the units and the words in sums that a browser knows. A value that has one and cannot be read
/// here must not be lost in silence.
const ADVANCED: &str = "circle( ellipse( inset( polygon( path( rect( xywh( shape( perspective( rotate3d( color-mix( \
    contrast-color( linear-gradient( radial-gradient( conic-gradient( repeating-linear-gradient( \
    repeating-radial-gradient( repeating-conic-gradient( image-set( cross-fade( env( attr( if( round( mod( rem( abs( \
    sign( sin( cos( tan( asin( acos( atan( atan2( pow( sqrt( hypot( log( exp( progress( sibling-index( sibling-count( \
    cap ic lh rcap rch rex ric rlh vb vi dvw dvh dvmin dvmax svw svh svmin svmax lvw lvh lvmin lvmax cqw cqh cqi cqb \
    cqmin cqmax e pi infinity revert-layer";

/// The boxes that a clip or a mask can name, and how else a mask can be used.
const MASKING: &str = "fill-box stroke-box view-box content-box padding-box border-box margin-box alpha luminance \
                       subtract intersect exclude";

/// The one of the `words`, up to any `|`, that is `text` in some letter case.
fn word(words: &'static str, text: &str) -> Option<&'static str> {
    words
        .split_ascii_whitespace()
        .take_while(|word| *word != "|")
        .find(|word| word.eq_ignore_ascii_case(text))
}

/// The name of each property.
pub fn names() -> impl Iterator<Item = &'static str> {
    PROPERTIES.iter().flat_map(|row| row.0.split(' ')).map(|name| name.trim_start_matches('*'))
}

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
    fn is_known(part: &Part<'_>) -> bool {
        let name = match (&part.token, part.function()) {
            (_, Some(name)) => name + "(",
            (Token::Dimension { unit: name, .. } | Token::Ident(name), _) => name.to_string(),
            _ => String::new(),
        };
        name.starts_with("--") && name.ends_with('(')
            || word(ADVANCED, &name).is_some()
            || parts(part.inner).iter().any(is_known)
    }
    let all = parts(value);
    let is_its_own = |part: &Part<'_>| match property.kind {
        Kind::Paint | Kind::Color => part.inner.contains("calc(") || part.inner.contains("from "),
        Kind::Link => word(MASKING, part.text).is_some() || part.is(",") && property.name == "mask",
        Kind::Transform => property.name == "rotate" && all.len() > 1,
        Kind::Phrase(_) if property.name == "text-decoration" && part.is_length() => true,
        Kind::Words(words) | Kind::Phrase(words) => {
            words.split_once('|').is_some_and(|(_, undrawn)| word(undrawn, part.text).is_some())
        }
        _ => false,
    };
    all.iter().any(|part| is_known(part) || is_its_own(part))
}

/// `None` if the value is not understood. `current` is the value of `currentColor`.
pub fn compute<'v>(property: &Property, value: &'v str, units: Units, current: &str) -> Option<Cow<'v, str>> {
    let one_of = |words: &'static str| word(words, value).map(Cow::from);
    let is_number = || value.parse::<f32>().is_ok_and(f32::is_finite) && !value.ends_with('.');
    // Most values need no tokens.
    match property.kind {
        _ if value.is_empty() => return None,
        Kind::Words(words) => return one_of(words),
        Kind::Undrawn(_) => {
            let words = || value.split_ascii_whitespace();
            let is_idle = words().any(|own| own == "none") || words().all(|own| word(IDLE, own).is_some());
            return Some(if is_idle { "none" } else { value }.into());
        }
        _ if property.name == "stroke-width" && value.starts_with('-') => return None,
        Kind::Any if value.contains('(') && is_advanced(property, value) => return None,
        Kind::Any => return Some(value.into()),
        Kind::Lengths(..) | Kind::Number if is_number() => return Some(value.into()),
        Kind::Paint | Kind::Color if matches!(value.as_bytes(), [b'#', digits @ ..] if matches!(digits.len(), 3 | 6) && digits.iter().all(u8::is_ascii_hexdigit)) =>
        {
            return Some(value.into());
        }
        Kind::Paint | Kind::Link | Kind::Filters | Kind::PathData if value.eq_ignore_ascii_case("none") => {
            return Some("none".into());
        }
        Kind::Paint | Kind::Link | Kind::Filters if syntax::bare_link(value).is_some() => {
            return Some(value.into());
        }
        Kind::PathData if !value.starts_with("path(") => return Some(value.into()),
        _ => {}
    }
    let all = parts(value);
    let color = |color: &[Part<'_>]| match color {
        [only] if only.is("currentColor") && !matches!(property.name, "color" | "background-color") => {
            Some("currentColor".into())
        }
        // Inkscape follows a colour with its value in a profile for print.
        [first, rest @ ..]
            if rest
                .iter()
                .all(|part| ["icc-", "device-"].iter().any(|start| part.text.starts_with(start))) =>
        {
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
        (Kind::Paint, _) => one_of("context-fill context-stroke").or_else(|| color(&all).map(Cow::from))?,
        (Kind::Color, _) => color(&all)?.into(),
        (Kind::Link, [link, ..]) if !is_advanced(property, value) => link.link().and(Some(link.text))?.into(),
        (Kind::Phrase(words), _) => {
            // A browser draws a line in its text's colour, and slants a face by one angle.
            let is_idle = |part: &&Part<'_>| match property.name {
                "text-decoration" => color::parse(part, current).is_some(),
                name => name == "font-style" && units.angle(part).is_some(),
            };
            let known = all.iter().filter(|part| !is_idle(part)).map(|part| word(words, part.text));
            known.collect::<Option<Vec<_>>>()?.join(" ").into()
        }
        (Kind::Number, [number]) => Units { whole: 1.0, ..units }.number(number)?.to_string().into(),
        (Kind::Lengths(words, _), [_]) if let Some(word) = one_of(words) => word,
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
        (Kind::FontWeight, _) => {
            one_of("normal bold bolder lighter").or(is_number().then_some(value.into()))?
        }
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

    /// In pixels, each length of an attribute's list, up to the first that is none.
    pub fn lengths(self, list: &str) -> Vec<f32> {
        parts(list).iter().filter(|part| !part.is(",")).map_while(|part| self.number(part)).collect()
    }

    pub fn first_length(self, list: &str) -> Option<f32> {
        self.lengths(list).first().copied()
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
