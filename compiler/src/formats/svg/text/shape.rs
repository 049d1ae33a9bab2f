//! Gives each letter a face, and makes clusters of glyphs of them, from left to right.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use harfrust::{Buffer, Direction, Tag};
use skrifa::GlyphId;
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_properties::{EmojiStatus, UnicodeEmoji};
use unicode_script::{Script, UnicodeScript};

use super::face::Instance;
use super::letters::{Span, Text};
use super::style::Style;
use super::{Face, Finding};
use crate::discover::nfc;
use crate::formats::svg::Library;

/// The size of the small capitals that stand in where a face has none.
const SMALL_CAPS: f32 = 0.7;

/// Glyphs that stay together, such as a ligature or a letter with its accents.
pub struct Cluster<'l> {
    /// The first of its letters.
    pub letter: usize,
    pub text: Range<usize>,
    /// The first letter of its chunk.
    pub chunk: usize,
    pub face: &'l Face,
    pub instance: Arc<Instance>,
    /// Each with its place, in the face's units.
    pub glyphs: Vec<(GlyphId, [i32; 2])>,
    /// In the text's units, with any spacing.
    pub advance: f32,
    /// Across and up.
    pub scale: [f32; 2],
    pub is_thickened: bool,
    pub is_slanted: bool,
}

/// With its style and its direction, this is what a letter must share with those that it is shaped with.
#[derive(Clone, Copy, PartialEq)]
struct Setting {
    face: usize,
    script: Script,
    /// Whether a shrunken capital stands in for it.
    is_shrunken: bool,
}

pub fn clusters<'l>(
    text: &Text<'_>,
    library: &'l Library,
    findings: &mut BTreeSet<Finding>,
) -> Vec<Cluster<'l>> {
    let settings = settings(text, library, findings);
    findings.extend(stray(text, library, &settings));
    let (mut clusters, mut buffer, mut end) = (Vec::new(), Buffer::new(), 0);
    for letters in text.letters.chunk_by(|_, next| !next.starts_chunk) {
        let chunk = end..end + letters.len();
        end = chunk.end;
        let levels = levels(text, chunk.clone());
        let mut runs: Vec<(Range<usize>, Level)> = Vec::new();
        for (at, level) in chunk.clone().zip(levels) {
            let is_alike = |first: usize| {
                let is_same_span = text.letters[first].span == text.letters[at].span;
                settings[first] == settings[at]
                    && (is_same_span || text.style(first).look == text.style(at).look)
            };
            match runs.last_mut().filter(|(run, own)| *own == level && is_alike(run.start)) {
                Some((run, _)) => run.end += 1,
                None => runs.push((at..at + 1, level)),
            }
        }
        let levels: Vec<Level> = runs.iter().map(|(_, level)| *level).collect();
        for (letters, level) in
            ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(|run| runs[run].clone())
        {
            let setting = settings[letters.start];
            let run = Run { text, chunk: &chunk, letters, setting, face: &library.faces[setting.face] };
            run.shape(level, &mut buffer, &mut clusters);
        }
    }
    for span in text.spans.iter().rev() {
        span.length.into_iter().for_each(|length| stretch(span, length, &mut clusters));
    }
    clusters
}

fn settings(text: &Text<'_>, library: &Library, findings: &mut BTreeSet<Finding>) -> Vec<Setting> {
    let own_script = |at: usize| {
        let script = text.of(at).chars().next()?.script();
        (!matches!(script, Script::Common | Script::Inherited | Script::Unknown)).then_some(script)
    };
    let mut script = (0..text.letters.len()).find_map(own_script).unwrap_or(Script::Latin);
    let setting = |at: usize| {
        let (letter, style) = (text.of(at), text.style(at));
        let face = face(letter, style, library).unwrap_or_else(|lacking| {
            findings.extend(style.is_visible.then_some(Finding::Undrawable(lacking)));
            style.first
        });
        if let Some(family) = style.choice.absent.as_ref().filter(|_| style.is_visible && letter != " ") {
            findings.insert(Finding::AbsentFamily(family.clone()));
        }
        let [small, capitals] = style.look.small_caps;
        let is_shrunken = (capitals || small && letter.starts_with(char::is_lowercase))
            && style.look.may_make("small-caps")
            && !library.faces[face].has_feature(b"smcp");
        script = own_script(at).unwrap_or(script);
        Setting { face, script, is_shrunken }
    };
    (0..text.letters.len()).map(setting).collect()
}

