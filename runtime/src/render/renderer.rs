//! The renderer and its frame: `begin`, draw, `prepare`, `render`.

use std::ops::RangeBounds;

use super::catalog::Catalog;
use super::list::{List, Mark};
use super::pipeline::Pipeline;
use super::residency::{Cache, Patience, Streamer};
use super::scribble::Scribbles;
use crate::Result;

/// What a [`Renderer`] draws into, and the memory that it may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The colour format of the passes that it records into. A format that is not sRGB blends as
    /// image editors do; an sRGB one blends in linear light.
    pub format: wgpu::TextureFormat,
    /// Their samples for each pixel. Default: 1.
    pub sample_count: u32,
    /// Their depth or stencil format, if they have one. It is neither tested nor written.
    pub depth_format: Option<wgpu::TextureFormat>,
    /// The most bytes of textures that it ever holds. Default: 512 MiB.
    pub budget: u64,
    /// The most bytes of background loading that one frame uploads, unless one image is larger.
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
            depth_format: None,
            budget: crate::DEFAULT_BUDGET,
            upload_cap: 16 << 20,
            see_through: false,
        }
    }
}

/// Figures about the frame that was prepared last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// The draw calls that rendering all of it takes, counting one more for each [`Mark`] that
    /// parts two draws.
    pub draw_calls: u32,
    /// The quads, and pairs of triangles, that reach the target.
    pub quads: u32,
    /// The bytes of all textures, as allocated.
    pub gpu_bytes: u64,
    /// Images that were due on screen and had nothing to show.
    pub blank: u32,
    /// Images on screen that show a stand-in or another tier while the right one loads.
    pub waiting: u32,
    /// Images on screen that were given a lower tier, to stay within the budget.
    pub lowered: u32,
    /// Images that were uploaded.
    pub uploads: u32,
    /// Their bytes.
    pub upload_bytes: u64,
}

impl Stats {
    /// Whether everything on screen has the best tier that it will get.
    pub fn is_sharp(&self) -> bool {
        self.blank == 0 && self.waiting == 0
    }
}

/// Draws the sprites of any number of blobs, in painter's order, within one GPU budget.
pub struct Renderer {
    pub(super) catalog: Catalog,
    pub(super) list: List,
    pub(super) streamer: Streamer,
    pub(super) scribbles: Scribbles,
    pub(super) pipeline: Pipeline,
    stats: Stats,
}

impl Renderer {
    /// A renderer without blobs. Request [`wgpu::Features::TEXTURE_COMPRESSION_BC`] for the device
    /// where the adapter has it: without it, BC7 art is decoded and takes four times the memory.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Self {
        Self {
            catalog: Catalog::new(),
            list: List::new(),
            streamer: Streamer::new(device, queue, &options, Cache::new(device, options.budget)),
            scribbles: Scribbles::default(),
            pipeline: Pipeline::new(device, queue, options),
            stats: Stats::default(),
        }
    }

    /// Carries on with another device, as after the last one was lost, or with other options. Blobs and
    /// handles stay good, and art loads again as it is drawn. This empties the frame.
    pub fn move_to(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Result<()> {
        self.streamer =
            Streamer::new(device, queue, &options, self.streamer.cache.on(device, options.budget)?);
        self.pipeline = Pipeline::new(device, queue, options);
        self.scribbles.uploaded = false;
        self.list.clear();
        Ok(())
    }

    /// Starts an empty frame for a target of `size` pixels, with no camera and no clip rectangle.
    pub fn begin(&mut self, size: [u32; 2]) {
        self.list.begin(size);
    }

    /// Loads what the frame needs and uploads its draws. Call it once a frame, before
    /// [`render`](Self::render), and submit the pass before the next call.
    ///
    /// # Errors
    ///
    /// Once for any pixels that turn out to be damaged. The frame can be rendered without them.
    pub fn prepare(&mut self) -> Result<()> {
        self.prepare_with(Patience::None, None)
    }

    /// As [`prepare`](Self::prepare), but saves a submission in each frame that art arrives in: that is
    /// copied in `encoder`, which must be submitted, and before the pass unless the pass is in it.
    pub fn prepare_in(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.prepare_with(Patience::None, Some(encoder))
    }

    /// As [`prepare`](Self::prepare), but waits until everything on screen has its right tier: for
    /// screenshots.
    pub fn prepare_sharp(&mut self) -> Result<()> {
        self.prepare_with(Patience::UntilSharp, None)
    }

    fn prepare_with(&mut self, patience: Patience, encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        let unbind = |banks: &_| self.pipeline.buffers.unbind_if_stale(banks);
        self.stats = self.streamer.resolve(&mut self.catalog, &self.list.uses, patience, encoder, unbind);
        let (placements, banks) = (self.streamer.placements(), self.streamer.banks());
        let left_out = self.pipeline.upload(&mut self.list, placements, banks, &mut self.scribbles);
        self.stats.quads = self.list.items.len() as u32 - left_out;
        self.stats.draw_calls = self.pipeline.draw_calls();
        self.stats.blank += self.list.missing + left_out;
        self.streamer.take_error()
    }

    /// Records the prepared frame into `pass`. This sets the pass's pipeline, its first bind group
    /// and its viewport, and respects its scissor rectangle.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.render_range(pass, ..);
    }

    /// The place between what has been drawn in this frame and what will be.
    pub fn mark(&mut self) -> Mark {
        self.list.mark()
    }

    /// Records the part of the prepared frame between two [marks](Self::mark), so that something
    /// else, such as a user interface, can be drawn between the parts.
    pub fn render_range(&self, pass: &mut wgpu::RenderPass<'_>, range: impl RangeBounds<Mark>) {
        self.pipeline.render(pass, Mark::items(range));
    }

    /// Figures about the frame that was prepared last.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Forgets the prepared frame if textures that it shows are gone, so that their memory is freed.
    pub(super) fn unbind_freed(&mut self) {
        self.pipeline.buffers.unbind_if_stale(self.streamer.banks());
    }
}
