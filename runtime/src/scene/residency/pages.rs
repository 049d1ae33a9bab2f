//! Room for patches. They come and go on the shelves of the pages that there are. When that is not
//! enough, all are laid out afresh on new pages and copied there, which is how pages grow, shrink, and
//! lose their gaps.

use std::cmp::Reverse;

use super::Limits;
use super::array_size::ArraySize;
use super::shelves::Shelves;
use crate::format::SheetFormat;

/// The first pages are no smaller, so that tiny images do not have them grow again and again.
const LEAST_BYTES: u64 = 1 << 20;

/// The top left corner of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The format of its page.
    pub format: SheetFormat,
    /// Which page.
    pub page: u16,
    /// Where on it.
    pub at: [u16; 2],
}

impl Place {
    fn free(self, pages: &mut [Shelves]) {
        pages[usize::from(self.page)].free(self.at.map(u32::from));
    }
}

/// A patch that is copied to a new page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// Where it lies on the old pages.
    pub from: Place,
    /// Where it goes.
    pub to: Place,
    /// Its width and height.
    pub size: [u32; 2],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    /// It may have a place, and its job may be under way.
    #[default]
    Absent,
    /// Waiting to be prefetched.
    Queued,
    Ready,
    /// Damaged, and reported.
    Failed,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    /// The key and cost of its job.
    pub key: u64,
    pub cost: u64,
    pub size: [u16; 2],
    pub format: SheetFormat,
    pub state: State,
    pub place: Option<Place>,
    pub is_brief: bool,
    /// The last frame that needed it on screen, and the last that asked for it in any way.
    pub drawn_in: u64,
    pub wanted_in: u64,
    /// The last pass of a plan that counted it.
    pub counted_in: u64,
}

impl Patch {
    fn size(&self) -> [u32; 2] {
        self.size.map(u32::from)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.format.bytes(self.size())
    }

    pub(super) fn unqueue(&mut self) {
        if self.state == State::Queued {
            self.state = State::Absent;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Found,
    /// There may be some once the GPU has drawn the last frames.
    Later,
    None,
}

/// The pages of one format.
#[derive(Default)]
struct Array {
    size: Option<ArraySize>,
    pages: Vec<Shelves>,
    /// How many patches lie on them.
    count: u32,
    /// If the back end has yet to make them: the patches that were ready on the last, and where.
    before: Option<Vec<(u32, Place)>>,
    /// Its patches, most recently wanted first; listed when a frame first needs room.
    victims: Vec<u32>,
    has_victims: bool,
    /// Whether one has been spared for a frame that is still on the GPU.
    has_spared: bool,
    /// The places of evicted patches that such a frame still shows, each with the number of that frame.
    leaving: Vec<(u64, Place)>,
}

#[derive(Default)]
pub(crate) struct Pages {
    pub(super) patches: Vec<Patch>,
    arrays: [Array; 2],
    pub limits: Limits,
    pub(super) frame: u64,
    /// How many frames before this one may still be read by the GPU.
    busy: u64,
    /// Whether the pages are as large as they can get.
    pub(super) is_full: bool,
    /// Whether much may have left them for good.
    pub(super) may_shrink: bool,
}

impl Pages {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, frame: 1, ..Self::default() }
    }

    pub(crate) fn sizes(&self) -> [Option<ArraySize>; 2] {
        self.arrays.each_ref().map(|array| array.size)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.sizes().iter().flatten().map(ArraySize::bytes).sum()
    }

    pub(crate) fn set_budget(&mut self, bytes: u64) {
        self.is_full &= bytes == self.limits.budget;
        self.limits.budget = bytes;
        if self.bytes() > bytes {
            (0..self.patches.len() as u32).for_each(|id| self.evict(id));
        }
    }

    /// Gives up the pages of each format that has nothing on them.
    pub(crate) fn drop_empty(&mut self) {
        for array in self.arrays.iter_mut().filter(|array| array.count == 0 && array.size.is_some()) {
            (*array, self.is_full) = (Array::default(), false);
        }
    }

    /// Begins the changes for a frame, and gives back memory that is no longer needed.
    pub(super) fn start(&mut self, busy: u64) {
        self.busy = busy;
        for Array { pages, leaving, has_victims, has_spared, .. } in &mut self.arrays {
            for (_, place) in leaving.extract_if(.., |(drawn_in, _)| *drawn_in + busy < self.frame) {
                place.free(pages);
            }
            (*has_victims, *has_spared) = (false, !leaving.is_empty());
        }
        if std::mem::take(&mut self.may_shrink) {
            let held: u64 = self.patches.iter().filter(|patch| patch.place.is_some()).map(Patch::bytes).sum();
            if held.max(LEAST_BYTES) * 3 < self.bytes() {
                self.arrays.iter_mut().for_each(|array| array.size = None);
                self.lay_out(&[], true);
            }
        }
    }

