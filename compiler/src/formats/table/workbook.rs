//! What `.xlsx` and `.ods` share: the limits, finding the table among a worksheet's cells, and choosing the
//! worksheet.

use std::error::Error;
use std::io::Cursor;
use std::ops::Range;

use rustc_hash::FxHashSet;
use zip::ZipArchive;

use super::{MAX_TITLE_ROWS, Row, Table, check_size, fold, no_id, ods, xlsx};
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::formats::Format;
use crate::formats::cell::stored;
use crate::limits::{TABLE_CELLS, TABLE_COLUMNS, TABLE_LEN, WORKBOOK_LEN, WORKSHEETS, too_long};

pub type Zip<'z> = ZipArchive<Cursor<&'z [u8]>>;

/// A [`Fault`], or what a library says of a damaged file.
pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Takes the worksheets that a reader finds, each of them row by row. Rows and columns count from 0.
pub struct Book<'a> {
    file: &'a File,
    id: &'a str,
    wanted: Option<&'a str>,
    names: Vec<String>,
    /// The first cells of the worksheets, which may have a slip for the id column.
    top: Vec<String>,
    /// Those that have the id column.
    found: Vec<Sheet>,
    sheet: Sheet,
    /// The cells of the row that is being read.
    cells: Vec<(Range<usize>, String)>,
    values: Vec<(Range<usize>, f64)>,
    /// The bytes of all cells so far, as often as they are repeated.
    len: usize,
}

#[derive(Default)]
struct Sheet {
    name: String,
    /// How many rows with anything in them stand above the header.
    titles: usize,
    header: Option<Row>,
    /// Where the header's cells are, in order. A row has the cells under those, and no others.
    places: Vec<usize>,
    rows: Vec<Row>,
    /// The columns that have been seen to have a decimal comma.
    with_commas: FxHashSet<Range<usize>>,
    /// It counts only if this is the worksheet that is meant.
    fault: Option<Fault>,
}

/// `id` is folded.
pub fn read<'a>(
    file: &'a File,
    id: &str,
    wanted: Option<&'a str>,
    faults: &mut Vec<Fault>,
) -> Result<Table<'a>, Fault> {
    let (names, top, found, cells, values) = Default::default();
    let mut book =
        Book { file, id, wanted, names, top, found, sheet: Sheet::default(), cells, values, len: 0 };
    book.unpack(&file.read_within(WORKBOOK_LEN)?).map_err(|error| match error.downcast() {
        Ok(fault) => *fault,
        Err(cause) => {
            let help =
                format!("save it again from the spreadsheet, as .{} and with no password", file.extension());
            file.fault(format!("cannot be read as a workbook: {:.200}", cause.to_string())).help(help)
        }
    })?;
    let Book { names, top, mut found, .. } = book;
    if let Some(wanted) = wanted.filter(|wanted| names.iter().all(|name| fold(name) != fold(wanted))) {
        return Err(file.fault(format!("has no worksheet `{wanted}`")).among(wanted, &names));
    }
    if found.iter().any(Sheet::has_cards) {
        found.retain(Sheet::has_cards);
    }
    if let Some(table) = found
        .iter()
        .position(|table| found.iter().all(|other| std::ptr::eq(other, table) || other.explains(table, id)))
    {
        found = vec![found.swap_remove(table)];
    }
    if let [first, _, ..] = &found[..] {
        let names: Vec<&str> = found.iter().map(|sheet| sheet.name.as_str()).collect();
        let fault =
            file.fault(format!("the worksheets `{:.400}` each have a column `{id}`", names.join("`, `")));
        return Err(fault.help(format!("name one in the rule, as in `worksheet = {:?}`", first.name)));
    }
    let Some(Sheet { header: Some(header), rows, places, with_commas, fault, .. }) = found.pop() else {
        return Err(no_id(file, id, top.iter()));
    };
    fault.map_or(Ok(()), Err)?;
    let has_commas = |place: &usize| with_commas.iter().any(|columns| columns.contains(place));
    let named = places.iter().zip(&header.cells).filter(|(place, _)| has_commas(place));
    let names = FxHashSet::from_iter(named.map(|(_, name)| fold(name)));
    let separator = |name: &str| if names.contains(name) { b';' } else { b',' };
    Table::new(file, wanted, id, &header, rows.into_iter(), separator, faults)
}

