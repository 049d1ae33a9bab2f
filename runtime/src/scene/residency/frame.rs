//! Each frame: what size the budget allows, what must be made now, what can wait, and what shows meanwhile.

use std::cmp::Reverse;

use super::{Changes, Fit, Residency, State};
use crate::Error;
use crate::scene::catalog::{Catalog, PatchSpec};
use crate::scene::list::{DrawnPiece, Placement};
use crate::scene::{List, Stats};

/// The share of the budget that a frame may count on; shelves waste some of the rest.
const FILL: f64 = 0.9;
/// Sizes rise again only with this much to spare, so that a screen near the limit does not flicker.
const RISE: f64 = 0.85;
/// Enough halvings to take any sprite to a few texels.
const MAX_STEPS: u8 = 14;

/// A patch that the frame lacks.
#[derive(Clone, Copy)]
struct Request {
    can_wait: bool,
    patch: u32,
    spec: PatchSpec,
}

#[derive(Default)]
pub(super) struct Plan {
    /// How often everything on screen is halved to fit the budget.
    steps: u8,
    /// The bytes at the sizes that were drawn, and at those planned.
    asked: u64,
    planned: u64,
    can_lower: bool,
    /// From the last frame that did not fit, although its bytes did: what it asked for, the budget, and the most
    /// bytes to plan for. When either of the first two is much different, this is forgotten.
    last_overflow: Option<[u64; 3]>,
    pass: u64,
    requests: Vec<Request>,
    has_met_too_large: bool,
}

impl Residency {
    pub(crate) fn plan(
        &mut self,
        catalog: &mut Catalog,
        pieces: &mut [DrawnPiece],
        sharp: bool,
        busy: u64,
    ) -> Changes {
        let was_idle = self.progress().is_done();
        self.evict_idle();
        self.pages.start(busy);
        self.choose_targets(catalog, pieces);
        self.provide(catalog, pieces, sharp);
        if self.prefetch_some(false) {
            self.provide(catalog, pieces, sharp);
        }
        if was_idle && !self.progress().is_done() {
            self.done = 0;
        }
        self.take_changes()
    }

    /// Tells each drawn piece where its texels are, and ends the frame.
    pub(crate) fn finish(&mut self, catalog: &mut Catalog, list: &mut List) -> Stats {
        let mut stats = Stats::default();
        for drawn in &list.pieces {
            let state = self.pages.patches[drawn.patch as usize].state;
            let ready = (state == State::Ready).then_some((drawn.target, drawn.patch));
            let placement = ready.or_else(|| self.substitute(catalog, drawn)).and_then(|(spec, patch)| {
                Placement::new(
                    catalog,
                    [drawn.asked, spec],
                    self.pages.patches[patch as usize].place?,
                    &self.pages,
                )
            });
            let rows: [_; 3] = bytemuck::cast(placement.unwrap_or_else(bytemuck::Zeroable::zeroed));
            list.rows[drawn.row as usize..][..3].copy_from_slice(&rows);
            stats.blank += u32::from(placement.is_none());
            stats.waiting += u32::from(placement.is_some() && !matches!(state, State::Ready | State::Failed));
            stats.lowered += u32::from(placement.is_some() && drawn.target != drawn.asked);
        }
        (stats.uploads, stats.upload_bytes) = std::mem::take(&mut self.uploaded);
        stats.gpu_bytes = self.pages.bytes();
        self.pages.finish();
        stats
    }

    /// Lowers everything on screen by as few steps as the budget allows.
    fn choose_targets(&mut self, catalog: &mut Catalog, pieces: &mut [DrawnPiece]) {
        let budget = self.pages.limits.budget;
        for steps in 0..=MAX_STEPS {
            self.aim(steps, catalog, pieces);
            let plan = &mut self.plan;
            if steps == 0 {
                plan.asked = plan.planned;
                plan.last_overflow
                    .take_if(|[then, of, _]| *of != budget || then.abs_diff(plan.asked) > *then / 3);
            }
            let room =
                (budget as f64 * FILL).min(plan.last_overflow.map_or(u64::MAX, |[.., most]| most) as f64);
            if !plan.can_lower || plan.planned as f64 <= room * if steps < plan.steps { RISE } else { 1.0 } {
                plan.steps = steps;
                return;
            }
        }
    }

