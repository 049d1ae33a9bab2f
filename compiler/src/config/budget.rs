//! The `[budget]` table: sizes that a blob must not outgrow.

use bytesize::ByteSize;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// The largest blob, such as "20 MB".
    #[schemars(schema_with = "super::schema::size")]
    pub blob: Option<ByteSize>,
    /// The most GPU memory for shared sheets, such as "64 MiB". Streamed sprites do not count.
    #[schemars(schema_with = "super::schema::size")]
    pub gpu: Option<ByteSize>,
}
