//! The table that decides what a file is.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::reel::Reel;
use super::{aseprite, bitmap, dragonbones, svg};
use crate::config::Reading;
use crate::config::sprites::SourceKind;
use crate::discover::File;
use crate::faults::Fault;
use crate::job::Context;
use crate::picture::{Art, Bitmap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Bitmap,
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

/// Reads a file, as colours or else as samples that stay as they are.
type Read<T> = fn(&Context<'_>, &File, bool) -> Result<T, Fault>;

/// How a format that has pixels is read.
#[derive(Clone, Copy)]
struct Pixels {
    /// The first frame, and whether there may be more.
    still: Read<(Bitmap, bool)>,
    reel: Read<Reel>,
}

const BITMAP: Pixels = Pixels {
    still: |cx, file, is_color| {
        let (path, bytes) = (&file.path, cx.read(file)?);
        let first = if is_color { bitmap::decode(cx, path, &bytes) } else { bitmap::samples(path, &bytes) };
        Ok((first?, bitmap::is_animated(&bytes)))
    },
    reel: |cx, file, is_color| bitmap::reel(cx, &file.path, &cx.read(file)?, is_color),
};

const ASEPRITE: Pixels = Pixels {
    still: |cx, file, is_color| {
        let first = aseprite::read(cx, file, is_color)?.frames.into_iter().next();
        Ok((first.ok_or_else(|| file.fault("is no picture"))?.bitmap, true))
    },
    reel: aseprite::read,
};

struct Reader {
    format: Format,
    /// In any letter case.
    extensions: &'static [&'static str],
    pixels: Option<Pixels>,
    /// See [`gives_way`].
    gives_way: bool,
}

const fn row(format: Format, extensions: &'static [&'static str], pixels: Option<Pixels>) -> Reader {
    Reader { format, extensions, pixels, gives_way: false }
}

/// In the order of [`precedence`].
#[rustfmt::skip]
const READERS: &[Reader] = &[
    row(Format::Svg, &["svg", "svgz"], None),
    Reader { gives_way: true, ..row(Format::Aseprite, &["aseprite", "ase"], Some(ASEPRITE)) },
    row(Format::Bitmap, &["png", "jpg", "jpeg", "webp"], Some(BITMAP)),
    Reader { gives_way: true, ..row(Format::OtherBitmap, &["apng", "gif", "jfif", "bmp", "tga"], Some(BITMAP)) },
    row(Format::Font, &["ttf", "otf", "ttc", "otc", "woff", "woff2"], None),
    row(Format::Json, &["json"], None),
    row(Format::BinaryRig, &["dbbin"], None),
    row(Format::Dungeondraft, &["dungeondraft_map"], None),
    row(Format::Xlsx, &["xlsx", "xlsm"], None),
    row(Format::Ods, &["ods"], None),
    row(Format::OtherWorkbook, &["xls", "xlsb", "fods", "numbers"], None),
    row(Format::Unread, UNREAD, None),
];

#[rustfmt::skip]
const UNREAD: &[&str] = &[
    "afdesign", "afphoto", "ai", "avif", "cdr", "clip", "dds", "eps", "exr",
    "fig", "hdr", "heic", "heif", "ico", "jp2", "jpe", "jxl", "kra", "ktx", "ktx2", "ora", "pcx",
    "pdf", "pdn", "piskel", "procreate", "psb", "psd", "pxo", "qoi", "sketch", "tif", "tiff", "xcf",
];

fn reader(extension: &str) -> Option<&'static Reader> {
    READERS.iter().find(|reader| reader.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)))
}

/// An `<image>` may show a bitmap under any name, so that is what other files are taken for.
fn pixels(file: &File) -> Pixels {
    reader(file.extension()).and_then(|reader| reader.pixels).unwrap_or(BITMAP)
}

impl Format {
    pub fn has(self, file: &File) -> bool {
        reader(file.extension()).is_some_and(|reader| reader.format == self)
    }
}

/// Whether a file is a drawing or has pixels.
pub fn is_picture(file: &File) -> bool {
    matches!(source_kind(file), SourceKind::Drawing | SourceKind::Pixels)
}

