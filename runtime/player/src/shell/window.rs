//! The player in a real window.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use egui::{Pos2, Rect, Vec2, ViewportId};
use web_time::Instant;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::Window;

use super::console::warn;
use super::options::{FRAME_RATE, MAX_SIDE, Options};
use super::player::{Player, Target, scaled};
use super::screen::Screen;
use super::script::Request;
use super::steps::Plug;
use super::{host, loss};

/// How long to wait before trying again when there was nothing to draw on.
const RETRY: Duration = Duration::from_millis(100);

pub struct Open {
    pub player: Player,
    pub input: egui_winit::State,
    pub screen: Screen,
    pub window: Arc<Window>,
    /// Whether the clock stands still, and each frame is as a screenshot.
    pub is_still: bool,
    /// Whether the frame is one of those before a screenshot, which load and do not draw.
    pub is_unseen: bool,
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
    pub fn new(player: Player, screen: Screen, window: Arc<Window>, options: &Options) -> Self {
        window.request_redraw();
        Self {
            input: egui_winit::State::new(player.egui.clone(), ViewportId::ROOT, &window, None, None, None),
            last_frame: None,
            next_frame: None,
            player,
            screen,
            is_squashed: false,
            is_still: false,
            is_unseen: false,
            window,
            scale: options.scale,
            head_start: options.time,
        }
    }

    /// Takes an event of the window. `lost` is called if the device turns out to be.
    pub fn take(&mut self, event: WindowEvent, lost: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => match loss::guard(|| self.draw())? {
                Some(next) => self.next_frame = next,
                None => {
                    self.screen.lose();
                    lost(self)?;
                    self.next_frame = Some(Instant::now());
                }
            },
            WindowEvent::CloseRequested => {
                self.player.director.ask_to_close();
                self.window.request_redraw();
            }
            event if self.input.on_window_event(&self.window, &event).repaint => self.window.request_redraw(),
            _ => {}
        }
        Ok(())
    }

    /// Wakes to look at the files, but draws only if one has changed or a frame is due.
    pub fn wait(&mut self, events: &ActiveEventLoop) -> Result<()> {
        // It is the next frame that replaces a lost device.
        let changed = loss::guard(|| Ok(self.player.poll()))?.unwrap_or(true);
        if self.next_frame.take_if(|due| *due <= Instant::now()).is_some() || changed {
            self.window.request_redraw();
        }
        let look = self.player.files.next_look();
        events.set_control_flow(ControlFlow::WaitUntil(self.next_frame.map_or(look, |due| due.min(look))));
        Ok(())
    }

    /// Saves what can be, as there may be no other chance.
    pub fn settle(&mut self) {
        self.player.director.settle_all().iter().for_each(warn);
    }

    /// Returns when the next frame is due if nothing else happens.
    fn draw(&mut self) -> Result<Option<Instant>> {
        let started = Instant::now();
        let most =
            if self.is_squashed { 0 } else { self.player.gpu.device.limits().max_texture_dimension_2d };
        let size = host::size(&self.window).map(|side| side.min(most));
        self.is_unseen = self.is_still && self.player.is_loading();
        let frame = if size.contains(&0) || self.is_unseen {
            None
        } else {
            self.screen.acquire(&self.player.gpu, size)?
        };
        // A script goes on unseen.
        if frame.is_none() && !self.player.is_playing() && !self.is_unseen {
            return Ok((!size.contains(&0)).then(|| started + RETRY));
        }
        let (size, native) = (size.map(|side| side.max(1)), self.window.scale_factor() as f32);
        self.player.fit(size, self.scale.unwrap_or(native), native);
        let mut input = self.input.take_egui_input(&self.window);
        let points = Vec2::from(size.map(|side| side as f32)) / (native * self.player.egui.zoom_factor());
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, points));
        let pace = f64::from(!self.is_still);
        input.time = input.time.map(|time| time * pace + self.head_start);
        let view = frame.as_ref().map(|frame| frame.texture.create_view(&Default::default()));
        let elapsed = self.last_frame.map_or(1.0 / FRAME_RATE, |last| (started - last).as_secs_f64());
        let (view, sharp) = (view.as_ref(), self.is_still);
        let outcome =
            self.player.frame(input, Target { view, size, sharp, elapsed: elapsed * pace, stress: None })?;
        self.last_frame = outcome.next_frame.is_zero().then_some(started);
        if let Some(frame) = frame {
            self.window.pre_present_notify();
            self.player.gpu.queue.present(frame);
        }
        host::after_frame(self, &outcome.platform);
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
        let wait = if self.is_unseen { Duration::ZERO } else { outcome.next_frame };
        Ok(started.checked_add(wait.max(Duration::from_secs_f64(0.25 / FRAME_RATE))))
    }
}

pub fn window_size(size: [u32; 2], scale: Option<f32>) -> Size {
    match scale {
        Some(scale) => PhysicalSize::<u32>::from(scaled(size, scale).map(|side| side.min(MAX_SIDE))).into(),
        None => LogicalSize::<u32>::from(size).into(),
    }
}
