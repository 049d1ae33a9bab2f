//! One frame of the player, from input to picture, wherever that goes.

use std::time::Duration;

use anyhow::{Result, ensure};
use deckle_runtime::Blob;
use deckle_runtime::render::{self, Renderer};
use egui::{PlatformOutput, RawInput, Vec2, ViewportId};
use web_time::Instant;

use super::compositor::Compositor;
use super::console::warn;
use super::director::Director;
use super::gpu::Gpu;
use super::host::{self, Watched};
use super::live::Files;
use super::loss;
use super::options::{DEFAULT_SIZE, Options, Usage};
use super::scene::{Program, Stress};
use super::script::{Request, Script};
use super::stage::Stage;
use super::steps::Plug;

/// How many devices in a row may be lost before any has drawn a frame.
const MAX_LOSSES: u32 = 3;

/// All that can be read and checked before there is a GPU.
pub struct Launch {
    pub options: Options,
    program: Program,
    blobs: Vec<(Watched, Blob)>,
    script: Option<Script>,
    pub started: Instant,
}

impl Launch {
    /// Takes a blob, or what is wrong with it, for each of the files.
    pub fn new(
        options: Options,
        program: Program,
        blobs: impl IntoIterator<Item = Result<(Watched, Blob), String>>,
    ) -> Result<Self> {
        let started = Instant::now();
        let legible =
            options.show.is_some() || options.scale.is_none_or(|scale| (0.125..=8.0).contains(&scale));
        ensure!(legible, Usage("a scene's --scale is from 0.125 to 8".into()));
        let (blobs, faults): (Vec<_>, Vec<_>) = blobs.into_iter().partition(Result::is_ok);
        let mut faults: Vec<_> = faults.into_iter().filter_map(Result::err).collect();
        let script = options.script.as_deref().map(Script::read).transpose();
        faults.extend(script.as_ref().err().map(|fault| format!("{fault:#}")));
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(Self { blobs: blobs.into_iter().flatten().collect(), script: script?, options, program, started })
    }
}

/// What one frame is drawn to, and how.
#[derive(Clone, Copy, Default)]
pub struct Target<'a> {
    /// `None` runs the frame without drawing it.
    pub view: Option<&'a wgpu::TextureView>,
    pub size: [u32; 2],
    /// Whether to wait until all art has its right tier.
    pub sharp: bool,
    /// Seconds since the last frame.
    pub elapsed: f64,
    pub stress: Option<Stress>,
}

/// What a frame asks of the window.
pub struct Outcome {
    pub platform: PlatformOutput,
    /// How long the next frame can wait, if there is no input.
    pub next_frame: Duration,
    /// What the script asks of it.
    pub request: Option<Request>,
}

pub struct Player {
    pub egui: egui::Context,
    pub director: Director,
    pub stage: Stage,
    pub files: Files,
    script: Option<Script>,
    compositor: Compositor,
    pub gpu: Gpu,
    settings: render::Options,
    /// The devices that have been lost since the last frame.
    losses: u32,
    /// The logical size to begin with.
    pub size: [u32; 2],
}

