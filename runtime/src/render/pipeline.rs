//! The frame's draw calls, and a pipeline for each blend mode.

use std::ops::Range;

use wgpu::BlendFactor;

use super::Options;
use super::buffers::{BUFFERS, Binding, Buffers};
use super::list::{Item, List, Mode};
use super::residency::{BANKS, Banks, Placement};
use super::scribble::Scribbles;

pub(super) struct Pipeline {
    device: wgpu::Device,
    options: Options,
    shader: wgpu::ShaderModule,
    /// By `scribbling` and then by [`Mode`], each made when it is first needed.
    pipelines: [[Option<wgpu::RenderPipeline>; 7]; 2],
    /// Whether the prepared frame needs the shader's code for scribbles.
    scribbling: bool,
    /// How many banks the pipelines can read. A software adapter runs the branch of every one for
    /// each pixel, so there this starts low and grows; on a GPU it is all, and nothing is recompiled.
    banks_read: usize,
    pub buffers: Buffers,
    /// The prepared draw calls, which outlast the start of the next frame. None spans two pages of items.
    calls: Vec<(Mode, Range<u32>)>,
    size: [u32; 2],
}

impl Pipeline {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Self {
        let mut pipeline = Self {
            device: device.clone(),
            options,
            shader: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("deckle"),
                source: wgpu::ShaderSource::Wgsl(shader_source().into()),
            }),
            pipelines: Default::default(),
            scribbling: false,
            banks_read: if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 4 } else { BANKS },
            buffers: Buffers::new(device, queue),
            calls: Vec::new(),
            size: [0; 2],
        };
        pipeline.compile(Mode::Over, false);
        pipeline
    }

    /// Makes `list` the frame to render, and says how many of its items found no room.
    pub(super) fn upload(
        &mut self,
        list: &mut List,
        placements: &[Placement],
        banks: &Banks,
        scribbles: &mut Scribbles,
    ) -> u32 {
        if banks.span() > self.banks_read {
            self.banks_read = banks.span().next_power_of_two().min(BANKS);
            self.pipelines = Default::default();
        }
        if list.size != self.size {
            self.size = list.size;
            self.buffers.write(Binding::TargetSize, &list.size.map(|side| side as f32));
        }
        self.scribbling = !list.scribbled.is_empty();
        if !scribbles.table.is_empty() && !std::mem::replace(&mut scribbles.uploaded, true) {
            self.buffers.write(Binding::ScribbleTable, &scribbles.table);
            // Now, so that the first stroke does not wait for it.
            self.compile(Mode::Over, true);
        }
        let left_out = self.buffers.upload(list, placements);
        self.buffers.bind(banks);

        self.calls.clear();
        let page = self.buffers.room::<Item>() as u32;
        for (mode, items) in List::calls(&list.batches, list.items.len()) {
            let under = (mode == Mode::Multiply && self.options.see_through).then_some(Mode::Under);
            for mode in [mode].into_iter().chain(under) {
                self.compile(mode, self.scribbling);
                let on =
                    |number: u32| (mode, items.start.max(number * page)..items.end.min((number + 1) * page));
                self.calls.extend((items.start / page..items.end.div_ceil(page)).map(on));
            }
        }
        left_out
    }

    pub(super) fn draw_calls(&self) -> u32 {
        self.calls.len() as u32
    }

    pub(super) fn render(&self, pass: &mut wgpu::RenderPass<'_>, items: Range<u32>) {
        if self.calls.is_empty() || self.buffers.groups.is_empty() {
            return;
        }
        pass.set_viewport(0.0, 0.0, self.size[0] as f32, self.size[1] as f32, 0.0, 1.0);
        let (page_len, mut bound) = (self.buffers.room::<Item>() as u32, None);
        for (mode, call) in &self.calls {
            let (start, end) = (call.start.max(items.start), call.end.min(items.end));
            let pipeline = self.pipelines[usize::from(self.scribbling)][*mode as usize].as_ref();
            let Some(pipeline) = pipeline.filter(|_| start < end) else { continue };
            let page = start / page_len;
            if bound.replace(page) != Some(page) {
                pass.set_bind_group(0, &self.buffers.groups[page as usize], &[]);
            }
            pass.set_pipeline(pipeline);
            pass.draw((start - page * page_len) * 6..(end - page * page_len) * 6, 0..1);
        }
    }

    fn compile(&mut self, mode: Mode, scribbling: bool) {
        if self.pipelines[usize::from(scribbling)][mode as usize].is_some() {
            return;
        }
        let feathering = mode == Mode::Over && self.options.sample_count <= 1;
        let constants = &[
            ("SCRIBBLING", scribbling.into()),
            ("FEATHERING", feathering.into()),
            ("BANKS_READ", self.banks_read as f64),
        ];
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
        let of_map = mode.is_of_map();
        let [vertex, fragment] =
            ["vertex", if format.is_srgb() { "to_srgb_target" } else { "to_gamma_target" }]
                .map(|stage| [if of_map { "plane_" } else { "" }, stage].concat());
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("deckle"),
            bind_group_layouts: &[Some(&self.buffers.layout)],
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
