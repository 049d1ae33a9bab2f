//! Aseprite files, against the frames that the editor exported from them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use deckle::runtime::pixels::Decoder;
use deckle::runtime::{Blob, Sprite};

/// Each picture is a case: `NAME.png` is a first frame, and `NAME_01.png` and on are the frames in order. Every
/// visible pixel must be the same.
pub fn check(dir: &Path) -> Result<(usize, Vec<String>)> {
    let (art, mut pictures) = (tempfile::tempdir()?, Vec::new());
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        match entry.path().extension().and_then(|extension| extension.to_str()) {
            Some("png") => pictures.push(entry.path()),
            Some("aseprite" | "ase") => _ = fs::copy(entry.path(), art.path().join(entry.file_name()))?,
            _ => {}
        }
    }
    let output = art.path().join("art.deckle");
    deckle::Build::new(art.path(), &output).strict(true).run()?;
    let (blob, mut failures) = (Blob::from_bytes(fs::read(output)?)?, Vec::new());
    for path in &pictures {
        let stem = path.file_stem().context("no name")?.to_string_lossy();
        let name = match stem
            .rsplit_once('_')
            .and_then(|(name, number)| Some((name, number.parse::<u32>().ok()?)))
        {
            Some((name, number @ 2..)) => format!("{name}/{}", number - 1),
            Some((name, _)) => name.into(),
            None => stem.to_string(),
        };
        let (sprite, wanted) = (blob.require::<Sprite>(&name)?, image::open(path)?.into_rgba8());
        let found = sprite.tiers.first().map(|tier| Decoder::default().tier(&blob, tier)).transpose()?;
        let found = found.unwrap_or_else(|| vec![0; wanted.len()]);
        let wrong = found.chunks(4).zip(wanted.chunks(4)).filter(|(a, b)| a != b && a[3] | b[3] != 0).count();
        if wrong > 0 || sprite.size != [wanted.width(), wanted.height()] {
            failures.push(format!("{stem}: {wrong} pixels differ, at a size of {:?}", sprite.size));
        }
    }
    println!("  {} frames", pictures.len());
    Ok((pictures.len(), failures))
}
