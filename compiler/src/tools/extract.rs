//! Writes sprites back out as PNG files.

use deckle_runtime::format::Record;
use deckle_runtime::output::Output;
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Id, Sequence, Sprite};
use rayon::prelude::*;

use super::{Error, Target, picture, unknown};
use crate::discover::nfc;
use crate::faults::{Fault, Faults};

/// Writes one `tier` (0 is the largest) of each sprite to `NAME.png` in `target`, untrimmed and with
/// straight alpha, and returns how many. A name may be that of a sequence.
///
/// No names means every sprite; one that lacks the tier then gives its smallest. A file that is
/// there already is replaced only if Deckle wrote it, so that no source art is lost.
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
    let outputs = target.into().claim(&files, |_, path| picture::MARK.is_on(path))?;

    let one = |decoder: &mut Decoder, (&id, output): (&Id, &Output)| {
        let sprite = picture::sprite(blob, blob.name_of::<Sprite>(id)?, false)?;
        let png = picture::quick_png(&picture::of_tier(blob, &sprite, tier, decoder)?);
        Ok(output.write(&png)?)
    };
    ids.par_iter().zip(&outputs).map_init(Decoder::default, one).collect::<Result<(), Error>>()?;
    Ok(ids.len())
}
