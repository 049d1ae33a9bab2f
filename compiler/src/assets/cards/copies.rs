//! How many of each card a deck has.

use super::in_rule;
use crate::config::{CardRule, Rule};
use crate::faults::Fault;
use crate::formats::cell::stored;
use crate::formats::table::{Row, Table};
use crate::job::Content;
use crate::limits::COPIES;

/// The number in the rule's column `copies`, for each row. An empty cell is 1.
pub fn of_rows(
    content: &Content,
    rule: &Rule<CardRule>,
    table: &Table<'_>,
    faults: &mut Vec<Fault>,
) -> Result<Vec<u32>, Fault> {
    let Some(name) = &rule.copies else { return Ok(vec![1; table.rows.len()]) };
    let column = table.column(name).map_err(|fault| in_rule(content, rule, fault))?;
    let mut left = f64::from(COPIES);
    let count = |row: &Row| {
        let cell = &row.cells[column];
        let number = table.marks[column]
            .number(cell)
            .or(stored(&row.values, column))
            .or(cell.is_empty().then_some(1.0));
        let Some(number) = number.filter(|number| *number >= 0.0 && number.fract() == 0.0) else {
            let fault = table.fault(row, column, format!("`{cell:.80}` is not a number of copies"));
            faults.push(fault.help("write a whole number; an empty cell is 1, and 0 leaves the card out"));
            return Ok(1);
        };
        left -= number;
        if left < 0.0 {
            let fault = table.fault(row, column, format!("brings the table to more than {COPIES} copies"));
            return Err(fault.help("give the copies in one deck, and print that several times"));
        }
        Ok(number as u32)
    };
    table.rows.iter().map(count).collect()
}
