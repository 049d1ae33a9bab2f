//! What the importers of JSON formats share.

use crate::discover::File;
use crate::fault::Fault;
use crate::limits::JSON_DEPTH;

/// A file's bytes without the byte order mark that Windows editors add.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The fault of a file that is not `what` it should be, with its place.
pub fn unreadable(file: &File, what: &str, error: &serde_json::Error) -> Fault {
    let text = error.to_string();
    let cause = match text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause) {
        "recursion limit exceeded" => format!("is nested more than {JSON_DEPTH} levels deep"),
        cause => format!("is not {what}: {cause}"),
    };
    file.fault(cause).at(format!("line {}, column {}", error.line(), error.column().max(1)))
}
