//! The frame on the GPU: its buffers, the one bind group, and a pipeline for each blend mode.

use std::ops::Range;

use bytemuck::Pod;
use wgpu::{BindingResource, BindingType, BlendFactor, BufferBindingType, BufferUsages, ShaderStages};

use super::Options;
use super::list::{Batch, List, Mode};
use super::residency::{BANKS, Banks, Placement};
use super::scribble::Scribbles;

/// The target's size, then items, extras, vertices, placements, and the scribbles' records and table.
/// The banks' bindings follow.
const BUFFERS: usize = 7;
/// Room for a few of the largest record.
const FIRST_BUFFER_LEN: u64 = 4096;

pub(super) struct Pipeline {
    device: wgpu::Device,
    queue: wgpu::Queue,
    options: Options,
    shader: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    /// By `scribbling` and then by [`Mode`], each made when it is first needed.
    pipelines: [[Option<wgpu::RenderPipeline>; 7]; 2],
    /// Whether the prepared frame needs the shader's code for scribbles.
    scribbling: bool,
    /// How many banks the pipelines can read. A software adapter runs the branch of every one for
    /// each pixel, so there this starts low and grows; on a GPU it is all, and nothing is recompiled.
    banks_read: usize,
    buffers: [wgpu::Buffer; BUFFERS],
    pub max_buffer_len: u64,
    /// Stands where there is no bank.
    no_bank: wgpu::TextureView,
    /// With the generation of the banks that it binds.
    bound: Option<(wgpu::BindGroup, u64)>,
    /// The prepared draw calls, which outlast the start of the next frame.
    calls: Vec<(Mode, Range<u32>)>,
    size: [u32; 2],
}

impl Pipeline {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Self {
        let limits = device.limits();
        let mut pipeline = Self {
            device: device.clone(),
            queue: queue.clone(),
            options,
            shader: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("deckle"),
                source: wgpu::ShaderSource::Wgsl(shader_source().into()),
            }),
            layout: bind_group_layout(device),
            pipelines: Default::default(),
            scribbling: false,
            banks_read: if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 4 } else { BANKS },
            buffers: std::array::from_fn(|binding| buffer(device, binding, FIRST_BUFFER_LEN)),
            max_buffer_len: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            no_bank: Banks::placeholder(device),
            bound: None,
            calls: Vec::new(),
            size: [0; 2],
        };
        pipeline.compile(Mode::Over, false);
        pipeline
    }

    /// Makes `list` the frame to render, and says how many of its items that holds: all, unless
    /// they are past the device's largest buffer (over two million), and then none.
    pub(super) fn upload(
        &mut self,
        list: &List,
        placements: &[Placement],
        banks: &Banks,
        scribbles: &mut Scribbles,
    ) -> u32 {
        self.calls.clear();
        self.unbind_if_stale(banks);
        if banks.span() > self.banks_read {
            self.banks_read = banks.span().next_power_of_two().min(BANKS);
            self.pipelines = Default::default();
        }
        if list.size != self.size {
            self.size = list.size;
            self.write(0, &list.size.map(|side| side as f32));
        }
        self.scribbling = !list.scribbled.is_empty();
        if !scribbles.uploaded && !scribbles.table.is_empty() {
            scribbles.uploaded = self.write(6, &scribbles.table);
            // Now, so that the first stroke does not wait for it.
            self.compile(Mode::Over, true);
        }
        let written = self.write(1, &list.items)
            && self.write(2, &list.extras)
            && self.write(3, &list.vertices)
            && self.write(4, placements)
            && (!self.scribbling || scribbles.uploaded && self.write(5, &list.scribbled));
        if !written {
            return 0;
        }
        let ends = list.batches.iter().skip(1).map(|batch| batch.start).chain([list.items.len() as u32]);
        for (&Batch { start, mode }, end) in
            list.batches.iter().zip(ends).filter(|(batch, end)| batch.start < *end)
        {
            self.compile(mode, self.scribbling);
            self.calls.push((mode, start..end));
            if mode == Mode::Multiply && self.options.see_through {
                self.compile(Mode::Under, self.scribbling);
                self.calls.push((Mode::Under, start..end));
            }
        }
        if self.bound.is_none() {
            self.bound = Some((self.bind(banks), banks.generation()));
        }
        list.items.len() as u32
    }

    pub(super) fn draw_calls(&self) -> u32 {
        self.calls.len() as u32
    }

    pub(super) fn unbind_if_stale(&mut self, banks: &Banks) {
        self.bound.take_if(|(_, generation)| *generation != banks.generation());
    }

    pub(super) fn render(&self, pass: &mut wgpu::RenderPass<'_>, items: Range<u32>) {
        let Some((bind_group, _)) = self.bound.as_ref().filter(|_| !self.calls.is_empty()) else { return };
        pass.set_viewport(0.0, 0.0, self.size[0] as f32, self.size[1] as f32, 0.0, 1.0);
        pass.set_bind_group(0, bind_group, &[]);
        for (mode, call) in &self.calls {
            let (start, end) = (call.start.max(items.start), call.end.min(items.end));
            let pipelines = &self.pipelines[usize::from(self.scribbling)];
            if let Some(pipeline) = pipelines[*mode as usize].as_ref().filter(|_| start < end) {
                pass.set_pipeline(pipeline);
                pass.draw(start * 6..end * 6, 0..1);
            }
        }
    }

    fn write<T: Pod>(&mut self, binding: usize, records: &[T]) -> bool {
        let len = size_of_val(records) as u64;
        if len > self.max_buffer_len {
            return false;
        }
        if len > self.buffers[binding].size() {
            self.buffers[binding] =
                buffer(&self.device, binding, len.next_power_of_two().min(self.max_buffer_len));
            self.bound = None;
        }
        if len > 0 {
            self.queue.write_buffer(&self.buffers[binding], 0, bytemuck::cast_slice(records));
        }
        true
    }

    fn bind(&self, banks: &Banks) -> wgpu::BindGroup {
        let entries: [_; BUFFERS + BANKS] = std::array::from_fn(|binding| wgpu::BindGroupEntry {
            binding: binding as u32,
            resource: match binding.checked_sub(BUFFERS) {
                None => self.buffers[binding].as_entire_binding(),
                Some(bank) => BindingResource::TextureView(banks.view(bank).unwrap_or(&self.no_bank)),
            },
        });
        let label = Some("deckle");
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &self.layout,
            entries: &entries,
        })
    }

    fn compile(&mut self, mode: Mode, scribbling: bool) {
        if self.pipelines[usize::from(scribbling)][mode as usize].is_some() {
            return;
        }
        let constants = &[("SCRIBBLING", scribbling.into()), ("BANKS_READ", self.banks_read as f64)];
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let (src_factor, dst_factor) = match mode {
            Mode::Over | Mode::MapOver => (BlendFactor::One, BlendFactor::OneMinusSrcAlpha),
            Mode::Multiply | Mode::MapMultiply => (BlendFactor::Dst, BlendFactor::OneMinusSrcAlpha),
            Mode::Screen | Mode::MapScreen => (BlendFactor::One, BlendFactor::OneMinusSrc),
            Mode::Under => (BlendFactor::OneMinusDstAlpha, BlendFactor::One),
        };
        let blend = wgpu::BlendState {
            color: wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add },
            alpha: match mode {
                // It is `Under` that adds the alpha.
                Mode::Multiply if self.options.see_through => wgpu::BlendComponent {
                    src_factor: BlendFactor::Zero,
                    dst_factor: BlendFactor::One,
                    operation: wgpu::BlendOperation::Add,
                },
                _ => wgpu::BlendComponent::OVER,
            },
        };
        let Options { format, sample_count, depth_format, .. } = self.options;
        let of_map = matches!(mode, Mode::MapOver | Mode::MapMultiply | Mode::MapScreen);
        let [vertex, fragment] =
            ["vertex", if format.is_srgb() { "to_srgb_target" } else { "to_gamma_target" }]
                .map(|stage| [if of_map { "plane_" } else { "" }, stage].concat());
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("deckle"),
            bind_group_layouts: &[Some(&self.layout)],
            immediate_size: 0,
        });
        self.pipelines[usize::from(scribbling)][mode as usize] =
            Some(self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("deckle"),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &self.shader,
                    entry_point: Some(&vertex),
                    buffers: &[],
                    compilation_options: compilation_options.clone(),
                },
                fragment: Some(wgpu::FragmentState {
                    module: &self.shader,
                    entry_point: Some(&fragment),
                    targets: &[Some(wgpu::ColorTargetState { blend: Some(blend), ..format.into() })],
                    compilation_options,
                }),
                primitive: Default::default(),
                depth_stencil: depth_format.map(|format| wgpu::DepthStencilState {
                    format,
                    depth_write_enabled: format.has_depth_aspect().then_some(false),
                    depth_compare: format.has_depth_aspect().then_some(wgpu::CompareFunction::Always),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: sample_count.max(1), ..Default::default() },
                multiview_mask: None,
                cache: None,
            }));
    }
}

