//! Knows the rows that add a table up, which are no cards: by their word and by their sums, never by one alone.

use super::{Row, fold};
use crate::formats::cell::{Mark, stored};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "total", "totals", "subtotal", "sum", "count", "summe", "gesamt", "zwischensumme", "ergebnis", "totaal", "totale",
    "totalt", "somme", "somma", "soma", "suma", "summa", "razem", "celkem", "összesen", "yhteensä", "toplam", "итого",
    "итог", "всего", "合計", "合计", "总计", "集計", "합계",
];

/// What the cards that have been looked at add up to.
#[derive(Default)]
pub struct Totals {
    cards: usize,
    /// By column.
    sums: Vec<f64>,
}

pub enum Verdict {
    Card,
    Total,
    /// It reads as a total, but has no number that is one.
    Doubtful,
}

impl Totals {
    /// What `row` is, under these `cards`. A total has no text but for its label, which is in the column `id` unless
    /// that is empty or counts; and a number in it is the sum or the count of all cards, or of those since the last such row.
    pub fn judge(&mut self, row: &Row, id: usize, cards: &[Row]) -> Verdict {
        let is_text = |&column: &usize| !row.cells[column].is_empty() && number(row, column).is_none();
        let mut texts = (0..row.cells.len()).filter(is_text);
        let reads_as_total = match (texts.next(), texts.next()) {
            (Some(label), None) => (label == id || !is_text(&id)) && is_label(&row.cells[label]),
            _ => false,
        };
        if !reads_as_total {
            return Verdict::Card;
        }
        let latest = &cards[std::mem::replace(&mut self.cards, cards.len())..];
        self.sums.resize(row.cells.len(), 0.0);
        let mut adds_up = false;
        for (column, all) in self.sums.iter_mut().enumerate() {
            let sum: f64 = latest.iter().filter_map(|card| number(card, column)).sum();
            *all += sum;
            let totals = [sum, *all, latest.len() as f64, cards.len() as f64];
            let is_total = |own: f64| own != 0.0 && totals.iter().any(|total| (own - total).abs() < 1e-6);
            adds_up |= number(row, column).is_some_and(is_total);
        }
        if adds_up { Verdict::Total } else { Verdict::Doubtful }
    }
}

/// Such as `Total:`, `Grand total` and `Total cards`.
fn is_label(cell: &str) -> bool {
    let label = fold(cell.trim_end_matches([':', '：']));
    let label = label.strip_prefix("grand ").unwrap_or(&label);
    WORDS.contains(&label.strip_suffix(" cards").unwrap_or(label))
}

fn number(row: &Row, column: usize) -> Option<f64> {
    let cell = &row.cells[column];
    stored(&row.values, column).or_else(|| Mark::Point.number(cell)).or_else(|| Mark::Comma.number(cell))
}
