//! The conditions of `data-if`: how they are written, and whether they hold for a row.

use std::cmp::Ordering;

use super::pattern::Columns;
use crate::formats::cell::{self, Mark};
use crate::formats::table::fold;
use crate::limits::CONDITION_DEPTH;

pub const HELP: &str = "write it as in `flying`, `!flying`, `type = unit | hero` or `type != spell and cost >= 3`, \
                        with quotes round a value that has `and` or `or` in it";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    /// Of the cell in a column.
    Test(usize, Test),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    IsSet,
    /// It is one of these folded words.
    Among(Vec<String>),
    /// It is a number that stands in one of two ways to this one.
    Compares([Ordering; 2], String),
}

impl Condition {
    /// The error is a cause. `None` if it has a column that `columns` does not find.
    pub fn parse(text: &str, columns: &mut Columns<'_>) -> Result<Option<Self>, String> {
        let mut parser = Parser { rest: text, columns, depth: 0, lacks_column: false };
        let condition = parser.any()?;
        match parser.rest.trim() {
            "" => Ok((!parser.lacks_column).then_some(condition)),
            rest => Err(format!("`{rest:.80}` is out of place")),
        }
    }

    /// The error is a column whose cell had to be a number and is none, or holds a failed formula.
    pub fn holds(&self, cells: &[String], values: &[Option<f64>], marks: &[Mark]) -> Result<bool, usize> {
        let first = |parts: &[Self], wanted: bool| {
            parts.iter().map(|part| part.holds(cells, values, marks)).find(|answer| *answer != Ok(!wanted))
        };
        match self {
            Self::Test(column, _) if cell::is_error(&cells[*column]) => Err(*column),
            Self::Test(column, test) => {
                let shown = fold(&cells[*column]);
                test.holds(&shown, marks[*column].number(&shown).or(cell::stored(values, *column)))
                    .ok_or(*column)
            }
            Self::Not(inner) => inner.holds(cells, values, marks).map(|holds| !holds),
            Self::All(parts) => first(parts, false).unwrap_or(Ok(true)),
            Self::Any(parts) => first(parts, true).unwrap_or(Ok(false)),
        }
    }

    /// Its tests, each with its column.
    pub fn tests(&self) -> Vec<(usize, &Test)> {
        match self {
            Self::Test(column, test) => vec![(*column, test)],
            Self::Not(inner) => inner.tests(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tests).collect(),
        }
    }
}

impl Test {
    fn holds(&self, cell: &str, number: Option<f64>) -> Option<bool> {
        Some(match self {
            Self::IsSet => !cell.is_empty() && cell::truth(cell).unwrap_or(number != Some(0.0)),
            Self::Among(words) => words.iter().any(|word| is_same(word, cell)),
            Self::Compares(..) if cell.is_empty() && number.is_none() => false,
            Self::Compares(ways, limit) => ways.contains(&number?.partial_cmp(&limit.parse().ok()?)?),
        })
    }
}

/// Whether a folded cell is a condition's `word`, however a spreadsheet has written it.
pub fn is_same(word: &str, cell: &str) -> bool {
    let (word, cell) = (&*cell::signed(word), &*cell::signed(cell));
    // The zeros of `007` are meant, those of `2,00` are not, and `2,000` could be either.
    let number = |text: &str| {
        let is_fraction = cell::has_mark(word) || cell::has_mark(cell);
        Mark::Point.number(text).filter(|_| is_fraction && Mark::Comma.plain(text).is_some())
    };
    word == cell
        || cell::keyword_truth(word).is_some_and(|truth| cell::truth(cell) == Some(truth))
        || number(word).is_some_and(|value| number(cell) == Some(value))
        || cell::has_mark(cell) && word.replace(',', ".") == cell.replace(',', ".")
}

struct Parser<'a, 'c> {
    rest: &'a str,
    columns: &'a mut Columns<'c>,
    /// How many brackets are open.
    depth: usize,
    lacks_column: bool,
}

