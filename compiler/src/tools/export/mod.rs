//! A blob's sprites as PNG sheets and TexturePacker JSON, for other engines.
//!
//! Those know nothing of streaming, pieces or tiers, so the sprites are packed afresh: one atlas
//! for each resolution, with every sprite whole and every animation on one page.

mod frames;
mod json;
mod layout;
mod page;

use std::path::{Path, PathBuf};

use deckle_runtime::{Blob, Sequence, Sprite};
use rayon::prelude::*;

use super::Error;
use super::picture::write_under;
use crate::config::Atlas;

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
pub fn export(blob: &Blob, dir: &Path, name: &str, format: Format) -> Result<Vec<PathBuf>, Error> {
    let sprites: Vec<Sprite> = blob.iter().collect::<Result<_, _>>()?;
    let sequences: Vec<Sequence> = blob.iter().collect::<Result<_, _>>()?;
    let atlas: Atlas = blob.get(0)?;
    if sequences.iter().flat_map(|sequence| &sequence.frames).any(|&frame| frame as usize >= sprites.len()) {
        return Err(deckle_runtime::Error::damaged("a sequence has a frame that is no sprite").into());
    }

    let at_scale = |scale: f64| {
        let frames = sprites
            .iter()
            .map(|sprite| frames::Frame::new(blob, sprite, scale))
            .collect::<Result<Vec<_>, _>>()?;
        let pages = layout::pages(&frames, &sequences, &atlas)?;
        let compression = page::compression(&pages);
        let set = json::Set { name, scale, frames: &frames, pages: &pages, atlas: &atlas };
        let mut files = (pages.par_iter().enumerate().with_max_len(1))
            .map(|(index, page)| {
                Ok(write_under(
                    dir,
                    &set.file(index, "png"),
                    page::png(blob, &frames, page, &atlas, compression)?,
                )?)
            })
            .collect::<Result<Vec<_>, Error>>()?;
        for (file, value) in set.documents(format) {
            files.push(write_under(dir, &file, value)?);
        }
        Ok(files)
    };
    let files = frames::scales(&sprites).into_par_iter().map(at_scale).collect::<Result<Vec<_>, Error>>()?;
    Ok(files.concat())
}
