//! On Windows, and on disks shared with it, a virus scanner or an indexer holds a new file for a moment.

use std::io::{self, ErrorKind};
use std::time::Duration;

/// The pauses double from a millisecond, so that all of them take two seconds.
const PAUSES: u32 = 11;

/// Whether the cause of `error` may be that another program has the file open.
pub(crate) fn is_refusal(error: &io::Error) -> bool {
    const SHARING_OR_LOCK_VIOLATION: [Option<i32>; 2] = [Some(32), Some(33)];
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy)
        || cfg!(windows) && SHARING_OR_LOCK_VIOLATION.contains(&error.raw_os_error())
}

/// Calls `attempt` until it is no longer refused, or it is plain that it always will be.
#[cfg_attr(not(feature = "output"), expect(unreachable_pub))]
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in 0..PAUSES {
        match attempt() {
            Err(error) if is_refusal(&error) => std::thread::sleep(Duration::from_millis(1 << pause)),
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_is_tried_again() {
        let outcome = |errors: &[ErrorKind]| {
            let mut errors = errors.iter();
            patiently(|| errors.next().map_or(Ok(()), |&kind| Err(kind.into()))).map_err(|error| error.kind())
        };
        assert_eq!(outcome(&[ErrorKind::PermissionDenied, ErrorKind::ResourceBusy]), Ok(()));
        assert_eq!(outcome(&[ErrorKind::NotFound]), Err(ErrorKind::NotFound));
    }
}
