//! Blobs that no compiler wrote, with checksums that hold all the same.

use std::collections::BTreeMap;

use deckle_runtime::format::{
    Bucket, Chunk, Header, Id, Layout, NameKey, PIXELS, Record, Section, TableWriter, Tag, VERSION, checksum,
};
use deckle_runtime::{Blob, Sprite};

/// What a server would send for `range`.
pub fn part(blob: &Blob, range: &std::ops::Range<u64>) -> Vec<u8> {
    blob.as_bytes()[range.start as usize..(range.end as usize).min(blob.as_bytes().len())].to_vec()
}

/// A blob taken apart.
#[derive(Clone)]
pub struct Craft {
    pub fingerprint: u64,
    /// The postcard bytes of each record. Without an index of names, one is made.
    pub tables: BTreeMap<Tag, Vec<Vec<u8>>>,
    pub pixels: Vec<u8>,
}

impl Craft {
    pub fn of(blob: &Blob) -> Self {
        let (header, bytes) = (blob.header(), blob.as_bytes());
        let (pixels, tables) = header.sections.split_last().unwrap();
        let records = |&Section { tag, count, .. }: &Section| {
            (tag, (0..count).map(|id| blob.table(tag).bytes(id).unwrap().to_vec()).collect())
        };
        Self {
            fingerprint: header.fingerprint,
            tables: tables.iter().filter(|section| section.tag != Bucket::TAG).map(records).collect(),
            pixels: bytes[bytes.len() - pixels.len as usize..].to_vec(),
        }
    }

    /// `blob` with a change to every record of one kind.
    pub fn edited<'a, T: Record<'a>>(blob: &'a Blob, mut edit: impl FnMut(&mut T)) -> Blob {
        let mut craft = Self::of(blob);
        let edited = blob.iter::<T>().map(Result::unwrap).map(|mut record| {
            edit(&mut record);
            postcard::to_stdvec(&record).unwrap()
        });
        craft.tables.insert(T::TAG, edited.collect());
        craft.blob()
    }

    /// `blob` with other names for its first sprites.
    pub fn renamed(blob: &Blob, names: &[&str]) -> Blob {
        let mut names = names.iter();
        Self::edited(blob, |sprite: &mut Sprite<'_>| sprite.name = names.next().unwrap_or(&sprite.name))
    }

    /// Makes a chunk decompress to `bytes`.
    pub fn set_chunk(&mut self, id: usize, bytes: &[u8]) {
        let packed = zstd::bulk::compress(bytes, 1).unwrap();
        let (offset, len, raw_len) = (self.pixels.len() as u64, packed.len() as u32, bytes.len() as u32);
        let chunk = Chunk { offset, len, raw_len, checksum: checksum(&packed) };
        self.tables.get_mut(&Chunk::TAG).unwrap()[id] = postcard::to_stdvec(&chunk).unwrap();
        self.pixels.extend(packed);
    }

    pub fn blob(mut self) -> Blob {
        let mut index = Bucket::default();
        for (&tag, records) in &self.tables {
            for (id, record) in (0 as Id..).zip(records) {
                let name = postcard::from_bytes::<&str>(record).ok();
                index.0.extend(name.map(|name| (NameKey::new(tag, name).check(), id)));
            }
        }
        self.tables.entry(Bucket::TAG).or_insert_with(|| vec![postcard::to_stdvec(&index).unwrap()]);

        let (mut sections, mut body) = (Vec::new(), Vec::new());
        for (tag, records) in self.tables {
            let mut table = TableWriter::default();
            records.iter().for_each(|record| _ = table.push(record));
            let (count, bytes) = (table.count(), table.finish().unwrap());
            sections.push(Section { tag, count, len: bytes.len() as u64 });
            body.extend(bytes);
        }
        sections.push(Section { tag: PIXELS, count: 0, len: self.pixels.len() as u64 });
        let header = Header { version: VERSION, fingerprint: self.fingerprint, sections };
        Blob::from_bytes([header.to_bytes(), body, self.pixels].concat()).unwrap()
    }
}
