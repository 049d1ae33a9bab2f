//! Flat maps that lean away from the viewer, row by row. `docs/maps.md` is the guide.
//!
//! A [`Map`] is the record, and a [`View`] is one camera's look at it: it takes points from the map
//! to the screen and back, and is what the renderer draws.
//!
//! ```no_run
//! use deckle_runtime::Blob;
//! use deckle_runtime::map::{Map, Mode, View};
//!
//! let map: Map = Blob::open("art.deckle")?.require("world")?;
//! let player = map.walk(map.start, [2.0, 0.0]);
//! let view = View::new(&map, Mode::Smooth, [0.0, 0.0, 1280.0, 800.0], player);
//! let under_pointer = view.to_map([900.0, 120.0]);
//! # Ok::<(), deckle_runtime::Error>(())
//! ```
//!
//! Places on a map are in its pixels, from its top left corner.

mod collision;
pub(crate) mod perspective;
pub(crate) mod record;
mod view;

pub use collision::Collision;
pub use perspective::{Perspective, Row};
pub use record::{Frames, Landmark, Layer, Map, Mist, Tiled};
pub use view::{Mode, Projection, Spot, View};

#[doc(no_inline)]
pub use crate::Blend;
