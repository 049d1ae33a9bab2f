//! Each frame: what must be decoded now, what can wait, and what shows meanwhile.

use std::cmp::Reverse;

use bytemuck::Zeroable;

use super::banks::{Banks, Place};
use super::cache::{Cache, State, Time};
use super::loader::{Job, Loader};
use super::loans::Loans;
use super::placement::Placement;
use super::plan::{Need, Plan};
use super::source::{BlobId, ImageKey, Slot};
use crate::format::{Image, Sheet};
use crate::render::catalog::Catalog;
use crate::render::{Options, Stats};
use crate::{Error, Id, Result, pixels};

/// How often one frame may lay the pages out afresh, each time planning for less.
const MAX_REPACKS: usize = 8;

/// Whether a frame waits for streamed tiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    None,
    UntilSharp,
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

pub(crate) struct Streamer {
    pub cache: Cache,
    loader: Loader,
    plan: Plan,
    loans: Loans,
    frame: u64,
    placements: Vec<Placement>,
    /// Where the image of each use lay at the start of the frame.
    origins: Vec<Option<Place>>,
    /// The frame's uses of loose images, and of shared sheets that were not there at its start.
    loose: Vec<Need>,
    on_sheets: Vec<Need>,
    /// Whether each can wait, its height and its image: sorted, the order in which to find room.
    requests: Vec<(bool, Reverse<u16>, ImageKey)>,
    rushed: Vec<Job>,
    background: Vec<Job>,
    /// Images on screen whose loading has had to be put off.
    put_off: u32,
    done: u32,
}

