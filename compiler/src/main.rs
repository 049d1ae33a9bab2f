//! The `deckle` command.

// They panic if the stream is closed.
#![deny(clippy::print_stderr, clippy::print_stdout)]

mod cli;

use std::process::ExitCode;

use clap::Parser;

/// Builds make and drop buffers of a megabyte all the time; the system's allocator hands each back
/// to the kernel, and this one does not.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::Command::parse().run().unwrap_or_else(|faults| {
        cli::say(&faults);
        if faults.0.len() > 1 {
            cli::say(format!("{} errors", faults.0.len()));
        }
        ExitCode::FAILURE
    })
}
