//! Text with `{{column}}` placeholders, and the conditions of `data-if`.

use std::borrow::Cow;
use std::ops::Range;

use crate::formats::table::fold;

/// Finds a column by its name. If there is none, it reports that.
pub type Columns<'a> = dyn FnMut(&str) -> Option<usize> + 'a;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Text(String),
    Cell(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern(pub Vec<Part>);

/// Where each placeholder is in `text`, braces included.
pub fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let close = done + text[done..].find("}}")?;
            let open = text[done..close].rfind("{{").map(|at| done + at);
            done = close + 2;
            if let Some(open) = open {
                return Some(open..done);
            }
        }
    })
}

/// A link as it was typed: Inkscape saves braces percent-encoded.
pub fn with_braces(link: &str) -> Cow<'_, str> {
    let encoded = [("%7B%7B", "{{"), ("%7b%7b", "{{"), ("%7D%7D", "}}"), ("%7d%7d", "}}")];
    let found = encoded.into_iter().filter(|(code, _)| link.contains(code));
    found.fold(link.into(), |link: Cow<'_, str>, (code, braces)| link.replace(code, braces).into())
}

impl Pattern {
    pub fn parse(text: &str, columns: &mut Columns<'_>) -> Self {
        Self::parse_pieces(&[text], columns).swap_remove(0).0
    }

    /// Parses `pieces` as one text, since editors split a placeholder wherever its style or its line
    /// changes. A placeholder goes to the piece that it starts in. With each pattern comes whether its
    /// piece starts inside a placeholder.
    pub fn parse_pieces(pieces: &[&str], columns: &mut Columns<'_>) -> Vec<(Self, bool)> {
        let text = pieces.concat();
        let mut found = placeholders(&text).peekable();
        let (mut done, mut end) = (0, 0);
        let piece = |piece: &&str| {
            let starts_inside = done > end;
            end += piece.len();
            let mut parts = Vec::new();
            while let Some(range) = found.next_if(|range| range.start < end) {
                parts.extend((done < range.start).then(|| Part::Text(text[done..range.start].into())));
                parts.extend(columns(&text[range.start + 2..range.end - 2]).map(Part::Cell));
                done = range.end;
            }
            if done < end {
                parts.push(Part::Text(text[done..end].into()));
                done = end;
            }
            (Self(parts), starts_inside)
        };
        pieces.iter().map(piece).collect()
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|part| if let Part::Cell(column) = part { Some(*column) } else { None })
    }

    pub fn fill(&self, cells: &[String]) -> String {
        let text = |part| match part {
            &Part::Cell(column) => cells[column].as_str(),
            Part::Text(text) => text.as_str(),
        };
        self.0.iter().map(text).collect()
    }
}

/// `flying`, `!flying`, `type = unit | hero` or `type != spell`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    column: usize,
    /// Folded.
    words: Vec<String>,
    /// Whether it holds if the cell is one of the words, or if it is none.
    among: bool,
}

impl Condition {
    pub fn parse(text: &str, columns: &mut Columns<'_>) -> Option<Self> {
        const NO: &str = "|0|no|false";
        let text = text.replace("{{", "").replace("}}", "");
        let (name, words, among) = match text.split_once('=') {
            Some((name, words)) => match name.strip_suffix('!') {
                Some(name) => (name, words, false),
                None => (name, words.trim_start_matches('='), true),
            },
            None => match text.trim().strip_prefix('!') {
                Some(name) => (name, NO, true),
                None => (text.as_str(), NO, false),
            },
        };
        let words = words.split('|').map(|word| fold(word.trim().trim_matches(['"', '\'']))).collect();
        Some(Self { column: columns(name)?, words, among })
    }

    pub fn holds(&self, cells: &[String]) -> bool {
        let cell = fold(&cells[self.column]);
        // A spreadsheet may save 2 as `2.0`, or as `2,00`.
        let whole = cell
            .rsplit_once(['.', ','])
            .filter(|(whole, zeros)| matches!(*zeros, "0" | "00") && whole.parse::<i64>().is_ok());
        self.words.iter().any(|word| *word == cell || whole.is_some_and(|(whole, _)| whole == word))
            == self.among
    }
}
