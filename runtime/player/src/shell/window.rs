//! The player in a real window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use egui::ViewportId;
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::gpu::Gpu;
use super::{FRAME_RATE, Launch, Player, Target, loss};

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
            Ok(changed) => changed,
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
            WindowEvent::RedrawRequested => match loss::guard(|| open.redraw()) {
                Ok(next) => open.next_frame = next,
                Err(error) => return self.fail(events, error),
            },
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
            open.player.director.settle_all().iter().for_each(|loss| eprintln!("warning: {loss}"));
        }
    }
}

struct Open {
    player: Player,
    input: egui_winit::State,
    surface: wgpu::Surface<'static>,
    /// Its width is 0 while the surface needs configuring.
    config: wgpu::SurfaceConfiguration,
    instance: wgpu::Instance,
    window: Arc<Window>,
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
        let size = launch.options.size.unwrap_or(super::DEFAULT_SIZE);
        let window = Arc::new(events.create_window(attributes.with_inner_size(window_size(size, scale)))?);
        let display = Box::new(events.owned_display_handle());
        let instance = super::gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let mut config =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the GPU cannot draw to the window")?;
        // Art is blended in gamma space, as in the editors that made it.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = egui_wgpu::preferred_framebuffer_format(&formats)?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let player = Player::new(launch, gpu, config.format)?;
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
            surface,
            config,
            instance,
            window,
            scale,
            head_start,
        })
    }

    /// Draws a frame, and returns when the next is due if nothing else happens.
    fn redraw(&mut self) -> Result<Option<Instant>> {
        let started = Instant::now();
        let most = self.player.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(most));
        if size.contains(&0) {
            return Ok(None);
        }
        let Some(frame) = self.acquire(size)? else { return Ok(Some(started + RETRY)) };
        let native = self.window.scale_factor() as f32;
        self.player.fit(size, self.scale.unwrap_or(native), native);
        let mut input = self.input.take_egui_input(&self.window);
        input.time = input.time.map(|time| time + self.head_start);
        let view = frame.texture.create_view(&Default::default());
        let elapsed = self.last_frame.map_or(1.0 / FRAME_RATE, |last| (started - last).as_secs_f64());
        let outcome =
            self.player.frame(input, Target { view: Some(&view), size, elapsed, ..Target::default() })?;
        self.last_frame = outcome.next_frame.is_zero().then_some(started);
        self.window.pre_present_notify();
        self.player.gpu.queue.present(frame);
        self.input.handle_platform_output(&self.window, outcome.platform);
        if let Some(size) = outcome.resize {
            let _ = self.window.request_inner_size(window_size(size, self.scale));
        }
        // Where presenting does not wait for the display, this keeps an animation from spinning a core.
        Ok(started.checked_add(outcome.next_frame.max(Duration::from_secs_f64(0.25 / FRAME_RATE))))
    }

    /// The texture to draw on; `None` if there is none just now.
    fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.player.gpu.device, &self.config);
        }
        let status = self.surface.get_current_texture();
        if !matches!(
            status,
            CurrentSurfaceTexture::Success(_)
                | CurrentSurfaceTexture::Timeout
                | CurrentSurfaceTexture::Occluded
        ) {
            self.config.width = 0;
        }
        match status {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone())?
            }
            _ => {}
        }
        Ok(None)
    }
}

fn window_size(size: [u32; 2], scale: Option<f32>) -> Size {
    match scale {
        Some(scale) => {
            PhysicalSize::<u32>::from(super::scaled(size, scale).map(|side| side.min(crate::cli::MAX_SIDE)))
                .into()
        }
        None => LogicalSize::<u32>::from(size).into(),
    }
}
