//! Finds the file that a path written in content or settings means.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use super::{File, Folder};
use crate::fault::Fault;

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
        mut tried: impl FnMut(&str),
    ) -> Result<&File, Fault> {
        let link = link.trim();
        let local = link.strip_prefix("file://").or_else(|| link.strip_prefix("file:")).unwrap_or(link);
        if local.contains("://") {
            return Err(Fault::new(
                from,
                format!("links to `{link}`, but nothing is fetched from a network"),
            )
            .help("save the file into the content folder, and link to that"));
        }
        let mut path = String::new();
        for spelling in [Cow::from(local), percent_decode_str(local).decode_utf8_lossy()] {
            let absolute = spelling.starts_with(['/', '\\']) || spelling.get(1..2) == Some(":");
            path = if absolute { self.relative(&join("", &spelling)) } else { join(base, &spelling) };
            // The blob keeps what was tried, and must not keep where on a disk the folder was.
            if !absolute || self.get(&path).is_some() {
                tried(&path);
            }
            if let Some(file) = self.get(&path) {
                return Ok(file);
            }
        }
        let fault = if path.starts_with("../") {
            Fault::new(from, format!("links to `{link}`, which is not in the content folder"))
                .help("copy the file in, or name its folder in deckle.toml: `linked_folders = [\"../art\"]`")
        } else if path.split('/').any(super::is_litter) {
            Fault::new(from, format!("links to `{link}`, but hidden files and backups are not content"))
                .help("give the file, and its folders, ordinary names")
        } else {
            Fault::new(from, format!("links to `{link}`, but there is no file `{path}`"))
                .help("add the file, or correct the path")
        };
        // Comparing names is slow, so only those that end alike or sort nearby are candidates.
        const NEARBY: usize = 32;
        let name = path.rsplit('/').next().unwrap_or(&path).as_bytes();
        let ends_alike = |file: &&File| {
            file.path
                .as_bytes()
                .rchunks(name.len().max(1))
                .next()
                .is_some_and(|end| end.eq_ignore_ascii_case(name))
        };
        let alike = self.files.iter().chain(&self.outside).filter(ends_alike).take(NEARBY);
        let first = self.files.partition_point(|file| file.path < path).saturating_sub(NEARBY);
        let nearby = self.files[first..].iter().take(2 * NEARBY);
        Err(fault.suggest(&path, alike.chain(nearby).map(|file| file.path.as_str())))
    }

    /// The way from the content folder to an absolute path that [`join`] has tidied.
    pub(super) fn relative(&self, absolute: &str) -> String {
        let [here, there] = [&self.absolute, absolute].map(|path| path.split('/').collect::<Vec<_>>());
        let shared = here.iter().zip(&there).take_while(|(a, b)| a == b).count();
        "../".repeat(here.len() - shared) + &there[shared..].join("/")
    }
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
