//! The first bytes of a blob: all that opening one reads.

use super::{MAX_SECTIONS, Source, checksum, storage};
use crate::{Error, Result};

/// The format that the compiler writes. Format 1 is this one without what came later, so it is read as it is.
pub const VERSION: u32 = 2;

/// The line ending shows up a transfer that treated the blob as text.
pub(crate) const MAGIC: [u8; 8] = *b"DECKLE\r\n";
/// Magic, version, number of sections and fingerprint.
const FIXED_LEN: usize = 24;
const SECTION_LEN: usize = 16;
const CHECKSUM_LEN: usize = 8;
/// What is fetched first: the longest header, and the start of the tables.
const FIRST_FETCH: u64 = 16 << 10;
/// No file is longer, and sums of such lengths do not overflow.
const MAX_LEN: u64 = 1 << 60;

/// Four ASCII letters that name a section.
pub type Tag = [u8; 4];

/// The last section: the compressed chunks, end to end.
pub const PIXELS: Tag = *b"PIXL";

/// One row of the section table. Sections follow the header in the table's order, without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    /// What the section holds.
    pub tag: Tag,
    /// How many records it holds; 0 for [`PIXELS`].
    pub count: u32,
    /// Its length in bytes.
    pub len: u64,
}

/// A blob's header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The blob's format.
    pub version: u32,
    /// Identifies the compiler and its dependencies. Only the compiler looks at it.
    pub fingerprint: u64,
    /// The section table.
    pub sections: Vec<Section>,
}

impl Header {
    /// The header's own length, which is where the first section starts.
    pub fn byte_len(&self) -> usize {
        FIXED_LEN + self.sections.len() * SECTION_LEN + CHECKSUM_LEN
    }

    /// The header as it stands in a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.extend(self.version.to_le_bytes());
        bytes.extend((self.sections.len() as u32).to_le_bytes());
        bytes.extend(self.fingerprint.to_le_bytes());
        for section in &self.sections {
            bytes.extend(section.tag);
            bytes.extend(section.count.to_le_bytes());
            bytes.extend(section.len.to_le_bytes());
        }
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// The length of the whole blob.
    pub fn blob_len(&self) -> u64 {
        self.sections.iter().fold(self.byte_len() as u64, |sum, section| sum.saturating_add(section.len))
    }

    /// Reads a blob's header. If all of the blob is at hand, checks that the sections fill the rest exactly.
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let mut start = source.whole().unwrap_or_default();
        let header = loop {
            match Self::parse(start) {
                Err(Error::Cut { expected, .. }) if source.whole().is_none() => {
                    start = source.get(0..expected, || 0..FIRST_FETCH)?;
                }
                Err(error) if !matches!(error, Error::Cut { .. }) => {
                    // A server may have sent a page of its own.
                    let damage =
                        source.damaged(std::slice::from_ref(&(0..start.len() as u64)), String::new());
                    return Err(if damage.is_transient() { Error::Fetch(error.to_string()) } else { error });
                }
                header => break header?,
            }
        };
        let mut needs =
            header.sections.iter().map(|section| section.tag).filter(|tag| tag[0].is_ascii_lowercase());
        if let Some(need) = needs.find(|&need| !storage::is_known(need)) {
            return Err(Error::Needs(need.escape_ascii().to_string()));
        }
        let expected = header.blob_len();
        match source.whole().map_or(expected.min(MAX_LEN), |whole| whole.len() as u64) {
            found if found < expected => Err(Error::Cut { found, expected }),
            found if found > expected => {
                Err(Error::damaged(format!("{} bytes follow its end", found - expected)))
            }
            _ => Ok(header),
        }
    }

    /// Reads the header that `blob` starts with.
    pub(crate) fn parse(blob: &[u8]) -> Result<Self> {
        let found = blob.len() as u64;
        let cut = |expected: u64| Error::Cut { found, expected };
        match MAGIC.iter().zip(blob).filter(|(expected, found)| expected != found).count() {
            0 => {}
            1 | 2 if blob.len() >= FIXED_LEN => {
                return Err(Error::damaged("its first bytes have been changed"));
            }
            _ => return Err(Error::NotABlob),
        }
        let fixed = blob.get(..FIXED_LEN).ok_or(cut(FIXED_LEN as u64))?;
        let version = u32::from_le_bytes(field(fixed, 8));
        if !(1..=VERSION).contains(&version) {
            return Err(Error::Version { found: version });
        }
        let count = u64::from(u32::from_le_bytes(field(fixed, 12)));
        if count > MAX_SECTIONS.into() {
            return Err(Error::damaged(format!("it claims {count} sections, and may have {MAX_SECTIONS}")));
        }
        let len = (FIXED_LEN + CHECKSUM_LEN) as u64 + count * SECTION_LEN as u64;
        if len > found {
            return Err(cut(len));
        }
        let summed = &blob[..len as usize - CHECKSUM_LEN];
        if checksum(summed) != u64::from_le_bytes(field(blob, summed.len())) {
            return Err(Error::damaged("the header fails its checksum"));
        }
        let sections: Vec<Section> = summed[FIXED_LEN..]
            .chunks_exact(SECTION_LEN)
            .map(|row| Section {
                tag: field(row, 0),
                count: u32::from_le_bytes(field(row, 4)),
                len: u64::from_le_bytes(field(row, 8)),
            })
            .collect();
        Ok(Self { version, fingerprint: u64::from_le_bytes(field(fixed, 16)), sections })
    }
}

/// `N` bytes from a place that the caller has checked.
fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|i| bytes[at + i])
}
