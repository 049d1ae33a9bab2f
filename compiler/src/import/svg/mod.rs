//! SVG and SVGZ, through resvg.

use std::borrow::Cow;

use resvg::{tiny_skia, usvg};

use crate::bake::{Alpha, Bitmap, Picture};
use crate::config::SpriteSettings;
use crate::discover::{File, Folder};
use crate::fault::Fault;
use crate::job::Context;

pub const EXTENSIONS: &[&str] = &["svg", "svgz"];

/// The content's fonts and the bundled one.
pub struct Fonts;

impl Fonts {
    pub fn new(_folder: &Folder, _faults: &mut Vec<Fault>) -> Self {
        Self
    }
}

/// Adds the sprite that `file` is, or the sprites that `elements` cuts from it.
pub fn sprites(cx: &Context<'_>, file: &File, settings: &SpriteSettings<'_>) -> Result<(), Fault> {
    let tree = usvg::Tree::from_data(&cx.read(file)?, &usvg::Options::default(), &usvg::Resolvers::default());
    cx.sprite(file.name(), &tree.map_err(|error| file.fault(error))?, settings)
}

impl Picture for usvg::Tree {
    fn size(&self) -> [f32; 2] {
        [self.size().width(), self.size().height()]
    }

    fn draw(&self, size: [u32; 2], _: &SpriteSettings<'_>) -> Result<Cow<'_, Bitmap>, Fault> {
        let mut bitmap = Bitmap::clear(size, Alpha::Premultiplied);
        let scale = tiny_skia::Transform::from_scale(
            size[0] as f32 / self.size().width(),
            size[1] as f32 / self.size().height(),
        );
        if let Some(mut pixmap) = tiny_skia::PixmapMut::from_bytes(&mut bitmap.pixels, size[0], size[1]) {
            resvg::render(self, scale, &mut pixmap);
        }
        Ok(Cow::Owned(bitmap))
    }
}
