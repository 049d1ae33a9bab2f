//! Checks every byte of a blob.

use deckle_runtime::format::{
    Bucket, Chunk, Id, Image, Layout, MAX_SHEET_SIDE, NameKey, Record, Sheet, Storage,
};
use deckle_runtime::pixels::{Bc7, Decoder};
use deckle_runtime::{Blob, Error, Result};
use rayon::prelude::*;

use super::{KINDS, Kind};

/// Checks every checksum, decompresses every chunk and follows every reference. The blob is sound,
/// and no draft, if the list of faults is empty.
#[must_use]
pub fn verify(blob: &Blob) -> Vec<Error> {
    let each = |count: u32, check: &(dyn Fn(Id) -> Result<()> + Sync)| -> Vec<Error> {
        (0..count).into_par_iter().filter_map(|id| check(id).err()).collect()
    };
    let mut faults = Vec::new();
    for table in blob.header().sections.iter().map(|section| blob.table(section.tag)) {
        faults.extend(each(table.count(), &|id| table.bytes(id).map(drop)));
    }
    // A damaged record would be reported again by everything that refers to it.
    if !faults.is_empty() {
        return faults;
    }
    for kind in KINDS {
        faults.extend(each(blob.table(kind.tag).count(), &|id| {
            indexed(blob, kind, id).and((kind.verify)(blob, id))
        }));
    }
    faults.extend(each(blob.count::<Sheet>(), &|id| sheet(blob, id)));
    faults.extend(pixels(blob).unwrap_or_else(|fault| vec![fault]));
    faults.extend(blob.is_draft().then_some(Error::Draft));
    faults
}

fn indexed(blob: &Blob, kind: &Kind, id: Id) -> Result<()> {
    let name: &str = blob.table(kind.tag).decode(id)?;
    let key = NameKey::new(kind.tag, name);
    let bucket: Bucket = blob.get(key.bucket(blob.table(Bucket::TAG).count().max(1)))?;
    require(bucket.0.contains(&(key.check(), id)), || format!("`{name}` is not in the index of names"))
}

fn sheet(blob: &Blob, id: Id) -> Result<()> {
    let sheet: Sheet = blob.get(id)?;
    let mut sound = sheet.size.iter().all(|side| (1..=MAX_SHEET_SIDE).contains(side));
    for &image in &sheet.images {
        let image: Image = blob.get(image)?;
        sound &= image.sheet == id && image.cell().fits(sheet.size);
    }
    require(sound, || format!("sheet {id} does not hold its images"))
}

/// Decompresses each chunk once, and checks the images in it.
fn pixels(blob: &Blob) -> Result<Vec<Error>> {
    let (mut chunks, mut stacked) = (vec![Vec::new(); blob.count::<Chunk>() as usize], Vec::new());
    for image in blob.iter::<Image>() {
        let image = image?;
        require(image.sheet < blob.count::<Sheet>(), || "an image is on no sheet".into())?;
        match Storage::of(&image) {
            Storage::Chunk { chunk, .. } => {
                chunks
                    .get_mut(chunk as usize)
                    .ok_or_else(|| Error::Damaged("an image is in no chunk".into()))?
                    .push(image);
            }
            Storage::Stack(_) => stacked.push(image),
        }
    }
    let check = |decoder: &mut Decoder, (id, images): (usize, &Vec<Image>)| {
        deckle_runtime::stored::decompress(decoder, blob, id as Id)?;
        images.iter().try_for_each(|image| decoder.texels(blob, image, Bc7::Keep).map(drop))
    };
    let faults: Vec<_> =
        chunks.par_iter().enumerate().map_init(Decoder::default, check).filter_map(Result::err).collect();
    // A damaged layer would be reported again by every card that has it.
    if !faults.is_empty() {
        return Ok(faults);
    }
    let check = |decoder: &mut Decoder, image| decoder.texels(blob, image, Bc7::Keep).err();
    Ok(stacked.par_iter().map_init(Decoder::default, check).flatten().collect())
}

fn require(sound: bool, what: impl FnOnce() -> String) -> Result<()> {
    if sound { Ok(()) } else { Err(Error::Damaged(what())) }
}
