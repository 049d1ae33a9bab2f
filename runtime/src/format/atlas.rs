//! Where pixels go on the GPU (sheets and images), and where they are stored (chunks).

use serde::{Deserialize, Serialize};

use super::{Id, Record, Tag};

/// A rectangle of whole pixels, from its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// The rectangle of `size` whose top left corner is `origin`.
    pub fn new([x, y]: [u32; 2], [width, height]: [u32; 2]) -> Self {
        Self { x, y, width, height }
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Whether it lies wholly in an area of `size` that starts at the origin.
    pub fn fits(&self, size: [u32; 2]) -> bool {
        u64::from(self.x) + u64::from(self.width) <= size[0].into()
            && u64::from(self.y) + u64::from(self.height) <= size[1].into()
    }
}

/// The texture format of a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SheetFormat {
    /// Four bytes a pixel.
    Rgba8,
    /// One byte a pixel, in blocks of 4 by 4. The sheet and each image's cell align to blocks.
    Bc7,
}

/// A layout of images: the unit that is loaded to the GPU and evicted from it.
///
/// A blob's shared sheets come first, and those of one format have one size. Each image of a
/// streamed sprite is a sheet of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Its texture format.
    pub format: SheetFormat,
    /// Whether it is loaded only while it is needed.
    pub streamed: bool,
    /// The images on it, in rising order.
    pub images: Vec<Id>,
}

impl Sheet {
    /// The GPU memory that it fills.
    pub fn gpu_bytes(&self) -> u64 {
        let pixels = u64::from(self.size[0]) * u64::from(self.size[1]);
        match self.format {
            SheetFormat::Rgba8 => pixels.saturating_mul(4),
            SheetFormat::Bc7 => pixels,
        }
    }
}

impl Record<'_> for Sheet {
    const TAG: Tag = *b"SHET";
    const KIND: &'static str = "sheet";
}

/// How an image's pixels stand in its chunk. Rows run from the top, with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Encoding {
    /// RGBA as a bitmap file had it; multiplied by alpha on the way to the GPU.
    Straight,
    /// RGBA already multiplied by alpha, as vector art is drawn.
    Premultiplied,
    /// Four channels of data, which nothing changes.
    Raw,
    /// BC7 blocks of premultiplied RGBA, for the whole [cell](Image::cell).
    Bc7,
}

/// Pixels at one place on one sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// The sheet.
    pub sheet: Id,
    /// Where the pixels lie on it.
    pub rect: Rect,
    /// The padding on the left, top, right and bottom, filled by repeating the outermost pixels.
    pub border: [u8; 4],
    /// How the pixels are stored.
    pub encoding: Encoding,
    /// The chunk that stores them.
    #[doc(hidden)]
    pub chunk: Id,
    /// Where they start in that chunk, in decompressed bytes.
    #[doc(hidden)]
    pub at: u32,
}

impl Image {
    /// The part of the sheet that the image fills: `rect` with its border.
    pub fn cell(&self) -> Rect {
        let [left, top, right, bottom] = self.border.map(u32::from);
        Rect {
            x: self.rect.x.saturating_sub(left),
            y: self.rect.y.saturating_sub(top),
            width: self.rect.width.saturating_add(left + right),
            height: self.rect.height.saturating_add(top + bottom),
        }
    }

    /// How many decompressed bytes of its chunk are this image's.
    #[doc(hidden)]
    pub fn stored_len(&self) -> u64 {
        let area = |rect: Rect| u64::from(rect.width) * u64::from(rect.height);
        match self.encoding {
            Encoding::Bc7 => area(self.cell()),
            _ => area(self.rect).saturating_mul(4),
        }
    }
}

impl Record<'_> for Image {
    const TAG: Tag = *b"IMAG";
    const KIND: &'static str = "image";
}

/// One zstd frame in the pixel section: a large image, or a short run of small ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    /// Where it starts in the pixel section.
    pub offset: u64,
    /// Its compressed length.
    pub len: u32,
    /// Its decompressed length.
    pub raw_len: u32,
    /// The [checksum](super::checksum) of its compressed bytes.
    #[serde(with = "postcard::fixint::le")]
    pub checksum: u64,
}

impl Record<'_> for Chunk {
    const TAG: Tag = *b"CHNK";
    const KIND: &'static str = "chunk";
}
