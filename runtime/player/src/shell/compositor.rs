//! Draws egui's shapes and the runtime's layers into one pass, in the order they were painted.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, Color32, Rect, TextureId, TexturesDelta};
use egui_wgpu::ScreenDescriptor;

use super::gpu::Gpu;
use super::stage::{Layer, Stage};

pub struct Compositor {
    egui: egui_wgpu::Renderer,
    /// What makes up each of its textures, which it sends only once, for the next device.
    textures: HashMap<TextureId, Vec<ImageDelta>>,
    /// Textures that egui is done with once this frame is drawn.
    spent: Vec<TextureId>,
}

impl Compositor {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self {
            egui: egui_wgpu::Renderer::new(&gpu.device, format, options),
            textures: HashMap::new(),
            spent: Vec::new(),
        }
    }

    /// The same, with its textures, on another device.
    pub fn on(&self, gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let mut new =
            Self { textures: self.textures.clone(), spent: self.spent.clone(), ..Self::new(gpu, format) };
        self.textures.iter().for_each(|(&id, deltas)| new.upload(gpu, id, deltas));
        new
    }

    pub fn take_textures(&mut self, gpu: &Gpu, changes: &mut TexturesDelta) {
        self.spent.extend(changes.free.drain());
        // All are noted before any is uploaded, which is where a lost device would cut this short.
        let changed: Vec<_> = changes.set.drain().collect();
        for (id, deltas) in &changed {
            let known = self.textures.entry(*id).or_default();
            known.extend(deltas.iter().cloned());
            known.drain(..known.iter().rposition(ImageDelta::is_whole).unwrap_or(0));
        }
        changed.iter().for_each(|(id, deltas)| self.upload(gpu, *id, deltas));
    }

    fn upload(&mut self, gpu: &Gpu, id: TextureId, deltas: &[ImageDelta]) {
        deltas.iter().for_each(|delta| self.egui.update_texture(&gpu.device, &gpu.queue, id, delta));
    }

    /// Submits the frame's uploads, and its picture if it has somewhere to go.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        stage: &mut Stage,
        picture: Option<(&wgpu::TextureView, Vec<ClippedPrimitive>)>,
        screen: &ScreenDescriptor,
        background: Color32,
    ) {
        if let Some((view, mut jobs)) = picture {
            self.egui.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &jobs, screen);
            let [r, g, b, a] = background.to_normalized_gamma_f32().map(f64::from);
            let ops = wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            };
            let color =
                wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some("frame"),
                color_attachments: &[Some(color)],
                ..Default::default()
            };
            let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
            for index in 0..jobs.len() {
                let Primitive::Callback(callback) = &jobs[index].primitive else { continue };
                let Some(Layer(draws)) = callback.callback.downcast_ref() else { continue };
                self.egui.render(&mut pass, &jobs[..index], screen);
                stage.runtime(|renderer| renderer.render_range(&mut pass, draws.clone()));
                // egui always starts from the first job, but passes over those with nothing to clip to.
                jobs[..index].iter_mut().for_each(|job| job.clip_rect = Rect::ZERO);
            }
            self.egui.render(&mut pass, &jobs, screen);
        }
        gpu.queue.submit([encoder.finish()]);
        for id in self.spent.drain(..) {
            self.egui.free_texture(&id);
            self.textures.remove(&id);
        }
    }
}
