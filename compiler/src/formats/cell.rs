//! What a table's cell means as a number, a flag or an error, in the languages that spreadsheets save in.

use std::borrow::Cow;

use serde::Serialize;

#[rustfmt::skip]
const TRUE: &[&str] = &[
    "true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "prawda", "pravda", "sant", "sand", "sann",
    "tosi", "igaz", "doğru", "истина", "yes", "ja", "oui", "sí", "si", "sì", "sim",
];

#[rustfmt::skip]
const FALSE: &[&str] = &[
    "false", "falsch", "faux", "falso", "onwaar", "fałsz", "nepravda", "falskt", "falsk", "usann", "epätosi",
    "hamis", "yanliş", "yanlış", "ложь", "no", "nein", "non", "não", "nee",
];

/// What a folded cell says, if it is a word for true or false.
pub fn truth(word: &str) -> Option<bool> {
    TRUE.contains(&word).then_some(true).or(FALSE.contains(&word).then_some(false))
}

/// The same for a word of a template. There only English ones count, since `sand` or `sim` may well be a name.
pub fn keyword_truth(word: &str) -> Option<bool> {
    truth(word).filter(|_| matches!(word, "true" | "false" | "yes" | "no"))
}

/// Whether a spreadsheet has saved its own error in a cell, such as `#REF!`, `#¿NOMBRE?` or `Err:502`.
pub fn is_error(cell: &str) -> bool {
    let is_shouted = |name: &str| {
        name.contains(char::is_uppercase) && name.chars().all(|c| c.is_uppercase() || "¡¿/0_".contains(c))
    };
    matches!(cell, "#N/A" | "#NV" | "#N/D" | "#N/B" | "#Н/Д")
        || cell.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?'])).is_some_and(is_shouted)
        || cell.strip_prefix("Err:").is_some_and(|code| code.len() == 3 && code.parse::<u16>().is_ok())
}

/// The number that a workbook stores for a row's cell in `column`.
pub fn stored(values: &[Option<f64>], column: usize) -> Option<f64> {
    *values.get(column)?
}

/// What spreadsheets in Swedish, Finnish and some other languages put before a negative number.
const MINUS: char = '\u{2212}';

/// `cell` with a hyphen for any [`MINUS`] that it starts with.
pub fn signed(cell: &str) -> Cow<'_, str> {
    cell.strip_prefix(MINUS).map_or(cell.into(), |rest| format!("-{rest}").into())
}

/// The decimal mark of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Mark {
    Point,
    Comma,
    Either,
}

/// A cell that is a number with one mark in it, and perhaps a unit after it.
struct Marked {
    mark: Mark,
    /// Whether the mark could as well be parting thousands.
    may_group: bool,
}

fn marked(cell: &str) -> Option<Marked> {
    let (whole, rest) = cell.trim_start_matches(['-', '+', MINUS]).split_once(['.', ','])?;
    let unit = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let decimals = rest.len() - unit.len();
    let is_number = whole.parse::<u64>().is_ok() && decimals > 0 && !unit.contains(['.', ',']);
    (is_number && !unit.trim_start().starts_with(|c: char| c.is_ascii_digit())).then(|| Marked {
        mark: if cell.contains(',') { Mark::Comma } else { Mark::Point },
        may_group: decimals == 3 && whole.len() <= 3 && !whole.starts_with('0'),
    })
}

/// Whether it is a number such as `1,5`.
pub fn has_decimal_comma(cell: &str) -> bool {
    marked(cell).is_some_and(|number| number.mark == Mark::Comma)
}

/// Whether a column's [`Mark`] has a bearing on this cell.
pub fn has_mark(cell: &str) -> bool {
    marked(cell).is_some() || has_both_marks(cell)
}

/// Whether it is a number such as `1.250,5`.
fn has_both_marks(cell: &str) -> bool {
    cell.rsplit_once(',').is_some_and(|(whole, decimals)| {
        decimals.parse::<u64>().is_ok() && marked(whole).is_some_and(|number| number.may_group)
    }) && cell.contains('.')
}

impl Mark {
    /// What the `cells` that leave no doubt agree on. Failing that, a spreadsheet parts cells with semicolons
    /// where the mark is the comma.
    pub fn of<'a>(separator: u8, cells: impl Iterator<Item = &'a str>) -> Self {
        let mut plain = cells.filter_map(marked).filter(|number| !number.may_group).map(|number| number.mark);
        match separator {
            b',' => Self::Point,
            _ if let Some(first) = plain.next().filter(|&first| plain.all(|mark| mark == first)) => first,
            b';' => Self::Comma,
            _ => Self::Either,
        }
    }

    /// `cell` as SVG writes a number, if it is one; `None` if it is one that can be read in two ways.
    pub fn plain(self, cell: &str) -> Option<Cow<'_, str>> {
        let Some(Marked { mark, may_group }) = marked(cell) else {
            return (self == Self::Point || !has_both_marks(cell)).then(|| signed(cell));
        };
        let is_decimal = !may_group || (mark == Self::Comma) == (self == Self::Comma);
        is_decimal.then(|| signed(cell).replace(',', ".").split_whitespace().collect())
    }

    pub fn number(self, cell: &str) -> Option<f64> {
        self.plain(cell)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// What to do about a number that can be read in two ways.
    pub fn help(self) -> &'static str {
        match self {
            Self::Comma => "write a fraction as `2,5`, thousands as `2500`, and two numbers as `2 5`",
            _ => "write a fraction as `2.5`, thousands as `2500`, and two numbers as `2 5`",
        }
    }
}
