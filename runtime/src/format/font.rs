//! Fonts, whose glyphs are baked as sprites, and the texts of a card that are drawn with them.

use serde::{Deserialize, Serialize};

use super::wire::stored_as;
use crate::{Affine, Error, Result};

stored_as! {
    StoredFont, b"FONT", "font";
    /// Glyphs in one style and size, and all that it takes to put them in a row.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Font<'a> {
        /// The `name` of its rule. One that is made for live text is [a part](super::is_part) of its cards.
        pub name: &'a str,
        /// The family that it is baked from.
        pub family: &'a str,
        /// As in CSS: 400 is regular, and 700 bold.
        pub weight: u16,
        /// Whether it is italic.
        pub italic: bool,
        /// The em, in logical pixels, which the lengths below are in too.
        pub size: f32,
        /// From the top of a line to its baseline.
        pub baseline: f32,
        /// From one baseline to the next.
        pub line_height: f32,
        /// How far the outline reaches beyond a letter; 0 if there is none.
        pub outline: f32,
        /// In sRGB, and not premultiplied.
        pub outline_color: [u8; 4],
        /// The logical pixels of a glyph's sprite for each of the font's.
        pub resolution: f32,
        /// Sorted by character. The first is [`Font::MISSING`].
        pub glyphs: Vec<Glyph>,
        /// Two glyphs by their places, and what is added between them, in [`Font::KERNING_UNITS`]. Sorted.
        pub kerning: Vec<([u16; 2], i16)>,
    }
}

/// One character of a [`Font`]. Its sprites are white, and their pivot is its origin on the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glyph {
    /// What it stands for.
    pub character: char,
    /// From its origin to that of the next.
    pub advance: f32,
    /// Whether it has a [sprite](Font::sprite_name) for its fill, and one for its outline.
    pub layers: [bool; 2],
    /// Whether it has colours of its own, as an emoji does.
    pub is_coloured: bool,
}

impl Font<'_> {
    /// The character of the box that is drawn for any that was not baked.
    pub const MISSING: char = '\0';
    /// The steps of kerning in an em.
    pub const KERNING_UNITS: f32 = 4096.0;

    /// The name of the sprite of a character of the font `name`: `layer` 0 is its fill, and 1 its outline.
    pub fn sprite_name(name: &str, character: char, layer: usize) -> String {
        format!(
            "{GLYPH_PREFIX}{name}/{:04X}{}",
            u32::from(character),
            if layer == 0 { "" } else { "-outline" }
        )
    }
}

/// Checks that a font's glyphs and its kerning are in order, and its sizes above 0.
pub fn check_font(font: &Font<'_>) -> Result<()> {
    let is_sound = font.glyphs.first().is_some_and(|first| first.character == Font::MISSING)
        && font.glyphs.len() <= usize::from(u16::MAX)
        && font.glyphs.is_sorted_by(|a, b| a.character < b.character)
        && font.kerning.is_sorted_by(|a, b| a.0 < b.0)
        && [font.size, font.resolution].iter().all(|length| length.is_normal() && *length > 0.0);
    if is_sound { Ok(()) } else { Err(Error::damaged(format!("the font `{}` makes no sense", font.name))) }
}

/// Which part of a line stays in its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    /// Its left end.
    #[default]
    Left,
    /// Its middle.
    Center,
    /// Its right end.
    Right,
}

impl Align {
    /// How much of a line is to the left of that part.
    #[inline]
    pub fn share(self) -> f32 {
        f32::from(self as u8) / 2.0
    }
}

/// A text of a [`Card`](super::Card) that the game can change. Lengths are in the card's logical pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveText<'a> {
    /// Its pieces in order, each a name and what the row has there. Fixed words have an empty name.
    #[serde(borrow)]
    pub parts: Vec<(&'a str, &'a str)>,
    /// The name of its [`Font`], which has its family, weight and outline.
    pub font: &'a str,
    /// The em.
    pub size: f32,
    /// Takes it to the card. The origin is on its first baseline, at the part that `align` names.
    pub matrix: Affine,
    /// Which part of each line is at the origin.
    pub align: Align,
    /// The width that it shrinks to if it is wider.
    pub width: Option<f32>,
    /// How far above the origin the point is that it shrinks about.
    pub middle: f32,
    /// In sRGB, and not premultiplied. It is white where the font has a gradient.
    pub color: [u8; 4],
    /// The same for its outline.
    pub outline_color: [u8; 4],
    /// Whether the outline is drawn over the letters, and not under them.
    pub outline_on_top: bool,
}

impl LiveText<'_> {
    /// What it says with the row's own values.
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.1).collect()
    }
}

/// Starts the name of a glyph's sprite.
pub const GLYPH_PREFIX: &str = ".glyphs/";
/// Starts the name of a card's blank, and of the font of its live text.
pub const LIVE_PREFIX: &str = ".live/";

/// Whether this names a sprite or a font that only serves another asset: a glyph, or a card's blank or its
/// lettering. Tools do not list those, but a digest has such a font, to show a change to its glyphs.
pub fn is_part(name: &str) -> bool {
    name.starts_with(GLYPH_PREFIX) || name.starts_with(LIVE_PREFIX)
}
