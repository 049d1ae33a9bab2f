//! The frame's draw calls, and a pipeline for each state that one can fix.

use std::ops::Range;

use wgpu::BlendComponent;
use wgpu::BlendFactor::{Dst, One, OneMinusDstAlpha, OneMinusSrc, OneMinusSrcAlpha, Zero};
use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};

use super::Options;
use super::attempt::attempt;
use super::frames::Frames;
use crate::Blend;
use crate::scene::backend::{List, Shading};

const SHADER: &str = concat!(
    include_str!("common.wgsl"),
    include_str!("scribble.wgsl"),
    include_str!("sprite.wgsl"),
    include_str!("map.wgsl")
);

/// What tells one pipeline from another. A frame pays for no code that it does not use.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Variant {
    /// Which of the `targets`.
    target: usize,
    shading: Shading,
    /// `None` draws only where the target is still clear.
    blend: Option<Blend>,
    scribbling: bool,
    blocks: bool,
}

const PLAIN: Variant = Variant {
    target: 0,
    shading: Shading::Sprites,
    blend: Some(Blend::Normal),
    scribbling: false,
    blocks: false,
};

pub(super) struct Pipelines {
    device: wgpu::Device,
    /// Each kind of pass that it has been set to, and which is set now.
    targets: Vec<Options>,
    target: usize,
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    line: u32,
    /// Each is made when it is first needed.
    made: Vec<(Variant, wgpu::RenderPipeline)>,
    /// The prepared draw calls, which outlast the start of the next frame: a pipeline, and items.
    calls: Vec<(usize, Range<u32>)>,
    /// Why the device would not make one.
    pub refusal: Option<String>,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, options: Options, frames: &Frames) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let mut pipelines = Self {
            device: device.clone(),
            targets: vec![options],
            target: 0,
            shader: device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("deckle"), source }),
            layout: device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("deckle"),
                bind_group_layouts: &[Some(&frames.layout)],
                immediate_size: 0,
            }),
            line: frames.line,
            made: Vec::new(),
            calls: Vec::new(),
            refusal: None,
        };
        pipelines.find(PLAIN);
        pipelines
    }

    pub(super) fn set_target(&mut self, options: Options) {
        let Options { budget, upload_cap, .. } = self.targets[0];
        let options = Options { budget, upload_cap, ..options };
        self.target = self.targets.iter().position(|known| *known == options).unwrap_or_else(|| {
            self.targets.push(options);
            self.targets.len() - 1
        });
    }

    /// Lists the draw calls of a frame, and says how many there are.
    pub(super) fn prepare(&mut self, list: &List, blocks: bool, may_scribble: bool) -> u32 {
        let target = self.target;
        if may_scribble {
            // Now, so that the first stroke does not wait for it.
            self.find(Variant { target, scribbling: true, blocks, ..PLAIN });
        }
        self.calls.clear();
        for (shading, blend, items) in list.batches() {
            let scribbling = shading == Shading::Sprites && list.is_scribbling();
            let under = self.goes_under_too(shading, Some(blend)).then_some(None);
            for blend in [Some(blend)].into_iter().chain(under) {
                let pipeline = self.find(Variant { target, shading, blend, scribbling, blocks });
                self.calls.push((pipeline, items.clone()));
            }
        }
        self.calls.len() as u32
    }

    pub(super) fn render(&self, pass: &mut wgpu::RenderPass<'_>, frames: &Frames, items: Range<u32>) {
        if self.calls.is_empty() || !frames.bind(pass) {
            return;
        }
        // A game may render a frame in as many parts as it has calls.
        let calls = &self.calls[self.calls.partition_point(|(_, call)| call.end <= items.start)..];
        for (pipeline, call) in calls.iter().take_while(|(_, call)| call.start < items.end) {
            let (start, end) = (call.start.max(items.start), call.end.min(items.end));
            if start < end {
                pass.set_pipeline(&self.made[*pipeline].1);
                pass.draw(start * 6..end * 6, 0..1);
            }
        }
    }

    fn goes_under_too(&self, shading: Shading, blend: Option<Blend>) -> bool {
        self.targets[self.target].see_through && shading == Shading::Sprites && blend == Some(Blend::Multiply)
    }

    fn find(&mut self, variant: Variant) -> usize {
        self.made.iter().position(|made| made.0 == variant).unwrap_or_else(|| {
            let (pipeline, refusal) = attempt(&self.device, || self.compile(variant));
            self.made.push((variant, pipeline));
            self.refusal = self.refusal.take().or(refusal);
            self.made.len() - 1
        })
    }

    fn compile(
        &self,
        Variant { target, shading, blend, scribbling, blocks }: Variant,
    ) -> wgpu::RenderPipeline {
        let Options { format, sample_count, depth_format, depth_compare, linear, .. } = self.targets[target];
        // Samples smooth the edges of triangles, but not those of a map's layers, which its shader cuts.
        let feathering = blend == Some(Blend::Normal) && (sample_count <= 1 || shading != Shading::Sprites);
        let is_float = [Rgba16Float, Rgba32Float, Rg11b10Ufloat].contains(&format);
        let constants = &[
            ("LINE_SHIFT", self.line.ilog2().into()),
            ("HAS_BLOCKS", blocks.into()),
            ("IN_LIGHT", linear.unwrap_or(format.is_srgb() || is_float).into()),
            ("FEATHERING", feathering.into()),
            ("SCRIBBLING", scribbling.into()),
            ("CLASSIC", (shading == Shading::ClassicMap).into()),
        ];
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let factors =
            |src_factor, dst_factor| BlendComponent { src_factor, dst_factor, ..BlendComponent::OVER };
        let color = match blend {
            Some(Blend::Normal | Blend::Add) => BlendComponent::OVER,
            Some(Blend::Multiply) => factors(Dst, OneMinusSrcAlpha),
            Some(Blend::Screen) => factors(One, OneMinusSrc),
            None => factors(OneMinusDstAlpha, One),
        };
        // It is the second call that adds the alpha.
        let alpha =
            if self.goes_under_too(shading, blend) { factors(Zero, One) } else { BlendComponent::OVER };
        let [vertex, fragment] = match shading {
            Shading::Sprites => ["sprite_vertex", "sprite_fragment"],
            Shading::Map | Shading::ClassicMap => ["map_vertex", "map_fragment"],
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("deckle"),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(vertex),
                buffers: &[],
                compilation_options: compilation_options.clone(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(fragment),
                targets: &[Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState { color, alpha }),
                    ..format.into()
                })],
                compilation_options,
            }),
            primitive: Default::default(),
            depth_stencil: depth_format.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: format.has_depth_aspect().then_some(false),
                depth_compare: format.has_depth_aspect().then_some(depth_compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: sample_count.max(1), ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
