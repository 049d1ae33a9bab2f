//! The smallest web game: a sprite wanders about, and each time that it is caught it gets faster.
//! `index.html` runs it.

#![cfg(target_family = "wasm")]

use deckle_runtime::WebFile;
use deckle_runtime::render::{Draw, Options, Renderer, SpriteId};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Game {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    file: WebFile,
    blob: deckle_runtime::render::BlobId,
    renderer: Renderer,
    sprite: SpriteId,
    draw: Draw,
    clock: f32,
    pub score: u32,
}

#[wasm_bindgen]
impl Game {
    /// Starts on WebGPU, or else on WebGL2, with the sprite `name` of the blob at `url`.
    pub async fn start(canvas: web_sys::HtmlCanvasElement, url: &str, name: &str) -> Result<Game, JsError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&wanted).await?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        let config = surface.get_default_config(&adapter, 0, 0).ok_or(JsError::new("no canvas format"))?;

        let (file, blob) = WebFile::open(url, |_done, _total| {}).await?;
        let mut renderer = Renderer::new(&device, &queue, Options::new(config.format));
        let blob = renderer.add(blob)?;
        let (sprite, draw) = (renderer.sprite(name)?, Draw::at([0.0; 2]));
        Ok(Self { surface, config, device, queue, file, blob, renderer, sprite, draw, clock: 0.0, score: 0 })
    }

    /// Takes a click or a tap, in pixels of the canvas.
    pub fn press(&mut self, x: f32, y: f32) {
        self.score += u32::from(self.renderer.hits(self.sprite, self.draw, [x, y]));
    }

    /// Draws a frame of this size, `seconds` after the last, with `density` pixels to a logical one.
    pub fn frame(&mut self, width: u32, height: u32, density: f32, seconds: f32) -> Result<(), JsError> {
        if [width, height] != [self.config.width, self.config.height] {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(&self.device, &self.config);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Ok(());
        };
        if let Some(new) = self.file.poll() {
            self.renderer.replace(self.blob, new)?;
        }
        self.clock += seconds * self.score as f32 / 3.0;
        let along = |side: u32, pace: f32| side as f32 * (0.5 + 0.4 * (self.clock * pace).sin());
        self.draw = Draw::at([along(width, 1.0), along(height, 1.3)]).scale(density);

        self.renderer.begin([width, height]);
        self.renderer.draw(self.sprite, self.draw);
        self.renderer.prepare()?;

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
        self.renderer.render(&mut pass);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}
