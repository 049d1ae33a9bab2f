//! The desktop as the player's host: a command line, files, and a window of its own.

pub mod disk;
mod watched;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

pub use self::watched::Watched;
use super::options::{DEFAULT_SIZE, Options, Usage};
use super::player::{Launch, Player};
use super::screen::Screen;
use super::window::{Open, window_size};
use super::{Program, Saving, batch, console};

pub const NO_ADAPTER: &str =
    "no GPU adapter was found; on Debian, the package mesa-vulkan-drivers has a software one";

/// The variable that stands in for `--data`.
const DATA_VARIABLE: &str = "DECKLE_DATA";

/// Does what the command line says.
pub fn run(program: Program) -> ExitCode {
    let options = Options::read(program, std::env::args_os()).unwrap_or_else(|error| error.exit());
    let files: Vec<_> = options.files.iter().map(|file| file.display().to_string()).collect();
    let (paths, is_live) = (options.files.clone(), !options.is_headless() || options.script.is_some());
    let blobs = paths.iter().map(|path| Watched::open(path, is_live));
    let run = if options.is_headless() { batch::run } else { in_window };
    let Err(error) = Launch::new(options, program, blobs).and_then(run) else { return ExitCode::SUCCESS };
    let place =
        if error.is::<deckle_runtime::Error>() { format!("{}: ", files.join(", ")) } else { String::new() };
    format!("{error:#}").lines().for_each(|line| console::error(format_args!("{place}{line}")));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// `None` if nothing is to be saved.
pub fn saving(options: &Options) -> Option<Saving> {
    use etcetera::BaseStrategy;
    let variable = || std::env::var_os(DATA_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let users = || {
        let played_by_hand = !options.is_headless() && options.script.is_none();
        let folders = etcetera::base_strategy::choose_native_strategy().ok();
        Some(folders.filter(|_| played_by_hand)?.data_dir().join("deckle"))
    };
    let data = options.data.clone().or_else(variable).or_else(users)?;
    // The file itself may be a link to whichever build is the latest.
    let blob = std::path::absolute(options.files.first()?).ok()?;
    let folder = deckle_runtime::output::folder_of(&blob);
    Some(Saving { data, blob: folder.canonicalize().unwrap_or(folder.into()).join(blob.file_name()?) })
}

/// Those that `WGPU_BACKEND` names.
pub fn backends() -> Option<wgpu::Backends> {
    wgpu::Backends::from_env()
}

pub fn size(window: &Window) -> [u32; 2] {
    window.inner_size().into()
}

/// winit does all that a frame asks for.
pub fn after_frame(_: &Open, _: &egui::PlatformOutput) {}

/// Opens the window, and returns when it is closed.
fn in_window(launch: Launch) -> Result<()> {
    let events = EventLoop::new().context("cannot open a window; --shot and --bench need no display")?;
    let mut app = App { launch: Some(launch), open: None, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}

fn open(events: &ActiveEventLoop, launch: Launch) -> Result<Open> {
    let options = launch.options.clone();
    let names = options.files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy()));
    let title = format!("{} - Deckle", names.collect::<Vec<_>>().join(", "));
    let size = options.size.unwrap_or(DEFAULT_SIZE);
    let attributes = Window::default_attributes().with_title(title);
    let window =
        Arc::new(events.create_window(attributes.with_inner_size(window_size(size, options.scale)))?);
    let (screen, gpu) = pollster::block_on(Screen::new(&window, events.owned_display_handle()))?;
    let player = Player::new(launch, gpu, screen.format())?;
    if player.size != size {
        let _ = window.request_inner_size(window_size(player.size, options.scale));
    }
    Ok(Open::new(player, screen, window, &options))
}

/// Carries on with a new device.
fn recover(open: &mut Open, events: &ActiveEventLoop) -> Result<()> {
    open.player.recover(|| {
        let gpu;
        (open.screen, gpu) = pollster::block_on(Screen::new(&open.window, events.owned_display_handle()))?;
        Ok((gpu, open.screen.format()))
    })
}

struct App {
    launch: Option<Launch>,
    open: Option<Open>,
    result: Result<()>,
}

impl App {
    /// Ends the program if `step` fails, or closes the player.
    fn step(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Open) -> Result<()>) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        self.result = step(open);
        if self.result.is_err() || open.player.director.is_closed() {
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(launch) = self.launch.take() else { return };
        self.result = open(events, launch).map(|open| self.open = Some(open)).inspect_err(|_| events.exit());
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.step(events, |open| open.wait(events));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::Destroyed => events.exit(),
            event => self.step(events, |open| open.take(event, |open| recover(open, events))),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the display does.
        self.open.take().iter_mut().for_each(Open::settle);
    }
}
