//! What runs a [`scene`] on the [`stage`]: in a [`window`], or as a `batch` with no display.
//!
//! Both feed input to one [`player`], so a script tests the code that a window runs. A window's [`host`] is
//! the desktop or a browser, which differ in how blobs are opened, where saves go and how text is typed.

#[cfg(not(target_family = "wasm"))]
mod batch;
#[cfg(not(target_family = "wasm"))]
mod bench;
#[cfg(target_family = "wasm")]
mod browser;
mod compositor;
mod console;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod director;
mod gpu;
#[cfg(not(target_family = "wasm"))]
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

#[cfg(target_family = "wasm")]
use self::browser as host;
pub use self::console::warn;
#[cfg(not(target_family = "wasm"))]
use self::desktop as host;
pub use self::host::{disk, run};
pub use self::options::Usage;
pub use self::scene::{Entry, Program, Scene, Stress, Values};
pub use self::stage::{Art, Offer, Route, Saving, Stage};
