//! Standard output and error. Whoever reads them may have gone, and the player carries on.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};

use anyhow::{Context, Result};

pub fn print(line: impl Display) -> Result<()> {
    match writeln!(stdout(), "{line}") {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn warn(words: impl Display) {
    #[cfg(target_family = "wasm")]
    super::browser::page::warn(&words.to_string());
    _ = writeln!(stderr(), "warning: {words}");
}

pub fn error(words: impl Display) {
    _ = writeln!(stderr(), "error: {words}");
}
