//! Records as they stand in a blob. A game sees other types, which can gain fields without changing these.
//!
//! A record grows only at its end, by fields that are read with [`later`]. What it is made of, such as a
//! [`Tier`], never changes.

use serde::{Deserialize, Deserializer, Serialize};

#[cfg(feature = "materials")]
pub use super::material::wire::*;
use super::{
    CardBox, Codec, Encoding, Filter, Glyph, Id, LiveText, Physical, Rect, SheetFormat, Storage, Tier, Timing,
};

/// Declares the stored form of the type of the same name in the module above, which is then read and
/// written through it. If a section and a kind come first, both are records of those.
macro_rules! wire {
    ($tag:literal, $kind:literal, $(#[$derive:meta])? $record:ident $(<$a:lifetime>)? {
        $($(#[$attribute:meta])* $field:ident: $type:ty,)*
    }) => {
        wire!($(#[$derive])? $record $(<$a>)? { $($(#[$attribute])* $field: $type,)* });
        crate::format::record!($record $(<$a>)?, $tag, $kind, $($field)*);
        crate::format::record!(super::$record $(<$a>)?, $tag, $kind, $($field)*);
    };
    ($(#[$derive:meta])? $record:ident $(<$a:lifetime>)? { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $(#[$derive])?
        #[allow(missing_docs)]
        pub struct $record $(<$a>)? {
            $($(#[$attribute])* pub $field: $type,)*
        }

        impl $(<$a>)? From<$record $(<$a>)?> for super::$record $(<$a>)? {
            #[inline]
            fn from($record { $($field),* }: $record $(<$a>)?) -> Self {
                Self { $($field),* }
            }
        }

        impl $(<$a>)? From<&super::$record $(<$a>)?> for $record $(<$a>)? {
            fn from(public: &super::$record $(<$a>)?) -> Self {
                let super::$record { $($field),* } = public.clone();
                Self { $($field),* }
            }
        }

        impl $(<$a>)? serde::Serialize for super::$record $(<$a>)? {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $record::from(self).serialize(serializer)
            }
        }

        impl<'de $(: $a, $a)?> serde::Deserialize<'de> for super::$record $(<$a>)? {
            #[inline]
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$record as serde::Deserialize>::deserialize(deserializer).map(Self::from)
            }
        }
    };
}
#[cfg(any(feature = "armatures", feature = "maps", feature = "materials", feature = "scribbles"))]
pub(crate) use wire;

/// Reads a field that a record may end before.
pub fn later<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(deserializer).ok())
}

/// The same for a list, which is then empty.
fn later_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    later(deserializer).map(Option::unwrap_or_default)
}

/// Writes such a field, with `skip_serializing_if = "Option::is_none"`.
pub fn bare<S: serde::Serializer, T: Serialize>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_ref().ok_or_else(|| serde::ser::Error::custom("absent"))?.serialize(serializer)
}

wire!(b"SPRT", "sprite", Sprite<'a> {
    name: &'a str,
    size: [u32; 2],
    pivot: [f32; 2],
    nine_slice: Option<[u32; 4]>,
    filter: Filter,
    group: Option<&'a str>,
    tiers: Vec<Tier>,
    stand_in: Option<Tier>,
});

wire!(b"SEQU", "sequence", Sequence<'a> {
    name: &'a str,
    fps: Option<f32>,
    frames: Vec<Id>,
    #[serde(deserialize_with = "later", serialize_with = "bare", skip_serializing_if = "Option::is_none")]
    timing: Option<Timing>,
});

wire!(b"CARD", "card", Card<'a> {
    name: &'a str,
    #[serde(borrow)]
    fields: Vec<(&'a str, &'a str)>,
    #[serde(borrow)]
    boxes: Vec<CardBox<'a>>,
    #[serde(deserialize_with = "later", serialize_with = "bare", skip_serializing_if = "Option::is_none")]
    physical: Option<Physical>,
    #[serde(borrow, deserialize_with = "later_list", skip_serializing_if = "Vec::is_empty")]
    live: Vec<LiveText<'a>>,
});

wire!(b"FONT", "font", Font<'a> {
    name: &'a str,
    family: &'a str,
    weight: u16,
    italic: bool,
    size: f32,
    baseline: f32,
    line_height: f32,
    outline: f32,
    outline_color: [u8; 4],
    resolution: f32,
    glyphs: Vec<Glyph>,
    kerning: Vec<([u16; 2], i16)>,
});

wire!(b"SHET", "sheet", Sheet {
    size: [u32; 2],
    format: SheetFormat,
    streamed: bool,
    images: Vec<Id>,
});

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
