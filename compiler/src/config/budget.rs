//! The `[budget]` table: sizes that a blob must not outgrow.

use bytesize::ByteSize;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// The largest blob, such as "20 MB".
    pub blob: Option<ByteSize>,
    /// The most GPU memory for shared sheets, such as "64 MiB". Streamed sprites do not count.
    pub gpu: Option<ByteSize>,
}
