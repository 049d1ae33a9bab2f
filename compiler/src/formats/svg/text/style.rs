//! What the attributes of a text or a span say about its letters.

use std::sync::Arc;

use harfrust::{Feature, Tag};
use roxmltree::Node;
use skrifa::font::Variation;

use crate::formats::svg::Library;
use crate::formats::svg::fonts::{Choice, Wanted};

/// An attribute with a factor on the size and the spacing of all the letters in an element.
pub const SCALE: &str = "data-deckle-scale";

/// The words of `font-variant` and its parts, and the features that each sets.
#[rustfmt::skip]
const VARIANTS: &[(&str, &str)] = &[
    ("none", "-liga -clig -calt"), ("no-common-ligatures", "-liga -clig"), ("no-contextual", "-calt"),
    ("discretionary-ligatures", "dlig"), ("historical-ligatures", "hlig"), ("historical-forms", "hist"),
    ("small-caps", "smcp"), ("all-small-caps", "smcp c2sc"), ("petite-caps", "smcp pcap"),
    ("all-petite-caps", "smcp c2sc pcap c2pc"), ("unicase", "unic"), ("titling-caps", "titl"),
    ("lining-nums", "lnum"), ("oldstyle-nums", "onum"), ("proportional-nums", "pnum"), ("tabular-nums", "tnum"),
    ("diagonal-fractions", "frac"), ("stacked-fractions", "afrc"), ("ordinal", "ordn"), ("slashed-zero", "zero"),
    ("sub", "subs"), ("super", "sups"), ("jis78", "jp78"), ("jis83", "jp83"), ("jis90", "jp90"), ("jis04", "jp04"),
    ("simplified", "smpl"), ("traditional", "trad"), ("full-width", "fwid"), ("proportional-width", "pwid"),
    ("ruby", "ruby"),
];

#[rustfmt::skip]
const WIDTHS: &[(&str, u16)] = &[
    ("ultra-condensed", 50), ("extra-condensed", 63), ("condensed", 75), ("narrower", 75), ("semi-condensed", 88),
    ("semi-expanded", 113), ("expanded", 125), ("wider", 125), ("extra-expanded", 150), ("ultra-expanded", 200),
];

/// All that shaping goes by. Spans that are alike in it are shaped as one, so their letters join and kern.
#[derive(PartialEq)]
pub struct Look<'a> {
    pub wanted: Wanted,
    pub size: f32,
    pub features: Vec<Feature>,
    pub variations: Vec<Variation>,
    /// Whether small letters, and capitals, are to be small capitals.
    pub small_caps: [bool; 2],
    /// The value of `font-variant-emoji`.
    pub emoji: &'a str,
    /// The value of `font-synthesis`.
    synthesis: &'a str,
}

pub struct Style<'a> {
    pub look: Look<'a>,
    pub choice: Arc<Choice>,
    /// The face whose metrics it has.
    pub first: usize,
    pub letter_spacing: f32,
    pub word_spacing: f32,
    pub is_right_to_left: bool,
    /// With `start` for the left end.
    pub anchor: &'a str,
    pub transform: &'a str,
    pub keeps_space: bool,
    pub is_visible: bool,
}

/// Whether an attribute has had its effect once the text is set.
pub fn is_spent(name: &str) -> bool {
    let placing = ["x", "y", "dx", "dy", "rotate", "textLength", "letter-spacing", "word-spacing"];
    placing.contains(&name) || name.starts_with("font-") && name != "font-size"
}

impl Look<'_> {
    /// Whether a `weight`, a `style` or `small-caps` that a face lacks may be made from what it has.
    pub fn may_make(&self, what: &str) -> bool {
        self.synthesis.is_empty() || self.synthesis.contains(what)
    }
}

