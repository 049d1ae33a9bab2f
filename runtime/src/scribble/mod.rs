//! The scribble effect: art appears as if pencilled in. `docs/scribbles.md` is the guide.
//!
//! The compiler bakes a [`Scribble`]: for each place that drawing can start from, a delay for each
//! cell of a grid. An [`Effect`] says where and when one drawing starts, and when it is rubbed out.
//! Everything else is a function of the time, so there is nothing to update, and a game may pause
//! its clock, set it, or run it backwards.
//!
//! ```no_run
//! use deckle_runtime::Blob;
//! use deckle_runtime::scribble::{Effect, Neighbours, Origin, Scribble};
//!
//! let blob = Blob::open("art.deckle")?;
//! let pace = blob.require::<Scribble>("pencil")?.pace()?;
//! let origin = Neighbours::from_fn(|[x, _]| x < 0).origin();
//! assert_eq!(origin, Origin::West);
//! let effect = Effect::new(origin, 12.0);
//! println!("it is whole at {} s", pace.end(effect));
//! # Ok::<(), deckle_runtime::Error>(())
//! ```
//!
//! [`Tile`] and [`Highlights`] give the effects of a map that is drawn room by room. With the feature
//! `render`, `Renderer::draw_scribbled` and `Renderer::scribbled` draw an effect.

mod compass;
mod effect;
pub(crate) mod record;
mod tiles;

pub use compass::{Neighbours, Origin, Side, Sides, Source};
pub use effect::{Effect, Moment, Pace, Phase};
pub use record::{Masks, Scribble};
pub use tiles::{Highlights, Tile};
