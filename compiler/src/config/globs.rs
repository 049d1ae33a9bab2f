//! Lists of glob patterns, as `files` and `elements` take them.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::{Config, Rule};
use crate::discover::{File, Folder, nfc, without_extension};
use crate::faults::Fault;
use crate::limits;

/// One pattern or a list, as written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a pattern in quotes, or a list of them")]
pub enum Patterns {
    One(String),
    Many(Vec<String>),
}

/// Patterns in which `*` stays within a folder and `**` crosses folders. A name matches if it
/// matches some pattern, and none of those that start with `!`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Patterns")]
#[schemars(with = "Patterns")]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
    /// Every path that matches starts with one of these. They are sorted, and none starts another.
    starts: Vec<String>,
}

impl TryFrom<Patterns> for Globs {
    type Error = String;

    fn try_from(patterns: Patterns) -> Result<Self, String> {
        let patterns = match patterns {
            Patterns::One(pattern) => vec![pattern],
            Patterns::Many(patterns) => patterns,
        };
        if patterns.iter().all(|pattern| pattern.starts_with('!')) {
            return Err("needs a pattern that does not start with `!`, such as \"**\"".into());
        }
        let (mut set, mut starts) = (GlobSetBuilder::new(), Vec::new());
        for pattern in &patterns {
            let tidy = &tidy(pattern.strip_prefix('!').unwrap_or(pattern));
            starts
                .extend((!pattern.starts_with('!')).then(|| without_extension(plain_start(tidy)).to_owned()));
            let glob = GlobBuilder::new(tidy).literal_separator(true).build();
            set.add(glob.map_err(|error| error.to_string())?);
        }
        starts.sort();
        starts.dedup_by(|longer, start| longer.starts_with(&**start));
        Ok(Self { patterns, starts, set: set.build().map_err(|error| error.to_string())? })
    }
}

impl Serialize for Globs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.patterns.serialize(serializer)
    }
}

impl Globs {
    /// The pattern that `text` is, if it has a `*`.
    pub fn if_starred(text: &str) -> Option<Result<Self, String>> {
        text.contains('*').then(|| Patterns::One(text.into()).try_into())
    }

    pub fn matches(&self, name: &str) -> bool {
        self.accepts(&self.set.matches(name))
    }

    /// Whether something matches that goes by all of these names.
    pub fn matches_any(&self, names: &[&str]) -> bool {
        self.accepts(&names.iter().flat_map(|name| self.set.matches(name)).collect::<Vec<_>>())
    }

    /// Whether a file's path matches, with its extension as written or in lower case.
    pub fn matches_file(&self, file: &File) -> bool {
        self.accepts(&self.hits(file))
    }

    /// The patterns, `!` ones aside, that match none of `names`.
    pub fn idle<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<&str> {
        self.without(names.into_iter().flat_map(|name| self.set.matches(name)))
    }

    /// The files that match, sorted by path.
    pub fn files<'f>(&self, folder: &'f Folder) -> impl Iterator<Item = &'f File> {
        self.candidates(folder).filter(|file| self.matches_file(file))
    }

    fn candidates<'f>(&self, folder: &'f Folder) -> impl Iterator<Item = &'f File> {
        self.starts.iter().flat_map(|start| folder.files_starting(start))
    }

    fn hits(&self, file: &File) -> Vec<usize> {
        let mut hits = self.set.matches(&file.path);
        if file.extension().bytes().any(|byte| byte.is_ascii_uppercase()) {
            hits.extend(self.set.matches(format!(
                "{}.{}",
                file.name(),
                file.extension().to_ascii_lowercase()
            )));
        }
        hits
    }

    fn accepts(&self, hits: &[usize]) -> bool {
        !hits.is_empty() && hits.iter().all(|&hit| !self.patterns[hit].starts_with('!'))
    }

    fn without(&self, mut hits: impl Iterator<Item = usize>) -> Vec<&str> {
        let mut idle: BTreeSet<usize> =
            (0..self.patterns.len()).filter(|&index| self.accepts(&[index])).collect();
        while let Some(hit) = hits.next().filter(|_| !idle.is_empty()) {
            idle.remove(&hit);
        }
        idle.into_iter().map(|index| self.patterns[index].as_str()).collect()
    }
}

/// A pattern as paths are listed: composed, with `/`, and from the content folder.
pub fn tidy(pattern: &str) -> String {
    nfc(pattern).replace('\\', "/").trim_start_matches("./").into()
}

/// What comes before a pattern's first wildcard.
pub fn plain_start(pattern: &str) -> &str {
    pattern.split(['*', '?', '[', '{']).next().unwrap_or(pattern)
}

impl Config {
    /// Reports each of a rule's patterns that matches no file, and says whether all do match.
    pub fn check_files<T>(
        &self,
        rule: &Rule<T>,
        globs: &Globs,
        folder: &Folder,
        faults: &mut Vec<Fault>,
    ) -> bool {
        let idle = globs.without(globs.candidates(folder).flat_map(|file| globs.hits(file)));
        for &pattern in &idle {
            let fault = self
                .fault(rule, format!("`{pattern}` matches no file"))
                .help("paths start at the content folder and end with the extension; `**` crosses folders");
            let near =
                if faults.len() < limits::SUGGESTIONS { matching(pattern, folder) } else { BTreeSet::new() };
            faults.push(
                fault.suggest(pattern, near.iter().map(String::as_str).filter(|near| *near != pattern)),
            );
        }
        idle.is_empty()
    }
}

/// Patterns that would match: each folder or file in the place of `pattern`'s own.
fn matching(pattern: &str, folder: &Folder) -> BTreeSet<String> {
    let plain = plain_start(pattern);
    let tail = plain.rfind('/').map_or(pattern, |slash| &pattern[slash + 1..]);
    let mut near = BTreeSet::new();
    for file in folder.files() {
        let inside = |rest: &str| format!("{}/{rest}", file.folder()).trim_start_matches('/').to_owned();
        near.extend([file.path.clone(), inside("**"), inside(&format!("*.{}", file.extension()))]);
        if plain != pattern {
            near.extend([inside(tail), format!("**/{tail}")]);
        }
    }
    near
}

/// Finds the few rules that a file could match, so that a rule for each file costs no more than one for all.
#[derive(Debug, Default)]
pub struct RuleIndex {
    by_start: FxHashMap<String, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl RuleIndex {
    pub fn new<'a>(rules: impl Iterator<Item = &'a Globs>) -> Self {
        let mut index = Self::default();
        for (rule, globs) in rules.enumerate() {
            for start in &globs.starts {
                index.by_start.entry(start.clone()).or_default().push(rule);
                index.lengths.insert(start.len());
            }
        }
        index
    }

    /// Those of the `rules` that it was made from which could match `file`, in order.
    pub fn near<'r, T>(&self, file: &File, rules: &'r [T]) -> impl Iterator<Item = &'r T> + use<'r, T> {
        let starts = self.lengths.range(..=file.path.len()).filter_map(|&len| file.path.get(..len));
        let mut near: Vec<usize> =
            starts.filter_map(|start| self.by_start.get(start)).flatten().copied().collect();
        near.sort_unstable();
        near.into_iter().map(|rule| &rules[rule])
    }
}
