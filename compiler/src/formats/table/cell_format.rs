//! What an Excel cell shows: its value, in its number format.

use std::borrow::Cow;

use calamine::{DataRef, Style};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::cell_locale::CellLocale;

/// Excel takes no longer code.
const MAX_LEN: usize = 255;

// ssfmt drops a `General` that follows text, takes an empty section for one, and a slash in quotes for the bar of a
// fraction. These stand in for the three.
const NUMBER: char = '\u{1}';
const NOTHING: char = '\u{2}';
const SLASH: &str = "\u{3}";

#[derive(Default)]
pub struct CellFormat {
    /// `None` is General.
    format: Option<NumberFormat>,
    options: FormatOptions,
}

impl CellFormat {
    /// `None` if it names a calendar, digits or a language that cannot be written.
    pub fn new(style: Option<&Style>, date_system: DateSystem) -> Option<Self> {
        let code =
            style.and_then(|style| style.number_format.as_ref()).map(|format| match format.format_id {
                // These follow the reader's own system, which a file does not state.
                Some(14) => "m/d/yyyy",
                Some(22) => "m/d/yyyy h:mm",
                _ if format.format_code.starts_with("[$-F800]") => "dddd, mmmm d, yyyy",
                _ => &format.format_code,
            });
        let is_own = |code: &&str| !matches!(*code, "" | "@" | "General") && code.chars().count() <= MAX_LEN;
        let code = code.filter(is_own);
        let locale = CellLocale::of(code.unwrap_or_default())?;
        let parse = |slash| code.and_then(|code| NumberFormat::parse(&spelled_out(code, slash)).ok());
        let format = match (parse('/'), locale.date_separator()) {
            (Some(date), slash) if date.is_date_format() && slash != '/' => parse(slash),
            (format, _) => format,
        };
        let locale = format.as_ref().map(|format| locale.words(format)).unwrap_or_default();
        Some(Self { format, options: FormatOptions { date_system, locale } })
    }

    pub fn show<'v>(&self, value: &'v DataRef<'_>) -> Cow<'v, str> {
        let options = &self.options;
        let text = |text: &'v str| match &self.format {
            Some(format) => restored(&format.format_text(text, options), text).into(),
            None => text.into(),
        };
        match value {
            DataRef::Int(value) => self.number(*value as f64).into(),
            DataRef::Float(value) => self.number(*value).into(),
            DataRef::DateTime(date) if self.format.is_none() => {
                ssfmt::format(date.as_f64(), "yyyy-mm-dd", options).unwrap_or_default().into()
            }
            DataRef::DateTime(date) => self.number(date.as_f64()).into(),
            DataRef::SharedString(words) => text(words),
            DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => text(words),
            DataRef::Bool(flag) => if *flag { "TRUE" } else { "FALSE" }.into(),
            DataRef::Error(error) => error.to_string().into(),
            DataRef::Empty => "".into(),
        }
    }

    fn number(&self, number: f64) -> String {
        let options = &self.options;
        // A spreadsheet works to 15 digits: 0.1 + 0.2 is 0.3, and 1.005 rounds up.
        let number: f64 = format!("{number:.14e}").parse().unwrap_or(number);
        let general = |number: f64| match (1e-9..1e15).contains(&number.abs()) {
            true => {
                number.to_string().replace('.', options.locale.decimal_separator.encode_utf8(&mut [0; 4]))
            }
            false => ssfmt::format(number, "General", options).unwrap_or_default(),
        };
        let Some(format) = self.format.as_ref().filter(|_| number.abs() < 1e15) else {
            return general(number);
        };
        let nudged = if number.fract() == 0.0 { number } else { number * (1.0 + 2.0 * f64::EPSILON) };
        let shown = format.format(nudged, options);
        // Under `#`, what rounds to zero is meant to show nothing.
        if shown.is_empty() && number.round() != 0.0 {
            return general(number);
        }
        let own = if format.sections().len() > 1 { number.abs() } else { number };
        let shown = match shown.contains(NUMBER) && format.sections().len() == 1 {
            true => shown.trim_start_matches('-'),
            false => &shown,
        };
        let shown = restored(shown, &general(own));
        shown
            .strip_prefix('-')
            .filter(|rest| rest.starts_with('0') && !rest.contains(|c| matches!(c, '1'..='9')))
            .map_or(shown.clone(), Into::into)
    }
}

/// `shown` without the stand-ins. `general` is its value with no format.
fn restored(shown: &str, general: &str) -> String {
    shown.replace(NOTHING, "").replace(SLASH, "/").replace(NUMBER, general)
}

/// `code` with the stand-ins, with `slash` for each bare one, and with its section for text in the fourth place.
fn spelled_out(code: &str, slash: char) -> String {
    let (mut sections, mut rest, mut is_for_text) = (vec![String::new()], code, false);
    while let Some(first) = rest.chars().next() {
        let through = |end: char| rest[1..].find(end).map_or(rest.len(), |at| at + 2);
        let starts = |word: &str| rest.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word));
        let is_general = starts("general");
        let len = match first {
            '"' => through('"'),
            '[' => through(']'),
            '\\' | '_' | '*' => rest.chars().take(2).map(char::len_utf8).sum(),
            _ if is_general => 7,
            _ if starts("am/pm") => 5,
            _ if starts("a/p") => 3,
            _ => first.len_utf8(),
        };
        is_for_text |= first == '@';
        match sections.last_mut().filter(|_| first != ';') {
            Some(last) if is_general => last.extend(['"', NUMBER, '"']),
            Some(last) if matches!(first, '"' | '\\') => last.push_str(&rest[..len].replace('/', SLASH)),
            Some(last) if first == '/' && slash != '/' => last.extend(['\\', slash]),
            Some(last) => last.push_str(&rest[..len]),
            None => sections.push(String::new()),
        }
        rest = &rest[len..];
    }
    if is_for_text && sections.len() < 4 {
        let text = sections.pop().unwrap_or_default();
        let first = sections.first().cloned().unwrap_or(format!("\"{NUMBER}\""));
        let usual = [first.clone(), format!("-{first}"), first, text];
        sections.extend_from_slice(&usual[sections.len()..]);
    }
    sections
        .iter_mut()
        .filter(|section| section.is_empty())
        .for_each(|section| section.extend(['"', NOTHING, '"']));
    sections.join(";")
}
