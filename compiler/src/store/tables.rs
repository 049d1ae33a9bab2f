//! Lays records out as a blob's tables.

use std::collections::BTreeMap;

use deckle_runtime::Blob;
use deckle_runtime::format::{
    Bucket, Header, Id, NameKey, Named, PIXELS, Record, Section, TableWriter, Tag, VERSION,
};

use super::Encoded;
use crate::discover::hash;

/// The mean number of names in a bucket of the index.
const BUCKET_LEN: usize = 8;

/// A blob in memory with nothing but `records`, for trying them out through the runtime.
pub fn blob_of<'a>(records: impl IntoIterator<Item = &'a Encoded>) -> Blob {
    let mut tables = Tables::default();
    records.into_iter().for_each(|record| tables.push_encoded(record));
    let bytes = tables.finish(0).or_else(|| Tables::default().finish(0));
    Blob::from_bytes(bytes.unwrap_or_default()).expect("the runtime reads what the compiler writes")
}

#[derive(Default)]
pub struct Tables {
    writers: BTreeMap<Tag, TableWriter>,
    names: Vec<(NameKey, Id)>,
}

impl Tables {
    pub fn push<'a, T: Record<'a>>(&mut self, record: &T) -> Id {
        self.writers.entry(T::TAG).or_default().push(&hash::encode(record))
    }

    pub fn push_named<'a, T: Named<'a>>(&mut self, record: &T) {
        let id = self.push(record);
        self.names.push((NameKey::new(T::TAG, record.name()), id));
    }

    pub fn push_encoded(&mut self, record: &Encoded) {
        let id = self.writers.entry(record.tag).or_default().push(&record.bytes);
        self.names.push((NameKey::new(record.tag, &record.name), id));
    }

    /// Says that a reader has to know this, by an empty section.
    pub fn need(&mut self, need: Option<Tag>) {
        need.into_iter().for_each(|tag| _ = self.writers.entry(tag).or_default());
    }

    /// Takes over tables of other kinds.
    pub fn extend(&mut self, others: Self) {
        self.writers.extend(others.writers);
        self.names.extend(others.names);
    }

    /// Adds the index of names, and joins the tables behind their header.
    pub fn finish(mut self, pixels_len: u64) -> Option<Vec<u8>> {
        // A power of two, so that a further name seldom moves the others.
        let count = (self.names.len() / BUCKET_LEN).next_power_of_two();
        let mut buckets = vec![Bucket::default(); count];
        for &(key, id) in &self.names {
            buckets[key.bucket(count as u32) as usize].0.push((key.check(), id));
        }
        buckets.iter().for_each(|bucket| _ = self.push(bucket));

        let (mut sections, mut parts) = (Vec::new(), vec![Vec::new()]);
        for (tag, writer) in self.writers {
            let (count, bytes) = (writer.count(), writer.finish()?);
            sections.push(Section { tag, count, len: bytes.len() as u64 });
            parts.push(bytes);
        }
        sections.push(Section { tag: PIXELS, count: 0, len: pixels_len });
        parts[0] = Header { version: VERSION, fingerprint: super::fingerprint(), sections }.to_bytes();
        Some(parts.concat())
    }
}
