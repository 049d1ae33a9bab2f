//! The one way from bytes to text.

use std::borrow::Cow;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8};

use crate::faults::Fault;

/// The `bytes` of `file` as UTF-8, or as their byte order mark says.
pub fn text(file: impl Display, bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    text_in(UTF_8, file, bytes)
}

/// The same, for a format whose files declare their `encoding`.
pub fn text_in<'b>(
    encoding: &'static Encoding,
    file: impl Display,
    bytes: &'b [u8],
) -> Result<Cow<'b, str>, Fault> {
    let (text, encoding, malformed) = encoding.decode(bytes);
    if !malformed && memchr::memchr(0, text.as_bytes()).is_none() {
        return Ok(text);
    }
    let sound = text.split(['\0', char::REPLACEMENT_CHARACTER]).next().unwrap_or_default();
    let fault = Fault::new(file, format!("is not text in {}", encoding.name()));
    Err(fault.at(format!("line {}", sound.split('\n').count())).help("save it as UTF-8"))
}
