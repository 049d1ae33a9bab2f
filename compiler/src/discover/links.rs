//! Finds the file that a path written in content or settings means.

use std::borrow::Cow;

use deckle_runtime::format::nearest;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{File, Folder, PLACE};
use crate::faults::{Fault, NEARBY, nearby};

impl Folder {
    /// The file that `link`, written in the file `from`, names from the folder `base`. Backslashes,
    /// `%20`, `file://` and either Unicode form are taken; letter case must match, on every system.
    ///
    /// Each path that is looked for goes to `tried`.
    pub fn resolve(
        &self,
        from: &str,
        base: &str,
        link: &str,
        tried: impl FnMut(&str),
    ) -> Result<&File, Fault> {
        let link = link.trim();
        if is_remote(link) {
            return Err(Fault::new(
                from,
                format!("links to `{link}`, but nothing is fetched from a network"),
            )
            .help("save the file into the content folder, and link to that"));
        }
        self.find(base, link, tried).map_err(|path| self.missing(from, link, &path))
    }

    /// The same without a message: the error is the path that has no file.
    pub fn find(&self, base: &str, link: &str, mut tried: impl FnMut(&str)) -> Result<&File, String> {
        let link = link.trim();
        let local = link.strip_prefix("file://").or_else(|| link.strip_prefix("file:")).unwrap_or(link);
        let mut path = String::new();
        for spelling in [Cow::from(local), percent_decode_str(local).decode_utf8_lossy()] {
            let absolute = spelling.starts_with(['/', '\\']) || spelling.get(1..2) == Some(":");
            path = if absolute { self.relative(&join("", &spelling)) } else { join(base, &spelling) };
            // The blob keeps what was tried, and must not keep where on a disk the folder was.
            if !absolute {
                tried(&path);
            } else if self.get(&path).is_some() {
                [PLACE, &path].into_iter().for_each(&mut tried);
            }
            if let Some(file) = self.get(&path) {
                return Ok(file);
            }
        }
        Err(path)
    }

    fn missing(&self, from: &str, link: &str, path: &str) -> Fault {
        let fault = if path.starts_with("../") {
            Fault::new(from, format!("links to `{link}`, which is not in the content folder"))
                .help("copy the file in, or name its folder in deckle.toml: `linked_folders = [\"../art\"]`")
        } else if path.split('/').any(super::is_litter) {
            Fault::new(from, format!("links to `{link}`, but hidden files and backups are not content"))
                .help("give the file, and its folders, ordinary names")
        } else if link.contains("{{") {
            return Fault::new(from, format!("links to `{link}`, but no [[cards]] rule fills that in")).help(
                "name it as a rule's `template`, in the deckle.toml at the top of the folder that you build",
            );
        } else {
            Fault::new(from, format!("links to `{link}`, but there is no file `{path}`"))
                .help("add the file, or correct the path")
        };
        // Comparing names is slow, so only those that end alike or sort nearby are candidates.
        let namesakes = self.namesakes.get_or_init(|| {
            let mut namesakes = FxHashMap::<_, Vec<_>>::default();
            for file in self.files.iter().chain(&self.outside) {
                namesakes.entry(file.file_name().to_lowercase()).or_default().push(file.path.clone());
            }
            namesakes
        });
        let alike = namesakes.get(&path.rsplit('/').next().unwrap_or(path).to_lowercase());
        let alike = alike.into_iter().flatten().take(NEARBY);
        let nearby = nearby(&self.files, |file| file.path.as_str() < path).iter().map(|file| &file.path);
        // A shared folder and extension make any two paths alike.
        let nearby = nearby.filter(|other| !nearest(stem(path), [stem(other)]).is_empty());
        fault.suggest(path, alike.chain(nearby).map(String::as_str))
    }

    /// The way from the content folder to an absolute path that [`join`] has tidied.
    pub(super) fn relative(&self, absolute: &str) -> String {
        let [here, there] = [&self.absolute, absolute].map(|path| path.split('/').collect::<Vec<_>>());
        let shared = here.iter().zip(&there).take_while(|(a, b)| a == b).count();
        "../".repeat(here.len() - shared) + &there[shared..].join("/")
    }
}

/// A file's name, without its folder and its extension.
fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a link is the address of something on a network.
pub fn is_remote(link: &str) -> bool {
    link.starts_with("//") || link.strip_prefix("file://").unwrap_or(link).contains("://")
}

/// `path` as seen from `base`: with `/`, in NFC, and with `..` only at the start.
pub fn join(base: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in base.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    nfc(&parts.join("/")).into_owned()
}

/// `text` in Unicode's composed form, as every name in a blob is.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}
