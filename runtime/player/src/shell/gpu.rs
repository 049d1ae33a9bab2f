//! The GPU device, and pictures drawn on it with no window.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::host;
use super::options::{MAX_SIDE, Usage};

/// A window, and the display that it is on.
pub type Shown<'a> = (&'a Arc<Window>, &'a OwnedDisplayHandle);

#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// The best adapter, or the best that can draw to a window that has no surface, with one for it. OpenGL
    /// serves only where nothing else can, unless the user has named a back end.
    pub async fn new(window: Option<Shown<'_>>) -> Result<(Self, Option<wgpu::Surface<'static>>)> {
        let named = host::backends();
        match Self::on(named.unwrap_or(wgpu::Backends::PRIMARY), window).await {
            Err(cause) if named.is_none() => Self::on(wgpu::Backends::GL, window).await.or(Err(cause)),
            outcome => outcome,
        }
    }

    async fn on(
        backends: wgpu::Backends,
        window: Option<Shown<'_>>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>)> {
        let descriptor = match window {
            Some((_, display)) => {
                wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display.clone()))
            }
            None => wgpu::InstanceDescriptor::new_without_display_handle(),
        };
        // A canvas that has been tried with WebGPU can no longer have WebGL2, so the browser is asked first.
        let descriptor = wgpu::InstanceDescriptor { backends, ..descriptor.with_env() };
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = window.map(|(window, _)| instance.create_surface(window.clone()));
        let surface = surface.transpose().context(host::NO_ADAPTER)?;
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions {
            power_preference,
            compatible_surface: surface.as_ref(),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.context(host::NO_ADAPTER)?;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("deckle-play"),
            required_features: adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.context("cannot start the GPU")?;
        super::loss::watch(&device);
        Ok((Self { instance, adapter, device, queue }, surface))
    }

    /// Waits for all that has been submitted.
    pub fn finish(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }
}

/// A texture that stands in for a window.
pub struct Offscreen {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Offscreen {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<Self> {
        let most = gpu.device.limits().max_texture_dimension_2d.min(2 * MAX_SIDE);
        ensure!(
            width.max(height) <= most,
            Usage(format!(
                "the picture would be {width}x{height}, and this adapter draws at most {most} on a side; lower --scale"
            ))
        );
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("offscreen"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Self::FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Ok(Self { view: texture.create_view(&Default::default()), texture })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    /// What has been drawn, with straight alpha as a PNG has it.
    pub fn read(&self, gpu: &Gpu) -> Result<RgbaImage> {
        let size = self.texture.size();
        let stride = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read back"),
            size: u64::from(stride) * u64::from(size.height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        gpu.queue.submit([encoder.finish()]);
        // A failure to map shows below, when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        gpu.finish()?;
        let mut picture = RgbaImage::new(size.width, size.height);
        let mapped = buffer.get_mapped_range(..)?;
        for (row, padded) in
            picture.chunks_exact_mut(size.width as usize * 4).zip(mapped.chunks(stride as usize))
        {
            row.copy_from_slice(&padded[..row.len()]);
        }
        deckle_runtime::pixels::cover_light(&mut picture);
        deckle_runtime::pixels::demultiply(&mut picture);
        Ok(picture)
    }
}
