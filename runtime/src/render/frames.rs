//! The tables of the frames that are on their way through the GPU.
//!
//! A pass that has been recorded may be submitted after any number of further frames were prepared. So
//! it holds a token of its frame until the GPU is done with it, and only then are those tables used again.

use std::sync::Arc;

use wgpu::{BindingResource, BindingType, TextureSampleType};

use super::attempt::granted;
use super::textures::{Textures, texture, write};

/// The bytes of one row of a table.
const ROW_LEN: usize = 16;

struct Frame {
    /// The items, and the rows.
    tables: [wgpu::TextureView; 2],
    group: Option<wgpu::BindGroup>,
    /// How many frames were prepared before it.
    number: u64,
    token: Arc<()>,
}

impl Frame {
    fn is_busy(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }
}

pub(super) struct Frames {
    device: wgpu::Device,
    pub layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// The rows in a line of a table, a power of two, and the most lines.
    pub line: u32,
    max_lines: u32,
    /// The one that was prepared last comes last.
    frames: Vec<Frame>,
    count: u64,
    /// That of the textures in the bind groups.
    generation: u64,
}

impl Frames {
    pub(super) fn new(device: &wgpu::Device, max_side: u32) -> Self {
        let linear = wgpu::FilterMode::Linear;
        Self {
            device: device.clone(),
            layout: bind_group_layout(device),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("deckle"),
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            }),
            line: 1 << max_side.clamp(2, 2048).ilog2(),
            max_lines: max_side,
            frames: Vec::new(),
            count: 0,
            generation: 0,
        }
    }

    /// The most rows in a table.
    pub(super) fn table_len(&self) -> usize {
        self.line as usize * self.max_lines as usize
    }

    /// How many of the last frames the GPU may not be done with.
    pub(super) fn busy(&self) -> u64 {
        let oldest = self.frames.iter().filter(|frame| frame.is_busy()).map(|frame| frame.number).min();
        self.count - oldest.unwrap_or(self.count)
    }

    /// Lets go of textures that are gone, so that their memory is freed.
    pub(super) fn unbind_if_stale(&mut self, textures: &Textures) {
        if std::mem::replace(&mut self.generation, textures.generation) != textures.generation {
            self.frames.iter_mut().for_each(|frame| frame.group = None);
        }
    }

    /// Makes these tables the frame to render.
    pub(super) fn upload(
        &mut self,
        queue: &wgpu::Queue,
        tables: [&[u8]; 2],
        textures: &Textures,
    ) -> Result<(), String> {
        self.unbind_if_stale(textures);
        let table = |lines| {
            granted(&self.device, || {
                texture(&self.device, wgpu::TextureFormat::Rgba32Uint, [self.line, lines], None)
            })
        };
        let mut frame = match self.frames.iter().rposition(|frame| !frame.is_busy()) {
            Some(idle) => self.frames.remove(idle),
            None => Frame { tables: [table(1)?, table(1)?], group: None, number: 0, token: Arc::default() },
        };
        let line_len = self.line as usize * ROW_LEN;
        for (view, bytes) in frame.tables.iter_mut().zip(tables) {
            let lines = bytes.len().div_ceil(line_len) as u32;
            if lines > view.texture().height() {
                (*view, frame.group) = (table(lines.next_power_of_two().min(self.max_lines))?, None);
            }
            let (whole, rest) = bytes.split_at(bytes.len() / line_len * line_len);
            let y = (whole.len() / line_len) as u32;
            let parts = [(whole, 0, [self.line, y]), (rest, y, [(rest.len() / ROW_LEN) as u32, 1])];
            for (bytes, y, size) in parts.into_iter().filter(|part| !part.0.is_empty()) {
                let mut to = view.texture().as_image_copy();
                to.origin.y = y;
                write(queue, to, bytes, size, line_len as u32);
            }
        }
        frame.group.get_or_insert_with(|| {
            let views = frame.tables.iter().chain(textures.views()).map(BindingResource::TextureView);
            let resources = views.chain([BindingResource::Sampler(&self.sampler)]);
            let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
            let (layout, entries) = (&self.layout, &resources.zip(0..).map(entry).collect::<Vec<_>>());
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("deckle"),
                layout,
                entries,
            })
        });
        (frame.number, self.count) = (self.count, self.count + 1);
        self.frames.push(frame);
        Ok(())
    }

    /// Binds the frame that was prepared last, and says whether there is one.
    pub(super) fn bind(&self, pass: &mut wgpu::RenderPass<'_>) -> bool {
        let Some(Frame { group: Some(group), token, .. }) = self.frames.last() else { return false };
        let token = token.clone();
        pass.on_submitted_work_done(move || drop(token));
        pass.set_bind_group(0, group, &[]);
        true
    }
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    use wgpu::TextureViewDimension::{D2, D2Array};
    let (multisampled, filtered) = (false, TextureSampleType::Float { filterable: true });
    let of = |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled };
    let (table, pages) = (of(TextureSampleType::Uint, D2), of(filtered, D2Array));
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let types = [table, table, pages, pages, of(filtered, D2), sampler];
    let entries = &types.into_iter().zip(0..).map(entry).collect::<Vec<_>>();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("deckle"), entries })
}
