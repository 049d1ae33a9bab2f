//! Where a blob's bytes come from.

use std::ops::Range;

use super::Ranges;
use crate::{Error, Result};

pub(crate) enum Source {
    /// A mapped file, or memory.
    Whole(Box<dyn AsRef<[u8]> + Send + Sync>),
    Ranges(Ranges),
}

impl Source {
    /// All of the bytes, if they are all at hand.
    pub(crate) fn whole(&self) -> Option<&[u8]> {
        if let Self::Whole(bytes) = self { Some((**bytes).as_ref()) } else { None }
    }

    /// The bytes in `range`, which lies within the blob. If they have to be fetched, so is the rest of
    /// `around`.
    #[inline]
    pub(crate) fn get(&self, range: Range<u64>, around: impl FnOnce() -> Range<u64>) -> Result<&[u8]> {
        match self {
            Self::Whole(bytes) => Ok(&(**bytes).as_ref()[range.start as usize..range.end as usize]),
            Self::Ranges(ranges) => ranges.get(range, around()),
        }
    }

    /// The error for bytes in these `places` that make no sense. Those that were fetched will be again.
    #[cold]
    pub(crate) fn damaged(&self, places: &[Range<u64>], what: String) -> Error {
        match self {
            Self::Ranges(ranges) => ranges.forget(places, what),
            Self::Whole(_) => Error::damaged(what),
        }
    }
}
