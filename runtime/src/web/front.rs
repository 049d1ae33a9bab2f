//! The front of a blob: its header and its tables.
//!
//! They are taken from one response, so they are of one blob. They hold the checksum of every chunk of
//! pixels, so no chunk of another blob passes, whatever the server says of its files.

use super::request::{Failure, Request};
use crate::format::{Header, PIXELS};
use crate::{Blob, Error, Ranges, Result};

/// What is asked for first. It has the longest header, and all the tables of a small blob.
const FIRST: u64 = 16 << 10;

/// What a server has sent from the start of a blob.
pub(super) struct Front {
    pub bytes: Vec<u8>,
    /// Whether that is all of the file.
    pub is_whole: bool,
}

impl Front {
    /// `progress` gets the bytes that have come, and how many there will be.
    pub(super) async fn fetch(url: &str, progress: &mut dyn FnMut(u64, u64)) -> Result<Self, Failure> {
        let mut asked = Some(FIRST);
        loop {
            let request = match Request::send(url, asked.map(|len| 0..len)).await {
                // An empty file has no range.
                Err(Failure::Status(416)) => Request::send(url, None).await?,
                request => request?,
            };
            let (is_whole, mut bytes) = (request.is_whole() || asked.is_none(), Vec::new());
            let watch = |bytes: &[u8]| {
                if let Ok(header) = Header::parse(bytes) {
                    let total = if is_whole { header.blob_len() } else { front_len(&header) };
                    progress(total.min(bytes.len() as u64), total);
                }
            };
            request.read(&mut bytes, watch).await?;
            let (found, header) = (bytes.len() as u64, Header::parse(&bytes).ok());
            // A download of no stated length ends without an error when its connection drops.
            let is_cut = |header: &Header| is_whole && found < header.blob_len() && asked.is_some();
            asked = match header {
                Some(header) if is_cut(&header) => None,
                Some(header) if !is_whole && found < front_len(&header) => {
                    // A server that sends less of a range than was asked for is asked for none.
                    (asked == Some(found)).then(|| front_len(&header))
                }
                _ => return Ok(Self { bytes, is_whole }),
            };
        }
    }

    /// The header and the tables alone, and what came after them.
    pub(super) fn split(&self) -> Result<(&[u8], &[u8])> {
        let (expected, found) = (front_len(&Header::parse(&self.bytes)?), self.bytes.len() as u64);
        if found < expected {
            Err(Error::Cut { found, expected })
        } else {
            Ok(self.bytes.split_at(expected as usize))
        }
    }

    /// The blob, which takes the pixels that it lacks from `ranges`.
    pub(super) fn open(self, ranges: &Ranges) -> Result<Blob> {
        if self.is_whole {
            return Blob::from_bytes(self.bytes);
        }
        // They are two parts, so that damaged pixels do not take the tables with them.
        let (tables, pixels) = self.split()?;
        give(ranges, 0, tables.into());
        give(ranges, tables.len() as u64, pixels.into());
        let blob = Blob::from_ranges(ranges)?;
        blob.verify_tables().map_err(|_| Error::damaged("its tables fail their checksums"))?;
        Ok(blob)
    }
}

/// Hands over the bytes from `start` on.
pub(super) fn give(ranges: &Ranges, start: u64, bytes: Vec<u8>) {
    ranges.answer(start..start + bytes.len() as u64, Ok::<_, Failure>(bytes));
}

/// The pixels are the last section.
fn front_len(header: &Header) -> u64 {
    let pixels = header.sections.last().filter(|section| section.tag == PIXELS);
    header.blob_len() - pixels.map_or(0, |section| section.len)
}
