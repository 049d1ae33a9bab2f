//! Reads JSON as loosely as the official runtime does, and logs what makes no sense even so.

use std::cell::RefCell;
use std::fmt::Display;

use deckle_runtime::armature::DEFAULT_SKIN;
use serde_json::Value;

use crate::discover::{File, nfc, text};
use crate::faults::{Fault, Level};
use crate::formats::json::unreadable;
use crate::job::Context;
use crate::limits;

/// No number of a rig comes near this, and products of a few such still fit a float.
const MAX_NUMBER: f64 = 1e9;

/// The value in a skeleton's or an atlas's file.
pub fn parse(cx: &Context<'_>, file: &File) -> Result<Value, Fault> {
    cx.depend(&file.path);
    value(file, &file.read_within(limits::RIG_LEN)?)
}

pub fn value(file: &File, bytes: &[u8]) -> Result<Value, Fault> {
    serde_json::from_str(&text(&file.path, bytes)?)
        .map_err(|error| unreadable(file, "readable JSON", &error).help("export the rig again"))
}

/// What is wrong with one rig, and where its reader is.
pub struct Log {
    file: RefCell<String>,
    place: RefCell<String>,
    faults: RefCell<Vec<Fault>>,
    /// Each with its file.
    warnings: RefCell<Vec<(String, String)>>,
}

impl Log {
    pub fn new(file: &str) -> Self {
        Self {
            file: RefCell::new(file.into()),
            place: RefCell::default(),
            faults: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    pub fn json<'a>(&'a self, value: &'a Value) -> Json<'a> {
        Json { value, key: "", log: self }
    }

    pub fn enter_file(&self, file: &str) {
        self.file.replace(file.into());
        self.enter(String::new());
    }

    /// Sets the place of the faults that follow, and gives the one before.
    pub fn enter(&self, place: String) -> String {
        self.place.replace(place)
    }

    /// Runs `read` in a `part` of the current place.
    pub fn within<T>(&self, part: impl Display, read: impl FnOnce() -> T) -> T {
        let inner = format!("{}, {part}", self.place.borrow());
        let outer = self.enter(inner);
        let result = read();
        self.enter(outer);
        result
    }

    pub fn fault(&self, cause: impl Display, help: &str) {
        let place = Some(self.place.borrow().clone()).filter(|place| !place.is_empty());
        self.add(Fault { place, ..Fault::new(self.file.borrow(), cause).help(help) });
    }

    pub fn add(&self, fault: Fault) {
        let faults = &mut *self.faults.borrow_mut();
        if faults.len() < limits::FAULTS_OF_A_KIND && !faults.contains(&fault) {
            faults.push(fault);
        }
    }

    /// The fault of a file that no editor would have written so.
    pub fn broken(&self, cause: impl Display) {
        self.fault(cause, "export the rig again");
    }

    /// `features` is a plural.
    pub fn unsupported(&self, features: &str, help: &str) {
        self.fault(format!("{features} are not supported"), help);
    }

    pub fn warn(&self, message: String) {
        self.warnings.borrow_mut().push((self.file.borrow().clone(), message));
    }

    pub fn is_clean(&self) -> bool {
        self.faults.borrow().is_empty()
    }

    pub fn report(self, cx: &Context<'_>) {
        self.faults.take().into_iter().for_each(|fault| cx.fault(fault));
        self.warnings.take().into_iter().for_each(|(file, message)| cx.note(Level::Warning, &file, message));
    }
}

/// A value, where null stands for one that is absent.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub value: &'a Value,
    key: &'static str,
    pub log: &'a Log,
}

impl<'a> Json<'a> {
    pub fn get(self, key: &'static str) -> Self {
        if !matches!(self.value, Value::Object(_) | Value::Null) {
            self.wrong("an object");
        }
        Self { value: &self.value[key], key, ..self }
    }

    pub fn is_null(self) -> bool {
        self.value.is_null()
    }

    /// The first of two keys that is there.
    pub fn either(self, key: &'static str, other: &'static str) -> Self {
        Some(self.get(key)).filter(|value| !value.is_null()).unwrap_or_else(|| self.get(other))
    }

    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        let items = match self.value {
            Value::Array(items) => &items[..],
            Value::Null => &[],
            _ => {
                self.wrong("a list");
                &[]
            }
        };
        items.iter().map(move |value| Self { value, ..self })
    }

    pub fn list(self, key: &'static str) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.get(key).items()
    }

    pub fn as_number(self) -> Option<f64> {
        let number = match self.value {
            Value::Null => return None,
            Value::String(text) if text == "NaN" => return None,
            Value::String(text) if text.trim().is_empty() => Some(0.0),
            Value::String(text) => text.trim().parse().ok(),
            Value::Bool(flag) => Some(f64::from(*flag)),
            other => other.as_f64(),
        };
        number.filter(|number: &f64| number.abs() <= MAX_NUMBER).or_else(|| {
            self.wrong("a number below a billion");
            None
        })
    }

    pub fn number(self, key: &'static str, default: f64) -> f64 {
        self.get(key).as_number().unwrap_or(default)
    }

    pub fn numbers(self, key: &'static str) -> Vec<f64> {
        self.list(key).map(|item| item.as_number().unwrap_or(0.0)).collect()
    }

    pub fn flag(self, key: &'static str, default: bool) -> bool {
        match self.get(key).value {
            Value::Null => default,
            Value::Bool(flag) => *flag,
            Value::String(text) => !["", "0", "false", "null", "NaN", "undefined"].contains(&text.as_str()),
            other => other.as_f64() != Some(0.0),
        }
    }

    /// In the composed form of every name in a blob; empty if it is absent.
    pub fn as_text(self) -> String {
        match self.value {
            Value::Null => String::new(),
            Value::String(text) => nfc(text).into(),
            Value::Number(_) | Value::Bool(_) => self.value.to_string(),
            _ => {
                self.wrong("a text");
                String::new()
            }
        }
    }

    pub fn text(self, key: &'static str) -> String {
        self.get(key).as_text()
    }

    /// The name of a skin or a clip, which is `default` if it is empty.
    pub fn name_or_default(self, key: &'static str) -> String {
        Some(self.text(key)).filter(|name| !name.is_empty()).unwrap_or_else(|| DEFAULT_SKIN.into())
    }

    /// One of `words`, given in any case or by its index; the first if it is absent. Any other word is
    /// given as it stands.
    pub fn word(self, key: &'static str, words: &[&str]) -> String {
        let word = self.text(key).to_lowercase();
        let index = if word.is_empty() { Some(0) } else { word.parse::<usize>().ok() };
        index.and_then(|index| words.get(index)).map_or(word, |word| word.to_string())
    }

    fn wrong(self, wanted: &str) {
        let found: String = self.value.to_string().chars().take(24).collect();
        self.log.broken(format!("`{}` holds `{found}` where {wanted} belongs", self.key));
    }
}
