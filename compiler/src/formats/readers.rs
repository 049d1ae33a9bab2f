//! The table that decides what a file is.

use super::reel::Reel;
use super::{aseprite, bitmap, svg};
use crate::config::Reading;
use crate::config::sprites::Matter;
use crate::discover::File;
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::{Art, Bitmap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Bitmap,
    /// This and the next make sprites only under names that nothing else gives.
    Aseprite,
    OtherBitmap,
    Font,
    /// A DragonBones skeleton or atlas if its outermost keys say so, and otherwise the game's own.
    Json,
    BinaryRig,
    Dungeondraft,
    Xlsx,
    Ods,
    /// One that has no reader. Any other file that a rule names as its table is CSV.
    OtherWorkbook,
    /// Art in a format that has no reader.
    Unread,
}

/// Reads a file, with all that it links to.
type ReadPicture = fn(&Context<'_>, &File, Reading) -> Result<Art, Fault>;

struct Reader {
    format: Format,
    /// In any letter case.
    extensions: &'static [&'static str],
    /// There is one if such a file makes a sprite.
    picture: Option<ReadPicture>,
}

/// In the order of [`precedence`].
const READERS: &[Reader] = &[
    Reader { format: Format::Svg, extensions: &["svg", "svgz"], picture: Some(svg::load) },
    Reader { format: Format::Aseprite, extensions: &["aseprite", "ase"], picture: None },
    Reader {
        format: Format::Bitmap,
        extensions: &["png", "jpg", "jpeg", "webp"],
        picture: Some(bitmap::load),
    },
    Reader { format: Format::OtherBitmap, extensions: &["apng", "gif", "jfif", "bmp", "tga"], picture: None },
    Reader {
        format: Format::Font,
        extensions: &["ttf", "otf", "ttc", "otc", "woff", "woff2"],
        picture: None,
    },
    Reader { format: Format::Json, extensions: &["json"], picture: None },
    Reader { format: Format::BinaryRig, extensions: &["dbbin"], picture: None },
    Reader { format: Format::Dungeondraft, extensions: &["dungeondraft_map"], picture: None },
    Reader { format: Format::Xlsx, extensions: &["xlsx", "xlsm"], picture: None },
    Reader { format: Format::Ods, extensions: &["ods"], picture: None },
    Reader { format: Format::OtherWorkbook, extensions: &["xls", "xlsb", "fods", "numbers"], picture: None },
    Reader { format: Format::Unread, extensions: UNREAD, picture: None },
];

#[rustfmt::skip]
const UNREAD: &[&str] = &[
    "afdesign", "afphoto", "ai", "avif", "cdr", "clip", "dds", "eps", "exr",
    "fig", "hdr", "heic", "heif", "ico", "jp2", "jpe", "jxl", "kra", "ktx", "ktx2", "ora", "pcx",
    "pdf", "pdn", "piskel", "procreate", "psb", "psd", "pxo", "qoi", "sketch", "tif", "tiff", "xcf",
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

/// The usual extensions of the files that sprites and cards are named after.
pub fn sources() -> impl Iterator<Item = &'static str> {
    use Format::{Aseprite, Bitmap, Ods, OtherBitmap, Svg, Xlsx};
    let naming =
        READERS.iter().filter(|it| matches!(it.format, Svg | Aseprite | Bitmap | OtherBitmap | Xlsx | Ods));
    naming.flat_map(|reader| reader.extensions).copied().chain(["csv"])
}

/// What a `[[sprites]]` rule can do with a file.
pub fn matter(file: &File) -> Matter {
    match reader(file).map(|reader| reader.format) {
        Some(Format::Svg) => Matter::Drawing,
        Some(Format::Aseprite | Format::Bitmap | Format::OtherBitmap) => Matter::Pixels,
        Some(Format::Json | Format::BinaryRig) => Matter::Rig,
        Some(Format::Dungeondraft) => Matter::Level,
        _ => Matter::Other,
    }
}

/// For a file that [`reel`] reads, its turn among those that would give the same name.
pub fn precedence(file: &File) -> Option<usize> {
    let has_frames =
        |it: &&Reader| matches!(it.format, Format::Aseprite | Format::Bitmap | Format::OtherBitmap);
    READERS
        .iter()
        .filter(has_frames)
        .flat_map(|reader| reader.extensions)
        .position(|&it| file.has_extension(&[it]))
}

/// Reads a picture. An `<image>` may show a bitmap under any name, so that is what other files are taken for.
pub fn picture(cx: &Context<'_>, file: &File, reading: Reading) -> Result<Art, Fault> {
    if Format::Aseprite.has(file) {
        let first = aseprite::read(cx, file, true)?.frames.into_iter().next();
        return Ok(Box::new(first.ok_or_else(|| file.fault("is no picture"))?.bitmap));
    }
    reader(file).and_then(|reader| reader.picture).unwrap_or(bitmap::load)(cx, file, reading)
}

/// Reads a mask: a bitmap's samples stay as they are, whatever colour space it states.
pub fn data(cx: &Context<'_>, file: &File, reading: Reading) -> Result<Art, Fault> {
    match reader(file).map(|reader| reader.format) {
        Some(Format::Bitmap | Format::OtherBitmap) => Ok(Box::new(still(cx, file, false)?.0)),
        _ => picture(cx, file, reading),
    }
}

/// Reads a bitmap's first frame, and says whether there may be more. Samples that are no colours stay as they are.
pub fn still(cx: &Context<'_>, file: &File, is_color: bool) -> Result<(Bitmap, bool), Fault> {
    let (path, bytes) = (&file.path, cx.read(file)?);
    let first = if is_color { bitmap::decode(cx, path, &bytes) } else { bitmap::samples(path, &bytes) };
    Ok((first?, bitmap::is_animated(&bytes)))
}

/// Reads every frame of a bitmap or an Aseprite file.
pub fn reel(cx: &Context<'_>, file: &File, is_color: bool) -> Result<Reel, Fault> {
    match Format::Aseprite.has(file) {
        true => aseprite::read(cx, file, is_color),
        false => bitmap::reel(cx, &file.path, &cx.read(file)?, is_color),
    }
}
