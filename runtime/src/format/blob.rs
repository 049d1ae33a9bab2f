//! The reader: a blob's bytes, and checked look-ups in them.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use crate::format::{
    Bucket, Chunk, Header, Id, NameKey, Named, PIXELS, Ranges, Record, Section, Source, Table, Tag, checksum,
};
use crate::retry::patiently;
use crate::{Error, NameOf, Result};

/// An open blob. Clones are cheap and share its bytes.
#[derive(Clone)]
pub struct Blob(Arc<Inner>, Option<Arc<str>>);

struct Inner {
    source: Source,
    header: Header,
    /// Where each of the header's sections starts.
    starts: Vec<u64>,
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
        Self::new(Source::Whole(Box::new(bytes)))
    }

    /// Opens a blob that is fetched in parts. This and every later read may give [`Error::NotYet`] or
    /// [`Error::Fetch`], and can then be tried again.
    pub fn from_ranges(ranges: &Ranges) -> Result<Self> {
        Self::new(Source::Ranges(ranges.clone()))
    }

    fn new(source: Source) -> Result<Self> {
        let header = Header::read(&source)?;
        if header.sections.iter().any(|section| u64::from(section.count) * 4 > section.len) {
            return Err(Error::damaged("a section is too short for its records"));
        }
        let mut at = header.byte_len() as u64;
        let next = |section: &Section| {
            at += section.len;
            at - section.len
        };
        let starts = header.sections.iter().map(next).collect();
        Ok(Self(Arc::new(Inner { source, header, starts }), None))
    }

    /// The language that [`in_language`](Self::in_language) has chosen.
    pub fn language(&self) -> Option<&str> {
        self.1.as_deref()
    }

    pub(crate) fn with_language(&self, language: Option<Arc<str>>) -> Self {
        Self(self.0.clone(), language)
    }

    /// The asset of kind `T` that has this name, or an error that says there is none.
    pub fn require<'a, T: Named<'a>>(&'a self, name: impl NameOf<T>) -> Result<T> {
        self.find(name.text())?.ok_or_else(|| Error::not_found::<T>(name.text(), vec![self.clone()]))
    }

    /// The asset of kind `T` that has this name, if there is one.
    pub fn find<'a, T: Named<'a>>(&'a self, name: impl NameOf<T>) -> Result<Option<T>> {
        self.id_of::<T>(name)?.map(|id| self.get(id)).transpose()
    }

    /// The id of the asset of kind `T` that has this name, if there is one.
    pub fn id_of<'a, T: Named<'a>>(&'a self, name: impl NameOf<T>) -> Result<Option<Id>> {
        self.id_in(T::TAG, name.text())
    }

    pub(super) fn exact_id(&self, tag: Tag, name: &str) -> Result<Option<Id>> {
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
        self.verify_tables()?;
        self.iter::<Chunk>().try_for_each(|chunk| self.chunk_bytes(&chunk?).map(drop))
    }

    pub(crate) fn verify_tables(&self) -> Result<()> {
        let mut tables = self.0.header.sections.iter().map(|section| self.table(section.tag));
        tables.try_for_each(|table| (0..table.count()).try_for_each(|id| table.bytes(id).map(drop)))
    }

    /// The whole blob, unchecked; nothing if it is [fetched in parts](Self::from_ranges).
    pub fn as_bytes(&self) -> &[u8] {
        self.0.source.whole().unwrap_or_default()
    }
}

/// A blob as its sections, for what knows a kind of record only by its tag.
pub trait Layout {
    /// As [`Blob::id_of`].
    fn id_in(&self, tag: Tag, name: &str) -> Result<Option<Id>>;
    /// The table in the section `tag`; an empty one if the blob has no such section.
    fn table(&self, tag: Tag) -> Table<'_>;
    /// A chunk's compressed bytes, once their checksum holds.
    fn chunk_bytes(&self, chunk: &Chunk) -> Result<&[u8]>;
    /// The header.
    fn header(&self) -> &Header;
}

impl Layout for Blob {
    fn id_in(&self, tag: Tag, name: &str) -> Result<Option<Id>> {
        self.translated_id(tag, name)?.map_or_else(|| self.exact_id(tag, name), |id| Ok(Some(id)))
    }

    fn table(&self, tag: Tag) -> Table<'_> {
        let Inner { source, header, starts } = &*self.0;
        match header.sections.iter().position(|section| section.tag == tag) {
            Some(index) => Table { source, section: header.sections[index], start: starts[index] },
            None => Table { source, section: Section { tag, count: 0, len: 0 }, start: 0 },
        }
    }

    fn chunk_bytes(&self, chunk: &Chunk) -> Result<&[u8]> {
        let Table { source, section, start } = self.table(PIXELS);
        let damage = || format!("the pixels at offset {} fail their checksum", chunk.offset);
        let end = chunk.offset.checked_add(chunk.len.into()).filter(|&end| end <= section.len);
        let place =
            start + chunk.offset.min(section.len)..start + end.ok_or_else(|| Error::damaged(damage()))?;
        let bytes = source.get(place.clone(), || place.clone())?;
        if checksum(bytes) == chunk.checksum {
            Ok(bytes)
        } else {
            Err(source.damaged(std::slice::from_ref(&place), damage()))
        }
    }

    fn header(&self) -> &Header {
        &self.0.header
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blob").field("bytes", &self.header().blob_len()).finish_non_exhaustive()
    }
}
