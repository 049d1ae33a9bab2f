//! Sets text. usvg places and paints glyphs well, but it cannot choose them: it has no base direction, no
//! features and no stand-in for a bold or an italic, and it fails where fonts meet in one line.
//!
//! So each `<text>` is read into `letters` with their `style`, and those are `shape`d into clusters, each
//! from the `face` that has it. Every distinct cluster becomes one glyph of a `font` that is made for the
//! document, and usvg is given the text again as one character for each, from left to right (`write`).

mod face;
pub mod flow;
mod font;
mod letters;
pub mod live;
mod shape;
mod style;
mod write;

use std::collections::BTreeSet;
use std::sync::Arc;

use resvg::usvg::{self, FontData, FontFamily, FontKey, FontResolver};
use rustc_hash::FxHashMap;

pub use self::face::Face;
use self::flow::Region;
pub use self::font::is_blank;
use self::font::{Font, Key};
use self::letters::Text;
pub use self::style::SCALE;
use super::Library;

/// What is amiss in a text that shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    AbsentFamily(String),
    /// No font has it.
    Undrawable(char),
    /// A bundled font draws one letter of a word that is otherwise in this family.
    Stray {
        letter: String,
        word: String,
        family: String,
    },
}

/// Sets the texts of one document.
pub struct Typesetter {
    library: Arc<Library>,
    fonts: Vec<Font>,
    /// The font and the character of each cluster so far.
    glyphs: FxHashMap<Key, (usize, char)>,
    /// The live spans so far, if they are to be hidden.
    marks: Option<Vec<live::Mark>>,
}

impl Typesetter {
    pub fn new(library: Arc<Library>, hides_live: bool) -> Self {
        Self { library, fonts: Vec::new(), glyphs: FxHashMap::default(), marks: hides_live.then(Vec::new) }
    }

    /// Writes a `<text>` again for the [`Self::fonts`], less its end tag. It and its spans have their computed styles as
    /// attributes, and percentages are of `view`. With a `region`, it is wrapped in that.
    pub fn set(
        &mut self,
        element: roxmltree::Node<'_, '_>,
        view: [f32; 2],
        region: Option<&Region>,
        out: &mut String,
    ) -> BTreeSet<Finding> {
        let (library, mut findings) = (self.library.clone(), BTreeSet::new());
        let mut text = Text::new(element, view, &library, region.is_some());
        if let Some(region) = region {
            flow::wrap(&mut text, region, &library);
        }
        let mut clusters = shape::clusters(&text, &library, &mut findings);
        let marks = live::prepare(&text, &mut clusters, self.marks.as_mut());
        let is_hidden =
            |letter: usize| marks[text.letters[letter].span].is_some() || !text.style(letter).is_visible;
        clusters.iter_mut().filter(|it| is_hidden(it.letter)).for_each(|it| live::hide(it, &library));
        write::text(&text, &clusters, out, &mut |cluster| {
            let style = text.style(cluster.letter);
            let (key, advance) = Key::new(cluster, style);
            let (font, character) = *self.glyphs.entry(key).or_insert_with_key(|key| {
                let face = &library.faces[style.first];
                let index =
                    self.fonts.iter().position(|font| font.takes(face, cluster)).unwrap_or(self.fonts.len());
                self.fonts.extend((index == self.fonts.len()).then(|| Font::new(face.clone(), cluster)));
                (index, self.fonts[index].add(key, cluster, &text.string[cluster.text.clone()]))
            });
            let mark = marks[text.letters[cluster.letter].span].map_or(0, |place| place + 1);
            write::Glyph { font: font | mark << live::MARK_SHIFT, character, advance }
        });
        findings
    }

    /// The fonts of the texts so far.
    pub fn fonts(&self) -> Fonts {
        Fonts {
            files: self.fonts.iter().map(Font::file).collect(),
            marks: self.marks.clone().unwrap_or_default(),
        }
    }
}

/// Fonts for usvg, each under its number.
#[derive(Default)]
pub struct Fonts {
    files: Vec<FontData>,
    pub marks: Vec<live::Mark>,
}

fn number(font: &usvg::Font) -> FontKey {
    let name = font.families().first();
    FontKey(
        name.and_then(|name| if let FontFamily::Named(name) = name { name.parse().ok() } else { None })
            .unwrap_or(0),
    )
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(number(font))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.files.get(key.0 as usize % (1 << live::MARK_SHIFT)).cloned()
    }
}

/// The part of a font's height that is above the baseline, for a `font` of a text in `tree`.
pub fn ascent(tree: &usvg::Tree, font: &usvg::Font) -> f32 {
    ascent_of(tree.font(number(font)).and_then(|font| skrifa::Font::new(font.data.clone(), 0)).as_ref())
}

fn ascent_of(font: Option<&skrifa::Font>) -> f32 {
    let line = font.and_then(|font| font.metrics().h_line());
    let (above, below) =
        line.map_or((0.0, 0.0), |line| (line.ascender.to_f32(), line.descender.to_f32().abs()));
    if above > 0.0 { above / (above + below) } else { 0.8 }
}
