//! Which texels are on the GPU, and where.
//!
//! Each *piece* that a frame shows needs a *patch*: its texels at the size that is drawn. A *job* makes
//! the patch, and it lies on a *page*, a layer of the one texture array of its format. `frame` decides
//! which patches a frame needs, and `pages` finds them room.

mod array_size;
mod frame;
mod pages;
mod placement;
mod shelves;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::RangeInclusive;

pub use self::array_size::ArraySize;
use self::frame::Plan;
use self::pages::{Fit, Pages, Patch, State};
pub use self::pages::{Move, Place};
use super::Limits;
use super::catalog::{Catalog, PatchSpec};
use crate::pixels::job::Job;
use crate::{Error, Id, Result};

/// How many frames a [brief](Residency::prefetch_briefly) patch outlasts its last use.
const GRACE: u64 = 30;

/// What a back end has to do for a frame, in this order.
#[derive(Debug, Default)]
pub struct Changes {
    /// The pages that there are now, by [`SheetFormat`](crate::format::SheetFormat).
    pub sizes: [Option<ArraySize>; 2],
    /// Which of them are new. The old ones are not written to again.
    pub fresh: [bool; 2],
    /// What is copied from the old pages to the new.
    pub moves: Vec<Move>,
    /// Jobs that must [arrive](super::backend::arrive) before the frame is finished.
    pub urgent: Vec<Job>,
    /// Jobs that may arrive in any later frame.
    pub background: Vec<Job>,
}

/// How far background loading has come, in images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Those that are finished with.
    pub done: u32,
    /// Those, and the ones still to come.
    pub total: u32,
}

impl Progress {
    /// From 0 to 1; 1 if there is nothing to do.
    pub fn fraction(&self) -> f32 {
        if self.is_done() { 1.0 } else { self.done as f32 / self.total as f32 }
    }

    /// Whether nothing is left to load.
    pub fn is_done(&self) -> bool {
        self.done == self.total
    }
}

#[derive(Default)]
pub(super) struct Residency {
    pub pages: Pages,
    pub error: Option<Error>,
    plan: Plan,
    /// The patch that the job with each key makes.
    by_key: HashMap<u64, u32>,
    /// Each patch, after the serial number of its blob and the image that it shows.
    by_image: BTreeSet<(u32, Id, u32)>,
    /// The numbers of patches whose blobs are gone.
    vacant: Vec<u32>,
    /// What is to be prefetched, and what has been, but briefly.
    queue: VecDeque<(u32, Job)>,
    brief: Vec<u32>,
    /// The jobs that have not arrived, by key, each with its cost, or 0 if it is urgent; and their sum.
    under_way: HashMap<u64, u64>,
    backlog: u64,
    changes: Changes,
    /// Background jobs that are done with, and those for the screen that have had to be put off.
    done: u32,
    put_off: u32,
    /// The patches and bytes that have arrived since the last frame.
    uploaded: (u32, u64),
}

impl Residency {
    pub(super) fn new(limits: Limits) -> Self {
        Self { pages: Pages::new(limits), ..Self::default() }
    }

    pub(super) fn progress(&self) -> Progress {
        let pending = (self.queue.len() + self.under_way.len()) as u32 + self.put_off;
        Progress { done: self.done, total: self.done + pending }
    }

    pub(super) fn prefetch(&mut self, catalog: &mut Catalog, spec: PatchSpec) -> u32 {
        let id = self.patch_of(catalog, spec);
        let patch = &mut self.pages.patches[id as usize];
        patch.wanted_in = self.pages.frame;
        if patch.state == State::Absent && !self.under_way.contains_key(&patch.key) {
            patch.state = State::Queued;
            if self.progress().is_done() {
                self.done = 0;
            }
            self.queue.push_back((id, catalog.job(spec, &self.pages.limits)));
        }
        id
    }

    /// Prefetches a patch that is worth keeping only while it is asked for, such as a tile near a moving
    /// view. It leaves on its own, long before the budget would push it out.
    #[cfg(feature = "maps")]
    pub(super) fn prefetch_briefly(&mut self, catalog: &mut Catalog, spec: PatchSpec) {
        let id = self.prefetch(catalog, spec);
        if !std::mem::replace(&mut self.pages.patches[id as usize].is_brief, true) {
            self.brief.push(id);
        }
    }

    pub(super) fn cancel_prefetch(&mut self) {
        self.queue.iter().for_each(|&(id, _)| self.pages.patches[id as usize].unqueue());
        self.queue.clear();
    }

    /// Evicts the patches of some images, each given with the serial number of its blob.
    pub(super) fn release(&mut self, images: impl IntoIterator<Item = (u32, RangeInclusive<Id>)>) {
        for (serial, ids) in images {
            for &(.., id) in self.by_image.range((serial, *ids.start(), 0)..=(serial, *ids.end(), u32::MAX)) {
                self.pages.patches[id as usize].unqueue();
                self.pages.evict(id);
            }
        }
        self.queue.retain(|&(id, _)| self.pages.patches[id as usize].state == State::Queued);
        self.pages.may_shrink = true;
    }

    /// Releases all of a blob that is gone.
    pub(super) fn forget(&mut self, serial: u32) {
        self.release([(serial, 0..=Id::MAX)]);
        for (.., id) in self.by_image.extract_if((serial, 0, 0)..(serial + 1, 0, 0), |_| true) {
            self.by_key.remove(&std::mem::take(&mut self.pages.patches[id as usize]).key);
            self.vacant.push(id);
        }
    }