/// What follows `token` at the start of `text`. A word must stand by itself.
fn after<'a>(text: &'a str, token: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(token.len())?;
    let stands = !token.starts_with(char::is_alphabetic)
        || rest.is_empty()
        || rest.starts_with([' ', '\n', '\t', '(']);
    (start.eq_ignore_ascii_case(token) && stands).then_some(rest)
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, tokens: &[&str]) -> bool {
        let rest = tokens.iter().find_map(|token| after(self.rest.trim_start(), token));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn any(&mut self) -> Result<Condition, String> {
        let mut parts = vec![self.all()?];
        while self.eat(&["or", "||"]) {
            parts.push(self.all()?);
        }
        Ok(Condition::Any(parts))
    }

    fn all(&mut self) -> Result<Condition, String> {
        let mut parts = vec![self.one()?];
        while self.eat(&["and", "&&"]) {
            parts.push(self.one()?);
        }
        Ok(Condition::All(parts))
    }

    fn one(&mut self) -> Result<Condition, String> {
        let is_negated = self.eat(&["!"]);
        let inner = if self.eat(&["("]) { self.bracketed()? } else { self.test()? };
        Ok(if is_negated { Condition::Not(Box::new(inner)) } else { inner })
    }

    fn bracketed(&mut self) -> Result<Condition, String> {
        self.depth += 1;
        if self.depth > CONDITION_DEPTH {
            return Err(format!("its brackets are more than {CONDITION_DEPTH} deep"));
        }
        let inner = self.any()?;
        self.depth -= 1;
        if self.eat(&[")"]) { Ok(inner) } else { Err("a `(` is not closed".into()) }
    }

    fn test(&mut self) -> Result<Condition, String> {
        use Ordering::{Equal, Greater, Less};
        let name = self.words()?;
        if name.is_empty() {
            return Err("a column's name is missing".into());
        }
        let column = (self.columns)(name);
        self.lacks_column |= column.is_none();
        let test = |test| Condition::Test(column.unwrap_or_default(), test);
        let signs = [(">=", [Greater, Equal]), ("<=", [Less, Equal]), (">", [Greater; 2]), ("<", [Less; 2])];
        if let Some((sign, ways)) = signs.into_iter().find(|(sign, _)| self.eat(&[sign])) {
            let limit = self.words()?;
            let number = Mark::Point.number(limit).ok_or(format!("`{sign}` needs a number after it"))?;
            return Ok(test(Test::Compares(ways, number.to_string())));
        }
        let is_negated = self.eat(&["!="]);
        if !is_negated && !self.eat(&["==", "="]) {
            return Ok(test(Test::IsSet));
        }
        let mut words = vec![fold(self.words()?)];
        while !self.rest.trim_start().starts_with("||") && self.eat(&["|"]) {
            words.push(fold(self.words()?));
        }
        let among = test(Test::Among(words));
        Ok(if is_negated { Condition::Not(Box::new(among)) } else { among })
    }

    /// A name or a value: in quotes or braces, or else up to the next sign, `and` or `or`.
    fn words(&mut self) -> Result<&'a str, String> {
        for (open, close) in [("\"", "\""), ("'", "'"), ("{{", "}}")] {
            if self.eat(&[open]) {
                let words;
                (words, self.rest) =
                    self.rest.split_once(close).ok_or(format!("a `{open}` is not closed"))?;
                return Ok(words);
            }
        }
        self.rest = self.rest.trim_start();
        let ends = |&(at, character): &(usize, char)| {
            let rest = &self.rest[at..];
            "=<>|".contains(character)
                || character == ')' && self.depth > 0
                || rest.starts_with("!=")
                || rest.starts_with("&&")
                || character.is_whitespace()
                    && ["and", "or"].iter().any(|word| after(&rest[character.len_utf8()..], word).is_some())
        };
        let end = self.rest.char_indices().find(ends).map_or(self.rest.len(), |(at, _)| at);
        let words;
        (words, self.rest) = self.rest.split_at(end);
        Ok(words.trim())
    }
}
