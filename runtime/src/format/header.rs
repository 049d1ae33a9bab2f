//! The first bytes of a blob: all that opening one reads.

use super::{MAX_SECTIONS, checksum};
use crate::{Error, Result};

/// The format that this crate reads and the compiler writes.
pub const VERSION: u32 = 1;

/// The line ending shows up a transfer that treated the blob as text.
pub(crate) const MAGIC: [u8; 8] = *b"DECKLE\r\n";
/// Magic, version, number of sections and fingerprint.
const FIXED_LEN: usize = 24;
const SECTION_LEN: usize = 16;
const CHECKSUM_LEN: usize = 8;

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
        bytes.extend(VERSION.to_le_bytes());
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

    /// Reads the header of a whole `blob`, and checks that the sections fill the rest exactly.
    pub fn parse(blob: &[u8]) -> Result<Self> {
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
        if version != VERSION {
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
        let expected = sections.iter().fold(len, |sum, section| sum.saturating_add(section.len));
        if expected > found {
            return Err(cut(expected));
        }
        if expected < found {
            return Err(Error::damaged(format!("{} bytes follow its end", found - expected)));
        }
        Ok(Self { fingerprint: u64::from_le_bytes(field(fixed, 16)), sections })
    }
}

/// `N` bytes from a place that the caller has checked.
fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|i| bytes[at + i])
}
