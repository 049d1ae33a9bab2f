//! How an image's pixels stand in the blob: in one of the codecs, or as layers.

use serde::{Deserialize, Serialize};

use super::{Id, Image, Rect, SheetFormat, Tag, Texture, record};

/// Where an image's pixels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In `len` decompressed bytes of a chunk, from `at`.
    #[allow(missing_docs)]
    Chunk { chunk: Id, at: u32, len: u32, codec: Codec },
    /// In the layers of a [`Stack`].
    Stack(Id),
}

impl Storage {
    /// That of an image.
    pub fn of(image: &Image) -> Self {
        image.storage
    }

    /// Images with the same batch are best decoded one after another, as they share a chunk.
    pub fn batch(self) -> Id {
        match self {
            Self::Chunk { chunk, .. } => chunk,
            Self::Stack(id) => id | 1 << 31,
        }
    }
}

/// What is done to pixels before zstd. `pixels/codecs.rs` undoes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Codec {
    /// Nothing.
    Plain,
    /// Up to 256 colours, and a byte for each pixel.
    Palette,
    /// A plane for each channel, of differences from the neighbours.
    Gradient,
    /// A plane of alpha, and a JPEG of the colour. It alone loses anything.
    Jpeg,
}

impl Codec {
    /// In the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Plain, Self::Palette, Self::Gradient, Self::Jpeg];

    /// What a blob that uses it [needs](is_known).
    pub fn need(self) -> Option<Tag> {
        [None, Some(*b"pale"), Some(*b"grad"), Some(*b"jpeg")][self as usize]
    }
}

/// Premultiplied layers, each of which is laid over those before it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stack(pub Vec<Layer>);

record!(Stack, b"STAK", "stack",);

impl Stack {
    /// What a blob that has any [needs](is_known).
    pub const NEED: Tag = *b"stak";
}

/// Pixels that any number of stacks share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layer {
    /// Where it lies in the image.
    pub rect: Rect,
    /// How its bytes are made.
    pub codec: Codec,
    /// It has all of this chunk.
    pub chunk: Id,
}

/// Whether this reader has what a blob says that it needs, by an empty section whose tag is in lower case.
pub(super) fn is_known(need: Tag) -> bool {
    let codecs = Codec::ALL.into_iter().map(Codec::need);
    let formats = SheetFormat::ALL.into_iter().map(|format| Texture::of(format).need);
    codecs.chain(formats).flatten().chain([Stack::NEED]).any(|known| known == need)
}
