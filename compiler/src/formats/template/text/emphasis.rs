//! `**bold**`, `*italic*` and `[icon]`, read so that ordinary text stays as it was typed.

use crate::formats::svg::text::flow;

/// The longest name of an icon, which bounds the search for a closing bracket.
const MAX_ICON_NAME: usize = 100;

/// Stands for an icon where lines are broken and directions resolved: a symbol that joins a word.
const ICON: char = '\u{25a0}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Look {
    /// Which of the flowed text's own styles it has.
    pub style: usize,
    pub bold: bool,
    pub italic: bool,
    pub live: Option<Live>,
}

/// Says that a letter is part of a live value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Live {
    /// The place of its segment.
    pub segment: usize,
    /// The column that names it, unless its segment does.
    pub column: Option<usize>,
    /// Whether it stands in for an empty cell.
    pub is_stand_in: bool,
}

pub type Letter = flow::Letter<Look>;

/// A letter or an unescaped star, with the emphasis that starts and ends at it.
struct Token {
    letter: Letter,
    is_star: bool,
    is_markup: bool,
    /// Changes in the depth of italic and of bold.
    changes: [i32; 2],
}

/// Reads characters, each with its look so far. `icon` finds an icon by its name.
pub fn parse(text: &[(char, Look)], icon: &mut dyn FnMut(&str) -> Option<usize>) -> Vec<Letter> {
    let mut tokens = tokens(text, icon);
    pair_stars(&mut tokens);
    let mut depths = [0, 0];
    let letter = |token: Token| {
        depths = [depths[0] + token.changes[0], depths[1] + token.changes[1]];
        let look = Look { italic: depths[0] > 0, bold: depths[1] > 0, ..token.letter.look };
        (!token.is_markup).then_some(Letter { look, ..token.letter })
    };
    tokens.into_iter().filter_map(letter).collect()
}

fn tokens(mut text: &[(char, Look)], icon: &mut dyn FnMut(&str) -> Option<usize>) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len());
    while let [(first, look), rest @ ..] = text {
        let mut letter = Letter { character: *first, look: *look, icon: None };
        // A live value is never markup.
        let first = if look.live.is_some() { &' ' } else { first };
        text = rest;
        if let ('\\', [(escaped @ ('*' | '['), _), after @ ..]) = (first, rest) {
            (letter.character, text) = (*escaped, after);
        } else if *first == '['
            && let Some(end) = rest.iter().take(MAX_ICON_NAME).position(|(character, _)| *character == ']')
            && let Some(found) = icon(&rest[..end].iter().map(|(character, _)| character).collect::<String>())
        {
            (letter.character, letter.icon, text) = (ICON, Some(found), &rest[end + 1..]);
        }
        tokens.push(Token { letter, is_star: *first == '*', is_markup: false, changes: [0, 0] });
    }
    tokens
}

fn pair_stars(tokens: &mut [Token]) {
    // The stars that may still open an emphasis, and how many letters and digits came before them.
    let mut open: Vec<(std::ops::Range<usize>, usize)> = Vec::new();
    let (mut at, mut letters) = (0, 0);
    while at < tokens.len() {
        let count = tokens[at..].iter().take_while(|token| token.is_star).count();
        if count == 0 {
            letters += usize::from(
                tokens[at].letter.character.is_alphanumeric() || tokens[at].letter.icon.is_some(),
            );
            at += 1;
            continue;
        }
        let character = |index: Option<usize>| {
            index.and_then(|index| tokens.get(index)).map_or(' ', |token| token.letter.character)
        };
        let (before, after) = (character(at.checked_sub(1)), character(Some(at + count)));
        let mut stars = at..at + count;
        at += count;
        if count > 3 || before.is_ascii_digit() && after.is_ascii_digit() {
            continue;
        }
        // Stars around no letter, as in `*/*`, are stars.
        while let Some((opening, _)) =
            open.last_mut().filter(|(_, earlier)| *earlier < letters && !before.is_whitespace())
        {
            let width = opening.len().min(stars.len()).min(2);
            if width == 0 {
                break;
            }
            (opening.end, stars.start) = (opening.end - width, stars.start + width);
            (tokens[opening.end].changes[width - 1], tokens[stars.start - 1].changes[width - 1]) = (1, -1);
            for start in [opening.end, stars.start - width] {
                tokens[start..start + width].iter_mut().for_each(|token| token.is_markup = true);
            }
            open.pop_if(|(opening, _)| opening.start == opening.end);
        }
        if !stars.is_empty() && !after.is_whitespace() && (stars.len() > 1 || !before.is_ascii_alphanumeric())
        {
            open.push((stars, letters));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bold as capitals, italic followed by `/`, and the icon `mana` as `@`.
    fn shown(text: &str) -> String {
        let text: Vec<_> = text.chars().map(|character| (character, Look::default())).collect();
        let letter = |letter: Letter| {
            let character = if letter.icon.is_some() { '@' } else { letter.character };
            let character = if letter.look.bold { character.to_ascii_uppercase() } else { character };
            [character].into_iter().chain(letter.look.italic.then_some('/'))
        };
        parse(&text, &mut |name| (name == "mana").then_some(0)).into_iter().flat_map(letter).collect()
    }

    #[test]
    fn stars_in_pairs_are_emphasis() {
        assert_eq!(shown("**ab** c *d* ***e***"), "AB c d/ E/");
        assert_eq!(shown("**a *b* c**."), "A B/ C.");
        assert_eq!(shown("*a **b***"), "a/ /B/");
        assert_eq!(shown("*un*do **[mana]** [mana][mana]"), "u/n/do @ @@");
    }

    #[test]
    fn ordinary_text_is_left_as_typed() {
        for text in [
            "2 * 3 * 4",
            "2*3*4",
            "a*b*c",
            "*/*",
            "5* or 4*",
            "*note",
            "[sic] [mana",
            "****",
            r"c:\new",
            "**a",
        ] {
            assert_eq!(shown(text), text);
        }
        assert_eq!(shown(r"\*a\* \[mana]"), "*a* [mana]");
    }
}
