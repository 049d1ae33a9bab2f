//! The player in a real window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use egui::ViewportId;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::console::warn;
use super::loss;
use super::options::{DEFAULT_SIZE, FRAME_RATE, MAX_SIDE};
use super::player::{Launch, Player, Target, scaled};
use super::screen::Screen;
use super::script::Request;
use super::steps::Plug;

/// How long to wait before trying again when there was nothing to draw on.
const RETRY: Duration = Duration::from_millis(100);

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<()> {
    let events = EventLoop::new().context("cannot open a window; --shot and --bench need no display")?;
    let mut app = App { launch: Some(launch), open: None, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}

struct App {
    launch: Option<Launch>,
    open: Option<Open>,
    result: Result<()>,
}

impl App {
    fn fail(&mut self, events: &ActiveEventLoop, error: anyhow::Error) {
        self.result = Err(error);
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.launch.take().map(|launch| Open::new(events, launch)) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.fail(events, error),
            None => {}
        }
    }

    /// Wakes to look at the files, but draws only if one has changed or a frame is due.
    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        let changed = match loss::guard(|| Ok(open.player.poll())) {
            // It is the next frame that replaces a lost device.
            Ok(changed) => changed.unwrap_or(true),
            Err(error) => return self.fail(events, error),
        };
        if open.next_frame.take_if(|due| *due <= Instant::now()).is_some() || changed {
            open.window.request_redraw();
        }
        let look = open.player.files.next_look();
        events.set_control_flow(ControlFlow::WaitUntil(open.next_frame.map_or(look, |due| due.min(look))));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw(events) {
                    return self.fail(events, error);
                }
            }
            WindowEvent::CloseRequested => {
                open.player.director.ask_to_close();
                open.window.request_redraw();
            }
            WindowEvent::Destroyed => events.exit(),
            event if open.input.on_window_event(&open.window, &event).repaint => open.window.request_redraw(),
            _ => {}
        }
        if open.player.director.is_closed() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the display does.
        if let Some(mut open) = self.open.take() {
            open.player.director.settle_all().iter().for_each(warn);
        }
    }
}

struct Open {
    player: Player,
    input: egui_winit::State,
    screen: Screen,
    window: Arc<Window>,
    /// Whether a script has made its size zero, as Windows does to a minimised one. No system takes that as a request.
    is_squashed: bool,
    /// `--scale`, which stands in for the display's.
    scale: Option<f32>,
    /// `--time`.
    head_start: f64,
    /// When the last frame began, if it wanted the next at once.
    last_frame: Option<Instant>,
    /// When the next is due, if nothing else happens.
    next_frame: Option<Instant>,
}

impl Open {
    fn new(events: &ActiveEventLoop, launch: Launch) -> Result<Self> {
        let (scale, head_start) = (launch.options.scale, launch.options.time);
        let names: Vec<_> = launch
            .options
            .files
            .iter()
            .filter_map(|file| Some(file.file_name()?.to_string_lossy()))
            .collect();
        let attributes = Window::default_attributes().with_title(format!("{} - Deckle", names.join(", ")));
        let size = launch.options.size.unwrap_or(DEFAULT_SIZE);
        let window = Arc::new(events.create_window(attributes.with_inner_size(window_size(size, scale)))?);
        let (screen, gpu) = Screen::new(&window, events.owned_display_handle())?;
        let player = Player::new(launch, gpu, screen.format())?;
        let input = egui_winit::State::new(player.egui.clone(), ViewportId::ROOT, &window, None, None, None);
        if player.size != size {
            let _ = window.request_inner_size(window_size(player.size, scale));
        }
        window.request_redraw();
        Ok(Self {
            last_frame: None,
            next_frame: None,
            player,
            input,
            screen,
            is_squashed: false,
            window,
            scale,
            head_start,
        })
    }

    /// Draws a frame, on a new device if this one is lost.
    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        self.next_frame = match loss::guard(|| self.draw())? {
            Some(next) => next,
            None => {
                self.screen.lose();
                self.player.recover(|| {
                    let gpu;
                    (self.screen, gpu) = Screen::new(&self.window, events.owned_display_handle())?;
                    Ok((gpu, self.screen.format()))
                })?;
                Some(Instant::now())
            }
        };
        Ok(())
    }

    /// Returns when the next frame is due if nothing else happens.
    fn draw(&mut self) -> Result<Option<Instant>> {
        let started = Instant::now();
        let most =
            if self.is_squashed { 0 } else { self.player.gpu.device.limits().max_texture_dimension_2d };
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(most));
        let frame = if size.contains(&0) { None } else { self.screen.acquire(&self.player.gpu, size)? };
        // A script goes on unseen.
        if frame.is_none() && !self.player.is_playing() {
            return Ok((!size.contains(&0)).then(|| started + RETRY));
        }
        let (size, native) = (size.map(|side| side.max(1)), self.window.scale_factor() as f32);
        self.player.fit(size, self.scale.unwrap_or(native), native);
        let mut input = self.input.take_egui_input(&self.window);
        input.time = input.time.map(|time| time + self.head_start);
        let view = frame.as_ref().map(|frame| frame.texture.create_view(&Default::default()));
        let elapsed = self.last_frame.map_or(1.0 / FRAME_RATE, |last| (started - last).as_secs_f64());
        let outcome =
            self.player.frame(input, Target { view: view.as_ref(), size, elapsed, ..Target::default() })?;
        self.last_frame = outcome.next_frame.is_zero().then_some(started);
        if let Some(frame) = frame {
            self.window.pre_present_notify();
            self.player.gpu.queue.present(frame);
        }
        self.input.handle_platform_output(&self.window, outcome.platform);
        match outcome.request {
            Some(Request::Resize([0, 0])) => self.is_squashed = true,
            Some(Request::Resize(size)) => {
                self.is_squashed = false;
                let _ = self.window.request_inner_size(window_size(size, self.scale));
            }
            Some(Request::Unplug(Plug::Surface)) => self.screen.lose(),
            _ => {}
        }
        // Where presenting does not wait for the display, this keeps an animation from spinning a core.
        Ok(started.checked_add(outcome.next_frame.max(Duration::from_secs_f64(0.25 / FRAME_RATE))))
    }
}

fn window_size(size: [u32; 2], scale: Option<f32>) -> Size {
    match scale {
        Some(scale) => PhysicalSize::<u32>::from(scaled(size, scale).map(|side| side.min(MAX_SIDE))).into(),
        None => LogicalSize::<u32>::from(size).into(),
    }
}
