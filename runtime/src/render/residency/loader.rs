//! Has images decoded, on this thread or in the background, and copies them to their banks.

use super::cache::Cache;
use super::source::Slot;
use super::staging::{Job, Layout, Staged, stage};
use super::unit::{State, Time};
use super::workers::Workers;
use crate::Error;
use crate::pixels::{self, Bc7};

/// How many batches are decoded between submissions, which bounds the staging memory of a large load.
const WAVE: usize = 64;

pub(super) struct Loader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    bc7: Bc7,
    upload_cap: u64,
    workers: Workers,
    /// What is to be copied at the next submission.
    accepted: Vec<Staged>,
    /// The cost and number of the images that the background has, finished or not.
    in_flight: (u64, u32),
    /// The images and bytes that have been uploaded since this was last taken.
    pub uploaded: (u32, u64),
    pub error: Option<Error>,
}

impl Loader {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, bc7: Bc7, upload_cap: u64) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            bc7,
            upload_cap,
            workers: Workers::new(device, bc7),
            accepted: Vec::new(),
            in_flight: (0, 0),
            uploaded: (0, 0),
            error: None,
        }
    }

    pub(super) fn images_in_flight(&self) -> u32 {
        self.in_flight.1
    }

    /// Whether the background has less than that many frames' uploads to do.
    pub(super) fn has_less_than(&self, frames: u64) -> bool {
        self.in_flight.0 < self.upload_cap.max(1).saturating_mul(frames)
    }

    /// Counts a job that will be given to [`spawn`](Self::spawn).
    pub(super) fn count(&mut self, job: &Job) {
        self.in_flight = (self.in_flight.0 + Layout::new(job, self.bc7).cost(), self.in_flight.1 + 1);
    }

    /// Hands `jobs` to the background.
    pub(super) fn spawn(&mut self, jobs: &mut Vec<Job>) {
        self.workers.give(jobs);
    }

    /// Gives up on the images that have not been drawn since `time`, unless they are being decoded
    /// or were prefetched. Says how many.
    pub(super) fn cancel(&mut self, cache: &mut Cache, time: Time) -> u32 {
        let before = self.in_flight.1;
        if before > 0 {
            self.workers.exchange().waiting.retain(|job| {
                let wanted = cache.still_wants(job.tag, time);
                if !wanted {
                    self.in_flight.0 -= Layout::new(job, self.bc7).cost();
                    self.in_flight.1 -= 1;
                }
                wanted
            });
        }
        before - self.in_flight.1
    }

    /// Accepts a frame's worth of what the background has finished, passing over what
    /// [`cancel`](Self::cancel) would. Says how many images it is done with.
    pub(super) fn collect(&mut self, cache: &mut Cache, time: Time) -> u32 {
        let (before, mut cost) = (self.in_flight.1, 0);
        while self.in_flight.1 > 0 {
            let fits = |staged: &mut Staged| cost == 0 || cost + staged.layout.cost() <= self.upload_cap;
            let Some(staged) = self.workers.exchange().finished.pop_front_if(fits) else { break };
            self.in_flight = (self.in_flight.0 - staged.layout.cost(), self.in_flight.1 - 1);
            if cache.still_wants(staged.ticket, time) {
                cost += staged.layout.cost();
                self.accept(staged, cache);
            }
        }
        before - self.in_flight.1
    }

    /// Decodes `jobs` before it returns, and copies them with those accepted earlier: in the game's
    /// `encoder`, or else in a submission of their own.
    pub(super) fn finish(
        &mut self,
        jobs: &mut Vec<Job>,
        cache: &mut Cache,
        encoder: Option<&mut wgpu::CommandEncoder>,
    ) {
        jobs.retain(|job| cache.redeem(job.tag).is_some());
        for (index, wave) in pixels::batches(jobs).chunks(WAVE).enumerate() {
            if index > 0 {
                self.submit(cache);
            }
            let staged = pixels::on_all_cores(wave, |batch| stage(&self.device, batch, self.bc7));
            staged.into_iter().flatten().for_each(|staged| self.accept(staged, cache));
        }
        jobs.clear();
        match encoder {
            Some(encoder) => self.copy(cache, encoder),
            None => self.submit(cache),
        }
    }

    fn accept(&mut self, staged: Staged, cache: &mut Cache) {
        let Some(unit) = cache.redeem(staged.ticket).filter(|unit| unit.state != State::Ready) else {
            return;
        };
        if let Err(error) = staged.outcome {
            let image = unit.image;
            cache.evict(staged.ticket.unit);
            cache.set_slot(image, Slot::Failed);
            self.error.get_or_insert(error);
        } else {
            unit.state = State::Ready;
            self.accepted.push(staged);
        }
    }

    fn submit(&mut self, cache: &mut Cache) {
        if self.accepted.is_empty() {
            return;
        }
        let mut encoder =
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("deckle") });
        self.copy(cache, &mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    fn copy(&mut self, cache: &mut Cache, encoder: &mut wgpu::CommandEncoder) {
        for Staged { ticket, layout, outcome } in self.accepted.drain(..) {
            let place = cache.redeem(ticket).map(|unit| unit.place);
            let (Some(place), Ok((buffer, offset))) = (place, outcome) else { continue };
            let Some(bank) = cache.banks.view(place.bank.into()) else { continue };
            let origin =
                wgpu::Origin3d { x: place.at[0].into(), y: place.at[1].into(), z: place.layer.into() };
            let bytes_per_row = Some(layout.pitch as u32);
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo {
                    buffer: &buffer,
                    layout: wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None },
                },
                wgpu::TexelCopyTextureInfo { origin, ..bank.texture().as_image_copy() },
                wgpu::Extent3d { width: layout.size[0], height: layout.size[1], depth_or_array_layers: 1 },
            );
            self.uploaded = (self.uploaded.0 + 1, self.uploaded.1 + layout.bytes);
        }
    }
}
