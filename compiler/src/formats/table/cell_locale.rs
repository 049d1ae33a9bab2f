//! The language that a number format names, as `[$-407]` or `[$-de-DE]` names German.

use pure_rust_locales::{Locale, locale_match};
use ssfmt::NumberFormat;
use ssfmt::ast::{DatePart, FormatPart};

/// A language's numbers in Windows; its name; its marks in a date, before decimals and between thousands; and the
/// codes for which glibc has other words than a spreadsheet. All were compared with LibreOffice 7.4.
type Language = (&'static [u32], &'static str, [char; 3], &'static str);

const SPACE: char = '\u{a0}';

#[rustfmt::skip]
const LANGUAGES: &[Language] = &[
    (&[0, 0x409], "en_US", ['/', '.', ','], ""),
    (&[0x809], "en_GB", ['/', '.', ','], ""),
    (&[0xc09], "en_AU", ['/', '.', ','], ""),
    (&[0x1409], "en_NZ", ['/', '.', ','], ""),
    (&[0x1809], "en_IE", ['/', '.', ','], ""),
    (&[0x1c09], "en_ZA", ['/', ',', SPACE], ""),
    (&[0x1009], "en_CA", ['-', '.', ','], ""),
    (&[0x402], "bg_BG", ['.', ',', SPACE], ""),
    (&[0x403], "ca_ES", ['/', ',', '.'], "mmm mmmm"),
    (&[0x405], "cs_CZ", ['.', ',', SPACE], "mmm ddd dddd"),
    (&[0x406], "da_DK", ['-', ',', '.'], ""),
    (&[0x407], "de_DE", ['.', ',', '.'], ""),
    (&[0xc07], "de_AT", ['.', ',', '.'], ""),
    (&[0x807], "de_CH", ['.', '.', '\''], ""),
    (&[0x408], "el_GR", ['/', ',', '.'], "mmm mmmm"),
    (&[0x40a, 0xc0a], "es_ES", ['/', ',', '.'], ""),
    (&[0x2c0a], "es_AR", ['/', ',', '.'], ""),
    (&[0x240a], "es_CO", ['/', ',', '.'], ""),
    (&[0x80a], "es_MX", ['/', '.', ','], ""),
    (&[0x40b], "fi_FI", ['.', ',', SPACE], "mmmm"),
    (&[0x40c], "fr_FR", ['/', ',', SPACE], "mmm"),
    (&[0x80c], "fr_BE", ['/', ',', '.'], "mmm ddd"),
    (&[0xc0c], "fr_CA", ['-', ',', SPACE], "mmm ddd"),
    (&[0x100c], "fr_CH", ['.', '.', '\''], "mmm ddd"),
    (&[0x40d], "he_IL", ['/', '.', ','], "mmm ddd"),
    (&[0x40e], "hu_HU", ['.', ',', SPACE], "mmm ddd"),
    (&[0x421], "id_ID", ['/', ',', '.'], ""),
    (&[0x410], "it_IT", ['/', ',', '.'], ""),
    (&[0x411], "ja_JP", ['/', '.', ','], "mmmm"),
    (&[0x412], "ko_KR", ['/', '.', ','], "mmm mmmm"),
    (&[0x414], "nb_NO", ['.', ',', SPACE], ""),
    (&[0x413], "nl_NL", ['-', ',', '.'], ""),
    (&[0x813], "nl_BE", ['/', ',', '.'], ""),
    (&[0x415], "pl_PL", ['.', ',', SPACE], "mmm ddd"),
    (&[0x416], "pt_BR", ['/', ',', '.'], "dddd"),
    (&[0x816], "pt_PT", ['-', ',', SPACE], "dddd"),
    (&[0x418], "ro_RO", ['.', ',', '.'], "mmm ddd dddd"),
    (&[0x419, 0xfc19], "ru_RU", ['.', ',', SPACE], "mmm dddd"),
    (&[0x41b], "sk_SK", ['.', ',', SPACE], "mmm mmmm"),
    (&[0x41d], "sv_SE", ['-', ',', SPACE], "ddd"),
    (&[0x41f], "tr_TR", ['.', ',', '.'], "ddd"),
    (&[0x422], "uk_UA", ['.', ',', SPACE], "mmm mmmm ddd"),
    (&[0x804], "zh_CN", ['/', '.', ','], ""),
    (&[0x404], "zh_TW", ['/', '.', ','], "dddd"),
];

#[derive(Clone, Copy)]
pub struct CellLocale {
    language: &'static Language,
    /// Whether the format stands for the long date of the reader's own system.
    pub is_long_date: bool,
}

impl CellLocale {
    /// The one of a format's `code`. `None` if it has another calendar or other digits, or is not known. The
    /// system's own language, which a file does not state, is that of the United States.
    pub fn of(code: &str) -> Option<Self> {
        let code = code.to_ascii_lowercase();
        let tag =
            code.split_once("[$-").and_then(|(_, rest)| rest.split_once(']')).map_or("0", |(tag, _)| tag);
        // The calendar and the digits are two bytes above the language, or a number after its name.
        let (tag, extras) = tag.split_once(',').unwrap_or((tag, "0"));
        let number = u32::from_str_radix(tag, 16).ok();
        let extras = number.map_or(u32::from_str_radix(extras, 16).ok()?, |number| number >> 16);
        let is_it = |(numbers, name, ..): &&Language| match number {
            Some(number) => numbers.contains(&if number & 0x3ff == 0 { 0 } else { number & 0xffff }),
            None => tag.starts_with("x-") || tag.starts_with(&name.to_ascii_lowercase().replace('_', "-")),
        };
        let is_plain =
            extras >> 8 <= 1 && extras & 0xff <= 2 && !code.contains("[dbnum") && !code.contains("[natnum");
        let language = LANGUAGES.iter().find(is_it).filter(|_| is_plain)?;
        Some(Self { language, is_long_date: matches!(tag, "f800" | "x-sysdate") })
    }

    /// What a bare `/` in a date stands for.
    pub fn date_separator(self) -> char {
        let &(_, _, [separator, ..], _) = self.language;
        separator
    }

    /// The names and the marks that `format` is filled in with, if they are known.
    pub fn words_and_marks(self, format: &NumberFormat) -> Option<ssfmt::Locale> {
        let &(_, name, [_, decimal_separator, thousands_separator], unknown) = self.language;
        let parts = || format.sections().iter().flat_map(|section| &section.parts);
        let lacks = |code: &str| unknown.split(' ').any(|unknown| unknown == code);
        let is_unknown = |part: &FormatPart| match part {
            FormatPart::DatePart(DatePart::MonthAbbr) => lacks("mmm"),
            FormatPart::DatePart(DatePart::MonthFull | DatePart::MonthLetter) => lacks("mmmm"),
            FormatPart::DatePart(DatePart::DayAbbr) => lacks("ddd"),
            FormatPart::DatePart(DatePart::DayFull) => lacks("dddd"),
            FormatPart::AmPm(_) => !name.starts_with("en"),
            _ => false,
        };
        let locale = Locale::try_from(name).ok().filter(|_| !parts().any(is_unknown))?;
        // In Slavic languages, a month has another form after a day.
        let has_day =
            parts().any(|part| matches!(part, FormatPart::DatePart(DatePart::Day | DatePart::Day2)));
        let alone = locale_match!(locale => LC_TIME::ALT_MON).filter(|_| !has_day);
        Some(ssfmt::Locale {
            // ssfmt takes a point in a date for a decimal one.
            decimal_separator: if format.is_date_format() { '.' } else { decimal_separator },
            thousands_separator,
            month_names_short: names(locale_match!(locale => LC_TIME::ABMON)),
            month_names_full: names(alone.unwrap_or(locale_match!(locale => LC_TIME::MON))),
            day_names_short: names(locale_match!(locale => LC_TIME::ABDAY)),
            day_names_full: names(locale_match!(locale => LC_TIME::DAY)),
            ..ssfmt::Locale::en_us()
        })
    }
}

fn names<const N: usize>(padded: &[&'static str]) -> [&'static str; N] {
    std::array::from_fn(|at| padded.get(at).map_or("", |name| name.trim()))
}