/// The face for a letter, or else a character of it that is lacking.
fn face(letter: &str, style: &Style<'_>, library: &Library) -> Result<usize, char> {
    let composed = nfc(letter);
    let lacking =
        |face: usize, letter: &str| letter.chars().find(|&c| !is_invisible(c) && !library.faces[face].has(c));
    let draws = |face: &usize| lacking(*face, &composed).is_none() || lacking(*face, letter).is_none();
    let first = letter.chars().next().unwrap_or_default();
    let may_choose = !first.is_ascii() && first.is_emoji_char();
    // A selector after the character decides before the families do.
    let is_coloured = match style.look.emoji {
        _ if letter.contains(['\u{fe0e}', '\u{fe0f}']) => Some(letter.contains('\u{fe0f}')),
        "emoji" | "text" if may_choose => Some(style.look.emoji == "emoji"),
        _ => None,
    };
    let find = |faces: &[usize], is_coloured: Option<bool>| {
        let suits =
            |face: &usize| is_coloured.is_none_or(|wanted| library.faces[*face].is_coloured == wanted);
        faces.iter().copied().filter(suits).find(draws)
    };
    let all = &style.choice.faces[..];
    let by_nature = || Some(is_emoji(first) || letter.contains(is_emoji));
    find(&all[..style.choice.listed], is_coloured)
        .or_else(|| find(all, is_coloured.or_else(by_nature)))
        .or_else(|| find(all, None))
        .ok_or_else(|| {
            let with_first = all.iter().find(|&&face| library.faces[face].has(first));
            with_first.and_then(|&face| lacking(face, letter)).unwrap_or(first)
        })
}

/// Whether a character is in colour unless something says otherwise.
fn is_emoji(character: char) -> bool {
    use EmojiStatus::*;
    matches!(
        character.emoji_status(),
        EmojiPresentation
            | EmojiPresentationAndModifierBase
            | EmojiPresentationAndEmojiComponent
            | EmojiPresentationAndModifierAndEmojiComponent
    )
}

/// Whether a character needs no glyph: white space, and the controls of joining, direction and variants.
fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || matches!(u32::from(character),
            0xad | 0x34f | 0x61c | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0xfe00..=0xfe0f | 0xfeff
            | 0xe0000..=0xe0fff)
}

/// The first letter that falls to a bundled font, in a word whose own font has others of its letters.
fn stray(text: &Text<'_>, library: &Library, settings: &[Setting]) -> Option<Finding> {
    let is_stand_in = |at: usize| {
        library.faces[settings[at].face].is_bundled && !library.faces[text.style(at).first].is_bundled
    };
    let is_letter = |at: usize| text.of(at).starts_with(char::is_alphabetic) && text.style(at).is_visible;
    let all: Vec<usize> = (0..settings.len()).collect();
    let mut words =
        all.chunk_by(|&at, &next| is_letter(at) && is_letter(next) && text.letters[next].place[1].is_none());
    words.find_map(|word| {
        let at = word.iter().copied().find(|&at| is_stand_in(at))?;
        word.iter().any(|&at| !library.faces[settings[at].face].is_bundled).then(|| Finding::Stray {
            letter: text.of(at).into(),
            word: word.iter().map(|&at| text.of(at)).collect(),
            family: library.faces[text.style(at).first].family.clone(),
        })
    })
}

/// The embedding level of each letter in a chunk, by Unicode's bidirectional algorithm.
fn levels(text: &Text<'_>, chunk: Range<usize>) -> Vec<Level> {
    let root = &text.spans[0];
    let (mut string, mut starts, mut span) = (String::new(), Vec::new(), 0);
    if root.node.attribute("unicode-bidi").is_some_and(|value| value.ends_with("override")) {
        string.push_str(controls(root)[0]);
    }
    for at in chunk {
        let (ending, starting) = text.between(span, text.letters[at].span);
        string.extend(ending.map(|span| controls(span)[1]).chain(starting.map(|span| controls(span)[0])));
        starts.push(string.len());
        string.push_str(text.of(at));
        span = text.letters[at].span;
    }
    if string.is_ascii() && !root.style.is_right_to_left {
        return vec![Level::ltr(); starts.len()];
    }
    let base = if root.style.is_right_to_left { Level::rtl() } else { Level::ltr() };
    let base = (root.node.attribute("unicode-bidi") != Some("plaintext")).then_some(base);
    let levels = ParagraphBidiInfo::new(&string, base).reordered_levels(0..string.len());
    starts.into_iter().map(|at| levels[at]).collect()
}

