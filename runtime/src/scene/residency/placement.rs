//! What the shaders are told about each piece that a frame uses.

use bytemuck::{Pod, Zeroable};

use super::{Pages, Place};
use crate::scene::Bounds;
use crate::scene::catalog::{Catalog, PatchSpec};

/// The flags of `common.wgsl`. The others come in a row: one for each axis, or for each side.
const IN_BLOCKS: u32 = 1;
const WHITE: u32 = 2;
const HALVED: u32 = 4;
const UNPADDED: u32 = 16;

/// Where the texels are that stand for one drawn piece. All zeros draws nothing.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Placement {
    /// The [domain](Catalog::domain) of the piece that was drawn. The rest is about the one that shows.
    domain: [[f32; 2]; 2],
    /// The texels of the whole sprite, and the window on them.
    texels: [f32; 2],
    start: [i16; 2],
    size: [u16; 2],
    /// Where that window lies on its page.
    at: [u16; 2],
    page: u32,
    page_size: [u16; 2],
    flags: u32,
}

impl Placement {
    pub(crate) const WHITE: Self = Self {
        domain: [Bounds::EVERYWHERE.min, Bounds::EVERYWHERE.max],
        texels: [1.0; 2],
        start: [0; 2],
        size: [1; 2],
        at: [0; 2],
        page: 0,
        page_size: [1; 2],
        flags: WHITE,
    };

    /// The piece `shown`, whose patch lies at `place`, standing for the piece `drawn`.
    #[inline]
    pub(super) fn new(
        catalog: &Catalog,
        [drawn, shown]: [PatchSpec; 2],
        place: Place,
        pages: &Pages,
    ) -> Option<Self> {
        let ((window, unpadded), domain) =
            (catalog.window(shown, &pages.limits), catalog.domain(drawn.piece));
        let border = unpadded.map_or([0; 4], |_| catalog.pieces[shown.piece as usize].border);
        let bits = |set: &[bool]| set.iter().rev().fold(0, |bits, &set| bits << 1 | u32::from(set));
        Some(Self {
            domain: [domain.min, domain.max],
            texels: catalog.texels(shown),
            start: window.start.map(|n| n as i16),
            size: [0, 1].map(|i| (window.end[i] - window.start[i]) as u16),
            at: [0, 1].map(|i| place.at[i] + u16::from(border[i])),
            page: place.page.into(),
            page_size: pages.sizes()[place.format as usize]?.page.map(|side| side as u16),
            flags: (HALVED * bits(&shown.halvings.map(|count| count > 0)))
                | unpadded.map_or(0, |unpadded| IN_BLOCKS | (UNPADDED * bits(&unpadded))),
        })
    }
}
