//! A blob's sprites as PNG sheets and TexturePacker JSON, for other engines.
//!
//! Those know nothing of streaming, pieces or tiers, so the sprites are packed afresh: one atlas
//! for each resolution, with every sprite whole and every animation on one page.

mod frames;
mod json;
mod layout;
mod page;
mod previous;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use deckle_runtime::{Blob, Sequence, Sprite};
use rayon::prelude::*;

use super::{Error, target};
use crate::Fault;
use crate::config::Atlas;
use crate::write::Replacement;

/// What an export calls its maker.
const APP: &str = "Deckle";

/// The JSON that an export writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// TexturePacker JSON (hash), one file for each page, as PixiJS reads it
    #[default]
    #[value(alias = "hash")]
    Pixi,
    /// One multiatlas for all pages, as Phaser 3 reads it
    Phaser,
}

/// Writes `dir/NAME.json` and `dir/NAME.png`, further pages as `NAME-1` and so on, and the same for
/// each other tier with its scale, as in `NAME@0.5x.json`. Returns the files.
///
/// It replaces an earlier export of that name, and no other file. One that fails leaves that as it was.
pub fn export(blob: &Blob, dir: &Path, name: &str, format: Format) -> Result<Vec<PathBuf>, Error> {
    let sprites: Vec<Sprite> = blob.iter().collect::<Result<_, _>>()?;
    let sequences: Vec<Sequence> = blob.iter().collect::<Result<_, _>>()?;
    let atlas: Atlas = blob.get(0)?;
    if Path::new(name).file_name().is_none_or(|last| last != name) {
        return Err(Fault::new(name, "is not a plain file name").help("put any folder in `--output`").into());
    }

    let scales = frames::scales(blob, &sprites)?;
    let contents = scales.iter().map(|&scale| frames::at_scale(blob, &sprites, &sequences, scale));
    let contents = contents.collect::<Result<Vec<_>, _>>()?;
    let pages = contents.par_iter().map(|(frames, sequences)| layout::pages(frames, sequences, &atlas));
    let pages = pages.collect::<Result<Vec<_>, _>>()?;
    let sets: Vec<json::Set<'_>> = (scales.iter().zip(&contents).zip(&pages))
        .map(|((&scale, (frames, _)), pages)| json::Set { name, scale, frames, pages, atlas: &atlas })
        .collect();
    let documents: Vec<_> = sets.iter().flat_map(|set| set.documents(format)).collect();
    let pictures: Vec<_> = sets
        .iter()
        .flat_map(|set| {
            set.pages.iter().enumerate().map(move |(index, page)| (set.file(index, "png"), set, page))
        })
        .collect();

    let files: BTreeSet<String> = documents
        .iter()
        .map(|(file, _)| file)
        .chain(pictures.iter().map(|(file, ..)| file))
        .cloned()
        .collect();
    target::prepare(dir, files.iter().map(String::as_str))?;
    let stale = previous::make_way(dir, name, &files)?;
    let stage = |file: &str, bytes: &[u8]| Ok(Replacement::of(&dir.join(file), bytes)?.close()?);
    let documents = documents.par_iter().map(|(file, text)| stage(file, text.as_bytes()));
    let pictures = pictures.par_iter().with_max_len(1).map(|(file, set, page)| {
        stage(file, &page::png(blob, set.frames, page, &atlas, page::compression(set.pages))?)
    });
    // The JSON goes first: it is what marks the pictures as an export's, even if this one is cut short.
    let staged = documents.chain(pictures).collect::<Result<Vec<_>, Error>>()?;
    for path in stale.iter().map(|file| dir.join(file)) {
        std::fs::remove_file(&path)
            .map_err(|cause| Fault::new(path.display(), format!("cannot be removed: {cause}")))?;
    }
    staged.into_iter().try_for_each(|file| file.commit())?;
    Ok(files.iter().map(|file| dir.join(file)).collect())
}
