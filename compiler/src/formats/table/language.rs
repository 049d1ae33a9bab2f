//! Translations: a column `text_de` takes the place of `text`.
//!
//! A template may print a cell and also go by it, as with `{{type}}` beside `data-if="type = unit"`. So a
//! translated table keeps the cells that it has replaced, and only what is printed has to change.

use serde::Serialize;

use super::{Row, Table, fold};
use crate::formats::cell;

#[derive(Clone, Serialize)]
pub struct Original {
    column: usize,
    /// The name of the column that has replaced it.
    translation: String,
    is_printed: bool,
}

/// The name of the column that the column `name` would translate into `language`.
fn translated_by<'n>(name: &'n str, language: &str) -> Option<&'n str> {
    let language = fold(language);
    let spellings = [language.replace('_', "-"), language.replace('-', "_")];
    spellings.iter().find_map(|language| name.strip_suffix(language)?.strip_suffix('_'))
}

impl Table<'_> {
    /// Each column that is translated into `language`, with the column that has the translation.
    pub fn translations(&self, language: &str) -> Vec<[usize; 2]> {
        let pair = |(at, name): (usize, &String)| {
            let plain = translated_by(name, language)?;
            Some([self.columns.iter().position(|column| column == plain)?, at])
        };
        self.columns.iter().enumerate().filter_map(pair).collect()
    }

    /// A warning for each column that would be a translation but for one slip, or for the signs between its words.
    pub fn stray_translations(&self, language: &str) -> impl Iterator<Item = String> {
        let joined = |name: &str| {
            let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            Vec::from_iter(words).join("_")
        };
        let is_column = |plain: &str| self.columns.iter().any(|column| column == plain);
        let others =
            self.columns.iter().filter(move |name| !translated_by(name, language).is_some_and(is_column));
        others.filter_map(move |name| {
            let words = joined(name);
            let plain = translated_by(&words, language)?;
            let slips = |other: &String| strsim::osa_distance(plain, &joined(other));
            let meant = self.columns.iter().min_by_key(|other| slips(other))?;
            (slips(meant) <= usize::from(plain.len() > 2)).then(|| {
                format!("the column `{name}` translates nothing; did you mean `{meant}_{language}`?")
            })
        })
    }

    /// The table with these `translations` made, and with only the columns to `keep`.
    pub fn translated(
        &self,
        translations: &[[usize; 2]],
        keep: &[usize],
        is_printed: impl Fn(&str) -> bool,
    ) -> Self {
        let place = |column: usize| keep.partition_point(|&kept| kept < column);
        let sources = keep.iter().chain(translations.iter().map(|[plain, _]| plain));
        let row = |row: &Row| {
            let mut cells: Vec<String> = keep.iter().map(|&column| row.cells[column].clone()).collect();
            for &[plain, translation] in translations {
                // Either stands in for the other, where that is empty.
                let either = |first: usize, second: usize| {
                    row.cells[if row.cells[first].is_empty() { second } else { first }].clone()
                };
                cells[place(plain)] = either(translation, plain);
                cells.push(either(plain, translation));
            }
            let values = sources.clone().map(|&column| cell::stored(&row.values, column));
            Row { cells, values: values.filter(|_| !row.values.is_empty()).collect(), ..*row }
        };
        let original = |&[plain, translation]: &[usize; 2]| Original {
            column: place(plain),
            translation: self.columns[translation].clone(),
            is_printed: is_printed(&self.columns[plain]),
        };
        Self {
            columns: keep.iter().map(|&column| self.columns[column].clone()).collect(),
            id: place(self.id),
            rows: self.rows.iter().map(row).collect(),
            marks: sources.map(|&column| self.marks[column]).collect(),
            with_placeholders: self.with_placeholders.clone(),
            originals: translations.iter().map(original).collect(),
            ..*self
        }
    }

    /// Where a row has the cell of `column` untranslated, for a condition.
    pub fn original(&self, column: usize) -> usize {
        self.originals.iter().position(|it| it.column == column).map_or(column, |at| self.columns.len() + at)
    }

    /// Where it has the cell for an attribute: translated, unless the template prints it too.
    pub fn placed(&self, column: usize) -> usize {
        let is_printed = self.originals.iter().any(|it| it.column == column && it.is_printed);
        if is_printed { self.original(column) } else { column }
    }

    /// The name of the column in the file from which a `row` has its cell at this place.
    pub(super) fn heading(&self, row: &Row, at: usize) -> &str {
        let column = at.checked_sub(self.columns.len()).map_or(at, |at| self.originals[at].column);
        let is_translated = row.cells[at] != row.cells[self.original(column)];
        let original = self.originals.iter().find(|it| it.column == column && is_translated);
        original.map_or(&self.columns[column], |it| &it.translation)
    }
}
