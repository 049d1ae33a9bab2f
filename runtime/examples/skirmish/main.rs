//! One screen of a card game, on the sample game's art: `screen.rs` has the game, and this file its window.
//!
//!     cargo xtask build-content && cargo run --example skirmish

mod screen;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use deckle_runtime::Blob;
use deckle_runtime::render::{Bounds, Camera, Options, Renderer};
use screen::{SIZE, Screen};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// Takes each event of the window.
type Game = Box<dyn FnMut(WindowEvent) -> Result<()>>;

fn start(events: &ActiveEventLoop) -> Result<Game> {
    let size = winit::dpi::LogicalSize::<f32>::from(SIZE);
    let window = Arc::new(events.create_window(Window::default_attributes().with_inner_size(size))?);
    let instance = wgpu::Instance::default();
    let surface = instance.create_surface(window.clone())?;
    let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let mut config = surface.get_default_config(&adapter, 0, 0).context("the window has no format")?;
    // This blends as image editors do.
    config.format = config.format.remove_srgb_suffix();

    let mut renderer = Renderer::new(&device, &queue, Options::new(config.format));
    renderer.add(Blob::open(std::env::args().nth(1).unwrap_or("target/content.deckle".into()))?)?;
    let mut screen = Screen::new(&mut renderer)?;
    let (started, mut pointer, mut is_click) = (Instant::now(), [0.0; 2], false);
    Ok(Box::new(move |event| {
        let size: [u32; 2] = window.inner_size().into();
        match event {
            WindowEvent::CursorMoved { position, .. } => pointer = position.into(),
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => is_click = true,
            WindowEvent::RedrawRequested if !size.contains(&0) => {
                window.request_redraw();
                if size != [config.width, config.height] {
                    [config.width, config.height] = size;
                    surface.configure(&device, &config);
                }
                let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else {
                    config.width = 0;
                    return Ok(());
                };
                renderer.begin(size);
                let zoom = (size[0] as f32 / SIZE[0]).min(size[1] as f32 / SIZE[1]);
                renderer.set_camera(Camera::new(SIZE.map(|side| side / 2.0), zoom));
                let view = renderer.transform();
                renderer.set_clip(Some(Bounds { min: view.origin(), max: view.apply(SIZE) }));
                let pointer = view.inverse().unwrap_or_default().apply(pointer);
                screen.update(
                    &mut renderer,
                    started.elapsed().as_secs_f64(),
                    pointer,
                    std::mem::take(&mut is_click),
                )?;
                screen.draw(&mut renderer)?;
                renderer.prepare()?;

                let target = frame.texture.create_view(&Default::default());
                let ops =
                    wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), ..Default::default() };
                let colour = wgpu::RenderPassColorAttachment {
                    view: &target,
                    depth_slice: None,
                    resolve_target: None,
                    ops,
                };
                let pass =
                    wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..Default::default() };
                let mut encoder = device.create_command_encoder(&Default::default());
                renderer.render(&mut encoder.begin_render_pass(&pass));
                queue.submit([encoder.finish()]);
                queue.present(frame);
            }
            _ => {}
        }
        Ok(())
    }))
}

struct App {
    game: Option<Game>,
    outcome: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = start(events).map(|game| self.game = Some(game)).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            events.exit();
        } else if let Some(Err(error)) = self.game.as_mut().map(|game| game(event)) {
            self.outcome = Err(error);
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut app = App { game: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
