//! The plain pipeline that filling pixels is measured beside: instanced quads, with one trilinear sample
//! of a mipmapped array, a tint, and premultiplied blending.

use deckle_runtime::Affine;
use deckle_tests::gpu::{Gpu, OPTIONS};
use image::{RgbaImage, imageops};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};

const SHADER: &str = "
    @group(0) @binding(0) var art: texture_2d_array<f32>;
    @group(0) @binding(1) var trilinear: sampler;
    struct Fragment {
        @builtin(position) position: vec4f,
        @location(0) uv: vec2f,
        @location(1) @interpolate(flat, either) tint: vec4f,
        @location(2) @interpolate(flat, either) layer: u32,
    }
    @vertex
    fn vertex(
        @builtin(vertex_index) corner: u32,
        @location(0) axes: vec4f, @location(1) origin: vec2f, @location(2) tint: vec4f, @location(3) layer: u32,
    ) -> Fragment {
        let uv = vec2f(vec2u(corner & 1u, corner >> 1u));
        return Fragment(vec4f(origin + axes.xy * uv.x + axes.zw * uv.y, 0.0, 1.0), uv, tint, layer);
    }
    @fragment
    fn fragment(in: Fragment) -> @location(0) vec4f {
        return textureSample(art, trilinear, in.uv, in.layer) * in.tint;
    }";

pub struct Plain {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

/// Quads on the GPU.
pub struct Quads(wgpu::Buffer, u32);

impl Plain {
    /// A pipeline with a layer for each of `pictures`, which are opaque squares of one power of two.
    pub fn new(Gpu { device, queue, .. }: &Gpu, pictures: &[RgbaImage]) -> Self {
        let side = pictures[0].width();
        let levels = |picture| {
            (0..=side.ilog2()).map(move |level| imageops::thumbnail(picture, side >> level, side >> level))
        };
        let texels: Vec<u8> = pictures.iter().flat_map(levels).flat_map(RgbaImage::into_raw).collect();
        let descriptor = wgpu::TextureDescriptor {
            label: Some("plain"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: pictures.len() as u32 },
            mip_level_count: side.ilog2() + 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let art = device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, &texels);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("plain"), source });
        let instances = wgpu::VertexBufferLayout {
            array_stride: 32,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x2, 2 => Unorm8x4, 3 => Uint32],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("plain"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(instances)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..OPTIONS.format.into() })],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let view = art.create_view(&Default::default());
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("plain"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
            ],
        });
        Self { pipeline, group }
    }

    /// Uploads quads for a target of `size`: what takes the unit square to its pixels, and a layer.
    pub fn upload(gpu: &Gpu, size: [u32; 2], quads: &[(Affine, u32)]) -> Quads {
        let to_clip = Affine::new([2.0 / size[0] as f32, 0.0, 0.0, -2.0 / size[1] as f32, -1.0, 1.0]);
        let words = |&(quad, layer): &(Affine, u32)| {
            (to_clip * quad).0.map(f32::to_bits).into_iter().chain([u32::MAX, layer])
        };
        let contents = &quads.iter().flat_map(words).flat_map(u32::to_le_bytes).collect::<Vec<_>>();
        let descriptor =
            BufferInitDescriptor { label: Some("plain"), contents, usage: wgpu::BufferUsages::VERTEX };
        Quads(gpu.device.create_buffer_init(&descriptor), quads.len() as u32)
    }

    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>, Quads(buffer, count): &Quads) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, buffer.slice(..));
        pass.draw(0..4, 0..*count);
    }
}
