//! Paintings on disk: `masks/NAME.png` and `paths/NAME.svg`, either of which compiles as a source,
//! and `draft/NAME.png` for work that was not saved.

use std::io::Cursor;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use deckle_runtime::paint::Bits;
use image::codecs::png::{PngDecoder, PngEncoder};
use image::{DynamicImage, GrayImage, ImageDecoder};

use super::sheet::{Layer, Planes, Sheet, planes};
use crate::shell::disk::{self, Entry, write};

const MASKS: &str = "masks";
const PATHS: &str = "paths";
const DRAFT: &str = "draft";

/// What the mask of a material's samples and that of its entrances end in.
const ENDINGS: [&str; 2] = ["png", "entrances.png"];

/// The masks and the paths of `sheets`, as files in `folder`.
pub fn sources(folder: &Path, sheets: &[&mut Sheet]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (order, layer) in sheets.iter().flat_map(|sheet| sheet.layers.iter().enumerate()) {
        entries.extend(masks(&folder.join(MASKS), layer)?);
        entries.push((
            path(&folder.join(PATHS), layer, "svg")?,
            Some(layer.canvas.surface().trace_in_level(layer.depth, order).into_bytes()),
        ));
    }
    Ok(entries)
}

/// Saves `sheets`. Unless `overwrite` is set, any files in the way are returned, and nothing is written.
pub fn save(folder: &Path, sheets: &mut [&mut Sheet], overwrite: bool) -> Result<Vec<PathBuf>> {
    let entries = sources(folder, sheets)?;
    let in_the_way: Vec<PathBuf> =
        entries.iter().map(|(path, _)| path.clone()).filter(|path| disk::exists(path)).collect();
    if !overwrite && !in_the_way.is_empty() {
        return Ok(in_the_way);
    }
    write(entries, |_| overwrite)?;
    for sheet in sheets {
        sheet.layers.iter_mut().for_each(Layer::mark_kept);
        keep_draft(folder, sheet)?;
    }
    Ok(Vec::new())
}

/// Puts the saved masks on the sheet, as one step to undo; false if it has none.
pub fn open(folder: &Path, sheet: &mut Sheet) -> Result<bool> {
    let mut saved = Vec::new();
    for (index, layer) in sheet.layers.iter().enumerate() {
        saved.extend(read(&folder.join(MASKS), layer)?.map(|planes| (index, planes)));
    }
    sheet.replace(&saved);
    saved.iter().for_each(|(layer, _)| sheet.layers[*layer].mark_kept());
    Ok(!saved.is_empty())
}

/// The layers that [`open`] would change.
pub fn unlike_saved<'s>(folder: &Path, sheet: &'s Sheet) -> impl Iterator<Item = &'s Layer> {
    let folder = folder.join(MASKS);
    sheet
        .layers
        .iter()
        .filter(move |layer| matches!(read(&folder, layer), Ok(Some(saved)) if !layer.holds(&saved)))
}

/// Makes the draft hold exactly the layers that have unsaved changes. Every layer is tried, and the
/// error is the first that leaves work unkept.
pub fn keep_draft(folder: &Path, sheet: &mut Sheet) -> Result<()> {
    let (folder, mut outcome) = (folder.join(DRAFT), Ok(()));
    for layer in &mut sheet.layers {
        let kept = keep_layer(&folder, layer);
        if layer.is_changed() {
            outcome = outcome.and(kept);
        }
    }
    outcome
}

fn keep_layer(folder: &Path, layer: &mut Layer) -> Result<()> {
    let wanted = layer.is_changed().then(|| planes(layer.canvas.surface()));
    if wanted.is_none() && layer.draft.is_none() {
        return Ok(());
    }
    let found = read(folder, layer).or_else(|_| set_aside(folder, layer).map(|_| None))?;
    if found != wanted {
        let entries = masks(folder, layer)?;
        // Another window may have written it since.
        let is_free = found.is_none() || found == layer.draft;
        ensure!(is_free, "{} holds other unsaved work, so save this with Save", entries[0].0.display());
        write(
            entries.into_iter().map(|(path, bytes)| (path, bytes.filter(|_| wanted.is_some()))).collect(),
            |_| is_free,
        )?;
    }
    layer.draft = wanted;
    Ok(())
}

