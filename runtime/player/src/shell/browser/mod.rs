//! A browser as the player's host: the [`page`]'s address for a command line, and its canvas for a window.

pub mod disk;
pub mod page;
mod watched;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use egui::{Event, Key, Modifiers, OutputCommand, PlatformOutput};
use serde_json::json;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys, WindowExtWebSys};
use winit::window::{Window, WindowId};

pub use self::watched::Watched;
use super::gpu::Gpu;
use super::options::Options;
use super::player::{Launch, Player};
use super::screen::Screen;
use super::window::Open;
use super::{Program, Saving};
use crate::look::marks;

pub const NO_ADAPTER: &str = "This browser cannot draw the game: it has neither WebGPU nor WebGL2, or they are \
    turned off. Turn on hardware acceleration in its settings, or try another browser.";

/// The flags that the page's address can give.
const FLAGS: [&str; 7] = ["scene", "show", "set", "language", "scale", "budget", "time"];

/// What the page, or a task that has finished, tells the player.
enum Message {
    Ready(Arc<Window>, Screen, Gpu),
    /// A blob has been opened.
    Play(Result<Launch>),
    Input(Vec<Event>),
}

/// Starts the player, which goes on after this has returned.
pub fn run(program: Program) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| page::complain(&format!("The player has crashed: {panic}"), true)));
    let Ok(events) = EventLoop::with_user_event().build() else { return ExitCode::FAILURE };
    let post = events.create_proxy();
    events.spawn_app(App { program, post, has_begun: false, has_refused: false, ready: None, open: None });
    ExitCode::SUCCESS
}

pub fn saving(options: &Options) -> Option<Saving> {
    Some(Saving { data: "deckle".into(), blob: options.files.first()?.clone() })
}

pub fn backends() -> Option<wgpu::Backends> {
    page::parameter("backend").iter().any(|name| name == "webgl2").then_some(wgpu::Backends::GL)
}

/// winit's size has the exact pixels, but not where a browser's tools pretend to another density.
pub fn size(window: &Window) -> [u32; 2] {
    let exact = <[u32; 2]>::from(window.inner_size());
    let Some(canvas) = window.canvas() else { return exact };
    let scaled = [canvas.client_width(), canvas.client_height()]
        .map(|side| (f64::from(side) * window.scale_factor()).round() as u32);
    let slack = window.scale_factor().ceil() as u32;
    if (0..2).all(|axis| exact[axis].abs_diff(scaled[axis]) <= slack) { exact } else { scaled }
}

pub fn after_frame(Open { player, is_unseen, .. }: &Open, output: &PlatformOutput) {
    for command in &output.commands {
        if let OutputCommand::CopyText(text) = command {
            page::copy(text);
        }
    }
    let (report, zoom) = (player.stage.report(), player.egui.zoom_factor());
    let field = output.ime.map(|ime| ime.rect * zoom).map(|it| [it.min.x, it.min.y, it.width(), it.height()]);
    let is_fit = report.stats.blank == 0 || !player.files.faults().is_empty();
    let progress = player.stage.renderer().progress();
    page::drawn(progress.fraction(), is_fit, field.as_slice().as_flattened());
    if page::parameter("probe").is_empty() {
        return;
    }
    let marks = marks::take(&player.egui).into_iter().map(|marks::Mark { name, rect, value }| {
        let at = rect.center() * zoom;
        (name, json!({ "x": at.x, "y": at.y, "value": value }))
    });
    let frame = json!({
        "marks": serde_json::Map::from_iter(marks),
        "sharp": report.stats.is_sharp() && !is_unseen,
        "loaded": progress.is_done(),
        "uploads": report.stats.uploads,
        "cpu_ms": report.cpu.map(|time| time.as_secs_f64() * 1e3),
        "backend": player.gpu.adapter.get_info().backend.to_str(),
    });
    page::report(&frame.to_string());
}

/// A blob that `is_dropped` on the page opens in the viewer, whatever the address says.
async fn launch(program: Program, url: &str, path: &str, is_dropped: bool) -> Result<Launch> {
    let flag = |name| page::parameter(name).into_iter().map(move |value| format!("--{name}={value}"));
    let flags = match is_dropped {
        true => vec![format!("--scene={}", program.scenes[0].name)],
        false => FLAGS.into_iter().flat_map(flag).collect(),
    };
    let words = ["page".into()].into_iter().chain(flags).chain(["--".into(), path.into()]);
    let options = Options::read(program, words.map(OsString::from)).map_err(|error| {
        let error = error.to_string();
        anyhow!("The address has an {}", error.split("\n\n").next().unwrap_or_default())
    })?;
    let name = path.rsplit('/').next().unwrap_or_default();
    let named = |fault: String| if fault.contains(url) { fault } else { format!("{name}: {fault}") };
    Launch::new(options, program, [Watched::open(url).await.map_err(named)])
}

