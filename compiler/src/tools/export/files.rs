//! Writes an export's files in the place of the last one's, and of no others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use deckle_runtime::format::checksum;
use deckle_runtime::output::{Output, Staged, holds};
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
        let seal = seal(&text);
        self.texts.push((path, format!("{text}{open}{seal}{close}\n")));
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
        let mut previous = previous(target.dir, name);
        let outputs = target.claim(&paths, |index, _| previous.contains_key(&paths[index]))?;
        let (together, texts) = outputs.split_at(paths.len() - self.texts.len());

        let documents = self.documents.into_par_iter().map(|(_, text)| Ok(text.into_bytes()));
        let made = documents.chain(self.pictures.par_iter().map(|(_, make)| make()));
        // An editor imports a picture again if its date changes.
        let stage = |(bytes, output): (Result<Vec<u8>, Error>, &Output)| {
            let changed = Some(bytes?).filter(|bytes| !holds(output.path(), bytes));
            Ok(changed.map(|bytes| output.stage(&bytes)).transpose()?)
        };
        let staged = made.zip(together).with_max_len(1).map(stage).collect::<Result<Vec<_>, Error>>()?;
        paths.iter().for_each(|path| _ = previous.remove(path));
        previous.values().try_for_each(Output::remove)?;
        staged.into_iter().flatten().try_for_each(Staged::commit)?;
        self.texts.par_iter().zip(texts).try_for_each(|((_, text), output)| output.write(text.as_bytes()))?;

        let mut written: Vec<PathBuf> = outputs.iter().map(|output| output.path().into()).collect();
        written.sort();
        Ok(written)
    }
}

/// Git may change the line ends.
fn seal(text: &str) -> String {
    format!("Written by {APP}, {:016x}", checksum(text.replace('\r', "").as_bytes()))
}

fn is_sealed(path: &Path) -> bool {
    let text = fs::read_to_string(path).unwrap_or_default();
    let last = text.trim_end().rfind('\n');
    last.is_some_and(|end| text[end..].contains(&seal(&text[..=end])))
}

/// The files in `dir` that the last export of this `name` wrote, and that nobody has changed since.
fn previous(dir: &Path, name: &str) -> BTreeMap<String, Output> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let present = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let (mut documents, mut listed) = (BTreeSet::new(), BTreeSet::new());
    for file in present.filter(|file| file.starts_with(name) && file.ends_with(".json") || file == CARDS) {
        let document = fs::read(dir.join(&file)).ok().and_then(|json| Exported::read(&json));
        if let Some(document) = document.filter(|document| document.name() == name) {
            listed.extend(document.files().cloned());
            documents.insert(file);
        }
    }
    let is_inside = |file: &Path| {
        let mut folders = file.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        file.components().all(|part| matches!(part, Component::Normal(_)))
            && !folders.any(|folder| dir.join(folder).is_symlink())
    };
    let claim = |file: &String| {
        let is_ours = |path: &Path| match path.extension().and_then(|extension| extension.to_str()) {
            Some("png") => png::MARK.is_on(path),
            Some("webp") => super::webp::is_ours(path),
            _ => documents.contains(file) || is_sealed(path),
        };
        let path = Some(dir.join(file)).filter(|path| is_inside(Path::new(file)) && path.is_file())?;
        Some((file.clone(), Output::claim(path, false, is_ours).ok()?))
    };
    documents.par_iter().chain(&listed).filter_map(claim).collect()
}
