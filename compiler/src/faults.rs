//! The one way that the compiler reports things: faults, which fail a build, and notes, which don't.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use deckle_runtime::output;
use serde::{Deserialize, Serialize};

/// How many names on each side are [`nearby`].
pub(crate) const NEARBY: usize = 32;

/// Something wrong with the content, the settings or a blob.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Fault {
    /// The file at fault; a content file is named by its path from the content folder.
    pub file: String,
    /// Where in the file, such as `line 4` or ``row 7, column `art` ``.
    pub place: Option<String>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Fault {
    /// A fault in `file`, with no place or help yet.
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: file.to_string(), place: None, cause: cause.to_string(), help: None }
    }

    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..self }
    }

    /// The same fault, with what to do about it.
    #[must_use]
    pub fn help(self, help: impl fmt::Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// Offers the names among a few `known` that are nearest to `wanted`, or else lists them.
    pub(crate) fn among(self, wanted: &str, known: &[String]) -> Self {
        const MOST: usize = 24;
        let listed = format!(
            "it has `{}`{}",
            known[..known.len().min(MOST)].join("`, `"),
            if known.len() > MOST { " and more" } else { "" }
        );
        self.help(if known.is_empty() { "it has none" } else { &listed })
            .suggest(wanted, known.iter().map(String::as_str))
    }

    /// Offers the `known` names that are nearest to `wanted` as the help, if any is near.
    pub(crate) fn suggest<'a>(self, wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match deckle_runtime::format::nearest(wanted, known).join("` or `").as_str() {
            "" => self,
            names => self.help(format!("did you mean `{names}`?")),
        }
    }
}

/// The few of the `sorted` names that lie round a misspelt one. Every row of a table may be at fault, and
/// comparing each with all names would take too long.
pub(crate) fn nearby<T>(sorted: &[T], is_before: impl FnMut(&T) -> bool) -> &[T] {
    let len = sorted.len().min(2 * NEARBY);
    let first = sorted.partition_point(is_before).saturating_sub(NEARBY).min(sorted.len() - len);
    &sorted[first..][..len]
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        if let Some(place) = &self.place {
            write!(f, ", {place}")?;
        }
        write!(f, ": {}", self.cause)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for Fault {}

impl From<output::Error> for Fault {
    fn from(output::Error { path, cause, help }: output::Error) -> Self {
        Self { help: help.map(Into::into), ..Self::new(path.display(), cause) }
    }
}

/// Every fault that one run found.
#[derive(Clone, PartialEq, Eq)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    /// Fails if there are any `faults`, sorting them by file and place and dropping repeats.
    pub(crate) fn check(mut faults: Vec<Fault>) -> Result<(), Self> {
        faults.sort_by(|a, b| {
            let [first, second] = [a, b].map(|fault| fault.place.as_deref().unwrap_or_default());
            a.file.cmp(&b.file).then_with(|| natord::compare(first, second)).then_with(|| a.cmp(b))
        });
        faults.dedup();
        if faults.is_empty() { Ok(()) } else { Err(Self(faults)) }
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

impl From<output::Error> for Faults {
    fn from(error: output::Error) -> Self {
        Fault::from(error).into()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(|fault| format!("error: {fault}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// As `Display`, because this is what a build script prints when it unwraps or returns the error.
impl fmt::Debug for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Faults {}

/// How much a [`Note`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    /// The result may not be what was meant. A strict build fails on it.
    Warning,
    /// The result is as a browser or an image viewer shows it, but a setting could improve it.
    Hint,
}

/// Something worth knowing about a file that did build.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// How much it matters.
    pub level: Level,
    /// What there is to know. It does not name the file, so that files can be listed under it.
    pub message: String,
    /// The file, by its path from the content folder.
    pub file: String,
}

/// Locks also after a panic, which is reported as the fault of its own job.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
