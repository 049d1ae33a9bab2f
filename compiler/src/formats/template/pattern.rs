//! Text with `{{column}}` placeholders.

use std::borrow::Cow;
use std::ops::Range;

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

    /// Itself without the white space at its ends, between that which was before it and after it.
    pub fn trimmed(&self) -> (String, Self, String) {
        let mut parts = self.0.clone();
        let before = match parts.first_mut() {
            Some(Part::Text(text)) => text.drain(..text.len() - text.trim_ascii_start().len()).collect(),
            _ => String::new(),
        };
        let after = match parts.last_mut() {
            Some(Part::Text(text)) => text.split_off(text.trim_ascii_end().len()),
            _ => String::new(),
        };
        parts.retain(|part| *part != Part::Text(String::new()));
        (before, Self(parts), after)
    }

    pub fn fill(&self, cells: &[String]) -> String {
        self.fill_with(|column| &cells[column])
    }

    pub fn fill_with<'a>(&'a self, cell: impl Fn(usize) -> &'a str) -> String {
        let text = |part: &'a Part| match part {
            &Part::Cell(column) => cell(column),
            Part::Text(text) => text.as_str(),
        };
        self.0.iter().map(text).collect()
    }
}
