//! A game that already has a window and wgpu draws its first sprite. The lines marked `Deckle` are
//! all that it adds.
//!
//!     cargo run --example first_sprite -- art.deckle heroes/knight

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use deckle_runtime::Blob;
use deckle_runtime::render::{Draw, Options, Renderer, SpriteId};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Game {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    started: Instant,
    renderer: Renderer, // Deckle
    sprite: SpriteId,   // Deckle
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let argument = |n| std::env::args().nth(n).context("usage: first_sprite BLOB NAME");
        let window = Arc::new(events.create_window(Window::default_attributes())?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let config = surface.get_default_config(&adapter, 0, 0).context("the window has no format")?;

        let mut renderer = Renderer::new(&device, &queue, Options::new(config.format)); // Deckle
        renderer.add(Blob::open(argument(1)?)?)?; // Deckle
        let sprite = renderer.sprite(&argument(2)?)?; // Deckle

        Ok(Self { window, surface, config, device, queue, started: Instant::now(), renderer, sprite })
    }

    fn redraw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.device, &self.config);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            self.config.width = 0;
            return Ok(());
        };
        let (middle, angle) = (size.map(|side| side as f32 / 2.0), self.started.elapsed().as_secs_f32());

        self.renderer.begin(size); // Deckle
        self.renderer.draw(self.sprite, Draw::at(middle).rotation(angle)); // Deckle
        self.renderer.prepare()?; // Deckle

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &frame.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::WHITE), ..Default::default() },
            })],
            ..Default::default()
        });
        self.renderer.render(&mut pass); // Deckle
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

/// The game, once it has started, or why it ended.
struct App(Result<Option<Game>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Game::new(events).map(Some);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Ok(Some(game))) => {
                if let Err(error) = game.redraw() {
                    self.0 = Err(error);
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.0.is_err() {
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}
