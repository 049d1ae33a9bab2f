//! What a mask, outlines or a painting in a map come down to.

use deckle_runtime::format::Grid;
use deckle_runtime::paint::Bits;

#[derive(Clone)]
pub struct Shape {
    pub grid: Grid,
    pub bits: Bits,
    pub entrances: Option<Bits>,
    pub seed: u32,
    pub smooth: bool,
    pub layer: i32,
}
