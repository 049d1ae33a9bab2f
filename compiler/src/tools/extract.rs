//! Writes sprites back out as PNG files.

use std::path::{Component, Path, PathBuf};

use deckle_runtime::format::{MAX_SIDE, Record, Tier};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Id, Sequence, Sprite};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;

use super::{Error, unknown};
use crate::discover::nfc;
use crate::fault::{Fault, Faults};

/// Writes one `tier` (0 is the largest) of each sprite to `dir/NAME.png`, untrimmed and with
/// straight alpha, and returns how many. A name may be that of a sequence.
///
/// No names means every sprite; one that lacks the tier then gives its smallest.
pub fn extract(blob: &Blob, names: &[impl AsRef<str>], dir: &Path, tier: usize) -> Result<usize, Error> {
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
        ids.extend(0..blob.count::<Sprite>());
    }

    let one = |decoder: &mut Decoder, &id: &Id| {
        let sprite: Sprite = blob.get(id)?;
        let empty = Tier { size: sprite.size.map(|side| side.clamp(1, MAX_SIDE)), pieces: Vec::new() };
        let tier = sprite.tiers.get(tier).or(sprite.tiers.last()).unwrap_or(&empty);
        let path = path_under(dir, &format!("{}.png", sprite.name))?;
        Ok::<(), Error>(write_png(&path, &decoder.tier(blob, tier)?, tier.size)?)
    };
    ids.par_iter().map_init(Decoder::default, one).collect::<Result<(), Error>>()?;
    Ok(ids.len())
}

/// `dir/name`, if that stays under `dir` whatever a blob calls its assets.
pub(super) fn path_under(dir: &Path, name: &str) -> Result<PathBuf, Fault> {
    if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(dir.join(name));
    }
    Err(Fault::new(name, "this name would lead out of the target folder").help("rename the asset"))
}

fn write_png(path: &Path, pixels: &[u8], [width, height]: [u32; 2]) -> Result<(), Fault> {
    let mut bytes = Vec::new();
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive)
        .write_image(pixels, width, height, ExtendedColorType::Rgba8)
        .map_err(std::io::Error::other)
        .and_then(|()| path.parent().map_or(Ok(()), std::fs::create_dir_all))
        .and_then(|()| std::fs::write(path, bytes))
        .map_err(|cause| Fault::new(path.display(), format!("cannot be written: {cause}")))
}
