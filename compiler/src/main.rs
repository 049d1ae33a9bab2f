//! The `deckle` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;

/// Builds make and drop buffers of a megabyte all the time; the system's allocator hands each back
/// to the kernel, and this one does not.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::Command::parse().run().unwrap_or_else(|faults| {
        eprintln!("{faults}");
        if faults.0.len() > 1 {
            eprintln!("{} errors", faults.0.len());
        }
        ExitCode::FAILURE
    })
}