/// The characters that do what a span's `unicode-bidi` says, at its start and at its end.
fn controls(span: &Span<'_>) -> [&'static str; 2] {
    let by_direction =
        |[left, right]: [&'static str; 2]| if span.style.is_right_to_left { right } else { left };
    match span.node.attribute("unicode-bidi").unwrap_or_default() {
        "embed" => [by_direction(["\u{202a}", "\u{202b}"]), "\u{202c}"],
        "bidi-override" => [by_direction(["\u{202d}", "\u{202e}"]), "\u{202c}"],
        "isolate" => [by_direction(["\u{2066}", "\u{2067}"]), "\u{2069}"],
        "isolate-override" => [by_direction(["\u{2068}\u{202d}", "\u{2068}\u{202e}"]), "\u{202c}\u{2069}"],
        "plaintext" => ["\u{2068}", "\u{2069}"],
        _ => ["", ""],
    }
}

/// Letters that are shaped together.
struct Run<'t, 'l> {
    text: &'t Text<'t>,
    chunk: &'t Range<usize>,
    letters: Range<usize>,
    setting: Setting,
    face: &'l Face,
}

impl<'l> Run<'_, 'l> {
    fn shape(&self, level: Level, buffer: &mut Buffer, clusters: &mut Vec<Cluster<'l>>) {
        let Self { text, face, setting, .. } = *self;
        let look = &text.style(self.letters.start).look;
        let start = |at: usize| text.letters.get(at).map_or(text.string.len(), |letter| letter.text.start);
        buffer.clear();
        for at in self.letters.clone() {
            let capital = setting.is_shrunken.then(|| text.of(at).to_uppercase());
            capital.as_deref().unwrap_or(text.of(at)).chars().for_each(|c| buffer.push(c.into(), at as u32));
        }
        // Arabic letters join those of another style.
        buffer.set_pre_context(&text.string[start(self.chunk.start)..start(self.letters.start)]);
        buffer.set_post_context(&text.string[start(self.letters.end)..start(self.chunk.end)]);
        buffer.set_direction(if level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer
            .set_script(harfrust::Script::from_iso15924_tag(Tag::from_u32(setting.script.as_iso15924_tag())));
        let instance = face.instance(look.variations.iter().copied());
        instance.shape(buffer, &look.features);

        let scale = if setting.is_shrunken { SMALL_CAPS } else { 1.0 };
        let is_thickened = look.wanted.weight >= 600 && !face.can_be_bold() && look.may_make("weight");
        let is_slanted = look.wanted.is_italic
            && !(face.is_italic || face.has_axis(b"ital") || face.has_axis(b"slnt"))
            && look.may_make("style");
        let (infos, mut places) = (buffer.glyph_infos(), buffer.glyph_positions().iter());
        let groups: Vec<_> = infos.chunk_by(|glyph, next| glyph.cluster == next.cluster).collect();
        for (index, group) in groups.iter().enumerate() {
            let next = groups.get(if level.is_rtl() { index.wrapping_sub(1) } else { index + 1 });
            let (letter, end) =
                (group[0].cluster as usize, next.map_or(self.letters.end, |next| next[0].cluster as usize));
            let (mut glyphs, mut width) = (Vec::with_capacity(group.len()), 0i32);
            for (glyph, place) in group.iter().zip(&mut places) {
                glyphs.push((
                    GlyphId::new(glyph.glyph_id),
                    [width.saturating_add(place.x_offset), place.y_offset],
                ));
                width = width.saturating_add(place.x_advance);
            }
            let (own, style) = (text.of(letter), text.style(letter));
            if width == 0 && own.chars().all(is_invisible) {
                continue;
            }
            let is_joined =
                matches!(setting.script, Script::Arabic | Script::Syriac | Script::Nko | Script::Mongolian)
                    && own.starts_with(char::is_alphabetic);
            let spacing = if is_joined { 0.0 } else { style.letter_spacing }
                + if matches!(own, " " | "\u{a0}") { style.word_spacing } else { 0.0 };
            clusters.push(Cluster {
                letter,
                text: start(letter)..text.letters[end.max(letter + 1) - 1].text.end,
                chunk: self.chunk.start,
                face,
                instance: instance.clone(),
                glyphs,
                advance: width as f32 * scale * look.size / f32::from(face.font.units_per_em()) + spacing,
                scale: [scale; 2],
                is_thickened,
                is_slanted,
            });
        }
    }
}

/// Makes the clusters of a span as long as its `textLength`.
fn stretch(span: &Span<'_>, length: f32, clusters: &mut [Cluster<'_>]) {
    let [start, end] = [span.letters.start + 1, span.letters.end]
        .map(|at| clusters.partition_point(|cluster| cluster.chunk < at));
    let in_first_chunk = clusters[..start]
        .chunk_by(|cluster, next| cluster.chunk == next.chunk)
        .next_back()
        .map_or(0, <[_]>::len);
    let chunks = clusters[start - in_first_chunk..end.max(start)].iter_mut();
    let mut own: Vec<_> = chunks.filter(|cluster| span.letters.contains(&cluster.letter)).collect();
    let (natural, gaps) =
        (own.iter().map(|cluster| cluster.advance).sum::<f32>(), own.len().saturating_sub(1));
    if span.node.attribute("lengthAdjust") != Some("spacingAndGlyphs") {
        own[..gaps].iter_mut().for_each(|cluster| cluster.advance += (length - natural) / gaps as f32);
    } else if natural > 0.0 {
        for cluster in own {
            cluster.advance *= length / natural;
            cluster.scale[0] *= length / natural;
        }
    }
}
