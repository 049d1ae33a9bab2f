//! Requests for images, from a [`frame`] or ahead of need, and how far they have come.

mod frame;

use std::cmp::Reverse;

pub(crate) use self::frame::Patience;
use super::banks::{Banks, Place};
use super::cache::Cache;
use super::loader::Loader;
use super::loans::Loans;
use super::placement::Placement;
use super::plan::{Need, Plan};
use super::source::{BlobId, ImageKey, Slot};
use super::staging::Job;
use super::unit::{State, Time};
use crate::format::{Image, Sheet};
use crate::render::Options;
use crate::{Error, Id, Result, pixels};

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
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: &Options, cache: Cache) -> Self {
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
        self.loader.finish(&mut self.rushed, &mut self.cache, None);
        self.take_error()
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