impl Sheet {
    /// Whether it has notes on the columns of `table`, one to a row, of which that on `id` passed for a header.
    fn explains(&self, table: &Self, id: &str) -> bool {
        let names = |sheet: &Self| -> Vec<String> {
            sheet.header.iter().flat_map(|header| &header.cells).map(|name| fold(name)).collect()
        };
        let (columns, own) = (names(table), names(self).iter().position(|name| name == id));
        let is_note = |row: &&Row| own.is_some_and(|own| columns.contains(&fold(&row.cells[own])));
        (1..=TABLE_COLUMNS).contains(&self.rows.len())
            && 2 * self.rows.iter().filter(is_note).count() > self.rows.len()
    }

    fn has_cards(&self) -> bool {
        !self.rows.is_empty() || self.fault.is_some()
    }
}

impl Book<'_> {
    fn unpack(&mut self, bytes: &[u8]) -> Outcome {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        // An entry never unpacks to more than it claims.
        let sizes = (0..zip.len()).map(|index| zip.by_index_raw(index).map(|entry| u128::from(entry.size())));
        if sizes.sum::<Result<u128, _>>()? > WORKBOOK_LEN as u128 {
            let fault = self.file.fault(format!("{} once it is unzipped", too_long(WORKBOOK_LEN)));
            return Err(fault.help("split it, or take its pictures out").into());
        }
        if Format::Ods.has(self.file) { ods::read(zip, self) } else { xlsx::read(zip, self) }
    }

    /// Starts a worksheet, and says whether it is worth reading.
    pub fn open(&mut self, name: &str) -> Outcome<bool> {
        self.names.push(name.into());
        self.at_most(self.names.len(), WORKSHEETS, "worksheets", "split it")?;
        self.sheet = Sheet { name: name.into(), ..Sheet::default() };
        Ok(self.wanted.is_none_or(|wanted| fold(wanted) == fold(name)))
    }

    pub fn close(&mut self) -> Outcome {
        self.found.extend(Some(std::mem::take(&mut self.sheet)).filter(|sheet| sheet.header.is_some()));
        // One alone has a fault of its own, with the row.
        let several = self.found.iter().filter(|_| self.found.len() > 1);
        let cells = several.map(|sheet| sheet.rows.len() * sheet.places.len()).sum();
        self.at_most(cells, TABLE_CELLS, "cells in its worksheets", "name one in the rule, with `worksheet`")
    }

    pub fn at_most(&self, count: usize, most: usize, what: &str, help: &str) -> Outcome {
        let fault = || self.file.fault(format!("has more than {most} {what}")).help(help);
        if count > most { Err(fault().into()) } else { Ok(()) }
    }

    pub fn has_header(&self) -> bool {
        self.sheet.header.is_some()
    }

    /// Whether the rest of this worksheet can make a difference.
    pub fn wants_more(&self) -> bool {
        self.sheet.titles < MAX_TITLE_ROWS && self.sheet.fault.is_none()
    }

    /// Takes the text that the cells in these `columns` of the row show, and any number that they store.
    pub fn cell(&mut self, columns: Range<usize>, text: &str, value: Option<f64>) -> Outcome {
        // `25%` could be compared with 25 as well as with 0.25.
        let is_telling = |&value: &f64| text.parse() != Ok(value) && (value == 0.0 || !text.contains('%'));
        self.values.extend(value.filter(is_telling).map(|value| (columns.clone(), value)));
        if text.is_empty() {
            return Ok(());
        }
        self.spend(text.len().saturating_mul(columns.len().max(1)))?;
        let text = nfc(text.trim());
        let text =
            if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() };
        self.cells.extend((!text.is_empty()).then_some((columns, text)));
        self.at_most(self.cells.len(), TABLE_COLUMNS, "columns", "remove some of them")
    }

    /// Ends the row, which stands for all of these `rows`.
    pub fn row(&mut self, rows: Range<usize>) {
        let (cells, sheet) = (std::mem::take(&mut self.cells), &mut self.sheet);
        let (values, number) = (std::mem::take(&mut self.values), rows.start.saturating_add(1));
        if sheet.header.is_some() {
            let mut row = Row { number, ..Row::default() };
            let under = |columns: Range<usize>| {
                let [start, end] =
                    [columns.start, columns.end].map(|side| sheet.places.partition_point(|&at| at < side));
                (start < end).then_some(start..end)
            };
            for (places, text) in cells.into_iter().filter_map(|(at, text)| Some((under(at)?, text))) {
                row.cells.resize(sheet.places.len(), String::new());
                row.cells[places].fill(text);
            }
            if !row.cells.is_empty() {
                for (places, value) in values.into_iter().filter_map(|(at, value)| Some((under(at)?, value)))
                {
                    row.values.resize(sheet.places.len(), None);
                    row.values[places].fill(Some(value));
                }
                // A second copy is enough for its id to be at fault.
                let copy = (rows.len() > 1).then(|| Row { number: number.saturating_add(1), ..row.clone() });
                sheet.rows.extend([row].into_iter().chain(copy));
                let size = check_size(self.file, number, sheet.rows.len(), sheet.places.len());
                sheet.fault = sheet.fault.take().or(size.err());
            }
        } else if cells.iter().any(|(_, text)| fold(text) == self.id) {
            let named =
                cells.iter().flat_map(|(columns, text)| columns.clone().take(2).map(|at| (at, text.clone())));
            let mut named: Vec<_> = named.collect();
            named.sort();
            let header = sheet.header.insert(Row { number, ..Row::default() });
            (sheet.places, header.cells) = named.into_iter().unzip();
        } else if !cells.is_empty() {
            sheet.titles += 1;
            self.top.extend(cells.into_iter().map(|(_, text)| text).take(if sheet.titles <= 3 {
                64
            } else {
                0
            }));
        }
    }

    pub fn set_decimal_commas(&mut self, columns: Range<usize>) {
        self.sheet.with_commas.insert(columns);
    }

    /// Takes note of a formula that has no stored result, once all the rows are in.
    pub fn unsaved(&mut self, row: usize, column: usize) {
        let help = "open the workbook in a spreadsheet, have it recalculate (Ctrl+Shift+F9 in LibreOffice), and save the file";
        self.refuse(row, column, "the formula has no stored result", help);
    }

    /// Takes note of a cell's fault, if the cell is a part of the table.
    pub fn refuse(&mut self, row: usize, column: usize, cause: &str, help: &str) {
        let (sheet, number) = (&mut self.sheet, row.saturating_add(1));
        let Some(header) = sheet.header.as_ref().filter(|_| sheet.fault.is_none()) else { return };
        let name = match sheet.places.binary_search(&column) {
            Ok(at) if number > header.number => format!("`{}`", fold(&header.cells[at])),
            _ if number == header.number => column.saturating_add(1).to_string(),
            _ => return,
        };
        sheet.fault = Some(self.file.fault(cause).at(format!("row {number}, column {name}")).help(help));
    }

    /// Shows a merged cell in each of its `rows`, once all of those are in.
    pub fn merge(&mut self, rows: Range<usize>, column: usize) -> Outcome {
        let all = &self.sheet.rows;
        let [first, end] = [rows.start, rows.end].map(|side| all.partition_point(|row| row.number <= side));
        let top = all.get(first).filter(|top| top.number - 1 == rows.start && first < end);
        let (Some(top), Ok(at)) = (top, self.sheet.places.binary_search(&column)) else { return Ok(()) };
        let (text, value) = (top.cells[at].clone(), stored(&top.values, at));
        self.spend((text.len() + 1).saturating_mul(end - first))?;
        for row in &mut self.sheet.rows[first..end] {
            row.cells[at].clone_from(&text);
            if value.is_some() {
                row.values.resize(row.cells.len(), None);
            }
            row.values.get_mut(at).into_iter().for_each(|own| *own = value);
        }
        Ok(())
    }

    fn spend(&mut self, len: usize) -> Outcome {
        self.len = self.len.saturating_add(len);
        let fault = || self.file.fault(format!("{} of text", too_long(TABLE_LEN))).help("split it");
        if self.len > TABLE_LEN { Err(fault().into()) } else { Ok(()) }
    }
}
