//! Where pixels go on the GPU (sheets and images), and where they are stored (chunks).

use serde::{Deserialize, Serialize};

use super::wire::{self, stored_as};
use super::{Id, Record, Storage, Tag};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SheetFormat {
    /// Four bytes a pixel.
    #[default]
    Rgba8,
    /// One byte a pixel, in blocks of 4 by 4. The sheet and each image's cell align to blocks.
    Bc7,
}

/// Writes the 16 bytes of a block as RGBA, with a stride.
type DecodeBlock = fn(&[u8], &mut [u8], usize);

/// All that differs between texture formats.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// The `compression` that asks for it.
    pub name: &'static str,
    /// The side of the blocks that sheets and cells align to. If it is over 1, an image is stored as the GPU
    /// takes it, with its border.
    pub block: u32,
    /// Bytes for each pixel.
    pub pixel_len: u32,
    /// For a device that cannot sample its blocks.
    pub decode: Option<DecodeBlock>,
    /// What a blob that has it needs of its reader.
    pub need: Option<Tag>,
}

impl SheetFormat {
    /// In the order of their numbers.
    pub(crate) const ALL: [Self; 2] = [Self::Rgba8, Self::Bc7];

    /// The bytes that an area of this size takes.
    pub fn bytes(self, [width, height]: [u32; 2]) -> u64 {
        (u64::from(width) * u64::from(height)).saturating_mul(Texture::of(self).pixel_len.into())
    }

    /// Whether its images are stored as the GPU takes them.
    pub(crate) const fn is_in_blocks(self) -> bool {
        Texture::of(self).block > 1
    }
}

impl Texture {
    /// A format's row in the table.
    pub const fn of(format: SheetFormat) -> Self {
        match format {
            SheetFormat::Rgba8 => Self { name: "lossless", block: 1, pixel_len: 4, decode: None, need: None },
            SheetFormat::Bc7 => Self {
                name: "bc7",
                block: 4,
                pixel_len: 1,
                decode: Some(bcdec_rs::bc7),
                need: Some(*b"bptc"),
            },
        }
    }
}

stored_as! {
    StoredSheet, b"SHET", "sheet";
    /// A layout of images: the unit that is loaded to the GPU and evicted from it.
    ///
    /// A blob's shared sheets come first, and those of one format have one size. Each image of a
    /// streamed sprite is a sheet of its own.
    #[derive(Clone, Debug, PartialEq, Eq)]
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
}

impl Sheet {
    /// The GPU memory that it fills.
    pub fn gpu_bytes(&self) -> u64 {
        self.format.bytes(self.size)
    }
}

/// What an image's pixels are, once they are decoded. Rows run from the top, with no gaps.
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

impl Encoding {
    /// The format of the sheets that such pixels go on.
    pub const fn format(self) -> SheetFormat {
        match self {
            Self::Straight | Self::Premultiplied | Self::Raw => SheetFormat::Rgba8,
            Self::Bc7 => SheetFormat::Bc7,
        }
    }

    /// Whether the pixels are blocks of a compressed texture, for the whole [cell](Image::cell).
    pub const fn is_in_blocks(self) -> bool {
        self.format().is_in_blocks()
    }
}

/// Pixels at one place on one sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "wire::Image", into = "wire::Image")]
#[non_exhaustive]
pub struct Image {
    /// The sheet.
    pub sheet: Id,
    /// Where the pixels lie on it.
    pub rect: Rect,
    /// The padding on the left, top, right and bottom, filled by repeating the outermost pixels.
    pub border: [u8; 4],
    /// How the pixels are stored.
    pub encoding: Encoding,
    /// Where they are stored.
    pub(crate) storage: Storage,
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

    /// The part of the sheet that its pixels are stored for.
    pub(crate) fn stored_rect(&self) -> Rect {
        if self.encoding.is_in_blocks() { self.cell() } else { self.rect }
    }

    /// How many bytes its pixels take, in their [`Encoding`].
    pub(crate) fn texel_len(&self) -> u64 {
        self.encoding.format().bytes(self.stored_rect().size())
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
