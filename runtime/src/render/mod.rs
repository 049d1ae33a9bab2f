//! Draws sprites with wgpu. The game owns the device, the pass and the window.
//!
//! ```no_run
//! use deckle_runtime::Blob;
//! use deckle_runtime::render::{Draw, Options, Renderer};
//! # fn game(device: &wgpu::Device, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass) -> deckle_runtime::Result<()> {
//!
//! let mut renderer = Renderer::new(device, queue, Options::new(wgpu::TextureFormat::Bgra8Unorm));
//! renderer.add(Blob::open("art.deckle")?)?;
//! let knight = renderer.sprite("heroes/knight")?;
//!
//! // Each frame:
//! renderer.begin([1280, 720]);
//! renderer.draw(knight, Draw::at([640.0, 360.0]).rotation(0.2));
//! renderer.prepare()?;
//! renderer.render(pass);
//! # Ok(()) }
//! ```
//!
//! `docs/runtime.md` is the guide.

// Data flows one way: `catalog` turns names into pieces of images, `record` turns draws into the
// items of a `list`, `residency` puts the images that those use on the GPU, `buffers` takes the
// list there, and `pipeline` draws it.

mod armature;
mod assets;
mod buffers;
mod catalog;
mod draw;
mod geometry;
mod list;
mod map;
mod pipeline;
mod record;
mod renderer;
mod residency;
mod scribble;
mod terrain;

pub use armature::Costume;
pub use catalog::{SpriteId, SpriteInfo};
pub use draw::{Color, Draw, Paint, Vertex};
pub use geometry::{Affine, Bounds, Camera};
pub use list::Mark;
pub use renderer::{Options, Renderer, Stats};
pub use residency::{BlobId, Progress};
pub use scribble::ScribbleId;
pub use terrain::{Coating, Terrain};
pub use wgpu;

#[doc(no_inline)]
pub use crate::Blend;
