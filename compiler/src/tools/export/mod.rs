//! A blob's sprites as PNG or WebP sheets and TexturePacker JSON, for other engines.
//!
//! Those know nothing of streaming, pieces or tiers, so the sprites are packed afresh: one atlas
//! for each resolution, with every sprite whole.

mod frames;
mod json;
mod layout;
mod page;
mod previous;
mod webp;

use std::path::{Path, PathBuf};

use deckle_runtime::output::{Output, Staged};
use deckle_runtime::{Blob, Record, Sequence, Sprite};
use rayon::prelude::*;

use super::{Error, Target};
use crate::Fault;
use crate::config::{Atlas, Compression, StoredAtlas};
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

/// The files that an export's pages are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PageImage {
    /// Exact
    #[default]
    Png,
    /// Exact and smaller, or lossy at its `quality` if `[atlas]` is
    Webp,
}

impl PageImage {
    fn extension(self) -> &'static str {
        if self == Self::Png { "png" } else { "webp" }
    }
}

/// What an export writes. A [`Format`] alone gives PNG pages.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct Style {
    /// The engine that will read it
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The files that its pages are
    #[arg(long, value_enum, default_value_t)]
    pub image: PageImage,
}

impl From<Format> for Style {
    fn from(format: Format) -> Self {
        Self { format, ..Self::default() }
    }
}

/// Writes `NAME.json` and `NAME.png` in `target`, further pages as `NAME-1` and so on, and the same for
/// each other tier with its scale, as in `NAME@0.5x.json`. Returns the files.
///
/// It replaces an earlier export of that name, and no other file. One that fails leaves that as it was.
pub fn export<'a>(
    blob: &Blob,
    target: impl Into<Target<'a>>,
    name: &str,
    style: impl Into<Style>,
) -> Result<Vec<PathBuf>, Error> {
    let (target, Style { format, image }) = (target.into(), style.into());
    let ids = super::listed(blob, Sprite::TAG)?;
    let sprites: Vec<Sprite> = ids.iter().map(|&id| blob.get(id)).collect::<Result<_, _>>()?;
    let mut sequences: Vec<Sequence> = blob.iter().collect::<Result<_, _>>()?;
    // From here on a frame is a place in `sprites`.
    for frame in sequences.iter_mut().flat_map(|sequence| &mut sequence.frames) {
        *frame = ids.binary_search(frame).unwrap_or(ids.len()) as u32;
    }
    let atlas = Atlas::from(blob.get::<StoredAtlas>(0)?);
    if Path::new(name).file_name().is_none_or(|last| last != name) {
        return Err(Fault::new(name, "is not a plain file name").help("put any folder in `--output`").into());
    }

    let scales = frames::scales(blob, &sprites)?;
    let contents = scales.iter().map(|&scale| frames::at_scale(blob, &sprites, scale));
    let contents = contents.collect::<Result<Vec<_>, _>>()?;
    let pages = contents.par_iter().map(|frames| layout::pages(frames, &sequences, &atlas, format));
    let pages = pages.collect::<Result<Vec<_>, _>>()?;
    let sets: Vec<json::Set<'_>> = (scales.iter().zip(&contents).zip(&pages))
        .map(|((&scale, frames), pages)| json::Set {
            name,
            scale,
            frames,
            pages,
            atlas: &atlas,
            extension: image.extension(),
        })
        .collect();
    let documents: Vec<_> = sets.iter().flat_map(|set| set.documents(format)).collect();
    let pictures: Vec<_> = sets
        .iter()
        .flat_map(|set| {
            set.pages
                .iter()
                .enumerate()
                .map(move |(index, page)| (set.file(index, image.extension()), set, page))
        })
        .collect();

    // The JSON goes first: it is what marks the pictures as an export's, even if this one is cut short.
    let files = documents.iter().map(|(file, _)| file).chain(pictures.iter().map(|(file, ..)| file));
    let files: Vec<String> = files.cloned().collect();
    let mut previous = previous::files(target.dir, name);
    let outputs = target.claim(&files, |index, _| previous.contains_key(&files[index]))?;
    let documents = documents.par_iter().map(|(_, text)| Ok(text.clone().into_bytes()));
    let pictures = pictures.par_iter().map(|(file, set, page)| {
        let (sheet, is_exact) = page::draw(blob, set.frames, page, &atlas)?;
        match image {
            PageImage::Png => Ok(page::png(&sheet, page::compression(set.pages))),
            PageImage::Webp => {
                let quality = (atlas.compression == Compression::Lossy && !is_exact).then(|| atlas.quality());
                let cause =
                    format!("cannot be a WebP, which has at most {} pixels along a side", webp::MAX_SIDE);
                webp::encode(&sheet, quality)
                    .ok_or_else(|| Error::from(Fault::new(file, cause).help("export it as PNG")))
            }
        }
    });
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
