//! A CSV table, as spreadsheets save it.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::cell::{self, Mark};
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::limits::{TABLE_CELLS, TABLE_COLUMNS, TABLE_LEN, TABLE_ROWS};

/// How many rows of titles and notes may stand above the header.
const MAX_TITLE_ROWS: usize = 50;

const SEPARATORS: &[u8] = b",;\t|";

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
    header_row: usize,
}

pub struct Row {
    /// As a spreadsheet counts: from 1, with a cell of several lines in one row.
    pub number: usize,
    /// Without white space around them.
    pub cells: Vec<String>,
    /// The first cell whose quotes do not pair up.
    misquoted: Option<usize>,
}

/// A column's name or a cell, without what makes no difference to people: letter case and spacing.
pub fn fold(name: &str) -> String {
    nfc(name).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl<'a> Table<'a> {
    /// Reads `file`, whose header is the row that has the column `id`. Rows at fault are left out.
    pub fn read(file: &'a File, id: &str, faults: &mut Vec<Fault>) -> Result<Self, Fault> {
        let (text, misencoded) = text(file)?;
        let id = fold(id);
        let headers = SEPARATORS.iter().filter_map(|&separator| {
            let mut top = rows(&text, separator).take(MAX_TITLE_ROWS);
            Some((separator, top.find(|row| row.cells.iter().any(|cell| fold(cell) == id))?))
        });
        let Some((separator, header)) =
            headers.min_by_key(|(_, row)| (row.number, usize::MAX - row.cells.len()))
        else {
            misencoded.map_or(Ok(()), Err)?;
            let top: Vec<Row> =
                SEPARATORS.iter().flat_map(|&separator| rows(&text, separator).take(3)).collect();
            let fault = file.fault(format!("has no column `{id}` to name its cards"));
            let fault = fault.help("add one, or give the rule another column, as in `id = \"name\"`");
            return Err(fault.suggest(&id, top.iter().flat_map(|row| &row.cells).map(String::as_str)));
        };

        if let Some(mut fault) = misencoded {
            let cell = rows(&text, separator).find_map(|row| {
                let column = row.cells.iter().position(|cell| cell.contains(char::REPLACEMENT_CHARACTER))?;
                Some(format!(", first in row {}, column `{}`", row.number, header.cells.get(column)?))
            });
            fault.cause.extend(cell);
            return Err(fault);
        }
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
            id: seen[&id],
            columns,
            rows: Vec::new(),
            marks: Vec::new(),
            header_row: header.number,
        };
        let mut ids = FxHashMap::default();
        let (most, mut refused) = (TABLE_ROWS.min(TABLE_CELLS / table.columns.len()), Vec::new());
        for row in
            rows(&text, separator).filter(|row| row.number > header.number && row.cells != header.cells)
        {
            let number = row.number;
            match table.tidy(row, &names, &mut ids) {
                Ok(row) => table.rows.extend(row),
                Err(fault) => refused.push(fault),
            }
            if table.rows.len() + refused.len() > most {
                let fault =
                    file.fault(format!("has more than {TABLE_ROWS} rows, or more than {TABLE_CELLS} cells"));
                return Err(fault
                    .at(format!("row {number}"))
                    .help("split it, with a [[cards]] rule for each part"));
            }
        }
        let mark =
            |column: usize| Mark::of(separator, table.rows.iter().map(|row| row.cells[column].as_str()));
        table.marks = (0..table.columns.len()).map(mark).collect();
        faults.append(&mut refused);
        Ok(table)
    }

    /// `row` with the cells of the named columns alone; `None` if those are all empty.
    fn tidy(
        &self,
        mut row: Row,
        names: &[String],
        ids: &mut FxHashMap<String, usize>,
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

    /// A warning of the first cell in which a spreadsheet has saved its own error.
    pub fn failed_formula(&self) -> Option<String> {
        self.rows.iter().find_map(|row| {
            let (cell, column) =
                row.cells.iter().zip(&self.columns).find(|(cell, _)| cell::is_error(cell))?;
            Some(format!("row {}, column `{column}` holds `{cell}`; correct its formula", row.number))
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
        self.file.fault(cause).at(format!("row {}, column `{}`", row.number, self.columns[column]))
    }
}

/// The file's text, with `\n` between lines, and the fault if it is in another encoding.
fn text(file: &File) -> Result<(String, Option<Fault>), Fault> {
    let bytes = file.read_within(TABLE_LEN)?;
    let (text, fault) = match crate::discover::text(&file.path, &bytes) {
        Ok(text) => (text, None),
        Err(fault) => (
            String::from_utf8_lossy(&bytes),
            Some(fault.help("save it from the spreadsheet as \"CSV UTF-8\"")),
        ),
    };
    Ok((text.replace("\r\n", "\n").replace('\r', "\n"), fault))
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut number = 0;
    // Text in memory, read with no fixed length of row, has no errors.
    reader.into_records().map_while(Result::ok).map(move |record| {
        let rest = text.get(record.position().map_or(0, |at| at.byte() as usize)..).unwrap_or_default();
        let raw = rest.trim_start_matches('\n');
        number += 1 + rest.len() - raw.len();
        let cells = record.iter().take(TABLE_COLUMNS + 1).map(|cell| nfc(cell.trim()).into_owned()).collect();
        Row { number, cells, misquoted: misquoted(raw, &record) }
    })
}

/// The CSV reader makes what it can of a stray quote, even if that swallows the rows after it. A cell
/// was sound if quoting it again gives the text that it came from.
fn misquoted(mut raw: &str, record: &csv::StringRecord) -> Option<usize> {
    record.iter().position(|cell| {
        let after = match raw.strip_prefix('"') {
            Some(inside) => {
                inside.strip_prefix(&cell.replace('"', "\"\"")).and_then(|rest| rest.strip_prefix('"'))
            }
            None => raw.get(cell.len()..),
        };
        // Spaces after the closing quote do no harm.
        let padded = || raw.get(1..)?.strip_prefix(&cell.trim_end().replace('"', "\"\""))?.strip_prefix('"');
        let after = after.or_else(|| padded().map(|rest| rest.trim_start_matches(' ')));
        raw = after.and_then(|rest| rest.get(1..)).unwrap_or_default();
        after.is_none()
    })
}
