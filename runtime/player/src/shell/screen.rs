//! What a window is drawn on, which can be lost at any time.

use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::CurrentSurfaceTexture as Status;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::gpu::Gpu;

pub struct Screen {
    /// `None` once it has been lost.
    surface: Option<wgpu::Surface<'static>>,
    /// Its width is 0 while the surface needs configuring.
    config: wgpu::SurfaceConfiguration,
    window: Arc<Window>,
}

impl Screen {
    /// The surface of a window that has no other, and a GPU that can draw on it.
    pub async fn new(window: &Arc<Window>, display: OwnedDisplayHandle) -> Result<(Self, Gpu)> {
        let (gpu, surface) = Gpu::new(Some((window, &display))).await?;
        let surface = surface.context("the window has no surface")?;
        let mut config =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the GPU cannot draw to the window")?;
        // Art is blended in gamma space, as in the editors that made it.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = egui_wgpu::preferred_framebuffer_format(&formats)?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok((Self { surface: Some(surface), config, window: window.clone() }, gpu))
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    /// Lets go of the surface. The next frame makes another.
    pub fn lose(&mut self) {
        (self.surface, self.config.width) = (None, 0);
    }

    /// The texture to draw on; `None` if there is none just now.
    pub fn acquire(&mut self, gpu: &Gpu, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(gpu.instance.create_surface(self.window.clone())?),
        };
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            surface.configure(&gpu.device, &self.config);
        }
        let status = surface.get_current_texture();
        if !matches!(status, Status::Success(_) | Status::Timeout | Status::Occluded) {
            self.config.width = 0;
        }
        match status {
            Status::Success(frame) | Status::Suboptimal(frame) => return Ok(Some(frame)),
            Status::Lost => self.lose(),
            _ => {}
        }
        Ok(None)
    }
}