    /// Ends a frame, which the GPU may read from now on.
    pub(super) fn finish(&mut self) {
        (self.frame, self.busy) = (self.frame + 1, self.busy + 1);
    }

    /// Keeps a patch for this frame.
    #[inline]
    pub(super) fn keep(&mut self, id: u32) -> &Patch {
        let patch = &mut self.patches[id as usize];
        (patch.drawn_in, patch.wanted_in) = (self.frame, self.frame);
        patch
    }

    /// Whether a page can be as large as a patch.
    #[inline]
    pub(super) fn can_hold(&self, id: u32) -> bool {
        self.patches[id as usize].size().iter().all(|&side| side <= self.limits.max_side)
    }

    pub(super) fn evict(&mut self, id: u32) {
        let patch = &mut self.patches[id as usize];
        let Some(place) = patch.place.take() else { return };
        if patch.state == State::Ready {
            patch.state = State::Absent;
        }
        let array = &mut self.arrays[place.format as usize];
        if patch.drawn_in > 0 && patch.drawn_in + self.busy >= self.frame {
            array.leaving.push((patch.drawn_in, place));
        } else {
            place.free(&mut array.pages);
        }
        array.count -= 1;
    }

    /// Evicts all that a pass of the plan has not counted. The rest must be [laid out](Self::lay_out) next.
    pub(super) fn keep_only(&mut self, pass: u64) {
        for id in 0..self.patches.len() {
            if self.patches[id].counted_in != pass {
                self.patches[id].drawn_in = 0;
                self.evict(id as u32);
            }
        }
    }

    /// Gives a patch a place on the pages that there are. If they cannot grow, that evicts what has not
    /// been wanted for longest: for a patch that is `on_screen`, even what this frame prefetches.
    pub(super) fn find_room(&mut self, id: u32, on_screen: bool) -> Fit {
        if self.patches[id as usize].place.is_some() || self.put(id, None) {
            return Fit::Found;
        }
        if !self.is_full {
            return Fit::None;
        }
        let format = self.patches[id as usize].format as usize;
        let (array, patches) = (&mut self.arrays[format], &self.patches);
        if !std::mem::replace(&mut array.has_victims, true) {
            let lies_here =
                |id: &u32| patches[*id as usize].place.is_some_and(|at| at.format as usize == format);
            array.victims.clear();
            array.victims.extend((0..patches.len() as u32).filter(lies_here));
            array.victims.sort_unstable_by_key(|&id| Reverse((patches[id as usize].wanted_in, id)));
        }
        while let Some(victim) = self.arrays[format].victims.pop() {
            let Patch { place: Some(place), drawn_in, wanted_in, .. } = self.patches[victim as usize] else {
                continue;
            };
            if drawn_in > 0 && drawn_in + self.busy >= self.frame {
                self.arrays[format].has_spared |= drawn_in < self.frame;
            } else if on_screen || wanted_in < self.frame {
                self.evict(victim);
                if self.put(id, Some(place.page)) {
                    return Fit::Found;
                }
            }
        }
        if self.arrays[format].has_spared { Fit::Later } else { Fit::None }
    }

    /// Lays the patches out on new pages, as large as is called for and the budget allows, with those
    /// that are `due` among them. What this frame needs comes first, and what is left over is evicted.
    /// A format that has room to spare stays as it is, unless `all` are to be moved.
    pub(super) fn lay_out(&mut self, due: &[u32], all: bool) {
        let mut is_short = [false; 2];
        for patch in due.iter().map(|&id| &self.patches[id as usize]) {
            is_short[patch.format as usize] |= patch.place.is_none();
        }
        for (format, size) in self.resize(is_short).into_iter().enumerate() {
            if !all && !is_short[format] && size == self.arrays[format].size {
                continue;
            }
            let of_format = |id: &u32| self.patches[*id as usize].format as usize == format;
            let placed =
                (0..self.patches.len() as u32).filter(|&id| self.patches[id as usize].place.is_some());
            let mut order: Vec<u32> = placed.chain(due.iter().copied()).filter(of_format).collect();
            order.sort_unstable_by_key(|&id| {
                let patch = &self.patches[id as usize];
                (patch.drawn_in != self.frame, Reverse(patch.size[1]), id)
            });
            order.dedup();

            let ready = order.iter().filter(|&&id| self.patches[id as usize].state == State::Ready);
            let ready = ready.filter_map(|&id| Some((id, self.patches[id as usize].place?)));
            let before = self.arrays[format].before.take().or_else(|| Some(ready.collect()));
            let pages = size.iter().flat_map(|size| (0..size.pages).map(|_| Shelves::new(size.page)));
            self.arrays[format] = Array { size, pages: pages.collect(), before, ..Array::default() };
            let can_move = !SheetFormat::ALL[format].is_in_blocks() || self.limits.moves_blocks;
            for id in order {
                let patch = &mut self.patches[id as usize];
                let stays = can_move || patch.drawn_in == self.frame || due.contains(&id);
                patch.place = None;
                let is_moved = stays && self.put(id, None) && can_move;
                if !is_moved && self.patches[id as usize].state == State::Ready {
                    self.patches[id as usize].state = State::Absent;
                }
            }
        }
    }

