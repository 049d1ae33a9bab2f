//! An OpenDocument workbook. It stores what each cell shows beside its value. calamine passes that over, and
//! the number formats too, so the XML is read here.

use std::io::read_to_string;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::workbook::{Book, Outcome, Zip};
use crate::formats::cell::{self, Mark};

/// The most characters in a spreadsheet's cell.
const MAX_CELL: usize = 32_767;

type Xml<'x> = Reader<&'x [u8]>;

pub fn read(mut zip: Zip<'_>, book: &mut Book<'_>) -> Outcome {
    let text = read_to_string(zip.by_name("content.xml")?)?;
    let mut xml = Reader::from_str(&text);
    xml.config_mut().expand_empty_elements = true;
    loop {
        match xml.read_event()? {
            Event::Start(tag) if tag.local_name().as_ref() == "table" => {
                // One without a name is the cache of a link.
                match attribute(&tag, "table:name")?.map_or(Ok(false), |name| book.open(&name))? {
                    true => sheet(&mut xml, book)?,
                    false => _ = xml.read_to_end(tag.name())?,
                }
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn sheet(xml: &mut Xml<'_>, book: &mut Book<'_>) -> Outcome {
    let (mut rows, mut columns) = (0..0_usize, 0..0_usize);
    let (mut unsaved, mut merged) = (Vec::new(), Vec::new());
    loop {
        match xml.read_event()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "table-row" if book.wants_more() => {
                    rows = rows.end..rows.end.saturating_add(count(&tag, "table:number-rows-repeated")?);
                    columns = 0..0;
                }
                "table-row" | "shapes" => _ = xml.read_to_end(tag.name())?,
                "covered-table-cell" => {
                    columns.end = columns.end.saturating_add(count(&tag, "table:number-columns-repeated")?);
                    xml.read_to_end(tag.name())?;
                }
                "table-cell" => {
                    let cell = Cell::read(&tag, xml)?;
                    columns = columns.end..columns.end.saturating_add(cell.repeats);
                    merged.extend(
                        (cell.rows > 1)
                            .then(|| (rows.start..rows.start.saturating_add(cell.rows), columns.start)),
                    );
                    if cell.has_decimal_comma() {
                        book.set_decimal_commas(0..usize::MAX);
                    }
                    match cell.shown.or(cell.value) {
                        Some(text) => book.cell(columns.clone(), &text, cell.number)?,
                        None => unsaved.extend(cell.is_formula.then_some((rows.start, columns.start))),
                    }
                }
                _ => {}
            },
            Event::End(tag) if tag.local_name().as_ref() == "table-row" => book.row(rows.clone()),
            Event::End(tag) if tag.local_name().as_ref() == "table" => break,
            Event::Eof => return Err("it ends in a worksheet".into()),
            _ => {}
        }
    }
    unsaved.into_iter().for_each(|(row, column)| book.unsaved(row, column));
    merged.into_iter().try_for_each(|(rows, column)| book.merge(rows, column))?;
    book.close()
}

#[derive(Default)]
struct Cell {
    shown: Option<String>,
    /// A script may store only this.
    value: Option<String>,
    number: Option<f64>,
    is_number: bool,
    is_formula: bool,
    /// How many columns have the same, and how many rows it is merged over.
    repeats: usize,
    rows: usize,
}

impl Cell {
    /// Reads from its start tag to its end.
    fn read(tag: &BytesStart<'_>, xml: &mut Xml<'_>) -> Outcome<Self> {
        let mut cell = Self { repeats: 1, ..Self::default() };
        for found in tag.attributes().with_checks(false) {
            let found = found?;
            let value = || found.normalized_value(XmlVersion::Implicit1_0);
            match found.key.as_ref() {
                "table:number-columns-repeated" => cell.repeats = value()?.parse()?,
                "table:number-rows-spanned" => cell.rows = value()?.parse()?,
                "table:formula" => cell.is_formula = true,
                "office:value-type" => cell.is_number = value()? == "float",
                "office:value"
                | "office:string-value"
                | "office:date-value"
                | "office:time-value"
                | "office:boolean-value" => {
                    cell.value = Some(value()?.into());
                    if found.key.as_ref() == "office:value" {
                        cell.number = value()?.parse().ok().filter(|number: &f64| number.is_finite());
                    }
                }
                _ => {}
            }
        }
        // Comments and drawings have paragraphs of their own, further in.
        loop {
            match xml.read_event()? {
                Event::Start(inner) if inner.local_name().as_ref() == "p" => {
                    cell.shown.iter_mut().for_each(|shown| shown.push('\n'));
                    paragraph(xml, cell.shown.get_or_insert_default())?;
                }
                Event::Start(other) => _ = xml.read_to_end(other.name())?,
                Event::End(_) | Event::Eof => return Ok(cell),
                _ => {}
            }
        }
    }

    /// Whether it shows that the workbook's language writes `1,5` and `1.500`.
    fn has_decimal_comma(&self) -> bool {
        let Some(shown) = self.shown.as_deref().filter(|shown| self.is_number && cell::has_mark(shown))
        else {
            return false;
        };
        let value: f64 = self.number.unwrap_or(f64::NAN);
        let is_near = |number: Option<f64>| number.is_some_and(|number| (number - value).abs() < 1.0);
        if shown.contains(',') {
            is_near(Mark::Comma.number(shown))
        } else {
            is_near(shown.replace('.', "").parse().ok()) && value.abs() >= 1000.0
        }
    }
}

fn paragraph(xml: &mut Xml<'_>, text: &mut String) -> Outcome {
    let mut depth = 1;
    while depth > 0 {
        match xml.read_event()? {
            Event::Text(words) => text.push_str(&words.xml10_content()),
            Event::CData(words) => text.push_str(&words.xml10_content()),
            Event::GeneralRef(name) => text.push_str(&quick_xml::escape::unescape(&format!("&{};", &*name))?),
            Event::Start(tag) => {
                depth += 1;
                match tag.local_name().as_ref() {
                    "s" => text.push_str(
                        &" ".repeat(count(&tag, "text:c")?.min(MAX_CELL.saturating_sub(text.len()))),
                    ),
                    "tab" => text.push('\t'),
                    "line-break" => text.push('\n'),
                    _ => {}
                }
            }
            Event::End(_) | Event::Eof => depth -= 1,
            _ => {}
        }
    }
    Ok(())
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Outcome<Option<String>> {
    let Some(found) = tag.try_get_attribute(name)? else { return Ok(None) };
    Ok(Some(found.normalized_value(XmlVersion::Implicit1_0)?.into()))
}

fn count(tag: &BytesStart<'_>, name: &str) -> Outcome<usize> {
    Ok(attribute(tag, name)?.map_or(Ok(1), |count| count.parse())?)
}
