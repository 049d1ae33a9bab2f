//! Draws with wgpu. The game owns the device, the pass and the window.
//!
//! ```no_run
//! use deckle_runtime::Blob;
//! use deckle_runtime::render::{Draw, Options, Renderer};
//!
//! # fn game(device: &wgpu::Device, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass) -> deckle_runtime::Result<()> {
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
//! A [`Renderer`] is a [`Scene`], whose page lists the calls that draw. `docs/runtime.md` is the guide.

// The scene decides everything. Here `loader` runs its jobs, `textures` holds its pages, `frames` takes
// its list to the GPU, and `pipeline` draws that.

mod attempt;
mod frames;
mod loader;
mod pipeline;
mod renderer;
mod textures;

pub use loader::{Loading, Task};
pub use renderer::{Options, Renderer, Wgpu};
pub use wgpu;

#[cfg(feature = "scribbles")]
pub use crate::scene::ScribbleId;
pub use crate::scene::{
    Affine, Align, Animation, Blend, BlobId, Bounds, Camera, CardFace, Color, Draw, Handle, Live, Mark,
    Paint, Progress, Scene, SpriteId, SpriteInfo, Stats, TextStyle, Typeface, Vertex,
};
#[cfg(feature = "materials")]
pub use crate::scene::{Coating, Terrain};
#[cfg(feature = "armatures")]
pub use crate::scene::{Costume, Figure};
