//! Holds the conditions of a template against whole columns. Planning does this, so that no card
//! depends on the rows of the others.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use crate::assets::Plan;
use crate::discover::File;
use crate::faults::Fault;
use crate::formats::cell;
use crate::formats::table::{Table, fold};
use crate::formats::template::Survey;
use crate::formats::template::condition::{Test, is_same};
use crate::limits::FAULTS_OF_A_KIND;

/// For each template, column and value that a condition asks for: the warning, unless a row of any
/// table has it.
#[derive(Default)]
pub struct Audit<'a>(BTreeMap<(&'a str, String, String), Option<String>>);

impl<'a> Audit<'a> {
    pub fn add(&mut self, template: &'a File, survey: &Survey, table: &Table<'_>, faults: &mut Vec<Fault>) {
        let conditions = survey.conditions(table);
        let mut holds_text: BTreeSet<usize> =
            (0..table.columns.len()).filter(|&at| survey.fills(&table.columns[at])).collect();
        let (mut flags, mut values) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
        for (column, test) in conditions.iter().flat_map(|condition| condition.tests()) {
            match test {
                Test::IsSet => drop(flags.insert(column)),
                Test::Among(words) => values.entry(column).or_default().extend(words),
                Test::Compares(..) => {}
            }
        }
        for (column, words) in values {
            holds_text.extend(words.iter().any(|word| cell::keyword_truth(word).is_none()).then_some(column));
            let cells: BTreeSet<String> = table.rows.iter().map(|row| fold(&row.cells[column])).collect();
            let name = &table.columns[column];
            for cell in cells.iter().filter(|cell| !words.contains(cell)) {
                // Autocorrection adds a full stop, and a keyboard for Japanese types wide letters.
                let bare: String = cell.trim_end_matches(['.', ',', ';']).nfkc().collect();
                if !bare.is_empty() && words.contains(&bare) {
                    let path = &table.file.path;
                    let warning = format!(
                        "a `data-if` asks for `{bare}` in the column `{name}`, and `{cell}` in `{path}` is not that; retype the cell"
                    );
                    self.0.insert((&template.path, name.clone(), cell.clone()), Some(warning));
                }
            }
            for word in words.into_iter().filter(|word| !word.is_empty()) {
                let is_absent = !cells.contains(word) && !cells.iter().any(|cell| is_same(word, cell));
                let warning = is_absent.then(|| {
                    let help = template.fault("").suggest(word, cells.iter().map(String::as_str)).help;
                    let help = help.map(|help| format!("; {help}")).unwrap_or_default();
                    format!("a `data-if` asks for `{word}` in the column `{name}`, and no row has that{help}")
                });
                let known = self.0.entry((&template.path, name.clone(), word.clone())).or_insert(warning);
                known.take_if(|_| !is_absent);
            }
        }
        flags.difference(&holds_text).for_each(|&column| check_flags(table, column, faults));
    }

    pub fn report(self, plan: &mut Plan<'_>) {
        for ((file, ..), warning) in self.0 {
            warning.into_iter().for_each(|warning| plan.warn(file, warning));
        }
    }
}

/// Reports each word that is neither true nor false, in a column where half of the words are.
fn check_flags(table: &Table<'_>, column: usize, faults: &mut Vec<Fault>) {
    let is_flag = |word: &str| cell::truth(word).is_some() || matches!(word, "x" | "y");
    let words = table.rows.iter().map(|row| (row, fold(&row.cells[column])));
    let words: Vec<_> =
        words.filter(|(_, word)| !word.is_empty() && table.marks[column].number(word).is_none()).collect();
    let distinct: BTreeSet<&str> = words.iter().map(|(_, word)| word.as_str()).collect();
    let strays: Vec<_> = words.iter().filter(|(_, word)| !is_flag(word)).collect();
    if strays.len() * 2 > words.len()
        && distinct.iter().filter(|word| is_flag(word)).count() * 2 < distinct.len()
    {
        return;
    }
    for (row, _) in strays.into_iter().take(FAULTS_OF_A_KIND) {
        let cause = format!("`{:.80}` is neither true nor false, in a column of flags", row.cells[column]);
        faults.push(table.fault(row, column, cause).help("write `yes` or `no`, or leave the cell empty"));
    }
}
