//! The language that a number format names, as `[$-407]` or `[$-de-DE]` names German.

use lcid::LanguageId;
use pure_rust_locales::{Locale, locale_match};
use ssfmt::NumberFormat;
use ssfmt::ast::{DatePart, FormatPart};

/// `None` is the system's own, which a file does not state.
#[derive(Clone, Copy, Default)]
pub struct CellLocale(Option<Locale>);

impl CellLocale {
    /// The one of a format's `code`. `None` if it has another calendar or other digits, or is not known.
    pub fn of(code: &str) -> Option<Self> {
        let tag =
            code.split_once("[$-").and_then(|(_, rest)| rest.split_once(']')).map_or("0", |(tag, _)| tag);
        // The calendar and the digits are two bytes above the language, or a number after its name.
        let (tag, other) = tag.split_once(',').unwrap_or((tag, "0"));
        let (name, other) = match u32::from_str_radix(tag, 16) {
            Ok(id) if matches!(id & 0xffff, 0 | 0xf400 | 0xf800) => ("x", id >> 16),
            Ok(id) => (<&LanguageId>::try_from(id & 0xffff).ok()?.name, id >> 16),
            Err(_) => (tag, u32::from_str_radix(other, 16).ok()?),
        };
        if other >> 8 > 1 || other & 0xff > 2 {
            return None;
        }
        let mut parts = name.split(['-', '_']);
        let language = parts.next().filter(|language| !language.eq_ignore_ascii_case("x"));
        let Some(language) = language else { return Some(Self(None)) };
        let home = language.to_uppercase();
        let regions = parts.chain([&*home, "US"]);
        let mut known = regions.filter_map(|region| Locale::try_from(&*format!("{language}_{region}")).ok());
        known.next().map(|locale| Self(Some(locale)))
    }

    /// What a bare `/` in a date stands for.
    pub fn date_separator(self) -> char {
        let short = self.0.map_or("", |locale| locale_match!(locale => LC_TIME::D_FMT));
        short.replace("%-", "%").replace("%F", "-").chars().find(|it| "./-".contains(*it)).unwrap_or('/')
    }

    /// The names and the marks that `format` is filled in with.
    pub fn words(self, format: &NumberFormat) -> ssfmt::Locale {
        let english = ssfmt::Locale::en_us();
        let Some(locale) = self.0 else { return english };
        if !format.is_date_format() {
            // Spreadsheets have a usual space between thousands, and not a narrow one.
            let mark = |marks: &str| marks.chars().next().filter(|&mark| mark != '\u{202f}');
            return ssfmt::Locale {
                decimal_separator: mark(locale_match!(locale => LC_NUMERIC::DECIMAL_POINT)).unwrap_or('.'),
                thousands_separator: mark(locale_match!(locale => LC_NUMERIC::THOUSANDS_SEP))
                    .unwrap_or('\u{a0}'),
                ..english
            };
        }
        // In Slavic languages and in Greek, a month has another form after a day.
        let mut parts = format.sections().iter().flat_map(|section| &section.parts);
        let has_day = parts.any(|part| matches!(part, FormatPart::DatePart(DatePart::Day | DatePart::Day2)));
        let alone = locale_match!(locale => LC_TIME::ALT_MON).filter(|_| !has_day);
        let halves = locale_match!(locale => LC_TIME::AM_PM);
        let half = |at: usize| halves.get(at).copied().filter(|name| !name.is_empty());
        ssfmt::Locale {
            am_string: half(0).unwrap_or(english.am_string),
            pm_string: half(1).unwrap_or(english.pm_string),
            month_names_short: names(locale_match!(locale => LC_TIME::ABMON)),
            month_names_full: names(alone.unwrap_or(locale_match!(locale => LC_TIME::MON))),
            day_names_short: names(locale_match!(locale => LC_TIME::ABDAY)),
            day_names_full: names(locale_match!(locale => LC_TIME::DAY)),
            ..english
        }
    }
}

fn names<const N: usize>(padded: &[&'static str]) -> [&'static str; N] {
    std::array::from_fn(|at| padded.get(at).map_or("", |name| name.trim()))
}
