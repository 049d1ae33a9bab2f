//! The table of a `[[cards]]` rule: CSV, or a worksheet of a workbook.

mod cell_format;
mod cell_locale;
mod csv;
mod language;
mod ods;
mod totals;
mod workbook;
mod xlsx;

use std::fmt::Display;

use rustc_hash::FxHashMap;

use self::language::Original;
use self::totals::{Totals, Verdict};
use super::Format;
use super::cell::{self, Mark};
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::limits::{TABLE_CELLS, TABLE_COLUMNS, TABLE_ROWS};

/// How many rows of titles and notes may stand above the header.
const MAX_TITLE_ROWS: usize = 50;

pub struct Table<'a> {
    pub file: &'a File,
    /// In the form that [`fold`] gives.
    pub columns: Vec<String>,
    /// The column that names the cards.
    pub id: usize,
    /// Each has a cell for every column, and an id of its own.
    pub rows: Vec<Row>,
    /// Of each column.
    pub marks: Vec<Mark>,
    /// The names of the columns in which some cell has a placeholder.
    pub with_placeholders: Vec<String>,
    /// In a translation, the cells that it has replaced. They follow those of the `columns`.
    pub originals: Vec<Original>,
    /// The one that the rule names, for messages.
    worksheet: Option<&'a str>,
    header_row: usize,
    /// The number of the last row that may be meant as a total.
    doubtful: Option<usize>,
    /// How many cards it was read with.
    total: usize,
}

#[derive(Clone, Default)]
pub struct Row {
    /// As a spreadsheet counts: from 1, with a cell of several lines in one row.
    pub number: usize,
    /// Its place among the cards, from 1.
    serial: usize,
    /// Without white space around them.
    pub cells: Vec<String>,
    /// What a workbook stores for the cells that its number formats may hide or dress up. It may end early.
    pub values: Vec<Option<f64>>,
    /// The first cell whose quotes do not pair up.
    misquoted: Option<usize>,
}

