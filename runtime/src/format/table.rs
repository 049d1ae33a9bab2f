//! Tables of checksummed postcard records, and the hash index over their names.
//!
//! A table is the end offset of each record, then the records. Each record starts with the
//! checksum of the rest of it, so a wrong offset shows up as a wrong checksum.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::Tag;
use crate::{Error, Result};

/// A record's place in its table. It means nothing in another blob.
pub type Id = u32;

/// A kind of record, with a table of its own. It may borrow from the blob for `'a`.
pub trait Record<'a>: Serialize + Deserialize<'a> {
    /// The section that holds the table.
    #[doc(hidden)]
    const TAG: Tag;
    /// What messages call one of these.
    const KIND: &'static str;
}

/// A record that can be looked up by name. The name is its first field, and its table is sorted
/// by name.
pub trait Named<'a>: Record<'a> {
    /// The name, which no other record of this kind has.
    fn name(&self) -> &str;
}

/// Makes a type with a `name` field a named record.
macro_rules! named_record {
    ($record:ty, $tag:literal, $kind:literal) => {
        impl<'a> crate::format::Record<'a> for $record {
            const TAG: crate::format::Tag = *$tag;
            const KIND: &'static str = $kind;
        }

        impl<'a> crate::format::Named<'a> for $record {
            fn name(&self) -> &str {
                &self.name
            }
        }
    };
}
pub(crate) use named_record;

/// The checksum that the format uses throughout: XXH3, 64 bits.
pub fn checksum(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// One table of a blob, not yet decoded.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    tag: Tag,
    ends: &'a [[u8; 4]],
    records: &'a [u8],
}

impl<'a> Table<'a> {
    /// A table of `count` records in `bytes`; `None` if their offsets alone would not fit.
    pub(crate) fn new(tag: Tag, count: u32, bytes: &'a [u8]) -> Option<Self> {
        let (ends, records) = bytes.split_at_checked((count as usize).checked_mul(4)?)?;
        Some(Self { tag, ends: ends.as_chunks().0, records })
    }

    pub(crate) fn empty(tag: Tag) -> Self {
        Self { tag, ends: &[], records: &[] }
    }

    /// How many records it holds.
    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    /// The postcard bytes of one record, once its checksum holds.
    pub fn bytes(&self, id: Id) -> Result<&'a [u8]> {
        let end = |id: Id| Some(u32::from_le_bytes(*self.ends.get(id as usize)?) as usize);
        let checked = || {
            let start = id.checked_sub(1).map_or(Some(0), end)?;
            let (sum, bytes) = self.records.get(start..end(id)?)?.split_first_chunk()?;
            (u32::from_le_bytes(*sum) == checksum(bytes) as u32).then_some(bytes)
        };
        checked().ok_or_else(|| self.fault(id, "is missing or fails its checksum"))
    }

    /// One record, or as many of its first fields as `T` has.
    pub fn decode<T: Deserialize<'a>>(&self, id: Id) -> Result<T> {
        postcard::from_bytes(self.bytes(id)?).map_err(|_| self.fault(id, "cannot be decoded"))
    }

    fn fault(&self, id: Id, what: &str) -> Error {
        Error::damaged(format!("record {id} of section {} {what}", self.tag.escape_ascii()))
    }
}

/// Lays records out as a [`Table`] reads them.
#[derive(Debug, Default)]
pub struct TableWriter {
    ends: Vec<u8>,
    records: Vec<u8>,
}

impl TableWriter {
    /// How many records have been pushed, which is the id that the next one gets.
    pub fn count(&self) -> u32 {
        (self.ends.len() / 4) as u32
    }

    /// Appends a record that is already postcard bytes.
    pub fn push(&mut self, bytes: &[u8]) -> Id {
        self.records.extend((checksum(bytes) as u32).to_le_bytes());
        self.records.extend_from_slice(bytes);
        self.ends.extend((self.records.len() as u32).to_le_bytes());
        self.count() - 1
    }

    /// The section's bytes; `None` if they outgrow 32-bit offsets.
    pub fn finish(mut self) -> Option<Vec<u8>> {
        u32::try_from(self.records.len()).ok()?;
        self.ends.append(&mut self.records);
        Some(self.ends)
    }
}

/// One bucket of the index of names: the [`NameKey::check`] and id of each record in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bucket(pub Vec<([u8; 2], Id)>);

impl Record<'_> for Bucket {
    const TAG: Tag = *b"NAME";
    const KIND: &'static str = "bucket";
}

/// Where a name of one kind stands in the index.
#[derive(Clone, Copy, Debug)]
pub struct NameKey(u64);

impl NameKey {
    /// The key of `name` in the table `tag`.
    pub fn new(tag: Tag, name: &str) -> Self {
        Self(XxHash3_64::oneshot_with_seed(u32::from_le_bytes(tag).into(), name.as_bytes()))
    }

    /// Its bucket among `buckets`, which is not 0.
    pub fn bucket(self, buckets: u32) -> Id {
        self.0 as u32 % buckets
    }

    /// Bits that tell it from nearly all other names in that bucket, without reading their records.
    pub fn check(self) -> [u8; 2] {
        ((self.0 >> 48) as u16).to_le_bytes()
    }
}