    /// Sets the target of each drawn piece for so many steps, and adds up the bytes of those and their stand-ins.
    fn aim(&mut self, steps: u8, catalog: &mut Catalog, pieces: &mut [DrawnPiece]) {
        (self.plan.pass, self.plan.planned) = (self.plan.pass + 1, 0);
        self.plan.can_lower = false;
        for drawn in pieces {
            drawn.target = if steps == 0 { drawn.asked } else { catalog.lowered(drawn.asked, steps) };
            drawn.patch = self.patch_of(catalog, drawn.target);
            while !self.pages.can_hold(drawn.patch) && drawn.target.halvings.iter().all(|&count| count < 12) {
                self.report_too_large(drawn.patch);
                drawn.target.halvings = drawn.target.halvings.map(|count| count + 1);
                drawn.patch = self.patch_of(catalog, drawn.target);
            }
            self.count(drawn.patch);
            if catalog.pieces[drawn.target.piece as usize].streamed {
                let stand_in = catalog.stand_in(drawn.target);
                let stand_in = self.patch_of(catalog, stand_in);
                self.count(stand_in);
            }
            self.plan.can_lower = self.plan.can_lower
                || (steps < MAX_STEPS && catalog.texels(drawn.target).iter().any(|&side| side >= 2.0));
        }
    }

    #[inline]
    fn count(&mut self, id: u32) {
        let patch = &mut self.pages.patches[id as usize];
        if std::mem::replace(&mut patch.counted_in, self.plan.pass) != self.plan.pass {
            self.plan.planned += patch.bytes();
        }
    }

    #[cold]
    fn report_too_large(&mut self, id: u32) {
        if !std::mem::replace(&mut self.plan.has_met_too_large, true) {
            let ([width, height], most) = (self.pages.patches[id as usize].size, self.pages.limits.max_side);
            self.error.get_or_insert(Error::Device(format!(
                "an image of {width}x{height} is drawn blurred, since its textures end at {most}; \
                 request a larger `max_texture_dimension_2d`, or build with a smaller `page`"
            )));
        }
    }

    /// Finds room for what the frame lacks, and hands out the jobs. If there is none, the pages grow; then
    /// all but the targets is given up; and then the targets are lowered.
    fn provide(&mut self, catalog: &mut Catalog, pieces: &mut [DrawnPiece], sharp: bool) {
        let mut tries = 0;
        loop {
            self.list_requests(catalog, pieces, sharp);
            let mut fits = true;
            for request in &self.plan.requests {
                let room = self.pages.find_room(request.patch, true);
                fits &= room == Fit::Found || (room == Fit::Later && request.can_wait);
            }
            let is_hopeless =
                !self.plan.can_lower && (tries > 1 || self.plan.planned > self.pages.limits.budget);
            if fits || (self.pages.is_full && is_hopeless) {
                break;
            }
            tries += u32::from(self.pages.is_full);
            if tries > 2 {
                let (asked, budget) = (self.plan.asked, self.pages.limits.budget);
                self.plan.last_overflow = Some([asked, budget, self.plan.planned / 10 * 9]);
                self.choose_targets(catalog, pieces);
            }
            if tries > 1 {
                self.pages.keep_only(self.plan.pass);
                self.list_requests(catalog, pieces, sharp);
            }
            let due: Vec<u32> = self.plan.requests.iter().map(|request| request.patch).collect();
            self.pages.lay_out(&due, tries > 1);
        }
        let limits = self.pages.limits;
        for index in 0..self.plan.requests.len() {
            let Request { can_wait, patch, spec } = self.plan.requests[index];
            if self.pages.patches[patch as usize].place.is_some() {
                self.start(patch, !can_wait, || catalog.job(spec, &limits));
            } else {
                self.put_off += u32::from(can_wait);
            }
        }
    }

