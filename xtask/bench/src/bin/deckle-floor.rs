//! The floor under any build: reads and decodes or rasterises a folder's files on all cores, with
//! the compiler's libraries and allocator, and does nothing else.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let dir = std::env::args_os().nth(1).context("usage: deckle-floor DIR")?;
    let entries = walkdir::WalkDir::new(dir).into_iter().collect::<Result<Vec<_>, _>>()?;
    let files = entries.par_iter().with_max_len(1).filter(|entry| entry.file_type().is_file());
    files.try_for_each(|entry| decode(entry.path()))
}

fn decode(path: &Path) -> Result<()> {
    let bytes = std::fs::read(path)?;
    if path.extension().is_some_and(|extension| extension == "svg") {
        let tree = usvg::Tree::from_data(&bytes, &usvg::Options::default(), &usvg::Resolvers::default())?;
        let size = tree.size().to_int_size();
        let mut pixmap = tiny_skia::Pixmap::new(size.width(), size.height()).context("no size")?;
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
        black_box(pixmap);
    } else {
        black_box(image::load_from_memory(&bytes)?.into_rgba8());
    }
    Ok(())
}
