//! Cuts a paragraph into the pieces that are shaped by themselves: wherever a line may break, and
//! wherever the look or the direction changes.

use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_joining_type::{JoiningType, get_joining_type};

use super::emphasis::{Letter, Look};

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

#[derive(Debug)]
pub struct Piece {
    pub text: String,
    pub look: Look,
    pub kind: Kind,
    pub level: Level,
    pub may_end_line: bool,
}

pub struct Paragraph {
    pub pieces: Vec<Piece>,
    pub is_right_to_left: bool,
}

impl Paragraph {
    /// With no `direction`, its first strong letter gives it one.
    pub fn new(letters: &[Letter], direction: Option<Level>) -> Self {
        let text: String = letters.iter().map(|letter| letter.character).collect();
        let directions = ParagraphBidiInfo::new(&text, direction);
        let mut breaks = unicode_linebreak::linebreaks(&text).map(|(at, _)| at).peekable();
        let mut pieces: Vec<Piece> = Vec::new();
        for ((at, character), letter) in text.char_indices().zip(letters) {
            let kind = match character {
                _ if letter.look.live.is_some() => Kind::Word,
                ' ' => Kind::Space,
                SOFT_HYPHEN => Kind::Hyphen,
                _ => letter.icon.map_or(Kind::Word, Kind::Icon),
            };
            // A game sets a live value from left to right, as one piece.
            let (level, is_live) = (directions.levels[at], letter.look.live.is_some());
            let level = if is_live && level.is_rtl() {
                level.new_explicit_next_ltr().unwrap_or(level)
            } else {
                level
            };
            let look = Look { is_right_to_left: level.is_rtl(), ..letter.look };
            let may_end_line = breaks.next_if_eq(&(at + character.len_utf8())).is_some();
            let joins = |last: &&mut Piece| {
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
                pieces.push(Piece { text, look, kind, level, may_end_line });
            }
        }
        Self { pieces, is_right_to_left: directions.paragraph_level.is_rtl() }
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