    /// Keeps what the frame shows, and lists what it lacks, in the order in which to find room.
    fn list_requests(&mut self, catalog: &mut Catalog, pieces: &[DrawnPiece], sharp: bool) {
        let (mut requests, mut urgent_cost) = (std::mem::take(&mut self.plan.requests), 0);
        requests.clear();
        for drawn in pieces {
            let target = *self.pages.keep(drawn.patch);
            if target.state == State::Ready {
                continue;
            }
            let has_substitute = self.substitute(catalog, drawn).is_some();
            // Art that does not stream is right in its first frame; at a new size, as far as a frame can.
            let is_slow = has_substitute && urgent_cost + target.cost > self.pages.limits.upload_cap;
            let can_wait = !sharp && (catalog.pieces[drawn.target.piece as usize].streamed || is_slow);
            if target.state != State::Failed {
                requests.push(Request { can_wait, patch: drawn.patch, spec: drawn.target });
                urgent_cost += if can_wait { 0 } else { target.cost };
            }
            if !has_substitute && (can_wait || target.state == State::Failed) {
                let spec = catalog.stand_in(drawn.target);
                let patch = self.patch_of(catalog, spec);
                if !matches!(self.pages.keep(patch).state, State::Ready | State::Failed) {
                    requests.push(Request { can_wait: false, patch, spec });
                }
            }
        }
        let patches = &self.pages.patches;
        requests
            .sort_unstable_by_key(|it| (it.can_wait, Reverse(patches[it.patch as usize].size[1]), it.patch));
        requests.dedup_by_key(|request| request.patch);

        // Two frames' worth keeps the threads busy, and little is wasted if the screen moves on.
        let (mut backlog, most, asked) =
            (self.backlog, self.pages.limits.upload_cap.max(1).saturating_mul(2), requests.len());
        requests.retain(|request| {
            let patch = &patches[request.patch as usize];
            let is_new = request.can_wait && !self.under_way.contains_key(&patch.key);
            let starts = !is_new || backlog < most;
            backlog += if is_new { patch.cost } else { 0 };
            starts
        });
        self.put_off = (asked - requests.len()) as u32;
        self.plan.requests = requests;
    }

    /// The resident patch that is nearest in size to a drawn piece's target, which is kept for this frame.
    fn substitute(&mut self, catalog: &mut Catalog, drawn: &DrawnPiece) -> Option<(PatchSpec, u32)> {
        let (own, tier) = (catalog.pieces[drawn.target.piece as usize].tier, *catalog.tier(drawn.target));
        let stand_in = catalog.stand_in(drawn.target);
        let (wanted, [across, down]) = (catalog.texels(drawn.target), drawn.target.halvings);
        let mut best: Option<(f32, PatchSpec, u32)> = None;
        let mut consider = |catalog: &Catalog, spec: PatchSpec| {
            let Some(id) = catalog.known_patch(spec) else { return };
            // Too fine is better than too coarse.
            let ratios = [0, 1].map(|i| catalog.texels(spec)[i] / wanted[i]);
            let distance = ratios.iter().map(|ratio| ratio.max(ratio.powi(-2))).product();
            if self.pages.patches[id as usize].state == State::Ready
                && best.is_none_or(|best| distance < best.0)
            {
                best = Some((distance, spec, id));
            }
        };
        consider(catalog, stand_in);
        for tier in own - u32::from(tier.finer)..=own + u32::from(tier.coarser) {
            let Some(piece) = catalog.substitute(drawn.asked.piece, tier) else { continue };
            // Art grows and shrinks evenly, or along one axis, as a card does that turns over.
            let sizes = (0..=across.max(down) + 3).flat_map(|n| [[n, n], [n, down], [across, n]]);
            sizes.for_each(|halvings| consider(catalog, PatchSpec { piece, halvings, ..drawn.asked }));
        }
        best.map(|(_, spec, id)| {
            self.pages.keep(id);
            (spec, id)
        })
    }
}
