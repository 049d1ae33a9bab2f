//! What a blob holds of a map.

use serde::{Deserialize, Serialize};

use super::{Collision, Perspective, Row, perspective};
use crate::Blend;
use crate::format::wire::stored_as;

stored_as! {
    StoredMap, b"MAPS", "map";
    /// A map. Its pictures are sprites, which it names.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Map {
        /// The name that its rule gives it.
        pub name: String,
        /// Width and height of the part that can be walked on.
        pub size: [u32; 2],
        /// How it leans. Change it with [`Map::set_perspective`].
        pub perspective: Perspective,
        /// The [table](Perspective::table) of that perspective.
        pub rows: Vec<Row>,
        /// What shows under and around the layers, as straight RGBA.
        pub background: [u8; 4],
        /// From the bottom up.
        pub layers: Vec<Layer>,
        /// What lies over the layers and the landmarks, from the bottom up.
        pub mist: Vec<Mist>,
        /// The width of the black bars at each side, and the height of those above and below, in rows.
        pub letterbox: [u32; 2],
        /// Where a player first stands.
        pub start: [f32; 2],
        /// What stands on it, from the farthest to the nearest.
        pub landmarks: Vec<Landmark>,
        /// Where it cannot be walked on.
        pub collision: Option<Collision>,
    }
}

impl Map {
    /// Changes the perspective and its table.
    ///
    /// # Errors
    ///
    /// If the settings give no picture. The map is then as it was.
    pub fn set_perspective(&mut self, perspective: Perspective) -> crate::Result<()> {
        perspective::check_perspective(&perspective).map_err(crate::Error::OutOfRange)?;
        (self.perspective, self.rows) = (perspective, perspective.table());
        Ok(())
    }

    /// The pictures of its layers and its mist: all that is stored in tiles.
    pub fn tiled(&self) -> impl Iterator<Item = &Tiled> {
        let mist = self.mist.iter().filter_map(|mist| mist.picture.as_ref());
        self.layers.iter().map(|layer| &layer.picture).chain(mist)
    }
}

/// A sprite, or several that are shown in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    /// Their names.
    pub sprites: Vec<String>,
    /// Frames a second.
    pub fps: f32,
}

impl Frames {
    /// The sprite that shows at `seconds`, looping.
    pub fn at(&self, seconds: f64) -> Option<&str> {
        let frame = (seconds * f64::from(self.fps)).floor() as i64;
        Some(&self.sprites[frame.checked_rem_euclid(self.sprites.len() as i64)? as usize])
    }
}

/// Streamed sprites whose tiers are cut into squares, row by row, with the clear ones left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tiled {
    /// The path or the pattern that named its files.
    pub source: String,
    /// The sprites.
    pub frames: Frames,
    /// The side of a square, in its tier's own pixels.
    pub tile: u32,
}

/// A picture that lies flat on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// Its logical pixels are the map's.
    pub picture: Tiled,
    /// Where its top left corner lies at time 0.
    pub at: [f32; 2],
    /// Whether it repeats without end, past the map's edges too.
    pub repeat: bool,
    /// How far it moves in a second.
    pub scroll: [f32; 2],
    /// From 0 to 1.
    pub opacity: f32,
    /// How it combines with the layers under it.
    pub blend: Blend,
}

/// A veil over the view, which stays where it is when the camera moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mist {
    /// What is stretched over the view; `None` for a plain colour.
    pub picture: Option<Tiled>,
    /// Multiplies the picture. Straight RGBA.
    pub color: [u8; 4],
    /// From 0 to 1.
    pub opacity: f32,
    /// How it combines with the map.
    pub blend: Blend,
    /// The share of the view's height over which it fades away, from the top; `None` if it is even.
    pub reach: Option<f32>,
    /// How many of its own pixels the picture moves in a second, wrapping round.
    pub scroll: [f32; 2],
}

/// Something that stands upright on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landmark {
    /// What a game calls it; may be empty.
    pub name: String,
    /// What it leads to, in words that the game chooses; may be empty.
    pub link: String,
    /// What it shows, if anything.
    pub frames: Frames,
    /// Where it stands.
    pub at: [f32; 2],
    /// Pixels of the map for each logical pixel of its sprite.
    pub scale: f32,
    /// Whether it is mirrored, left to right.
    pub flip: bool,
}
