//! The stored forms of these records; see [`crate::format::wire`].

use super::{Collision, Landmark, Layer, Mist, Perspective, Row};
use crate::format::wire::wire;

wire!(b"MAPS", "map", Map {
    name: String,
    size: [u32; 2],
    perspective: Perspective,
    rows: Vec<Row>,
    background: [u8; 4],
    layers: Vec<Layer>,
    mist: Vec<Mist>,
    letterbox: [u32; 2],
    start: [f32; 2],
    landmarks: Vec<Landmark>,
    collision: Option<Collision>,
});