impl Streamer {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: &Options) -> Self {
        let cache = Cache::new(device, options.budget);
        Self {
            loader: Loader::new(device, queue, cache.banks.bc7, options.upload_cap),
            cache,
            plan: Plan::default(),
            loans: Loans::default(),
            frame: 1,
            placements: Vec::new(),
            origins: Vec::new(),
            loose: Vec::new(),
            on_sheets: Vec::new(),
            requests: Vec::new(),
            rushed: Vec::new(),
            background: Vec::new(),
            put_off: 0,
            done: 0,
        }
    }

    pub(crate) fn banks(&self) -> &Banks {
        &self.cache.banks
    }

    pub(crate) fn placements(&self) -> &[Placement] {
        &self.placements
    }

    pub(crate) fn take_error(&mut self) -> Result<()> {
        self.loader.error.take().map_or(Ok(()), Err)
    }

    pub(crate) fn progress(&self) -> Progress {
        let pending = self.cache.queue.len() as u32 + self.loader.images_in_flight() + self.put_off;
        Progress { done: self.done, total: self.done + pending }
    }

    pub(crate) fn prefetch(&mut self, image: ImageKey) {
        if self.cache.touch(image, self.prefetch_time()).is_none() && self.cache.slot(image) == Slot::Absent {
            self.restart_progress_if_idle();
            self.cache.set_slot(image, Slot::Queued);
            self.cache.queue.push_back(image);
        }
    }

    /// Prefetches an image that is to be evicted as soon as it is neither drawn nor borrowed.
    pub(crate) fn borrow(&mut self, image: ImageKey) {
        self.loans.add(image, &self.cache);
        self.prefetch(image);
    }

    pub(crate) fn prefetch_shared(&mut self, blob: BlobId) -> Result<()> {
        self.shared_images(blob)?.into_iter().for_each(|image| self.prefetch(image));
        Ok(())
    }

    pub(crate) fn load_shared(&mut self, blob: BlobId) -> Result<()> {
        self.cache.start_frame();
        for image in self.shared_images(blob)? {
            // As of the last frame, so that its images stay: it may not have been rendered yet.
            self.request(image, State::Rushed, self.last_draw_time());
        }
        self.loader.finish(&mut self.rushed, &mut self.cache);
        self.take_error()
    }

    /// Gives each of a frame's `uses` a placement, loading what it has to. `unbind` is called when
    /// banks have been dropped, and must let go of them.
    pub(crate) fn resolve(
        &mut self,
        catalog: &mut Catalog,
        uses: &[u32],
        patience: Patience,
        mut unbind: impl FnMut(&Banks),
    ) -> Stats {
        self.cache.start_frame();
        self.restart_progress_if_idle();
        let last_frame = self.last_draw_time();
        self.done += self.loader.collect(&mut self.cache, last_frame);
        self.place_resident(catalog, uses);
        for repacks in 0..=MAX_REPACKS {
            self.plan.choose(&mut self.loose, catalog, &mut self.cache);
            let fits = self.request_loose(catalog, patience);
            if fits || repacks == MAX_REPACKS {
                break;
            }
            // All that the frame does not use has been evicted. Banks that are now empty may make
            // room in another shape or format; failing that, everything has to move.
            if repacks > 0 || !self.cache.banks.remove_empty() {
                if !self.plan.crowded(self.frame, self.cache.banks.page_limit) {
                    break;
                }
                self.cache.repack();
            }
            unbind(&self.cache.banks);
        }
        self.start_prefetching();
        self.loader.finish(&mut self.rushed, &mut self.cache);
        let mut stats = self.place_the_rest(catalog);
        self.loans.recall(&mut self.cache, self.frame);
        // Last, so that the threads that this wakes do not hold this one up.
        self.loader.spawn(&mut self.background);

        (stats.uploads, stats.upload_bytes) = std::mem::take(&mut self.loader.uploaded);
        stats.gpu_bytes = self.cache.banks.bytes();
        self.frame += 1;
        stats
    }

    fn prefetch_time(&self) -> Time {
        Time { frame: self.frame, drawn: false }
    }

    fn draw_time(&self) -> Time {
        Time { frame: self.frame, drawn: true }
    }

    fn last_draw_time(&self) -> Time {
        Time { frame: self.frame - 1, drawn: true }
    }

    fn restart_progress_if_idle(&mut self) {
        if self.progress().is_done() {
            self.done = 0;
        }
    }

    /// Places the uses of resident shared sheets, starts on the sheets that are not, and lists the rest.
    fn place_resident(&mut self, catalog: &Catalog, uses: &[u32]) {
        self.placements.clear();
        self.loose.clear();
        self.on_sheets.clear();
        // In a loop of their own these scattered reads overlap, which halves their time.
        let mut origins = std::mem::take(&mut self.origins);
        origins.clear();
        origins.extend(
            uses.iter().map(|&piece| Some(self.cache.ready(catalog.pieces[piece as usize].image)?.origin())),
        );
        for ((&drawn, origin), use_number) in uses.iter().zip(&origins).zip(0..) {
            let (piece, need) = (&catalog.pieces[drawn as usize], Need { use_number, drawn, target: drawn });
            let mut placement = Placement::zeroed();
            if drawn == Catalog::WHITE_PIECE {
                placement = Placement::white(catalog);
            } else if piece.streamed || !self.cache.sources[piece.image.source as usize].whole {
                self.loose.push(need);
            } else if let Some(origin) = *origin {
                placement = Placement::new(catalog, drawn, drawn, origin);
            } else {
                self.on_sheets.push(need);
                if let Err(error) = self.request_sheet_of(piece.image) {
                    self.loader.error.get_or_insert(error);
                }
            }
            self.placements.push(placement);
        }
        self.origins = origins;
    }

    fn request_sheet_of(&mut self, image: ImageKey) -> Result<()> {
        self.request(image, State::Rushed, Time::default());
        let source = &mut self.cache.sources[image.source as usize];
        let sheet = source.blob.get::<Image>(image.id)?.sheet;
        if !std::mem::replace(&mut source.sheets[sheet as usize].loaded, true) {
            for id in source.blob.get::<Sheet>(sheet)?.images {
                self.request(ImageKey { id, ..image }, State::Rushed, Time::default());
            }
        }
        Ok(())
    }

    /// Keeps what the frame's loose uses show, and asks for what they lack. Says whether all found room.
    fn request_loose(&mut self, catalog: &Catalog, patience: Patience) -> bool {
        let time = self.draw_time();
        self.requests.clear();
        for need in &self.loose {
            let mut ask = |piece: u32, can_wait| {
                let piece = &catalog.pieces[piece as usize];
                self.requests.push((can_wait, Reverse(piece.size[1]), piece.image));
            };
            let target = &catalog.pieces[need.target as usize];
            if self.cache.touch(target.image, time).is_some_and(|unit| unit.state == State::Ready) {
                continue;
            }
            let can_wait = target.streamed && patience == Patience::None;
            ask(need.target, can_wait);
            if can_wait && best_resident(&mut self.cache, catalog, need, time).is_none() {
                let smallest = target.tier + u32::from(catalog.tiers[target.tier as usize].coarser);
                let stand_in = catalog.substitute(need.drawn, smallest).unwrap_or(need.target);
                self.cache.touch(catalog.pieces[stand_in as usize].image, time);
                ask(stand_in, false);
            }
        }
        self.requests.sort_unstable();
        self.done += self.loader.cancel(&mut self.cache, time);

        let mut fits = true;
        self.put_off = 0;
        for index in 0..self.requests.len() {
            let (can_wait, _, image) = self.requests[index];
            // Two frames' worth keeps the threads busy, and little is wasted if the screen moves on.
            if !can_wait || self.loader.has_less_than(2) {
                fits &= self.request(image, if can_wait { State::Loading } else { State::Rushed }, time);
            } else {
                self.put_off += u32::from(self.cache.slot(image) == Slot::Absent);
            }
        }
        fits
    }

    fn start_prefetching(&mut self) {
        while self.loader.has_less_than(1)
            && let Some(image) = self.cache.queue.pop_front()
        {
            let jobs = self.background.len();
            if self.cache.slot(image) == Slot::Queued {
                self.cache.set_slot(image, Slot::Absent);
                self.request(image, State::Loading, self.prefetch_time());
            }
            self.done += u32::from(self.background.len() == jobs);
        }
    }

    /// Sees to it that an image is resident, or on its way in `state`; `false` if it has no room.
    fn request(&mut self, key: ImageKey, state: State, time: Time) -> bool {
        self.try_request(key, state, time).unwrap_or_else(|error| {
            self.cache.set_slot(key, Slot::Failed);
            self.loader.error.get_or_insert(error);
            true
        })
    }

    fn try_request(&mut self, key: ImageKey, state: State, time: Time) -> Result<bool> {
        let held = match self.cache.slot(key) {
            Slot::Absent | Slot::Queued => None,
            Slot::Held(unit)
                if (self.cache.units[unit as usize].state, state) == (State::Loading, State::Rushed) =>
            {
                self.cache.units[unit as usize].state = state;
                Some(unit)
            }
            Slot::Held(_) | Slot::Failed => return Ok(true),
        };
        let blob = self.cache.sources[key.source as usize].blob.clone();
        let image: Image = blob.get(key.id)?;
        if !pixels::is_sound(&image) {
            return Err(Error::damaged(format!("image {} has no place on a sheet", key.id)));
        }
        let unit = if held.is_some() { held } else { self.cache.reserve(key, &image, state, time)? };
        let Some(unit) = unit else { return Ok(false) };
        let job = Job { blob, image, tag: self.cache.ticket(unit) };
        if state == State::Rushed {
            self.rushed.push(job);
        } else {
            self.loader.count(&job);
            self.background.push(job);
        }
        Ok(true)
    }

    fn place_the_rest(&mut self, catalog: &Catalog) -> Stats {
        let (mut stats, time) = (Stats::default(), self.draw_time());
        for need in self.loose.iter().chain(&self.on_sheets) {
            let Some((shown, placement)) = best_resident(&mut self.cache, catalog, need, time) else {
                stats.blank += 1;
                continue;
            };
            self.placements[need.use_number as usize] = placement;
            let target = catalog.pieces[need.target as usize].image;
            stats.waiting += u32::from(shown != need.target && self.cache.slot(target) != Slot::Failed);
            stats.lowered += u32::from(
                need.target != need.drawn
                    || self.cache.ready(target).is_some_and(|unit| unit.place.halvings > 0),
            );
        }
        stats
    }

    fn shared_images(&self, blob: BlobId) -> Result<Vec<ImageKey>> {
        let index = self.cache.index_of(blob)?;
        let (source, mut images) = (&self.cache.sources[index], Vec::<Id>::new());
        for sheet in 0..source.shared_count {
            images.append(&mut source.blob.get::<Sheet>(sheet)?.images);
        }
        // The order of their ids is that of their chunks.
        images.sort_unstable();
        Ok(images.into_iter().map(|id| ImageKey { source: index as u32, id }).collect())
    }
}

/// The target, or else the nearest finer tier that is resident, or else the nearest coarser.
fn best_resident(cache: &mut Cache, catalog: &Catalog, need: &Need, time: Time) -> Option<(u32, Placement)> {
    let index = catalog.pieces[need.target as usize].tier;
    let tier = catalog.tiers[index as usize];
    let nearest_first =
        (index - u32::from(tier.finer)..=index).rev().chain(index + 1..=index + u32::from(tier.coarser));
    nearest_first.filter_map(|tier| catalog.substitute(need.drawn, tier)).find_map(|piece| {
        let image = catalog.pieces[piece as usize].image;
        let unit = cache.ready(image)?;
        unit.last_used = time;
        Some((piece, Placement::new(catalog, need.drawn, piece, unit.origin())))
    })
}
