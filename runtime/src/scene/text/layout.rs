//! Puts a font's glyphs in lines.

use crate::format::check_font;
use crate::scene::{Backend, Color, Followed, Scene, SpriteId, SpriteInfo};
use crate::{Align, Filter, Font, Result};

/// A [`Font`] with the handles of its glyphs.
#[derive(Clone, Debug)]
pub struct Typeface {
    /// The em, in logical pixels.
    pub size: f32,
    /// From the top of a line to its baseline.
    pub baseline: f32,
    /// From one baseline to the next.
    pub line_height: f32,
    pub(crate) outline: Option<Color>,
    pub(super) is_pixel_art: bool,
    pub(super) glyphs: Vec<Glyph>,
    /// The places of the first characters, which are the usual ones.
    latin: [u16; 256],
    /// For each glyph in turn, those that may follow it, and what is added between the two.
    kerning: Vec<(u16, f32)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    character: char,
    advance: f32,
    /// The start and the end of its kerning.
    pairs: [u32; 2],
    /// Its fill and its outline, each with its left, top, width and height from the origin.
    pub sprites: [Option<(SpriteId, [f32; 4])>; 2],
    pub is_coloured: bool,
}

/// Glyphs by their places in the font, each with its origin. The first baseline is at 0.
pub(super) type Placed = Vec<(u16, [f32; 2])>;

impl Typeface {
    /// Whether this character was baked. Any other is drawn as a box.
    pub fn has(&self, character: char) -> bool {
        self.place_of(character) != 0
    }

    #[inline]
    fn place_of(&self, character: char) -> u16 {
        let search = || self.glyphs.binary_search_by_key(&character, |glyph| glyph.character).unwrap_or(0);
        self.latin.get(character as usize).copied().unwrap_or_else(|| search() as u16)
    }

    /// Lays `text` out in lines no wider than `wrap`, with the part of each that `align` names at 0. Gives
    /// the width of the widest, and the height of all.
    #[inline]
    pub(super) fn lay_out(&self, text: &str, wrap: f32, align: Align, placed: &mut Placed) -> [f32; 2] {
        placed.clear();
        let (mut size, mut rest) = ([0.0f32; 2], Some(text));
        while let Some(text) = rest {
            let (first, width);
            (first, (width, rest)) = (placed.len(), self.line(text, wrap, size[1], placed));
            placed[first..].iter_mut().for_each(|(_, [x, _])| *x -= width * align.share());
            size = [size[0].max(width), size[1] + self.line_height];
        }
        size
    }

    /// Adds the first line of `text`. Gives its width, less spaces at its end, and the text after it.
    #[inline]
    fn line<'t>(&self, text: &'t str, wrap: f32, y: f32, placed: &mut Placed) -> (f32, Option<&'t str>) {
        let (mut x, mut width, mut pairs, mut last) = (0.0, 0.0, &[][..], '\n');
        // Where the line can end: the glyphs before that, their width, and the byte after them.
        let mut end = None;
        for (at, character) in text.char_indices() {
            match character {
                '\n' => return (width, Some(&text[at + 1..])),
                '\r' | '\u{fe0e}' | '\u{fe0f}' => continue,
                _ => {}
            }
            let place = self.place_of(if character == '\t' { ' ' } else { character });
            let glyph = &self.glyphs[usize::from(place)];
            x += pairs.binary_search_by_key(&place, |pair: &(u16, f32)| pair.0).map_or(0.0, |at| pairs[at].1);
            if !matches!(character, ' ' | '\t') {
                let here = (placed.len(), width, at);
                if width > 0.0 && (matches!(last, ' ' | '\t') || last == '-' && character.is_alphabetic()) {
                    end = Some(here);
                }
                // A word that is wider than a line is cut.
                if x + glyph.advance > wrap && width > 0.0 {
                    let (count, width, at) = end.unwrap_or(here);
                    placed.truncate(count);
                    return (width, Some(&text[at..]));
                }
                placed.push((place, [x, y]));
                width = x + glyph.advance;
            }
            pairs = &self.kerning[glyph.pairs[0] as usize..glyph.pairs[1] as usize];
            (x, last) = (x + glyph.advance, character);
        }
        (width, None)
    }
}

impl Followed for Typeface {
    fn read<B: Backend>(scene: &mut Scene<B>, name: &str, _: &str) -> Result<Self> {
        let blob = scene.require_blob_of::<Font>(name)?.clone();
        let font: Font = blob.require(name)?;
        check_font(&font)?;
        let (mut glyphs, mut latin) = (Vec::with_capacity(font.glyphs.len()), [0; 256]);
        let mut is_pixel_art = false;
        for (place, glyph) in font.glyphs.iter().enumerate() {
            let crate::Glyph { character, advance, layers, is_coloured } = *glyph;
            let mut sprites = [None; 2];
            for layer in (0..2).filter(|&layer| layers[layer]) {
                let sprite = scene.sprite(Font::sprite_name(name, character, layer))?;
                sprites[layer] = scene.info(sprite).map(|SpriteInfo { size, pivot, filter, .. }| {
                    is_pixel_art = filter == Filter::Nearest;
                    let [width, height] = size.map(|side| side / font.resolution);
                    (sprite, [-pivot[0] * width, -pivot[1] * height, width, height])
                });
            }
            let pairs = [place, place + 1]
                .map(|place| font.kerning.partition_point(|pair| usize::from(pair.0[0]) < place) as u32);
            glyphs.push(Glyph { character, advance, pairs, sprites, is_coloured });
            latin.get_mut(character as usize).into_iter().for_each(|known| *known = place as u16);
        }
        let step = font.size / Font::KERNING_UNITS;
        Ok(Self {
            size: font.size,
            baseline: font.baseline,
            line_height: font.line_height,
            outline: (font.outline > 0.0).then_some(Color(font.outline_color)),
            is_pixel_art,
            glyphs,
            latin,
            kerning: font.kerning.iter().map(|&(pair, steps)| (pair[1], f32::from(steps) * step)).collect(),
        })
    }
}