    pub(super) fn arrive(&mut self, key: u64, outcome: Result<()>) -> Option<Place> {
        let cost = self.under_way.remove(&key).unwrap_or(0);
        (self.backlog, self.done) = (self.backlog - cost, self.done + u32::from(cost > 0));
        let id = *self.by_key.get(&key)?;
        let patch = &mut self.pages.patches[id as usize];
        if matches!(patch.state, State::Ready | State::Failed) {
            return None;
        }
        if let Err(error) = outcome {
            patch.state = if error.is_transient() { State::Absent } else { State::Failed };
            self.pages.evict(id);
            // Its bytes may have been dropped since it started, along with a damaged neighbour's.
            if !matches!(error, Error::NotYet) {
                self.error.get_or_insert(error);
            }
            return None;
        }
        let place = patch.place?;
        patch.state = State::Ready;
        self.uploaded = (self.uploaded.0 + 1, self.uploaded.1 + patch.bytes());
        Some(place)
    }

    /// Has all that waits to be prefetched load now, between two frames.
    pub(super) fn plan_queue(&mut self, busy: u64) -> Changes {
        // The last frame may not have been rendered yet.
        self.pages.start(busy.max(1));
        self.prefetch_some(true);
        self.take_changes()
    }

    #[inline]
    fn patch_of(&mut self, catalog: &mut Catalog, spec: PatchSpec) -> u32 {
        catalog.lookup(spec).patch.checked_sub(1).unwrap_or_else(|| self.find_patch(catalog, spec))
    }

    #[cold]
    fn find_patch(&mut self, catalog: &mut Catalog, spec: PatchSpec) -> u32 {
        let (job, patches) = (catalog.job(spec, &self.pages.limits), &mut self.pages.patches);
        let key = job.key();
        let id = *self.by_key.entry(key).or_insert_with(|| {
            let id = self.vacant.pop().unwrap_or(patches.len() as u32);
            patches.resize(patches.len().max(id as usize + 1), Patch::default());
            patches[id as usize] =
                Patch { key, size: job.size, format: job.format, cost: job.cost(), ..Patch::default() };
            self.by_image.insert((job.serial, catalog.pieces[spec.piece as usize].image, id));
            id
        });
        catalog.lookup(spec).patch = id + 1;
        id
    }

    /// Hands out the job for a patch that has a place, unless that is done already.
    fn start(&mut self, id: u32, urgent: bool, job: impl FnOnce() -> Job) {
        let Patch { key, cost, .. } = self.pages.patches[id as usize];
        self.pages.patches[id as usize].unqueue();
        let before = self.under_way.get(&key).copied();
        let Some(job) = (before.is_none() || urgent && before != Some(0)).then(job) else { return };
        if self.must_wait(&job) {
            self.put_off += 1;
        } else if urgent {
            self.backlog -= self.under_way.insert(key, 0).unwrap_or(0);
            self.changes.urgent.push(job);
        } else {
            self.under_way.insert(key, cost);
            self.backlog += cost;
            self.changes.background.push(job);
        }
    }

    /// Whether the bytes of a job have yet to arrive.
    fn must_wait(&mut self, job: &Job) -> bool {
        let Some(error) = job.missing_bytes() else { return false };
        if !matches!(error, Error::NotYet) {
            self.error.get_or_insert(error);
        }
        true
    }

    /// Starts what waits to be prefetched: a frame's worth, or all if it is `urgent`. Says whether
    /// the pages have been laid out afresh for it.
    fn prefetch_some(&mut self, urgent: bool) -> bool {
        let (mut has_grown, mut waiting, mut awaited) = (false, Vec::new(), 0);
        while (urgent || self.backlog + awaited < self.pages.limits.upload_cap.max(1))
            && let Some((id, job)) = self.queue.pop_front()
        {
            let is_due = self.pages.patches[id as usize].state == State::Queued && self.pages.can_hold(id);
            if is_due && self.must_wait(&job) {
                awaited += job.cost();
                waiting.push((id, job));
                continue;
            }
            while is_due && self.pages.find_room(id, false) != Fit::Found && !self.pages.is_full {
                self.pages.lay_out(&[id], false);
                has_grown = true;
            }
            if is_due && self.pages.patches[id as usize].place.is_some() {
                self.start(id, urgent, || job);
            } else {
                self.pages.patches[id as usize].unqueue();
                self.done += 1;
            }
        }
        waiting.into_iter().rev().for_each(|job| self.queue.push_front(job));
        has_grown
    }

    /// Evicts the brief patches that have been idle.
    fn evict_idle(&mut self) {
        let (pages, had_any) = (&mut self.pages, !self.brief.is_empty());
        self.brief.retain(|&id| {
            let patch = &mut pages.patches[id as usize];
            let is_idle = patch.is_brief && patch.wanted_in + GRACE < pages.frame;
            patch.is_brief &= !is_idle;
            let stays = patch.is_brief;
            if is_idle {
                patch.unqueue();
                pages.evict(id);
            }
            stays
        });
        if had_any && self.brief.is_empty() {
            pages.may_shrink = true;
            pages.drop_empty();
        }
    }

    fn take_changes(&mut self) -> Changes {
        let (fresh, moves) = self.pages.take_moves();
        Changes { sizes: self.pages.sizes(), fresh, moves, ..std::mem::take(&mut self.changes) }
    }
}