impl Player {
    pub fn new(
        Launch { options, program, blobs, script, .. }: Launch,
        gpu: Gpu,
        format: wgpu::TextureFormat,
    ) -> Result<Self> {
        let mut settings = render::Options::new(format);
        settings.budget = options.budget.map_or(settings.budget, |mebibytes| u64::from(mebibytes) << 20);
        settings.see_through = options.show.is_some();
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, settings);
        let files = Files::new(blobs, &mut renderer)?;
        if let Some(language) = &options.language {
            // One blob that has it is enough.
            renderer.blobs().map(|(_, blob)| blob.in_language(language)).reduce(Result::or).transpose()?;
            renderer.set_language(Some(language))?;
        }
        let mut stage = Stage::new(renderer, host::saving(&options));
        let mut director = Director::new(program, &options, &mut stage)?;
        let own_size = director.scene().and_then(|scene| scene.size());
        let own_size = own_size.map(|size| <[f32; 2]>::from(size.ceil()).map(|side| (side as u32).max(1)));
        let egui = egui::Context::default();
        crate::look::install(&egui);
        // A scene acts on its input as it draws, so a frame must not be run twice.
        egui.options_mut(|options| options.max_passes = std::num::NonZeroUsize::MIN);
        Ok(Self {
            egui,
            size: options.size.or(own_size).unwrap_or(DEFAULT_SIZE),
            director,
            stage,
            files,
            script,
            compositor: Compositor::new(&gpu, format),
            gpu,
            settings,
            losses: 0,
        })
    }

    /// Carries on after the device has been lost, on the one that `start` gives for a target of its format.
    pub fn recover(&mut self, start: impl FnMut() -> Result<(Gpu, wgpu::TextureFormat)>) -> Result<()> {
        self.losses += 1;
        ensure!(
            self.losses <= MAX_LOSSES,
            "the GPU was lost {MAX_LOSSES} times before it drew anything; try a lower --budget"
        );
        warn("the GPU was lost, and is being started again");
        // In case the machine follows its driver.
        self.director.settle_all();
        let (gpu, format) = loss::restart(start)?;
        let settings = render::Options { format, ..self.settings };
        self.stage.runtime(|renderer| renderer.move_to(&gpu.device, &gpu.queue, settings))?;
        (self.compositor, self.gpu) = (self.compositor.on(&gpu, format), gpu);
        Ok(())
    }

    /// Sets egui's zoom for a target of `size` pixels, with `scale` of them to a logical pixel, on
    /// a display whose own scale is `native`.
    pub fn fit(&mut self, size: [u32; 2], scale: f32, native: f32) {
        let logical = Vec2::from(size.map(|side| side as f32)) / scale;
        let zoom = self.director.scene().map_or(1.0, |scene| scene.zoom(logical));
        self.egui.options_mut(|options| options.zoom_factor = zoom * scale / native);
        self.script.iter_mut().for_each(|script| script.set_zoom(zoom));
    }

    /// Swaps in any blob that has been rebuilt. Returns whether that calls for a frame.
    pub fn poll(&mut self) -> bool {
        let changed = self.files.poll(&mut self.stage);
        if changed {
            self.director.take_up(self.files.reloads(), &self.stage);
        }
        changed
    }

    pub fn is_loading(&self) -> bool {
        self.stage.report().stats.waiting > 0 || !self.stage.renderer().progress().is_done()
    }

    pub fn is_playing(&self) -> bool {
        self.script.as_ref().is_some_and(|script| !script.is_done())
    }

    pub fn frame(&mut self, mut input: RawInput, target: Target) -> Result<Outcome> {
        let request =
            self.script.as_mut().map_or(Ok(None), |script| script.play(&self.egui, &mut input.events))?;
        if request == Some(Request::Close) {
            self.director.ask_to_close();
        }
        if request == Some(Request::Unplug(Plug::Gpu)) {
            self.gpu.device.destroy();
            self.gpu.finish()?;
        }
        let background = self.director.scene().map(|scene| scene.background()).unwrap_or_default();
        input.max_texture_side = Some(self.gpu.device.limits().max_texture_dimension_2d.min(4096) as usize);
        let mut result = Ok(());
        let mut output = self.egui.run_ui(input, |ui| {
            self.stage.begin(
                target.size,
                ui.pixels_per_point(),
                ui.input(|input| input.time),
                target.elapsed,
            );
            result = self.director.frame(ui, &mut self.stage, target.stress);
            self.files.show(ui, self.stage.screen());
        });
        self.compositor.take_textures(&self.gpu, &mut output.textures_delta);
        result?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let prepared = self.stage.runtime(|renderer| {
            if target.sharp { renderer.prepare_sharp() } else { renderer.prepare_in(&mut encoder) }
        });
        match prepared {
            // A visitor cannot mend the blob, and loses only that image.
            Err(error @ deckle_runtime::Error::Damaged(_)) if cfg!(target_family = "wasm") => warn(error),
            prepared => prepared?,
        }
        let jobs =
            target.view.map(|view| (view, self.egui.tessellate(output.shapes, output.pixels_per_point)));
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: target.size,
            pixels_per_point: output.pixels_per_point,
        };
        self.compositor.submit(&self.gpu, encoder, &mut self.stage, jobs, &screen, background);
        self.stage.end(!target.sharp);
        if !loss::has_failed() {
            self.losses = 0;
        }

        let wait = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay);
        Ok(Outcome {
            platform: output.platform_output,
            next_frame: wait.filter(|_| !self.is_loading() && !self.is_playing()).unwrap_or_default(),
            request,
        })
    }
}

/// A logical size in pixels.
pub fn scaled(size: [u32; 2], scale: f32) -> [u32; 2] {
    size.map(|side| ((side as f32 * scale).round() as u32).max(1))
}
