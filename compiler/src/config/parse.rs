//! Reads TOML into typed tables, finding every fault and not only the first.

use std::fmt::Display;
use std::ops::{Deref, RangeInclusive};

use serde::de::{DeserializeOwned, Error, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::faults::Fault;
use crate::limits;

/// One `[[table]]` of the settings.
#[derive(Debug)]
pub struct Rule<T> {
    /// The line of its header, from 1.
    pub line: usize,
    value: T,
}

impl<T> Rule<T> {
    /// Where it is, for a message.
    pub fn place(&self) -> String {
        format!("line {}", self.line)
    }
}

impl<T> Deref for Rule<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A settings file whose top-level keys are taken one by one.
pub struct Document<'a> {
    file: &'a str,
    line_ends: Vec<usize>,
    table: DeTable<'a>,
    known: Vec<&'static str>,
    faults: &'a mut Vec<Fault>,
}

impl<'a> Document<'a> {
    pub fn new(file: &'a str, text: &'a str, faults: &'a mut Vec<Fault>) -> Result<Self, Fault> {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut document = Self { file, line_ends, table: DeTable::new(), known: Vec::new(), faults };
        document.table = DeTable::parse(text).map_err(|error| document.malformed(text, &error))?.into_inner();
        Ok(document)
    }

    fn malformed(&self, text: &str, error: &toml::de::Error) -> Fault {
        let at = error.span().map_or(0, |span| span.start);
        if error.message().contains("recursion") {
            let cause = format!("is nested more than {} levels deep", limits::TOML_DEPTH);
            return self
                .fault(at, cause)
                .help("no setting needs more than a few; look for brackets left open");
        }
        let line = text.split('\n').nth(self.line(at) - 1).unwrap_or_default().trim_end_matches('\r');
        let help = match line {
            _ if line.contains(['\u{a0}', '“', '”', '‘', '’']) => {
                "retype its curly quotes or no-break spaces as plain ones"
            }
            _ if line.contains('\r') => "save the file with LF or CRLF line ends",
            _ if line.contains('\\') => "write paths with `/`, or in single quotes",
            _ => "a line is `[table]`, `[[rule]]` or `key = value`, with text in quotes",
        };
        self.fault(at, format!("is not TOML: {}", error.message())).help(help)
    }

    /// The value or `[table]` under `key`.
    pub fn value<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<T> {
        self.known.push(key);
        let value = self.table.remove(key)?;
        self.convert(key, value)
    }

    /// Each `[[table]]` under `key`.
    pub fn rules<T: DeserializeOwned>(&mut self, key: &'static str) -> Vec<Rule<T>> {
        self.known.push(key);
        let Some(value) = self.table.remove(key) else { return Vec::new() };
        let DeValue::Array(tables) = value.get_ref() else {
            let fault = self.fault(value.span().start, format!("`{key}` is a list of rules"));
            self.faults.push(fault.help(format!("begin each with `[[{key}]]`, in double brackets")));
            return Vec::new();
        };
        if let Some(extra) = tables.get(limits::RULES) {
            let fault =
                self.fault(extra.span().start, format!("has more than {} `[[{key}]]` rules", limits::RULES));
            self.faults.push(fault.help("let a pattern stand for many files, or split the content"));
            return Vec::new();
        }
        let rule = |table: &Spanned<DeValue<'a>>| {
            Some(Rule { line: self.line(table.span().start), value: self.convert(key, table.clone())? })
        };
        tables.iter().filter_map(rule).collect()
    }

    /// Reports the keys that nobody took.
    pub fn finish(self) {
        for key in self.table.keys() {
            let fault = self.fault(key.span().start, format!("unknown key `{key}`"));
            let known = format!("the top level takes `{}`", self.known.join("`, `"));
            self.faults.push(fault.help(known).suggest(key.get_ref(), self.known.iter().copied()));
        }
    }

    /// Converts `value`, reporting and dropping each key at fault until the rest is sound.
    fn convert<T: DeserializeOwned>(&mut self, name: &str, mut value: Spanned<DeValue<'a>>) -> Option<T> {
        let reported = self.faults.len();
        for _ in 0..limits::FAULTS_OF_A_KIND {
            let error = match T::deserialize(value.clone().into_deserializer()) {
                Ok(converted) => return Some(converted),
                Err(error) => error,
            };
            let (at, message) = (error.span().unwrap_or(value.span()).start, error.message());
            let key = value.get_ref().as_table().and_then(|table| {
                let found =
                    table.iter().find(|(key, value)| key.span().contains(&at) || value.span().contains(&at));
                found.map(|(key, _)| key.get_ref().to_string())
            });
            // A key that is missing only because it was misspelt or dropped has had its report.
            if key.is_some() || self.faults.len() == reported {
                self.faults.push(self.explain(at, key.as_deref().unwrap_or(name), message));
            }
            let DeValue::Table(table) = value.get_mut() else { return None };
            table.remove(key?.as_str());
        }
        None
    }

    /// Rewords serde's messages, in which the first name in backquotes is the one at fault.
    fn explain(&self, at: usize, key: &str, message: &str) -> Fault {
        let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        let cause = match names.split_first() {
            Some((name, _)) if message.starts_with("unknown field") => format!("unknown key `{name}`"),
            Some((name, _)) if message.starts_with("unknown variant") => {
                format!("`{key}` cannot be `{name}`")
            }
            Some((name, _)) if message.starts_with("missing field") => {
                return self.fault(at, format!("`{key}` needs the key `{name}`"));
            }
            _ => return self.fault(at, format!("`{key}`: {message}")),
        };
        let known = &names[1..];
        self.fault(at, cause)
            .help(format!("use one of `{}`", known.join("`, `")))
            .suggest(names[0], known.iter().copied())
    }

    fn line(&self, at: usize) -> usize {
        self.line_ends.partition_point(|&end| end < at) + 1
    }

    fn fault(&self, at: usize, cause: impl Display) -> Fault {
        Fault::new(self.file, cause).at(format!("line {}", self.line(at)))
    }
}

/// Reads a number that must lie in `range`, for `#[serde(deserialize_with)]`.
pub fn within<'de, T, D>(deserializer: D, range: RangeInclusive<T>) -> Result<T, D::Error>
where
    T: Deserialize<'de> + PartialOrd + Display,
    D: Deserializer<'de>,
{
    let value = T::deserialize(deserializer)?;
    if range.contains(&value) {
        return Ok(value);
    }
    Err(D::Error::custom(format!("must be from {} to {}, not {value}", range.start(), range.end())))
}
