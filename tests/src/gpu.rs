//! A headless device, and pictures of what a renderer draws on it.

use std::sync::OnceLock;

use deckle_runtime::Blob;
use deckle_runtime::render::{Options, Renderer};
use image::RgbaImage;

/// Options for a plain RGBA target.
pub const OPTIONS: Options = Options::new(wgpu::TextureFormat::Rgba8Unorm);
pub const CLEAR: wgpu::Color = wgpu::Color::TRANSPARENT;

/// A device with wgpu's default limits, or with WebGL2's if `WGPU_BACKEND` chooses OpenGL.
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::AdapterInfo,
}

impl Gpu {
    /// The device that tests share. It samples BC7 if the adapter can.
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<Gpu> = OnceLock::new();
        SHARED.get_or_init(|| Self::new(wgpu::Features::TEXTURE_COMPRESSION_BC))
    }

    /// A device of its own, with those of `features` that the adapter has.
    pub fn new(features: wgpu::Features) -> Self {
        Self::limited(features, |_| {})
    }

    /// The same, with limits that are changed by `change`.
    pub fn limited(features: wgpu::Features, change: impl FnOnce(&mut wgpu::Limits)) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .expect("drawing tests need a GPU adapter; `cargo xtask test` sets up a software one");
        let required_features = features & adapter.features();
        let mut required_limits = match adapter.get_info().backend {
            wgpu::Backend::Gl => wgpu::Limits::downlevel_webgl2_defaults(),
            _ => wgpu::Limits::default(),
        };
        change(&mut required_limits);
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).unwrap();
        Self { device, queue, adapter: adapter.get_info() }
    }

    /// A renderer with the default [`OPTIONS`] and one blob.
    pub fn renderer(&self, blob: &Blob) -> Renderer {
        self.renderer_with(blob, OPTIONS)
    }

    pub fn renderer_with(&self, blob: &Blob, options: Options) -> Renderer {
        let mut renderer = Renderer::new(&self.device, &self.queue, options);
        renderer.add(blob.clone()).unwrap();
        renderer
    }

    /// One frame of a renderer with the default format, once it is sharp: premultiplied RGBA.
    #[track_caller]
    pub fn shot(
        &self,
        renderer: &mut Renderer,
        size: [u32; 2],
        background: wgpu::Color,
        draw: impl FnOnce(&mut Renderer),
    ) -> RgbaImage {
        renderer.begin(size);
        draw(renderer);
        renderer.prepare_sharp().unwrap();
        self.picture(OPTIONS, size, background, |pass| renderer.render(pass))
    }

    /// What `record` draws in a pass that has the format, samples and depth of `options`.
    pub fn picture(
        &self,
        options: Options,
        size: [u32; 2],
        background: wgpu::Color,
        record: impl FnOnce(&mut wgpu::RenderPass),
    ) -> RgbaImage {
        let target = Target::new(self, options, size);
        target.pass(self, background, record);
        target.read(self)
    }

    /// Waits until the device has done all that was submitted.
    pub fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
}

/// Attachments to draw many frames into.
pub struct Target {
    colour: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: Option<wgpu::TextureView>,
}

impl Target {
    pub fn new(gpu: &Gpu, options: Options, [width, height]: [u32; 2]) -> Self {
        let view = |format, sample_count, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("test target"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        let attachment = |format| view(format, options.sample_count, wgpu::TextureUsages::empty());
        Self {
            colour: view(options.format, 1, wgpu::TextureUsages::COPY_SRC),
            multisampled: (options.sample_count > 1).then(|| attachment(options.format)),
            depth: options.depth_format.map(attachment),
        }
    }

    /// Clears the target, records a pass and submits it.
    pub fn pass(&self, gpu: &Gpu, background: wgpu::Color, record: impl FnOnce(&mut wgpu::RenderPass)) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.pass_in(&mut encoder, background, record);
        gpu.queue.submit([encoder.finish()]);
    }

    /// Clears the target and records a pass.
    pub fn pass_in(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        background: wgpu::Color,
        record: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&self.colour),
                resolve_target: self.multisampled.as_ref().map(|_| &self.colour),
                depth_slice: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(background), store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: self.depth.as_ref().map(|view| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(wgpu::Operations {
                        load: wgpu::LoadOp::Clear(0.0),
                        store: wgpu::StoreOp::Store,
                    }),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        }));
    }

    /// The target's bytes as they are. A pixel of eight bytes is two in the picture.
    pub fn read(&self, gpu: &Gpu) -> RgbaImage {
        let texture = self.colour.texture();
        let width = texture.width() * texture.format().block_copy_size(None).unwrap() / 4;
        let pitch = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("test picture"),
            size: u64::from(pitch * texture.height()),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        gpu.queue.submit([encoder.finish()]);
        // Another test's thread may be the one that runs the callback.
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap());
        gpu.wait();
        mapped.recv().unwrap().unwrap();
        let bytes = buffer.get_mapped_range(..).unwrap();
        let rows = bytes.chunks(pitch as usize).map(|row| &row[..width as usize * 4]);
        RgbaImage::from_raw(width, texture.height(), rows.collect::<Vec<_>>().concat()).unwrap()
    }
}

/// `picture` as drawing it at its own size on a clear target gives it.
pub fn premultiplied(picture: &RgbaImage) -> RgbaImage {
    let mut result = picture.clone();
    deckle_runtime::pixels::premultiply(picture, &mut result);
    result
}
