//! An Excel workbook. It stores values, which their number formats turn into what a cell shows.

use std::io::{BufRead, BufReader, Cursor, read_to_string};

use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxError};
use quick_xml::events::Event;
use rustc_hash::FxHashMap;
use ssfmt::DateSystem;

use super::cell_format::CellFormat;
use super::workbook::{Book, Outcome, Zip};
use crate::limits::STYLE_TAGS;

/// More bytes than a font's name or a number format usually has.
const STYLE_VALUE_LEN: usize = 256;

type Workbook<'z> = Xlsx<Cursor<&'z [u8]>>;

pub fn read(mut zip: Zip<'_>, book: &mut Book<'_>) -> Outcome {
    // A script cannot work formulas out. It may store 0 for them, and ask the spreadsheet to.
    let settings = zip.by_name("xl/workbook.xml").ok().map(read_to_string).transpose()?;
    let is_uncalculated = settings.is_some_and(|xml| xml.contains("fullCalcOnLoad=\"1\""));
    for index in 0..zip.len() {
        let name = zip.name_for_index(index).and_then(Result::ok).unwrap_or_default();
        if name.to_ascii_lowercase().ends_with("styles.xml") {
            let tags = weighed_tags(BufReader::new(zip.by_index(index)?))?;
            book.at_most(tags, STYLE_TAGS, "tags in its styles", "paste the cells into a new workbook")?;
        }
    }
    let mut workbook: Workbook<'_> = Xlsx::new(zip.into_inner())?;
    let mut formats = FxHashMap::default();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || !book.open(&sheet.name)? {
            continue;
        }
        let has_gaps = cells(&mut workbook, &sheet.name, &mut formats, book)?;
        // calamine gives a cell with its style or with its formula, and not both.
        if book.has_header() && (has_gaps || is_uncalculated) {
            let mut cells = workbook.worksheet_cells_reader(&sheet.name)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata()? {
                let is_blank =
                    cell.value == DataRef::Empty || is_uncalculated && cell.value == DataRef::Float(0.0);
                if is_blank && cell.formula.is_some() {
                    book.unsaved(cell.pos.0 as usize, cell.pos.1 as usize);
                }
            }
        }
        if book.has_header() {
            for area in workbook.merge_cells_by_sheet_name(&sheet.name)? {
                book.merge(area.start.0 as usize..area.end.0 as usize + 1, area.start.1 as usize)?;
            }
        }
        book.close()?;
    }
    Ok(())
}

/// The tags in `xml`, times the [`STYLE_VALUE_LEN`]s in its longest value: calamine copies a font's name and a number
/// format into each style that has them.
fn weighed_tags(xml: impl BufRead) -> Outcome<usize> {
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(xml), Vec::new());
    xml.config_mut().check_end_names = false;
    let (mut tags, mut longest) = (0_usize, 1);
    loop {
        match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => {
                let mut attributes = tag.attributes();
                longest = attributes
                    .with_checks(false)
                    .flatten()
                    .map(|it| it.value.len())
                    .fold(longest, usize::max);
                tags += 1;
            }
            Event::Eof => return Ok(tags.saturating_mul(longest.div_ceil(STYLE_VALUE_LEN))),
            _ => {}
        }
        buffer.clear();
    }
}

/// Hands a worksheet's cells to `book`, and says whether any had no value.
fn cells(
    workbook: &mut Workbook<'_>,
    name: &str,
    formats: &mut FxHashMap<usize, Option<CellFormat>>,
    book: &mut Book<'_>,
) -> Outcome<bool> {
    let date_system = if workbook.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let mut cells = match workbook.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(false),
        cells => cells?,
    };
    let general = CellFormat::default();
    let (mut last, mut has_gaps) = (0, false);
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
        if row != last {
            book.row(last..last + 1);
            last = row;
            if !book.wants_more() {
                break;
            }
        }
        has_gaps |= *cell.get_value() == DataRef::Empty;
        let format =
            formats.entry(style).or_insert_with(|| CellFormat::new(cells.styles().get(style), date_system));
        let value = match *cell.get_value() {
            DataRef::Int(value) => Some(value as f64),
            DataRef::Float(value) => Some(value),
            _ => None,
        };
        if format.is_none() && (value.is_some() || matches!(cell.get_value(), DataRef::DateTime(_))) {
            let cause =
                "the number format has a calendar, digits or words of a language that Deckle cannot write";
            book.refuse(row, column, cause, "save the workbook as .ods, which stores what its cells show");
        }
        let format = format.as_ref().unwrap_or(&general);
        if value.is_some() && format.has_decimal_comma() {
            book.set_decimal_commas(column..column + 1);
        }
        book.cell(column..column + 1, &format.show(cell.get_value()), value)?;
    }
    book.row(last..last + 1);
    Ok(has_gaps)
}
