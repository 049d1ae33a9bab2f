//! The GPU device, and pictures drawn on it with no window.

use anyhow::{Context, Result, ensure};
use image::RgbaImage;

use super::options::{MAX_SIDE, Usage};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// The start of all drawing, on the backends that the runtime supports unless `WGPU_BACKEND` names others.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    wgpu::Instance::new(
        wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..descriptor }.with_env(),
    )
}

impl Gpu {
    /// The best adapter, or the best that can draw to `surface`.
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions {
            power_preference,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).context(
            "no GPU adapter was found; on Debian, the package mesa-vulkan-drivers has a software one",
        )?;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("deckle-play"),
            required_features: adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).context("cannot start the GPU")?;
        super::loss::watch(&device);
        Ok(Self { adapter, device, queue })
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
