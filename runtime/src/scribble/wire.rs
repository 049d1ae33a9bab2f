//! The stored forms of these records; see [`crate::format::wire`].

use super::Sides;
use crate::format::wire::wire;

wire!(b"SCRB", "scribble", Scribble<'a> {
    name: &'a str,
    cells: [u16; 2],
    cell_size: Option<f32>,
    step_ms: u16,
    erase_ms: u16,
    strokes: (&'a str, u8),
    erase: (&'a str, u8),
    doors: Sides,
    schedules: &'a [u8],
});
