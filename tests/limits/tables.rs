//! The tables of cards.

use deckle_tests::Project;
use deckle_tests::svg::svg;
use deckle_tests::workbook::{workbook, xlsx, zipped};

use crate::{accepts, edge, limit, past, past_its_size, refuses, repeated, with};

fn cards(table: &str, body: &str) -> Project {
    let project = with("t.csv", table);
    project.file("frame.svg", svg(4, 4, body)).config("[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'");
    project
}

fn table(rows: usize, columns: usize) -> Project {
    let (header, rows) = (repeated(columns - 1, |n| format!(",c{n}")), repeated(rows, |n| format!("{n}\n")));
    cards(&format!("id{header}\n{rows}"), "")
}

#[test]
fn a_table_is_bounded_every_way() {
    past_its_size("Size of a table", &table(1, 1), "t.csv");
    past("Rows", "t.csv, row 100002", |rows| table(rows, 1));
    edge("Columns", "t.csv, row 1", |columns| table(1, columns));
    past("Cells: rows", "t.csv, row 1002", |cells| table(cells.div_ceil(10_000), 10_000));
}

#[test]
fn the_empty_rows_and_columns_of_a_whole_spreadsheet_cost_nothing() {
    let (header, rows) = (",".repeat(limit("Columns") - 1), ",\n".repeat(2 * limit("Rows")));
    accepts(&cards(&format!("id{header}\na\n{rows}"), ""));
}

#[test]
fn a_card_prints_only_so_much() {
    edge("Characters that a card prints", "t.csv, row 2, column `text`", |count| {
        cards(&format!("id,text\na,{}", "i".repeat(count)), "<text overflow='visible'>{{text}}</text>")
    });
}

fn book(extension: &str, bytes: Vec<u8>) -> Project {
    let project = cards("", "");
    project.file(&format!("t.{extension}"), bytes);
    project.config(&format!("[[cards]]\ntable = 't.{extension}'\ntemplate = 'frame.svg'"));
    project
}

#[test]
fn a_workbook_is_bounded_as_it_unzips() {
    let most = limit("Size of a workbook");
    let blank = zipped(vec![("content.xml".into(), " ".repeat(most + 1))]);
    for extension in ["xlsx", "ods"] {
        refuses(
            &book(extension, blank.clone()),
            &[&format!("holds more than {} MiB once it is unzipped", most >> 20)],
        );
        past("Rows", &format!("t.{extension}, row 100002"), |rows| {
            book(
                extension,
                workbook(extension, &[("a", &format!("id\n{}", repeated(rows, |n| format!("{n}\n"))))]),
            )
        });
    }
    let wide = format!(
        "id\n<table:table-cell table:number-columns-repeated='16000'><text:p>{}</text:p></table:table-cell>",
        "a".repeat(limit("Size of a table") / 16_000 + 1)
    );
    refuses(&book("ods", workbook("ods", &[("a", &wide)])), &["t.ods: holds more than 64 MiB of text"]);
}

#[test]
fn a_workbook_is_bounded_over_all_its_worksheets() {
    for extension in ["xlsx", "ods"] {
        let sheets = |count: usize, first: &str, others: &str| {
            let names = Vec::from_iter((0..count).map(|n| format!("s{n}")));
            let lines = [first].into_iter().chain(std::iter::repeat(others));
            book(extension, workbook(extension, &Vec::from_iter(names.iter().map(String::as_str).zip(lines))))
        };
        edge("Worksheets", &format!("t.{extension}"), |count| sheets(count, "id\na", "notes"));
        past("Cells: rows", "name one in the rule", |cells| {
            let half =
                format!("id{}{}", repeated(4_999, |n| format!(",c{n}")), "\na".repeat(cells / 10_000 + 1));
            sheets(8, &half, &half)
        });
    }
    let styled = |name_len: usize, styles: usize| {
        let font = format!("<fonts><font><name val='{}'/></font></fonts>", "a".repeat(name_len));
        let styles = "<xf fontId='0' applyFont='1'/>".repeat(styles);
        let styles = format!("<styleSheet>{font}<cellXfs>{styles}</cellXfs></styleSheet>");
        book("xlsx", zipped([xlsx(&[("a", "id\na")]), vec![("xl/styles.xml".into(), styles)]].concat()))
    };
    past("Tags in the styles", "t.xlsx", |tags| styled(5, tags));
    past("Tags in the styles", "t.xlsx", |tags| styled(256 * 1000, tags / 100));
    accepts(&styled(1000, 65_000));
}

#[test]
fn a_rule_has_only_so_many_languages() {
    past("`languages`", "deckle.toml", |count| {
        let project = table(1, 1);
        let languages = repeated(count, |n| format!("'l{n}',"));
        project.config(&format!(
            "[[cards]]\ntable = 't.csv'\ntemplate = 'frame.svg'\nlanguages = [{languages}]"
        ));
        project
    });
}
