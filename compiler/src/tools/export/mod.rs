//! A blob's sprites as PNG or WebP sheets for other engines, and its cards for playtests.
//!
//! Engines know nothing of streaming, pieces or tiers, so the sprites are packed afresh: one atlas
//! for each resolution, with every sprite whole.

mod cards;
mod files;
mod frames;
mod gallery;
mod godot;
mod json;
mod layout;
mod page;
mod tts;
mod webp;

use std::path::{Path, PathBuf};

use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Record, Sequence, Sprite};
use rayon::prelude::*;
use serde_json::{Map, json};

use self::cards::Face;
use self::files::Files;
use self::page::Encoder;
use super::{Error, Target, picture};
use crate::Fault;
use crate::config::{Atlas, StoredAtlas};
pub use crate::pack::pages::SAFE_SIDE;
use crate::picture::{Alpha, Bitmap};

/// What an export is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// TexturePacker JSON (hash), one file for each page, as PixiJS reads it
    #[default]
    #[value(alias = "hash")]
    Pixi,
    /// One multiatlas for all pages, as Phaser 3 reads it
    Phaser,
    /// An AtlasTexture for each sprite and SpriteFrames for the animations, for Godot 4
    Godot,
    /// A picture of each card, cards.json, and an index.html for playtesters
    Cards,
    /// Deck sheets and a saved object, for Tabletop Simulator
    Tts,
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
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct Style {
    /// What will read it
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The files that its pages are
    #[arg(long, value_enum, default_value_t)]
    pub image: PageImage,
    /// Export this translation of the cards, under their plain names
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
    /// Leave the cards' live text out of their pictures, for the engine to draw
    #[arg(long)]
    pub blank_live: bool,
    /// For tts: the web address of the folder that the sheets will be in [default: this computer's]
    #[arg(long)]
    pub url: Option<String>,
}

impl Style {
    /// Refuses an export that could not be made of any blob, so that none has to be built first.
    pub fn check(&self, target: Target<'_>, name: &str) -> Result<(), Fault> {
        let refuse = |what: &str, cause: &str, help: &str| Err(Fault::new(what, cause).help(help));
        if Path::new(name).file_name().is_none_or(|last| last != name) {
            return refuse(name, "is not a plain file name", "put any folder in `--output`");
        }
        match (self.format, self.image, &self.url) {
            (Format::Tts, PageImage::Webp, _) => {
                refuse("--image webp", "is not for `--format tts`", "leave it out")
            }
            (Format::Tts, ..) | (.., None) => {
                target.keep_out_of_sources(&[if self.format == Format::Godot { name } else { "" }])
            }
            _ => refuse("--url", "is only for `--format tts`", "leave it out"),
        }
    }
}

impl From<Format> for Style {
    fn from(format: Format) -> Self {
        Self { format, ..Self::default() }
    }
}

/// A blob, as one export shows it.
struct Source<'a> {
    blob: &'a Blob,
    name: &'a str,
    style: Style,
    atlas: Atlas,
}

