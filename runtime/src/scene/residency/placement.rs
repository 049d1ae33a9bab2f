//! Tells the shaders where the texels of a drawn piece are.

use super::{Pages, Place};
use crate::scene::catalog::{Catalog, PatchSpec};
use crate::scene::list::Placement;

impl Placement {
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
            flags: (Self::HALVED * bits(&shown.halvings.map(|count| count > 0)))
                | unpadded.map_or(0, |unpadded| Self::IN_BLOCKS | (Self::UNPADDED * bits(&unpadded))),
        })
    }
}
