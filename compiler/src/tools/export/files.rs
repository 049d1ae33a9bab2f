//! Writes an export's files in the place of the last one's, and of no others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use deckle_runtime::format::checksum;
use deckle_runtime::output::{Output, Staged, is_sealed, seal};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::discover::exported::{APP, CARDS, Exported};
use crate::tools::{Error, Target, png};

type Make<'a> = Box<dyn Fn() -> Result<Vec<u8>, Error> + Send + Sync + 'a>;

/// What an export writes, each by its path.
#[derive(Default)]
pub struct Files<'a> {
    /// JSON with a [`meta`], by which the next export finds the others.
    pub documents: Vec<(String, String)>,
    pictures: Vec<(String, Make<'a>)>,
    texts: Vec<(String, String)>,
}

/// What each document of the export `name` says of itself.
pub fn meta(name: &str) -> Value {
    json!({"app": APP, "version": "1.0", "atlas": name})
}

impl<'a> Files<'a> {
    pub fn picture(&mut self, path: String, make: impl Fn() -> Result<Vec<u8>, Error> + Send + Sync + 'a) {
        self.pictures.push((path, Box::new(make)));
    }

    /// Adds whole lines of `text`, and a last one that tells whether they were edited, as a `comment`.
    pub fn text(&mut self, path: String, text: String, [open, close]: [&str; 2]) {
        let (before, after) = (format!("{text}{open}Written by {APP}"), format!("{close}\n"));
        let seal = seal(before.as_bytes(), after.as_bytes());
        self.texts.push((path, before + &seal + &after));
    }

    /// Adds a `document` that lists all the files so far.
    pub fn list(&mut self, path: String, name: &str, mut document: Value) {
        let others = self.pictures.iter().map(|it| &it.0).chain(self.texts.iter().map(|it| &it.0));
        document["meta"] = meta(name);
        document["meta"]["files"] = others.cloned().collect();
        self.documents.push((path, format!("{document:#}\n")));
    }

    /// Returns the files, sorted. One that fails to be made leaves the last export as it was.
    pub fn write(self, target: Target<'_>, name: &str) -> Result<Vec<PathBuf>, Error> {
        // The JSON goes first: it is what marks the rest as an export's, even if this one is cut short.
        let paths = self.documents.iter().map(|it| &it.0).chain(self.pictures.iter().map(|it| &it.0));
        let paths: Vec<String> = paths.chain(self.texts.iter().map(|it| &it.0)).cloned().collect();
        let mut previous = previous(target.dir, name, &paths);
        let sums: Vec<_> = paths.iter().map(|path| previous.remove(path).map(|(_, sum)| sum)).collect();
        let outputs = target.claim(&paths, |index, _| sums[index].is_some())?;
        // An editor imports a file again if its date changes.
        let changed = |index: usize, bytes: &[u8]| {
            Some(&outputs[index]).filter(|_| sums[index].is_none_or(|sum| sum != checksum(bytes)))
        };

        let documents = self.documents.into_par_iter().map(|(_, text)| Ok(text.into_bytes()));
        let made = documents.chain(self.pictures.par_iter().map(|(_, make)| make()));
        let stage = |(index, bytes): (usize, Result<Vec<u8>, Error>)| {
            let bytes = bytes?;
            Ok(changed(index, &bytes).map(|output| output.stage(&bytes)).transpose()?)
        };
        let staged = made.enumerate().with_max_len(1).map(stage).collect::<Result<Vec<_>, Error>>()?;
        previous.values().try_for_each(|(output, _)| output.remove())?;
        let first_text = staged.len();
        staged.into_iter().flatten().try_for_each(Staged::commit)?;
        self.texts.par_iter().enumerate().try_for_each(|(index, (_, text))| {
            changed(first_text + index, text.as_bytes())
                .map_or(Ok(()), |output| output.write(text.as_bytes()))
        })?;

        let mut written: Vec<PathBuf> = outputs.iter().map(|output| output.path().into()).collect();
        written.sort();
        Ok(written)
    }
}

/// The files in `dir` that the last export of this `name` wrote, and that nobody has changed since, each with its checksum.
/// One of `cards` and one of another format share no document, so the export of these `paths` leaves the other alone.
fn previous(dir: &Path, name: &str, paths: &[String]) -> BTreeMap<String, (Output, u64)> {
    let is_inside = |file: &Path| {
        let mut folders = file.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        file.components().all(|part| matches!(part, Component::Normal(_)))
            && !folders.any(|folder| dir.join(folder).is_symlink())
    };
    let read = |file: String| {
        let path = Some(dir.join(&file)).filter(|_| is_inside(Path::new(&file)))?;
        let output = Output::claim(path, false, |_| true).ok()?;
        let bytes = fs::read(output.path()).ok()?;
        Some(((file, (output, checksum(&bytes))), bytes))
    };
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let present = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let (mut found, mut listed) = (BTreeMap::new(), BTreeSet::new());
    let is_named = paths.contains(&format!("{name}.json"));
    let documents = present.filter(|file| match file == CARDS {
        true => paths.contains(file),
        false => is_named && file.starts_with(name) && file.ends_with(".json"),
    });
    for (entry, json) in documents.filter_map(read) {
        if let Some(document) = Exported::read(&json).filter(|document| document.name() == name) {
            listed.extend(document.files().cloned());
            found.extend([entry]);
        }
    }
    let is_ours = |bytes: &[u8]| png::MARK.is_in(bytes) || is_sealed(bytes);
    let others =
        listed.into_par_iter().filter_map(read).filter(|(_, bytes)| bytes.is_empty() || is_ours(bytes));
    found.par_extend(others.map(|(entry, _)| entry));
    found
}
