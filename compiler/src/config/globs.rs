//! Lists of glob patterns, as `files` and `elements` take them.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::discover::{File, Folder, nfc};
use crate::fault::Fault;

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
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            let tidy = nfc(pattern.strip_prefix('!').unwrap_or(pattern)).replace('\\', "/");
            let glob = GlobBuilder::new(tidy.trim_start_matches("./")).literal_separator(true).build();
            set.add(glob.map_err(|error| error.to_string())?);
        }
        Ok(Self { patterns, set: set.build().map_err(|error| error.to_string())? })
    }
}

impl Serialize for Globs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.patterns.serialize(serializer)
    }
}

impl Globs {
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

    /// A fault for each pattern that matches no file, made by `fault` from its cause.
    pub fn check_files(&self, folder: &Folder, fault: impl Fn(String) -> Fault) -> Vec<Fault> {
        let idle = self.without(folder.files().iter().flat_map(|file| self.hits(file)));
        let report = |pattern: &str| {
            // Patterns that would match: each folder or file in the place of the pattern's own.
            let plain = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
            let tail = pattern[..plain].rfind('/').map_or(pattern, |slash| &pattern[slash + 1..]);
            let mut near = BTreeSet::new();
            for file in folder.files() {
                let inside =
                    |rest: &str| format!("{}/{rest}", file.folder()).trim_start_matches('/').to_owned();
                near.extend([file.path.clone(), inside("**"), inside(&format!("*.{}", file.extension()))]);
                if plain < pattern.len() {
                    near.extend([inside(tail), format!("**/{tail}")]);
                }
            }
            let fault = fault(format!("`{pattern}` matches no file"))
                .help("paths start at the content folder and end with the extension; `**` crosses folders");
            fault.suggest(pattern, near.iter().map(String::as_str).filter(|near| *near != pattern))
        };
        idle.into_iter().map(report).collect()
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
