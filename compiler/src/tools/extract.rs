//! Writes sprites back out as PNG files.

use std::path::{Path, PathBuf};

use deckle_runtime::format::Record;
use deckle_runtime::output::Output;
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Id, Sequence, Sprite};
use rayon::prelude::*;

use super::{Error, Target, picture, png, unknown};
use crate::discover::{nfc, real_path};
use crate::faults::{Fault, Faults};
use crate::formats;

/// Writes one `tier` (0 is the largest) of each sprite to `NAME.png` in `target`, untrimmed and with
/// straight alpha, and returns how many. A name may be that of a sequence.
///
/// No names means every sprite; one that lacks the tier then gives its smallest. A file that is
/// there already is replaced only if Deckle wrote it, so that no source art is lost, and a
/// `target` among the blob's own sources is refused.
pub fn extract<'a>(
    blob: &Blob,
    names: &[impl AsRef<str>],
    target: impl Into<Target<'a>>,
    tier: usize,
) -> Result<usize, Error> {
    let (mut ids, mut faults) = (Vec::new(), Vec::new());
    for name in names.iter().map(|name| nfc(name.as_ref())) {
        match (blob.id_of::<Sprite>(&name)?, blob.find::<Sequence>(&name)?) {
            (Some(id), _) => ids.push(id),
            (None, Some(sequence)) => ids.extend(sequence.frames),
            (None, None) => faults.push(unknown(blob, &name, "sprite", &[Sprite::TAG, Sequence::TAG])),
        }
    }
    ids.sort_unstable();
    ids.dedup();
    for &id in &ids {
        let Sprite { name, tiers, .. } = blob.get(id)?;
        if let Some(last) = tiers.len().checked_sub(1).filter(|&last| last < tier) {
            faults.push(
                Fault::new(name, format!("has no tier {tier}"))
                    .help(format!("its tiers run from 0 to {last}")),
            );
        }
    }
    Faults::check(faults)?;
    if names.is_empty() {
        ids = super::listed(blob, Sprite::TAG)?;
    }

    let files = ids.iter().map(|&id| Ok(format!("{}.png", blob.name_of::<Sprite>(id)?)));
    let files = files.collect::<Result<Vec<_>, Error>>()?;
    let target = target.into();
    if let Some(folder) = content_folder(blob, target.dir)?.filter(|_| !target.force) {
        let cause = format!(
            "is inside the content folder {}, where each picture would be a source",
            folder.display()
        );
        return Err(Fault::new(target.dir.display(), cause)
            .help("write to a folder beside it, or pass `--force`")
            .into());
    }
    let outputs = target.claim(&files, |_, path| png::MARK.is_on(path))?;

    let one = |decoder: &mut Decoder, (&id, output): (&Id, &Output)| {
        let sprite = picture::sprite(blob, blob.name_of::<Sprite>(id)?, false)?;
        let picture = picture::of_tier(blob, &sprite, tier, decoder)?;
        Ok(output.write(&png::encode(&picture, picture.width(), None))?)
    };
    ids.par_iter().zip(&outputs).map_init(Decoder::default, one).collect::<Result<(), Error>>()?;
    Ok(ids.len())
}

/// The folder at or above `dir` that has the sources of `blob`. A blob knows no paths, but most sprites are named after
/// their file, and cards and frames after the file that is their folder. A few of them are looked for.
fn content_folder(blob: &Blob, dir: &Path) -> Result<Option<PathBuf>, Error> {
    const SAMPLES: usize = 5;
    let ids = super::listed(blob, Sprite::TAG)?;
    let names = ids.iter().step_by(ids.len().div_ceil(SAMPLES).max(1)).map(|&id| blob.name_of::<Sprite>(id));
    let (names, dir) = (names.collect::<Result<Vec<_>, _>>()?, real_path(dir));
    let has_source = |folder: &Path, name: &str| {
        let stems = [name].into_iter().chain(name.rsplit_once('/').map(|(parent, _)| parent));
        let files =
            stems.flat_map(|stem| formats::sources().map(move |extension| format!("{stem}.{extension}")));
        // A picture in the place of the extracted one is taken for that, retouched, and is never replaced.
        (files.filter(|file| folder != dir || *file != format!("{name}.png")).map(|file| folder.join(file)))
            .any(|path| path.is_file() && !png::MARK.is_on(&path))
    };
    let has_most =
        |folder: &&Path| 2 * names.iter().filter(|name| has_source(folder, name)).count() > names.len();
    Ok(dir.ancestors().find(has_most).map(Into::into))
}
