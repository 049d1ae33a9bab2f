//! The tables of cards.

use deckle_tests::Project;
use deckle_tests::svg::svg;

use crate::{accepts, edge, limit, past, past_its_size, repeated, with};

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
