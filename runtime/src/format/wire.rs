//! Records as they stand in a blob: their fields in the order of their declaration.
//!
//! A record grows only at its end, by fields that are read with [`later`]. What it is made of, such as a
//! [`Tier`](super::Tier), never changes.

use serde::{Deserialize, Deserializer, Serialize};

pub use super::atlas::StoredSheet as Sheet;
pub use super::card::StoredCard as Card;
pub use super::font::StoredFont as Font;
#[cfg(feature = "materials")]
pub use super::material::{StoredLevel as Level, StoredMaterial as Material};
pub use super::sequence::StoredSequence as Sequence;
pub use super::sprite::StoredSprite as Sprite;
use super::{Codec, Encoding, Id, Rect, Storage};

/// Declares a struct that games read, and that can gain fields; and under the name that comes first, one with the
/// same bytes that the compiler can fill in. With a section and a kind, both are records of those.
macro_rules! stored_as {
    ($stored:ident, $tag:literal, $kind:literal; $(#[$meta:meta])* pub struct $record:ident $(<$a:lifetime>)? {
        $($(#[$attribute:meta])* $seen:vis $field:ident: $type:ty,)*
    }) => {
        stored_as!($stored; $(#[$meta])* pub struct $record $(<$a>)? { $($(#[$attribute])* $seen $field: $type,)* });
        crate::format::record!($record $(<$a>)?, $tag, $kind, $($field)*);
        crate::format::record!($stored $(<$a>)?, $tag, $kind, $($field)*);
    };
    ($stored:ident; $(#[$meta:meta])* pub struct $record:ident $(<$a:lifetime>)? {
        $($(#[$attribute:meta])* $seen:vis $field:ident: $type:ty,)*
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        #[non_exhaustive]
        pub struct $record $(<$a>)? { $($(#[$attribute])* $seen $field: $type,)* }

        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub struct $stored $(<$a>)? { $($(#[$attribute])* pub $field: $type,)* }

        impl $(<$a>)? From<$stored $(<$a>)?> for $record $(<$a>)? {
            fn from($stored { $($field),* }: $stored $(<$a>)?) -> Self {
                Self { $($field),* }
            }
        }

        impl $(<$a>)? From<&$record $(<$a>)?> for $stored $(<$a>)? {
            fn from(record: &$record $(<$a>)?) -> Self {
                let $record { $($field),* } = record.clone();
                Self { $($field),* }
            }
        }
    };
}
pub(crate) use stored_as;

/// Reads a field that a record may end before.
pub fn later<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(deserializer).ok())
}

/// The same for a list, which is then empty.
pub(super) fn later_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    later(deserializer).map(Option::unwrap_or_default)
}

/// Writes such a field, with `skip_serializing_if = "Option::is_none"`.
pub fn bare<S: serde::Serializer, T: Serialize>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_ref().ok_or_else(|| serde::ser::Error::custom("absent"))?.serialize(serializer)
}

/// Where its bytes are is three fields here and one [`Storage`] there, so this is written out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Image {
    sheet: Id,
    rect: Rect,
    border: [u8; 4],
    encoding: Encoding,
    chunk: Id,
    at: u32,
    /// The number of a codec and the length of its bytes, or [`STACKED`] and the id of a stack.
    #[serde(deserialize_with = "later", serialize_with = "bare", skip_serializing_if = "Option::is_none")]
    coding: Option<(u8, u32)>,
}

const STACKED: u8 = u8::MAX;

impl Image {
    /// The record of an image with this place and these bytes.
    pub fn public(
        sheet: Id,
        rect: Rect,
        border: [u8; 4],
        encoding: Encoding,
        storage: Storage,
    ) -> super::Image {
        super::Image { sheet, rect, border, encoding, storage }
    }
}

impl TryFrom<Image> for super::Image {
    type Error = &'static str;

    fn try_from(
        Image { sheet, rect, border, encoding, chunk, at, coding }: Image,
    ) -> Result<Self, Self::Error> {
        let mut image = Self { sheet, rect, border, encoding, storage: Storage::Stack(0) };
        image.storage = match coding {
            Some((STACKED, id)) => Storage::Stack(id),
            Some((codec, len)) => Storage::Chunk {
                chunk,
                at,
                len,
                codec: *Codec::ALL.get(usize::from(codec)).ok_or("no codec")?,
            },
            None => {
                let len = u32::try_from(image.texel_len()).unwrap_or(u32::MAX);
                Storage::Chunk { chunk, at, len, codec: Codec::Plain }
            }
        };
        Ok(image)
    }
}

impl From<super::Image> for Image {
    fn from(super::Image { sheet, rect, border, encoding, storage }: super::Image) -> Self {
        let (chunk, at, coding) = match storage {
            Storage::Stack(id) => (0, 0, Some((STACKED, id))),
            Storage::Chunk { chunk, at, codec: Codec::Plain, .. } => (chunk, at, None),
            Storage::Chunk { chunk, at, len, codec } => (chunk, at, Some((codec as u8, len))),
        };
        Self { sheet, rect, border, encoding, chunk, at, coding }
    }
}