/// The shader, with a binding and a branch for each bank: binding arrays are not in the default limits.
fn shader_source() -> String {
    let for_each_bank = |line: fn(usize) -> String| (0..BANKS).map(line).collect::<String>();
    let bindings = for_each_bank(|n| {
        format!("@group(0) @binding({}) var bank_{n}: texture_2d_array<f32>;\n", BUFFERS + n)
    });
    let cases = for_each_bank(|n| {
        format!("case {n}: {{ if BANKS_READ > {n} {{ return weighted(bank_{n}, layer, at, weights); }} }}\n")
    });
    format!(
        "{}{bindings}
        override BANKS_READ: i32;
        fn filtered(bank: i32, layer: i32, at: vec4i, weights: vec4f) -> vec4f {{
            switch bank {{ {cases} default: {{}} }}
            return vec4f(1.0);
        }}",
        concat!(include_str!("sprite.wgsl"), include_str!("scribble.wgsl"), include_str!("map/map.wgsl"))
    )
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let buffer = |ty| {
        (ShaderStages::VERTEX, BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None })
    };
    let bank = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2Array,
        multisampled: false,
    };
    let entries: [_; BUFFERS + BANKS] = std::array::from_fn(|binding| {
        let (visibility, ty) = match binding {
            0 => buffer(BufferBindingType::Uniform),
            1..3 => buffer(BufferBindingType::Storage { read_only: true }),
            3..BUFFERS => {
                (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Storage { read_only: true }).1)
            }
            _ => (ShaderStages::FRAGMENT, bank),
        };
        wgpu::BindGroupLayoutEntry { binding: binding as u32, visibility, ty, count: None }
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("deckle"),
        entries: &entries,
    })
}

fn buffer(device: &wgpu::Device, binding: usize, size: u64) -> wgpu::Buffer {
    let usage =
        BufferUsages::COPY_DST | if binding == 0 { BufferUsages::UNIFORM } else { BufferUsages::STORAGE };
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("deckle frame"),
        size,
        usage,
        mapped_at_creation: false,
    })
}