    /// Which formats have new pages since the last call, and what goes there from the old.
    pub(super) fn take_moves(&mut self) -> ([bool; 2], Vec<Move>) {
        let before = self.arrays.each_mut().map(|array| array.before.take());
        let moved = |&(id, from): &(u32, Place)| {
            let patch = &self.patches[id as usize];
            Some(Move { from, to: patch.place.filter(|_| patch.state == State::Ready)?, size: patch.size() })
        };
        let moves = before.iter().flatten().flatten().filter_map(moved).collect();
        (before.each_ref().map(Option::is_some), moves)
    }

    /// Puts a patch where there is a gap: on one `page`, or on any.
    fn put(&mut self, id: u32, page: Option<u16>) -> bool {
        let patch = &mut self.patches[id as usize];
        let (format, size) = (patch.format, patch.size());
        let array = &mut self.arrays[format as usize];
        let pages = page.map_or(0..array.pages.len() as u16, |page| page..page + 1);
        let ways = [Shelves::place_on_shelf, Shelves::place_on_new_shelf, Shelves::place_on_any_shelf];
        let mut tries = ways.into_iter().flat_map(|way| pages.clone().map(move |page| (way, page)));
        patch.place = tries.find_map(|(way, page)| {
            Some(Place {
                format,
                page,
                at: way(&mut array.pages[usize::from(page)], size)?.map(|n| n as u16),
            })
        });
        array.count += u32::from(patch.place.is_some());
        patch.place.is_some()
    }

    /// Divides the budget between the formats. Those that are short of room grow by half, while they can,
    /// unless they are mostly gaps, which laying them out again closes.
    fn resize(&mut self, is_short: [bool; 2]) -> [Option<ArraySize>; 2] {
        // By format: the bytes and the largest sides of what this frame needs, and of all that is known.
        let (mut needed, mut known) = ([(0, [0; 2]); 2], [(0, [0; 2]); 2]);
        for (patch, id) in self.patches.iter().zip(0..) {
            let (format, is_needed) = (patch.format as usize, patch.drawn_in == self.frame);
            let is_known = is_needed || patch.place.is_some() || patch.state == State::Queued;
            for (sum, counts) in [(&mut needed[format], is_needed), (&mut known[format], is_known)] {
                if counts && self.can_hold(id) {
                    *sum = (sum.0 + patch.bytes(), [0, 1].map(|i| patch.size()[i].max(sum.1[i])));
                }
            }
        }
        let (now, budget) = (self.sizes(), self.limits.budget);
        let held = now.map(|size| size.map_or(0, |size| size.bytes()));
        let is_gappy = |i: usize| self.arrays[i].before.is_none() && known[i].0 * 2 < held[i];
        let is_short = [0, 1].map(|i| is_short[i] && !is_gappy(i));
        let wanted = [0, 1].map(|i| match known[i] {
            (0, _) => 0,
            _ if !is_short[i] && held[i] > 0 => held[i],
            (bytes, largest) => {
                let least = held[i] + SheetFormat::ALL[i].bytes(largest) * u64::from(self.limits.pages[0]);
                (bytes / 3 * 4).max(held[i] / 2 * 3).max(least).max(LEAST_BYTES)
            }
        });
        // What would be left over too small to use is taken now.
        let takes_all = (wanted[0] + wanted[1]) / 4 * 5 > budget;
        let weights = [0, 1].map(|i| u128::from(8 * needed[i].0 + known[i].0));
        let sizes = [0, 1].map(|i| {
            if !takes_all && wanted[i] == held[i] {
                return now[i];
            }
            let share = (u128::from(budget) * weights[i] / (weights[0] + weights[1]).max(1)) as u64;
            let within = |largest| {
                ArraySize::within(
                    if takes_all { share } else { wanted[i] },
                    SheetFormat::ALL[i],
                    largest,
                    &self.limits,
                )
            };
            within(known[i].1).or_else(|| within(needed[i].1))
        });
        let is_stuck = |i: usize| is_short[i] && sizes[i].is_none_or(|size| size.bytes() <= held[i]);
        self.is_full = takes_all || is_stuck(0) || is_stuck(1);
        sizes
    }
}