/// Whether a picture gets only the names that others leave free. Such files often lie beside their exports.
pub fn gives_way(file: &File) -> bool {
    reader(file.extension()).is_some_and(|reader| reader.gives_way)
}

/// The pictures among `files`, less those that give way to one with the same name, in any letter case.
pub fn pictures<'f>(files: impl IntoIterator<Item = &'f File>) -> Vec<&'f File> {
    let mut files: Vec<_> = files.into_iter().filter(|file| is_picture(file)).collect();
    let mut by_turn = files.clone();
    by_turn.sort_by_key(|file| (gives_way(file), precedence(file)));
    let mut taken = FxHashSet::default();
    by_turn.retain(|file| !taken.insert(file.name().to_lowercase()) && gives_way(file));
    let beaten: FxHashSet<&String> = by_turn.iter().map(|file| &file.path).collect();
    files.retain(|file| !beaten.contains(&file.path));
    files
}

/// The usual extensions of the files that sprites and cards are named after.
pub fn sources() -> impl Iterator<Item = &'static str> {
    use Format::{Aseprite, Bitmap, Ods, OtherBitmap, Svg, Xlsx};
    let naming =
        READERS.iter().filter(|it| matches!(it.format, Svg | Aseprite | Bitmap | OtherBitmap | Xlsx | Ods));
    naming.flat_map(|reader| reader.extensions).copied().chain(["csv"])
}

/// What a `[[sprites]]` rule can do with a file.
pub fn source_kind(file: &File) -> SourceKind {
    match reader(file.extension()) {
        Some(Reader { pixels: Some(_), .. }) => SourceKind::Pixels,
        Some(Reader { format: Format::Svg, .. }) => SourceKind::Drawing,
        Some(Reader { format: Format::Json | Format::BinaryRig, .. }) => SourceKind::Rig,
        Some(Reader { format: Format::Dungeondraft, .. }) => SourceKind::Level,
        _ => SourceKind::Other,
    }
}

/// Whether the file at `path` is a part of a rig, which only its bytes can tell.
pub fn is_of_a_rig(path: &Path) -> bool {
    let reader = path.extension().and_then(|extension| reader(extension.to_str()?));
    reader.is_some_and(|reader| reader.format == Format::Json)
        && std::fs::read(path).is_ok_and(|json| dragonbones::is_of_a_rig(&json))
}

/// For a file that has pixels, its turn among those whose frames would get the same names.
pub fn precedence(file: &File) -> Option<usize> {
    let mut extensions = READERS.iter().filter(|it| it.pixels.is_some()).flat_map(|it| it.extensions);
    extensions.position(|&it| file.has_extension(&[it]))
}

/// Reads a picture, with all that it links to.
pub fn picture(cx: &Context<'_>, file: &File, reading: Reading) -> Result<Art, Fault> {
    art(cx, file, reading, true)
}

/// Reads a mask: a bitmap's samples stay as they are, whatever colour space it states.
pub fn mask(cx: &Context<'_>, file: &File, reading: Reading) -> Result<Art, Fault> {
    art(cx, file, reading, false)
}

fn art(cx: &Context<'_>, file: &File, reading: Reading, is_color: bool) -> Result<Art, Fault> {
    if Format::Svg.has(file) {
        svg::load(cx, file, reading)
    } else {
        Ok(Box::new(still(cx, file, is_color)?.0))
    }
}

/// The size of a picture, from its header alone if that tells. `None` if it is at fault.
pub fn size(cx: &Context<'_>, file: &File) -> Option<[f32; 2]> {
    let stated = bitmap::size(&cx.read(file).ok()?).map(|size| size.map(|side| side as f32));
    stated.or_else(|| Some(picture(cx, file, Reading::allowing(true)).ok()?.size()))
}

/// Reads the first frame of a file with pixels, and says whether there may be more.
pub fn still(cx: &Context<'_>, file: &File, is_color: bool) -> Result<(Bitmap, bool), Fault> {
    (pixels(file).still)(cx, file, is_color)
}

/// Reads all of its frames.
pub fn reel(cx: &Context<'_>, file: &File, is_color: bool) -> Result<Reel, Fault> {
    (pixels(file).reel)(cx, file, is_color)
}
