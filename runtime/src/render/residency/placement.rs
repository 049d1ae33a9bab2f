//! What the shader is told about each piece that a frame uses.

use bytemuck::{Pod, Zeroable};

use super::banks::{BANKS, Place, halved};
use crate::render::catalog::Catalog;

/// Where the pixels are that stand for one use. All zeros draws nothing.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Placement {
    /// The [domain](Catalog::domain) of the piece that was drawn. The rest is about the piece that shows.
    domain: [f32; 4],
    tier_size: [u16; 2],
    offset: [u16; 2],
    size: [u16; 2],
    origin: [u16; 2],
    layer: u16,
    bank: u16,
    joined: [u8; 4],
    /// Rounds the size up to the shader's alignment.
    spare: [u32; 2],
}

impl Placement {
    /// The shader gives white for a bank that does not exist.
    pub(super) fn white(catalog: &Catalog) -> Self {
        Self::new(
            catalog,
            Catalog::WHITE_PIECE,
            Catalog::WHITE_PIECE,
            Place { bank: BANKS as u8, ..Place::default() },
        )
    }

    /// The piece `shown`, whose image starts at `place`, standing for the piece `drawn`.
    #[inline(always)]
    pub(super) fn new(catalog: &Catalog, drawn: u32, shown: u32, place: Place) -> Self {
        let piece = &catalog.pieces[shown as usize];
        let shrunk = |size: [u16; 2]| halved(size.map(u32::from), place.halvings).map(|side| side as u16);
        Self {
            domain: catalog.domain(drawn).to_array(),
            tier_size: shrunk(catalog.tiers[piece.tier as usize].size),
            offset: piece.offset.map(|n| n >> place.halvings),
            size: shrunk(piece.size),
            origin: place.at,
            layer: place.layer,
            bank: place.bank.into(),
            joined: piece.joined.map(u8::from),
            spare: [0; 2],
        }
    }
}
