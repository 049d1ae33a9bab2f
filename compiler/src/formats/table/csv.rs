//! A CSV table, as spreadsheets save it.

use super::{MAX_TITLE_ROWS, Row, Table, fold, no_id};
use crate::discover::{File, nfc};
use crate::faults::Fault;
use crate::limits::{TABLE_COLUMNS, TABLE_LEN};

const SEPARATORS: &[u8] = b",;\t|";

/// `id` is folded.
pub fn read<'a>(file: &'a File, id: &str, faults: &mut Vec<Fault>) -> Result<Table<'a>, Fault> {
    let (text, misencoded) = text(file)?;
    let headers = SEPARATORS.iter().filter_map(|&separator| {
        let mut top = rows(&text, separator).take(MAX_TITLE_ROWS);
        Some((separator, top.find(|row| row.cells.iter().any(|cell| fold(cell) == id))?))
    });
    let Some((separator, header)) = headers.min_by_key(|(_, row)| (row.number, usize::MAX - row.cells.len()))
    else {
        misencoded.map_or(Ok(()), Err)?;
        let top: Vec<Row> = SEPARATORS.iter().flat_map(|&separator| rows(&text, separator).take(3)).collect();
        return Err(no_id(file, id, top.iter().flat_map(|row| &row.cells)));
    };
    if let Some(mut fault) = misencoded {
        let cell = rows(&text, separator).find_map(|row| {
            let column = row.cells.iter().position(|cell| cell.contains(char::REPLACEMENT_CHARACTER))?;
            Some(format!(", first in row {}, column `{}`", row.number, header.cells.get(column)?))
        });
        fault.cause.extend(cell);
        return Err(fault);
    }
    Table::new(
        file,
        None,
        id,
        &header,
        rows(&text, separator).filter(|row| row.number > header.number),
        |_| separator,
        faults,
    )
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
    let reader = ::csv::ReaderBuilder::new()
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
        Row { number, cells, misquoted: misquoted(raw, &record), ..Row::default() }
    })
}

/// The CSV reader makes what it can of a stray quote, even if that swallows the rows after it. A cell
/// was sound if quoting it again gives the text that it came from.
fn misquoted(mut raw: &str, record: &::csv::StringRecord) -> Option<usize> {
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
