//! Cuts a paragraph into the pieces that are shaped by themselves: wherever a line may break, and
//! wherever the look or the direction changes.

use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_joining_type::{JoiningType, get_joining_type};

const SOFT_HYPHEN: char = '\u{ad}';

/// Starts a piece that is the rest of a word, so that `text-transform` does not take it for a new one.
const WORD_JOINER: &str = "\u{2060}";

/// Ends and starts two pieces whose letters join, as those of an Arabic word do.
const LETTER_JOINER: &str = "\u{200d}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Word,
    /// Takes no room at the end of a line.
    Space,
    /// Shows only at the end of a line.
    Hyphen,
    Icon(usize),
}

/// `L` tells apart the letters that are drawn in different ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Letter<L> {
    pub character: char,
    pub look: L,
    /// Which icon it is, if it is one.
    pub icon: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Metric {
    pub width: f32,
    pub size: f32,
    pub line_height: f32,
    /// The part of `size` that is above the baseline.
    pub ascent: f32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Start,
    End,
    Left,
    Center,
    Right,
    Justify,
}

impl Align {
    /// Reads a `text-align` or a `text-anchor`.
    pub fn parse(value: Option<&str>) -> Self {
        match value {
            Some("center" | "middle") => Self::Center,
            Some("left") => Self::Left,
            Some("right") => Self::Right,
            Some("end") => Self::End,
            Some("justify") => Self::Justify,
            _ => Self::Start,
        }
    }
}

#[derive(Debug)]
pub struct Piece<L> {
    pub text: String,
    pub look: L,
    pub kind: Kind,
    pub level: Level,
    pub may_end_line: bool,
    /// All zero until it is measured.
    pub metric: Metric,
}

pub struct Paragraph<L> {
    pub pieces: Vec<Piece<L>>,
    pub align: Align,
    pub is_right_to_left: bool,
}

impl<L: Copy + PartialEq> Paragraph<L> {
    /// With no `direction`, its first strong letter gives it one. Letters that `is_live` holds for stay one piece.
    pub fn new(
        letters: &[Letter<L>],
        direction: Option<Level>,
        align: Align,
        is_live: fn(L) -> bool,
    ) -> Self {
        let text: String = letters.iter().map(|letter| letter.character).collect();
        let directions = ParagraphBidiInfo::new(&text, direction);
        let mut breaks = unicode_linebreak::linebreaks(&text).map(|(at, _)| at).peekable();
        let mut pieces: Vec<Piece<L>> = Vec::new();
        for ((at, character), letter) in text.char_indices().zip(letters) {
            let (look, level, is_live) = (letter.look, directions.levels[at], is_live(letter.look));
            let kind = match character {
                _ if is_live => Kind::Word,
                ' ' => Kind::Space,
                SOFT_HYPHEN => Kind::Hyphen,
                _ => letter.icon.map_or(Kind::Word, Kind::Icon),
            };
            // A game sets a live value from left to right, as one piece.
            let level = if is_live && level.is_rtl() {
                level.new_explicit_next_ltr().unwrap_or(level)
            } else {
                level
            };
            let may_end_line = breaks.next_if_eq(&(at + character.len_utf8())).is_some();
            let joins = |last: &&mut Piece<L>| {
                kind == Kind::Word
                    && (last.kind, last.look) == (kind, look)
                    && (is_live || !last.may_end_line && last.level == level)
            };
            if let Some(last) = pieces.last_mut().filter(joins) {
                last.text.push(character);
                last.may_end_line = may_end_line;
            } else {
                let shown = match kind {
                    Kind::Hyphen => '-',
                    Kind::Icon(_) => ' ',
                    Kind::Word | Kind::Space => character,
                };
                let is_in_word = kind == Kind::Word
                    && !is_live
                    && text[..at].trim_end_matches(SOFT_HYPHEN).ends_with(char::is_alphanumeric);
                let tie =
                    if kind == Kind::Word && letters_join(text.split_at(at)) { LETTER_JOINER } else { "" };
                if let Some(before) = pieces.iter_mut().rev().take(2).find(|piece| piece.kind == Kind::Word) {
                    before.text.push_str(tie);
                }
                let text = format!("{}{tie}{shown}", if is_in_word { WORD_JOINER } else { "" });
                pieces.push(Piece { text, look, kind, level, may_end_line, metric: Metric::default() });
            }
        }
        Self { pieces, align, is_right_to_left: directions.paragraph_level.is_rtl() }
    }
}

/// Whether the last letter of one text joins the first of the next. Accents have no say.
fn letters_join((before, after): (&str, &str)) -> bool {
    use JoiningType::{DualJoining, JoinCausing, LeftJoining, RightJoining, Transparent};
    let nearest = |characters: &mut dyn Iterator<Item = char>| {
        characters.take(32).map(get_joining_type).find(|kind| *kind != Transparent)
    };
    matches!(nearest(&mut before.chars().rev()), Some(DualJoining | JoinCausing | LeftJoining))
        && matches!(nearest(&mut after.chars()), Some(DualJoining | JoinCausing | RightJoining))
}
