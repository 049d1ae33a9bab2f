//! Cards: a template, filled in from each row of a table. Each row is a job.

mod audit;
mod back;
mod card;
mod copies;
mod languages;
mod links;
pub mod live;
mod proof;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use deckle_runtime::format::{Record, Tag};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::audit::Audit;
use self::back::Backs;
use self::card::Deck;
use self::links::Pictures;
pub use self::proof::{PrintRun, Proof};
use super::rigs::Rigs;
use super::{Plan, named_file, no_picture};
use crate::config::{CardRule, Globs, Rule};
use crate::discover::hash;
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::formats::table::{self, Table};
use crate::formats::template::page::Page;
use crate::formats::template::pattern::{self, Pattern};
use crate::formats::template::{Survey, Template};
use crate::formats::{Format, cell, is_picture};
use crate::job::{Content, Context, Job, Shared};

/// The cards of one rule, for the tools. Their names cannot tell: those of two worksheets start alike.
#[derive(Serialize, Deserialize)]
pub struct StoredDeck {
    pub title: String,
    /// Sorted.
    pub cards: Vec<String>,
}

impl Record<'_> for StoredDeck {
    const TAG: Tag = *b"DECK";
    const KIND: &'static str = "deck";
}

pub fn plan<'a>(content: &'a Content, rigs: &Arc<Rigs>, plan: &mut Plan<'a>) {
    let (mut audit, mut known) = (Audit::default(), Vec::new());
    for rule in &content.config.cards {
        if let Err(fault) = plan_rule(content, rule, rigs, &mut audit, &mut known, plan) {
            plan.faults.push(fault);
        }
    }
    audit.report(plan);
    // A table that is at fault may have the card.
    let (only, known) =
        (content.only.as_ref().filter(|_| plan.faults.is_empty()), || known.iter().map(String::as_str));
    for pattern in only.into_iter().flat_map(|only| only.idle(known())) {
        let fault = Fault::new("--only", format!("`{pattern}` matches no card"));
        plan.faults.push(
            fault
                .help("give a card's id, or its whole name; `*` stays within a folder")
                .suggest(pattern, known()),
        );
    }
}

/// Adds to `known` the names and ids that `--only` has to choose from.
fn plan_rule<'a>(
    content: &'a Content,
    rule: &'a Rule<CardRule>,
    rigs: &Arc<Rigs>,
    audit: &mut Audit<'a>,
    known: &mut Vec<String>,
    plan: &mut Plan<'a>,
) -> Result<(), Fault> {
    let config = &content.config;
    // Even if the table is at fault, its templates are no sprites.
    [&rule.template].into_iter().chain(&rule.back).for_each(|path| consume_templates(content, path, plan));
    let file = find(content, rule, "table", &rule.table)?;
    plan.consumed.insert(&file.path);
    let id = rule.id.as_deref().unwrap_or("id");
    let mut table = Table::read(file, id, rule.worksheet.as_deref(), &mut plan.faults)?;
    for (name, value) in &rule.defaults {
        table.fill(table.column(name).map_err(|fault| in_rule(content, rule, fault))?, &value.text());
    }
    if table.rows.is_empty() {
        plan.warn(&file.path, "the table has a header, but no cards");
    }
    for warning in table.failed_formula().into_iter().chain(table.doubtful_total()) {
        plan.warn(&file.path, warning);
    }
    let prefix = nfc(rule.name.as_deref().unwrap_or(file.name().trim_start_matches("../")).trim_matches('/'));
    let name = |id: &str| if prefix.is_empty() { id.to_owned() } else { format!("{prefix}/{id}") };
    if let Some(only) = &content.only {
        table.rows.retain(|row| {
            let own = [name(&row.cells[table.id]), row.cells[table.id].clone()];
            known.extend_from_slice(&own);
            only.matches_any(&[&own[0], &own[1]])
        });
    }
    let names: Vec<String> = table.rows.iter().map(|row| name(&row.cells[table.id])).collect();
    let title = rule.worksheet.as_deref().filter(|_| rule.name.is_none()).unwrap_or(&prefix).into();
    plan.decks.push(StoredDeck { title, cards: BTreeSet::from_iter(&names).into_iter().cloned().collect() });
    let chosen =
        choose(content, rule, Side::Front, &rule.template, &table, |_, fault| plan.faults.push(fault))?;
    plan.consumed.extend(chosen.iter().flatten().map(|file| file.path.as_str()));
    let backs = Backs::plan(content, rule, &table, plan)?;
    let copies = copies::of_rows(content, rule, &table, &mut plan.faults)?;

    let fronts = users(&chosen);
    let files = fronts.values().chain(backs.users.values()).map(|(file, _)| *file);
    let files = files.filter(|file| Format::Svg.has(file));
    let surveyed: Vec<_> = files.map(|file| (file, Survey::new(file, &content.folder))).collect();
    let surveys: Vec<&Survey> = surveyed.iter().map(|(_, survey)| survey).collect();
    table.count(|name| surveys.iter().any(|survey| survey.mentions(name)));
    // Some rows say nothing of a whole column.
    for (file, survey) in surveyed.iter().filter(|_| content.only.is_none()) {
        audit.add(file, survey, &table, &mut plan.faults);
    }
    let links = Pictures::new(content, rule, rigs.clone(), plan)?;
    for (language, table) in languages::tables(content, rule, table, &names, &surveys, plan) {
        let templates =
            fronts.iter().map(|(&path, (_, rows))| (path, (rows.clone(), Shared::default()))).collect();
        let deck = Arc::new(Deck {
            name: prefix.to_string(),
            settings: rule.settings(config),
            table,
            templates,
            links: links.clone(),
            page: Page { bleed: rule.bleed, front: None, dpi: plan.print_run.map(|print_run| print_run.dpi) },
            backs: Backs { deck: plan.jobs.len(), ..backs.clone() },
            copies: copies.clone(),
        });
        let common = hash::of_value(&(
            &deck.name,
            &deck.settings,
            &deck.table.columns,
            &deck.table.originals,
            &deck.table.with_placeholders,
            &rule.icons,
            rule.bleed,
        ));
        for (index, row) in deck.table.rows.iter().enumerate() {
            let Some(template) = chosen[index] else { continue };
            let name = language.map_or_else(|| names[index].clone(), |language| language.of(&names[index]));
            let (shared, own_name) = (deck.clone(), name.clone());
            let (print_run, order) = (plan.print_run, plan.jobs.len());
            let work = move |cx: &Context<'_>| match print_run {
                Some(print_run) => shared.proof(cx, print_run, order, index, template),
                None => shared.card(cx, &own_name, index, template),
            };
            let physical = (
                backs.of(index).map(|back| back.map(|file| &file.path).map_err(|fault| &fault.cause)),
                copies[index],
            );
            let marks = row.cells.iter().zip(&deck.table.marks).filter(|(cell, _)| cell::has_mark(cell));
            let marks: Vec<_> = marks.map(|(_, mark)| mark).collect();
            let mut job = Job::new(
                name,
                &file.path,
                &(common, &template.path, &row.cells, &row.values, marks, physical),
                work,
            );
            job.place = Some(format!("row {}", row.number));
            plan.jobs.push(job);
        }
    }
    Ok(())
}

