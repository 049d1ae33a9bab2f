//! The reader: a blob's bytes, and checked look-ups in them.

use std::fmt;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::format::{Bucket, Chunk, Header, Id, NameKey, Named, PIXELS, Record, Table, Tag, checksum};
use crate::retry::patiently;
use crate::{Error, Result};

/// An open blob. Clones are cheap and share its bytes.
#[derive(Clone)]
pub struct Blob(Arc<Inner>);

struct Inner {
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    header: Header,
    /// Where each of the header's sections lies in `bytes`.
    ranges: Vec<Range<usize>>,
}

impl Blob {
    /// Memory-maps the file at `path`, and reads its header.
    ///
    /// The file may be replaced while it is open, as `deckle build` does it, but must not be
    /// written to in place. Where that can happen, read it and use [`Blob::from_bytes`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let map = || {
            if path.is_dir() {
                return Err(std::io::ErrorKind::IsADirectory.into());
            }
            let file = patiently(|| File::open(path))?;
            // SAFETY: the mapping is read-only, and the compiler never changes a blob in place: it
            // renames a new file over it. Other writers are ruled out by the documentation above.
            #[allow(unsafe_code)]
            unsafe {
                memmap2::Mmap::map(&file)
            }
        };
        Self::from_bytes(map().map_err(|cause| Error::Io { path: path.into(), cause })?)
    }

    /// Takes a blob from memory, without copying it: a `Vec<u8>`, or `include_bytes!("…")`.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        let header = Header::parse(bytes.as_ref())?;
        let mut at = header.byte_len();
        let mut ranges = Vec::with_capacity(header.sections.len());
        for section in &header.sections {
            let range = at..at + section.len as usize;
            if Table::new(section.tag, section.count, &bytes.as_ref()[range.clone()]).is_none() {
                return Err(Error::damaged("a section is too short for its records"));
            }
            at = range.end;
            ranges.push(range);
        }
        Ok(Self(Arc::new(Inner { bytes: Box::new(bytes), header, ranges })))
    }

    /// The asset of kind `T` that has this name, or an error that says there is none.
    pub fn require<'a, T: Named<'a>>(&'a self, name: &str) -> Result<T> {
        self.find(name)?.ok_or_else(|| Error::NotFound { kind: T::KIND, name: name.into() })
    }

    /// The asset of kind `T` that has this name, if there is one.
    pub fn find<'a, T: Named<'a>>(&'a self, name: &str) -> Result<Option<T>> {
        self.id_of::<T>(name)?.map(|id| self.get(id)).transpose()
    }

    /// The id of the asset of kind `T` that has this name, if there is one.
    pub fn id_of<'a, T: Named<'a>>(&'a self, name: &str) -> Result<Option<Id>> {
        self.id_in(T::TAG, name)
    }

    /// As [`Self::id_of`], for tools that know a kind only by its section.
    #[doc(hidden)]
    pub fn id_in(&self, tag: Tag, name: &str) -> Result<Option<Id>> {
        let (index, table) = (self.table(Bucket::TAG), self.table(tag));
        if index.count() == 0 {
            return Ok(None);
        }
        let key = NameKey::new(tag, name);
        // The bucket is walked in place, so that a look-up allocates nothing.
        let damaged = |_| Error::damaged("the index of names cannot be decoded");
        let bucket = index.bytes(key.bucket(index.count()))?;
        let (len, mut rest) = postcard::take_from_bytes::<u32>(bucket).map_err(damaged)?;
        for _ in 0..len {
            let ((check, id), after) = postcard::take_from_bytes::<([u8; 2], Id)>(rest).map_err(damaged)?;
            if check == key.check() && id < table.count() && table.decode::<&[u8]>(id)? == name.as_bytes() {
                return Ok(Some(id));
            }
            rest = after;
        }
        Ok(None)
    }

    /// The record of kind `T` that has this id.
    pub fn get<'a, T: Record<'a>>(&'a self, id: Id) -> Result<T> {
        self.table(T::TAG).decode(id)
    }

    /// The name of the asset of kind `T` that has this id, without decoding the rest of it.
    pub fn name_of<'a, T: Named<'a>>(&'a self, id: Id) -> Result<&'a str> {
        self.table(T::TAG).decode(id)
    }

    /// How many records of kind `T` there are. Their ids run from 0.
    pub fn count<'a, T: Record<'a>>(&'a self) -> u32 {
        self.table(T::TAG).count()
    }

    /// Every record of kind `T`, by id; for assets that is the order of their names.
    pub fn iter<'a, T: Record<'a>>(&'a self) -> impl ExactSizeIterator<Item = Result<T>> + use<'a, T> {
        let table = self.table(T::TAG);
        (0..table.count()).map(move |id| table.decode(id))
    }

    /// Checks every checksum now, where look-ups check only what they read. It reads the whole blob.
    pub fn verify(&self) -> Result<()> {
        for table in self.0.header.sections.iter().map(|section| self.table(section.tag)) {
            (0..table.count()).try_for_each(|id| table.bytes(id).map(drop))?;
        }
        self.iter::<Chunk>().try_for_each(|chunk| self.chunk_bytes(&chunk?).map(drop))
    }

    /// The table in the section `tag`; an empty one if the blob has no such section.
    #[doc(hidden)]
    pub fn table(&self, tag: Tag) -> Table<'_> {
        self.section(tag)
            .and_then(|(count, bytes)| Table::new(tag, count, bytes))
            .unwrap_or(Table::empty(tag))
    }

    /// A chunk's compressed bytes, once their checksum holds.
    #[doc(hidden)]
    pub fn chunk_bytes(&self, chunk: &Chunk) -> Result<&[u8]> {
        let checked = || {
            let start = usize::try_from(chunk.offset).ok()?;
            let bytes = self.section(PIXELS)?.1.get(start..)?.get(..chunk.len as usize)?;
            (checksum(bytes) == chunk.checksum).then_some(bytes)
        };
        checked().ok_or_else(|| {
            Error::damaged(format!("the pixels at offset {} fail their checksum", chunk.offset))
        })
    }

    /// The header.
    #[doc(hidden)]
    pub fn header(&self) -> &Header {
        &self.0.header
    }

    /// The whole blob, unchecked.
    pub fn as_bytes(&self) -> &[u8] {
        (*self.0.bytes).as_ref()
    }

    fn section(&self, tag: Tag) -> Option<(u32, &[u8])> {
        let sections = &self.0.header.sections;
        let index = sections.iter().position(|section| section.tag == tag)?;
        Some((sections[index].count, self.as_bytes().get(self.0.ranges[index].clone())?))
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blob").field("bytes", &self.as_bytes().len()).finish_non_exhaustive()
    }
}
