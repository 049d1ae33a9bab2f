//! What planning needs to know of a template: the columns that it names, and where.

use std::collections::BTreeSet;

use super::condition::Condition;
use super::parts::with_parts;
use super::pattern::{placeholders, with_braces};
use crate::discover::{File, Folder};
use crate::formats::svg::{self, markup};
use crate::formats::table::{Table, fold};

/// Names are folded. A file that is at fault has none.
#[derive(Default)]
pub struct Survey {
    printed: BTreeSet<String>,
    /// In attributes and style sheets.
    placed: BTreeSet<String>,
    tested: BTreeSet<String>,
    conditions: BTreeSet<String>,
}

impl Survey {
    pub fn new(file: &File, folder: &Folder) -> Self {
        let read = |file: &File| file.read().and_then(|bytes| svg::decode(file, bytes)).unwrap_or_default();
        let text = with_parts(file, read(file), |link| {
            folder.find(file.folder(), link, |_| ()).ok().map(|lender| (lender, read(lender)))
        });
        let mut survey = Self::default();
        let Some(xml) = svg::peek(file, &text) else { return survey };
        let names = |text: &str| {
            placeholders(text).map(|at| fold(&text[at.start + 2..at.end - 2])).collect::<Vec<_>>()
        };
        // An editor may split a placeholder across spans.
        let mut words = String::new();
        for node in xml.descendants() {
            match node.text().filter(|_| node.is_text()) {
                Some(css) if node.parent().map(markup::tag) == Some("style") => {
                    survey.placed.extend(names(css))
                }
                text => words.extend(text),
            }
            for (name, value) in markup::attributes(node) {
                match name {
                    "data-if" => drop(survey.conditions.insert(value.into())),
                    _ => survey.placed.extend(names(&with_braces(value))),
                }
            }
        }
        survey.printed.extend(names(&words));
        for condition in &survey.conditions {
            _ = Condition::parse(condition, &mut |name| survey.tested.replace(fold(name)).map(|_| 0));
        }
        survey
    }

    pub fn prints(&self, column: &str) -> bool {
        self.printed.contains(column)
    }

    /// Whether it has a placeholder for a column.
    pub fn fills(&self, column: &str) -> bool {
        self.prints(column) || self.placed.contains(column)
    }

    pub fn mentions(&self, column: &str) -> bool {
        self.fills(column) || self.tested.contains(column)
    }

    /// The conditions that can be read.
    pub fn conditions(&self, table: &Table<'_>) -> Vec<Condition> {
        let parse = |text: &String| Condition::parse(text, &mut |name| table.column(name).ok()).ok()?;
        self.conditions.iter().filter_map(parse).collect()
    }
}