/// By path, each file that rows have `chosen`, with the places of those rows.
type Users<'a> = BTreeMap<&'a str, (&'a File, Vec<usize>)>;

fn users<'a>(chosen: &[Option<&'a File>]) -> Users<'a> {
    let mut users = Users::new();
    for (index, file) in chosen.iter().enumerate().filter_map(|(index, file)| Some((index, (*file)?))) {
        users.entry(&file.path).or_insert((file, Vec::new())).1.push(index);
    }
    users
}

/// A fault of the table's, for which the rule is to blame.
fn in_rule(content: &Content, rule: &Rule<CardRule>, fault: Fault) -> Fault {
    Fault { file: content.config.file.clone(), ..fault }.at(rule.place())
}

/// The file that the rule's `key` names.
fn find<'a>(content: &'a Content, rule: &Rule<CardRule>, key: &str, path: &str) -> Result<&'a File, Fault> {
    named_file(content, rule, path)
        .map_err(|fault| Fault { cause: format!("`{key}` {}", fault.cause), ..fault })
}

/// Uses up the templates that `path` can lead to, even if no row chooses them: where cells decide, the files that have
/// placeholders. Other art may lie among those.
fn consume_templates<'a>(content: &'a Content, path: &str, plan: &mut Plan<'a>) {
    let (mut glob, mut done) = (String::new(), 0);
    for range in pattern::placeholders(path) {
        glob += &globset::escape(&path[done..range.start]);
        glob += if glob.ends_with('*') { "" } else { "*" };
        done = range.end;
    }
    if done == 0 {
        return plan.consumed.extend(content.folder.find("", path, |_| ()).map(|file| &*file.path));
    }
    let Some(Ok(globs)) = Globs::if_starred(&(glob + &globset::escape(&path[done..]))) else {
        return;
    };
    for file in globs.files(&content.folder).filter(|file| Format::Svg.has(file)) {
        if !plan.consumed.contains(file.path.as_str()) && Template::is_one(file) {
            plan.consumed.insert(&file.path);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Front,
    Back,
}

/// The file that `path` leads each row to; `None` where that is at fault, or where a card has no back.
/// `lacks` gets each such fault, with the places of its rows.
fn choose<'a>(
    content: &'a Content,
    rule: &Rule<CardRule>,
    side: Side,
    path: &str,
    table: &Table<'_>,
    mut lacks: impl FnMut(Range<usize>, Fault),
) -> Result<Vec<Option<&'a File>>, Fault> {
    let mut unknown = Vec::new();
    let pattern =
        Pattern::parse(path, &mut |name| table.column(name).map_err(|fault| unknown.push(fault)).ok());
    if let Some(fault) = unknown.pop() {
        return Err(in_rule(content, rule, fault));
    }
    let template = |path: &str| {
        let file = find(content, rule, if side == Side::Back { "back" } else { "template" }, path)?;
        match side {
            _ if Format::Svg.has(file) => Ok(file),
            Side::Back => {
                Some(file).filter(|file| is_picture(file)).ok_or_else(|| no_picture(content, rule, path))
            }
            Side::Front => {
                Err(content.config.fault(rule, format!("the template `{path}` is not an SVG file")))
            }
        }
    };
    let Some(column) = pattern.columns().next() else {
        let file = match side {
            Side::Front => Some(template(path)?),
            Side::Back => template(path).map_err(|fault| lacks(0..table.rows.len(), fault)).ok(),
        };
        return Ok(vec![file; table.rows.len()]);
    };
    let mut found = FxHashMap::default();
    let choose = |(index, row): (usize, &table::Row)| {
        if side == Side::Back && pattern.columns().all(|column| row.cells[column].is_empty()) {
            return None;
        }
        let file = found.entry(pattern.fill(&row.cells)).or_insert_with_key(|path| template(path));
        let in_row =
            |fault: &Fault| Fault { help: fault.help.clone(), ..table.fault(row, column, &fault.cause) };
        file.as_ref().map_err(|fault| lacks(index..index + 1, in_row(fault))).ok().copied()
    };
    Ok(table.rows.iter().enumerate().map(choose).collect())
}
