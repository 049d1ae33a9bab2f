//! What the shader is told about each piece that a frame uses.

use bytemuck::{Pod, Zeroable};

use super::banks::{BANKS, Place};
use super::cache::Unit;
use crate::render::catalog::Catalog;

/// Where the pixels are that stand for one use. All zeros draws nothing.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Placement {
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
    /// The piece `shown`, which `unit` holds, in the place of the piece `drawn`.
    #[inline]
    pub(super) fn new(catalog: &Catalog, drawn: u32, shown: u32, unit: &Unit) -> Self {
        let at = [0, 1].map(|i| unit.place.at[i] + u16::from(unit.inset[i]));
        Self::at(catalog, drawn, shown, Place { at, ..unit.place })
    }

    /// The shader gives white for a bank that does not exist.
    pub(super) fn white(catalog: &Catalog) -> Self {
        Self::at(
            catalog,
            Catalog::WHITE_PIECE,
            Catalog::WHITE_PIECE,
            Place { bank: BANKS as u8, ..Place::default() },
        )
    }

    #[inline]
    fn at(catalog: &Catalog, drawn: u32, shown: u32, place: Place) -> Self {
        let piece = &catalog.pieces[shown as usize];
        Self {
            domain: catalog.domain(drawn).to_array(),
            tier_size: catalog.tiers[piece.tier as usize].size,
            offset: piece.offset,
            size: piece.size,
            origin: place.at,
            layer: place.layer,
            bank: place.bank.into(),
            joined: piece.joined.map(u8::from),
            spare: [0; 2],
        }
    }
}