struct App {
    program: Program,
    post: EventLoopProxy<Message>,
    has_begun: bool,
    /// Whether the last file that was dropped would have taken the place of unsaved work.
    has_refused: bool,
    /// What waits for the first blob.
    ready: Option<(Arc<Window>, Screen, Gpu)>,
    open: Option<Open>,
}

impl App {
    fn listen(&self) {
        let (program, [opened, typed]) = (self.program, [self.post.clone(), self.post.clone()]);
        let open = Closure::new(move |url: String, path: String, is_dropped| {
            let post = opened.clone();
            spawn_local(async move {
                _ = post.send_event(Message::Play(launch(program, &url, &path, is_dropped).await));
            });
        });
        let edit = Closure::new(move |erased, text| {
            let (key, modifiers) = (Key::Backspace, Modifiers::NONE);
            let erase = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
            let events = (0..erased).flat_map(|_| [true, false].map(erase)).chain([Event::Text(text)]);
            _ = typed.send_event(Message::Input(events.collect()));
        });
        page::listen(&open, &edit);
        std::mem::forget((open, edit));
    }

    /// Plays a blob in place of any other, which stays if that fails.
    fn play(&mut self, launch: Launch) -> Result<()> {
        let (gpu, format) = match (&mut self.open, &self.ready) {
            (Some(open), _) => {
                let losses = open.player.director.settle_all();
                self.has_refused = !losses.is_empty() && !self.has_refused;
                ensure!(
                    !self.has_refused,
                    "{}\nDrop the file again to open it all the same.",
                    losses.join("\n")
                );
                (open.player.gpu.clone(), open.screen.format())
            }
            (None, Some((_, screen, gpu))) => (gpu.clone(), screen.format()),
            (None, None) => return Ok(()),
        };
        let options = launch.options.clone();
        let player = Player::new(launch, gpu, format)?;
        let first = self.ready.take().map(|(window, screen, _)| (window, screen));
        self.open =
            first.or(self.open.take().map(|open| (open.window, open.screen))).map(|(window, screen)| {
                let mut open = Open::new(player, screen, window, &options);
                open.is_still = !page::parameter("still").is_empty();
                open
            });
        Ok(())
    }

    fn step(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Open) -> Result<()>) {
        if let Some(Err(error)) = self.open.as_mut().filter(|_| !events.exiting()).map(step) {
            page::complain(&format!("{error:#}"), true);
            events.exit();
        }
    }
}

impl ApplicationHandler<Message> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if std::mem::replace(&mut self.has_begun, true) {
            return;
        }
        let window = events.create_window(Window::default_attributes().with_canvas(Some(page::canvas())));
        let (post, display) = (self.post.clone(), events.owned_display_handle());
        let start = async move {
            let window = Arc::new(window?);
            let (screen, gpu) = Screen::new(&window, display).await?;
            anyhow::Ok(_ = post.send_event(Message::Ready(window, screen, gpu)))
        };
        spawn_local(async { start.await.unwrap_or_else(|error| page::complain(&error.to_string(), true)) });
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        match message {
            Message::Ready(window, screen, gpu) => {
                self.ready = Some((window, screen, gpu));
                self.listen();
            }
            Message::Play(launch) => {
                if let Err(error) = launch.and_then(|launch| self.play(launch)) {
                    page::complain(&format!("{error:#}"), self.open.is_none());
                }
            }
            Message::Input(events) => {
                let Some(open) = &mut self.open else { return };
                open.input.egui_input_mut().events.extend(events);
                open.window.request_redraw();
            }
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.step(events, |open| open.wait(events));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        // A phone may end a hidden page without a word.
        if event == WindowEvent::Occluded(true) {
            self.suspended(events);
        }
        self.step(events, |open| open.take(event, |_| bail!("The browser has taken the GPU away.")));
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.open.iter_mut().for_each(Open::settle);
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.suspended(events);
    }
}
