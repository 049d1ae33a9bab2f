//! The renderer: a scene with wgpu as its back end.

use std::ops::RangeBounds;

use super::attempt::attempt;
use super::frames::Frames;
use super::loader::{Loader, Loading, Staged, Texels};
use super::pipeline::Pipelines;
use super::textures::{self, Textures, extent};
use crate::format::SheetFormat;
use crate::scene::backend::{self, ArraySize, Changes, Job};
use crate::scene::{Backend, BlobId, Limits, Mark, Scene};
use crate::{Error, Result};

/// How many batches are run between submissions, which bounds the staging memory of a large load.
const WAVE: usize = 64;

/// What a [`Renderer`] draws into, and the memory that it may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The colour format of the passes that it records into. An sRGB or a float format blends in
    /// linear light; any other blends as image editors do.
    pub format: wgpu::TextureFormat,
    /// Their samples for each pixel. Default: 1.
    pub sample_count: u32,
    /// Whether they hold linear light, where their format is no guide to that.
    pub linear: Option<bool>,
    /// Their depth or stencil format, if they have one. It is never written.
    pub depth_format: Option<wgpu::TextureFormat>,
    /// How draws are tested against that. They lie at the least depth of the pass's viewport. Default: `Always`.
    pub depth_compare: wgpu::CompareFunction,
    /// The most bytes of art that it keeps on the GPU, as allocated. Default: 512 MiB.
    pub budget: u64,
    /// The most bytes of background loading that one frame takes in, unless one image is larger.
    /// Default: 16 MiB.
    pub upload_cap: u64,
    /// Whether the target is clear in places and keeps its alpha, as an exported picture does. Multiplied
    /// art then keeps its own colour where nothing is under it, for a second draw call. Default: no.
    pub see_through: bool,
}

impl Options {
    /// The defaults, for passes whose colour target has this format.
    pub const fn new(format: wgpu::TextureFormat) -> Self {
        Self {
            format,
            sample_count: 1,
            linear: None,
            depth_format: None,
            depth_compare: wgpu::CompareFunction::Always,
            budget: Limits::USUAL.budget,
            upload_cap: Limits::USUAL.upload_cap,
            see_through: false,
        }
    }
}

/// Draws the sprites of any number of blobs, in painter's order, within one GPU budget. The calls that
/// draw are those of every [`Scene`].
pub type Renderer = Scene<Wgpu>;

/// The back end of a [`Renderer`].
pub struct Wgpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    loader: Loader,
    textures: Textures,
    frames: Frames,
    pipelines: Pipelines,
    /// What the device has refused. Nothing more is asked of it after that.
    refusal: Option<String>,
}

impl Backend for Wgpu {
    fn check(&self) -> Result<()> {
        self.refusal.clone().map_or(Ok(()), |refusal| Err(Error::Device(refusal)))
    }

    fn release(&mut self, sizes: [Option<ArraySize>; 2]) {
        self.textures.release(sizes);
        self.frames.unbind_if_stale(&self.textures);
    }
}

impl Wgpu {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: Options, loading: Loading) -> (Self, Limits) {
        let (limits, is_gl) = (device.limits(), device.adapter_info().backend == wgpu::Backend::Gl);
        let max_side = limits.max_texture_dimension_2d.min(Limits::USUAL.max_side);
        let ((pipelines, textures, frames), refusal) = attempt(device, || {
            let frames = Frames::new(device, max_side);
            (Pipelines::new(device, options, &frames), Textures::new(device), frames)
        });
        let limits = Limits {
            budget: options.budget,
            upload_cap: options.upload_cap,
            max_side,
            // wgpu's OpenGL makes no array of one layer, and copies through a framebuffer, which cannot hold blocks.
            pages: [1 + u32::from(is_gl), limits.max_texture_array_layers.clamp(2, 2048)],
            moves_blocks: !is_gl,
            samples: SheetFormat::ALL
                .map(|format| device.features().contains(textures::format(format).required_features())),
            table_len: frames.table_len(),
        };
        let refusal = refusal.or(pipelines.refusal.clone());
        let loader = Loader::new(device, loading, options.upload_cap);
        (
            Self {
                device: device.clone(),
                queue: queue.clone(),
                loader,
                textures,
                frames,
                pipelines,
                refusal,
            },
            limits,
        )
    }
}

/// Where copies are recorded: in the game's encoder, or in one that is made for the first and then submitted.
enum Copies<'a> {
    Theirs(&'a mut wgpu::CommandEncoder),
    Ours(Option<wgpu::CommandEncoder>),
}

impl Copies<'_> {
    fn encoder(&mut self, device: &wgpu::Device) -> &mut wgpu::CommandEncoder {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("deckle") };
        match self {
            Self::Theirs(encoder) => encoder,
            Self::Ours(encoder) => encoder.get_or_insert_with(|| device.create_command_encoder(&descriptor)),
        }
    }

    fn submit(&mut self, queue: &wgpu::Queue) {
        if let Self::Ours(encoder @ Some(_)) = self {
            queue.submit(encoder.take().map(wgpu::CommandEncoder::finish));
        }
    }
}

