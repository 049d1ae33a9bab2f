//! Records draws and decides what is resident, as plain data with no GPU, thread or clock in it.
//!
//! A game meets a [`Scene`] as the `Renderer`, which is one with wgpu as its [`backend`].

// Data flows one way: `catalog` turns names into pieces of images, `record` turns draws into the items
// of a `list`, and `residency` finds each piece that those use a place.

#[cfg(feature = "armatures")]
mod armature;
mod assets;
pub mod backend;
mod card;
mod catalog;
mod draw;
mod geometry;
mod handles;
mod limits;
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
pub use backend::Backend;
use backend::MaskAtlas;
pub use card::{CardFace, Live};
use catalog::Catalog;
pub use catalog::{BlobId, SpriteId, SpriteInfo};
pub use draw::{Color, Draw, Paint, Vertex};
pub use geometry::{Bounds, Camera};
use handles::Followed;
pub use handles::Handle;
pub use limits::Limits;
use list::List;
pub use list::Mark;
pub use residency::Progress;
use residency::Residency;
#[cfg(feature = "scribbles")]
pub use scribble::ScribbleId;
pub use sequence::Animation;
#[cfg(feature = "materials")]
pub use terrain::{Coating, Terrain};
pub use text::{TextStyle, Typeface};

#[doc(no_inline)]
pub use crate::{Affine, Align, Blend};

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
}
