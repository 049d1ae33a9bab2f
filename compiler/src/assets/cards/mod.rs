//! Cards: a template, filled in from each row of a table. Each row is a job.

mod audit;
mod card;
mod links;
pub mod live;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::audit::Audit;
use self::card::Deck;
use self::links::Pictures;
use super::rigs::Rigs;
use super::{Plan, named_file};
use crate::config::{CardRule, Globs, Rule};
use crate::discover::hash;
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::formats::table::{self, Table};
use crate::formats::template::Template;
use crate::formats::template::pattern::{self, Pattern};
use crate::formats::{Format, cell};
use crate::job::{Content, Context, Job, Shared};

pub fn plan<'a>(content: &'a Content, rigs: &Arc<Rigs>, plan: &mut Plan<'a>) {
    let mut audit = Audit::default();
    for rule in &content.config.cards {
        if let Err(fault) = plan_rule(content, rule, rigs, &mut audit, plan) {
            plan.faults.push(fault);
        }
    }
    audit.report(plan);
}

fn plan_rule<'a>(
    content: &'a Content,
    rule: &'a Rule<CardRule>,
    rigs: &Arc<Rigs>,
    audit: &mut Audit<'a>,
    plan: &mut Plan<'a>,
) -> Result<(), Fault> {
    let config = &content.config;
    let file = find(content, rule, "table", &rule.table)?;
    plan.consumed.insert(&file.path);
    let table = Table::read(file, rule.id.as_deref().unwrap_or("id"), &mut plan.faults)?;
    if table.rows.is_empty() {
        plan.warn(&file.path, "the table has a header, but no cards");
    }
    if let Some(warning) = table.failed_formula() {
        plan.warn(&file.path, warning);
    }
    let chosen = choose_templates(content, rule, &table, &mut plan.faults)?;
    plan.consumed.extend(chosen.iter().flatten().map(|file| file.path.as_str()));
    consume_spare_templates(content, rule, plan);

    let mut templates = FxHashMap::<_, (Vec<_>, Shared<_>)>::default();
    for (index, file) in chosen.iter().enumerate().filter_map(|(index, file)| Some((index, (*file)?))) {
        let (rows, _) = templates.entry(file.path.as_str()).or_default();
        if rows.is_empty() {
            audit.add(file, &table, &mut plan.faults);
        }
        rows.push(index);
    }
    let links = Pictures::new(content, rule, rigs.clone(), plan)?;
    let prefix = nfc(rule.name.as_deref().unwrap_or(file.name().trim_start_matches("../")).trim_matches('/'));
    let deck =
        Arc::new(Deck { name: prefix.to_string(), settings: rule.settings(config), table, templates, links });
    let common = hash::of_value(&(&deck.name, &deck.settings, &deck.table.columns, &rule.icons));
    for (index, row) in deck.table.rows.iter().enumerate() {
        let Some(template) = chosen[index] else { continue };
        let id = &row.cells[deck.table.id];
        let name = if prefix.is_empty() { id.clone() } else { format!("{prefix}/{id}") };
        let (shared, own_name) = (deck.clone(), name.clone());
        let work = move |cx: &Context<'_>| shared.card(cx, &own_name, index, template);
        let marks = row.cells.iter().zip(&deck.table.marks).filter(|(cell, _)| cell::has_mark(cell));
        let marks: Vec<_> = marks.map(|(_, mark)| mark).collect();
        let mut job = Job::new(name, &file.path, &(common, &template.path, &row.cells, marks), work);
        job.place = Some(format!("row {}", row.number));
        plan.jobs.push(job);
    }
    Ok(())
}

/// The file that the rule's `key` names.
fn find<'a>(content: &'a Content, rule: &Rule<CardRule>, key: &str, path: &str) -> Result<&'a File, Fault> {
    named_file(content, rule, path)
        .map_err(|fault| Fault { cause: format!("`{key}` {}", fault.cause), ..fault })
}

/// Uses up the templates that no row has chosen yet: the files that a cell could lead to, and that have
/// placeholders. Other art may lie among them.
fn consume_spare_templates<'a>(content: &'a Content, rule: &CardRule, plan: &mut Plan<'a>) {
    let (mut glob, mut done) = (String::new(), 0);
    for range in pattern::placeholders(&rule.template) {
        glob += &globset::escape(&rule.template[done..range.start]);
        glob += if glob.ends_with('*') { "" } else { "*" };
        done = range.end;
    }
    if done == 0 {
        return plan.consumed.extend(content.folder.find("", &rule.template, |_| ()).map(|file| &*file.path));
    }
    let Some(Ok(globs)) = Globs::if_starred(&(glob + &globset::escape(&rule.template[done..]))) else {
        return;
    };
    for file in globs.files(&content.folder).filter(|file| Format::Svg.has(file)) {
        if !plan.consumed.contains(file.path.as_str()) && Template::is_one(file) {
            plan.consumed.insert(&file.path);
        }
    }
}

/// The template of each row; `None` where that is at fault.
fn choose_templates<'a>(
    content: &'a Content,
    rule: &Rule<CardRule>,
    table: &Table<'_>,
    faults: &mut Vec<Fault>,
) -> Result<Vec<Option<&'a File>>, Fault> {
    let mut unknown = Vec::new();
    let pattern = Pattern::parse(&rule.template, &mut |name| {
        table.column(name).map_err(|fault| unknown.push(fault)).ok()
    });
    if let Some(fault) = unknown.pop() {
        return Err(Fault { file: content.config.file.clone(), ..fault }.at(rule.place()));
    }
    let template = |path: &str| {
        let file = find(content, rule, "template", path)?;
        match Format::Svg.has(file) {
            true => Ok(file),
            false => Err(content.config.fault(rule, format!("the template `{path}` is not an SVG file"))),
        }
    };
    let Some(column) = pattern.columns().next() else {
        return Ok(vec![Some(template(&rule.template)?); table.rows.len()]);
    };
    let mut found = FxHashMap::default();
    let choose = |row: &table::Row| {
        let file = found.entry(pattern.fill(&row.cells)).or_insert_with_key(|path| template(path));
        let in_row =
            |fault: &Fault| Fault { help: fault.help.clone(), ..table.fault(row, column, &fault.cause) };
        file.as_ref().map_err(|fault| faults.push(in_row(fault))).ok().copied()
    };
    Ok(table.rows.iter().map(choose).collect())
}