impl<'a> Style<'a> {
    pub fn new(node: Node<'a, '_>, outer: Option<&Self>, library: &Library) -> Self {
        // Its own come first.
        let all: Vec<_> = node.ancestors().flat_map(|node| node.attributes()).collect();
        let get =
            |name: &str| all.iter().find(|found| found.name() == name).map_or("", |found| found.value());
        let number = |name: &str| get(name).trim_end_matches('%').parse::<f32>().ok();
        let scale = number(SCALE).unwrap_or(1.0);
        let width = WIDTHS.iter().find(|(name, _)| *name == get("font-stretch")).map(|(_, width)| *width);
        let wanted = Wanted {
            families: get("font-family").into(),
            weight: number("font-weight")
                .map_or(if get("font-weight") == "bold" { 700 } else { 400 }, |weight| weight as u16),
            width: width.or(number("font-stretch").map(|percent| percent as u16)).unwrap_or(100),
            is_italic: get("font-style").starts_with(['i', 'o', 'I', 'O']),
        };
        let size = number("font-size").unwrap_or(16.0) * scale;
        let spacing = |name| {
            number(name)
                .map_or(0.0, |length| length * if get(name).ends_with('%') { size / 100.0 } else { scale })
        };

        let parts = ["", "-ligatures", "-caps", "-numeric", "-position", "-east-asian"];
        let variants = all.iter().filter(|found| found.name().starts_with("font-variant"));
        let words = parts.into_iter().flat_map(|part| {
            let value = variants.clone().find(|found| &found.name()["font-variant".len()..] == part);
            value.map_or("", |found| found.value()).split_whitespace()
        });
        let variants =
            words.filter_map(|word| VARIANTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)));
        let variants: Vec<&str> = variants.flat_map(|(_, features)| features.split(' ')).collect();
        let is_spaced = spacing("letter-spacing") != 0.0
            || !get("textLength").is_empty() && get("lengthAdjust") != "spacingAndGlyphs";
        let is_unkerned = get("font-kerning") == "none" || number("kerning") == Some(0.0);
        let features = [(is_spaced, "-liga"), (is_spaced, "-clig"), (is_unkerned, "-kern")].into_iter();
        let features = features
            .filter_map(|(is_set, feature)| is_set.then_some(feature))
            .chain(variants.iter().copied());
        let stated = get("font-feature-settings")
            .split(',')
            .map(str::trim)
            .filter(|text| text.starts_with(['\'', '"']));

        let axis = |tag, value| Variation::new(Tag::new(tag), value);
        let mut variations = vec![axis(b"wght", wanted.weight.into()), axis(b"wdth", wanted.width.into())];
        variations.extend((get("font-optical-sizing") != "none").then(|| axis(b"opsz", size)));
        variations
            .extend([axis(b"ital", 1.0), axis(b"slnt", -12.0)].into_iter().filter(|_| wanted.is_italic));
        variations.extend(get("font-variation-settings").split(',').filter_map(|setting| {
            let (tag, value) = setting.trim().strip_prefix(['\'', '"'])?.split_once(['\'', '"'])?;
            Some(Variation::new(Tag::new_checked(tag.as_bytes()).ok()?, value.trim().parse().ok()?))
        }));

        let known = outer.filter(|outer| outer.look.wanted == wanted).map(|outer| outer.choice.clone());
        let choice = known.unwrap_or_else(|| library.choose(&wanted));
        let is_right_to_left = get("direction") == "rtl";
        // Of the two ways to say how white space is treated, the one that changes nearest to the text counts.
        let changed = |name: &str| {
            let value = |node: Node<'a, '_>| {
                node.attributes().find(|found| found.name() == name).map(|found| found.value())
            };
            value(node).filter(|&own| node.ancestors().skip(1).find_map(value) != Some(own))
        };
        let keeps_space =
            changed("white-space").map(|value| matches!(value, "pre" | "pre-wrap" | "break-spaces"));
        Self {
            first: choice.faces[0],
            choice,
            look: Look {
                wanted,
                size,
                features: features.chain(stated).filter_map(|feature| feature.parse().ok()).collect(),
                variations,
                small_caps: ["smcp", "c2sc"].map(|feature| variants.contains(&feature)),
                emoji: get("font-variant-emoji"),
                synthesis: get("font-synthesis"),
            },
            letter_spacing: spacing("letter-spacing"),
            word_spacing: spacing("word-spacing"),
            is_right_to_left,
            anchor: match (get("text-anchor"), is_right_to_left) {
                ("middle", _) => "middle",
                ("end", false) | ("start" | "", true) => "end",
                _ => "start",
            },
            transform: get("text-transform"),
            keeps_space: keeps_space
                .or(changed("space").map(|value| value == "preserve"))
                .unwrap_or(outer.is_some_and(|outer| outer.keeps_space)),
            is_visible: matches!(get("visibility"), "" | "visible"),
        }
    }
}
