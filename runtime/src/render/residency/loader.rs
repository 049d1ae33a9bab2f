//! Decodes images into staging buffers, on this thread or others, and copies them to their banks.
//! Whoever decodes also fills the buffer, so the frame's thread never touches background pixels.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::banks::{gpu_bytes, halved};
use super::cache::{Cache, State, Ticket, Time, uploaded};
use super::source::Slot;
use crate::format::{Encoding, SheetFormat};
use crate::pixels::{self, Bc7};
use crate::{Error, Result};

pub(super) type Job = pixels::Job<Ticket>;

/// How many batches are decoded between submissions, which bounds the staging memory of a large load.
const WAVE: usize = 64;
/// Direct3D 12 copies only from such offsets.
const OFFSET_ALIGNMENT: u64 = 512;
/// Each copy takes the frame's thread about as long as it would take to send this many bytes.
const COPY_COST: u64 = 64 << 10;

/// How an image lies in a staging buffer.
#[derive(Clone, Copy)]
struct Layout {
    size: [u32; 2],
    row_len: usize,
    pitch: usize,
    bytes: u64,
}

impl Layout {
    fn new(Job { image, tag, .. }: &Job, bc7: Bc7) -> Self {
        let size = halved(uploaded(image).size(), tag.halvings);
        let blocks = image.encoding == Encoding::Bc7 && bc7 == Bc7::Keep;
        // A row of blocks is four rows of pixels, so both formats have four bytes to a column.
        let row_len = size[0] as usize * 4;
        let pitch = row_len.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        Self {
            size,
            row_len,
            pitch,
            bytes: gpu_bytes(if blocks { SheetFormat::Bc7 } else { SheetFormat::Rgba8 }, size),
        }
    }

    fn staged_len(&self) -> u64 {
        (self.bytes / self.row_len as u64 * self.pitch as u64).next_multiple_of(OFFSET_ALIGNMENT)
    }

    fn cost(&self) -> u64 {
        self.bytes.max(COPY_COST)
    }
}

/// One image, decoded.
struct Staged {
    ticket: Ticket,
    layout: Layout,
    /// The buffer, and where in it.
    outcome: Result<(wgpu::Buffer, u64)>,
}

/// What the frame's thread and the workers hand each other.
#[derive(Default)]
struct Exchange {
    waiting: VecDeque<Job>,
    finished: VecDeque<Staged>,
    workers: usize,
}

pub(super) struct Loader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    bc7: Bc7,
    upload_cap: u64,
    exchange: Arc<Mutex<Exchange>>,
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
            exchange: Arc::default(),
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

    /// Hands `jobs` to the background, which leaves one core to the frame's thread.
    pub(super) fn spawn(&mut self, jobs: &mut Vec<Job>) {
        if jobs.is_empty() {
            return;
        }
        let mut exchange = lock(&self.exchange);
        exchange.waiting.extend(jobs.drain(..));
        let wanted = (rayon::current_num_threads() - 1).clamp(1, exchange.waiting.len());
        let more = wanted.saturating_sub(exchange.workers);
        exchange.workers += more;
        drop(exchange);
        for _ in 0..more {
            let (device, exchange, bc7) = (self.device.clone(), self.exchange.clone(), self.bc7);
            rayon::spawn(move || work(&device, &exchange, bc7));
        }
    }

    /// Gives up on the images that have not been drawn since `time`, unless they are being decoded
    /// or were prefetched. Says how many.
    pub(super) fn cancel(&mut self, cache: &mut Cache, time: Time) -> u32 {
        let before = self.in_flight.1;
        if before > 0 {
            lock(&self.exchange).waiting.retain(|job| {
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
            let Some(staged) = lock(&self.exchange).finished.pop_front_if(fits) else { break };
            self.in_flight = (self.in_flight.0 - staged.layout.cost(), self.in_flight.1 - 1);
            if cache.still_wants(staged.ticket, time) {
                cost += staged.layout.cost();
                self.accept(staged, cache);
            }
        }
        before - self.in_flight.1
    }

    /// Decodes `jobs` before it returns, and submits their copies with those accepted earlier.
    pub(super) fn finish(&mut self, jobs: &mut Vec<Job>, cache: &mut Cache) {
        jobs.retain(|job| cache.redeem(job.tag).is_some());
        for (index, wave) in pixels::batches(jobs).chunks(WAVE).enumerate() {
            if index > 0 {
                self.submit(cache);
            }
            let staged = pixels::on_all_cores(wave, |batch| stage(&self.device, batch, self.bc7));
            staged.into_iter().flatten().for_each(|staged| self.accept(staged, cache));
        }
        jobs.clear();
        self.submit(cache);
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
        self.queue.submit([encoder.finish()]);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Decodes batches until none is waiting.
fn work(device: &wgpu::Device, exchange: &Mutex<Exchange>, bc7: Bc7) {
    let mut staged = Vec::new();
    loop {
        let mut shared = lock(exchange);
        shared.finished.extend(staged);
        let len = pixels::batch_len(shared.waiting.make_contiguous());
        if len == 0 {
            shared.workers -= 1;
            return;
        }
        let batch: Vec<Job> = shared.waiting.drain(..len).collect();
        drop(shared);
        staged = stage(device, &batch, bc7);
    }
}

/// Decodes a batch into a staging buffer of its own.
fn stage(device: &wgpu::Device, batch: &[Job], bc7: Bc7) -> Vec<Staged> {
    let size: u64 = batch.iter().map(|job| Layout::new(job, bc7).staged_len()).sum();
    if size > device.limits().max_buffer_size && batch.len() > 1 {
        return batch.chunks(batch.len() / 2).flat_map(|half| stage(device, half, bc7)).collect();
    }
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("deckle staging"),
        size,
        usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: true,
    });
    // Only a lost device refuses, and that is reported where the game handles it.
    let mut mapped = buffer.get_mapped_range_mut(..).ok();
    let (mut staged, mut offset) = (Vec::with_capacity(batch.len()), 0);
    pixels::decode_batch(batch, bc7, |job, texels| {
        let layout = Layout::new(job, bc7);
        if let (Ok(texels), Some(mapped)) = (&texels, &mut mapped) {
            let shrunk = (job.tag.halvings > 0)
                .then(|| pixels::shrink(texels, job.image.rect.width, 1 << job.tag.halvings));
            let texels = shrunk.as_deref().unwrap_or(texels);
            let mut target = mapped.slice(offset as usize..);
            for (y, row) in texels.chunks_exact(layout.row_len).enumerate() {
                target.slice(y * layout.pitch..y * layout.pitch + row.len()).copy_from_slice(row);
            }
        }
        staged.push(Staged { ticket: job.tag, layout, outcome: texels.map(|_| (buffer.clone(), offset)) });
        offset += layout.staged_len();
    });
    drop(mapped);
    buffer.unmap();
    staged
}