impl<'a> Source<'a> {
    /// The sprite that stands for `name`, under that name.
    fn sprite(&self, name: &'a str) -> deckle_runtime::Result<Sprite<'a>> {
        let mut sprite = picture::sprite(self.blob, name, self.style.blank_live)?;
        sprite.name = name;
        Ok(sprite)
    }

    /// One tier of a sprite, untrimmed.
    fn pixels(
        &self,
        sprite: &Sprite<'_>,
        tier: usize,
        decoder: &mut Decoder,
    ) -> deckle_runtime::Result<Bitmap> {
        let picture = picture::of_tier(self.blob, sprite, tier, decoder)?;
        Ok(Bitmap { size: picture.dimensions().into(), alpha: Alpha::Straight, pixels: picture.into_raw() })
    }
}

/// Writes `NAME.json` and `NAME.png` in `target`, further pages as `NAME-1` and so on, and the same for
/// each other tier with its scale, as in `NAME@0.5x.json`; `docs/engines.md` has each format's files.
/// Returns the files.
///
/// It replaces an earlier export of that name, and no other file. One that fails leaves that as it was.
pub fn export<'a>(
    blob: &Blob,
    target: impl Into<Target<'a>>,
    name: &str,
    style: impl Into<Style>,
) -> Result<Vec<PathBuf>, Error> {
    let (target, style) = (target.into(), style.into());
    style.check(target, name)?;
    let translated = style.language.as_deref().map(|language| blob.in_language(language)).transpose();
    let translated = translated.map_err(|cause| Fault::new("--language", cause))?;
    let blob = translated.as_ref().unwrap_or(blob);
    let source = Source { blob, name, style, atlas: blob.get::<StoredAtlas>(0)?.into() };
    let faces = cards::faces(&source)?;
    match source.style.format {
        Format::Pixi | Format::Phaser | Format::Godot => atlases(&source, &faces, target),
        Format::Cards => gallery::files(&source, &faces)?.write(target, name),
        Format::Tts => tts::files(&source, &faces, target.dir)?.write(target, name),
    }
}

/// What the files of one of an export's pages are called.
fn stem(name: &str, page: usize) -> String {
    if page == 0 { name.into() } else { format!("{name}-{page}") }
}

fn atlases(source: &Source<'_>, faces: &[Face<'_>], target: Target<'_>) -> Result<Vec<PathBuf>, Error> {
    let Source { blob, name, ref atlas, style: Style { format, image, .. } } = *source;
    let (mut ids, mut sprites) = (Vec::new(), Vec::new());
    for id in super::listed(blob, Sprite::TAG)? {
        let name = blob.name_of::<Sprite>(id)?;
        if !blob.is_translation(name)? {
            ids.push(id);
            sprites.push(source.sprite(name)?);
        }
    }
    let mut sequences: Vec<Sequence> = blob.iter().collect::<Result<_, _>>()?;
    // From here on a frame is a place in `sprites`.
    for frame in sequences.iter_mut().flat_map(|sequence| &mut sequence.frames) {
        *frame = ids.binary_search(frame).unwrap_or(ids.len()) as u32;
    }
    let mut scales = frames::scales(blob, &sprites)?;
    // Godot makes its own mipmaps.
    scales.retain(|&scale| format != Format::Godot || scale >= 1.0);
    let contents = scales.iter().map(|&scale| frames::at_scale(blob, &sprites, scale));
    let contents = contents.collect::<Result<Vec<_>, _>>()?;
    let pages = contents.par_iter().map(|frames| layout::pages(frames, &sequences, atlas, format));
    let pages = pages.collect::<Result<Vec<_>, _>>()?;
    let sets: Vec<json::Set<'_>> = (scales.iter().zip(&contents).zip(&pages))
        .map(|((&scale, frames), pages)| json::Set {
            name,
            scale,
            frames,
            pages,
            atlas,
            extension: image.extension(),
        })
        .collect();

    let (mut files, encoder) = (Files::default(), Encoder::new(source));
    for set in &sets {
        for (index, page) in set.pages.iter().enumerate() {
            let path = set.file(index, set.extension);
            files.picture(path.clone(), move || {
                let (sheet, filter) = page::draw(source, set.frames, page)?;
                encoder.encode(&path, &sheet, filter)
            });
        }
        match format {
            Format::Godot => godot::add(&mut files, set, faces),
            _ => files.documents.extend(set.documents(format)),
        }
    }
    if format == Format::Godot {
        files.list(format!("{name}.json"), name, json!({}));
    }
    if !faces.is_empty() {
        let cards: Map<_, _> = faces.iter().map(|face| (face.card.name.into(), face.facts.clone())).collect();
        let document = json!({"cards": cards, "meta": files::meta(name)});
        files.documents.push((format!("{name}.cards.json"), document.to_string()));
    }
    files.write(target, name)
}
