//! A rule's table in each of its languages.

use deckle_runtime::format::Language;

use crate::assets::Plan;
use crate::config::{CardRule, Rule};
use crate::faults::{Level, Note};
use crate::formats::table::Table;
use crate::formats::template::Survey;
use crate::job::Content;

/// The table as it is written, and its translations; or the one of them that is to be printed. `names` are those
/// of its cards.
pub fn tables<'a>(
    content: &Content,
    rule: &'a Rule<CardRule>,
    table: Table<'a>,
    names: &[String],
    surveys: &[&Survey],
    plan: &mut Plan<'_>,
) -> Vec<(Option<Language<'a>>, Table<'a>)> {
    let print_run = plan.print_run;
    let is_wanted =
        |language: &&String| print_run.is_none_or(|print_run| print_run.language.as_ref() == Some(language));
    let languages: Vec<&String> = rule.languages.iter().filter(is_wanted).collect();
    if languages.is_empty() {
        return vec![(None, table)];
    }
    let mut all = vec![(None, Vec::new())];
    for language in languages {
        table.stray_translations(language).for_each(|warning| plan.warn(&table.file.path, warning));
        let translations = table.translations(language);
        if translations.is_empty() {
            let fault = content
                .config
                .fault(rule, format!("`{}` has no column in the language `{language}`", table.file.path));
            plan.faults.push(
                fault.help(format!("name it after the column that it translates, as in `text_{language}`")),
            );
            continue;
        }
        for &[plain, translation] in &translations {
            let message =
                format!("`{}` is empty, so `{}` stands in", table.columns[translation], table.columns[plain]);
            let rows = table.rows.iter().zip(names);
            let untranslated =
                rows.filter(|(row, _)| row.cells[translation].is_empty() && !row.cells[plain].is_empty());
            plan.notes.extend(untranslated.map(|(_, name)| Note {
                level: Level::Hint,
                message: message.clone(),
                file: name.clone(),
            }));
        }
        all.push((Some(Language(language)), translations));
    }
    // A card has no cells in other languages, so that an edit of those does not draw it again.
    let mut is_kept = vec![true; table.columns.len()];
    for &[_, column] in all.iter().flat_map(|(_, translations)| translations) {
        is_kept[column] =
            column == table.id || surveys.iter().any(|survey| survey.mentions(&table.columns[column]));
    }
    all.iter().flat_map(|(_, translations)| translations).for_each(|&[plain, _]| is_kept[plain] = true);
    let keep: Vec<usize> = (0..is_kept.len()).filter(|&column| is_kept[column]).collect();
    let is_printed = |column: &str| surveys.iter().any(|survey| survey.prints(column));
    all.into_iter()
        .skip(print_run.is_some().into())
        .map(|(language, translations)| (language, table.translated(&translations, &keep, is_printed)))
        .collect()
}
