//! The table that decides what a file is.

use super::{bitmap, svg};
use crate::discover::File;
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::Art;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Bitmap,
    /// A JPEG as browsers save it. It makes a sprite only under a name that nothing else gives.
    Jfif,
    Font,
    /// A DragonBones skeleton or atlas if its outermost keys say so, and otherwise the game's own.
    Json,
    BinaryRig,
    Dungeondraft,
    /// Art in a format that has no reader.
    Unread,
}

/// Reads a file, with all that it links to. The colour is the value of `currentColor`.
type ReadPicture = fn(&Context<'_>, &File, Option<[u8; 4]>) -> Result<Art, Fault>;

struct Reader {
    format: Format,
    /// In any letter case.
    extensions: &'static [&'static str],
    /// There is one if such a file makes a sprite.
    picture: Option<ReadPicture>,
}

const READERS: &[Reader] = &[
    Reader { format: Format::Svg, extensions: &["svg", "svgz"], picture: Some(svg::load) },
    Reader {
        format: Format::Bitmap,
        extensions: &["png", "jpg", "jpeg", "webp"],
        picture: Some(bitmap::load),
    },
    Reader { format: Format::Jfif, extensions: &["jfif"], picture: None },
    Reader {
        format: Format::Font,
        extensions: &["ttf", "otf", "ttc", "otc", "woff", "woff2"],
        picture: None,
    },
    Reader { format: Format::Json, extensions: &["json"], picture: None },
    Reader { format: Format::BinaryRig, extensions: &["dbbin"], picture: None },
    Reader { format: Format::Dungeondraft, extensions: &["dungeondraft_map"], picture: None },
    Reader { format: Format::Unread, extensions: UNREAD, picture: None },
];

#[rustfmt::skip]
const UNREAD: &[&str] = &[
    "afdesign", "afphoto", "ai", "apng", "ase", "aseprite", "avif", "bmp", "cdr", "clip", "dds", "eps", "exr",
    "fig", "gif", "hdr", "heic", "heif", "ico", "jp2", "jpe", "jxl", "kra", "ktx", "ktx2", "ora", "pcx",
    "pdf", "pdn", "piskel", "procreate", "psb", "psd", "pxo", "qoi", "sketch", "tga", "tif", "tiff", "xcf",
];

fn reader(file: &File) -> Option<&'static Reader> {
    READERS.iter().find(|reader| file.has_extension(reader.extensions))
}

impl Format {
    pub fn has(self, file: &File) -> bool {
        reader(file).is_some_and(|reader| reader.format == self)
    }
}

/// Whether a file is of a format that makes a sprite.
pub fn is_picture(file: &File) -> bool {
    reader(file).is_some_and(|reader| reader.picture.is_some())
}

/// Reads a picture. An `<image>` may show a bitmap under any name, so that is what other files are taken for.
pub fn picture(cx: &Context<'_>, file: &File, color: Option<[u8; 4]>) -> Result<Art, Fault> {
    reader(file).and_then(|reader| reader.picture).unwrap_or(bitmap::load)(cx, file, color)
}

/// Reads a mask or a `raw` sprite: a bitmap's samples stay as they are, whatever colour space it states.
pub fn data(cx: &Context<'_>, file: &File, color: Option<[u8; 4]>) -> Result<Art, Fault> {
    match reader(file).map(|reader| reader.format) {
        Some(Format::Bitmap | Format::Jfif) => Ok(Box::new(bitmap::samples(&file.path, &cx.read(file)?)?)),
        _ => picture(cx, file, color),
    }
}