impl Scene<Wgpu> {
    /// A renderer without blobs. Request [`wgpu::Features::TEXTURE_COMPRESSION_BC`] for the device
    /// where the adapter has it: without it, BC7 art is decoded and takes four times the memory.
    /// If the device cannot serve, [`add`](Self::add) and [`prepare`](Self::prepare) say why.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Self {
        let (backend, limits) = Wgpu::new(device, queue, options, Loading::default());
        Self::on(backend, limits)
    }

    /// Carries on with another device, as after the last one was lost, or with other options. Blobs and
    /// handles stay good, and art loads again as it is drawn. This empties the frame.
    pub fn move_to(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Result<()> {
        let (backend, limits) = Wgpu::new(device, queue, options, self.backend.loader.loading.clone());
        backend::restart(self, backend, limits)
    }

    /// Prepares later frames for another kind of pass, as for a second camera. Art stays loaded, and going back
    /// to an earlier kind costs nothing. The budget and the upload cap stay as they are.
    pub fn set_target(&mut self, options: Options) {
        self.backend.pipelines.set_target(options);
    }

    /// Says who loads art from now on.
    pub fn set_loading(&mut self, loading: Loading) {
        self.backend.loader.loading = loading;
    }

    /// Loads all sprites of a blob that do not stream now, as far as the budget holds them. Without
    /// this, each loads in the first frame that shows it.
    pub fn load(&mut self, blob: BlobId) -> Result<()> {
        self.backend.check()?;
        let changes = backend::plan_load(self, blob, self.backend.frames.busy())?;
        self.carry_out(changes, Copies::Ours(None))?;
        backend::take_error(self)
    }

    /// Loads what the frame needs and uploads its draws. Call it after the draws, and before
    /// [`render`](Self::render). Several frames can be prepared and rendered before any is submitted.
    ///
    /// # Errors
    ///
    /// Once for any pixels that turn out to be damaged, or too large for the device; the frame can be
    /// rendered all the same. And each time if the device cannot draw at all.
    pub fn prepare(&mut self) -> Result<()> {
        self.prepare_with(false, Copies::Ours(None))
    }

    /// As [`prepare`](Self::prepare), but saves a submission in each frame that art arrives in: that is
    /// copied in `encoder`. Submit it before the pass, unless the pass is in it, and before any call that
    /// loads art without it.
    pub fn prepare_in(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.prepare_with(false, Copies::Theirs(encoder))
    }

    /// As [`prepare`](Self::prepare), but waits until everything on screen has its right size: for
    /// screenshots.
    pub fn prepare_sharp(&mut self) -> Result<()> {
        self.prepare_with(true, Copies::Ours(None))
    }

    /// Records the prepared frame into `pass`, stretched over its viewport and within its scissor
    /// rectangle. This sets the pass's pipeline and its first bind group.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.render_range(pass, ..);
    }

    /// Records the part of the prepared frame between two [marks](Self::mark), so that something
    /// else, such as a user interface, can be drawn between the parts.
    pub fn render_range(&self, pass: &mut wgpu::RenderPass<'_>, range: impl RangeBounds<Mark>) {
        if self.backend.refusal.is_none() {
            self.backend.pipelines.render(pass, &self.backend.frames, Mark::items(range));
        }
    }

    fn prepare_with(&mut self, sharp: bool, mut copies: Copies<'_>) -> Result<()> {
        self.backend.check()?;
        let arrived = self.backend.loader.collect();
        self.take_in(arrived, &mut copies);
        let mut changes = backend::plan(self, sharp, self.backend.frames.busy());
        let background = std::mem::take(&mut changes.background);
        self.carry_out(changes, copies)?;
        backend::finish(self);

        let Wgpu { queue, textures, frames, pipelines, loader, refusal, .. } = &mut self.backend;
        let uploaded = textures
            .set_masks(queue, &self.masks)
            .and_then(|()| frames.upload(queue, self.list.tables(), textures));
        self.stats.draw_calls =
            pipelines.prepare(&self.list, textures.pages[1].is_some(), self.masks.version > 0);
        // Last, since a thread that is woken may take this one's core.
        loader.start(background);
        *refusal = uploaded.err().or(pipelines.refusal.take());
        self.backend.check()?;
        backend::take_error(self)
    }

    fn carry_out(&mut self, changes: Changes, mut copies: Copies<'_>) -> Result<()> {
        let Wgpu { device, textures, refusal, .. } = &mut self.backend;
        textures.release(changes.sizes);
        if changes.fresh.contains(&true) {
            let old;
            (old, *refusal) = attempt(device, || textures.renew(&changes));
            for moved in changes.moves.iter().filter(|_| refusal.is_none()) {
                if let Some((from, to)) = textures::on(&old, moved.from).zip(textures.at(moved.to)) {
                    copies.encoder(device).copy_texture_to_texture(from, to, extent(moved.size));
                }
            }
            self.backend.check()?;
        }
        for (index, wave) in Job::batches(changes.urgent).chunks(WAVE).enumerate() {
            if index > 0 {
                copies.submit(&self.backend.queue);
            }
            let staged = self.backend.loader.run(wave);
            self.take_in(staged, &mut copies);
        }
        copies.submit(&self.backend.queue);
        Ok(())
    }

    fn take_in(&mut self, arrived: Vec<Staged>, copies: &mut Copies<'_>) {
        for Staged { key, size, outcome, .. } in arrived {
            let mut source = None;
            let place = backend::arrive(self, key, outcome.map(|staged| source = Some(staged)));
            let Wgpu { device, queue, textures, .. } = &self.backend;
            let Some((texels, to)) = source.zip(place.and_then(|place| textures.at(place))) else { continue };
            match texels {
                Texels::Buffer(buffer, layout) => {
                    let from = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
                    copies.encoder(device).copy_buffer_to_texture(from, to, extent(size));
                }
                Texels::Memory(blocks) => textures::write(queue, to, &blocks, size, size[0] * 4),
            }
        }
    }
}
