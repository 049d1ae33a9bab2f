//! Records draws and decides what is resident, as plain data with no GPU, thread or clock in it.
//!
//! A game meets a [`Scene`] as the `Renderer`, which is one with wgpu as its [`Backend`]. For each frame
//! a back end hands in the patches that have [arrived](Scene::arrive), asks for a [plan](Scene::plan),
//! carries out its [`Changes`], has the frame [finished](Scene::finish), and draws its [`List`].

// Data flows one way: `catalog` turns names into pieces of images, `record` turns draws into the items
// of a `list`, and `residency` finds each piece that those use a place.

#[cfg(feature = "armatures")]
mod armature;
mod assets;
mod card;
mod catalog;
mod draw;
mod geometry;
mod handles;
mod list;
#[cfg(feature = "maps")]
mod map;
mod record;
mod residency;
#[cfg(feature = "scribbles")]
mod scribble;
mod sequence;
#[cfg(feature = "materials")]
mod terrain;
mod text;

#[cfg(feature = "armatures")]
pub use armature::{Costume, Figure};
pub use card::{CardFace, Live};
use catalog::Catalog;
pub use catalog::{BlobId, SpriteId, SpriteInfo};
pub use draw::{Color, Draw, Paint, Vertex};
pub use geometry::{Bounds, Camera};
use handles::Followed;
pub use handles::Handle;
pub use list::{List, Mark, Shading};
use residency::Residency;
pub use residency::{Changes, Limits, Move, Place, Progress, Shape};
#[cfg(feature = "scribbles")]
pub use scribble::ScribbleId;
pub use sequence::Animation;
#[cfg(feature = "materials")]
pub use terrain::{Coating, Terrain};
pub use text::{TextStyle, Typeface};

use crate::Result;
#[doc(no_inline)]
pub use crate::{Affine, Align, Blend};

/// What a [`Scene`] asks of its back end between frames. `()` is a back end that holds nothing.
pub trait Backend {
    /// Whether it can draw at all.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Lets go of the pages of each format that has no shape.
    fn release(&mut self, _shapes: [Option<Shape>; 2]) {}
}

impl Backend for () {}

/// Figures about the frame that was prepared last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// The draw calls that rendering all of it takes, counting one more for each [`Mark`] that
    /// parts two draws.
    pub draw_calls: u32,
    /// The quads, and pairs of triangles, that reach the target.
    pub quads: u32,
    /// The bytes of all pages, as allocated.
    pub gpu_bytes: u64,
    /// Images that were due on screen and had nothing to show.
    pub blank: u32,
    /// Images on screen that show a stand-in or another size while the right one loads.
    pub waiting: u32,
    /// Images on screen that were given a smaller size, to stay within the budget.
    pub lowered: u32,
    /// Characters that their font was baked without, and that are drawn as boxes.
    pub unbaked: u32,
    /// Images that were uploaded.
    pub uploads: u32,
    /// Their bytes.
    pub upload_bytes: u64,
}

impl Stats {
    /// Whether everything on screen has the best size that it will get.
    pub fn is_sharp(&self) -> bool {
        self.blank == 0 && self.waiting == 0
    }
}

/// One picture with the strokes and erasers of all scribbles in use.
#[derive(Clone, Debug, Default)]
pub struct MaskAtlas {
    /// One byte of coverage for each pixel, row by row.
    pub pixels: Vec<u8>,
    /// The pixels in a row.
    pub width: u32,
    /// Changes whenever they do.
    pub version: u64,
}

/// The draws of one frame from any number of blobs, in painter's order, within one GPU budget.
pub struct Scene<B> {
    catalog: Catalog,
    handles: handles::Handles,
    /// Room for the posture of one figure.
    #[cfg(feature = "armatures")]
    frame: crate::armature::Frame,
    lettering: text::Lettering,
    pub(crate) list: List,
    residency: Residency,
    #[cfg(feature = "scribbles")]
    scribbles: scribble::Scribbles,
    pub(crate) masks: MaskAtlas,
    pub(crate) stats: Stats,
    pub(crate) backend: B,
}

impl<B: Backend> Scene<B> {
    /// A scene without blobs.
    pub fn on(backend: B, limits: Limits) -> Self {
        Self {
            catalog: Catalog::new(),
            handles: Default::default(),
            #[cfg(feature = "armatures")]
            frame: Default::default(),
            lettering: Default::default(),
            list: List::new(limits.table_len),
            residency: Residency::new(limits),
            #[cfg(feature = "scribbles")]
            scribbles: Default::default(),
            masks: MaskAtlas::default(),
            stats: Stats::default(),
            backend,
        }
    }

    /// Carries on with a back end that holds nothing yet. This empties the frame.
    pub fn restart(&mut self, backend: B, limits: Limits) -> Result<()> {
        (self.backend, self.residency) = (backend, Residency::new(limits));
        self.list.room = limits.table_len;
        self.relink().and(self.backend.check())
    }

    /// Starts an empty frame of `size` pixels, with no camera and no clip rectangle.
    pub fn begin(&mut self, size: [u32; 2]) {
        self.list.clear(&mut self.catalog);
        self.list.begin(size);
        self.lettering.unbaked = 0;
    }

    /// The place between what has been drawn in this frame and what will be.
    pub fn mark(&mut self) -> Mark {
        self.list.mark()
    }

    /// Figures about the frame that was prepared last.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Takes note that the job with this [key](crate::pixels::Job::key) has been run, and says where its
    /// patch goes; `None` if it has failed, or is no longer wanted.
    pub fn arrive(&mut self, key: u64, outcome: Result<()>) -> Option<Place> {
        self.residency.arrive(key, outcome)
    }

    /// Decides what the frame needs; if it is to be `sharp`, all of that is urgent. What the last `busy`
    /// frames showed is not overwritten, since they may not have been drawn yet.
    pub fn plan(&mut self, sharp: bool, busy: u64) -> Changes {
        self.residency.plan(&mut self.catalog, &mut self.list.uses, sharp, busy)
    }

    /// Plans to load all of a blob that does not stream now, as far as the budget holds it.
    pub fn plan_load(&mut self, blob: BlobId, busy: u64) -> Result<Changes> {
        self.prefetch_blob(blob)?;
        Ok(self.residency.plan_queue(busy))
    }

    /// Completes the frame's [`List`] and its [figures](Self::stats), once the urgent jobs have arrived.
    pub fn finish(&mut self) {
        self.stats = self.residency.finish(&mut self.catalog, &mut self.list);
        let left_out = self.list.close();
        self.stats.quads = self.list.items.len() as u32;
        self.stats.draw_calls = self.list.batches().count() as u32;
        self.stats.blank += self.list.missing + left_out;
        self.stats.unbaked = self.lettering.unbaked;
    }

    /// The frame's draws.
    pub fn list(&self) -> &List {
        &self.list
    }

    /// The first thing that has gone wrong in loading since the last call.
    pub fn take_error(&mut self) -> Result<()> {
        self.residency.error.take().map_or(Ok(()), Err)
    }

    /// The strokes of the scribbles in use.
    pub fn masks(&self) -> &MaskAtlas {
        &self.masks
    }
}
