//! Draws egui's shapes and the runtime's layers into one pass, in the order they were painted.

use egui::epaint::Primitive;
use egui::{ClippedPrimitive, Color32, Rect, TextureId, TexturesDelta};
use egui_wgpu::ScreenDescriptor;

use super::gpu::Gpu;
use crate::stage::{Layer, Stage};

pub struct Compositor {
    egui: egui_wgpu::Renderer,
    /// Textures that egui is done with once this frame is drawn.
    spent: Vec<TextureId>,
}

impl Compositor {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self { egui: egui_wgpu::Renderer::new(&gpu.device, format, options), spent: Vec::new() }
    }

    pub fn take_textures(&mut self, gpu: &Gpu, changes: &mut TexturesDelta) {
        for (id, deltas) in changes.set.drain() {
            deltas.iter().for_each(|delta| self.egui.update_texture(&gpu.device, &gpu.queue, id, delta));
        }
        self.spent.extend(changes.free.drain());
    }

    /// Submits the frame's uploads, and its picture if it has somewhere to go.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        stage: &mut Stage,
        picture: Option<(&wgpu::TextureView, Vec<ClippedPrimitive>)>,
        screen: &ScreenDescriptor,
        background: Color32,
    ) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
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
        self.spent.drain(..).for_each(|id| self.egui.free_texture(&id));
    }
}
