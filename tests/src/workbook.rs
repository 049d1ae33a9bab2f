//! The least that makes an `.xlsx` or an `.ods` file.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// A workbook with this `extension`. Each worksheet has a name, and lines of cells between commas. A cell that
/// starts with `<` is XML.
pub fn workbook(extension: &str, sheets: &[(&str, &str)]) -> Vec<u8> {
    zipped(if extension == "ods" { ods(sheets) } else { xlsx(sheets) })
}

pub fn zipped(entries: Vec<(String, String)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn rows(lines: &str, tag: &str, number: fn(&str) -> String, text: fn(&str) -> String) -> String {
    let cell = |cell: &str| match cell.parse::<f64>() {
        _ if cell.starts_with('<') => cell.into(),
        Ok(_) => number(cell),
        Err(_) => text(cell),
    };
    lines
        .lines()
        .map(|line| format!("<{tag}>{}</{tag}>", line.split(',').map(cell).collect::<String>()))
        .collect()
}

/// The entries of an `.xlsx` file.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<(String, String)> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind: &str, to: &str| {
        format!("<Relationship Id='r{id}' Type='{KINDS}/{kind}' Target='{to}'/>")
    };
    let (mut entries, mut names, mut links) = (Vec::new(), String::new(), String::new());
    for (id, (name, lines)) in sheets.iter().enumerate() {
        let rows = rows(
            lines,
            "row",
            |it| format!("<c><v>{it}</v></c>"),
            |it| format!("<c t='inlineStr'><is><t>{it}</t></is></c>"),
        );
        entries
            .push((format!("xl/{id}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")));
        names += &format!("<sheet name='{name}' sheetId='{id}' r:id='r{id}'/>");
        links += &link(id, "worksheet", &format!("{id}.xml"));
    }
    entries.extend([
        (
            "_rels/.rels".into(),
            format!("<Relationships>{}</Relationships>", link(0, "officeDocument", "xl/workbook.xml")),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!("<workbook xmlns:r='{KINDS}'><sheets>{names}</sheets></workbook>"),
        ),
    ]);
    entries
}

fn ods(sheets: &[(&str, &str)]) -> Vec<(String, String)> {
    let sheet = |(name, lines): &(&str, &str)| {
        let rows = rows(
            lines,
            "table:table-row",
            |it| {
                format!(
                    "<table:table-cell office:value-type='float' office:value='{it}'><text:p>{it}</text:p></table:table-cell>"
                )
            },
            |it| {
                format!(
                    "<table:table-cell office:value-type='string'><text:p>{it}</text:p></table:table-cell>"
                )
            },
        );
        format!("<table:table table:name='{name}'>{rows}</table:table>")
    };
    let sheets: String = sheets.iter().map(sheet).collect();
    vec![("content.xml".into(), format!("<office:document-content>{sheets}</office:document-content>"))]
}