/// A column's name or a cell, without what makes no difference to people: letter case and spacing.
pub fn fold(name: &str) -> String {
    nfc(name).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl<'a> Table<'a> {
    /// Reads `file`, whose header is the row that has the column `id`. Rows at fault are left out.
    pub fn read(
        file: &'a File,
        id: &str,
        worksheet: Option<&'a str>,
        faults: &mut Vec<Fault>,
    ) -> Result<Self, Fault> {
        let id = fold(id);
        if Format::Xlsx.has(file) || Format::Ods.has(file) {
            workbook::read(file, &id, worksheet, faults)
        } else if Format::OtherWorkbook.has(file) {
            Err(file.fault("is a workbook of a kind that is not read").help("save it as .xlsx or .ods"))
        } else if worksheet.is_some() {
            Err(file.fault("is text, and has no worksheets").help("take `worksheet` out of its rule"))
        } else {
            csv::read(file, &id, faults)
        }
    }

    /// The `separator` of each column, by its name, tells which decimal mark to expect.
    fn new(
        file: &'a File,
        worksheet: Option<&'a str>,
        id: &str,
        header: &Row,
        rows: impl Iterator<Item = Row>,
        separator: impl Fn(&str) -> u8,
        faults: &mut Vec<Fault>,
    ) -> Result<Self, Fault> {
        if header.cells.len() > TABLE_COLUMNS {
            let fault =
                file.fault(format!("has more than {TABLE_COLUMNS} columns")).help("remove some of them");
            return Err(fault.at(format!("row {}", header.number)));
        }
        let names: Vec<String> = header.cells.iter().map(|cell| fold(cell)).collect();
        let columns: Vec<String> = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        let mut seen = FxHashMap::default();
        if let Some(twice) =
            columns.iter().enumerate().find(|&(at, name)| seen.insert(name.clone(), at).is_some())
        {
            let fault = file.fault(format!("two columns are named `{}`", twice.1)).help("rename one of them");
            return Err(fault.at(format!("row {}", header.number)));
        }
        let mut table = Self {
            file,
            id: seen[id],
            columns,
            rows: Vec::new(),
            marks: Vec::new(),
            with_placeholders: Vec::new(),
            header_row: header.number,
            doubtful: None,
            total: 0,
            worksheet,
            originals: Vec::new(),
        };
        let mut ids = FxHashMap::default();
        let (mut refused, mut totals) = (Vec::new(), Totals::default());
        for row in rows.filter(|row| row.cells != header.cells) {
            let number = row.number;
            match table.tidy(row, &names, &mut ids, &mut totals) {
                Ok(row) => table.rows.extend(row),
                Err(fault) => refused.push(fault),
            }
            check_size(file, number, table.rows.len() + refused.len(), table.columns.len())?;
        }
        let mark = |column: usize| {
            Mark::of(
                separator(&table.columns[column]),
                table.rows.iter().map(|row| row.cells[column].as_str()),
            )
        };
        table.marks = (0..table.columns.len()).map(mark).collect();
        let has_any = |&column: &usize| table.rows.iter().any(|row| row.cells[column].contains("{{"));
        table.with_placeholders =
            (0..table.columns.len()).filter(has_any).map(|column| table.columns[column].clone()).collect();
        table.total = table.rows.len();
        faults.append(&mut refused);
        Ok(table)
    }

    /// `row` with the cells of the named columns alone; `None` if those are all empty, or add up the others.
    fn tidy(
        &mut self,
        mut row: Row,
        names: &[String],
        ids: &mut FxHashMap<String, usize>,
        totals: &mut Totals,
    ) -> Result<Option<Row>, Fault> {
        let at = |index: usize, cause: &str| {
            let column = names.get(index).filter(|name| !name.is_empty());
            let column = column.map_or(format!("{}", index + 1), |name| format!("`{name}`"));
            self.file.fault(cause).at(format!("row {}, column {column}", row.number))
        };
        if let Some(index) = row.misquoted {
            let fault = at(index, "the cell starts with a quote, but does not end with one");
            return Err(fault.help("put the whole cell in quotes, and double each quote inside it"));
        }
        let is_extra = |(index, cell): (usize, &String)| !cell.is_empty() || index >= TABLE_COLUMNS;
        if let Some(extra) = row.cells.iter().enumerate().skip(names.len()).position(is_extra) {
            let fault = at(names.len() + extra, "the row has more cells than the header has columns");
            return Err(
                fault.help("put a cell that holds the separator in quotes, with no space before them")
            );
        }
        let mut named = names.iter().map(|name| !name.is_empty());
        row.cells.retain(|_| named.next() == Some(true));
        // A table that was copied out of Markdown ends with its fence.
        if row.cells.iter().all(|cell| cell.is_empty() || cell == "```") {
            return Ok(None);
        }
        row.cells.resize(self.columns.len(), String::new());
        match totals.judge(&row, self.id, &self.rows) {
            Verdict::Total => return Ok(None),
            Verdict::Doubtful => self.doubtful = Some(row.number),
            Verdict::Card => {}
        }
        row.serial = self.rows.len() + 1;
        let id = &row.cells[self.id];
        let fault = |cause: String| self.fault(&row, self.id, cause);
        if id.is_empty() {
            return Err(fault("the card has no id".into()).help("give it one, or empty the row"));
        }
        if id.contains(|c: char| c == '\\' || c.is_control())
            || id.split('/').any(|part| matches!(part, "" | "." | ".."))
        {
            return Err(fault(format!("{id:?} cannot be part of a name"))
                .help("use an id that could be a file's name"));
        }
        match *ids.entry(id.clone()).or_insert(row.number) {
            first if first == row.number => Ok(Some(row)),
            first => {
                Err(fault(format!("the id `{id}` is also in row {first}")).help("give each card its own"))
            }
        }
    }

    /// Puts `value` in the empty cells of a column.
    pub fn fill(&mut self, column: usize, value: &str) {
        let rows = self.rows.iter_mut().filter(|row| cell::stored(&row.values, column).is_none());
        let cells = rows.map(|row| &mut row.cells[column]);
        cells.filter(|cell| cell.is_empty()).for_each(|cell| *cell = nfc(value.trim()).into());
    }

    /// Adds the columns of each card's number and of the total, if they are `wanted`. Every card depends on
    /// all of its cells, so a new row would otherwise have the others drawn again.
    pub fn count(&mut self, wanted: impl Fn(&str) -> bool) {
        for (name, total) in [("card.number", None), ("card.total", Some(self.total))] {
            if wanted(name) && !self.columns.iter().any(|column| column == name) {
                self.columns.push(name.into());
                self.marks.push(Mark::Point);
                self.rows.iter_mut().for_each(|row| row.cells.push(total.unwrap_or(row.serial).to_string()));
            }
        }
    }

    /// A warning of the first cell in which a spreadsheet has saved its own error.
    pub fn failed_formula(&self) -> Option<String> {
        self.rows.iter().find_map(|row| {
            let (cell, column) =
                row.cells.iter().zip(&self.columns).find(|(cell, _)| cell::is_error(cell))?;
            Some(format!("row {}, column `{column}` holds `{cell}`; correct its formula", row.number))
        })
    }

    /// A warning if the last card may be meant as a total.
    pub fn doubtful_total(&self) -> Option<String> {
        let row = self.rows.last().filter(|row| self.doubtful == Some(row.number))?;
        let has_text =
            |row: &Row| row.cells.iter().filter(|cell| cell.contains(char::is_alphabetic)).count() > 1;
        self.rows.iter().any(has_text).then(|| {
            format!(
                "row {} is the card `{}`, since no number in it is the sum of those above; if it is a total, move it \
                 above the header",
                row.number, row.cells[self.id]
            )
        })
    }

    /// The place of the column `name`, or a fault that the caller gives its own file and place.
    pub fn column(&self, name: &str) -> Result<usize, Fault> {
        let folded = fold(name);
        self.columns.iter().position(|column| *column == folded).ok_or_else(|| {
            let cause = format!(
                "there is no column `{}` in row {} of `{}`",
                name.trim(),
                self.header_row,
                self.file.path
            );
            let fault =
                self.file.fault(cause).help(format!("its columns are `{}`", self.columns.join("`, `")));
            fault.suggest(&folded, self.columns.iter().map(String::as_str))
        })
    }

    pub fn fault(&self, row: &Row, column: usize, cause: impl Display) -> Fault {
        let sheet = self.worksheet.map(|name| format!("worksheet `{name}`, ")).unwrap_or_default();
        self.file.fault(cause).at(format!(
            "{sheet}row {}, column `{}`",
            row.number,
            self.heading(row, column)
        ))
    }
}

/// The fault of a table that has these cells at its `top`, and no header.
fn no_id<'c>(file: &File, id: &str, top: impl Iterator<Item = &'c String>) -> Fault {
    let fault = file.fault(format!("has no column `{id}` to name its cards"));
    let fault = fault.help("add one, or give the rule another column, as in `id = \"name\"`");
    fault.suggest(id, top.map(String::as_str))
}

/// Holds a table to its limits, once the row with this `number` has brought it to so many `rows`.
fn check_size(file: &File, number: usize, rows: usize, columns: usize) -> Result<(), Fault> {
    if rows <= TABLE_ROWS.min(TABLE_CELLS / columns) {
        return Ok(());
    }
    let fault = file.fault(format!("has more than {TABLE_ROWS} rows, or more than {TABLE_CELLS} cells"));
    Err(fault.at(format!("row {number}")).help("split it, with a [[cards]] rule for each part"))
}
