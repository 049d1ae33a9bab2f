//! What the readers of JSON formats share.

use crate::discover::File;
use crate::faults::Fault;
use crate::limits::JSON_DEPTH;

/// The fault of a file that is not `what` it should be, with its place.
pub fn unreadable(file: &File, what: &str, error: &serde_json::Error) -> Fault {
    let text = error.to_string();
    let cause = match text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause) {
        "recursion limit exceeded" => format!("is nested more than {JSON_DEPTH} levels deep"),
        cause => format!("is not {what}: {cause}"),
    };
    file.fault(cause).at(format!("line {}, column {}", error.line(), error.column().max(1)))
}
