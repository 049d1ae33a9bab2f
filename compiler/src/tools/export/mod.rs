//! A blob's sprites as PNG sheets and TexturePacker JSON, for other engines.
//!
//! Those know nothing of streaming, pieces or tiers, so the sprites are packed afresh: one atlas
//! for each resolution, with every sprite whole.

mod frames;
mod json;
mod layout;
mod page;
mod previous;

use std::path::{Path, PathBuf};

use deckle_runtime::output::{Output, Staged};
use deckle_runtime::{Blob, Sequence, Sprite};
use rayon::prelude::*;

use super::{Error, Target};
use crate::Fault;
use crate::config::Atlas;
use crate::discover::exported::APP;

/// The longest side of a texture that every phone and browser can be counted on to load.
pub const SAFE_SIDE: u32 = 4096;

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

/// Writes `NAME.json` and `NAME.png` in `target`, further pages as `NAME-1` and so on, and the same for
/// each other tier with its scale, as in `NAME@0.5x.json`. Returns the files.
///
/// It replaces an earlier export of that name, and no other file. One that fails leaves that as it was.
pub fn export<'a>(
    blob: &Blob,
    target: impl Into<Target<'a>>,
    name: &str,
    format: Format,
) -> Result<Vec<PathBuf>, Error> {
    let target = target.into();
    let sprites: Vec<Sprite> = blob.iter().collect::<Result<_, _>>()?;
    let sequences: Vec<Sequence> = blob.iter().collect::<Result<_, _>>()?;
    let atlas: Atlas = blob.get(0)?;
    if Path::new(name).file_name().is_none_or(|last| last != name) {
        return Err(Fault::new(name, "is not a plain file name").help("put any folder in `--output`").into());
    }

    let scales = frames::scales(blob, &sprites)?;
    let contents = scales.iter().map(|&scale| frames::at_scale(blob, &sprites, scale));
    let contents = contents.collect::<Result<Vec<_>, _>>()?;
    let pages = contents.par_iter().map(|frames| layout::pages(frames, &sequences, &atlas, format));
    let pages = pages.collect::<Result<Vec<_>, _>>()?;
    let sets: Vec<json::Set<'_>> = (scales.iter().zip(&contents).zip(&pages))
        .map(|((&scale, frames), pages)| json::Set { name, scale, frames, pages, atlas: &atlas })
        .collect();
    let documents: Vec<_> = sets.iter().flat_map(|set| set.documents(format)).collect();
    let pictures: Vec<_> = sets
        .iter()
        .flat_map(|set| {
            set.pages.iter().enumerate().map(move |(index, page)| (set.file(index, "png"), set, page))
        })
        .collect();

    // The JSON goes first: it is what marks the pictures as an export's, even if this one is cut short.
    let files = documents.iter().map(|(file, _)| file).chain(pictures.iter().map(|(file, ..)| file));
    let files: Vec<String> = files.cloned().collect();
    let mut previous = previous::files(target.dir, name);
    let outputs = target.claim(&files, |index, _| previous.contains_key(&files[index]))?;
    let documents = documents.par_iter().map(|(_, text)| Ok(text.clone().into_bytes()));
    let pictures = pictures
        .par_iter()
        .map(|(_, set, page)| page::png(blob, set.frames, page, &atlas, page::compression(set.pages)));
    let staged = documents.chain(pictures).zip(&outputs).with_max_len(1);
    let staged =
        staged.map(|(bytes, output)| Ok(output.stage(&bytes?)?)).collect::<Result<Vec<_>, Error>>()?;
    files.iter().for_each(|file| _ = previous.remove(file));
    previous.values().try_for_each(Output::remove)?;
    staged.into_iter().try_for_each(Staged::commit)?;
    let mut written: Vec<PathBuf> = outputs.iter().map(|output| output.path().into()).collect();
    written.sort();
    Ok(written)
}
