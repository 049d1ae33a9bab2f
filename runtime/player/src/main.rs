//! `deckle-play`: shows Deckle blobs in a window, on the runtime's public API alone.
//!
//! The [`shell`] runs scenes, which are drawn in the player's [`look`]: those of the [`viewer`], for any
//! blob, and those of the sample [`game`].

// These macros panic if the stream is closed.
#![deny(clippy::print_stdout, clippy::print_stderr)]
// A browser uses only a part of the shell.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod game;
mod look;
mod shell;
mod viewer;

const PROGRAM: shell::Program = shell::Program {
    scenes: &[viewer::GALLERY, game::DECK, game::DUNGEON, game::PAINT, game::WORLD],
    home: |stage| if game::is_loaded(stage) { game::WORLD.name } else { viewer::GALLERY.name },
    show: viewer::show,
};

fn main() -> std::process::ExitCode {
    shell::run(PROGRAM)
}
