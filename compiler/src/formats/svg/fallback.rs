//! Font fallback for each character. usvg can only replace a whole run's font, so the characters that
//! a font lacks are put in spans of their own, marked for the font resolver to find a face that has them.

use std::fmt::Write;

use resvg::usvg::{Font, FontKey};
use roxmltree::Node;
use unicode_segmentation::UnicodeSegmentation;

use super::fonts::MUST_DRAW;
use super::{Library, markup};

/// Has no width and no glyph, in any font.
const WORD_JOINER: char = '\u{2060}';

/// The document again, with those spans. `lacking` are the fonts that lack something.
pub fn mark(xml: &roxmltree::Document<'_>, library: &Library, lacking: &[Font]) -> String {
    let mut out = String::with_capacity(xml.input_text().len());
    Marker { library, lacking, out: &mut out }.element(xml.root_element(), false);
    out
}

struct Marker<'a> {
    library: &'a Library,
    lacking: &'a [Font],
    out: &'a mut String,
}

/// Clusters in a row that fall to the same faces.
struct Run<'t> {
    text: Vec<&'t str>,
    /// A character that its face must have, if its own font may not.
    must_draw: Option<char>,
    faces: Vec<Option<FontKey>>,
}

impl Marker<'_> {
    fn element(&mut self, node: Node<'_, '_>, in_text: bool) {
        let tag = markup::tag(node);
        let in_text = tag == "text" || in_text && !matches!(tag, "style" | "title" | "desc");
        markup::start_tag(self.out, tag, markup::attributes(node), "");
        for child in node.children() {
            match child.text().filter(|_| child.is_text()) {
                Some(text) if in_text => self.text(text),
                Some(text) => markup::escape(self.out, text),
                None if !matches!(markup::tag(child), "" | "metadata") => self.element(child, in_text),
                None => {}
            }
        }
        markup::end_tag(self.out, tag);
    }

    fn text(&mut self, text: &str) {
        let words = text.trim_start_matches([' ', '\t', '\n', '\r']);
        markup::escape(self.out, &text[..text.len() - words.len()]);
        let runs = self.runs(words);
        // usvg shapes the whole line in its first span's font, and swaps in the other spans' glyphs one
        // for one. So a font that joins characters into fewer or more glyphs has to come first.
        let joins =
            |cluster: &&str| cluster.chars().count() > 1 || ('\u{600}'..'\u{1e00}').contains(&first(cluster));
        if let Some(run) =
            runs.iter().skip(1).find(|run| run.must_draw.is_some() && run.text.iter().any(joins))
        {
            self.span(run.must_draw, &WORD_JOINER.to_string());
        }
        for run in &runs {
            self.span(run.must_draw, &run.text.concat());
        }
    }

    fn runs<'t>(&self, text: &'t str) -> Vec<Run<'t>> {
        let faces =
            |character| self.lacking.iter().map(|font| self.library.face_with(font, character)).collect();
        let own: Vec<_> = self.lacking.iter().map(|font| self.library.first_face(font)).collect();
        let mut runs: Vec<Run<'t>> = Vec::new();
        for cluster in text.graphemes(true) {
            // The shaper composes a letter with its accents where it can, and hides what is invisible.
            let composed = crate::discover::nfc(cluster);
            let mut needed =
                composed.chars().filter(|&character| !is_invisible(character)).map(|c| (c, faces(c)));
            let (must_draw, faces) = match needed.find(|(_, faces): &(char, Vec<_>)| *faces != own) {
                Some((character, faces)) => (Some(character), faces),
                None => (None, own.clone()),
            };
            match runs.last_mut().filter(|run| run.faces == faces) {
                Some(run) => run.text.push(cluster),
                None => runs.push(Run { text: vec![cluster], must_draw, faces }),
            }
        }
        runs
    }

    fn span(&mut self, must_draw: Option<char>, text: &str) {
        let Some(character) = must_draw else { return markup::escape(self.out, text) };
        let _ = write!(
            self.out,
            "<tspan style=\"font-variation-settings:'{MUST_DRAW}' {}\">",
            u32::from(character)
        );
        markup::escape(self.out, text);
        markup::end_tag(self.out, "tspan");
    }
}

fn first(cluster: &str) -> char {
    cluster.chars().next().unwrap_or_default()
}

/// Whether a character needs no glyph: white space, and the controls of joining, direction and variants.
fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || matches!(u32::from(character),
            0xad | 0x34f | 0x61c | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0xfe00..=0xfe0f | 0xfeff
            | 0xe0000..=0xe0fff)
}