/// Puts the draft of each layer on the sheet, all as one step to undo, and sets aside any that does not
/// fit or cannot be read. Returns what there is to tell.
pub fn restore_draft(folder: &Path, sheet: &mut Sheet) -> Vec<String> {
    let (folder, mut drafts, mut notices) = (folder.join(DRAFT), Vec::new(), Vec::new());
    for (index, layer) in sheet.layers.iter_mut().enumerate() {
        match read(&folder, layer) {
            Ok(draft) => {
                drafts.extend(draft.clone().map(|planes| (index, planes)));
                layer.draft = draft;
            }
            Err(cause) => {
                let fate = match set_aside(&folder, layer) {
                    Ok(ending) => format!("It is set aside as {}.{ending}.png.", layer.label()),
                    Err(cause) => format!("It stays there: {cause:#}."),
                };
                notices.push(format!("Unsaved work could not be brought back: {cause}. {fate}"));
            }
        }
    }
    if sheet.replace(&drafts) {
        notices.insert(0, "Your unsaved work is back. Undo takes it away.".into());
    }
    notices
}

/// Moves a layer's masks to free names beside them, and returns the `kept-N` that those have gained.
fn set_aside(folder: &Path, layer: &Layer) -> Result<String> {
    let place = |kept: &str, ending: &str| path(folder, layer, &format!("{kept}.{ending}"));
    let is_taken =
        |kept: &str| ENDINGS.iter().any(|ending| place(kept, ending).is_ok_and(|path| disk::exists(&path)));
    let kept = (1..=u32::MAX)
        .map(|number| format!("kept-{number}"))
        .find(|kept| !is_taken(kept))
        .unwrap_or_default();
    for ending in ENDINGS {
        let from = path(folder, layer, ending)?;
        if disk::exists(&from) {
            disk::rename(&from, place(&kept, ending)?)
                .with_context(|| format!("cannot move {}", from.display()))?;
        }
    }
    Ok(kept)
}

fn path(folder: &Path, layer: &Layer, ending: &str) -> Result<PathBuf> {
    let name = format!("{}.{ending}", layer.name);
    let stays_inside = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(stays_inside, "the name `{}` would lead out of the folder for saves", layer.name);
    Ok(folder.join(name))
}

fn masks(folder: &Path, layer: &Layer) -> Result<Vec<Entry>> {
    let encode = |bits: &Bits| {
        let [width, height] = bits.size();
        let mask =
            GrayImage::from_fn(width, height, |x, y| [255 * u8::from(bits.get(x as i32, y as i32))].into());
        let mut bytes = Vec::new();
        mask.write_with_encoder(PngEncoder::new(&mut bytes)).map(|()| bytes)
    };
    let surface = layer.canvas.surface();
    let planes = ENDINGS.into_iter().zip([Some(surface.bits()), surface.entrances()]);
    planes.map(|(ending, bits)| Ok((path(folder, layer, ending)?, bits.map(encode).transpose()?))).collect()
}

/// The masks that `folder` has for `layer`.
fn read(folder: &Path, layer: &Layer) -> Result<Option<Planes>> {
    let [bits, entrances] = ENDINGS.map(|ending| {
        let path = path(folder, layer, ending)?;
        if !disk::exists(&path) {
            return Ok(None);
        }
        let unreadable = || format!("cannot read {}", path.display());
        let bytes = disk::read(&path).with_context(unreadable)?;
        let decoder = PngDecoder::new(Cursor::new(bytes)).with_context(unreadable)?;
        let size @ [width, height] = layer.grid().size;
        ensure!(
            decoder.dimensions() == (width, height),
            "{} is not {width} by {height} pixels",
            path.display()
        );
        let mask = DynamicImage::from_decoder(decoder).with_context(unreadable)?.into_rgba8();
        Ok(Some(Bits::from_mask(size, mask.as_chunks().0)))
    });
    bits?.map(|bits| Ok((bits, entrances?))).transpose()
}
