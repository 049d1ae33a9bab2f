//! What runs a [`scene`] on the [`stage`]: in a [`window`], or as a [`batch`] with no display.
//!
//! Both feed input to one [`player`], so a script tests the code that a window runs.

mod batch;
mod bench;
mod compositor;
mod console;
mod director;
mod gpu;
mod headless;
mod live;
mod loss;
mod options;
mod player;
mod scene;
mod screen;
mod script;
mod stage;
mod steps;
mod window;

use std::process::ExitCode;

pub use self::console::warn;
use self::options::Options;
pub use self::options::Usage;
use self::player::Launch;
pub use self::scene::{Entry, Program, Scene, Stress, Values};
pub use self::stage::{Art, Offer, Route, Saving, Stage};

/// Does what the command line says.
pub fn run(program: Program) -> ExitCode {
    let options = Options::read(program.scenes.iter().map(|scene| scene.name));
    let files: Vec<_> = options.files.iter().map(|file| file.display().to_string()).collect();
    let run = if options.is_headless() { batch::run } else { window::run };
    let Err(error) = Launch::new(options, program).and_then(run) else { return ExitCode::SUCCESS };
    let place =
        if error.is::<deckle_runtime::Error>() { format!("{}: ", files.join(", ")) } else { String::new() };
    format!("{error:#}").lines().for_each(|line| console::error(format_args!("{place}{line}")));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
