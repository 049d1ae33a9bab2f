//! Tables of checksummed postcard records, and the hash index over their names.
//!
//! A table is the end offset of each record, then the records. Each record starts with the
//! checksum of the rest of it, so a wrong offset shows up as a wrong checksum.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::{Section, Source, Tag};
use crate::{Error, Result};

/// A record's place in its table. It means nothing in another blob.
pub type Id = u32;

/// A kind of record, with a table of its own. It may borrow from the blob for `'a`.
pub trait Record<'a>: Serialize + Deserialize<'a> {
    /// The four letters that name its section in `docs/format.md`.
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

/// Makes a type a record, and a named one if the first of the fields that follow is `name`.
macro_rules! record {
    ($record:ty, $tag:literal, $kind:literal, name $($field:ident)*) => {
        crate::format::record!($record, $tag, $kind,);

        impl<'a> crate::format::Named<'a> for $record {
            fn name(&self) -> &str {
                &self.name
            }
        }
    };
    ($record:ty, $tag:literal, $kind:literal, $($field:ident)*) => {
        impl<'a> crate::format::Record<'a> for $record {
            const TAG: crate::format::Tag = *$tag;
            const KIND: &'static str = $kind;
        }
    };
}
pub(crate) use record;

/// The checksum that the format uses throughout: XXH3, 64 bits.
pub fn checksum(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// Tables are fetched in blocks of so many bytes, since a read is seldom the last.
const BLOCK: u64 = 16 << 10;

/// One table of a blob, not yet decoded.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub(crate) source: &'a Source,
    /// It has room for the offsets of its records.
    pub(crate) section: Section,
    /// Where that starts in the blob.
    pub(crate) start: u64,
}

impl<'a> Table<'a> {
    /// How many records it holds.
    pub fn count(&self) -> u32 {
        self.section.count
    }

    /// The postcard bytes of one record, once its checksum holds.
    pub fn bytes(&self, id: Id) -> Result<&'a [u8]> {
        if id >= self.count() {
            return Err(Error::damaged(self.fault(id, "is missing")));
        }
        let (records, last) = (self.start + u64::from(self.count()) * 4, self.start + self.section.len);
        let get = |Range { start, end }| {
            self.source.get(start..end, || {
                (start - start % BLOCK).max(self.start)..end.next_multiple_of(BLOCK).min(last)
            })
        };
        let offsets = self.start + u64::from(id.saturating_sub(1)) * 4..self.start + u64::from(id) * 4 + 4;
        let ends = get(offsets.clone())?.as_chunks().0;
        let [start, end] =
            [ends[0], ends[ends.len() - 1]].map(|end| records + u64::from(u32::from_le_bytes(end)));
        let place = if id == 0 { records } else { start }..end;
        let bytes = if !place.is_empty() && end <= last { get(place.clone())? } else { &[] };
        match bytes.split_first_chunk() {
            Some((sum, bytes)) if u32::from_le_bytes(*sum) == checksum(bytes) as u32 => Ok(bytes),
            _ => Err(self.source.damaged(&[offsets, place], self.fault(id, "fails its checksum"))),
        }
    }

    /// One record, or as many of its first fields as `T` has.
    pub fn decode<T: Deserialize<'a>>(&self, id: Id) -> Result<T> {
        postcard::from_bytes(self.bytes(id)?).map_err(|_| Error::damaged(self.fault(id, "cannot be decoded")))
    }

    fn fault(&self, id: Id, what: &str) -> String {
        format!("record {id} of section {} {what}", self.section.tag.escape_ascii())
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
