//! What can go wrong in reading a blob.

use std::path::PathBuf;

use crate::{Blob, NearMisses};

/// The result of reading a blob.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a blob, or a part of it, cannot be read or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be opened.
    #[error("cannot open {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The bytes do not begin as a blob does.
    #[error("this is not a Deckle blob; make one with `deckle build DIR`")]
    NotABlob,
    /// The blob is in a format that this runtime does not know.
    #[error(
        "the blob has format {found}, but this runtime reads formats 1 to {}; update Deckle, or rebuild the blob with this version",
        crate::format::VERSION
    )]
    Version {
        /// The version in the blob's header.
        found: u32,
    },
    /// The blob uses a codec, a texture format or something else that this runtime lacks.
    #[error(
        "the blob needs `{0}`, which this runtime lacks; update Deckle, or rebuild the blob with this version"
    )]
    Needs(String),
    /// The bytes have not come yet from the host of a blob's [`Ranges`](crate::Ranges). Try again later.
    #[error("that part of the blob has not arrived yet")]
    NotYet,
    /// They could not be fetched, or came damaged. Trying again fetches them again.
    #[error("a part of the blob did not arrive whole ({0})")]
    Fetch(String),
    /// The blob is shorter than its header says.
    #[error("the blob is cut short ({found} bytes, of at least {expected}); copy or build it again")]
    Cut {
        /// The bytes that are there.
        found: u64,
        /// The bytes that should be.
        expected: u64,
    },
    /// A checksum fails, or records contradict each other.
    #[error("the blob is damaged ({0}); copy or build it again")]
    Damaged(String),
    /// The blob is sound, but was built with `--draft` or `--only`.
    #[error("the blob is a draft; build it without `--draft` and `--only`")]
    Draft,
    /// A blob was used after it was removed from its renderer.
    #[error("that blob is no longer in the renderer; add it again")]
    Removed,
    /// Nothing of that kind has that name.
    #[error("the blob has no {kind} named `{name}`; {near}")]
    NotFound {
        /// The kind of asset that was asked for.
        kind: &'static str,
        /// The name that was asked for.
        name: String,
        /// What may have been meant.
        near: NearMisses,
    },
    /// A skin, clip or pose was used with an armature that it does not fit.
    #[error("{0}")]
    Misfit(String),
    /// A game asked for something that is out of range.
    #[error("{0}")]
    OutOfRange(String),
    /// The GPU device lacks something that drawing needs.
    #[error("this GPU device cannot serve: {0}")]
    Device(String),
}

impl Error {
    /// Whether the same call may succeed later, as the bytes of a blob arrive.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::NotYet | Self::Fetch(_))
    }

    /// The error for an asset of kind `T` that none of the `blobs` has.
    #[cold]
    pub(crate) fn not_found<'a, T: crate::Record<'a>>(name: &str, blobs: Vec<Blob>) -> Self {
        let near = NearMisses { wanted: name.into(), tag: T::TAG, blobs };
        Self::NotFound { kind: T::KIND, name: name.into(), near }
    }

    /// The error for a blob whose contents make no sense; `what` says where.
    #[cold]
    pub(crate) fn damaged(what: impl Into<String>) -> Self {
        Self::Damaged(what.into())
    }
}
