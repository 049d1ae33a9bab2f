//! The game's chores. `cargo xtask build-content [--watch]` compiles `content/` into
//! `target/content.deckle`, and writes the names of its assets to `src/assets.rs`.

use std::path::Path;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    if arguments.next().as_deref() != Some("build-content") {
        eprintln!("usage: cargo xtask build-content [--watch] [--strict] [--clean]");
        return ExitCode::from(2);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut deckle = Command::new("deckle");
    deckle.args(["build", "content", "--output", "target/content.deckle"]);
    deckle.args(["--names", "src/assets.rs"]);
    match deckle.args(arguments).current_dir(root).status() {
        Ok(status) if status.success() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("cannot run `deckle`; is it installed? ({error})");
            ExitCode::FAILURE
        }
    }
}
