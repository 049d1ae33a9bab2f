//! What an Excel cell shows: its value, in its number format.

use std::borrow::Cow;

use calamine::{DataRef, Style};
use ssfmt::ast::{DatePart, FormatPart};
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
    counts_thousands: bool,
    has_seconds: bool,
}

impl CellFormat {
    /// `None` if it has a calendar, digits or words that cannot be written.
    pub fn new(style: Option<&Style>, date_system: DateSystem) -> Option<Self> {
        let stated = style.and_then(|style| style.number_format.as_ref());
        let locale = CellLocale::of(stated.map_or("", |format| &format.format_code))?;
        let code = stated.map(|format| match format.format_id {
            // These follow the reader's own system, which a file does not state.
            Some(14) => "m/d/yyyy",
            Some(22) => "m/d/yyyy h:mm",
            _ if locale.is_long_date => "dddd, mmmm d, yyyy",
            _ => &format.format_code,
        });
        let is_own = |code: &&str| !matches!(*code, "" | "@" | "General") && code.chars().count() <= MAX_LEN;
        let code = code.filter(is_own);
        let parse = |slash| code.and_then(|code| NumberFormat::parse(&spelled_out(code, slash)).ok());
        let format = match (parse('/'), locale.date_separator()) {
            (Some(date), slash) if date.is_date_format() && slash != '/' => parse(slash),
            (format, _) => format,
        };
        let locale =
            format.as_ref().map_or(Some(ssfmt::Locale::en_us()), |format| locale.words_and_marks(format))?;
        let is_known = !has_foreign_date(code.unwrap_or_default());
        let parts = || format.iter().flat_map(NumberFormat::sections).flat_map(|section| &section.parts);
        let has_seconds = parts().any(|part| *part == FormatPart::DatePart(DatePart::Second2));
        let counts_thousands = parts().zip(parts().skip(1).map(Some).chain([None])).any(|(part, next)| {
            *part == FormatPart::ThousandsSeparator && !matches!(next, Some(FormatPart::Digit(_)))
        });
        let options = FormatOptions { date_system, locale };
        is_known.then_some(Self { format, options, counts_thousands, has_seconds })
    }

    pub fn has_decimal_comma(&self) -> bool {
        self.options.locale.decimal_separator == ','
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
        let shown = format.format(
            match number.fract() == 0.0 {
                // ssfmt cuts a whole number short where it counts in thousands.
                true if !self.counts_thousands => number,
                // It also rounds a time up to midnight, and keeps the day.
                _ if self.has_seconds && (1.0 - number.fract()) * 86400.0 < 0.5 => number.ceil(),
                _ => number * (1.0 + 2.0 * f64::EPSILON),
            },
            options,
        );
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

/// The parts of a format's code, each after its first character. What is quoted, bracketed or escaped is one.
fn tokens(mut rest: &str) -> impl Iterator<Item = (char, &str)> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let through = |end: char| rest[1..].find(end).map_or(rest.len(), |at| at + 2);
        let starts = |word: &&str| rest.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word));
        let token;
        (token, rest) = rest.split_at(match first {
            '"' => through('"'),
            '[' => through(']'),
            '\\' | '_' | '*' => rest.chars().take(2).map(char::len_utf8).sum(),
            _ => ["general", "am/pm", "a/p"].into_iter().find(starts).map_or(first.len_utf8(), str::len),
        });
        Some((first, token))
    })
}

/// Whether it is for a date with an era, a quarter, a week or a weekday in another way than ssfmt knows.
fn has_foreign_date(code: &str) -> bool {
    let has = |any: &str| {
        tokens(code).any(|(first, token)| token.len() == 1 && any.contains(first.to_ascii_lowercase()))
    };
    has("aegnqrw") && !has("0#?")
}

/// `code` with the stand-ins, with `slash` for each bare one, and with its section for text in the fourth place.
fn spelled_out(code: &str, slash: char) -> String {
    let mut sections = vec![String::new()];
    for (first, token) in tokens(code) {
        match sections.last_mut().filter(|_| first != ';') {
            Some(last) if token.eq_ignore_ascii_case("general") => last.extend(['"', NUMBER, '"']),
            Some(last) if matches!(first, '"' | '\\') => last.push_str(&token.replace('/', SLASH)),
            Some(last) if first == '/' && slash != '/' => last.extend(['\\', slash]),
            Some(last) => last.push_str(token),
            None => sections.push(String::new()),
        }
    }
    if tokens(code).any(|(first, _)| first == '@') && sections.len() < 4 {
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
