//! The texels that a piece takes on the GPU, and the job that makes them.
//!
//! The hardware filters across the edge of a piece, so its patch is a *window* on the tier that reaches
//! one texel further: into clear texels where it was trimmed, into the next piece where one joins it,
//! and round to the far side where the sprite repeats. Halving goes by the tier's grid, so neither
//! trimming nor cutting changes a texel.

use super::{Catalog, PatchSpec, Piece};
use crate::pixels::job::{Job, Part};
use crate::scene::Limits;

/// A rectangle of a tier, in texels after halving.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Window {
    pub start: [i32; 2],
    pub end: [i32; 2],
}

impl Piece {
    /// Its image, or only the part of that which it draws.
    #[inline]
    fn area(&self, only_drawn: bool) -> Window {
        let skipped = self.joined.map(|joined| i32::from(joined && only_drawn));
        Window {
            start: [0, 1].map(|i| i32::from(self.offset[i]) + skipped[i]),
            end: [0, 1].map(|i| i32::from(self.offset[i] + self.size[i]) - skipped[i + 2]),
        }
    }
}

impl Catalog {
    /// What is sampled of a piece; and, if it stays compressed, which sides lack the clear texel beyond them.
    #[inline]
    pub(crate) fn window(&self, spec: PatchSpec, limits: &Limits) -> (Window, Option<[bool; 4]>) {
        let (piece, tier) = (&self.pieces[spec.piece as usize], self.tier(spec).size.map(i32::from));
        let (image, mut window, mut wraps) = (piece.area(false), piece.area(true), false);
        for (i, side) in tier.into_iter().enumerate() {
            let up = |texels: i32| (texels + (1 << spec.halvings[i]) - 1) >> spec.halvings[i];
            let (start, end) = ((window.start[i] >> spec.halvings[i]) - 1, up(window.end[i]) + 1);
            wraps |= spec.repeat[i] && (start < 0 || end > side);
            (window.start[i], window.end[i]) =
                if spec.repeat[i] { (start, end) } else { (start.max(0), end.min(up(side))) };
        }
        if spec.halvings != [0; 2] {
            return (window, None);
        }
        if piece.format.is_in_blocks() && limits.samples[piece.format as usize] && !wraps {
            let [before, after] = [[window.start, image.start], [image.end, window.end]];
            return (
                image,
                Some([(before, 0), (before, 1), (after, 0), (after, 1)].map(|([a, b], i)| a[i] < b[i])),
            );
        }
        // An image as large as a texture can be has to do without.
        let fits = (0..2).all(|i| window.end[i] - window.start[i] <= limits.max_side as i32);
        (if fits { window } else { image }, None)
    }

    pub(crate) fn job(&self, spec: PatchSpec, limits: &Limits) -> Job {
        let (own, tier) = (&self.pieces[spec.piece as usize], self.tier(spec));
        let (source, (window, unpadded)) = (&self.sources[own.source as usize], self.window(spec, limits));
        let border = unpadded.map_or([0; 4], |_| own.border.map(i32::from));
        let side = tier.size.map(i32::from);
        let start = [0, 1].map(|i| window.start[i] << spec.halvings[i]);
        let end = [0, 1].map(|i| {
            (window.end[i] << spec.halvings[i]).min(if spec.repeat[i] { i32::MAX } else { side[i] })
        });

        // At full size a piece's own image has the texel beyond each join.
        let wraps = (0..2).any(|i| start[i] < 0 || end[i] > side[i]);
        let shared = wraps || (spec.halvings != [0; 2] && own.joined.contains(&true));
        let [across, down] = [0, 1].map(|i| start[i].div_euclid(side[i])..=(end[i] - 1).div_euclid(side[i]));
        let mut parts = Vec::new();
        for piece in if shared { tier.pieces() } else { spec.piece..spec.piece + 1 } {
            let piece = &self.pieces[piece as usize];
            let area = piece.area(shared);
            for copy in down.clone().flat_map(|y| across.clone().map(move |x| [x * side[0], y * side[1]])) {
                if (0..2).all(|i| area.start[i] + copy[i] < end[i] && start[i] < area.end[i] + copy[i]) {
                    parts.push(Part {
                        image: piece.image,
                        chunk: piece.chunk,
                        at: [0, 1].map(|i| i32::from(piece.offset[i]) + copy[i] - start[i]),
                        size: piece.size,
                        skipped: piece.joined.map(|joined| joined && shared),
                    });
                }
            }
        }
        Job {
            blob: source.blob.clone(),
            serial: source.serial,
            parts,
            size: [0, 1].map(|i| (window.end[i] - window.start[i] + border[i] + border[i + 2]) as u16),
            halvings: spec.halvings,
            extent: [0, 1].map(|i| (end[i] - start[i]) as u32),
            format: unpadded.map(|_| own.format).unwrap_or_default(),
        }
    }
}
