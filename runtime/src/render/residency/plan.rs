//! Chooses tiers that fit: lowers every sprite on screen by as few tiers as the pages allow.
//! When tiers run out, images that have no stand-in are halved as they load.

use super::cache::Cache;
use crate::render::catalog::Catalog;

/// The share of the pages that a frame may count on; shelves waste some of the rest.
const FILL: f64 = 0.9;
/// Tiers rise again only with this much to spare, so that a screen near the limit does not flicker.
const RISE: f64 = 0.85;
/// Crowding this many frames after a fresh layout shows that the frame does not fit, however it is laid out.
const SETTLING_FRAMES: u64 = 60;

/// The most that images without a lower tier are halved.
const MAX_HALVINGS: u8 = 5;

/// A use whose image is not simply there.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub use_number: u32,
    /// The piece that was drawn.
    pub drawn: u32,
    /// The piece that it should get.
    pub target: u32,
}

/// What is known from the last time that the pages had no room for a frame.
#[derive(Clone, Copy)]
struct Crowding {
    repacked_in: u64,
    /// What the screen asked for then, and the limit. When either is much different, this is forgotten.
    asked: u64,
    limit: u64,
    /// The most bytes to plan for.
    ceiling: u64,
    /// Whether the last fresh layout was for a frame with nothing left to lower.
    hopeless: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    /// How many steps everything is lowered by: tiers first, then halvings.
    bias: u8,
    /// The bytes at the tiers that were drawn, and at those planned.
    asked: u64,
    planned: u64,
    can_lower: bool,
    crowding: Option<Crowding>,
    pass: u32,
}

impl Plan {
    /// Sets the target of each need, and the cache's demand.
    pub(super) fn choose(&mut self, needs: &mut [Need], catalog: &mut Catalog, cache: &mut Cache) {
        let limit = cache.banks.page_limit;
        let mut halvings = 0;
        for bias in 0..=u8::MAX {
            let has_tiers = self.aim(bias, halvings, needs, catalog, cache);
            if bias == 0 {
                let asked = self.planned;
                self.asked = asked;
                self.crowding
                    .take_if(|then| then.limit != limit || then.asked.abs_diff(asked) > then.asked / 3);
            }
            let room = (limit as f64 * FILL).min(self.crowding.map_or(u64::MAX, |then| then.ceiling) as f64);
            if !self.can_lower || self.planned as f64 <= room * if bias < self.bias { RISE } else { 1.0 } {
                self.bias = bias;
                return cache.set_halvings(halvings);
            }
            halvings += u8::from(!has_tiers);
        }
    }

    /// Takes note that the plan found no room. Says whether laying the pages out afresh can help.
    pub(super) fn crowded(&mut self, frame: u64, limit: u64) -> bool {
        let (asked, hopeless) = (self.asked, !self.can_lower);
        let ceiling = match self.crowding {
            Some(then) if hopeless && then.hopeless => return false,
            Some(then) if frame - then.repacked_in < SETTLING_FRAMES => self.planned / 10 * 9,
            Some(then) => then.ceiling,
            None => u64::MAX,
        };
        // A frame that fits with room to spare was only hindered by what earlier ones left.
        let hopeless = hopeless && (self.planned > limit / 2 || ceiling != u64::MAX);
        self.crowding = Some(Crowding { repacked_in: frame, asked, limit, ceiling, hopeless });
        true
    }

    /// Plans for one step, and says whether there are lower tiers still.
    fn aim(
        &mut self,
        bias: u8,
        halvings: u8,
        needs: &mut [Need],
        catalog: &mut Catalog,
        cache: &mut Cache,
    ) -> bool {
        self.pass = self.pass.wrapping_add(1);
        let (mut has_tiers, mut can_halve) = (false, false);
        cache.demand = Default::default();
        for need in needs {
            let tier = catalog.pieces[need.drawn as usize].tier;
            let last = tier + u32::from(catalog.tiers[tier as usize].coarser);
            let substitute = |tier| catalog.substitute(need.drawn, tier);
            need.target =
                ((tier + u32::from(bias)).min(last)..=last).find_map(substitute).unwrap_or(need.drawn);
            has_tiers |= tier + u32::from(bias) < last;

            let stand_in = substitute(last).filter(|&piece| catalog.pieces[piece as usize].streamed);
            for piece in [need.target].into_iter().chain(stand_in) {
                let piece = &mut catalog.pieces[piece as usize];
                if std::mem::replace(&mut piece.counted, self.pass) != self.pass {
                    can_halve |= !piece.streamed && halvings < MAX_HALVINGS;
                    let (format, halvings) =
                        cache.banks.shrunk(piece.bc7, if piece.streamed { 0 } else { halvings });
                    cache.demand[format as usize].add(format, piece.area(halvings));
                }
            }
        }
        self.planned = cache.demand.iter().map(|demand| demand.bytes).sum();
        self.can_lower = has_tiers || can_halve;
        has_tiers
    }
}
