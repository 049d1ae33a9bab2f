//! `deckle-play`: shows Deckle blobs in a window, on the runtime's public API alone.
//!
//! The [`shell`] runs one of the [`scenes`], which draws its art on the [`stage`] and all else with
//! egui, in the player's [`look`]. [`kinds`] are the assets that the gallery and `--show` know.

mod actor;
mod cli;
mod disk;
mod kinds;
mod lens;
mod look;
mod scenes;
mod shell;
mod stage;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let options = cli::Options::parse();
    let files: Vec<_> = options.files.iter().map(|file| file.display().to_string()).collect();
    let Err(error) = shell::run(options) else { return ExitCode::SUCCESS };
    let place =
        if error.is::<deckle_runtime::Error>() { format!("{}: ", files.join(", ")) } else { String::new() };
    format!("{error:#}").lines().for_each(|line| eprintln!("error: {place}{line}"));
    ExitCode::from(if error.is::<cli::Usage>() { 2 } else { 1 })
}
