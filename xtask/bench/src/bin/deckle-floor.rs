//! The floor under any build: reads and decodes or rasterises a folder's files on all cores, with
//! the compiler's libraries and allocator, and does nothing else.
//!
//! Given a second folder, it writes each SVG there as a PNG, for a peer that takes no SVG.

use std::hint::black_box;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let dir = std::env::args_os().nth(1).context("usage: deckle-floor DIR [OUT]")?;
    let out = std::env::args_os().nth(2).map(PathBuf::from);
    let entries = walkdir::WalkDir::new(&dir).into_iter().collect::<Result<Vec<_>, _>>()?;
    let files = entries.par_iter().with_max_len(1).filter(|entry| entry.file_type().is_file());
    files.try_for_each(|entry| {
        let file = entry.path().strip_prefix(&dir)?;
        decode(entry.path(), out.as_ref().map(|out| out.join(file).with_extension("png")))
    })
}

fn decode(path: &Path, png: Option<PathBuf>) -> Result<()> {
    let bytes = std::fs::read(path)?;
    if path.extension().is_some_and(|extension| extension == "svg") {
        let tree = usvg::Tree::from_data(&bytes, &usvg::Options::default(), &usvg::Resolvers::default())?;
        let size = tree.size().to_int_size();
        let mut pixmap = tiny_skia::Pixmap::new(size.width(), size.height()).context("no size")?;
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
        if let Some(png) = png {
            std::fs::create_dir_all(png.parent().context("no folder")?)?;
            let pixels = pixmap.data_mut();
            deckle_runtime::pixels::demultiply(pixels);
            image::save_buffer(png, pixels, size.width(), size.height(), image::ColorType::Rgba8)?;
        }
        black_box(pixmap);
    } else if path.extension().is_some_and(|extension| extension == "aseprite") {
        black_box(aseprite::AsepriteFile::from_reader(&*bytes)?);
    } else if path.extension().is_none_or(|extension| extension != "toml") {
        black_box(image::load_from_memory(&bytes)?.into_rgba8());
    }
    Ok(())
}
